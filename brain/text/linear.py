"""Linear models over a line's features. The weights are kept by hash, and so hold no words."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import sqrt
from pathlib import Path
from zlib import crc32

import msgspec

PADDING = 15  # features that a line is taken to have beyond its own, so that one odd word decides nothing
_SPELLING = 4  # letters in a run


class Model(msgspec.Struct):
    credit: str
    bar: float
    """The score above which a line counts."""
    signed_bytes: bytes

    @property
    def weights(self) -> Sequence[int]:
        return memoryview(self.signed_bytes).cast("b")


@cache
def load(path: Path) -> Model:
    return msgspec.json.decode(path.read_bytes(), type=Model)


def best_score(parts: Iterable[list[str]], weights: Sequence[float]) -> float:
    """The highest among some parts of a text, each given as its features."""
    hashed = (buckets(features, len(weights)) for features in parts)
    return max((sum(map(weights.__getitem__, each)) / sqrt(len(each) + PADDING) for each in hashed), default=0)


def buckets(features: list[str], count: int) -> set[int]:
    return {each % count for each in map(crc32, "\n".join(features).encode(errors="replace").split(b"\n"))}


def spellings(words: Iterable[str]) -> list[str]:
    """Runs of letters, as features that see through typos and inflections."""
    marked = [f"<{word}>" for word in words]
    return [f"{word[at : at + _SPELLING]}#" for word in marked for at in range(len(word) + 1 - _SPELLING)]
