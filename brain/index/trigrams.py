"""Where each word, pair and triple occurs: a suffix array, sorted to a depth of three words."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, firsts, locate, numbered, offsets, spans
from brain.index.lines import Lines
from brain.text.tokens import Trait

_BITS = 21  # for a word's number or a position, so that three fit one key
MAX_TOKENS = 1 << _BITS
"""A segment has fewer tokens than this, which also lets a merge fit in memory."""
_SIDE_BITS = 5  # for a distance within a sentence; a longer one is cut to fit
_BLOCK = 1 << 15  # keys at a time, which keeps a large build small and in the processor's cache
_STRIDE = 8
_STEPS = np.arange(_STRIDE)[:, None]
_SPARSE_FROM = 1 << 17  # tokens. A smaller segment keeps every key, which is quicker to search


@dataclass(frozen=True, eq=False)
class Trigrams:
    """A key is three word numbers. Most keys are not kept, but read from the tokens during a search."""

    words: Array  # [word] sorted hashes; word 0 is the boundary
    of_form: Array  # [form] its word
    starts: Array  # [word + 1] into `places`
    places: Array  # by key: each position, and how many tokens of its sentence come before and after it
    samples: Array  # the key of every _STRIDE-th place, or of every place
    boundaries: Array  # [position // 64] a bit for each position that starts a line
    lines_before: Array  # [position // 64]

    def ranges(self, lines: Lines, words: Array, grams: Array) -> tuple[Array, Array]:
        """Where each n-gram's places start, and how many. `grams` [1 to 3, gram] holds places in `words`."""
        numbers = locate(self.words, words).take(grams)
        if len(grams) == 1:
            low, high = self.starts.take(numbers[0] + _STEPS[:2]).astype(np.intp)
        else:
            keys = _keys(np.maximum(numbers, 0))
            different, which = numbered(keys)  # searching in order, and for each once, saves most of the cache misses
            bounds = self._search(lines, (keys.take(different)[:, None] + (0, 1)).ravel(), len(grams))
            low, high = bounds.reshape(-1, 2).take(which, axis=0).T
        return low, (high - low) * (numbers.min(axis=0) >= 0)

    def occurrences(self, starts: Array, counts: Array) -> tuple[Array, Array, Array]:
        """The line of each, and how many tokens of its sentence come before and after its first word."""
        places, side = self.places.take(spans(starts, counts)).astype(np.intp), (1 << _SIDE_BITS) - 1
        positions = places >> 2 * _SIDE_BITS
        so_far = self.boundaries.take(positions >> 6) << (~positions & 63).view(np.uint64)
        line = self.lines_before.take(positions >> 6) + np.bitwise_count(so_far).astype(np.intp) - 1
        return line, places >> _SIDE_BITS & side, places & side

    def successors(self, lines: Lines, word: int) -> tuple[Array, Array]:
        """The words that follow a word, and how often."""
        (start,), (count,) = self.ranges(lines, np.array([word]), np.zeros((1, 1), np.intp))
        following = _keys_at(lines, self.of_form, self.places[start : start + count], 2) & MAX_TOKENS - 1
        runs = np.flatnonzero(firsts(following))
        return self.words[following[runs]], np.diff(runs, append=count)

    def _search(self, lines: Lines, keys: Array, order: int) -> Array:
        """How many places have an n-gram of this order that sorts before each key."""
        sampled = self.samples.searchsorted(keys << _BITS * (3 - order))
        if len(self.samples) == len(self.places):
            return sampled
        ends = sampled * _STRIDE
        between = self.places.take(ends - _STEPS[1:], mode="clip")
        ends -= (_keys_at(lines, self.of_form, between, order) >= keys).sum(axis=0)
        return np.minimum(np.maximum(ends, 0), len(self.places))


def sort_trigrams(lines: Lines, left_out: Array) -> Trigrams:
    """`left_out` says for each line whether it is not to be counted."""
    words, of_form = np.unique(lines.forms.words, return_inverse=True)
    of_form = of_form.astype(np.uint32)
    places = _places(lines)
    numbers = np.append(lines.per_token(of_form), np.uint32(0))
    # Two plain sorts, with the position in the lowest bits, are far quicker than one argsort.
    keys = _keys([numbers[:-2], numbers[1:-1], np.arange(len(numbers) - 2, dtype=np.uint32)])
    keys[left_out.repeat(lines.lengths)] = -1
    keys.sort()
    keys = keys[keys.searchsorted(0) :]
    starts = keys.searchsorted(np.arange(len(words) + 1) << 2 * _BITS).astype(np.uint32)
    numbers[2:] *= numbers[1:-1] != 0  # no n-gram reaches into the next message
    _add_third_words(keys, numbers[2:])
    del numbers
    keys.sort()
    keys &= MAX_TOKENS - 1
    places = places.take(keys)
    del keys
    samples = _keys_at(lines, of_form, places[:: _STRIDE if len(places) >= _SPARSE_FROM else 1], 3)
    boundaries = np.packbits(np.append(lines.tokens == 0, np.zeros(-len(lines.tokens) % 64, bool)), bitorder="little")
    lines_before = offsets(np.bitwise_count(boundaries.view("<u8"))).astype(np.uint32)
    return Trigrams(words, of_form, starts, places, samples, boundaries.view("<u8"), lines_before)


def _add_third_words(keys: Array, third: Array) -> None:
    """Make room in sorted keys of two words and a position: each pair's rank stands for its two words."""
    rank, last = 0, -1
    for block in np.split(keys, range(_BLOCK, len(keys), _BLOCK)) if len(keys) else ():
        pairs, positions = block >> _BITS, block & MAX_TOKENS - 1
        ranks = firsts(pairs).cumsum() + rank - (pairs[0] == last)
        block[:] = _keys([ranks, third.take(positions), positions])
        rank, last = ranks[-1], pairs[-1]


def _keys(columns: Array | list[Array]) -> Array:
    keys = columns[0].astype(np.int64)
    for column in columns[1:]:
        keys <<= _BITS
        keys |= column
    return keys


def _keys_at(lines: Lines, of_form: Array, places: Array, order: int) -> Array:
    positions = (places >> 2 * _SIDE_BITS).astype(np.intp)
    numbers = [of_form.take(lines.tokens[step:].take(positions, mode="clip") >> 1) for step in range(order)]
    if order == 3:
        numbers[2] *= numbers[1] != 0
    return _keys(numbers)


def _places(lines: Lines) -> Array:
    stops = lines.forms.traits & Trait.STOP.value > 0
    stops[0] = True
    edges = np.flatnonzero(lines.per_token(stops)).astype(np.int32)
    edges, lengths = edges[:-1], np.diff(edges)
    places = np.arange(len(lines.tokens) - 1, dtype=np.int32)
    before = places - (edges + 1).repeat(lengths)
    after = (lengths - 2).repeat(lengths) - before
    for side in (before, after):
        places <<= _SIDE_BITS
        places |= side.clip(0, (1 << _SIDE_BITS) - 1, out=side)
    return places.view(np.uint32)
