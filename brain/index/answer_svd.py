"""A low-rank factoring of the association counts, which lets words that are used alike stand in for each other.

It is canonical correlation between the words of questions and of their answers, by randomized SVD. Each large segment
has its own, made from its own lines, so it is as immutable, and as thoroughly forgotten, as they are.
"""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, best, distinct, locate, offsets, spans, where
from brain.index.lines import Lines
from brain.message import Kind

_STEMS = 2500
_RANK = 32
_FEWEST_PAIRS = 3000
_MOST_PAIRS = 60_000
_LONGEST = 25  # tokens; longer lines cost much and say little about any one word
_SMOOTHING = 50.0
_STOCK_LINES = 12_000
_STOCK_TOKENS = 14
_STEP = 1000  # pairs at a time, so that their arrays stay in the processor's cache


@dataclass(frozen=True, eq=False)
class AnswerSvd:
    """Vectors are stored flat, _RANK numbers each. With too few answers to learn from, every array is empty."""

    stems: Array  # sorted hashes of the commonest stems
    asking: Array  # [stem] its vector in a question. Only cosines matter, so each table is scaled to fill 16 bits
    answering: Array  # [stem] its vector in an answer
    stock: Array  # short lines made of those stems alone, which can be said in many conversations
    stock_vectors: Array  # [stock line] as an answer, of length 127

    @staticmethod
    def empty() -> "AnswerSvd":
        return AnswerSvd(*(np.empty(0, kind) for kind in (np.int64, np.int16, np.int16, np.uint32, np.int8)))

    def question_vector(self, prompt: Lines) -> Array:
        """`prompt` is one line, with no other forms than its own."""
        places = distinct(locate(self.stems, prompt.forms.stems))
        vector = self.asking.reshape(-1, _RANK)[places[places >= 0]].sum(axis=0, dtype=np.float32)
        return vector / (np.sqrt(vector @ vector) + np.float32(1e-12))

    def projections(self, question: Array, stems: Array) -> Array:
        """[2, stem] How far each stem's answer vector goes along the question's, and the square of how far across."""
        places = locate(self.stems, stems)
        known, found = where(places >= 0), np.zeros((2, len(stems)))
        vectors = self.answering.reshape(-1, _RANK).take(places.take(known), axis=0).astype(np.float32)
        found[0, known] = along = vectors @ question
        found[1, known] = np.maximum(np.einsum("ij,ij->i", vectors, vectors) - along**2, 0)
        return found

    def best_stock(self, question: Array, count: int) -> Array:
        vectors, fits = self.stock_vectors.reshape(-1, _RANK), np.empty(len(self.stock), np.float32)
        for at in range(0, len(fits), 2 * _STEP):  # as floats, all at once would not fit the processor's cache
            fits[at : at + 2 * _STEP] = vectors[at : at + 2 * _STEP].astype(np.float32) @ question
        return self.stock[best(fits, count)]


def fit(along: Array, across: Array) -> Array:
    """The cosine between lines and the kind of answer that a question gets, from their summed `projections`.

    It takes the words' ways across the question to be unrelated, which spares adding up whole vectors.
    """
    return along / np.sqrt(along**2 + across + 1e-24)


def factorise(lines: Lines, stems: Array, frequency: Array) -> AnswerSvd:
    """`stems` are those of the lines, sorted, and `frequency` is how many lines hold each."""
    questions, answers, confidence = _pairs(lines) if len(lines) > _FEWEST_PAIRS else (stems[:0],) * 3
    if len(answers) < _FEWEST_PAIRS:
        return AnswerSvd.empty()
    common = np.sort(best(frequency, _STEMS))
    stems = stems[common[frequency[common] >= 3]]
    of_form = locate(stems, lines.forms.stems)
    counts = np.zeros(len(stems) ** 2, np.float32)
    for at in range(0, len(answers), _STEP):
        step = slice(at, at + _STEP)
        asked, said = _bags(lines, of_form, questions[step]), _bags(lines, of_form, answers[step])
        _count(counts, len(stems), asked, said, confidence[step])
    asking, answering = _decompose(counts.reshape(len(stems), -1))
    del counts

    lengths = lines.starts[answers + 1] - lines.starts[answers] - 1
    stock = answers[(lengths <= _STOCK_TOKENS) & (lengths > 1)]
    term, sizes = _bags(lines, of_form, stock)
    unusual = np.logical_or.reduceat(lines.per_token((of_form < 0) & (lines.forms.stems != 0)), lines.starts[:-1])
    usual = np.flatnonzero(~unusual[stock])
    wordings = np.append(0, stems[term].cumsum())[offsets(sizes)]
    usual = usual[np.sort(np.unique(np.diff(wordings)[usual], return_index=True)[1])][:_STOCK_LINES]  # each only once
    vectors = _unit_sums(answering, term[spans(offsets(sizes)[usual], sizes[usual])], sizes[usual])
    stock_vectors = np.rint(127 * vectors).astype(np.int8)
    return AnswerSvd(stems, asking.ravel(), answering.ravel(), stock[usual].astype(np.uint32), stock_vectors.ravel())


