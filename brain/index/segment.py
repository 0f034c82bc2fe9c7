"""An immutable piece of the index: some Lines, and the sorted tables that make them searchable."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from brain.index.answer_svd import AnswerSvd, factorise
from brain.index.arrays import Array, Column, arrays_in, distinct, locate, offsets, runs
from brain.index.encoder import name_hash
from brain.index.hashes import Hashes
from brain.index.languages import Languages, find_languages
from brain.index.lines import Lines
from brain.index.postings import Postings, list_postings
from brain.index.trigrams import MAX_TOKENS, Trigrams, sort_trigrams
from brain.message import Kind, Mark

__all__ = ["CROWD", "MAX_TOKENS", "WITHHELD", "Segment", "Tables", "build_segment", "has_mark"]

CROWD = 6
_COMPARED = 20  # times as many lines as the rarest stem has. For a commoner stem it is quicker to read those lines
WITHHELD = (Mark.PERSONAL, Mark.REACTION)
"""No style may draw on lines with these marks."""


@dataclass(frozen=True, eq=False)
class Tables:
    answer_starts: Column  # [bucket + 1] into `answers`. A key's lowest bits are its bucket
    answers: Column  # the lines that answer a message, by the bucket of its key
    names: Array  # sorted hashes of the names that members have, or addressed someone by
    name_uses: Array  # [name] twice the times that it was used to address, plus 1 if a member has it


@dataclass(frozen=True, eq=False)
class Segment:
    """The lines of a range of rows, with their search tables."""

    lines: Lines
    trigrams: Trigrams
    postings: Postings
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
    def memory(self) -> int:
        """The bytes of its arrays, mapped or not."""
        return sum(array.nbytes for array in arrays_in(self))

    @cached_property
    def authors(self) -> Array:
        """The different hashes of the members who speak in it, sorted."""
        return distinct(self.lines.about["author"][self.lines.of_kind(Kind.MEMBER)])

    @cached_property
    def members(self) -> Array:
        """A few of them, as `Lines.people`: enough to tell one or two people from a crowd."""
        return distinct(self.lines.people[self.lines.of_kind(Kind.MEMBER)])[:CROWD]

    @cached_property
    def marked(self) -> Array:
        """Its lines whose `to` is a Mark."""
        return np.flatnonzero(has_mark(self.lines.about, *Mark))

    @cached_property
    def marked_about(self) -> Array:
        return self.lines.about.take(self.marked)

    def name_uses(self, names: Array) -> Array:
        """The entry of `tables.name_uses` for each name, or 0."""
        if not len(self.tables.names):
            return np.zeros(len(names), np.uint32)
        held, places = self._names.find(names)
        return self.tables.name_uses.take(places) * held

    @cached_property
    def _names(self) -> Hashes:
        return Hashes(self.tables.names)

    def frequency(self, stems: Array) -> Array:
        """How many of its lines hold each stem."""
        return self.postings.find(stems)[1]

    def holding(self, stems: Array) -> Array:
        """Its lines that hold all of these stems."""
        terms, counts = self.postings.find(stems)
        if not (fewest := counts.min()):
            return np.empty(0, np.intp)
        compared = counts.argsort()[:3]
        compared = compared.compress(counts.take(compared) <= _COMPARED * fewest)
        lines = self.postings.newest(terms.take(compared), counts.take(compared))
        if others := len(compared) - 1:
            lines = np.sort(lines.astype(np.uint32))
            lines = lines[others:].compress(lines[others:] == lines[:-others]).astype(np.intp)
        if len(lines) and len(compared) < len(stems):
            tokens, lengths = runs(self.lines.tokens, self.lines.starts, lines)
            stems = distinct(stems)
            places = locate(stems, self.lines.forms.stems.take(tokens >> 1))
            held = distinct(((np.arange(len(lines)) << 32).repeat(lengths) | places).compress(places >= 0))
            lines = lines.compress(np.bincount(held >> 32) == len(stems))
        return lines

    def answering(self, keys: Array) -> tuple[Array, Array]:
        """The lines that answer these messages, and for each the place of its question in `keys`."""
        starts = self.tables.answer_starts
        lines, counts = runs(self.tables.answers, starts, keys & len(starts) - 2)
        lines = lines.astype(np.intp, copy=False)
        asked = np.arange(len(keys)).repeat(counts)
        true = self.lines.about["question"][lines] == keys.take(asked)
        return lines.compress(true), asked.compress(true)


def has_mark(about: Array, *marks: Mark) -> Array:
    """Whether each of these ABOUT records has one of the marks."""
    return np.logical_or.reduce(np.asarray(about["to"]) == _hashes(marks))


@cache
def _hashes(marks: tuple[Mark, ...]) -> Array:
    return np.array([name_hash(mark) for mark in marks], np.uint32)[:, None]


def build_segment(lines: Lines, first: int, last: int, spare: Executor | None = None) -> Segment:
    """With a `spare` thread it is done sooner, in 30 MB more."""
    about = lines.about
    answers = np.flatnonzero(about["question"])
    buckets = 1 << min(len(answers).bit_length(), 16)
    bucket = (about["question"][answers] & buckets - 1).astype(np.uint16)  # which numpy sorts in linear time
    members = about.compress(lines.of_kind(Kind.MEMBER))
    speakers, addressees = distinct(members["speaker"]), members["to"][members["to"] != 0]
    names = distinct(np.concatenate([speakers, addressees]))
    addressed = np.bincount(names.searchsorted(addressees), minlength=len(names))
    postings = list_postings(lines)
    terms = lines, postings.stems, postings.counts
    svd = spare.submit(factorise, *terms) if spare else factorise(*terms)  # before the trigrams, for a lower peak
    languages = find_languages(*terms)
    tables = Tables(
        answer_starts=offsets(np.bincount(bucket, minlength=buckets)).astype(np.uint32),
        answers=answers.take(bucket.argsort(kind="stable")).astype(np.uint32),
        names=names,
        name_uses=(2 * addressed + (locate(speakers, names) >= 0)).astype(np.uint32),
    )
    # The bot does not learn its language from itself.
    trigrams = sort_trigrams(lines, lines.of_kind(Kind.BOT) | has_mark(about, *WITHHELD))
    svd = svd.result() if isinstance(svd, Future) else svd
    return Segment(lines, trigrams, postings, tables, svd, languages, first, last)
