"""An immutable piece of the index: some Lines, and the sorted tables that make them searchable."""

from dataclasses import dataclass

import numpy as np

from brain.index.answer_svd import AnswerSvd, factorise
from brain.index.arrays import Array, distinct, firsts, locate, spans
from brain.index.lines import Lines
from brain.message import KINDS, Kind

_WORD_BITS = 21
MAX_TOKENS = 1 << _WORD_BITS
"""A segment has fewer tokens than this, so three of its word numbers fit one key, and a merge fits in memory."""


@dataclass(frozen=True, eq=False)
class Tables:
    words: Array  # [word] sorted hashes; word 0 is the boundary
    trigrams: Array  # sorted distinct keys of three word numbers. A range of them counts a pair, or a single word
    trigram_starts: Array  # [trigram + 1] occurrences of all the trigrams before it
    stems: Array  # [stem] sorted hashes
    posting_starts: Array  # [stem + 1] into `postings`
    postings: Array  # the lines that hold each stem, in order
    questions: Array  # sorted keys of answered messages, one for each answer
    answers: Array  # the line of that answer
    names: Array  # sorted hashes of the names that members have, or addressed someone by
    name_uses: Array  # [name] twice the times that it was used to address, plus 1 if a member has it


@dataclass(frozen=True, eq=False)
class Segment:
    """The lines of a range of rows, with their search tables."""

    lines: Lines
    tables: Tables
    factors: AnswerSvd
    first: int
    """With `last`, the store's rows that it stands for. Some of those may be gone."""
    last: int

    @property
    def size(self) -> int:
        return len(self.lines.tokens)

    def count(self, words: Array, grams: Array) -> Array:
        """How often each n-gram occurs. `grams` [gram, 1 to 3] holds places in `words`, which holds hashes."""
        numbers = locate(self.tables.words, words)[grams]
        known = np.flatnonzero(numbers.min(axis=1) >= 0)
        low, high = self._range(numbers[known])
        counts = np.zeros(len(grams), np.intp)
        counts[known] = self.tables.trigram_starts[high] - self.tables.trigram_starts[low]
        return counts

    def successors(self, word: int) -> tuple[Array, Array]:
        """The words that follow a word, and how often. A word may come more than once."""
        number = locate(self.tables.words, np.array([word]))
        (low,), (high,) = self._range(number[:, None]) if number[0] >= 0 else ((0,), (0,))
        following = self.tables.trigrams[low:high] >> _WORD_BITS & MAX_TOKENS - 1
        return self.tables.words[following], np.diff(self.tables.trigram_starts[low : high + 1])

    def posting_ranges(self, stems: Array) -> tuple[Array, Array]:
        """Where each stem's postings start, and how many there are."""
        places = locate(self.tables.stems, stems)
        starts = self.tables.posting_starts[places].astype(np.intp)
        return starts, (self.tables.posting_starts[places + 1] - starts) * (places >= 0)

    def answering(self, keys: Array) -> tuple[Array, Array]:
        """The lines that answer these messages, and for each the place of its question in `keys`."""
        low = self.tables.questions.searchsorted(keys)
        counts = self.tables.questions.searchsorted(keys, side="right") - low
        return self.tables.answers[spans(low, counts)], np.arange(len(keys)).repeat(counts)

    def _range(self, numbers: Array) -> tuple[Array, Array]:
        keys = np.zeros(len(numbers), np.int64)
        for column in numbers.T:
            keys = keys << _WORD_BITS | column
        free = _WORD_BITS * (3 - numbers.shape[1])
        keys <<= free
        return self.tables.trigrams.searchsorted(keys), self.tables.trigrams.searchsorted(keys + (1 << free))


def build_segment(lines: Lines, first: int, last: int) -> Segment:
    about = lines.about
    answers = np.flatnonzero(about["question"])
    answers = answers[about["question"][answers].argsort(kind="stable")]
    members = about[about["kind"] == KINDS.index(Kind.MEMBER)]
    speakers, addressees = distinct(members["speaker"]), members["to"][members["to"] != 0]
    names = distinct(np.concatenate([speakers, addressees]))
    addressed = np.bincount(names.searchsorted(addressees), minlength=len(names))
    stems, posting_starts, postings = _postings(lines)
    factors = factorise(lines, stems, np.diff(posting_starts))  # before the trigrams, which lowers the peak of memory
    tables = Tables(
        *_trigrams(lines),
        stems,
        posting_starts,
        postings,
        questions=about["question"][answers],
        answers=answers.astype(np.uint32),
        names=names,
        name_uses=(2 * addressed + (locate(speakers, names) >= 0)).astype(np.uint32),
    )
    return Segment(lines, tables, factors, first, last)


def _trigrams(lines: Lines) -> tuple[Array, Array, Array]:
    words, number_of_form = np.unique(lines.forms.words, return_inverse=True)
    numbers = np.append(number_of_form.astype(np.uint32)[lines.tokens >> 1], np.uint32(0))
    keys = numbers[:-2].astype(np.int64)
    keys <<= _WORD_BITS
    keys |= numbers[1:-1]
    keys <<= _WORD_BITS
    keys |= numbers[2:] * (numbers[1:-1] != 0)  # no n-gram reaches into the next message
    del numbers
    own = lines.about["kind"] == KINDS.index(Kind.BOT)
    if own.any():  # the bot does not learn its language from itself
        keys = keys[(~own).repeat(np.diff(lines.starts))]
    keys.sort()
    starts = np.flatnonzero(firsts(keys))
    return words, keys[starts], np.concatenate([starts, [len(keys)]], dtype=np.uint32, casting="unsafe")


def _postings(lines: Lines) -> tuple[Array, Array, Array]:
    stems, number_of_form = np.unique(lines.forms.stems, return_inverse=True)
    keys = (number_of_form << 32)[lines.tokens[:-1] >> 1]
    keys |= np.arange(len(lines), dtype=np.uint32).repeat(np.diff(lines.starts))
    keys.sort()
    keys = keys[len(lines) :]  # the boundaries sort first
    keys = keys[firsts(keys)]
    starts = keys.searchsorted(np.arange(len(stems) + 1) << 32)
    return stems, starts.astype(np.uint32), keys.astype(np.uint32)
