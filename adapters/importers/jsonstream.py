"""Streams the items of a JSON array of any size, within limits."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any, TypeVar

import msgspec

from adapters.importers.document import Document
from brain.message import MynahError

MAX_DEPTH = 64
MAX_ITEM = 4_000_000
"""Characters in one item. A message with thousands of reactions has about a tenth of that."""

NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}

T = TypeVar("T")


class Nesting:
    """Measures depth ahead of the parser, whose memory grows with the square of it."""

    def __init__(self) -> None:
        self._depth = 0
        self._open = b""  # the quote and the backslash that the last block left open

    def deepest(self, block: bytes) -> int:
        quote, backslash = self._open[:1], self._open[1:]
        block = (backslash + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        parts = (quote + block.translate(None, NOT_STRUCTURE)).split(b'"')
        self._open = b"" if len(parts) % 2 else b'"\\' if block.endswith(b"\\") else b'"'
        depths = list(accumulate(map(STEPS.__getitem__, b"".join(parts[::2])), initial=self._depth))
        self._depth = depths[-1]
        return max(depths)


def records(document: Document, prefix: str, shape: type[T]) -> Iterator[T]:
    """Each value at an ijson prefix, checked against a shape."""
    for number, item in enumerate(_items(document, prefix), 1):
        try:
            yield msgspec.convert(item, shape, strict=False)
        except msgspec.ValidationError as error:
            raise MynahError(
                f"{document.file.name}: message {number} is malformed: {error}. Check --format, or export it again."
            ) from None


def first_in_head(document: Document, prefix: str) -> Any:
    """The first value at an ijson prefix, if the document's head holds all of it."""
    import ijson

    head = _checked(document, document.head, Nesting())
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        return next(ijson.items(head, prefix, buf_size=1024), None)
    return None


def _items(document: Document, prefix: str) -> Iterator[Any]:
    import ijson

    found = ijson.sendable_list()
    parser = ijson.items_coro(found, prefix)
    nesting = Nesting()
    count = waiting = 0
    try:
        for block in filter(None, document.blocks()):
            parser.send(_checked(document, block, nesting))
            waiting = 0 if found else waiting + len(block)
            if waiting > MAX_ITEM:
                raise MynahError(
                    f"{document.file.name} goes on for over {MAX_ITEM:,} characters without completing a message. "
                    "Check that it is an export of messages."
                )
            count += len(found)
            yield from found
            found.clear()
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise MynahError(
            f"{document.file.name} is cut short or is not valid JSON after message {count + len(found):,}: "
            f"{cause.splitlines()[0]!r}. Export it again."
        ) from None
    finally:
        with suppress(ijson.JSONError):
            parser.close()


def _checked(document: Document, text: str, nesting: Nesting) -> bytes:
    block = text.encode(errors="replace")
    if nesting.deepest(block) > MAX_DEPTH:
        raise MynahError(f"{document.file.name} is nested more than {MAX_DEPTH} deep. No export of messages is.")
    return block
