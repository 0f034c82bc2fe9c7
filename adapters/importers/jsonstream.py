"""Streams the items of a JSON array of any size, within limits."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from adapters.importers.document import Document
from brain.message import MynahError

MAX_DEPTH = 64
MAX_ITEM = 4_000_000
"""Bytes in one item. A message with thousands of reactions has about a tenth of that."""

_QUOTE = 2
_OPENS, _CLOSES = 1, 255  # as signed bytes, the change in depth
_SIGNS = dict(zip(b'[{]}"', (_OPENS, _OPENS, _CLOSES, _CLOSES, _QUOTE), strict=True))
_MARKS = bytes(_SIGNS.get(byte, 0) for byte in range(256))
_ESCAPE = re.compile(rb'\\[\\"]')
# The group is what stays. Half a surrogate pair, as programs leave who cut a text short, does not.
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)

T = TypeVar("T")


def records(document: Document, key: str, shape: type[T]) -> Iterator[T]:
    """The objects of the array under a top-level key, or with no key of the document itself, checked against a shape.

    Each block is cut before its last object, and closed, so that msgspec reads all the others in one call.
    """
    items: Any = list[shape]  # type: ignore[valid-type]
    decoder = msgspec.json.Decoder(msgspec.defstruct("Export", [(key, items)]) if key else items, strict=False)
    opening, closing = (b'{"%b":[' % key.encode(), b"]}") if key else (b"[", b"]")
    rest, count = b"", 0

    def decode(data: bytes) -> list[T]:
        try:
            try:
                found = decoder.decode(data)
            except msgspec.DecodeError:
                found = decoder.decode(_SURROGATE.sub(lambda escape: escape[1] or b"?", data))
        except (msgspec.DecodeError, ValueError) as error:
            raise _refusal(document, error, count) from None
        return list(getattr(found, key) if key else found)

    for block in filter(None, document.blocks()):
        rest += block.encode(errors="replace")
        if cut := _last_object(document, rest, key):
            yield from (found := decode(rest[:cut].rstrip().removesuffix(b",") + closing))
            rest, count = opening + rest[cut:], count + len(found)
        if len(rest) > MAX_ITEM:
            raise MynahError(
                f"{document.file.name} goes on for over {MAX_ITEM:,} bytes without completing a message. "
                "Check that it is an export of messages."
            )
    yield from decode(rest)


def first_in_head(document: Document, prefix: str) -> Any:
    """The first value at an ijson prefix, if the document's head holds all of it."""
    import ijson

    head = document.head.encode(errors="replace")
    _brackets(document, head)  # ijson's memory grows with the square of the depth
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        return next(ijson.items(head, prefix, buf_size=1024), None)
    return None


def _last_object(document: Document, data: bytes, key: str) -> int:
    """Where the last item starts that has begun in the array, or 0."""
    places, depths = _brackets(document, data)
    level = 2 if key else 1
    if not len(items := places[depths == level + 1]):
        return 0
    start = int(places[(depths == level) & (places < items[-1])].max(initial=0)) + 1
    wanted = re.compile(rb'"%b"\s*:\s*\[\Z' % key.encode() if key else rb"\[")
    return int(items[-1]) if wanted.search(data, max(start - 100, 0), start) else 0


def _brackets(document: Document, data: bytes) -> tuple[Any, Any]:
    """The place of each opening bracket outside a string, and the depth within it. Refuses what goes too deep."""
    import numpy as np

    marks = np.frombuffer(_ESCAPE.sub(b"__", data).translate(_MARKS), np.int8)
    places = np.flatnonzero(marks != 0)
    quotes = marks[places] == _QUOTE
    places = places[~(quotes | np.logical_xor.accumulate(quotes))]
    steps = marks[places]
    depths = steps.cumsum()
    if depths.max(initial=0) > MAX_DEPTH:
        raise MynahError(f"{document.file.name} is nested more than {MAX_DEPTH} deep. No export of messages is.")
    return places[steps > 0], depths[steps > 0]


def _refusal(document: Document, error: Exception, count: int) -> MynahError:
    name = document.file.name
    if not isinstance(error, msgspec.ValidationError):
        cause = str(error).partition(" (byte")[0]
        return MynahError(
            f"{name} is cut short or is not valid JSON after message {count:,}: {cause!r}. Export it again."
        )
    place = re.search(r"\$[.\w]*\[(\d+)\]", str(error))
    what = f"message {count + int(place[1]) + 1}" if place else "its list of messages"
    cause = str(error).replace(place[0], "$") if place else str(error)
    return MynahError(f"{name}: {what} is malformed: {cause}. Check --format, or export it again.")
