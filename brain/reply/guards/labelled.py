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
from brain.text.labels import CREDENTIALS, DELICATE, LOCKS
from brain.text.language import Language

_EVERYDAY = 100  # lines. A word in more is no secret, whoever wrote them
_BEFORE, _AFTER = 5, 2  # lines between a credential's label and the secret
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
    suspect = _mostly_labelled(index, numbers, item, len(rare), len(first))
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


def _mostly_labelled(index: Index, numbers: Array, item: Array, words: int, pairs: int) -> Array:
    """For some words and then some pairs, given the sorted lines that hold them: whether anyone uses it mostly so."""
    by_credential, by_any = _near_labels(index, numbers)
    found = np.zeros(words + pairs, bool)
    if (labelled := by_credential | (by_any & (item < words))).any():
        first, user = numbered(item << 32 | index.about(numbers, "author"))
        found[item[first[np.bincount(user, labelled) >= _SHARE * np.bincount(user)]]] = True
    return found


def _near_labels(index: Index, numbers: Array) -> tuple[Array, Array]:
    """Whether each of these sorted lines is near a credential's label; and whether it has or answers any label."""
    stems, is_credential, _ = _labels(index.language)
    everything = Index(index.language, index.segments, index.hidden_rows, withheld=())
    holding, label = everything.postings(stems, index.size)
    credentials, holding = distinct(holding[is_credential[label]]), distinct(holding)
    close = credentials.searchsorted(numbers - _BEFORE) < credentials.searchsorted(numbers + _AFTER, side="right")
    keys, questions = index.about(holding, "key"), index.about(numbers, "question")
    answered = where(among(np.sort(questions), keys))
    close |= among(np.sort(keys[answered[among(credentials, holding[answered])]]), questions)
    return close, among(np.sort(keys[answered]), questions) | among(holding, numbers)


def _is_english(index: Index) -> bool:
    """By its words, as many a brain in another language is left at English."""
    return bool(index.frequency(_stems(index.language, _ENGLISH)).sum() >= _ENGLISH_SHARE * index.size)


@cache
def _labels(language: Language) -> tuple[Array, Array, Array]:
    """The stems of all labels; whether each is a credential's; and the stems that are never private."""
    labels = _stems(language, CREDENTIALS | LOCKS | DELICATE)
    everyday = _stems(language, CREDENTIALS | LOCKS | language.ignored | language.dialogue)
    return labels, among(_stems(language, CREDENTIALS), labels), everyday


@cache
def _stems(language: Language, words: frozenset[str]) -> Array:
    return distinct(encode([" ".join(words)], language).stems)[1:]
