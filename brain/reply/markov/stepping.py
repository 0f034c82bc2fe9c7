"""Many random walks at once, a word at a time, under Markov models that differ only in how they weigh occurrences."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import Array
from brain.reply.candidate import MAX_TOKENS
from brain.reply.markov.chain import BACKWARD, FORWARD, Occurrences
from brain.reply.markov.paths import Paths

NOWHERE = -1


class Model:
    """A Markov model in one direction, which backs off from the highest of its orders to the lowest."""

    def __init__(self, chains: dict[int, Occurrences], weights: Array, direction: int) -> None:
        """`weights` [position]: how much that occurrence of the words up to there counts."""
        self.direction = direction
        self.order = max(chains)
        self._orders = []
        self.knows: Array = np.zeros(len(weights), bool)
        """[position] Whether any step leads on from the words there."""
        for order, chain in sorted(chains.items(), reverse=True):
            behind = order - 1 if direction == FORWARD else 0
            weighted = chain.reweighted(np.roll(weights, -behind))
            known = np.roll(weighted.weight() > 0, behind)
            self._orders.append((weighted, behind, known & ~self.knows))
            self.knows |= known

    def step(self, positions: Array, rng: np.random.Generator) -> Array:
        """Draw an occurrence of each position's last words, and take its neighbour. NOWHERE if there is none."""
        found = np.full(len(positions), NOWHERE)
        for chain, behind, serves in self._orders:
            if len(walks := serves[positions].nonzero()[0]):
                found[walks] = (chain.any(positions[walks] - behind, rng) + behind + self.direction) % len(serves)
        return found


class Stepper:
    """Takes many walks a word at a time."""

    def __init__(self, paths: Paths, rng: np.random.Generator) -> None:
        self.paths = paths
        self._rng = rng
        self._chains: dict[int, Occurrences] = {}

    def model(self, orders: Sequence[int], weights: Array, direction: int = FORWARD) -> Model:
        """No step leads to a name, or out of a message."""
        lines = self.paths.lines
        for order in set(orders) - set(self._chains):
            self._chains[order] = Occurrences(lines.words, order, weights)
        allowed = np.roll(self.paths.near.sayable & (lines.form > 0), -direction)
        return Model({order: self._chains[order] for order in orders}, weights * allowed, direction)

    def walk(self, starts: Array, models: Sequence[Model], arrived: Array) -> tuple[Array, Array]:
        """Step by the first model that knows a way, until `arrived` [position] holds, and at least once.

        Returns the positions visited, [walk, step] padded with NOWHERE, and where each ended; NOWHERE if it was lost.
        """
        visited = np.full((len(starts), MAX_TOKENS), NOWHERE)
        ends = np.full(len(starts), NOWHERE)
        walks = np.flatnonzero(starts != NOWHERE)
        at = starts[walks]
        for step in range(MAX_TOKENS):
            if not len(walks):
                break
            following = models[0].step(at, self._rng)
            for model in models[1:]:
                stuck = following == NOWHERE
                following[stuck] = model.step(at[stuck], self._rng)
            walks, at = walks[following != NOWHERE], following[following != NOWHERE]
            visited[walks, step] = at
            done = arrived[at]
            ends[walks[done]] = at[done]
            walks, at = walks[~done], at[~done]
        return visited, ends

    def finish(self, starts: Array, model: Model) -> tuple[Array, Array]:
        """Walk to the sentence's edge, unless there already. Returns the positions in reading order, and success."""
        edges = self.paths.last if model.direction == FORWARD else self.paths.first
        at_edge = edges == np.arange(len(edges))
        there = at_edge[starts] & (starts != NOWHERE)
        visited, ends = self.walk(np.where(there, NOWHERE, starts), [model], at_edge)
        return visited[:, ::-1] if model.direction == BACKWARD else visited, there | (ends != NOWHERE)

    def opening(self, seeds: Array, model: Model) -> tuple[Array, Array]:
        """The same, backwards and ending in the seeds. Each keeps the words before it that a forward step looks at."""
        first = self.paths.first[seeds]
        core = seeds[:, None] + np.arange(1 - model.order, 1)
        before, complete = self.finish(np.maximum(core[:, 0], first), model)
        return np.concatenate([before, np.where(core < first[:, None], NOWHERE, core)], axis=1), complete


def joined(parts: Sequence[Array], complete: Array) -> list[list[int]]:
    """The complete walks as paths, from their parts [walk, step] in reading order."""
    walks = np.concatenate(parts, axis=1)[complete]
    walks = walks[(walks != NOWHERE).sum(axis=1) <= MAX_TOKENS]
    return [walk[walk != NOWHERE].tolist() for walk in walks]
