"""Keyword-constrained bidirectional generation (Hutchens 3.4), of variable order, many walks at once.

A walk starts at an occurrence of a target word and grows to both ends of a sentence. It follows the message that it
is in until it jumps to another occurrence of its last few words. So it is held as a few runs of positions, and
thousands of walks cost only a few array operations.
"""

from dataclasses import dataclass

import numpy as np

from brain.generators.candidate import MAX_TOKENS, Candidate, sources_of, spell_runs
from brain.generators.chain import BACKWARD, FORWARD, Occurrences, sentence_edges
from brain.index.arrays import Array, best, draw, firsts
from brain.index.encoder import word_hash
from brain.index.lines import KINDS
from brain.message import Kind
from brain.reply.scene import Scene
from brain.text.tokens import Trait

_WALKS = 3000
_KEPT = 90
_JUMPS = 2  # inside the sentence, in each direction
_JUMP_CHANCES = (0.4, 0.15)
_ORDERS = (1, 2, 3, 4)
_SPLICES = ("sentence_joins", "splices_1", "splices_2", "splices_3", "splices_4", "clause_joins")
_SENTENCE, _CLAUSE = 0, 5
_SPLICE_COSTS = np.array([0.15, 1.6, 0.7, 0.35, 0.2, 0.25])


@dataclass(frozen=True, eq=False)
class Walks:
    seeds: Array  # [walk] the position that it grew from
    starts: Array  # [walk, run] in reading order; an unused run is empty
    ends: Array  # [walk, run] one past the run's last position
    splices: Array  # [walk, kind] how many of each kind in _SPLICES


class Walker:
    def __init__(self, scene: Scene) -> None:
        near = scene.neighbourhood
        self._rng = scene.rng
        self._lines = lines = near.lines
        self._weights = near.weight[lines.line]
        self._chains = [Occurrences(lines.words, order, self._weights) for order in _ORDERS]
        abbreviations = np.array([word_hash(word) for word in scene.language.abbreviations], np.int64)
        self.first, self.last = sentence_edges(lines, abbreviations)
        self._pause = lines.traits & Trait.PAUSE.value > 0
        # Sentences that can open or close a reply. Short ones fit anywhere; long ones change the subject.
        self._sentences = np.flatnonzero((self.first == np.arange(len(self.first))) & (lines.form > 0))
        lengths = self.last[self._sentences] - self._sentences + 1
        fitting = self._weights[self._sentences] / (lengths + 1.0) ** 2
        self._openers = fitting * (lines.form[self._sentences - 1] == 0)
        self._closers = fitting * (lines.form[self.last[self._sentences] + 1] == 0)

    def walk(self, seeds: Array) -> Walks:
        splices = np.zeros((len(seeds), len(_SPLICES)), np.intp)
        # Most walks splice only where three words are shared. Some take less, for small brains and rare words.
        lowest = self._rng.choice(_ORDERS[:3], len(seeds), p=(0.15, 0.25, 0.6))
        left = self._grow(seeds, BACKWARD, lowest, splices)
        right = self._grow(seeds, FORWARD, lowest, splices)
        runs = [*reversed(left[1:]), (left[0][0], right[0][1]), *right[1:]]
        starts, ends = (np.stack(side, axis=1) for side in zip(*runs, strict=True))
        return Walks(seeds, starts, ends, splices)

    def _grow(self, seeds: Array, step: int, lowest: Array, splices: Array) -> list[tuple[Array, Array]]:
        """Runs from the seed outwards, as [start, end): to the sentence's edge, and at times one sentence more."""
        rng, count, walks = self._rng, len(seeds), np.arange(len(seeds))
        edge_of = self.last if step == FORWARD else self.first
        runs = []
        at, going = seeds, np.ones(count, bool)  # `at` is the first position not yet taken
        outermost = seeds
        for chance in (*_JUMP_CHANCES[:_JUMPS], 0.0):
            edge = edge_of[at]
            cut = at + (rng.random(count) ** 1.5 * (edge - at)).astype(np.intp)
            landing, kind = self._jump(cut, step, lowest, going & (cut != edge) & (rng.random(count) < chance))
            jumped = kind > 0
            end = np.where(jumped, cut, edge)
            runs.append(_run(at, end, step, going))
            outermost = np.where(going, end, outermost)
            splices[walks[jumped], kind[jumped]] += 1
            at, going = np.where(jumped, landing + step, at), jumped

        # Then the same message's next sentence, or a sentence that opened or closed another message.
        beyond, choice = outermost + step, rng.random(count)
        stays = (self._lines.form[beyond] > 0) & (choice < 0.35)
        joins = choice > (0.6 if step == BACKWARD else 0.75)
        other = self._sentences[draw(self._openers if step == BACKWARD else self._closers, count, rng)]
        added = np.where(stays, beyond, other)
        splices[:, _SENTENCE] += joins & (self.first[beyond] != other)
        runs.append(_run(self.first[added], self.last[added], FORWARD, stays | joins))
        return runs

    def _jump(self, cuts: Array, step: int, lowest: Array, wanted: Array) -> tuple[Array, Array]:
        """Where each walk lands, by the longest context that occurs elsewhere, and the kind of splice; 0 for none."""
        landing, kind = cuts.copy(), np.zeros(len(cuts), np.intp)
        words, pause = self._lines.words, self._pause[cuts]
        for order, chain in zip(_ORDERS[::-1], self._chains[::-1], strict=True):
            behind = order - 1 if step == FORWARD else 0
            start = np.maximum(cuts - behind, 0)
            inside = (start >= self.first[cuts] - 1) & (start + order <= self.last[cuts] + 2)
            walks = np.flatnonzero(wanted & (kind == 0) & inside & chain.shared[start] & ((lowest <= order) | pause))
            found = np.clip(chain.other(start[walks], self._rng) + behind, 1, len(words) - 2)
            # A jump that leads to the same next word changes nothing, and one to a message's edge leads nowhere.
            useful = (words[found + step] != words[cuts[walks] + step]) & (words[found + step] != 0)
            useful &= self.first[found + step] == self.first[found]
            walks = walks[useful]
            landing[walks] = found[useful]
            kind[walks] = np.where(pause[walks], _CLAUSE, order)
        return landing, kind


