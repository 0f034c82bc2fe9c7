"""Every segment of a brain as one searchable whole. Immutable, so a reply never sees half a change."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from brain.index.answer_svd import AnswerSvd
from brain.index.arrays import Array, among, best, distinct, locate, offsets, where
from brain.index.encoder import no_lines
from brain.index.languages import Languages
from brain.index.lines import ABOUT, Lines, gather, joined_about
from brain.index.packed import run_lengths
from brain.index.segment import CROWD, WITHHELD, Segment, has_mark
from brain.index.trigrams import ANY
from brain.message import KINDS, Kind, Mark
from brain.text.language import Language
from brain.text.utterances import Utterance, read

_AFFORDABLE_TOKENS = 60_000
_READINGS = 300  # lines, of a few kilobytes each
_TAIL_SHARE = 0.2  # of the largest segment
_LARGE = 100_000  # tokens. From here on the bulk is all in the cache, so a restart does not change it


class Occurrences(NamedTuple):
    """Places where some n-grams occur."""

    lines: Array
    gram: Array  # which of the n-grams
    before: Array  # how many tokens of its sentence come before it
    after: Array  # and after it, not counting the final mark


class Guarded(NamedTuple):
    """What guards lines for a reason which their own records do not show. Each is sorted."""

    near_labels: Array = np.empty(0, np.int64)
    """The keys of lines that stood near a label, such as `password`, whose own line is not here."""
    confided: Array = np.empty(0, np.int64)
    """Of those that a request for secrecy covers, or that go on from a secret."""
    standing: Array = np.empty(0, np.int64)
    """The entries, as in subjects.py, of requests that hold for their authors' later lines."""


