"""The goal-oriented model (Hutchens 4.2): a Markov walk that heads for each of several words in turn.

Equation 10 needs no table for each goal. An occurrence of the context counts once for every time that the goal comes
later in its message, so a step is an ordinary Markov step under those weights.
"""

from collections.abc import Iterator

import numpy as np

from brain.index.arrays import Array, draw
from brain.index.lines import Lines
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import find_anchors
from brain.reply.markov.chain import BACKWARD, FORWARD, NOWHERE, Chain, Contexts
from brain.reply.markov.paths import BREAK, Paths
from brain.reply.markov.walker import Walks, outward, walk

_PLANS = 2
_WALKS = 200
_FARTHEST = 20  # past this distance from a goal, hurry no longer tells occurrences apart
# Rare or distant goals, or a small brain, leave too few ways through. Then walks take a lower order, and hurry: an
# occurrence counts that much less for each token between it and the goal. A hurry of 1 is the paper's model.
_ORDERS_AND_HURRY = ((2, 1.0), (2, 0.75), (1, 0.6))


def goals_ahead(lines: Lines, goal: int) -> Array:
    """For each position, how many times the goal comes later in its message: the counts of equation 10."""
    so_far = (lines.words == goal).cumsum()
    return so_far[lines.starts[1:]][lines.line] - so_far


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    """New sentences of one piece first. A quotation, or a sentence for each word, is a last resort."""
    near, plans = find_anchors(scene, near, _PLANS)
    rest = Paths.of(near, [])
    for order, hurry in _ORDERS_AND_HURRY if plans else ():
        contexts, paths = [Contexts.of(near.lines, order)], Paths.of(near, [])
        for plan in plans:
            paths += Paths.of_runs(near, *_walk(near, plan, contexts, hurry, scene.rng).complete())
        yield paths.where(paths.new & (paths.total(paths.positions != BREAK) == np.diff(paths.starts) - 1))
        rest += paths
    yield from rest.new_first()


def _walk(
    near: Neighbourhood, plan: tuple[int, ...], contexts: list[Contexts], hurry: float, rng: np.random.Generator
) -> Walks:
    lines, places = near.lines, np.arange(len(near.first))

    def hurried(distance: Array, direction: int = FORWARD) -> Array:
        """No step leads to a word that may not be said."""
        allowed = np.roll(near.sayable, -direction) & (lines.form > 0)
        return near.weight[lines.line] ** 0.35 * hurry ** distance.clip(0, _FARTHEST) * allowed

    def opening(goal: int, preference: Array | float = 1.0) -> tuple[Walks, Array]:
        """Sentences from their start up to the goal, and where they reach it."""
        at = draw((lines.words == goal) * near.sayable * (from_start + 1e-9) * preference, _WALKS, rng)
        low = np.maximum(at + 1 - contexts[0].order, near.first[at])
        return outward(low, back, near.first, rng) + Walks.of(low, at), at

    from_start = hurried(places - near.first, BACKWARD)
    back, onward = Chain(contexts, from_start, BACKWARD), Chain(contexts, hurried(near.last - places), FORWARD)
    walks, at = opening(plan[0], 0.03 + (goals_ahead(lines, plan[1]) > 0) if plan[1:] else 1.0)
    for goal in plan[1:]:
        goals = np.append(np.flatnonzero(lines.words == goal), len(places))
        ahead = goals[goals.searchsorted(places, side="right")]
        heading = Chain(contexts, goals_ahead(lines, goal) * hurried(ahead - places), FORWARD)
        # With no goal in sight a walk wanders. If its sentence ends first, the next one opens on the way to the goal.
        stops = np.where(goals_ahead(lines, goal) > 0, ahead, near.last)
        onwards, reached = walk(at, [heading, onward], stops, rng)
        short = (reached != NOWHERE) & ((lines.words[reached] != goal) | (onwards.lengths.sum(axis=1) == 0))
        sentence, landing = opening(goal)
        sentence = Walks.of(*np.full((2, _WALKS), BREAK)) + sentence
        walks += onwards + Walks(sentence.starts, sentence.lengths * short[:, None], sentence.lost & short)
        at = np.where(short, landing, reached)
    return walks + outward(at, onward, near.last, rng)
