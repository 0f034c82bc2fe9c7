"""Retrieval (Vrajitoru 2.2): say again something that was said, found by its own stems and those of its question.

A member may not be quoted at length, so what is recalled is a piece of a line: a few sentences, one, or a clause.
"""

from dataclasses import dataclass, replace

import numpy as np

from brain.index.arrays import Array, best, copies, distinct, locate, pair_keys
from brain.index.encoder import word_hash
from brain.index.terms import Terms, Weights
from brain.reply.candidate import MAX_TOKENS, Candidate
from brain.reply.context.copies import COPY_WORDS
from brain.reply.context.keywords import on_list, stop_lists, topical_rarity
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import background
from brain.reply.markov.paths import Paths
from brain.reply.patterns import wildcards
from brain.text.tokens import Trait, fold, plain_words, spaced_tokens

_DIALOGUE_SHARE = 0.6
_SENTENCES = 3  # in one piece
_STANDS_ALONE = 0.25  # how often a clause's outer words must open or end a message, for the clause to be a piece
_CHANCE = 0.04  # the paper's "probabilistic function": noise on the scores
_USUAL_WORDS = 11
_KEPT = 50
_SEARCHED = 5000
_SHORT_LINES = 100


@dataclass(frozen=True, eq=False)
class Pieces:
    starts: Array  # [piece] positions
    lasts: Array
    match: Array  # [piece] how well it fits the prompt; 0 if nothing links them
    flaws: Array  # [piece] how badly it stands alone


def propose(scene: Scene) -> list[Candidate]:
    found = retrieve(scene, 0.0)
    if len(found) < _KEPT // 5:  # all that matched was too long to quote
        found += _best(scene, scene.around(repertoire(scene)), 0.0)
    return found


def repertoire(scene: Scene) -> Array:
    """Lines from all over the brain or the voice, with plenty that are short enough to quote."""
    numbers = scene.index.spread(_SEARCHED) if scene.voice is None else scene.voice[-_SEARCHED:]
    short = numbers[scene.index.lengths(numbers) <= COPY_WORDS]
    return distinct(np.append(background(scene), scene.rng.permutation(short)[:_SHORT_LINES]))


def retrieve(scene: Scene, least: float) -> list[Candidate]:
    """The pieces that match at least this well, the best first."""
    scene = _reworded(scene)
    return _best(scene, scene.neighbourhood, least)


def _best(scene: Scene, near: Neighbourhood, least: float) -> list[Candidate]:
    if not len(near.lines):
        return []
    paths = Paths(scene, near)
    pieces = weigh(scene, paths, *quotable(scene, paths))
    return say(scene, paths, pieces, np.where(pieces.match >= least, pieces.match - pieces.flaws, -np.inf), "recall")


def _reworded(scene: Scene) -> Scene:
    asked, synonyms = scene.asked, scene.language.synonyms
    unknown = np.flatnonzero((asked.frequency == 0) & asked.is_word).tolist()
    if synonyms.keys().isdisjoint(words := {fold(asked.spell(term)) for term in unknown}):
        return scene
    tokens = [(token, fold(token.strip())) for token in spaced_tokens(scene.text)]
    text = "".join(f" {synonyms[word]}" if word in words and word in synonyms else token for token, word in tokens)
    return Scene(scene.index, replace(scene.prompt, text=text), scene.memory, scene.rng)


def say(scene: Scene, paths: Paths, pieces: Pieces, scores: Array, style: str) -> list[Candidate]:
    """The pieces with the best scores, give or take chance. One that scores minus infinity is left out."""
    order = best(scores + _CHANCE * scene.rng.gumbel(size=len(scores)), 4 * _KEPT)
    chosen = (list(range(pieces.starts[at], pieces.lasts[at] + 1)) for at in order if np.isfinite(scores[at]))
    said = set().union(*(_sentences(each.reply.text, scene) for each in scene.memory.said))
    found = paths.candidates(chosen, style, _KEPT)
    # Pieces overlap, so one can repeat a recent reply without being the same text.
    return [each for each in found if not said or said.isdisjoint(_sentences(each.text, scene))]


def _sentences(text: str, scene: Scene) -> set[tuple[str, ...]]:
    return {tuple(each.words) for each in wildcards.sentences(text, scene.language) if len(each.words) > 2}


def quotable(scene: Scene, paths: Paths) -> tuple[Array, Array]:
    """The first and last positions of each piece that may be said."""
    lines, sentences = paths.lines, paths.sentences
    parts = [(sentences[: len(sentences) - more], paths.last[sentences[more:]]) for more in range(_SENTENCES)]
    parts = [*(part for part in parts if len(part[0]) == len(part[1])), *_clauses(scene, paths)]
    starts, lasts = map(np.concatenate, zip(*parts, strict=True))
    words = paths.total(paths.is_word, starts, lasts)
    fit = (lines.line[starts] == lines.line[lasts]) & (lasts - starts < MAX_TOKENS) & (words > 0)
    fit &= (lines.traits[starts] & Trait.STOP.value == 0) & (paths.first[lasts] < lasts + paths.is_word[lasts])
    fit &= (paths.total(~paths.near.sayable, starts, lasts) == 0) & ~(
        paths.lines.by_member[starts] & (words >= COPY_WORDS)
    )
    return starts[fit], lasts[fit]


