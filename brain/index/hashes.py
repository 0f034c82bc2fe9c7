"""Finding many hashes among many more. They are spread evenly, so their first bits nearly tell where each is."""

from functools import cached_property

import numpy as np

from brain.index.arrays import Array, offsets

_PER_BUCKET = 2  # at most, on average
_MANY = 150  # hashes. Fewer are found sooner by a plain binary search


class Hashes:
    """A sorted array with at least one value and no negative one, and a small directory of it."""

    def __init__(self, ordered: Array) -> None:
        self._ordered = ordered

    def find(self, hashes: Array) -> tuple[Array, Array]:
        """Whether each is here, and its place if it is, or else 0."""
        if min(hashes.size, len(self._ordered)) < _MANY:
            places = self._ordered.searchsorted(hashes)
        else:
            shift, starts, steps = self._directory
            places = starts.take(hashes >> shift, mode="clip").astype(np.intp)
            for step in steps:  # a binary search within the buckets, all at once
                places += (self._ordered[step - 1 :].take(places, mode="clip") < hashes) * step
        held = self._ordered.take(places, mode="clip") == hashes
        places *= held
        return held, places

    @cached_property
    def _directory(self) -> tuple[int, Array, list[int]]:
        """How many bits a hash has beyond its bucket's, where each bucket starts, and the steps of a search."""
        shift = max(0, int(self._ordered[-1]).bit_length() - (len(self._ordered) // _PER_BUCKET).bit_length())
        sizes = np.bincount(self._ordered >> shift)
        starts = offsets(sizes).astype(np.min_scalar_type(len(self._ordered)))
        return shift, starts, [1 << bit for bit in reversed(range(int(sizes.max()).bit_length()))]
