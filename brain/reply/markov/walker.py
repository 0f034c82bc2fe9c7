"""Random walks through a Markov chain, many at once.

A walk draws an occurrence of its last words, reads on in that message for a while, and draws again. It is held as a
few runs of positions, so thousands of walks cost only a few array operations.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array
from brain.reply.markov.chain import FORWARD, NOWHERE, Chain

_MOST_DRAWS = 24
Stride = Callable[[Array, Array], Array]
"""From the occurrences drawn and the lengths of their contexts, to how many tokens each walk reads on."""


@dataclass(frozen=True, eq=False)
class Walks:
    starts: Array  # [walk, run] in reading order
    lengths: Array  # [walk, run]
    lost: Array  # [walk] whether it came to a dead end, or wandered for too long

    @staticmethod
    def of(starts: Array, lasts: Array) -> "Walks":
        """One run each, both ends included."""
        return Walks(starts[:, None], (lasts - starts + 1)[:, None], np.zeros(len(starts), bool))

    def __add__(self, later: "Walks") -> "Walks":
        runs = (np.hstack(pair) for pair in ((self.starts, later.starts), (self.lengths, later.lengths)))
        return Walks(next(runs), next(runs), self.lost | later.lost)

    def complete(self) -> tuple[Array, Array]:
        """The runs of the walks that were not lost."""
        return self.starts[~self.lost], self.lengths[~self.lost]


def walk(
    starts: Array,
    chains: Sequence[Chain],
    stops: Array,
    rng: np.random.Generator,
    stride: Stride | None = None,
    draws: int = _MOST_DRAWS,
) -> tuple[Walks, Array]:
    """Walk on from each start, by the first chain that knows a way, and return also where each walk ended.

    `stops` [position] is where a walk that reads on from there ends. A start of NOWHERE makes an empty walk. With no
    `stride`, a walk draws at every token, as a plain Markov model does.
    """
    step, at = chains[0].direction, starts.copy()
    firsts, lengths = np.zeros((2, len(starts), draws), np.intp)
    lost = np.zeros(len(starts), bool)
    walks = np.flatnonzero(starts != NOWHERE)
    for number in range(draws):
        if not len(walks):
            break
        drawn, orders = chains[0].draw(at[walks], rng)
        for chain in chains[1:]:
            stuck = drawn == NOWHERE
            drawn[stuck], orders[stuck] = chain.draw(at[walks[stuck]], rng)
        known = drawn != NOWHERE
        lost[walks[~known]] = True
        walks, drawn = walks[known], drawn[known]
        read = np.minimum(step * (stops[drawn] - drawn), np.maximum(stride(drawn, orders[known]), 1) if stride else 1)
        at[walks] = drawn + step * read
        firsts[walks, number], lengths[walks, number] = drawn + 1 if step == FORWARD else at[walks], read
        walks = walks[at[walks] != stops[drawn]]
    lost[walks] = True
    return Walks(firsts[:, ::step], lengths[:, ::step], lost), np.where(lost, NOWHERE, at)


def outward(
    starts: Array,
    chain: Chain,
    edges: Array,
    rng: np.random.Generator,
    stride: Stride | None = None,
    draws: int = _MOST_DRAWS,
) -> Walks:
    """Walk to the edge of a sentence, unless there already."""
    return walk(np.where(edges[starts] == starts, NOWHERE, starts), [chain], edges, rng, stride, draws)[0]
