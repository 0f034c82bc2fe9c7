"""Retrieval (Vrajitoru 2.2): say again something that was said, found by its own stems and those of its question.

A member may not be quoted at length, so what is recalled is a piece of a line: a few sentences, one, or a clause.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, best, copies, distinct, locate, pair_keys, range_sums
from brain.index.encoder import word_hash
from brain.index.terms import Terms, Weights
from brain.message import Kind
from brain.reply.context.keywords import on_list, stop_lists
from brain.reply.context.neighbourhood import Neighbourhood, around
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS
from brain.reply.markov.anchors import background
from brain.reply.markov.paths import Paths
from brain.text.tokens import Trait, plain_words

_DIALOGUE_SHARE = 0.6
_SENTENCES = 3  # in one piece
_STANDS_ALONE = 0.25  # how often a clause's outer words must open or end a message, for the clause to be a piece
_CHANCE = 0.04  # the paper's "probabilistic function": noise on the scores
_USUAL_WORDS = 11
_SEARCHED = 5000
_SHORT_LINES = 100


@dataclass(frozen=True, eq=False)
class Pieces:
    starts: Array  # [piece] positions
    lasts: Array
    match: Array  # [piece] how well it fits the prompt; 0 if nothing links them
    flaws: Array  # [piece] how badly it stands alone

    def total(self, values: Array) -> Array:
        return range_sums(values, self.starts, self.lasts + 1)


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    yield retrieve(scene, near)
    yield retrieve(scene, around(scene, repertoire(scene)))  # all that matched was too long to quote


def repertoire(scene: Scene) -> Array:
    """Lines from all over the brain or the voice, with plenty that are short enough to quote."""
    numbers = scene.index.spread(_SEARCHED) if scene.voice is None else scene.voice[-_SEARCHED:]
    short = numbers[scene.index.lengths(numbers) <= COPY_WORDS]
    return distinct(np.append(background(scene), scene.rng.permutation(short)[:_SHORT_LINES]))


def retrieve(scene: Scene, near: Neighbourhood, least: float = 0.0) -> Paths:
    """The pieces that match at least this well, the best first."""
    pieces = weigh(scene, near, *quotable(scene, near))
    return in_order(scene, near, pieces, np.where(pieces.match >= least, pieces.match - pieces.flaws, -np.inf))


def in_order(scene: Scene, near: Neighbourhood, pieces: Pieces, scores: Array) -> Paths:
    """The pieces with the best scores, give or take chance. One that scores minus infinity is left out."""
    order = best(scores + _CHANCE * scene.rng.gumbel(size=len(scores)), int(np.isfinite(scores).sum()))
    return Paths.of_stretches(near, pieces.starts[order], pieces.lasts[order])


def quotable(scene: Scene, near: Neighbourhood) -> tuple[Array, Array]:
    """The first and last positions of each piece that could stand alone."""
    lines, sentences = near.lines, near.sentences
    parts = [(sentences[: len(sentences) - more], near.last[sentences[more:]]) for more in range(_SENTENCES)]
    parts = [*(part for part in parts if len(part[0]) == len(part[1])), *_clauses(scene, near)]
    starts, lasts = map(np.concatenate, zip(*parts, strict=True))
    fit = (lines.line[starts] == lines.line[lasts]) & (lines.traits[starts] & Trait.STOP.value == 0)
    fit &= near.first[lasts] < lasts + lines.is_word[lasts]
    return starts[fit], lasts[fit]


def _clauses(scene: Scene, near: Neighbourhood) -> list[tuple[Array, Array]]:
    """The short first and last clauses of members' sentences, where they could be a whole message."""
    words, count = near.lines.words, scene.index.count
    pauses = np.flatnonzero((near.lines.traits & Trait.PAUSE.value > 0) & _by_member(near))
    heads = pauses[np.isin(pauses - near.first[pauses], range(2, COPY_WORDS))]
    tails = pauses[np.isin(near.last[pauses] - pauses, range(3, COPY_WORDS + 1))]
    ending = np.stack([words[heads - 2], words[heads - 1]], axis=1)
    ends = sum(count(np.insert(ending, 2, mark, axis=1)) for mark in (0, *map(word_hash, ".!。")))
    heads = heads[ends > _STANDS_ALONE * count(ending)]
    opening = np.stack([words[tails + 1], words[tails + 2]], axis=1)
    tails = tails[count(np.insert(opening, 0, 0, axis=1)) > _STANDS_ALONE * count(opening)]
    return [(near.first[heads], heads - 1), (tails + 1, near.last[tails])]


