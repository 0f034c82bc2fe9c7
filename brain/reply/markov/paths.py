"""Candidate replies as paths: sequences of positions in a neighbourhood's lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from brain.index.arrays import Array, distinct, numbered, offsets, runs, spans, where
from brain.index.lines import ABOUT, Lines
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.guards.copies import quotes
from brain.text.tokens import Trait

BREAK = 0
"""In a path: one sentence ends here and another begins. Position 0 is always a boundary."""
MAX_TOKENS = 45
_LONGEST_CONTEXT = 6
_SHORTEST_NEW = 5  # words in a clause. A shorter one has mostly been said before, wherever its words came from


@dataclass(frozen=True, eq=False)
class Joins:
    """The places where paths leave one message for another."""

    at: Array  # [join] the place in `Paths.positions` of the first token after it
    path: Array  # [join]
    shared: Array  # [join] how many tokens before it the two messages have in common


@dataclass(frozen=True, eq=False)
class Paths:
    """Many paths, laid out as Lines are: path n is `positions[starts[n] + 1 : starts[n + 1]]`, between two BREAKs."""

    near: Neighbourhood
    positions: Array
    starts: Array

    @staticmethod
    def of(near: Neighbourhood, paths: Iterable[Sequence[int]]) -> "Paths":
        listed = list(paths)
        return _laid_out(near, np.fromiter(chain(*listed), np.intp), np.array([*map(len, listed)], np.intp))

    @staticmethod
    def of_runs(near: Neighbourhood, starts: Array, lengths: Array) -> "Paths":
        """From [path, run] tables of runs of positions, in reading order."""
        return _laid_out(near, spans(starts.ravel(), lengths.ravel()), lengths.sum(axis=1))

    @staticmethod
    def of_stretches(near: Neighbourhood, firsts: Array, lasts: Array) -> "Paths":
        """Paths that stay in one message each, both ends included."""
        lengths = lasts - firsts + 2  # each with the position before it, where its BREAK goes
        positions, starts = np.concatenate((spans(firsts - 1, lengths), [BREAK])), offsets(lengths)
        positions[starts] = BREAK
        return Paths(near, positions, starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, number: int) -> Array:
        return self.positions[self.starts[number] + 1 : self.starts[number + 1]]

    def __add__(self, other: "Paths") -> "Paths":
        positions = np.append(self.positions[:-1], other.positions)
        return Paths(self.near, positions, np.append(self.starts[:-1], other.starts + self.starts[-1]))

    def take(self, numbers: Array) -> "Paths":
        positions, lengths = runs(self.positions, self.starts, numbers)
        return Paths(self.near, np.concatenate((positions, [BREAK])), offsets(lengths))

    @cached_property
    def lines(self) -> Lines:
        """What the paths say, one line each."""
        source = self.near.lines
        return Lines(source.forms, source.tokens[self.positions], self.starts, np.zeros(len(self), ABOUT))

    @property
    def first_lines(self) -> Array:
        """The line of the neighbourhood in which each path starts."""
        return self.near.lines.line[self.positions[self.starts[:-1] + 1]]

    def total(self, values: Array) -> Array:
        """For each path, the sum of a value for each of `positions`."""
        return np.add.reduceat(values[:-1], self.starts[:-1], dtype=float) if len(self) else np.empty(0)

    @cached_property
    def joins(self) -> Joins:
        positions, words = self.positions, self.near.lines.words
        at = where((positions[1:] != positions[:-1] + 1) & (positions[:-1] != BREAK) & (positions[1:] != BREAK)) + 1
        back = np.arange(1, _LONGEST_CONTEXT + 1)[:, None]
        said = self.lines.words.take(at - back, mode="clip")
        alike = (said == words.take(positions[at] - back, mode="clip")) & (said != 0)
        return Joins(at, self.lines.line[at], np.logical_and.accumulate(alike).sum(axis=0))

    @cached_property
    def new(self) -> Array:
        """Whether each path has a clause of some length that is in neither of the messages that it joins."""
        lines, joins = self.lines, self.joins
        breaks = (lines.traits & (Trait.STOP | Trait.PAUSE).value > 0) | (lines.form == 0)
        clause = breaks.cumsum()
        inside = ~breaks[joins.at] & (clause[joins.at - joins.shared - 1] == clause[joins.at])
        inside &= ~breaks[joins.at - joins.shared - 1]
        long = np.bincount(clause, lines.sizes)[clause[joins.at]] >= _SHORTEST_NEW
        return np.bincount(joins.path[inside & long], minlength=len(self)) > 0

    def where(self, chosen: Array) -> "Paths":
        return self.take(where(chosen))

    def new_first(self) -> Iterator["Paths"]:
        """The new sentences; then those that at least join two messages; then all."""
        yield self.where(self.new)
        yield self.take(distinct(self.joins.path))
        yield self

    def allowed(self) -> "Paths":
        """Each wording once, in order, less those that are too long, hold an unsayable word or quote a member."""
        lines, places = self.lines, np.arange(len(self))
        first, wording = numbered(lines.fingerprints)
        np.minimum.at(first, wording, places)
        fit = (first[wording] == places) & (lines.lengths <= MAX_TOKENS + 1) & (self.total(lines.is_word) > 0)
        paths = self.where(fit & (self.total(~self.near.sayable[self.positions]) == 0))
        return paths.where(~quotes(paths.lines, self.near.private))

    def sources(self, number: int) -> tuple[int, ...]:
        """The keys of the messages that a path runs through."""
        lines, path = self.near.lines, self[number]
        return tuple(dict.fromkeys(lines.about["key"][lines.line[path[path != BREAK]]].tolist()))


def _laid_out(near: Neighbourhood, steps: Array, lengths: Array) -> Paths:
    """A jump that changed no word is no join, so each path stays in a message for as long as that says the same."""
    starts, words = offsets(lengths + 1), near.lines.words
    positions = np.zeros(starts[-1] + 1, np.intp)
    positions[spans(starts[:-1] + 1, lengths)] = steps
    at = where((positions[1:] != positions[:-1] + 1) & (positions[:-1] != BREAK)) + 1
    while len(at):
        onward = positions[at - 1] + 1
        at = at[(positions[at] != BREAK) & (positions[at] != onward) & (words[onward] == words[positions[at]])]
        positions[at] = positions[at - 1] + 1
        at += 1
    return Paths(near, positions, starts)
