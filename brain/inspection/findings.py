"""What the page shows, as plain data. Everything in it is fit to publish."""

from dataclasses import dataclass

from brain.request import Association, Stats, Surprise


@dataclass(frozen=True)
class Fork:
    """A merge in a dendrogram."""

    left: "Fork | str"
    right: "Fork | str"
    height: float
    """From 0 at the leaves to 1."""
    strong: bool = True


@dataclass(frozen=True)
class Piece:
    """A stretch of a reply that came from one message."""

    text: str
    source: int | None
    """Counted from 1, in order of appearance. None: found in none of the reply's sources."""


@dataclass(frozen=True)
class Example:
    prompt: str
    pieces: list[Piece]
    surprise: list[Surprise]
    tree: Fork | str


@dataclass(frozen=True)
class Findings:
    name: str
    stats: Stats
    growth: list[tuple[float, int]]
    """Times, each with the number of dated messages until then."""
    vocabulary: list[tuple[int, int]]
    """Numbers of messages, each with the number of different words in that many."""
    associations: dict[str, list[Association]]
    phrases: list[tuple[str, int]]
    classes: list[Fork]
    example: Example | None
