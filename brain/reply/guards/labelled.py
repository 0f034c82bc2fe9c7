"""Words that may be secrets although they look like words: made-up ones, and those said near a label.

A label is a word such as `password` or `diagnosis`. The index decides, so this holds whenever the lines were stored.
"""

from functools import cache

import numpy as np

from brain.index.arrays import Array, among, distinct, numbered, pair_keys, where
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Lines
from brain.reply.guards.common_use import COMMON, USES_SEARCHED, is_uncommon
from brain.text.dictionary import SHORTEST, is_made_up
from brain.text.labels import ADDRESSES, CREDENTIALS, DELICATE, LOCKS
from brain.text.language import Language

_EVERYDAY = 100  # lines. A word in more is no secret, whoever wrote them
_BEFORE, _AFTER = 5, 2  # lines between a credential's label and the secret
_ASKED_WITHIN = 100  # lines between a question and its answer
_BEYOND_DOUBT = 2 * COMMON  # members
_SHARE = 1 / 3  # of a member's uses. In a brain of one or two authors, most words are near a label now and then
_ENGLISH = frozenset({"the", "you", "and", "it", "that", "what", "with", "have", "this"})
_ENGLISH_SHARE = 0.2  # uses of those for each line, in a brain that speaks English


def labelled_words(index: Index, lines: Lines, asked: frozenset[str] = frozenset()) -> Array:
    """Whether each position has an uncommon word that is made up or labelled, or one of such a pair of words.

    A made-up word that is among those `asked` about is no news to the asker.
    """
    forms, found = lines.forms, np.zeros(len(lines.tokens), bool)
    topical = (forms.sizes > 0) & ~among(_labels(index.language)[2], forms.stems)
    frequency = index.frequency(forms.stems)
    rare = where(topical & (frequency <= _EVERYDAY))
    numbers, item = index.postings(forms.stems[rare], USES_SEARCHED) if len(rare) else (rare, rare)
    # A passphrase may be made of common words.
    at = where(topical[lines.form[:-1]] & topical[lines.form[1:]])
    first, pair = numbered(pair_keys(lines.words)[at])
    if len(at):
        places = index.occurrences(lines.words[at[first, None] + np.arange(2)], USES_SEARCHED)
        numbers, item = np.append(numbers, places.lines), np.append(item, places.gram + len(rare))
    if not len(numbers):
        return found
    order = numbers.argsort()
    numbers, item = numbers[order], item[order]
    users = item << 32 | index.about(numbers, "author")
    few = (np.bincount(distinct(users) >> 32) < _BEYOND_DOUBT)[item]
    if not few.any():
        return found
    numbers, item = numbers[few], item[few]
    suspect = _mostly_labelled(index, numbers, users[few], len(rare), len(first))
    # Where there are too few members to make a word common, repeating it does.
    long = (forms.alphabetic[rare] >= SHORTEST) & ((frequency[rare] < COMMON) | (index.members >= COMMON))
    words = {place: forms.spell(rare[place]).lower() for place in where(long).tolist()}
    if (made_up := [at for at, word in words.items() if word not in asked and is_made_up(word)]) and _is_english(index):
        suspect[made_up] = True
    if suspect.any():
        private = is_uncommon(index, numbers[suspect[item]], item[suspect[item]], np.zeros(len(suspect), np.intp))
        found[among(rare[private[: len(rare)]], lines.form)] = True
        found[at[private[len(rare) :][pair]][:, None] + np.arange(2)] = True
    return found


def _mostly_labelled(index: Index, numbers: Array, users: Array, words: int, pairs: int) -> Array:
    """For some words and then some pairs: whether anyone uses it mostly near labels.

    `numbers` are the sorted lines that hold them, and `users` has each one's item and author, side by side.
    """
    by_credential, by_any = _near_labels(index, numbers)
    found, item = np.zeros(words + pairs, bool), users >> 32
    if (labelled := by_credential | (by_any & (item < words))).any():
        first, user = numbered(users)
        found[item[first[np.bincount(user, labelled) >= _SHARE * np.bincount(user)]]] = True
    return found


def _near_labels(index: Index, numbers: Array) -> tuple[Array, Array]:
    """Whether each of these sorted lines is near a credential's label; and whether it has or answers any label."""
    last, uses = index.size + len(index.hidden_rows) - 1, distinct(numbers)
    earlier = distinct((uses[:, None] - np.arange(_ASKED_WITHIN)).clip(0).ravel())
    questions = index.about(numbers, "question")
    asked = earlier[among(np.sort(questions), index.about(earlier, "key"))]
    read = distinct(np.append(asked, (uses[:, None] + np.arange(-_BEFORE, _AFTER + 1)).clip(0, last)))
    lines = index.lines(read)  # personal ones too, which no search finds

    def with_any(stems: Array) -> tuple[Array, Array]:
        places = distinct(lines.line[among(stems, lines.forms.stems)[lines.form]])
        places = places[~among(index.hidden_rows, lines.about["row"][places])]
        return read[places], among(np.sort(lines.about["key"][places]), questions)

    (labelled, answers), (credentials, gives) = map(with_any, _labels(index.language)[:2])
    close = credentials.searchsorted(numbers - _BEFORE) < credentials.searchsorted(numbers + _AFTER, side="right")
    return close | gives, answers | among(labelled, numbers)


def _is_english(index: Index) -> bool:
    """By its words, as many a brain in another language is left at English."""
    return bool(index.frequency(_stems(index.language, _ENGLISH)).sum() >= _ENGLISH_SHARE * index.size)


@cache
def _labels(language: Language) -> tuple[Array, Array, Array]:
    """The stems of all labels, those of credentials, and those that are never private."""
    labels = _stems(language, CREDENTIALS | LOCKS | ADDRESSES | DELICATE)
    everyday = _stems(language, CREDENTIALS | LOCKS | ADDRESSES | language.ignored | language.dialogue)
    return labels, _stems(language, CREDENTIALS), everyday


@cache
def _stems(language: Language, words: frozenset[str]) -> Array:
    return distinct(encode([" ".join(words)], language).stems)[1:]
