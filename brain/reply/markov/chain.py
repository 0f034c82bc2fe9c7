"""A Markov chain of variable order, in either direction, read straight off some lines.

To take a step of order n, pick an occurrence of the last n words and carry on from there.
"""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import Array, firsts, offsets, search, where
from brain.index.lines import Lines

FORWARD, BACKWARD = 1, -1
NOWHERE = -1
_PASS_CHANCE = 0.25
_MIX = 1_000_003


class Contexts:
    """Every position, grouped with the others at which the same n symbols start."""

    def __init__(self, symbols: Array, order: int) -> None:
        self.order = order
        keys = symbols.astype(np.int64)
        for step in range(1, order):
            keys[:-step] = keys[:-step] * _MIX + symbols[step:]
        # Sorting a hash with the position in its low bits is several times quicker than a stable argsort.
        bits = len(symbols).bit_length()
        places = np.arange(len(symbols))
        packed = keys << bits | places
        packed.sort()
        self.members = packed & (1 << bits) - 1
        first = firsts(packed >> bits)
        self.starts = np.concatenate((where(first), [len(symbols)]))
        """[group + 1] into `members`"""
        self.groups = first.cumsum() - 1
        """[place in `members`]"""
        self.place = np.empty(len(symbols), np.intp)
        """[position] in `members`"""
        self.place[self.members] = places

    @staticmethod
    def of(lines: Lines, order: int) -> "Contexts":
        """A punctuation mark alone is no context: a jump there would only glue one clause to another."""
        return Contexts(
            lines.words if order > 1 else np.where(lines.is_word, lines.words, -np.arange(len(lines.tokens))), order
        )


class Chain:
    """A Markov model in one direction, which backs off from its longest context to its shortest."""

    def __init__(self, contexts: Sequence[Contexts], weights: Array, direction: int, *, jumps: bool = False) -> None:
        """`weights` [position]: how much that occurrence of the words up to there counts.

        A chain that `jumps` never draws the occurrence that it is at, and now and then passes over a long context.
        """
        self.direction = direction
        self._jumps = jumps
        self._orders = []
        for each in sorted(contexts, key=lambda each: -each.order):
            behind = each.order - 1 if direction == FORWARD else 0
            totals = offsets(weights.take(each.members + behind, mode="wrap"))
            self._orders.append((each, behind, totals))

    def draw(self, positions: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """For each position, an occurrence of its last words drawn by weight, or NOWHERE; and how many words."""
        found, orders = np.full(len(positions), NOWHERE), np.zeros(len(positions), np.intp)
        walks = np.arange(len(positions))
        for contexts, behind, totals in self._orders:
            place = contexts.place[positions[walks] - behind]
            group = contexts.groups[place]
            low, high = contexts.starts[group], contexts.starts[group + 1]
            own = (totals[place + 1] - totals[place]) * self._jumps
            room = totals[high] - totals[low] - own
            able = room > 1e-9
            if self._jumps and contexts.order > 2:  # or a rare long context would always lead the same way
                able &= rng.random(len(walks)) >= _PASS_CHANCE
            drawing, walks = walks[able], walks[~able]
            place, low, high, own, room = (each.compress(able) for each in (place, low, high, own, room))
            point = totals[low] + rng.random(len(drawing)) * room
            point += own * (point >= totals[place])
            drawn = np.minimum(np.maximum(search(totals, point, "right") - 1, low), high - 1)
            found[drawing], orders[drawing] = (contexts.members[drawn] + behind) % len(contexts.place), contexts.order
        return found, orders
