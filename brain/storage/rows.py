"""The records that the store keeps for the index."""

from typing import NamedTuple


class Row(NamedTuple):
    """What the index needs of a stored message, in the order of its ABOUT fields and then the text."""

    row: int
    key: int
    question: int
    confidence: int
    kind: int
    author: str
    speaker: str
    to: str
    channel: str
    text: str


class Cached(NamedTuple):
    """A segment's file. The store drops this record in the same transaction that changes any of its rows."""

    name: str
    first: int
    last: int
    checksum: int