def _run(near: Array, far: Array, step: int, used: Array) -> tuple[Array, Array]:
    start, last = (near, far) if step == FORWARD else (far, near)
    return start, np.where(used, last + 1, start)


def propose(scene: Scene) -> list[Candidate]:
    near = scene.neighbourhood
    lines = near.lines
    seeds = _seeds(scene)
    if not len(seeds):
        return []
    walker = Walker(scene)
    walks = walker.walk(seeds)

    def total(values: Array) -> Array:
        """[walk, run]: the sum over each run of a value for each position."""
        sums = np.append(0, values.cumsum())
        found: Array = sums[walks.ends] - sums[walks.starts]
        return found

    sizes = walks.ends - walks.starts
    length = sizes.sum(axis=1)
    is_word = lines.traits & Trait.WORD.value > 0
    words = total(is_word)
    member = lines.about["kind"][lines.line[walks.starts]] == KINDS.index(Kind.MEMBER)
    unspliced = walks.splices.sum(axis=1) == 0
    # Six words in a row from a member, one of them in no other message, would give that message away.
    telling = member & (words >= 6) & (total(is_word & (near.terms.frequency[near.terms.at] < 2)) > 0)
    copied = unspliced & (words.sum(axis=1) >= 6) & (member & (sizes > 0)).any(axis=1)
    fit = (length <= MAX_TOKENS) & (total(~near.sayable).sum(axis=1) == 0) & ~copied & ~telling.any(axis=1)

    line = lines.line[walks.starts]
    support = (near.support * near.confidence**0.5)[line]
    mean_support = (support * sizes).sum(axis=1) / length
    on_target = total(scene.target.of(near.terms.stems)[near.terms.at]).sum(axis=1) / np.sqrt(length + 4)
    wide = 1 + 0.6 * (lines.traits[seeds] & Trait.WIDE.value > 0)
    score = (
        2.0 * mean_support / max(mean_support.max(), 1e-9)
        + 1.5 * on_target / max(on_target.max(), 1e-9)
        - walks.splices @ _SPLICE_COSTS
        - 0.8 * np.abs(np.log(length / (10 * wide)))
        - 0.3 * unspliced
        + 0.15 * scene.rng.gumbel(size=len(seeds))
    )
    chosen = _varied(np.flatnonzero(fit), score, total(lines.words).sum(axis=1), walker.first[seeds])

    candidates = []
    for walk in chosen.tolist():
        used = sizes[walk] > 0
        starts, ends, its_lines = walks.starts[walk, used], walks.ends[walk, used], line[walk, used]
        shares = sizes[walk, used] / length[walk]
        evidence = dict(zip(_SPLICES, walks.splices[walk].tolist(), strict=True))
        evidence |= {
            "support": float(near.support[its_lines] @ shares),
            "weakest_support": float(near.support[its_lines].min()),
            "link_confidence": float(near.confidence[its_lines] @ shares),
            "opens_message": float(lines.form[starts[0] - 1] == 0),
            "ends_message": float(lines.form[ends[-1]] == 0),
            "main_share": float(shares.max()),
            "unspliced": float(unspliced[walk]),
        }
        runs = list(zip(starts.tolist(), ends.tolist(), strict=True))
        candidates.append(Candidate(spell_runs(lines, runs), "markov", sources_of(lines, starts), evidence))
    return candidates


def _seeds(scene: Scene) -> Array:
    """Occurrences of target words, drawn by the word's weight and the line's; any word if the brain knows none."""
    near = scene.neighbourhood
    lines = near.lines
    usable = near.sayable & (lines.traits & Trait.WORD.value > 0)
    if not usable.any():
        return np.empty(0, np.intp)
    wanted = scene.keywords.weights.of(near.terms.stems) + scene.associations.of(near.terms.stems) > 0
    target = (scene.target.of(near.terms.stems) * wanted)[near.terms.at] * usable
    weights = (np.sqrt(target) if target.any() else usable) * (near.weight / np.diff(lines.starts))[lines.line]
    return draw(weights, _WALKS, scene.rng)


def _varied(walks: Array, score: Array, fingerprints: Array, sentences: Array) -> Array:
    """The best walks, each wording once, and only a few from any one sentence."""
    walks = walks[best(score[walks], len(walks))]
    walks = walks[np.sort(np.unique(fingerprints[walks], return_index=True)[1])]
    order = sentences[walks].argsort(kind="stable")
    places = np.arange(len(walks))
    rank = np.empty(len(walks))
    rank[order] = places - np.maximum.accumulate(places * firsts(sentences[walks][order]))
    return walks[best(score[walks] - 0.25 * rank, _KEPT)]
