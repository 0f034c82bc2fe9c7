"""Mynah's own file format: one JSON object a line."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from brain.keys import key_id
from brain.message import Kind, Message

_LAST_TIME = 253402300799.0  # the end of the year 9999
_MEMBER = Kind.MEMBER  # slow to look up


class _Record(Struct, omit_defaults=True, gc=False):
    id: str | int | None = None
    channel: str | int | None = None
    author: str | int | None = None
    time: str | float | None = None
    text: str | UnsetType = UNSET  # required, but a record is made twice as fast without keywords
    answers: str | int | UnsetType | None = UNSET
    kind: Kind | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    name: str | None = None
    to: str | None = None
    server: str | int | None = None
    parent: str | int | None = None
    discord: bool = False
    mynah_key: str | None = None
    mynah_answers: str | None = None
    mynah_sources: tuple[str, ...] = ()
    mynah_guarded: bool = False


_DECODE = msgspec.json.Decoder(_Record).decode
_ENCODE = msgspec.json.Encoder().encode_lines
_from_timestamp = datetime.fromtimestamp


def load(line: bytes | str) -> Message:
    """Read one line, or raise ValueError with the cause."""
    try:
        record = _DECODE(line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if record.text is UNSET:
        raise ValueError("Object missing required field `text`")
    answers, its_id, channel, author = record.answers, record.id, record.channel, record.author
    message = Message(
        record.text,
        "" if its_id is None else str(its_id),
        "" if channel is None else str(channel),
        "" if author is None else str(author),
        _seconds(record.time),
        str(answers) if isinstance(answers, int) else answers,
        record.kind or _MEMBER,
        record.name or "",
        record.to or "",
        "" if record.server is None else str(record.server),
        "" if record.parent is None else str(record.parent),
        record.discord,
    )
    if record.confidence is None and not (record.mynah_key or record.mynah_answers or record.mynah_sources):
        return message
    return replace(
        message,
        confidence=1.0 if record.confidence is None else record.confidence,
        key=_key(record.mynah_key) if record.mynah_key else None,
        answers_key=_key(record.mynah_answers) if record.mynah_answers else None,
        sources=tuple(map(_key, record.mynah_sources)),
        guarded=record.mynah_guarded,
    )


def dump(*messages: Message) -> bytes:
    """A line for each, with its line feed, that `load` turns into the same message."""
    return _ENCODE(
        [
            _Record(
                each.id or None,
                each.channel,
                each.author,
                None if each.time is None else _from_timestamp(each.time, UTC),  # type: ignore[arg-type]  # as ISO 8601
                each.text,
                each.answers,
                each.kind,
                each.confidence if each.answers else None,
                each.name or None,
                each.to or None,
                each.server or None,
                each.parent or None,
                each.discord,
                None if each.key is None else key_id(each.key),
                None if each.answers_key is None else key_id(each.answers_key),
                tuple(map(key_id, each.sources)) if each.sources else (),
                each.guarded,
            )
            for each in messages
        ]
    )


def _key(text: str) -> int:
    key = int(text, 16)
    if not 0 <= key < 1 << 63:
        raise ValueError(f"{text[:40]!r} is not a key from a Mynah export")
    return key


def _seconds(time: str | float | None) -> float | None:
    if time is None or time == "":
        return None
    if isinstance(time, str):
        try:
            moment = datetime.fromisoformat(time.strip())
        except ValueError:
            raise ValueError(f"the time {time[:40]!r} should look like 2024-03-09T18:01:40Z") from None
        time = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not 0.0 <= time <= _LAST_TIME:
        raise ValueError("the time should be 1970 or later; as a number it counts seconds, not milliseconds")
    return time
