"""Which recent speakers a message names: exactly, nearly, or in passing."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from brain.learn.links.masks import Array, Masks, first_of, matches, pack, windows
from brain.learn.links.words import PREFIX, Words, split, spread


def hashes(names: Sequence[str]) -> Array:
    """A number for each name; 0 for the empty one."""
    known = {name: crc32(name.encode(errors="replace")) for name in set(names)}
    return np.fromiter(map(known.__getitem__, names), np.uint32, len(names))


def read_names(names: Sequence[str]) -> tuple[Array, Array]:
    """Each name's hash, ignoring case, and the key of its nick: `ana` for `Ana|away`, `Ana Silva` and `_Ana_`."""
    distinct = {name: index for index, name in enumerate(dict.fromkeys(names))}
    which = np.fromiter(map(distinct.__getitem__, names), np.intp, len(names))
    nicks = split([name.strip("_") for name in distinct]).first
    nicks *= nicks > PREFIX[1]  # a single letter is more often a word than a name
    return hashes([name.casefold() for name in distinct])[which], nicks[which]


def in_text(nicks: Array, words: Words) -> Masks:
    """The messages by anyone whose nick is one of the words."""
    # Few words are anyone's nick, so a hash table sifts them before they meet the windows.
    table = np.zeros(1 << 16, bool)
    table[spread(nicks, 16)] = True
    likely = np.flatnonzero(table[spread(words.key, 16)])
    text = words.text[likely]
    named = np.zeros(words.texts, np.uint64)
    np.bitwise_or.at(named, text, pack(windows(nicks)[text] == words.key[likely, None]))
    return named


def resembling(nicks: Array, to: Array, first: Array, among: Masks) -> Masks:
    """The messages by whoever `to` most nearly names or, without a `to`, whose nick starts like the first word."""
    letters = _letter_sets(to)
    misspelt = pack(np.bitwise_count(windows(_letter_sets(nicks)) ^ letters[:, None]) <= 1)
    misspelt *= np.bitwise_count(letters) >= 4
    meant = first_of(matches(nicks, to) & among, _same_start(nicks, to, 3) & among, misspelt & among)
    return np.where(to, meant, _same_start(nicks, first, 4) & among * (first > PREFIX[3]))


def _same_start(nicks: Array, keys: Array, letters: int) -> Masks:
    return matches((nicks & PREFIX[letters]).astype(np.uint32), (keys & PREFIX[letters]).astype(np.uint32))


def _letter_sets(keys: Array) -> Array:
    letters = np.ascontiguousarray(keys.view(np.uint8).reshape(-1, 8).T) & 31
    return np.bitwise_or.reduce(np.uint32(1) << letters, axis=0) >> 1  # bit 0 is the padding
