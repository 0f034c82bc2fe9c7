"""Generation by the UpWrite predictor (Hutchens 5.4), held to the topic.

The neighbourhood is UpWritten into phrases and classes. A walk grows from a target word to both ends of a sentence
by first-order steps at that level. Each symbol is DownWritten as the message that it was found in had it.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from brain.generators.candidate import MAX_TOKENS, Candidate, sources_of, spell_runs
from brain.generators.chain import BACKWARD, FORWARD, Occurrences, sentence_edges
from brain.index.arrays import Array, best, draw
from brain.index.lines import KINDS
from brain.message import Kind
from brain.reply.scene import Scene
from brain.request import Prompt
from brain.text.tokens import Trait
from brain.upwrite.agglutination import agglutinate
from brain.upwrite.structure import Structure

_WALKS = 600
_KEPT = 60
_STEPS = 20  # in each direction
_JUMP_CHANCE = 0.3  # jumping at every step loses the thread within a few words
_LOCAL_ROUNDS = 2
_USUAL_LENGTH = 11


@dataclass(frozen=True)
class Informed(Prompt):
    """A prompt, with what the brain's UpWrite has found so far."""

    structure: Structure | None = None


def propose(scene: Scene) -> list[Candidate]:
    near = scene.neighbourhood
    lines = near.lines
    is_word = lines.traits & Trait.WORD.value > 0
    if not (usable := near.sayable & is_word).any():
        return []
    top, starts = _upwrite(scene)
    ends = np.append(starts[1:], len(lines.tokens))
    target = scene.target.of(near.terms.stems)[near.terms.at] * usable
    weight = near.weight[lines.line]
    appeal = np.add.reduceat((target if target.any() else usable) * weight, starts)

    first, last = sentence_edges(lines, scene.language)
    chain, seeds = Occurrences(top, 1, weight[starts]), draw(appeal, _WALKS, scene.rng)
    left = _walk(chain, seeds, BACKWARD, first[starts] == starts, scene.rng)
    right = _walk(chain, seeds, FORWARD, last[ends - 1] == ends - 1, scene.rng)
    walks = np.hstack([left[:, ::-1], seeds[:, None], right])  # [walk, step] places in `top`, or -1

    def total(values: Array) -> Array:
        found: Array = np.append(np.add.reduceat(values.astype(float), starts), 0)[walks].sum(axis=1)
        return found

    length = total(np.ones(len(target)))
    splices = ((np.diff(walks) != 1) & (walks[:, 1:] >= 0) & (walks[:, :-1] >= 0)).sum(axis=1)
    finished = (walks[:, 0] < 0) & (walks[:, -1] < 0)
    fit = np.flatnonzero(finished & (length <= MAX_TOKENS) & (total(~near.sayable) == 0))
    on_target = total(target) / np.sqrt(length + 4)
    score = on_target / max(on_target.max(), 1e-9) - 0.4 * np.abs(splices - 1) - np.abs(np.log(length / _USUAL_LENGTH))
    score -= splices == 0  # the point of this style is a new sentence

    # Six words in a row from a member, one of them in no other message, would give that message away.
    member = lines.about["kind"][lines.line] == KINDS.index(Kind.MEMBER)
    rare = member & is_word & (near.terms.frequency[near.terms.at] < 2)
    candidates: dict[str, Candidate] = {}
    for walk in fit[best(score[fit], len(fit))].tolist():
        runs = _runs(walks[walk], starts, ends)
        if any(rare[start:end].any() and is_word[start:end].sum() >= 6 for start, end in runs):
            continue
        heads = [start for start, _ in runs]
        evidence = {"splices_1": float(splices[walk]), "support": float(near.support[lines.line[heads]].mean())}
        text = spell_runs(lines, runs)
        candidates.setdefault(text, Candidate(text, "upwrite", sources_of(lines, heads), evidence))
        if len(candidates) == _KEPT:
            break
    return list(candidates.values())


def _upwrite(scene: Scene) -> tuple[Array, Array]:
    """The neighbourhood at the highest level, and the position at which each symbol starts.

    Joins found in the neighbourhood itself go on top. They are all there is while a refresh is awaited.
    """
    words = scene.neighbourhood.lines.words
    if structure := scene.prompt.structure if isinstance(scene.prompt, Informed) else None:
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


def _runs(walk: Array, starts: Array, ends: Array) -> list[tuple[int, int]]:
    """The walk as runs of positions [start, end)."""
    places = walk[walk >= 0]
    jumps = np.diff(places) != 1
    heads, tails = places[np.append(True, jumps)], places[np.append(jumps, True)]
    return list(zip(starts[heads].tolist(), ends[tails].tolist(), strict=True))
