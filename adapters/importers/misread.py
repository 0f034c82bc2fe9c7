"""What an earlier import made of a file that is now read differently.

A message's key is made from its text, so that reading tells which stored rows to repair and which lines were erased.
"""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from adapters.decoding import BLOCK, Decoder, detect, telling_part
from adapters.importers.document import Document
from brain.message import Message, MynahError

NOT_TALK = "not talk"

Reading = tuple[Document, Iterator[Message]]
_Placed = tuple[tuple[int, int], Message]


class ReleasedDecoder(Decoder):
    """Release 0.1.0's: one encoding for the whole file, guessed from the first blocks that are not ASCII."""

    def _texts(self, blocks: Iterator[bytes]) -> Iterator[str]:
        halves = (half for block in blocks for half in (block[: BLOCK // 2], block[BLOCK // 2 :]) if half)
        for block in halves:
            if block.isascii() and b"\0" not in block:
                yield block.decode()
                continue
            block += next(halves, b"")
            self.encoding = detect(block if b"\0" in block else telling_part(block))
            yield from codecs.iterdecode(chain([block], halves), self.encoding, "replace")


def with_misreadings(reading: Reading, earlier: Sequence[Reading]) -> Iterator[Message]:
    """Each message with what was made of its lines then. A misreading of lines that are not talk comes as a skip."""
    misread = (_placed(document, _until_refused(messages)) for document, messages in earlier)
    for right, *wrongs in _overlapping(_placed(*reading), *misread):
        seen = {_identity(message) for message in right}
        kept = seen.copy()
        shared: tuple[Message, ...] = ()
        for wrong in wrongs:
            shared += tuple(message.as_logged or message for message in wrong if _identity(message) not in seen)
            kept &= (identities := {_identity(message) for message in wrong})
            seen |= identities
        changed = False
        for message in right:
            changed |= (differs := _identity(message) not in kept)
            yield replace(message, misreadings=shared) if differs else message
        if shared and not changed:
            yield Message("", skip=NOT_TALK, misreadings=shared)


def _identity(message: Message) -> tuple[str, str, str, float | None]:
    logged = message.as_logged or message
    return logged.text, logged.id, logged.author, logged.time


def _until_refused(messages: Iterator[Message]) -> Iterator[Message]:
    with suppress(MynahError):
        yield from messages


def _placed(document: Document, messages: Iterator[Message]) -> Iterator[_Placed]:
    """Where a reader names no lines, the messages of the two readings go together in order."""
    for count, message in enumerate(messages, 1):
        yield document.span if document.span[0] else (count, count), message


def _overlapping(*readings: Iterator[_Placed]) -> Iterator[list[list[Message]]]:
    """Groups the messages of all readings that share a line."""
    heads = [next(reading, None) for reading in readings]
    while any(heads):
        end = min(head[0][0] for head in heads if head)
        groups: list[list[Message]] = [[] for _ in readings]
        while due := [(index, head) for index, head in enumerate(heads) if head and head[0][0] <= end]:
            for index, (span, message) in due:
                groups[index].append(message)
                end = max(end, span[1])
                heads[index] = next(readings[index], None)
        yield groups
