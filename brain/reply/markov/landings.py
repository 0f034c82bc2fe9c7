"""Lines from the whole brain that a walk can jump to: they share its last words, and soon end or begin."""

import numpy as np

from brain.index.arrays import Array, distinct, numbered, where
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS

_SEARCHED = {3: 12, 2: 16}  # occurrences of a context, by its length
_EACH = 3
_LUCK = 3  # tokens
_MIX = np.array([3, 9, 27])
_LONGEST_LINE = 20  # tokens. Each one of them costs time, and only a few are used


def find_landings(scene: Scene, near: Neighbourhood, backward: Array, forward: Array) -> Array:
    """The numbers of a few lines for each position from which a walk will jump in one direction or the other."""
    positions, found = np.concatenate([backward, forward]), []
    is_forward = np.arange(len(positions)) >= len(backward)
    for order, searched in _SEARCHED.items():
        starts = positions - (order - 1) * is_forward
        inside = where((starts >= near.first[positions]) & (starts + order - 1 <= near.last[positions]))
        grams = near.lines.words[starts[inside, None] + np.arange(order)]
        different = numbered(grams @ _MIX[:order] + is_forward[inside])[0]
        others = scene.index.bulk.occurrences(grams[different], searched)
        onwards = is_forward[inside[different]][others.gram]
        ahead, behind = np.where(onwards, (others.after, others.before), (others.before, others.after))
        fitting = where((ahead > 0) & (ahead + order < COPY_WORDS + onwards))
        # The less of its sentence a jump leaves behind, the less it can break.
        cost = behind[fitting] + _LUCK * _luck(others.lines[fitting], scene.rng)
        fitting = fitting[(others.gram[fitting] + cost / (cost.max(initial=0) + 1)).argsort()]  # by n-gram, then cost
        gram = others.gram[fitting]
        found.append(others.lines[fitting[np.arange(len(gram)) - gram.searchsorted(gram) < _EACH]])
    lines = distinct(np.concatenate(found))
    return lines[scene.index.lengths(lines) <= _LONGEST_LINE]


def _luck(lines: Array, rng: np.random.Generator) -> Array:
    """A random number below 1 for each line, which does not depend on the order in which the lines were found."""
    return lines * rng.random() % 1
