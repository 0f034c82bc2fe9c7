"""DiscordChatExporter's JSON, CSV and plain text."""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from unicodedata import normalize

from msgspec import UNSET, Struct
from msgspec.structs import replace

from adapters.importers.csvstream import rows
from adapters.importers.dates import Dates
from adapters.importers.discord import readable, unnamed
from adapters.importers.document import MAX_LINE, Document
from adapters.importers.jsonstream import first_in_head, records
from brain.message import Mark, Message, MynahError

COLUMNS = frozenset({"author", "date", "content"})

DIRECT = "Direct Messages"
PRIVATE_TYPES = ("DirectTextChat", "DirectGroupTextChat", "GuildPrivateThread")
CHANNEL_IN_NAME = re.compile(r"\[(\d{15,20})\]")
DISCRIMINATOR = re.compile(r"#\d{4}$")
# What the exporter writes for a system message. Only JSON marks these.
SYSTEM = re.compile(
    r"(?:Pinned a message|Joined the server|Started a (?:thread|call(?: that lasted [\d,]+ minutes)?)|Left the group"
    r"|Added (?:a recipient|.+ to the group)|Removed (?:a recipient|.+ from the group)"
    r"|Changed the channel (?:icon|name))\.$|Changed the channel name: "
)
RULE = re.compile(r"={40,}\s*$")
HEADING = re.compile(
    r"\[(?P<date>(?=[^\]]{0,40}\d[-/. \u200e\u200f\u061c]+\w+[-/. ,\u200e\u200f\u061c]+\d)[^\]]{6,50})\] "
    r"(?P<name>\S.{0,79}?)(?: \(pinned\))?\s*$"
)
OLD_HEADING = re.compile(r"(?P<name>\S.{0,31}#\d{4}) \[(?P<date>[^\]]{6,50})\]\s*$")
BLOCK = re.compile(r"\{(?:Attachments|Embed|Reactions|Stickers|Components|Forwarded Message)\}\s*$")


class Author(Struct, rename="camel"):
    id: str | int = ""
    name: str = ""
    nickname: str | None = None
    is_bot: bool = False


class Reference(Struct, rename="camel"):
    message_id: str | int | None = None


class Record(Struct):
    id: str | int
    timestamp: str
    author: Author
    content: str | None = None
    type: str | int = "Default"
    reference: Reference | None = None
    mentions: list[Author] | None = None


def read_json(document: Document) -> Iterator[Message]:
    server = _field(document, "guild.id")
    channel = _field(document, "channel.id") or _channel_in_name(document)
    parent = _field(document, "channel.categoryId") if "Thread" in _field(document, "channel.type") else ""
    channel_name = _field(document, "channel.name")
    dates = Dates(())
    names: dict[str, str] = {}
    for record in records(document, "messages", Record):
        author = record.author
        for person in (author, *(record.mentions or ())):
            names[str(person.id)] = person.nickname or person.name
        kind = record.type if record.type == "Default" else _type(record.type)
        if kind not in ("Default", "Reply"):
            document.skipped["system message"] += 1
        elif not (text := readable(record.content or "", names)):
            document.skipped["bot" if author.is_bot else "no text"] += 1
        else:
            try:
                time = dates.seconds(record.timestamp)
            except ValueError:
                cause = f"{record.timestamp[:60]!r} is not a time"
                raise MynahError(f"{document.file.name}: {cause}. Export it again.") from None
            question = record.reference.message_id if record.reference and kind == "Reply" else None
            message = Message(
                text,
                str(record.id),
                channel,
                str(author.id) or author.name,
                time,
                answers=str(question) if question else UNSET,
                name=author.nickname or author.name,
                server="" if server == "0" else server,  # the exporter's stand-in for direct messages
                parent=parent,
                discord=True,
                title=channel_name,
                # It may be this bot, under any name, and what members tell it of themselves stays theirs.
                told=Mark.PERSONAL if any(person.is_bot for person in record.mentions or ()) else None,
                skip="bot" if author.is_bot else "",  # unless it turns out to be a bridge
            )
            yield _unnamed(message, {names[str(person.id)] for person in record.mentions or ()}, channel_name)


def read_csv(document: Document) -> Iterator[Message]:
    dates = Dates(re.findall(r'(?<=[",;\t|])\d\d?[-/.]\d\d?[-/.]\d+,? [\d:]+(?:\s[AP]M)?', document.head))
    unmarked = Unmarked(document)
    for number, row in rows(document, COLUMNS):
        try:
            time = dates.seconds(row["date"]) if row["date"].strip() else None
        except ValueError:
            raise document.error(number, f"has {row['date'][:60]!r} for a date", "Export it again.") from None
        author = row.get("authorid", "").strip()
        if author and not author.isdecimal():
            fault = f"has {author[:40]!r} for an author's id"
            raise document.error(number, fault, "Spreadsheets round long numbers: import the file as it was exported.")
        yield from unmarked.message(row["content"], author, row["author"].strip(), time)


