"""Which lines hold each stem."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.arrays import Array, Column, edges, firsts, offsets, where
from brain.index.hashes import Hashes
from brain.index.lines import Lines
from brain.index.packed import narrow, rising

# A gap is a sum of bytes: one of the first _SHORT, and then one for each further digit that is not 0.
_SHORT = 192
_DIGITS = ((_SHORT, 32), (_SHORT * 32, 24), (_SHORT * 32 * 24, 8))  # unit and base; they reach a segment's most lines
_WORTH = np.concatenate([np.arange(_SHORT) + 1, *(unit * np.arange(1, base) for unit, base in _DIGITS)])
_NO_BYTE = 255


@dataclass(frozen=True, eq=False)
class Postings:
    """A term is a place in `stems`."""

    stems: Array  # [term] sorted hashes
    counts: Array  # [term] how many lines hold it
    starts: Column  # [term + 1] into `entries`
    entries: Array  # the lines of each term, in order

    def find(self, stems: Array) -> tuple[Array, Array]:
        """Each stem's term, and how many lines hold it."""
        terms = self._terms.find(stems)[1]
        return terms, self.counts.take(terms).astype(np.intp)  # term 0, the boundary, has none

    @cached_property
    def _terms(self) -> Hashes:
        return Hashes(self.stems)

    def newest(self, terms: Array, wanted: Array) -> Array:
        """The last `wanted` lines of each term, one term after another. Each must have that many."""
        return _last(self.entries, self.starts.take(terms + 1), wanted).astype(np.intp)


@dataclass(frozen=True, eq=False)
class GapPostings(Postings):
    """Its `entries` are the gaps from each line to the next, and from the last to `end`. Most take one byte."""

    end: int

    def newest(self, terms: Array, wanted: Array) -> Array:
        low, high = edges(self.starts, terms)
        further = high - low - self.counts.take(terms)  # bytes that open no gap
        lengths = wanted + np.minimum(further, len(_DIGITS) * wanted)  # enough, however those are spread
        codes, ends = _last(self.entries, high, lengths), lengths.cumsum()
        sums, opening = offsets(_WORTH.take(codes)), where(codes < _SHORT)
        lines = sums.take(_last(opening, opening.searchsorted(ends), wanted))
        lines += (self.end - sums.take(ends)).repeat(wanted)
        return lines


def _last(values: Array, ends: Array, counts: Array) -> Array:
    """The values before each end. The ranges are few and long, so slices are quicker than `spans`."""
    ranges = zip(ends.tolist(), counts.tolist(), strict=True)
    return np.concatenate([values[:0], *(values[end - count : end] for end, count in ranges if count)])


def list_postings(lines: Lines) -> Postings:
    stems, term_of_form = np.unique(lines.forms.stems, return_inverse=True)
    keys = lines.per_token(term_of_form << 32)[:-1]
    keys |= np.arange(len(lines), dtype=np.uint32).repeat(lines.lengths)
    keys.sort()
    keys = keys[len(lines) :]  # the boundaries sort first
    keys = keys[firsts(keys)]
    starts = keys.searchsorted(np.arange(len(stems) + 1) << 32).astype(np.uint32)
    return Postings(stems, starts[1:] - starts[:-1], starts, keys.astype(np.uint32))


def as_gaps(postings: Postings, end: int) -> GapPostings:
    """`end` is the number of lines."""
    starts, lines = np.asarray(postings.starts), postings.entries
    gaps = np.roll(lines, -1)
    gaps[starts[1:][postings.counts > 0] - 1] = end
    gaps -= lines + 1
    codes = np.full((len(gaps), 1 + len(_DIGITS)), _NO_BYTE, np.uint8)
    codes[:, 0] = gaps
    long, first = where(gaps >= _SHORT), _SHORT
    gaps = gaps.take(long)
    codes[long, 0] = gaps % _SHORT
    further = np.zeros(len(long), np.uint8)
    for column, (unit, base) in enumerate(_DIGITS, 1):
        digits = gaps // unit % base
        present = where(digits > 0)
        codes[long.take(present), column] = digits.take(present) + (first - 1)
        further += digits > 0
        first += base - 1
    starts = starts + offsets(further).take(long.searchsorted(starts))
    entries = codes[codes != _NO_BYTE]
    return GapPostings(postings.stems, narrow(postings.counts), rising(starts), entries, end)
