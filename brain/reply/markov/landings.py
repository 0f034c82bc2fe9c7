"""Lines from the whole brain that a walk can jump to: they share its last words, and soon end or begin."""

import numpy as np

from brain.index.arrays import Array, distinct, numbered, where
from brain.index.trigrams import ANY
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS

_ORDERS = np.array([3, 2])
_SEARCHED = np.array([12, 16])  # occurrences of a context of each order
_EACH = 3
_LUCK = 3  # tokens
_MIX = np.array([3, 9, 27])
_LONGEST_LINE = 20  # tokens. Each one of them costs time, and only a few are used


def find_landings(scene: Scene, near: Neighbourhood, backward: Array, forward: Array) -> Array:
    """The numbers of a few lines for each position from which a walk will jump in one direction or the other."""
    positions = np.concatenate([backward, forward])
    is_forward, lengths = np.arange(len(positions)) >= len(backward), _ORDERS[:, None] - 1
    starts = positions - lengths * is_forward
    kind, walk = ((starts >= near.first[positions]) & (starts + lengths <= near.last[positions])).nonzero()
    grams = near.lines.words.take(starts[kind, walk][:, None] + np.arange(3))
    grams[_ORDERS[kind] == 2, 2] = ANY
    different = numbered(grams @ _MIX + is_forward[walk])[0]
    others = scene.index.bulk.occurrences(grams[different], _SEARCHED[kind[different]])
    onwards, kind = is_forward[walk[different]][others.gram], kind[different][others.gram]
    ahead, behind = np.where(onwards, (others.after, others.before), (others.before, others.after))
    fitting = where((ahead > 0) & (ahead + _ORDERS[kind] < COPY_WORDS + onwards))
    lines, gram = others.lines[fitting], others.gram[fitting]
    luck = lines * scene.rng.random(len(_ORDERS))[kind[fitting]] % 1  # the same in whatever order they were found
    # The less of its sentence a jump leaves behind, the less it can break.
    cost = behind[fitting] + _LUCK * luck
    order = (gram + cost / (cost.max(initial=0) + 1)).argsort()  # by n-gram, then cost
    gram = np.append(np.full(_EACH, -1), gram[order])
    lines = distinct(lines[order.compress(gram[_EACH:] != gram[:-_EACH])])
    return lines[scene.index.lengths(lines) <= _LONGEST_LINE]
