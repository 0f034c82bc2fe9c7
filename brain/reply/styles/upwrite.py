"""Generation by the UpWrite predictor (Hutchens 5.4), held to the topic.

The neighbourhood is UpWritten into phrases and classes. A walk grows from a target word to both ends of a sentence
by first-order steps at that level. Each symbol is DownWritten as the message that it was found in had it.
"""

from itertools import islice

import numpy as np

from brain.index.arrays import Array, best, draw, spans
from brain.reply.candidate import MAX_TOKENS, Candidate
from brain.reply.context.scene import Scene
from brain.reply.markov.chain import BACKWARD, FORWARD, Occurrences
from brain.reply.markov.paths import Paths
from brain.upwrite.agglutination import agglutinate

_WALKS = 600
_KEPT = 60
_STEPS = 20  # in each direction
_JUMP_CHANCE = 0.3  # jumping at every step loses the thread within a few words
_LOCAL_ROUNDS = 2
_USUAL_LENGTH = 11


def propose(scene: Scene) -> list[Candidate]:
    near = scene.neighbourhood
    lines = near.lines
    paths = Paths(scene, near)
    if not (usable := near.sayable & paths.is_word).any():
        return []
    top, starts = _upwrite(scene)
    ends = np.append(starts[1:], len(lines.tokens))
    target = scene.target.of(near.terms.stems)[near.terms.at] * usable
    weight = near.weight[lines.line]
    appeal = np.add.reduceat((target if target.any() else usable) * weight, starts)

    chain, seeds = Occurrences(top, 1, weight[starts]), draw(appeal, _WALKS, scene.rng)
    left = _walk(chain, seeds, BACKWARD, paths.first[starts] == starts, scene.rng)
    right = _walk(chain, seeds, FORWARD, paths.last[ends - 1] == ends - 1, scene.rng)
    walks = np.hstack([left[:, ::-1], seeds[:, None], right])  # [walk, step] places in `top`, or -1

    def total(values: Array) -> Array:
        return np.append(np.add.reduceat(values.astype(float), starts), 0)[walks].sum(axis=1)

    length = total(np.ones(len(target)))
    splices = ((np.diff(walks) != 1) & (walks[:, 1:] >= 0) & (walks[:, :-1] >= 0)).sum(axis=1)
    finished = (walks[:, 0] < 0) & (walks[:, -1] < 0)
    fit = np.flatnonzero(finished & (length <= MAX_TOKENS) & (total(~near.sayable) == 0))
    on_target = total(target) / np.sqrt(length + 4)
    score = on_target / max(on_target.max(), 1e-9) - 0.4 * np.abs(splices - 1) - np.abs(np.log(length / _USUAL_LENGTH))
    score -= splices == 0  # the point of this style is a new sentence

    ordered = (walk[walk >= 0] for walk in walks[fit[best(score[fit], len(fit))]])
    downwritten = (spans(starts[places], ends[places] - starts[places]).tolist() for places in ordered)
    return paths.candidates(downwritten, "upwrite", _KEPT)


def _upwrite(scene: Scene) -> tuple[Array, Array]:
    """The neighbourhood at the highest level, and the position at which each symbol starts.

    Joins found in the neighbourhood itself go on top. They are all there is while a refresh is awaited.
    """
    words = scene.neighbourhood.lines.words
    if structure := scene.structure:
        top, starts = structure.predictor.upwrite(structure.symbols(words))
    else:
        top, starts = np.unique(words, return_inverse=True)[1], np.arange(len(words))
    for _, higher, kept in islice(agglutinate(top, int(top.max()) + 1), _LOCAL_ROUNDS):
        top, starts = higher, starts[kept]
    return top, starts


def _walk(chain: Occurrences, seeds: Array, step: int, at_edge: Array, rng: np.random.Generator) -> Array:
    """[walk, step]: the places visited from each seed to a sentence's edge, and then -1."""
    visited = np.full((len(seeds), _STEPS), -1)
    walks, places = np.arange(len(seeds)), seeds
    for number in range(_STEPS):
        jumps = ~at_edge[places] & (rng.random(len(places)) < _JUMP_CHANCE)
        landings = chain.other(places, rng)
        places = np.where(jumps & ~at_edge[landings], landings, places)
        going = ~at_edge[places]
        walks, places = walks[going], places[going] + step
        visited[walks, number] = places
    return visited
