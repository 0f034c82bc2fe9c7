"""Caps one member's weight, so that a flood from one or two people barely changes what others are told."""

import numpy as np

from brain.index.arrays import Array
from brain.index.index import Index
from brain.index.lines import Lines
from brain.message import Kind

_LINES_EACH = 3.0


def fair_shares(index: Index, lines: Lines, weights: Array) -> Array:
    """A factor for each line's weight, by which all of a member's lines count for at most a few of their best."""
    if index.members <= 2:  # there is nobody to drown out
        return np.ones(len(lines))
    _, author = np.unique(lines.about["author"], return_inverse=True)
    heaviest = np.zeros(len(lines))
    np.maximum.at(heaviest, author, weights)
    share = _LINES_EACH * heaviest[author] / np.maximum(np.bincount(author, weights)[author], 1e-300)
    return np.where(lines.of_kind(Kind.MEMBER), np.minimum(share, 1), 1)