def weigh(scene: Scene, near: Neighbourhood, starts: Array, lasts: Array) -> Pieces:
    def total(values: Array) -> Array:
        return range_sums(values, starts, lasts + 1)

    words = np.maximum(total(near.lines.sizes), 0.5)
    flaws = _flaws(scene, near, starts, lasts) + 0.08 * np.abs(np.log(words / _USUAL_WORDS))

    lines, terms = near.lines, near.terms
    asked = _weights(scene, scene.query.terms)
    as_answer = _question_match(scene, asked)[near.question] * (lines.about["confidence"] / 100) ** 0.5
    match = as_answer[lines.line[starts]] * np.where(lines.form[starts - 1] == 0, 1.0, 0.6)
    associated = total(scene.associations.words.of(terms.stems)[terms.at]) / np.sqrt(words + 2)
    match += 0.3 * np.minimum(associated, 0.5) * as_answer.max(initial=0)

    # Its own words and pairs of words that the prompt has too, with less for each repeat.
    context = scene.query.recent
    wanted = Weights.summed(np.append(scene.query.terms.stems, context.stems), np.append(asked, context.values) ** 2)
    own = total(wanted.of(terms.stems)[terms.at] / copies(lines.line * len(terms.stems) + terms.at) ** 0.5)
    match += 0.6 * np.minimum(own / max(wanted.values.sum(), 1e-9), 1) ** 0.7
    prompt = scene.query.terms.lines.words[1:-1]
    pairs = np.isin(pair_keys(np.append(lines.words[-1], lines.words)), pair_keys(prompt)) & lines.is_word
    match += 0.4 * np.minimum(total(pairs) / max(len(plain_words(scene.query.text)) - 1, 2), 1)
    return Pieces(starts, lasts, match, flaws)


def _flaws(scene: Scene, near: Neighbourhood, starts: Array, lasts: Array) -> Array:
    """How much each piece leans on the conversation that it came from, or merely says the prompt again."""
    lines, terms = near.lines, near.terms

    def total(values: Array) -> Array:
        return range_sums(values, starts, lasts + 1)

    fresh = (locate(scene.query.terms.stems, terms.stems) < 0)[terms.at]
    rarity = near.rarity[terms.at] * fresh
    meaningful = (_weights(scene, terms) > 0)[terms.at]
    inside = (near.first < np.arange(len(fresh))) & np.roll(lines.traits & Trait.PAIRED.value == 0, 1)
    names = (lines.traits & Trait.CAPITAL.value > 0) & inside & (rarity > 0)
    pointing = on_list(scene.index.language, scene.index.language.pointing, terms.stems)[terms.at] & fresh
    stop = lines.traits & Trait.STOP.value > 0
    return (
        0.9 * (total(meaningful & ~fresh) / np.maximum(total(meaningful), 1)) ** 4
        + 0.14 * np.minimum(total(names), 3)
        + 0.15 * (total(pointing) > 0)
        + 0.012 * total(rarity)
        + 0.04 * (lines.form[starts - 1] > 0)
        + 0.1 * ((near.first[starts] < starts) | (near.last[lasts] > lasts))  # a clause
        + 0.1 * (~stop[lasts] & ~_by_member(near)[lasts])  # a script's line that was interrupted
        + 0.3 * stop[lasts + 1]  # it trails off . . .
    )


def _weights(scene: Scene, terms: Terms) -> Array:
    """Each term's weight under the two stop lists: none if it is ignored, and less if it only carries the dialogue."""
    ignored, dialogue = stop_lists(scene.index.language, terms.stems)
    return terms.idf * (terms.is_word & ~ignored) * np.where(dialogue, _DIALOGUE_SHARE, 1)


def _question_match(scene: Scene, asked: Array) -> Array:
    """How like the prompt each similar message is, and then a zero for lines that answer none of them."""
    terms = scene.similar.terms
    values = _weights(scene, terms)
    shared = terms.total(values * Weights(scene.query.terms.stems, asked).of(terms.stems))
    cosine = shared / np.maximum(np.sqrt(terms.total(values**2) * (asked**2).sum()), 1e-9)
    alike = np.where(terms.lines.asks == scene.query.asks, 1, 0.7)
    return np.append(((cosine + scene.similar.similarity) / 2) ** 1.3 * alike, 0)


def _by_member(near: Neighbourhood) -> Array:
    return np.append(near.lines.of_kind(Kind.MEMBER), False)[near.lines.line]
