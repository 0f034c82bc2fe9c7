"""The copy rule: no six words in a row that only one member has said.

What two people have said is common speech, and scripts and prose may be quoted. This is the "max order" constraint of
Papadopoulos, Roy and Pachet (AAAI 2014), counted by author. Case and punctuation make no difference.
"""

import numpy as np

from brain.index.arrays import Array, distinct, locate
from brain.index.index import Index
from brain.index.lines import Lines
from brain.message import Kind

COPY_WORDS = 6
_ALMOST = COPY_WORDS - 0.01  # sizes are fractions in a script without spaces
_MIX = 1_000_003


def quotes(replies: Lines, learned: Lines) -> Array:
    """For each reply, whether it breaks the rule as far as these learned lines show."""
    keys, starts, _ = _runs(learned)
    line = learned.line[starts]
    spoken = learned.of_kind(Kind.MEMBER)[line]
    said, first, which = np.unique(keys[spoken], return_index=True, return_inverse=True)
    authors = learned.about["author"][line[spoken]]
    common = np.append(said[which[authors != authors[first][which]]], keys[learned.of_kind(Kind.SCRIPT)[line]])
    keys, starts, _ = _runs(replies)
    private = (locate(said, keys) >= 0) & (locate(distinct(common), keys) < 0)
    return np.bincount(replies.line[starts[private]], minlength=len(replies)) > 0


def suspects(index: Index, reply: Lines) -> Lines:
    """Every learned line that could hold one of the reply's runs, so that `quotes` has the last word."""
    _, firsts, lasts = _runs(reply)
    runs = (reply.stems[run][reply.sizes[run] > 0] for run in map(slice, firsts, lasts + 1))
    return index.lines(distinct(np.concatenate([firsts[:0], *(index.holding(distinct(run)) for run in runs)])))


def _runs(lines: Lines) -> tuple[Array, Array, Array]:
    """A hash of each run of six words within a line, and its first and last positions.

    A token such as `apt-get` is two words, so the shortest run from a token and the shortest up to one can differ.
    """
    at = np.flatnonzero(lines.sizes)
    totals, places = np.append(0, lines.sizes[at].cumsum()), np.arange(len(at))
    ends = totals.searchsorted(totals[:-1] + _ALMOST)
    starts = totals.searchsorted(totals[1:] - _ALMOST) - 1
    other = ends[starts] != places + 1
    starts, ends = np.append(places, starts[other]), np.append(ends, places[other] + 1)
    whole = (starts >= 0) & (ends <= len(at))
    starts, ends = starts[whole], ends[whole]
    whole = lines.line[at[starts]] == lines.line[at[ends - 1]]
    starts, ends = starts[whole], ends[whole]
    keys, words = np.zeros(len(starts), np.int64), lines.words[at]
    for step in range((ends - starts).max(initial=0)):
        keys = np.where(starts + step < ends, keys * _MIX + words.take(starts + step, mode="clip"), keys)
    return keys, at[starts], at[ends - 1]
