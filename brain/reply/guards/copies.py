"""The copy rule: no six words in a row that only one member has said.

What two people have said is common speech, and scripts and prose may be quoted. This is the "max order" constraint of
Papadopoulos, Roy and Pachet (AAAI 2014), counted by author. Case and punctuation make no difference.

A guess is no evidence of common speech, so a line does not count if it was told to the bot, or answers a line with
the same run, or asks what the other one stated.
"""

from typing import NamedTuple

import numpy as np

from brain.index.arrays import Array, among, copies, distinct, numbered, offsets, range_sums, where
from brain.index.encoder import no_lines
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.index.terms import Terms
from brain.message import Kind, Mark
from brain.text.tokens import WHOLE_WORD

COPY_WORDS = 6
_RUN_SIZE = COPY_WORDS - 0.01  # sizes are fractions in a script without spaces
_BASES = (0x2545F4914F6CDD1D, 0x59071D96D81ECD35)  # their product is 1 in 64 bits
_FEWEST_SEARCHED = 3


class Runs(NamedTuple):
    """Runs of six words within a line, in order."""

    keys: Array  # hashes
    firsts: Array  # the positions of the tokens in which they start
    lasts: Array  # and end


def private_runs(learned: Lines) -> Runs:
    """The runs that may not be said, as far as these learned lines show."""
    runs = _runs(learned)
    line = learned.line.take(runs.firsts)
    spoken = where(learned.of_kind(Kind.MEMBER).take(line))
    said, scripted = runs.keys.take(spoken), runs.keys.compress(learned.of_kind(Kind.SCRIPT).take(line))
    common = distinct(np.concatenate((_shared(said, learned, line.take(spoken)), scripted)))
    private = spoken.compress(~among(common, said))
    return Runs(*(each.take(private) for each in runs))


def quotes(replies: Lines, learned: Lines | Runs) -> Array:
    """For each reply, whether it breaks the rule as far as some learned lines, or their `private_runs`, show."""
    private = learned if isinstance(learned, Runs) else private_runs(learned)
    keys, firsts, _ = _runs(replies)
    found = np.zeros(len(replies), bool)
    found[replies.line.take(firsts.compress(among(np.sort(private.keys), keys)))] = True
    return found


def suspects(index: Index, reply: Lines) -> Lines:
    """The learned lines that could hold one of the reply's runs, so that `quotes` has the last word."""
    if reply.sizes.sum() < _RUN_SIZE:
        return no_lines()
    _, firsts, lasts = _runs(reply)
    simple = reply.is_word & ~reply.forms.compound[reply.form]
    found = [firsts[:0]]
    for run in map(slice, firsts, lasts + 1):
        # Someone else may have typed `don't` or `long-term` another way, so the search is by the other words.
        searched = simple[run] if simple[run].sum() >= _FEWEST_SEARCHED else reply.sizes[run] > 0
        found.append(index.holding(distinct(reply.stems[run][searched])))
    return index.lines(distinct(np.concatenate(found)))


def lone_words(index: Index, terms: Terms) -> Array:
    """For each term, whether only one member's long lines hold it. A list of those would be the message, shuffled."""
    lines, (line, term) = terms.lines, terms.bags
    if not index.has_bystanders:
        return np.zeros(len(terms.stems), bool)
    long = lines.of_kind(Kind.MEMBER) & (np.bincount(lines.line, lines.sizes, len(lines))[: len(lines)] >= COPY_WORDS)
    authors = np.bincount(distinct(term.astype(np.int64) << 32 | lines.people[line]) >> 32, None, len(terms.stems))
    return (authors == 1) & (np.bincount(term, ~long[line], len(terms.stems)) == 0)


def _shared(runs: Array, lines: Lines, line: Array) -> Array:
    """The runs that two members have said of their own accord, given the line of each."""
    if not len(repeated := where(copies(runs) > 1)):
        return runs[:0]
    runs, about, asks = runs[repeated], lines.about[line[repeated]], lines.asks[line[repeated]]
    counts = ~has_mark(about, Mark.TOLD) & ~among(distinct(about["key"] ^ runs), about["question"] ^ runs)
    runs, authors = runs[counts], lines.people[line[repeated]][counts]
    first, which = numbered(runs + asks[counts])
    return runs[authors != authors[first][which]]


def _runs(lines: Lines) -> Runs:
    words, counts = lines.forms.pieces
    of_token = counts.take(lines.form)
    at = np.arange(len(lines.tokens)).repeat(of_token)
    form, before = lines.form.take(at), offsets(of_token)
    words = words.take(offsets(counts).take(form) + np.arange(len(at)) - before.take(at))
    totals = offsets((lines.forms.sizes / np.maximum(counts, 1) / WHOLE_WORD).take(form))
    reach = totals[:-1] + _RUN_SIZE
    starts = where(reach <= totals.take(before.take(lines.starts[1:])).take(lines.line.take(at)))
    ends = totals.searchsorted(reach.take(starts)) - 1
    # A rolling hash: each word is weighed by a power for its place, and the power of a run's start is taken out again.
    powers, inverses = (np.full(len(at), base, np.int64).cumprod() for base in _BASES)
    return Runs(range_sums(words * powers, starts, ends + 1) * inverses.take(starts), at.take(starts), at.take(ends))
