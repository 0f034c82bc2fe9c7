"""An immutable piece of the index: some Lines, and the sorted tables that make them searchable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.answer_svd import AnswerSvd, factorise
from brain.index.arrays import Array, among, distinct, firsts, locate, spans
from brain.index.encoder import name_hash
from brain.index.languages import Languages, find_languages
from brain.index.lines import Lines
from brain.index.trigrams import MAX_TOKENS, Trigrams, sort_trigrams
from brain.message import Kind, Mark

__all__ = ["CROWD", "MAX_TOKENS", "WITHHELD", "Segment", "Tables", "build_segment", "has_mark"]

CROWD = 6
WITHHELD = (Mark.PERSONAL, Mark.REACTION)
"""No style may draw on lines with these marks."""


@dataclass(frozen=True, eq=False)
class Tables:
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
    trigrams: Trigrams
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

    def posting_ranges(self, stems: Array) -> tuple[Array, Array]:
        """Where each stem's postings start, and how many there are."""
        places = self.tables.stems.searchsorted(stems)
        starts = self.tables.posting_starts.take(places).astype(np.intp)
        counts = self.tables.posting_starts[1:].take(places, mode="clip") - starts
        return starts, counts * (self.tables.stems.take(places, mode="clip") == stems)

    def posted(self, starts: Array, counts: Array) -> Array:
        """The lines in these ranges of postings."""
        return self.tables.postings.take(spans(starts, counts)).astype(np.intp)

    def holding(self, stems: Array) -> Array:
        """Its lines that hold all of these stems."""
        starts, counts = (each.tolist() for each in self.posting_ranges(stems))
        lines, *others = (
            self.tables.postings[at : at + count] for count, at in sorted(zip(counts, starts, strict=True))
        )
        for other in others:
            if not len(lines):
                break
            lines = lines.compress(among(other, lines))
        return lines.astype(np.intp)

    def answering(self, keys: Array) -> tuple[Array, Array]:
        """The lines that answer these messages, and for each the place of its question in `keys`."""
        low = self.tables.questions.searchsorted(keys)
        counts = self.tables.questions.searchsorted(keys, side="right") - low
        return self.tables.answers.take(spans(low, counts)), np.arange(len(keys)).repeat(counts)


def has_mark(about: Array, *marks: Mark) -> Array:
    """Whether each of these ABOUT records has one of the marks."""
    return (about["to"][:, None] == [name_hash(mark) for mark in marks]).any(axis=1)


def build_segment(lines: Lines, first: int, last: int) -> Segment:
    about = lines.about
    answers = np.flatnonzero(about["question"])
    answers = answers[about["question"][answers].argsort(kind="stable")]
    members = about.compress(lines.of_kind(Kind.MEMBER))
    speakers, addressees = distinct(members["speaker"]), members["to"][members["to"] != 0]
    names = distinct(np.concatenate([speakers, addressees]))
    addressed = np.bincount(names.searchsorted(addressees), minlength=len(names))
    stems, posting_starts, postings = _postings(lines)
    svd = factorise(lines, stems, np.diff(posting_starts))  # before the trigrams, which lowers the peak of memory
    languages = find_languages(lines, stems, np.diff(posting_starts))
    tables = Tables(
        stems,
        posting_starts,
        postings,
        questions=about["question"][answers],
        answers=answers.astype(np.uint32),
        names=names,
        name_uses=(2 * addressed + (locate(speakers, names) >= 0)).astype(np.uint32),
    )
    # The bot does not learn its language from itself.
    trigrams = sort_trigrams(lines, lines.of_kind(Kind.BOT) | has_mark(about, *WITHHELD))
    return Segment(lines, trigrams, tables, svd, languages, first, last)


def _postings(lines: Lines) -> tuple[Array, Array, Array]:
    stems, number_of_form = np.unique(lines.forms.stems, return_inverse=True)
    keys = lines.per_token(number_of_form << 32)[:-1]
    keys |= np.arange(len(lines), dtype=np.uint32).repeat(np.diff(lines.starts))
    keys.sort()
    keys = keys[len(lines) :]  # the boundaries sort first
    keys = keys[firsts(keys)]
    starts = keys.searchsorted(np.arange(len(stems) + 1) << 32)
    return stems, starts.astype(np.uint32), keys.astype(np.uint32)
