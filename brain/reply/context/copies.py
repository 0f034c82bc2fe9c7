"""The two rules that keep a member's message from being repeated. Scripts and prose may be quoted."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from brain.index.arrays import Array, best, distinct
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms
from brain.message import KINDS, Kind
from brain.reply.context.keywords import topical_rarity
from brain.text.tokens import Trait, plain_words

COPY_WORDS = 6
_MIX = 1_000_003 ** np.arange(COPY_WORDS)
_SMALLEST = 2000  # messages. In fewer, a word looks common once it has been asked about twice
_SUSPECTS = 100  # lines searched for each of a reply's rarest words


def is_copy(index: Index, reply: Terms) -> bool:
    """Whether the whole reply, of six words or more, stands inside one member's message, punctuation apart."""
    words = plain_words(reply.lines.text(0))
    tokens = np.flatnonzero(reply.lines.traits & Trait.WORD.value)
    if len(words) < COPY_WORDS or not len(tokens):
        return False
    # The message may have typed "don't" as "don`t", or run its first or last word into another, so search by the rest.
    simple = np.array([reply.lines.spell([at]).isalnum() for at in tokens.tolist()])
    simple[[0, -1]] &= simple.sum() < 5
    stems = reply.lines.stems[tokens]
    lines = _of_members(index, index.holding(distinct(stems[simple] if simple.any() else stems)))
    pairs = np.flatnonzero(simple[:-1] & simple[1:])
    likely = _with_pair(lines, *stems[pairs[len(pairs) // 2] :][:2]) if len(pairs) else range(len(lines))
    wanted = f" {' '.join(words)} "
    return any(wanted in f" {' '.join(plain_words(lines.text(line)))} " for line in likely)


def gives_away(index: Index, reply: Terms) -> bool:
    """Whether any six words or more of it, rare enough together to be personal, stand in a member's message."""
    is_word = reply.lines.traits & Trait.WORD.value > 0
    weights = telling(index, reply)
    if weights.sum() < 1 or is_word.sum() < COPY_WORDS:
        return False
    rarest = distinct(reply.lines.stems[best(weights, 4)])
    lines = _of_members(index, distinct(index.postings(rarest, _SUSPECTS)[0]))
    theirs = lines.words[(lines.traits & Trait.WORD.value > 0) | (lines.form == 0)]
    if len(theirs) < COPY_WORDS:
        return False
    mine = sliding_window_view(reply.lines.words[is_word], COPY_WORDS) @ _MIX
    shared = np.isin(mine, sliding_window_view(theirs, COPY_WORDS) @ _MIX)
    return bool(weights[is_word] @ (np.convolve(shared, np.ones(COPY_WORDS)) > 0) >= 1)


def telling(index: Index, terms: Terms) -> Array:
    """How personal each token is. A word that only one message has comes to 1, and so do three or four rare ones."""
    wide = terms.lines.traits & Trait.WIDE.value
    size = max(index.size, _SMALLEST)
    rarity = (topical_rarity(index, terms) > 0) * np.log((size + 1) / (terms.frequency + 1)) / np.log(size)
    return rarity[terms.at] ** 2 / np.where(wide, 2.8, 1.4) + ((terms.frequency == 1) & terms.is_word)[terms.at]


def _of_members(index: Index, numbers: Array) -> Lines:
    return index.lines(numbers[index.about(numbers, "kind") == KINDS.index(Kind.MEMBER)])


def _with_pair(lines: Lines, first: int, second: int) -> list[int]:
    """The lines in which two stems are neighbours, punctuation apart."""
    words = np.flatnonzero(lines.traits & Trait.WORD.value)
    hits = (lines.stems[words[:-1]] == first) & (lines.stems[words[1:]] == second)
    return distinct(lines.line[words[:-1][hits]]).tolist()
