"""Lines from the whole brain that a walk can jump to: they share its last words, and soon end or begin."""

import numpy as np

from brain.index.arrays import Array, distinct, ranks
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS
from brain.reply.markov.chain import FORWARD

_SEARCHED = {3: 30, 2: 40}  # occurrences of a context, by its length
_EACH = 2
LONGEST_LINE = 20  # tokens. Each one of them costs time, and only a few are used


def find_landings(scene: Scene, near: Neighbourhood, positions: Array, direction: int) -> Array:
    """The numbers of a few lines for each of these positions at which a walk will jump."""
    positions, found = distinct(positions), []
    for order, searched in _SEARCHED.items():
        starts = positions - (order - 1) * (direction == FORWARD)
        starts = starts[(starts >= near.first[positions]) & (starts + order - 1 <= near.last[positions])]
        others = scene.index.occurrences(near.lines.words[starts[:, None] + np.arange(order)], searched)
        onward, behind = (others.after, others.before)[::direction]
        fitting = np.flatnonzero((onward > 0) & (onward + order < COPY_WORDS + (direction == FORWARD)))
        # The less of its sentence a jump leaves behind, the less it can break.
        fitting = fitting[(behind[fitting] + 3 * scene.rng.random(len(fitting))).argsort()]
        found.append(others.lines[fitting[ranks(others.gram[fitting]) < _EACH]])
    lines = distinct(np.concatenate(found))
    return lines[scene.index.lengths(lines) <= LONGEST_LINE]
