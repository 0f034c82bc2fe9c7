"""Which recent speakers a message names: exactly, nearly, or in passing."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from brain.learn.links.masks import Array, Masks, first_of, matches, only, pack, windows
from brain.learn.links.words import PREFIX, Words, split, spread
from brain.message import Message

_MANY_WORDS = 200
_LETTER_BITS = (1 << np.arange(256) % 32 >> 1).astype(np.uint32)  # the padding has none


def read_texts(messages: Sequence[Message]) -> tuple[Words, Array, Array]:
    """Their words; hashes of each one's author, name and `to`, or 0; and the keys of the last two as nicks.

    Those two hashes ignore case. The nick of `Ana|away`, `Ana Silva` and `_Ana_` is `ana`.
    """
    people = [each.author or each.name for each in messages]
    people += [each.name or each.author for each in messages] + [each.to for each in messages]
    names = {name: index for index, name in enumerate(dict.fromkeys(people))}
    which = np.fromiter(map(names.__getitem__, people), np.intp, len(people)).reshape(3, -1)
    words = split([each.text for each in messages] + [name.strip("_") for name in names])
    nicks = words.first[len(messages) :]
    nicks = nicks * (nicks > PREFIX[1, ...])  # a single letter is more often a word than a name
    hashes = np.array([crc32(each.encode(errors="replace")) for each in (*names, *map(str.casefold, names))], np.uint32)
    nicks = nicks[which[1:]]
    which[1:] += len(names)
    return words.before(len(messages)), hashes[which], nicks


def in_text(nicks: Array, words: Words) -> Masks:
    """The messages by anyone whose nick is one of the words."""
    text, key = words.text, words.key
    if len(key) > _MANY_WORDS:  # few are anyone's nick, so a hash table sifts them before they meet the windows
        table = np.zeros(1 << 16, bool)
        table[spread(nicks, 16)] = True
        likely = table[spread(key, 16)].nonzero()[0]
        text, key = text[likely], key[likely]
    named = np.zeros(words.texts, np.uint64)
    np.bitwise_or.at(named, text, pack(windows(nicks).take(text, axis=0) == key[:, None]))
    return named


def resembling(nicks: Array, to: Array, first: Array, among: Masks) -> Masks:
    """The messages by whoever `to` most nearly names or, without a `to`, whose nick starts like the first word."""
    opening = _same_start(nicks, first, 4) & among * (first > PREFIX[3, ...])
    if not np.count_nonzero(only(among, to)):
        return opening
    letters = _letter_sets(np.concatenate((nicks, to)))
    misspelt = pack(np.bitwise_count(windows(letters[: len(nicks)]) ^ letters[len(nicks) :, None]) <= 1)
    misspelt *= np.bitwise_count(letters[len(nicks) :]) >= 4
    return np.where(
        to, first_of(matches(nicks, to) & among, _same_start(nicks, to, 3) & among, misspelt & among), opening
    )


def _same_start(nicks: Array, keys: Array, letters: int) -> Masks:
    return matches((nicks & PREFIX[letters, ...]).astype(np.uint32), (keys & PREFIX[letters, ...]).astype(np.uint32))


def _letter_sets(keys: Array) -> Array:
    return np.bitwise_or.reduce(_LETTER_BITS.take(keys.view(np.uint8).reshape(-1, 8).T))
