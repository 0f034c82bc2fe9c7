"""Finds, among many texts at once, the majority that need no closer look."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

_READ = 4  # characters, at the end of a cue


class Sieve:
    """A text passes only if it is ASCII and holds no cue, in either case. A few more are held back than need be."""

    def __init__(self, cues: Sequence[str]) -> None:
        """Cues are in small letters."""
        alone = {cue for cue in cues if len(cue) == 1}
        ends = [cue[-_READ:] for cue in cues if alone.isdisjoint(cue)]
        # Characters that are in no cue share a number, and so do those that are a cue alone.
        numbers = {sign: number for number, sign in enumerate(sorted({*"".join(ends)}), 2)} | dict.fromkeys(alone, 1)
        self._numbers = bytes(numbers.get(chr(byte).lower(), 0) for byte in range(256))
        self._table = np.zeros((max(self._numbers) + 1,) * _READ, bool)
        self._table[1] = True
        for end in ends:
            self._table[tuple(map(numbers.__getitem__, end))] = True

    def passing(self, texts: Iterable[str]) -> set[str]:
        if not (plain := [*filter(str.isascii, texts)]):
            return set()
        joined = "\n".join([*plain, "\n" * (_READ - 1)]).encode().translate(self._numbers)
        numbers, size = np.frombuffer(joined, np.uint8), len(self._table)
        pairs = numbers[:-1] * np.uint16(size) + numbers[1:]
        cued = self._table.take(pairs[:-2] * np.intp(size * size) + pairs[2:])
        lengths = np.fromiter(map(len, plain), np.intp, len(plain)) + 1
        return set(compress(plain, (~np.logical_or.reduceat(cued, lengths.cumsum() - lengths)).tolist()))
