"""Ordinary words that are private by where they were said: near a word such as `password` or `diagnosis`.

It is decided from the index, so it holds however and whenever the lines were stored.
"""

from functools import cache

import numpy as np

from brain.index.arrays import Array, distinct, locate
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Lines
from brain.reply.guards.common_use import USES_SEARCHED, is_uncommon
from brain.text.labels import CREDENTIALS, DELICATE, LOCKS
from brain.text.language import Language

_EVERYDAY = 100  # lines. A word in more is no secret, whoever wrote them
_BEFORE, _AFTER = 5, 2  # lines between a credential's label and the secret
_SHARE = 1 / 3  # of a member's uses. In a brain of one or two authors, most words are near a label now and then


def labelled_words(index: Index, lines: Lines) -> Array:
    """Whether each position has a word, or one of a pair of words, that is uncommon and was said near a label."""
    forms, found = lines.forms, np.zeros(len(lines.tokens), bool)
    topical = (forms.sizes > 0) & (locate(_stems(index.language)[2], forms.stems) < 0)
    rare = np.flatnonzero(topical & (index.frequency(forms.stems) <= _EVERYDAY))
    uses = [index.postings(forms.stems[rare], USES_SEARCHED)] if len(rare) else []
    # A passphrase may be made of common words.
    at = np.flatnonzero(topical[lines.form[:-1]] & topical[lines.form[1:]])
    pairs, pair = np.unique(lines.words[at[:, None] + (0, 1)], axis=0, return_inverse=True)
    if len(at):
        places = index.occurrences(pairs, USES_SEARCHED)
        uses.append((places.lines, places.gram + len(rare)))
    if not any(len(numbers) for numbers, _ in uses):
        return found
    numbers, item = map(np.concatenate, zip(*uses, strict=True))
    private = _is_private(index, numbers, item, len(rare), len(pairs))
    found[np.isin(lines.form, rare[private[: len(rare)]])] = True
    found[at[private[len(rare) :][pair.ravel()]][:, None] + (0, 1)] = True
    return found


def _is_private(index: Index, numbers: Array, item: Array, words: int, pairs: int) -> Array:
    """For some words and then some pairs, given the lines that hold each."""
    order, count = numbers.argsort(), words + pairs
    numbers, item = numbers[order], item[order]
    by_credential, by_any = _near_labels(index, numbers)
    if not (labelled := by_credential | (by_any & (item < words))).any():
        return np.zeros(count, bool)
    _, user = np.unique(item << 32 | index.about(numbers, "author"), return_inverse=True)
    mostly = np.bincount(user, labelled) >= _SHARE * np.bincount(user)
    suspect = np.isin(item, item[mostly[user]])
    return is_uncommon(index, numbers[suspect], item[suspect], np.zeros(count, np.intp))


def _near_labels(index: Index, numbers: Array) -> tuple[Array, Array]:
    """Whether each of these sorted lines is near a credential's label; and whether it has or answers any label."""
    stems, is_credential, _ = _stems(index.language)
    everything = Index(index.language, index.segments, index.hidden_rows, withheld=())
    holding, label = everything.postings(stems, index.size)
    credentials, holding = distinct(holding[is_credential[label]]), distinct(holding)
    close = credentials.searchsorted(numbers - _BEFORE) < credentials.searchsorted(numbers + _AFTER, side="right")
    keys, questions = index.about(holding, "key"), index.about(numbers, "question")
    answered = np.flatnonzero(np.isin(keys, questions))
    close |= np.isin(questions, keys[answered[locate(credentials, holding[answered]) >= 0]])
    return close, np.isin(questions, keys[answered]) | (locate(holding, numbers) >= 0)


@cache
def _stems(language: Language) -> tuple[Array, Array, Array]:
    """Those of all labels; whether each is a credential's; and those that are never private."""

    def stems(words: frozenset[str]) -> Array:
        return distinct(encode([" ".join(words)], language).stems)[1:]

    labels = stems(CREDENTIALS | LOCKS | DELICATE)
    everyday = stems(CREDENTIALS | LOCKS | language.ignored | language.dialogue)
    return labels, np.isin(labels, stems(CREDENTIALS)), everyday
