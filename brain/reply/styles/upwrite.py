"""Generation by the UpWrite predictor (Hutchens 5.4), held to the topic.

The neighbourhood is UpWritten into phrases and classes. A walk grows from a target word to both ends of a sentence
by first-order steps at that level. Each symbol is DownWritten as the message that it was found in had it.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from brain.index.arrays import Array, draw
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.chain import BACKWARD, FORWARD, Chain, Contexts
from brain.reply.markov.paths import Paths
from brain.reply.markov.walker import Walks, outward
from brain.upwrite.agglutination import agglutinate

_WALKS = 1000
_JUMP_CHANCE = 0.4  # after each symbol. Jumping at every one loses the thread within a few words
_LOCAL_ROUNDS = 2


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    lines, rng = near.lines, scene.rng
    if not (usable := near.sayable & lines.is_word).any():
        return
    top, starts = _upwrite(scene, lines.words)
    bounds = np.append(starts, len(lines.tokens))
    target, weight = scene.target.of(near.terms.stems)[near.terms.at] * usable, near.weight[lines.line]
    seeds = draw(np.add.reduceat((target if target.any() else usable) * weight, starts), _WALKS, rng)
    contexts = [Contexts(top, 1)]

    def grow(direction: int, edges: Array) -> Walks:
        """From here on, a position is a place in `top`."""
        chain, ends = Chain(contexts, weight[starts], direction), starts.searchsorted(edges[starts], side="right") - 1
        return outward(seeds, chain, ends, rng, lambda drawn, _: rng.geometric(_JUMP_CHANCE, len(drawn)))

    firsts, lengths = (grow(BACKWARD, near.first) + Walks.of(seeds, seeds) + grow(FORWARD, near.last)).complete()
    paths = Paths.of_runs(near, bounds[firsts], bounds[firsts + lengths] - bounds[firsts])
    yield from paths.new_first()


def _upwrite(scene: Scene, words: Array) -> tuple[Array, Array]:
    """The neighbourhood at the highest level, and the position at which each symbol starts.

    Joins found in the neighbourhood itself go on top. They are all there is while a refresh is awaited.
    """
    if structure := scene.structure:
        top, starts = structure.predictor.upwrite(structure.symbols(words))
    else:
        top, starts = np.unique(words, return_inverse=True)[1], np.arange(len(words))
    for _, higher, kept in islice(agglutinate(top, int(top.max()) + 1), _LOCAL_ROUNDS):
        top, starts = higher, starts[kept]
    return top, starts
