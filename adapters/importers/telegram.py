"""Telegram Desktop's JSON export of one group, as its export_output_json.cpp writes it."""

import re
from collections.abc import Iterator

from msgspec import UNSET, Struct, UnsetType, field

from adapters.importers.clock import iso_seconds
from adapters.importers.document import Document
from adapters.importers.jsonstream import first_in_head, records
from adapters.importers.whatsapp import PHONE
from brain.message import Message, MynahError

GROUPS = ("private_group", "private_supergroup", "public_supergroup")
OTHER_CHATS = (
    *("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes"),
    *("private_channel", "public_channel"),
)
NOT_TALK = ("pre", "spoiler", "blockquote")


class Part(Struct):
    type: str
    text: str


class Record(Struct):
    id: int
    type: str
    date: str = ""
    date_unixtime: int | None = None
    name: str | None = field(default=None, name="from")
    from_id: str | int = ""
    text: str | list[str | Part] = ""
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None
    forwarded_from: str | UnsetType | None = UNSET
    via_bot: str | None = None


def is_telegram(document: Document) -> bool:
    if re.search(r'"(?:chats|personal_information)"\s*:\s*\{', document.head[:5000]) and "Telegram" in document.head:
        raise MynahError(
            f"{document.file.name} is the export of a whole Telegram account, with its private chats. "
            'Open the one group in Telegram Desktop, and choose "Export chat history" as JSON.'
        )
    return '"messages"' in document.head[:2000] and first_in_head(document, "type") in GROUPS + OTHER_CHATS


def is_private(document: Document) -> bool:
    return first_in_head(document, "type") in OTHER_CHATS


def read_telegram(document: Document) -> Iterator[Message]:
    if first_in_head(document, "type") not in GROUPS:
        raise document.misfit(1, document.head_lines[0], "the export of a Telegram group")
    channel = f"telegram-{first_in_head(document, 'id')}"
    for record in records(document, "messages", Record):
        parts = [record.text] if isinstance(record.text, str) else record.text
        if record.type not in ("message", "service", "unsupported"):
            raise MynahError(f"{document.file.name}: {record.type[:40]!r} is no type of message. Export it again.")
        if record.type != "message":
            document.skipped["system message"] += 1
        elif record.forwarded_from is not UNSET or record.via_bot or str(record.from_id).startswith("channel"):
            document.skipped["forwarded, or from a bot or a channel"] += 1
        elif not (text := "".join(map(_spelled, parts)).strip()):
            document.skipped["no text"] += 1
        else:
            name = record.name or ""
            question = None if record.reply_to_peer_id else record.reply_to_message_id
            yield Message(
                text,
                str(record.id),
                channel,
                f"telegram/{record.from_id}",
                _time(document, record),
                answers=str(question) if question else UNSET,
                name="" if PHONE.search(name) else name,
                as_logged=Message("", str(record.id), channel),  # an edit does not make it another message
            )


def _time(document: Document, record: Record) -> float:
    """Older exports have only the exporter's local time."""
    try:
        return float(time) if 0 < (time := record.date_unixtime or 0) < 1 << 33 else iso_seconds(record.date)
    except ValueError:
        raise MynahError(f"{document.file.name}: {record.date[:60]!r} is not a time. Export it again.") from None


def _spelled(part: str | Part) -> str:
    """In the markup that the brain knows from Discord."""
    if isinstance(part, str):
        return part
    if part.type == "mention_name":
        return "@" + "_".join(re.findall(r"\w+", part.text))
    return f"```{part.text.replace('`', '')}```" if part.type in NOT_TALK else part.text