def is_private(document: Document, format: str) -> bool:
    """Direct messages are exported as a server of that name. CSV shows it in the file's name alone."""
    if format == "dce-json":
        return _field(document, "channel.type") in PRIVATE_TYPES
    banner = map(str.strip, document.sample[:10])
    return document.file.path.name.startswith(f"{DIRECT} - ") or f"Guild: {DIRECT}" in banner


def is_text(document: Document) -> bool:
    lines = document.sample
    if any(RULE.match(a) and b.startswith("Guild:") for a, b in pairwise(lines[:10])):
        return True
    # Without its banner: headings that stand alone, unlike the stamps of a log with one message on each line.
    headings = [_heading(line) for line in lines]
    alone = sum(bool(a) and not b for a, b in pairwise(headings))
    names = [heading["name"] for heading in headings if heading]
    return bool(headings[0]) and alone > len(names) * 0.6 and not any(re.search(r"[:<]|\s.*\s", n) for n in names)


def read_text(document: Document) -> Iterator[Message]:
    dates = Dates(found["date"] for found in map(_heading, document.head_lines) if found)
    unmarked = Unmarked(document)
    heading: tuple[str, float | None] | None = None
    content: list[str] = []
    punctuation: str | None = None
    size, in_content, after_blank = 0, False, True
    for number, line in enumerate(document.lines(), 1):
        # A heading follows a blank line, and punctuates its date as the others do. The rest were pasted by somebody.
        found = _heading(line) if after_blank or not in_content else None
        if found and punctuation in (None, marks := re.sub(r"[\w\s]", "", found["date"])):
            punctuation = marks
            if heading:
                yield from unmarked.message("\n".join(content), "", *heading)
            heading, content, size, in_content = (found["name"], None), [], 0, True
            with suppress(ValueError):  # a month's name in another language: the message is still good
                heading = found["name"], dates.seconds(found["date"])
        elif BLOCK.match(line) or (after_blank and RULE.match(line)):
            in_content = False
            punctuation = punctuation if line[0] == "{" else None  # another export may follow
        elif in_content:
            content.append(line.rstrip())
            if (size := size + len(line) + 1) > MAX_LINE:
                raise document.error(number, f"is in a message of over {MAX_LINE:,} characters", "Check --format.")
        after_blank = not line.strip()
    if heading:
        yield from unmarked.message("\n".join(content), "", *heading)
    elif stray := [line for line in document.sample if line.startswith("[")] or (
        [] if any(map(RULE.match, document.sample[:10])) else document.sample
    ):
        raise document.misfit(document.head_lines.index(stray[0]) + 1, stray[0], "the dce-txt format")


class Unmarked:
    """Makes the messages of CSV and text exports, which have no message ids and mark neither bots nor notices."""

    def __init__(self, document: Document) -> None:
        self._skipped = document.skipped
        self._channel = _channel_in_name(document)
        self._names: dict[str, str] = {}
        self._known: set[str] = set()
        self._title = "".join(re.findall(r"^Channel: (?:.* / )?(.*)", document.head[:1000], re.MULTILINE)[:1])

    def message(self, content: str, author: str, account: str, time: float | None) -> Iterator[Message]:
        name = self._names[author] = DISCRIMINATOR.sub("", account)
        self._known.add(name)
        if not (text := readable(content, self._names)):
            self._skipped["no text"] += 1
        elif SYSTEM.match(text):
            self._skipped["system message"] += 1
        else:
            message = Message(text, channel=self._channel, author=author or account, time=time, name=name)
            yield _unnamed(message, self._known, self._title)


def _unnamed(message: Message, names: Container[str], channel: str) -> Message:
    text = unnamed(message.text, names, channel)
    return message if text == message.text else replace(message, text=text, as_logged=message)


def _type(written: str | int) -> str:
    """Versions that did not know a type by name wrote its number."""
    name = normalize("NFKC", str(written)).strip(" .").capitalize()
    return {"0": "Default", "19": "Reply"}.get(name, name)


def _heading(line: str) -> re.Match[str] | None:
    return HEADING.match(line) or OLD_HEADING.match(line)


def _field(document: Document, prefix: str) -> str:
    value = first_in_head(document, prefix)
    return str(value) if isinstance(value, str | int) else ""


def _channel_in_name(document: Document) -> str:
    return "".join(CHANNEL_IN_NAME.findall(document.file.path.name)[-1:])