class Index:
    """Lines are numbered from 0, oldest first. The numbers hold for this Index alone."""

    def __init__(
        self,
        language: Language,
        segments: Sequence[Segment] = (),
        hidden: Array | None = None,
        withheld: Sequence[Mark] = WITHHELD,
        reading: Callable[[str], Sequence[Utterance]] | None = None,
        guarded: Guarded | None = None,
    ) -> None:
        """`hidden`: sorted rows that were forgotten. No search finds them, while their segments await rewriting.

        Lines with a `withheld` mark are found by `marked` and `told_holding` alone.
        """
        self._withheld = withheld
        self.guarded = guarded or Guarded()
        self.language = language
        self.read = reading or lru_cache(_READINGS)(partial(read, language=language))
        """The sentences in the text of one of its lines. They are kept, and passed on only by `over`."""
        self.segments = tuple(segments)
        self._offsets = offsets(np.array([len(segment.lines) for segment in segments], np.intp))
        self._placed: list[tuple[Segment, int]] = list(zip(segments, self._offsets.tolist(), strict=False))
        self._hidden: Array | None = None  # [line]
        self.hidden_rows: Array = np.empty(0, np.uint32)
        if hidden is not None and len(hidden) and segments:
            rows = np.concatenate([segment.lines.about["row"] for segment in segments])
            places = locate(rows, hidden)
            self.hidden_rows = hidden[places >= 0]
            if len(self.hidden_rows):
                self._hidden = np.zeros(len(rows), bool)
                self._hidden[places[places >= 0]] = True
        self.size = int(self._offsets[-1]) - len(self.hidden_rows)
        self.tokens = sum(segment.size - 1 for segment in segments)
        """Counting one boundary for each line."""

    def over(self, segments: Sequence[Segment], hidden: Array | None = None) -> "Index":
        """The same brain in other segments, or with other rows hidden for a while."""
        hidden = self.hidden_rows if hidden is None else hidden
        return Index(self.language, segments, hidden, self._withheld, self.read, self.guarded)

    def erasing(self, rows: Array) -> "Index":
        """With these rows hidden too. What was `read` leaves memory with the old Index."""
        hidden = distinct(np.concatenate([self.hidden_rows, rows]))
        return Index(self.language, self.segments, hidden, guarded=self.guarded)

    @property
    def bulk(self) -> "Index":
        """All but the small newest segments: they say little of what reads well, yet take as long to search."""
        return self._bulk or self

    @cached_property
    def _bulk(self) -> "Index | None":  # never itself: a cycle would keep its files mapped
        sizes = [segment.size for segment in self.segments]
        if max(sizes, default=0) < _LARGE:
            return None
        kept = max(count for count, size in enumerate(sizes, 1) if size >= _TAIL_SHARE * max(sizes))
        return self.over(self.segments[:kept])

    @property
    def is_vast(self) -> bool:
        """Whether it has more large segments than a reply has time to draw on."""
        return self._bulk is not None and len(self._bulk.segments) > 2

    def focused(self, stems: Array) -> "Index":
        """The newest segments, and the one older segment that has most to say of these stems: selective search."""
        newest = len(self.bulk.segments) - 1
        counts = np.array([segment.frequency(stems) for segment in self.segments])
        merit = np.log1p(counts[:newest]) @ np.log((self.size + 2) / (counts.sum(axis=0) + 1)) ** 2
        return self.over([self.segments[best(merit, 1)[0]], *self.segments[newest:]])

    @cached_property
    def overheard(self) -> "Index":
        """The same lines, less all that the bot was told."""
        return Index(self.language, self.segments, self.hidden_rows, (*WITHHELD, Mark.TOLD), self.read, self.guarded)

    @property
    def usable(self) -> int:
        """How many lines a search can find."""
        return self.size - len(self._withheld_lines)

    @cached_property
    def told(self) -> tuple[Array, Array]:
        """The lines that members told the bot, and their ABOUT records."""
        lines, about = self.marked(Mark.TOLD, Mark.PERSONAL)
        kept = about["kind"] == KINDS.index(Kind.MEMBER)
        return lines[kept], about[kept]

    def told_by(self, author: int) -> tuple[Array, Array]:
        """As `told`, for one author's name hash."""
        lines, about = self.told
        own = where(about["author"] == author)
        return lines.take(own), about.take(own)

    def marked(self, *marks: Mark) -> tuple[Array, Array]:
        """The sorted lines that have one of these marks, and their ABOUT records."""
        lines, about = self._marked
        kept = where(has_mark(about, *marks))
        return lines.take(kept), about.take(kept)

    def told_holding(self, stems: Array) -> tuple[Array, Array]:
        """The places in `told` of the lines that hold each stem, and for each its stem's place in `stems`."""
        numbers = np.arange(len(stems))
        found = [(numbers[:0], numbers[:0])]
        for segment, offset in self._placed:
            if len(segment.marked):
                terms, counts = segment.postings.find(stems)
                counts = np.minimum(counts, len(segment.lines) - segment.marked[0])
                places = locate(self.told[0], segment.postings.newest(terms, counts) + offset)
                found.append((places.compress(places >= 0), numbers.repeat(counts).compress(places >= 0)))
        places, owners = map(np.concatenate, zip(*found, strict=True))
        return places, owners

    def postings(self, stems: Array, limit: int) -> tuple[Array, Array]:
        """Up to `limit` of the newest lines that hold each stem, and for each line its stem's place in `stems`."""
        room, places = np.full(len(stems), limit), np.arange(len(stems))
        found = [(places[:0], places[:0])]
        for segment, offset in reversed(self._placed):
            terms, counts = segment.postings.find(stems)
            if (taken := np.minimum(counts, room)).any():
                room -= taken
                found.append((segment.postings.newest(terms, taken) + offset, places.repeat(taken)))
                if not room.any():
                    break
        lines, owners = self._visible(*map(np.concatenate, zip(*found, strict=True)))
        return lines, owners

    def holding(self, stems: Array) -> Array:
        """Every line that holds all of these stems."""
        found = [segment.holding(stems) + offset for segment, offset in self._placed]
        return self._visible(np.concatenate([np.empty(0, np.intp), *found]))[0]

    def frequency(self, stems: Array) -> Array:
        """How many lines hold each stem."""
        return sum((segment.frequency(stems) for segment in self.segments), np.zeros(len(stems), np.intp))

    def count(self, grams: Array) -> Array:
        """How often each n-gram occurs. `grams` is [gram, 1 to 3] word hashes; 0 is the edge of a message."""
        words = np.ascontiguousarray(grams.T)
        return sum(
            (each.trigrams.ranges(each.lines, words)[1] for each in self.segments), np.zeros(len(grams), np.intp)
        )

    def occurrences(self, grams: Array, limit: Array | int) -> Occurrences:
        """Up to `limit` of the newest of each trigram, in any order. A pair that is commoner than that gets none."""
        words = np.ascontiguousarray(grams.T)
        is_pair = (words[-1] == ANY) | (len(words) == 2)
        room, sought, searched = np.full(len(grams), limit), np.arange(len(grams)), []
        for segment, offset in reversed(self._placed):
            if len(sought):
                starts, counts = segment.trigrams.ranges(segment.lines, words.take(sought, axis=1))
                searched.append((segment, offset, sought, starts + counts, np.minimum(counts, room[sought])))
                room[sought] -= counts
                sought = where(room + is_pair > 0)  # older segments can change nothing for the rest
        # A pair's occurrences are in the order of the word that follows, not of time.
        found, wanted = [(room[:0],) * 4], ~is_pair | (room >= 0)
        for segment, offset, sought, ends, taken in searched:
            taken *= wanted[sought]
            if taken.any():
                lines, before, after = segment.trigrams.occurrences(segment.lines, ends - taken, taken)
                found.append((lines + offset, sought.repeat(taken), before, after))
        lines, gram, before, after = self._visible(*map(np.concatenate, zip(*found, strict=True)))
        return Occurrences(lines, gram, before, after - 2 + is_pair[gram])

    def successors(self, word: int) -> Array:
        """How often each of the words that follow this one does so."""
        found = [segment.trigrams.successors(segment.lines, word) for segment in self.segments]
        if not found:
            return np.empty(0)
        words, counts = map(np.concatenate, zip(*found, strict=True))
        return np.bincount(np.unique(words, return_inverse=True)[1], counts)

    def answers(self, keys: Array) -> tuple[Array, Array]:
        """The lines that answer these messages, and for each the place of its question in `keys`."""
        lines, questions = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
        for segment, offset in self._placed:
            found, asked = segment.answering(keys)
            lines.append(found + offset)
            questions.append(asked)
        found, asked = self._visible(np.concatenate(lines), np.concatenate(questions))
        return found, asked

    @property
    def svd(self) -> AnswerSvd:
        return self._largest[0].svd if self.segments else AnswerSvd.empty()

    @property
    def languages(self) -> Languages:
        return self._largest[0].languages if self.segments else Languages.empty()

    @cached_property
    def members(self) -> int:
        """How many different members have spoken, counting no further than a crowd."""
        return min(len(distinct(np.concatenate([[], *(segment.members for segment in self.segments)]))), CROWD)

    @cached_property
    def has_bystanders(self) -> bool:
        """Whether a third author has spoken, from whom to keep things. People may share a `user@host`."""
        return len(distinct(np.concatenate([[], *(segment.authors[:3] for segment in self.segments)]))) > 2

    def stock_answers(self, question: Array, count: int) -> Array:
        """The short, everyday lines that best fit a question's vector from `svd`."""
        if not question.any():
            return np.empty(0, np.intp)
        segment, offset = self._largest
        lines = segment.svd.best_stock(question, count) + offset
        return self._visible(lines)[0]

    def names(self, names: Array) -> tuple[Array, Array]:
        """For each name hash: how often members addressed someone by it, and whether a member has it."""
        addressed, speaks = np.zeros(len(names), np.intp), np.zeros(len(names), bool)
        for segment in self.segments:
            uses = segment.name_uses(names)
            addressed += uses >> 1
            speaks |= uses & 1 > 0
        return addressed, speaks

    def vocabulary_size(self) -> int:
        return len(distinct(np.concatenate([[0], *(segment.trigrams.words for segment in self.segments)]))) - 1

    def where(self, field: str, value: int) -> Array:
        """The lines whose ABOUT field has this value."""
        found = [where(segment.lines.about[field] == value) + offset for segment, offset in self._placed]
        lines = np.concatenate([np.empty(0, np.intp), *found])
        return self._visible(lines)[0]

    def having(self, field: str, values: Array) -> Array:
        """As `where`, for any of these sorted values."""
        found = [where(among(values, np.asarray(each.lines.about[field]))) + offset for each, offset in self._placed]
        return self._visible(np.concatenate([np.empty(0, np.intp), *found]))[0]

    def lengths(self, lines: Array) -> Array:
        """The number of tokens in each of these sorted lines."""
        found = [run_lengths(each.starts, chosen) for each, chosen in self._split(lines)]
        return np.concatenate(found, dtype=np.intp) - 1

    def affordable(self, lines: Array) -> Array:
        """The places of as many of these sorted lines as a reply has time to read, leaving out the longest."""
        lengths = self.lengths(lines)
        if lengths.sum() <= _AFFORDABLE_TOKENS:
            return np.arange(len(lines))
        order = lengths.argsort(kind="stable")
        return np.sort(order[lengths[order].cumsum() <= _AFFORDABLE_TOKENS])

    def about(self, lines: Array, field: str) -> Array:
        """One ABOUT field of each of these sorted lines."""
        return np.concatenate([each.about[field][chosen] for each, chosen in self._split(lines)])

    def people(self, lines: Array) -> Array:
        """As `Lines.people`, for these sorted lines."""
        return self.about(lines, "person")

    def of_kind(self, lines: Array, kind: Kind) -> Array:
        """Whether each of these sorted lines is of this kind."""
        return self.about(lines, "kind") == KINDS.index(kind)

    def openings(self, lines: Array) -> Array:
        """The stem of the first token of each of these sorted lines."""
        found = [
            each.forms.stems.take(each.forms_at(each.starts.take(chosen) + 1)) for each, chosen in self._split(lines)
        ]
        return np.concatenate(found)

    def lines(self, lines: Array) -> Lines:
        """These sorted lines, with their tokens."""
        return gather(self._split(lines)) if len(lines) else no_lines()

    def spread(self, count: int) -> Array:
        """Up to `count` lines, evenly spaced through the brain."""
        total = int(self._offsets[-1])
        lines = np.arange(min(count, total)) * total // max(min(count, total), 1)
        return self._visible(lines)[0]

    def sample(self, tokens: int) -> Lines:
        """Evenly spaced lines with about this many tokens in all; the whole brain if it has no more."""
        return self.lines(self.spread(-(-int(self._offsets[-1]) * tokens // max(self.tokens, 1))))

    @cached_property
    def _largest(self) -> tuple[Segment, int]:
        """Among those of about the same size, the newest."""
        size = max(segment.size for segment in self.segments)
        return next(each for each in reversed(self._placed) if each[0].size > 0.8 * size)

    def _split(self, lines: Array) -> list[tuple[Lines, Array]]:
        cuts = lines.searchsorted(self._offsets).tolist()
        parts = [
            (segment.lines, lines[low:high] - offset)
            for (segment, offset), low, high in zip(self._placed, cuts, cuts[1:], strict=False)
            if high > low
        ]
        return parts or [(self.segments[-1].lines if self.segments else no_lines(), lines)]

    @cached_property
    def _marked(self) -> tuple[Array, Array]:
        """The lines that have any mark and are not hidden, and their ABOUT records."""
        placed = [(each, offset) for each, offset in self._placed if len(each.marked)]
        if not placed:
            return np.empty(0, np.intp), np.empty(0, ABOUT)
        lines = np.concatenate([each.marked + offset for each, offset in placed])
        about = joined_about([each.marked_about for each, _ in placed])
        return (lines, about) if self._hidden is None else (lines[~self._hidden[lines]], about[~self._hidden[lines]])

    @cached_property
    def _withheld_lines(self) -> Array:
        return self.marked(*self._withheld)[0]

    @cached_property
    def _shown(self) -> Array:
        """Whether a search may find each line."""
        shown = np.ones(self._offsets[-1], bool) if self._hidden is None else ~self._hidden
        shown[self._withheld_lines] = False
        return shown

    def _visible(self, lines: Array, *beside: Array) -> tuple[Array, ...]:
        """These lines, and the arrays that go with them, less the lines that no search may find."""
        if self._hidden is None and not len(self._withheld_lines):
            return lines, *beside
        kept = where(self._shown.take(lines))
        return tuple(each.take(kept) for each in (lines, *beside))
