"""NonI (Hutchens 3.3): the mutual information between the words of questions and the words of their answers.

Nothing is counted in advance. The questions come from postings and their answers from the links, so a new message
counts at once, and a forgotten one no longer does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from brain.index.arrays import Array, among, best, copies, ranks, where
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms, Weights
from brain.message import Kind
from brain.reply.context.fairness import fair_shares, flooders
from brain.reply.context.retrieval import Similar
from brain.reply.guards.answers import give_away
from brain.reply.guards.codes import are_private
from brain.reply.guards.copies import lone_words
from brain.reply.guards.guessing import as_unheard
from brain.reply.guards.unsayable import unsayable
from brain.request import Association
from brain.text.blocklist import Blocklist
from brain.text.tokens import fold

_ANSWERS = 130
_ANSWERS_EACH = 10  # from one author, before another's get a turn
_SHARPNESS = 4  # an answer counts by this power of its question's similarity to the prompt
_CLOSE = 0.4  # similarity
_QUESTIONS_OF_A_WORD = 20_000
_CHECKED_AT_ONCE = 10  # words. One search for all costs little more than one for each


@dataclass(frozen=True, eq=False)
class Answers:
    numbers: Array  # [line] in the index
    terms: Terms
    question: Array  # [line] the place of its question among those asked
    confidence: Array  # [line] of that link
    flooders: Array  # sorted: the members whose answers were left out


@dataclass(frozen=True, eq=False)
class Associations:
    """What people answered to messages like the prompt."""

    answers: Answers
    weights: Array  # [answer] how much it counts
    words: Weights
    """The words that steer a reply."""


def associate(index: Index, similar: Similar) -> Associations:
    """Weigh each word of the answers by its share of them, times its mutual information with the prompt."""
    answers = find_answers(index, similar.numbers, similar.similarity, _ANSWERS)
    terms = answers.terms
    weights = similar.similarity[answers.question] ** _SHARPNESS * answers.confidence
    weights = weights * fair_shares(index, terms.lines, weights) / np.sqrt(copies(terms.lines.fingerprints))
    return Associations(answers, weights, Weights(terms.stems, steering(index, terms, weights)))


def steering(index: Index, terms: Terms, weights: Array) -> Array:
    """How much each term of some weighted answers steers a reply."""
    # Scaled to add up to the number of answers that really count, so that the smoothing means the same for any prompt.
    counted = weights * weights.sum() / max((weights**2).sum(), 1e-300)
    bits, counts = mutual_information(terms, counted, index.size, smoothing=1.0)
    return counts / max(counted.sum(), 1e-9) * np.maximum(bits, 0) * terms.is_word


def find_answers(index: Index, questions: Array, similarity: Array, most: int | None = None) -> Answers:
    """The answers to these sorted lines; if there are too many, those to the ones most like the prompt."""
    numbers, question = index.answers(index.about(questions, "key"))
    order = numbers.argsort()
    numbers, question = numbers[order], question[order]
    authors = index.people(numbers)
    # A member's reply to themselves is no answer, unless the brain has nobody else to learn from.
    own = (authors == index.people(questions)[question]) & index.of_kind(numbers, Kind.MEMBER)
    kept = where(~own | (index.members == 1))
    flooding = flooders(index, questions, similarity, numbers[kept], question[kept])
    kept = kept[~among(flooding, authors[kept])]
    kept = kept[best(similarity[question[kept]], len(kept))]
    kept = np.sort(kept[(ranks(authors[kept]) // _ANSWERS_EACH).argsort(kind="stable")[:most]])
    kept = kept[index.affordable(numbers[kept])] if most else kept
    close = (similarity[question[kept]] >= _CLOSE) | (most is None)
    kept = kept[~give_away(index, numbers[kept], questions[question[kept]], close)]
    lines = index.lines(numbers[kept])
    return Answers(numbers[kept], Terms(lines, index), question[kept], lines.about["confidence"] / 100, flooding)


def mutual_information(terms: Terms, weights: Array, brain_size: int, smoothing: float) -> tuple[Array, Array]:
    """Equation 7 for each term of some answers, given what their questions share; and the term's weighted count.

    `smoothing` is added to both the count and what chance would give, so that a word seen once cannot come out on top.
    """
    line, term = terms.bags
    counts = np.bincount(term, weights[line], len(terms.stems))
    by_chance = weights.sum() * terms.frequency / max(brain_size, 1)
    return np.log2((counts + smoothing) / (by_chance + smoothing)), counts


def associations(index: Index, word: str, limit: int, blocklist: Blocklist) -> list[Association]:
    """The words that best answer a word, or all the words of a phrase."""
    public = _public(index, unscreened_associations(index, word))
    return list(islice((each for each in public if not blocklist.matches(each.word)), limit))


def unscreened_associations(index: Index, word: str) -> Iterator[Association]:
    """As `associations`, spelled as they were said. Some may be blocked or private."""
    asked = as_unheard(index, encode([word], index.language))
    stems = asked.stems[asked.form > 0]
    if not len(stems):
        return
    questions = index.holding(stems)[-_QUESTIONS_OF_A_WORD:]
    answers = find_answers(index, questions, np.zeros(len(questions)))
    terms = answers.terms
    weights = answers.confidence * fair_shares(index, terms.lines, answers.confidence)
    bits, _ = mutual_information(terms, weights, index.size, smoothing=4.0)
    counts = np.bincount(terms.bags[1], minlength=len(bits))
    for term, text in strongest(index, terms, bits):
        yield Association(text, float(bits[term]), int(counts[term]))


def strongest(index: Index, answers: Terms, values: Array) -> Iterator[tuple[int, str]]:
    """The terms with values above zero, highest first, and their words, less names and `lone_words`.

    Whatever lists the words of answers takes them from here, and then leaves out those that `are_private`.
    """
    values = values * answers.is_word * ~lone_words(index, answers)
    if (values > 0).any():
        values[answers.at[unsayable(index, answers)]] = 0
    chosen = where(values > 0)
    return ((term, answers.spell(term)) for term in chosen[best(values[chosen], len(chosen))].tolist())


def _public(index: Index, found: Iterator[Association]) -> Iterator[Association]:
    """Those whose word is not private, with it folded."""
    while batch := list(islice(found, _CHECKED_AT_ONCE)):
        private = are_private(index, [each.word for each in batch])
        yield from (replace(each, word=fold(each.word)) for each, hide in zip(batch, private, strict=True) if not hide)