def _pairs(lines: Lines) -> tuple[Array, Array, Array]:
    """Questions, their answers, and how sure each link is: the surest first."""
    keys, lengths = lines.about["key"], np.diff(lines.starts)
    order = keys.argsort()
    places = locate(keys[order], lines.about["question"])
    answers = np.flatnonzero((places >= 0) & (lengths <= _LONGEST) & (lengths[order[places]] <= _LONGEST))
    authors, spoken = lines.people, lines.of_kind(Kind.MEMBER)
    if len(distinct(authors[spoken])) > 1:  # a reply to oneself is no answer, unless there is nobody else
        answers = answers[~spoken[answers] | (authors[answers] != authors[order[places[answers]]])]
    answers = answers[best(lines.about["confidence"][answers], _MOST_PAIRS)]
    return order[places[answers]], answers, lines.about["confidence"][answers] / 100


def _bags(lines: Lines, of_form: Array, chosen: Array) -> tuple[Array, Array]:
    """The different terms of each chosen line, one line after another, and how many each line has."""
    terms, line = lines.bags(of_form, chosen)
    return terms, np.bincount(line, minlength=len(chosen))


def _count(counts: Array, width: int, asked: tuple[Array, Array], said: tuple[Array, Array], weights: Array) -> None:
    """Add every pairing of a question's term with a term of its answer."""
    (asked_terms, asked_sizes), (said_terms, said_sizes) = asked, said
    repeats = said_sizes.repeat(asked_sizes)
    partners = said_terms[spans(offsets(said_sizes)[:-1].repeat(asked_sizes), repeats)]
    pairings = asked_sizes * said_sizes
    shares = (weights / np.sqrt(np.maximum(pairings, 1))).astype(np.float32)
    np.add.at(counts, (asked_terms * width).repeat(repeats) + partners, shares.repeat(pairings))


def _decompose(counts: Array) -> tuple[Array, Array]:
    rows, columns = (1 / np.sqrt(counts.sum(axis=axis) + np.float32(_SMOOTHING)) for axis in (1, 0))
    counts *= rows[:, None]
    counts *= columns
    basis = np.random.default_rng(0).standard_normal((len(counts), _RANK + 8), np.float32)  # seeded: it is a cache
    for _ in range(3):
        basis = np.linalg.qr(counts @ (counts.T @ basis))[0]
    left, strengths, right = np.linalg.svd(basis.T @ counts, full_matrices=False)
    kept = slice(1, _RANK + 1)  # the first says only how common each word is
    sides = ((basis @ left)[:, kept] * rows[:, None], right[kept].T * columns[:, None])
    asking, answering = (np.pad(side * strengths[kept], ((0, 0), (0, _RANK - side.shape[1]))) for side in sides)
    return _in_16_bits(asking), _in_16_bits(answering)


def _in_16_bits(vectors: Array) -> Array:
    return np.rint(vectors / np.abs(vectors).max(initial=1e-30) * 32767).astype(np.int16)


def _unit_sums(table: Array, terms: Array, sizes: Array) -> Array:
    sums = np.zeros((len(sizes), _RANK), np.float32)
    if len(terms):
        sums[sizes > 0] = np.add.reduceat(table[terms].astype(np.float32), offsets(sizes)[:-1][sizes > 0])
    return sums / (np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-12))
