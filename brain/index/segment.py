"""An immutable piece of the index: some Lines, and the sorted tables that make them searchable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.answer_svd import AnswerSvd, factorise
from brain.index.arrays import Array, distinct, firsts, locate, spans
from brain.index.encoder import name_hash
from brain.index.languages import Languages, find_languages
from brain.index.lines import Lines
from brain.message import Kind, Mark
from brain.text.tokens import Trait

_WORD_BITS = 21
_SIDE_BITS = 5  # for a distance within a sentence; a longer one is cut to fit
CROWD = 6
WITHHELD = (Mark.PERSONAL, Mark.REACTION)
"""No style may draw on lines with these marks."""
MAX_TOKENS = 1 << _WORD_BITS
"""A segment has fewer tokens than this, so three of its word numbers fit one key, and a merge fits in memory."""


@dataclass(frozen=True, eq=False)
class Tables:
    words: Array  # [word] sorted hashes; word 0 is the boundary
    trigrams: Array  # sorted distinct keys of three word numbers. A range of them counts a pair, or a single word
    trigram_starts: Array  # [trigram + 1] occurrences of all the trigrams before it
    places: Array  # [occurrence] where each of those occurs: its line, and the tokens around it in its sentence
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
    svd: AnswerSvd
    languages: Languages
    first: int
    """With `last`, the store's rows that it stands for. Some of those may be gone."""
    last: int

    @property
    def size(self) -> int:
        return len(self.lines.tokens)

    @cached_property
    def members(self) -> Array:
        """A few of its different members' hashes: enough to tell one or two people from a crowd."""
        authors = self.lines.about["author"][self.lines.of_kind(Kind.MEMBER)]
        return distinct(authors)[:CROWD]

    @cached_property
    def marked(self) -> Array:
        """Its lines whose `to` is a Mark."""
        return np.flatnonzero(has_mark(self.lines.about, *Mark))

    def occurrence_ranges(self, words: Array, grams: Array) -> tuple[Array, Array]:
        """Where each n-gram's occurrences start, and how many. `grams` [gram, 1 to 3] holds places in `words`."""
        numbers = locate(self.tables.words, words)[grams]
        known = np.flatnonzero(numbers.min(axis=1) >= 0)
        starts, ends = np.zeros((2, len(grams)), np.intp)
        starts[known], ends[known] = (self.tables.trigram_starts[side] for side in self._range(numbers[known]))
        return starts, ends - starts

    def occurrences(self, starts: Array, counts: Array) -> tuple[Array, Array, Array]:
        """The line of each, and how many tokens of its sentence come before and after its first word."""
        places, side = self.tables.places[spans(starts, counts)].astype(np.intp), (1 << _SIDE_BITS) - 1
        return places >> 2 * _SIDE_BITS, places >> _SIDE_BITS & side, places & side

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


def has_mark(about: Array, *marks: Mark) -> Array:
    """Whether each of these ABOUT records has one of the marks."""
    return np.isin(about["to"], [name_hash(mark) for mark in marks])


def build_segment(lines: Lines, first: int, last: int) -> Segment:
    about = lines.about
    answers = np.flatnonzero(about["question"])
    answers = answers[about["question"][answers].argsort(kind="stable")]
    members = about[lines.of_kind(Kind.MEMBER)]
    speakers, addressees = distinct(members["speaker"]), members["to"][members["to"] != 0]
    names = distinct(np.concatenate([speakers, addressees]))
    addressed = np.bincount(names.searchsorted(addressees), minlength=len(names))
    stems, posting_starts, postings = _postings(lines)
    svd = factorise(lines, stems, np.diff(posting_starts))  # before the trigrams, which lowers the peak of memory
    languages = find_languages(lines, stems, np.diff(posting_starts))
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
    return Segment(lines, tables, svd, languages, first, last)


def _trigrams(lines: Lines) -> tuple[Array, Array, Array, Array]:
    words, number_of_form = np.unique(lines.forms.words, return_inverse=True)
    numbers = np.append(number_of_form.astype(np.uint32)[lines.tokens >> 1], np.uint32(0))
    keys = numbers[:-2].astype(np.int64)
    keys <<= _WORD_BITS
    keys |= numbers[1:-1]
    keys <<= _WORD_BITS
    keys |= numbers[2:] * (numbers[1:-1] != 0)  # no n-gram reaches into the next message
    del numbers
    places = _places(lines)
    own = lines.of_kind(Kind.BOT) | has_mark(lines.about, *WITHHELD)
    if own.any():  # the bot does not learn its language from itself
        kept = (~own).repeat(np.diff(lines.starts))
        keys, places = keys[kept], places[kept]
    places = places[keys.argsort()]
    keys.sort()
    first = firsts(keys)
    trigrams, starts = keys[first], np.append(np.flatnonzero(first), len(keys)).astype(np.uint32)
    # A second sort puts each trigram's places in order, which is far quicker than a stable first one.
    np.cumsum(first, out=keys)
    keys <<= 32
    keys |= places
    keys.sort()
    return words, trigrams, starts, keys.astype(np.uint32)


def _places(lines: Lines) -> Array:
    tokens = lines.tokens[:-1]
    edges = np.flatnonzero((lines.forms.traits & Trait.STOP.value > 0)[tokens >> 1] | (tokens == 0))
    lengths = np.diff(edges, append=len(tokens))
    before = np.arange(-1, len(tokens) - 1, dtype=np.int32) - edges.astype(np.int32).repeat(lengths)
    after = lengths.astype(np.int32).repeat(lengths) - before - 2
    places = np.arange(len(lines), dtype=np.int32).repeat(np.diff(lines.starts))
    for side in (before, after):
        places <<= _SIDE_BITS
        places |= side.clip(0, (1 << _SIDE_BITS) - 1)
    return places


def _postings(lines: Lines) -> tuple[Array, Array, Array]:
    stems, number_of_form = np.unique(lines.forms.stems, return_inverse=True)
    keys = (number_of_form << 32)[lines.tokens[:-1] >> 1]
    keys |= np.arange(len(lines), dtype=np.uint32).repeat(np.diff(lines.starts))
    keys.sort()
    keys = keys[len(lines) :]  # the boundaries sort first
    keys = keys[firsts(keys)]
    starts = keys.searchsorted(np.arange(len(stems) + 1) << 32)
    return stems, starts.astype(np.uint32), keys.astype(np.uint32)
