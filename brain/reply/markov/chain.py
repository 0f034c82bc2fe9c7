"""A Markov chain of variable order, in both directions, read straight off some lines.

To take a step of order n, pick another occurrence of the last n words and carry on from there.
"""

from copy import copy

import numpy as np

from brain.index.arrays import Array, firsts
from brain.index.encoder import word_hash
from brain.index.lines import Lines
from brain.text.language import Language
from brain.text.tokens import Trait

FORWARD, BACKWARD = 1, -1
_MIX = 1_000_003


class Occurrences:
    """For each position, the other positions where the same n words start."""

    def __init__(self, words: Array, order: int, weights: Array) -> None:
        keys = words.astype(np.int64)
        for step in range(1, order):
            keys[:-step] = keys[:-step] * _MIX + words[step:]
        # Sorting a hash with the position in its low bits is several times quicker than a stable argsort.
        bits = len(words).bit_length()
        packed = np.sort(keys << bits | np.arange(len(words)))
        self._members = packed & (1 << bits) - 1
        first = firsts(packed >> bits)
        self._group = np.empty(len(words), np.intp)
        self._group[self._members] = first.cumsum() - 1
        self._starts = np.append(np.flatnonzero(first), len(words))
        self._totals = np.append(0, weights[self._members].cumsum())
        self._weights = weights
        self.shared: Array = np.diff(self._starts)[self._group] > 1
        """Whether the n words that start at each position occur anywhere else."""

    def reweighted(self, weights: Array) -> "Occurrences":
        """The same occurrences under other weights, without sorting them again."""
        other = copy(self)
        other._totals, other._weights = np.append(0, weights[self._members].cumsum()), weights
        return other

    def weight(self) -> Array:
        """For each position, the weight of all the occurrences of its words."""
        return np.diff(self._totals[self._starts])[self._group]

    def any(self, positions: Array, rng: np.random.Generator) -> Array:
        """For each position, an occurrence drawn by weight, which may be the position itself."""
        return self._draw(positions, rng.random(len(positions)), np.zeros(len(positions), bool))

    def other(self, positions: Array, rng: np.random.Generator) -> Array:
        """The same, but never the position itself if there is another."""
        return self._draw(positions, rng.random(len(positions)), self.shared[positions])

    def _draw(self, positions: Array, chances: Array, elsewhere: Array) -> Array:
        first, end = self._starts[self._group[positions]], self._starts[self._group[positions] + 1]
        own = self._weights[positions] * elsewhere
        point = self._totals[first] + chances * (self._totals[end] - self._totals[first] - own)
        # Members are in order of position, so stepping over one's own share is a shift for those after it.
        before = self._members[self._place(point, first, end)] < positions
        point += own * ~before
        return self._members[self._place(point, first, end)]

    def _place(self, points: Array, first: Array, end: Array) -> Array:
        return np.minimum(np.maximum(self._totals.searchsorted(points, side="right") - 1, first), end - 1)


def sentence_edges(lines: Lines, language: Language) -> tuple[Array, Array]:
    """For each position, the first and the last position of its sentence. A boundary is a sentence of its own."""
    traits, boundary = lines.traits, lines.form == 0
    stops = traits & Trait.STOP.value > 0
    before = np.flatnonzero(stops[1:])
    stops[before + 1] = ~np.isin(lines.words[before], [word_hash(word) for word in language.abbreviations])
    # A quotation mark or bracket that touches the stop still belongs to the sentence.
    closes = np.append(False, stops[:-1] & (traits[1:] & Trait.PAIRED.value > 0) & (lines.tokens[1:] & 1 == 0))
    last = (stops & ~np.append(closes[1:], False)) | closes | boundary | np.append(boundary[1:], True)
    ends = np.flatnonzero(last)
    sentence = np.append(0, last[:-1].cumsum())
    return np.append(0, ends[:-1] + 1)[sentence], ends[sentence]
