"""NonI (Hutchens 3.3): the mutual information between the words of questions and the words of their answers.

Nothing is counted in advance. The questions come from postings and their answers from the links, so a new message
counts at once, and a forgotten one no longer does.
"""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, best
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms, Weights
from brain.reply.context.names import unsayable
from brain.request import Association
from brain.text.blocklist import Blocklist
from brain.text.tokens import Trait, fold

_QUESTIONS = 20_000  # the newest that hold a word
# Added to both the count and what chance would give, so that a word seen once or twice cannot come out on top.
_SMOOTHING = 4.0


@dataclass(frozen=True, eq=False)
class Answers:
    numbers: Array  # [line] in the index
    terms: Terms
    question: Array  # [line] the place of its question among those asked
    confidence: Array  # [line] of that link


def find_answers(index: Index, keys: Array, most: int | None = None) -> Answers:
    """The answers to these messages; if there are too many, those to the first ones."""
    numbers, question = index.answers(keys)
    kept = question.argsort(kind="stable")[:most]
    kept = kept[numbers[kept].argsort()]
    lines = index.lines(numbers[kept])
    return Answers(numbers[kept], Terms(lines, index), question[kept], lines.about["confidence"] / 100)


def mutual_information(terms: Terms, weights: Array, brain_size: int, smoothing: float) -> tuple[Array, Array]:
    """Equation 7 for each term of some answers, given what their questions share; and the term's weighted count."""
    line, term = terms.bags
    counts = np.bincount(term, weights[line], len(terms.stems))
    by_chance = weights.sum() * terms.frequency / max(brain_size, 1)
    return np.log2((counts + smoothing) / (by_chance + smoothing)), counts


def openings_after(index: Index, stem: int) -> Weights:
    """How answers open when their question opens with this stem: each first word's share."""
    questions = np.sort(index.postings(np.array([stem]), 1500)[0])
    answers = np.sort(index.answers(index.about(questions[index.openings(questions) == stem], "key"))[0])
    return Weights.summed(index.openings(answers), np.full(len(answers), 1 / (len(answers) + 10)))


def associations(index: Index, word: str, limit: int, blocklist: Blocklist) -> list[Association]:
    """The words that best answer a word, or all the words of a phrase."""
    asked = encode([word], index.language)
    stems = asked.stems[asked.form > 0]
    if not len(stems):
        return []
    questions = index.holding(stems)[-_QUESTIONS:]
    answers = find_answers(index, index.about(questions, "key"))
    terms = answers.terms
    bits, _ = mutual_information(terms, answers.confidence, index.size, _SMOOTHING)
    counts = np.bincount(terms.bags[1], minlength=len(bits))
    bits[terms.of_form[unsayable(index, terms) | (terms.lines.forms.traits & Trait.WORD.value == 0)]] = 0
    found = (
        Association(fold(terms.spell(term)), float(bits[term]), int(counts[term]))
        for term in best(bits, 2 * limit)
        if bits[term] > 0
    )
    return [each for each in found if not blocklist.matches(each.word)][:limit]
