"""A rough split of many texts into words at once, good enough to tell whether two texts share one."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from brain.learn.links.masks import ONE, Array, only

MAX_LETTERS = 400
"""Only this much of a text is read."""
SIGNATURE = 8
"""64-bit numbers in the signature of a set of words."""
STEM = 5
"""Words that agree in this many letters count as the same word. A word this long is seldom a common one."""

PREFIX = np.array([(1 << 8 * letters) - 1 for letters in range(9)], np.uint64)
"""`key & PREFIX[n]` is the key of a word's first n letters."""

_MIX = np.array(0x9E3779B97F4A7C15, np.uint64)
_SHIFTS = np.arange(64, 0, -1, dtype=np.uint64)
_CELLS, _BITS = np.arange(64 * SIGNATURE) >> 6, ONE << np.arange(64 * SIGNATURE, dtype=np.uint64) % 64
_MARKS = ((0x300, 0x370), (0x900, 0x964), (0x966, 0xE00))  # accents and Indic vowel signs are not alphanumeric
_UNSPACED = ((0xE00, 0xF00), (0x1000, 0x10A0), (0x1780, 0x1800), (0x3040, 0xA000))  # Thai to Khmer, kana, Han
_FIRST_UNSPACED = 160


class Words(NamedTuple):
    """Every word of some texts, in order."""

    text: Array  # the index of the text that it is in
    key: Array  # its first eight letters, a byte each
    long: Array  # whether it is long enough to say something about the topic
    first: Array  # for each text, the key of its first word, or 0

    @property
    def texts(self) -> int:
        return len(self.first)

    def before(self, text: int) -> "Words":
        """Those of the texts before this one."""
        end = self.text.searchsorted(text)
        return Words(self.text[:end], self.key[:end], self.long[:end], self.first[:text])

    def signatures(self) -> Array:
        """Hash each text's stems to bits, as (2, SIGNATURE, texts): for all its words, and for the long ones."""
        bit = spread(self.key & PREFIX[STEM, ...], 9)
        signatures = np.zeros((2, SIGNATURE, self.texts), np.uint64)
        cell = np.ravel_multi_index((self.long, _CELLS[bit], self.text), signatures.shape)
        np.bitwise_or.at(signatures.reshape(-1), cell, _BITS[bit])
        signatures[0] |= signatures[1]
        return signatures


def spread(keys: Array, bits: int) -> Array:
    """Hash keys evenly to numbers of so many bits."""
    return ((keys * _MIX) >> _SHIFTS[bits, ...]).view(np.int64)


@cache
def _alphabet() -> Array:
    """One byte for each character: 0 between words, and _FIRST_UNSPACED or more where words are not spaced."""
    codes = np.arange(0x10000, dtype=np.uint32)
    letters = np.strings.isalnum(codes.view("U1"))
    letters[ord("_")] = True
    alphabet = np.where(codes < 128, codes, 128 + codes % 32)
    for start, stop in _MARKS:
        letters[start:stop] = True
    for start, stop in _UNSPACED:
        alphabet[start:stop] = _FIRST_UNSPACED + codes[start:stop] % (256 - _FIRST_UNSPACED)
    return (alphabet * letters).astype(np.uint8)


def split(texts: Sequence[str]) -> Words:
    """Find the words, ignoring case. In scripts without spaces, each two neighbouring characters are a word."""
    texts = [text[:MAX_LETTERS].casefold() for text in texts]
    joined = f" {' '.join(texts)}{' ' * 8}"
    letters = _alphabet().take(np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32), mode="clip")
    eights: Array = np.ndarray(len(letters) - 8, "<u8", letters, 1, (1,))  # the eight letters after each place

    unspaced = letters >= _FIRST_UNSPACED
    spaced = letters.astype(bool) ^ unspaced
    edges = (spaced[1:] != spaced[:-1]).nonzero()[0]
    start, length = edges[::2], edges[1::2] - edges[::2]
    long = length >= STEM
    if np.count_nonzero(unspaced):
        pairs = np.flatnonzero(unspaced[1:-1] & unspaced[2:])
        order = np.argsort(np.append(start, pairs), kind="stable")
        start = np.append(start, pairs)[order]
        length = np.append(length, np.full(len(pairs), 2))[order]
        long = np.append(long, np.ones(len(pairs), bool))[order]

    key = eights[start] & PREFIX.take(length, mode="clip")
    opens = start.searchsorted(np.fromiter(accumulate([len(text) + 1 for text in texts], initial=0), np.intp))
    counts = opens[1:] - opens[:-1]
    first = only(np.concatenate((key, PREFIX[:1]))[opens[:-1]], counts)
    return Words(np.arange(len(texts)).repeat(counts), key, long, first)
