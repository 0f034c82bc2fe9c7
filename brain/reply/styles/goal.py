"""The goal-oriented model (Hutchens 4.2): a Markov walk that heads for each of several words in turn.

Equation 10 needs no table for each goal. An occurrence of the context counts once for every time that the goal comes
later in its message, so a step is an ordinary Markov step under those weights.
"""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, draw
from brain.index.lines import Lines
from brain.reply.candidate import Candidate
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import find_anchors
from brain.reply.markov.chain import BACKWARD, FORWARD
from brain.reply.markov.paths import BREAK, without_quotations
from brain.reply.markov.stepping import NOWHERE, Stepper, joined

_PLANS = 2
_WALKS = 120
_ENOUGH = 8  # new sentences
_KEPT = 36
_FARTHEST = 20  # past this distance from a goal, hurry no longer tells occurrences apart


@dataclass(frozen=True)
class _Manner:
    orders: tuple[int, ...]
    hurry: float
    """An occurrence counts this much less for each token between it and the goal. 1 is the paper's model."""


# Rare or distant goals, or a small brain, leave too few ways through. Then walks splice more freely and cut corners.
_MANNERS = (_Manner((3, 2), 1.0), _Manner((2,), 0.85), _Manner((1,), 0.6))


def goals_ahead(lines: Lines, goal: int) -> Array:
    """For each position, how many times the goal comes later in its message: the counts of equation 10."""
    so_far = (lines.words == goal).cumsum()
    return so_far[lines.starts[1:]][lines.line] - so_far


def propose(scene: Scene) -> list[Candidate]:
    anchors = find_anchors(scene, _PLANS)
    if not anchors:
        return []
    stepper = Stepper(anchors.paths, scene.rng)
    found: list[Candidate] = []
    for manner in _MANNERS:
        for plan in anchors.plans:
            walks = sorted(_walk(stepper, plan, manner, scene.rng), key=_length_fault)
            found += anchors.paths.candidates(walks, "goal", _KEPT // len(anchors.plans))
        if len({each.text for each in found if not each.evidence["unspliced"]}) >= _ENOUGH:
            break
    return without_quotations(found)


def _walk(stepper: Stepper, plan: tuple[int, ...], manner: _Manner, rng: np.random.Generator) -> list[list[int]]:
    paths = stepper.paths
    lines, places = paths.lines, np.arange(len(paths.words))
    weight = paths.near.weight[lines.line] ** 0.35

    def hurried(distance: Array) -> Array:
        return weight * manner.hurry ** distance.clip(0, _FARTHEST)

    def toward(goal: int) -> Array:
        goals = np.append(np.flatnonzero(lines.words == goal), len(places))
        return goals_ahead(lines, goal) * hurried(goals[goals.searchsorted(places, side="right")] - places)

    def landings(goal: int, preference: Array | float = 1.0) -> Array:
        return draw((lines.words == goal) * paths.near.sayable * from_start * preference, _WALKS, rng)

    from_start = hurried(places - paths.first)
    back = stepper.model(manner.orders, from_start, BACKWARD)
    onward = stepper.model(manner.orders, hurried(paths.last - places) * (paths.last > places), FORWARD)
    at = landings(plan[0], 0.03 + (goals_ahead(lines, plan[1]) > 0) if plan[1:] else 1.0)
    opening, complete = stepper.opening(at, back)
    parts = [opening]
    for goal in plan[1:]:
        # With no goal in sight a walk wanders. If its sentence ends first, the next one opens on the way to the goal.
        heading, reached = stepper.model(manner.orders, toward(goal)), lines.words == goal
        dead_end = (paths.last == places) & ~heading.knows
        ended = (at != NOWHERE) & dead_end[at]
        visited, at = stepper.walk(np.where(ended, NOWHERE, at), [heading, onward], reached | dead_end)
        parts.append(visited)
        if (short := ended | ((at != NOWHERE) & ~reached[at])).any():
            landing = landings(goal)
            sentence, opened = stepper.opening(landing, back)
            parts.append(np.where(short[:, None], np.insert(sentence, 0, BREAK, axis=1), NOWHERE))
            at = np.where(short, np.where(opened, landing, NOWHERE), at)
    closing, closed = stepper.finish(at, onward)
    return joined([*parts, closing], complete & closed)


def _length_fault(walk: list[int]) -> int:
    """Each word is one more chance to lose the thread, and a second sentence is a last resort."""
    return abs(len(walk) - 9) + 6 * walk.count(BREAK)