def _clauses(scene: Scene, paths: Paths) -> list[tuple[Array, Array]]:
    """The short first and last clauses of members' sentences, where they could be a whole message."""
    words, count = paths.lines.words, scene.index.count
    pauses = np.flatnonzero((paths.lines.traits & Trait.PAUSE.value > 0) & paths.lines.by_member)
    heads = pauses[np.isin(pauses - paths.first[pauses], range(2, COPY_WORDS))]
    tails = pauses[np.isin(paths.last[pauses] - pauses, range(3, COPY_WORDS + 1))]
    ending = np.stack([words[heads - 2], words[heads - 1]], axis=1)
    ends = sum(count(np.insert(ending, 2, mark, axis=1)) for mark in (0, *map(word_hash, ".!。")))
    heads = heads[ends > _STANDS_ALONE * count(ending)]
    opening = np.stack([words[tails + 1], words[tails + 2]], axis=1)
    tails = tails[count(np.insert(opening, 0, 0, axis=1)) > _STANDS_ALONE * count(opening)]
    return [(paths.first[heads], heads - 1), (tails + 1, paths.last[tails])]


def weigh(scene: Scene, paths: Paths, starts: Array, lasts: Array) -> Pieces:
    def total(values: Array) -> Array:
        return paths.total(values, starts, lasts)

    words = np.maximum(total(paths.is_word * np.where(paths.lines.traits & Trait.WIDE.value, 0.6, 1)), 0.5)
    flaws = _flaws(scene, paths, starts, lasts) + 0.08 * np.abs(np.log(words / _USUAL_WORDS))

    near, lines, terms = paths.near, paths.lines, paths.near.terms
    asked = _weights(scene, scene.asked)
    as_answer = _question_match(scene, asked)[near.question] * near.confidence**0.5
    match = as_answer[lines.line[starts]] * np.where(lines.form[starts - 1] == 0, 1.0, 0.6)
    associated = total(scene.associations.of(terms.stems)[terms.at]) / np.sqrt(words + 2)
    match += 0.3 * np.minimum(associated, 0.5) * as_answer.max()

    # Its own words and pairs of words that the prompt has too, with less for each repeat.
    context = scene.context
    wanted = Weights.summed(np.append(scene.asked.stems, context.stems), np.append(asked, context.values) ** 2)
    own = total(wanted.of(terms.stems)[terms.at] / copies(lines.line * len(terms.stems) + terms.at) ** 0.5)
    match += 0.6 * np.minimum(own / max(wanted.values.sum(), 1e-9), 1) ** 0.7
    prompt = scene.asked.lines.words[1:-1]
    pairs = np.isin(pair_keys(np.append(lines.words[-1], lines.words)), pair_keys(prompt)) & paths.is_word
    match += 0.4 * np.minimum(total(pairs) / max(len(plain_words(scene.text)) - 1, 2), 1)
    return Pieces(starts, lasts, match, flaws)


def _flaws(scene: Scene, paths: Paths, starts: Array, lasts: Array) -> Array:
    """How much each piece leans on the conversation that it came from, or merely says the prompt again."""
    lines, terms = paths.lines, paths.near.terms

    def total(values: Array) -> Array:
        return paths.total(values, starts, lasts)

    fresh = (locate(scene.asked.stems, terms.stems) < 0)[terms.at]
    rarity = topical_rarity(scene.index, terms)[terms.at] * fresh
    meaningful = (_weights(scene, terms) > 0)[terms.at]
    inside = (paths.first < np.arange(len(fresh))) & np.roll(lines.traits & Trait.PAIRED.value == 0, 1)
    names = (lines.traits & Trait.CAPITAL.value > 0) & inside & (rarity > 0)
    pointing = on_list(scene.language, scene.language.pointing, terms.stems)[terms.at] & fresh
    stop = lines.traits & Trait.STOP.value > 0
    return (
        0.9 * (total(meaningful & ~fresh) / np.maximum(total(meaningful), 1)) ** 4
        + 0.14 * np.minimum(total(names), 3)
        + 0.15 * (total(pointing) > 0)
        + 0.012 * total(rarity)
        + 0.04 * (lines.form[starts - 1] > 0)
        + 0.1 * ((paths.first[starts] < starts) | (paths.last[lasts] > lasts))  # a clause
        + 0.1 * (~stop[lasts] & ~paths.lines.by_member[lasts])  # a script's line that was interrupted
        + 0.3 * stop[lasts + 1]  # it trails off . . .
    )


def _weights(scene: Scene, terms: Terms) -> Array:
    """Each term's weight under the two stop lists: none if it is ignored, and less if it only carries the dialogue."""
    ignored, dialogue = stop_lists(scene.language, terms.stems)
    return terms.idf * (terms.is_word & ~ignored) * np.where(dialogue, _DIALOGUE_SHARE, 1)


def _question_match(scene: Scene, asked: Array) -> Array:
    """How like the prompt each similar message is, and then a zero for lines that answer none of them."""
    terms = scene.similar.terms
    values = _weights(scene, terms)
    shared = terms.total(values * Weights(scene.asked.stems, asked).of(terms.stems))
    cosine = shared / np.maximum(np.sqrt(terms.total(values**2) * (asked**2).sum()), 1e-9)
    alike = np.where(terms.lines.asks == is_question(scene), 1, 0.7)
    return np.append(((cosine + scene.similar.similarity) / 2) ** 1.3 * alike, 0)


def is_question(scene: Scene) -> bool:
    """By the prompt's mark. Chat often leaves that out, and then the opening word decides."""
    lines = scene.asked.lines
    if lines.traits[-2] & Trait.STOP.value:
        return bool(lines.traits[-2] & Trait.ASKS.value)
    return bool((lines.traits & Trait.ASKS.value).any()) or fold(lines.spell([1])) in scene.language.asking
