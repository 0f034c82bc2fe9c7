"""Walks through the neighbourhood's Markov chain, many at once, each growing both ways from its seed.

A walk follows the message that it is in until it jumps to another occurrence of its last few words. So it is held as
a few runs of positions, and thousands of walks cost only a few array operations.
"""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, draw, range_sums
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.scene import Scene
from brain.reply.markov.chain import BACKWARD, FORWARD, Occurrences, sentence_edges
from brain.text.tokens import Trait

SPLICES = (
    "sentence_joins", "splices_1", "splices_2", "splices_3", "splices_4", "clause_joins",
    "opening_fillers", "closing_fillers",
)  # fmt: skip
"""Kinds of splice. The numbered ones lie inside a clause, where two messages share that many tokens."""
_SENTENCE, _CLAUSE, _OPENING, _CLOSING = 0, 5, 6, 7
_JOIN_CHANCES = (0.4, 0.48, 0.12)  # that another message adds a sentence before, nowhere, or after
_ORDERS = (1, 2, 3, 4)
_JUMP_CHANCE = 0.4  # in each direction. A second jump in one sentence hardly ever reads well


@dataclass(frozen=True, eq=False)
class Walks:
    """The tables are laid out by column, which makes a sum over each walk's runs several times quicker."""

    seeds: Array  # [walk] the position that it grew from
    starts: Array  # [walk, run] in reading order; an unused run is empty
    ends: Array  # [walk, run] one past the run's last position
    splices: Array  # [walk, kind] how many of each kind in SPLICES

    def total(self, values: Array) -> Array:
        """[walk, run]: the sum over each run of a value for each position."""
        return range_sums(values, self.starts, self.ends)

    def take(self, walks: Array) -> "Walks":
        return Walks(
            self.seeds[walks], *(each.T.take(walks, axis=1).T for each in (self.starts, self.ends, self.splices))
        )


class Walker:
    """Grows many walks from their seeds at once."""

    def __init__(self, scene: Scene) -> None:
        near = scene.neighbourhood
        self._rng = scene.rng
        self._lines = lines = near.lines
        weights = near.weight[lines.line]
        self._chains = [Occurrences(lines.words, order, weights) for order in _ORDERS]
        self.first, self.last = sentence_edges(lines, scene.language)
        self._rare = near.telling > 0.45
        self._pause = lines.traits & Trait.PAUSE.value > 0

        # Sentences that can open or close a reply. A filler, such as "Yes.", has no topic, so it changes none.
        self._sentences = np.flatnonzero((self.first == np.arange(len(self.first))) & (lines.form > 0))
        ends = self.last[self._sentences] + 1
        topical = range_sums(topical_rarity(scene.index, near.terms)[near.terms.at], self._sentences, ends)
        self._filler = (topical < 0.5) & (ends - self._sentences <= 5)
        fitting = weights[self._sentences] / (ends - self._sentences + 1.0) * np.where(self._filler, 3, 1)
        self._openers = fitting * (lines.form[self._sentences - 1] == 0)
        self._closers = fitting * (lines.form[ends] == 0)

    def walk(self, seeds: Array) -> Walks:
        rng, count = self._rng, len(seeds)
        splices = np.zeros((count, len(SPLICES)), np.intp, order="F")
        # Most walks splice only where three words are shared. Some take less, for small brains and rare words.
        lowest = rng.choice(_ORDERS[:3], count, p=(0.15, 0.25, 0.6))
        lowest[self._rare[seeds]] = 1
        joined_side = rng.choice((BACKWARD, 0, FORWARD), count, p=_JOIN_CHANCES)
        left, right = (self._grow(seeds, step, lowest, joined_side == step, splices) for step in (BACKWARD, FORWARD))
        runs = [*reversed(left[1:]), (left[0][0], right[0][1]), *right[1:]]
        starts, ends = (np.stack(side).T for side in zip(*runs, strict=True))
        return Walks(seeds, starts, ends, splices)

    def _grow(self, seeds: Array, step: int, lowest: Array, joins: Array, splices: Array) -> list[tuple[Array, Array]]:
        """Runs from the seed outwards, as [start, end): to the sentence's edge, and at times one sentence more."""
        rng, count = self._rng, len(seeds)
        edge_of = self.last if step == FORWARD else self.first
        edge = edge_of[seeds]
        hurried = self._rare[seeds]  # a long run with such a word would give its message away
        reach = np.where(hurried, np.minimum(np.abs(edge - seeds), 4), np.abs(edge - seeds))
        cut = seeds + step * (rng.random(count) * reach).astype(np.intp)
        jumping = np.flatnonzero((cut != edge) & (rng.random(count) < _JUMP_CHANCE + 0.3 * hurried))
        jumped, landing, kind = self._jump(jumping, cut[jumping], step, lowest[jumping])
        splices[jumped, kind] += 1
        resumed, outermost = seeds.copy(), edge.copy()
        edge[jumped], resumed[jumped], outermost[jumped] = cut[jumped], landing + step, edge_of[landing]
        runs = [
            _run(seeds, edge, step, np.ones(count, bool)),
            _run(resumed, outermost, step, np.isin(np.arange(count), jumped)),
        ]

        # Then the same message's next sentence, or a sentence that opened or closed another message.
        beyond = outermost + step
        stays = ~joins & (self._lines.form[beyond] > 0) & (rng.random(count) < 0.45)
        drawn = draw(self._openers if step == BACKWARD else self._closers, count, rng)
        added = np.where(stays, beyond, self._sentences[drawn])
        wording = self._lines.fingerprints[self._lines.line]
        joins = joins & (wording[added] != wording[seeds])  # joined to its own message, it would say things twice
        spliced = np.flatnonzero(joins)
        filler = _OPENING if step == BACKWARD else _CLOSING
        splices[spliced, np.where(self._filler[drawn[spliced]], filler, _SENTENCE)] += 1
        runs.append(_run(self.first[added], self.last[added], FORWARD, stays | joins))
        return runs

    def _jump(self, walks: Array, cuts: Array, step: int, lowest: Array) -> tuple[Array, Array, Array]:
        """Which walks can jump, where they land, and the kind of splice: by the longest context found elsewhere."""
        landing, kind = cuts.copy(), np.zeros(len(cuts), np.intp)
        words, pause = self._lines.words, self._pause[cuts]
        for order, chain in zip(_ORDERS[::-1], self._chains[::-1], strict=True):
            behind = order - 1 if step == FORWARD else 0
            start = np.maximum(cuts - behind, 0)
            inside = (start >= self.first[cuts] - 1) & (start + order <= self.last[cuts] + 2)
            able = np.flatnonzero((kind == 0) & inside & chain.shared[start] & ((lowest <= order) | pause))
            found = np.minimum(np.maximum(chain.other(start[able], self._rng) + behind, 1), len(words) - 2)
            # A jump that leads to the same next word changes nothing, and one to a sentence's edge leads nowhere.
            useful = (words[found + step] != words[cuts[able] + step]) & (self.first[found + step] == self.first[found])
            able = able[useful]
            landing[able] = found[useful]
            kind[able] = np.where(pause[able], _CLAUSE, order)
        return walks[kind > 0], landing[kind > 0], kind[kind > 0]


def _run(near: Array, far: Array, step: int, used: Array) -> tuple[Array, Array]:
    start, last = (near, far) if step == FORWARD else (far, near)
    return start, np.where(used, last + 1, start)
