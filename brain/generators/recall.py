"""Retrieval (Vrajitoru 2.2): say again something that was said, found by its own stems and those of its question.

A member may not be quoted at length, so what is recalled is a piece of a line: a few sentences, one, or a clause.
"""

from dataclasses import dataclass

import numpy as np

from brain.generators.candidate import MAX_TOKENS, Candidate
from brain.generators.paths import Paths
from brain.index.arrays import Array, best, copies, locate
from brain.index.encoder import word_hash
from brain.index.terms import Terms, Weights
from brain.reply.filters import COPY_WORDS
from brain.reply.keywords import on_list, stop_lists, topical_rarity
from brain.reply.scene import Scene
from brain.text.tokens import Trait

_DIALOGUE_SHARE = 0.6
_SENTENCES = 3  # in one piece
_STANDS_ALONE = 0.25  # how often a clause's outer words must open or end a message, for the clause to be a piece
_CHANCE = 0.04  # the paper's "probabilistic function": noise on the scores
_KEPT = 50


@dataclass(frozen=True, eq=False)
class Pieces:
    starts: Array  # [piece] positions
    lasts: Array
    match: Array  # [piece] how well it fits the prompt; 0 if nothing links them
    flaws: Array  # [piece] how badly it stands alone


def propose(scene: Scene) -> list[Candidate]:
    return retrieve(scene, 0.0)


def retrieve(scene: Scene, least: float) -> list[Candidate]:
    """The pieces that match at least this well, the best first."""
    if not len(scene.neighbourhood.lines):
        return []
    paths = Paths(scene, scene.neighbourhood)
    pieces = weigh(scene, paths, *quotable(scene, paths))
    return say(scene, paths, pieces, np.where(pieces.match >= least, pieces.match - pieces.flaws, -np.inf), "recall")


def say(scene: Scene, paths: Paths, pieces: Pieces, scores: Array, style: str) -> list[Candidate]:
    """The pieces with the best scores, give or take chance. One that scores minus infinity is left out."""
    order = best(scores + _CHANCE * scene.rng.gumbel(size=len(scores)), 4 * _KEPT)
    chosen = (list(range(pieces.starts[at], pieces.lasts[at] + 1)) for at in order if np.isfinite(scores[at]))
    return paths.candidates(chosen, style, _KEPT)


def quotable(scene: Scene, paths: Paths) -> tuple[Array, Array]:
    """The first and last positions of each piece that may be said."""
    lines, sentences = paths.lines, paths.sentences
    parts = [(sentences[: len(sentences) - more], paths.last[sentences[more:]]) for more in range(_SENTENCES)]
    parts = [*(part for part in parts if len(part[0]) == len(part[1])), *_clauses(scene, paths)]
    starts, lasts = map(np.concatenate, zip(*parts, strict=True))
    words = paths.total(paths.is_word, starts, lasts)
    fit = (lines.line[starts] == lines.line[lasts]) & (lasts - starts < MAX_TOKENS) & (words > 0)
    fit &= (paths.total(~paths.near.sayable, starts, lasts) == 0) & ~(paths.private[starts] & (words >= COPY_WORDS))
    return starts[fit], lasts[fit]


def _clauses(scene: Scene, paths: Paths) -> list[tuple[Array, Array]]:
    """The short first and last clauses of members' sentences, where they could be a whole message."""
    words, count = paths.lines.words, scene.index.count
    pauses = np.flatnonzero((paths.lines.traits & Trait.PAUSE.value > 0) & paths.private)
    heads = pauses[np.isin(pauses - paths.first[pauses], range(2, COPY_WORDS))]
    tails = pauses[np.isin(paths.last[pauses] - pauses, range(3, COPY_WORDS + 1))]
    ending = np.stack([words[heads - 2], words[heads - 1]], axis=1)
    ends = sum(count(np.insert(ending, 2, mark, axis=1)) for mark in (0, *map(word_hash, ".!。")))
    heads = heads[ends > _STANDS_ALONE * count(ending)]
    opening = np.stack([words[tails + 1], words[tails + 2]], axis=1)
    tails = tails[count(np.insert(opening, 0, 0, axis=1)) > _STANDS_ALONE * count(opening)]
    return [(paths.first[heads], heads - 1), (tails + 1, paths.last[tails])]


def weigh(scene: Scene, paths: Paths, starts: Array, lasts: Array) -> Pieces:
    near, lines, terms = paths.near, paths.lines, paths.near.terms
    line = lines.line[starts]

    def total(values: Array) -> Array:
        return paths.total(values, starts, lasts)

    words = total(paths.is_word * np.where(lines.traits & Trait.WIDE.value, 0.6, 1))
    opens = lines.form[starts - 1] == 0
    whole = (paths.first[starts] == starts) & (paths.last[lasts] == lasts)
    asked, topic = _weights(scene, scene.asked)
    as_answer = (_question_match(scene, asked)[near.question] + near.support) / 2 * near.confidence**0.5
    # The words of its own that the prompt has too, with less for each repeat.
    repeats = copies(lines.line * len(terms.stems) + terms.at)
    wanted = Weights.summed(
        np.append(scene.asked.stems, scene.context.stems), np.append(topic, scene.context.values) ** 2
    )
    own = total(wanted.of(terms.stems)[terms.at] / repeats**0.5) / max(wanted.values.sum(), 1e-9)
    associated = total(scene.associations.of(terms.stems)[terms.at]) / np.sqrt(words + 2)
    match = as_answer[line] * np.where(opens, 1.0, 0.6) + 0.6 * np.minimum(own, 1) ** 0.7
    match += 0.3 * np.minimum(associated, 0.5) * as_answer.max()

    fresh = (locate(scene.asked.stems, terms.stems) < 0)[terms.at]
    rarity = topical_rarity(scene.index, terms)[terms.at]
    inside = (paths.first < np.arange(len(fresh))) & np.roll(lines.traits & Trait.PAIRED.value == 0, 1)
    names = (lines.traits & Trait.CAPITAL.value > 0) & inside & (rarity > 0) & fresh
    pointers = on_list(scene.language, scene.language.pointing, terms.stems)[terms.at] & fresh
    flaws = 0.2 * np.minimum(total(names), 3) + 0.15 * (total(pointers) > 0) + 0.1 * ~whole + 0.04 * ~opens
    flaws += 0.012 * total(rarity * fresh) + 0.08 * np.abs(np.log(words / 9)) + 0.3 * (total(fresh * paths.is_word) < 1)
    return Pieces(starts, lasts, match, flaws)


def _weights(scene: Scene, terms: Terms) -> tuple[Array, Array]:
    """Each term's weight under the two stop lists: with the words that carry the dialogue, and without them."""
    ignored, dialogue = stop_lists(scene.language, terms.stems)
    topical = terms.idf * (terms.is_word & ~ignored & ~dialogue)
    return topical + _DIALOGUE_SHARE * terms.idf * dialogue, topical


def _question_match(scene: Scene, asked: Array) -> Array:
    """The cosine between the prompt and each similar message, and then a zero for lines that answer none of them."""
    terms = scene.similar.terms
    values = _weights(scene, terms)[0]
    shared = terms.total(values * Weights(scene.asked.stems, asked).of(terms.stems))
    return np.append(shared / np.maximum(np.sqrt(terms.total(values**2) * (asked**2).sum()), 1e-9), 0)
