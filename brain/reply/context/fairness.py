"""Caps one member's weight, so that a flood from one or two people barely changes what others are told."""

import numpy as np

from brain.index.arrays import Array
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import CROWD
from brain.message import Kind

_LINES_EACH = 3.0
_MANY, _FLOOD = 8, 15  # answers to much the same message
_MUCH_THE_SAME = 0.6  # similarity
_STAND_IN = 0.4  # of the best similarity, for another's answer to do instead


def flooders(index: Index, answers: Array, similarity: Array) -> Array:
    """The members who gave too many of these sorted answers.

    One answer of theirs would be enough to win, so no weight is small enough: for this prompt they are left out. Among
    a few people, that happens only if someone else gave an answer that will do.
    """
    close = (similarity >= _MUCH_THE_SAME) & index.of_kind(answers, Kind.MEMBER)
    authors = index.about(answers, "author")
    members, counts = np.unique(authors[close], return_counts=True)
    others = similarity[~np.isin(authors, members[counts >= _MANY])].max(initial=0)
    if index.members > 2 and others >= _STAND_IN * similarity.max(initial=0):
        return members[counts >= _MANY]
    return members[(counts >= _FLOOD) & (index.members >= CROWD)]


def fair_shares(index: Index, lines: Lines, weights: Array) -> Array:
    """A factor for each line's weight, by which all of a member's lines count for at most a few of their best."""
    if index.members <= 2:  # there is nobody to drown out
        return np.ones(len(lines))
    _, author = np.unique(lines.about["author"], return_inverse=True)
    heaviest = np.zeros(len(lines))
    np.maximum.at(heaviest, author, weights)
    share = _LINES_EACH * heaviest[author] / np.maximum(np.bincount(author, weights)[author], 1e-300)
    return np.where(lines.of_kind(Kind.MEMBER), np.minimum(share, 1), 1)
