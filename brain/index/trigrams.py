"""Where each word, pair and triple occurs: a suffix array, sorted to a depth of three words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.arrays import Array, Column, edges, firsts, numbered, pack_bits, spans
from brain.index.hashes import Hashes
from brain.index.lines import Lines
from brain.text.tokens import Trait

_BITS = 21  # for a position or a word's number, so that three fit one key
MAX_TOKENS = 1 << _BITS
"""A segment has fewer tokens than this, which also lets a merge fit in memory."""
ANY = -1
"""As the third word, it makes a pair of a trigram, so that one search serves both."""
_FARTHEST = 31  # a longer distance within a sentence is cut to this
_BLOCK = 1 << 15  # keys at a time, which keeps a large build small and in the processor's cache
_WAYS = 6  # a search between two samples divides its range by this, twice
_STRIDE = _WAYS**2
_PROBES = {step: np.arange(1, _WAYS)[:, None] * step - 1 for step in (_WAYS, 1)}
_SPARSE_FROM = 1 << 17  # tokens. A smaller segment keeps every key, which is quicker to search


@dataclass(frozen=True, eq=False)
class Trigrams:
    """A key is three word numbers. Most keys are not kept, but read from the tokens during a search."""

    words: Array  # [word] sorted hashes; word 0 is the boundary
    of_form: Array  # [form] its word
    starts: Column  # [word + 1] into `places`
    places: Column  # positions, by key
    samples: Array  # the key of every _STRIDE-th place, or of every place
    stops: Array  # a bit for each position that starts a line or ends a sentence, between margins of 8 bytes

    def ranges(self, lines: Lines, grams: Array) -> tuple[Array, Array]:
        """Where each n-gram's places start, and how many. `grams` [1 to 3, gram] holds word hashes."""
        held, numbers = self._numbers.find(grams)
        if len(grams) == 1:
            low, high = edges(self.starts, numbers[0])
        else:
            is_pair = grams[2] == ANY if len(grams) == 3 else False
            held[-1] |= is_pair
            keys = _keys(numbers)
            # Searching in order, and for each once, saves most of the cache misses.
            different, which = numbered(2 * keys.view(np.uint64) + is_pair)
            limits = np.array([keys, keys + (1 << _BITS * is_pair)]).T.take(different, axis=0)
            low, high = self._search(lines, limits.ravel(), len(grams)).reshape(-1, 2).take(which, axis=0).T
        return low, (high - low) * np.logical_and.reduce(held)

    def occurrences(self, lines: Lines, starts: Array, counts: Array) -> tuple[Array, Array, Array]:
        """The line of each, and how many tokens of its sentence come before and after its first word."""
        positions = self.places.take(spans(starts, counts)).astype(np.intp, copy=False)
        eights: Array = np.ndarray(len(self.stops) - 7, "<i8", self.stops, 0, (1,))  # from each byte on
        byte, bit = positions >> 3, positions & 7
        # Bit 32 is the position's own, and the highest that is set is the stop before it.
        earlier = eights[byte + 4] >> bit & (1 << 33) - 1 | 1
        later = eights[byte + 8] >> bit + 1 | 1 << _FARTHEST
        before = np.maximum(32 - np.frexp(earlier)[1], 0, dtype=np.intp)
        return lines.lines_at(positions), before, np.subtract(np.bitwise_count(later ^ later - 1), 1, dtype=np.intp)

    def successors(self, lines: Lines, word: int) -> tuple[Array, Array]:
        """The words that follow a word, and how often."""
        (start,), (count,) = self.ranges(lines, np.array([[word]]))
        following = _following(lines, self.of_form, self.places[start : start + count], 2)
        runs = np.flatnonzero(firsts(following))
        return self.words[following[runs]], np.diff(runs, append=count)

    @cached_property
    def _numbers(self) -> Hashes:
        return Hashes(self.words)

    def _search(self, lines: Lines, limits: Array, order: int) -> Array:
        """How many places have a lower key of this order than each limit. They come in twos, of one first word."""
        sampled = self.samples.searchsorted(limits << _BITS * (3 - order))
        if len(self.samples) == len(self.places):
            return sampled
        # Among the places of the first word, only the words after it need reading.
        rest = _BITS * (order - 1)
        start, end = edges(self.starts, limits[::2] >> rest).repeat(2, axis=1)
        limits &= (1 << rest) - 1
        low, last = np.maximum(sampled * _STRIDE - (_STRIDE - 1), start), np.maximum(end - 1, 0)
        for step, probes in _PROBES.items():
            below = _following(lines, self.of_form, self.places.take(np.minimum(low + probes, last)), order) < limits
            low += step * np.add.reduce(below.view(np.uint8), 0, np.uint8)
        return np.minimum(low, end)


def sort_trigrams(lines: Lines, left_out: Array) -> Trigrams:
    """`left_out` says for each line whether it is not to be counted."""
    words, of_form = np.unique(lines.forms.words, return_inverse=True)
    of_form = of_form.astype(np.uint32)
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
    places = keys.astype(np.uint32)
    del keys
    places &= MAX_TOKENS - 1
    sampled = places[:: _STRIDE if len(places) >= _SPARSE_FROM else 1]
    samples = of_form.take(lines.tokens.take(sampled) >> 1).astype(np.int64) << 2 * _BITS
    samples |= _following(lines, of_form, sampled, 3)
    stops = lines.forms.traits & Trait.STOP.value > 0
    stops[0] = True
    return Trigrams(words, of_form, starts, places, samples, pack_bits(lines.per_token(stops), margin=8))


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


def _following(lines: Lines, of_form: Array, positions: Array, order: int) -> Array:
    """The key of each position's n-gram, without its first word."""
    positions = positions.astype(np.intp, copy=False) + 1
    second = of_form.take(lines.forms_at(positions))
    if order == 2:
        return second
    positions += second != 0  # no n-gram reaches into the next message
    return _keys([second, of_form.take(lines.forms_at(positions))])
