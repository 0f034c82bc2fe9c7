"""Keyword-constrained bidirectional generation (Hutchens 3.4), steered by NonI.

A walk starts at a keyword or an associated word, with a few words around it from the same message. From there it
grows to both ends of a sentence, and jumps to another message before it has followed any for six words.
"""

from collections.abc import Iterator

import numpy as np

from brain.index.arrays import Array, among, distinct, draw, search, where
from brain.message import Kind
from brain.reply.context.neighbourhood import LATEST_LINES, Neighbourhood, around
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS
from brain.reply.markov.chain import BACKWARD, FORWARD, Chain, Contexts
from brain.reply.markov.landings import find_landings
from brain.reply.markov.paths import Paths
from brain.reply.markov.walker import Walks, outward

_SEEDS = 850
_WALKS_EACH = 3
_ORDERS, _JUMPS = (3, 2), 1  # in each direction
_SPARSE_ORDERS, _SPARSE_JUMPS = (3, 2, 1), 2  # where few messages share two words, walks need more ways on
_SPARSE_BELOW = 40_000  # tokens
_FEW_USES, _BARELY = 10, 3
_SHORT_LINE = 9  # tokens. Longer lines are kept for the walks only if one starts in them
_BRIEF = 4  # words
_RUN = COPY_WORDS - 1
_BY_DISTANCE = np.array([0.3, *[1] * (_RUN - 1), 0.01])  # a landing's weight, by the tokens left of its sentence
_SHORTER = np.array([0.5, 0.3, 0.2])  # the chances that a core has so many words fewer than that


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    yield from rare_subject(scene, near)
    yield from walks(scene, near, on_target(scene, near, near.open)).new_first()
    yield from last_resorts(scene, near)


def rare_subject(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    """Sentences with a keyword that the brain has hardly heard: just now, or when the prompt says little else.

    It has no answers to go by, so it uses what was said of it.
    """
    terms, lines = near.terms, near.lines
    uses = np.where(terms.is_any_of(scene.query.keywords.topical), terms.frequency, np.inf)
    if uses.min() > _FEW_USES:
        return
    latest = np.append((near.numbers >= scene.index.size - LATEST_LINES) & lines.of_kind(Kind.MEMBER), False)
    is_brief = scene.query.terms.lines.sizes.sum() <= _BRIEF
    rare = np.where(latest[lines.line], (uses <= _FEW_USES)[terms.at], is_brief & (uses <= _BARELY)[terms.at])
    if rare.any() and (rare := rare & near.sayable).any():
        seeds = on_target(scene, near, rare)
        yield walks(scene, near, seeds)
        yield Paths.of_stretches(near, *_cores(near, seeds, scene.rng))


def last_resorts(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    """Where no walk can be finished: a few words around a target word, and then a walk from any word at all."""
    yield Paths.of_stretches(near, *_cores(near, on_target(scene, near, near.open), scene.rng))
    yield walks(scene, near, scene.rng.permutation(where(near.sayable & near.lines.is_word))[:_SEEDS])


def on_target(scene: Scene, near: Neighbourhood, chosen: Array) -> Array:
    """Seeds: occurrences of keywords and associated words, drawn by the word's weight and the line's."""
    lines, places = near.lines, np.arange(len(near.first))
    if not (usable := chosen & lines.is_word).any():
        return places[:0]
    target = np.sqrt(near.terms.weighed(scene.target))[near.terms.at] * usable
    weights = target if target.any() else 1.0 * usable
    weights *= (near.weight**0.7 / (np.bincount(lines.line, weights) + 0.1))[lines.line]
    # From the middle of a long sentence, a walk has to jump twice.
    weights *= np.where(np.minimum(places - near.first, near.last - places) < _RUN, 1, 0.15)
    return draw(weights, _SEEDS, scene.rng)


def walks(scene: Scene, near: Neighbourhood, seeds: Array) -> Paths:
    """Walks outward from these seeds, in a neighbourhood widened by lines from the whole brain to jump to."""
    if not len(seeds):
        return Paths.of(near, [])
    low, high = _cores(near, seeds, scene.rng)
    wide, low, high = _widened(scene, near, low, high)
    low, high = (ends.repeat(max(_WALKS_EACH, _SEEDS // max(len(ends), 1))) for ends in (low, high))
    sparse = scene.index.tokens < _SPARSE_BELOW or scene.voice is not None
    contexts = [Contexts.of(wide.lines, order) for order in (_SPARSE_ORDERS if sparse else _ORDERS)]
    weights = (wide.weight**0.25)[wide.lines.line] * (wide.sayable & (wide.lines.form > 0))

    def grow(starts: Array, edges: Array, direction: int) -> Walks:
        def stride(at: Array, shared: Array) -> Array:
            return _reach(wide, at, _RUN - shared, direction)

        distance = direction * (edges - np.arange(len(edges)))
        chain = Chain(contexts, weights * _BY_DISTANCE.take(distance, mode="clip"), direction, jumps=True)
        return outward(starts, chain, edges, scene.rng, stride, _SPARSE_JUMPS if sparse else _JUMPS)

    whole = grow(low, wide.first, BACKWARD) + Walks.of(low, high) + grow(high, wide.last, FORWARD)
    return Paths.of_runs(wide, *whole.complete())


def _widened(scene: Scene, near: Neighbourhood, low: Array, high: Array) -> tuple[Neighbourhood, Array, Array]:
    """The lines of some cores, the short lines and the lines to jump to; and where the cores are among those."""
    landings = find_landings(scene, near, low[low > near.first[low]], high[high < near.last[high]])
    wanted = near.lines.lengths <= _SHORT_LINE
    wanted[near.lines.line[low]] = True
    wide = around(scene, distinct(np.concatenate([near.numbers[wanted], landings])))
    kept = among(wide.numbers, near.numbers)[near.lines.line[low]]  # all of them, unless lines are very long
    low, high, line = low[kept], high[kept], near.lines.line[low[kept]]
    shift = wide.lines.starts[wide.numbers.searchsorted(near.numbers[line])].astype(np.intp) - near.lines.starts[line]
    return wide, low + shift, high + shift


def _cores(near: Neighbourhood, seeds: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The first and last positions of three to five words around each seed, mostly at an edge of its sentence."""
    spare = _RUN - draw(_SHORTER, len(seeds), rng) - near.lines.sizes[seeds]
    totals = near.lines.words_so_far
    to_first, to_last = totals[seeds - 1] - totals[near.first[seeds] - 1], totals[near.last[seeds]] - totals[seeds]
    opens = (to_first <= spare) & ((to_last > spare) | (rng.random(len(seeds)) < 0.5))
    left = np.where(opens, to_first, np.where(to_last <= spare, spare - to_last, spare * rng.random(len(seeds))))
    low = seeds - _reach(near, seeds, left, BACKWARD)
    high = seeds + _reach(near, seeds, spare - (totals[seeds - 1] - totals[low - 1]), FORWARD)
    return np.divmod(distinct(low * len(totals) + high), len(totals))


def _reach(near: Neighbourhood, positions: Array, words: Array, direction: int) -> Array:
    """How many tokens of its sentence lie within so many words of each position."""
    totals = near.lines.words_so_far
    if direction == FORWARD:
        far = search(totals, totals[positions] + words + 0.01, "right") - 1
        return np.minimum(np.maximum(far, positions), near.last[positions]) - positions
    far = search(totals, totals[positions - 1] - words - 0.01) + 1
    return positions - np.minimum(np.maximum(far, near.first[positions]), positions)
