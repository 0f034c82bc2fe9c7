"""Agglutination (Hutchens, section 5.3.1): the most correlated neighbours become one symbol, again and again.

A text is an array of symbol ids in which 0 is a break that nothing joins across. It starts and ends with one.
The stop is minimum description length: a pair is joined only if that saves more bits than it takes to spell
out the new symbol. Many pairs are joined in a round, so the work is a few dozen sorts, not one per merge.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.index.arrays import firsts, locate

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

BREAK = 0
ROUND_SHARE = 0.15
"""A round adds this share of the symbols in use. Smaller is nearer to one merge at a time, and slower."""
MAX_ROUNDS = 120


def to_text(lines: Iterable[Iterable[int]]) -> Ints:
    """Lines of symbols as one text, with a break around each."""
    return np.fromiter(chain([BREAK], *(chain(line, [BREAK]) for line in lines)), np.int32)


def pack(left: Ints, right: Ints) -> Ints:
    """One sortable number for each pair."""
    return (left.astype(np.int64) << 32) | right


def unpack(keys: Ints) -> Ints:
    """The pairs again: shape (pairs, 2)."""
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)


def find(table: Ints, wanted: Ints) -> Ints:
    """Where each wanted value stands in an unsorted table of distinct values, or -1."""
    order = np.argsort(table)
    return np.append(order, -1).astype(np.int32)[locate(table[order], wanted)]


def _n_log_n(count: Ints | int) -> Floats:
    return np.asarray(count * np.log2(np.maximum(count, 1)))


def worthwhile_pairs(text: Ints) -> Ints:
    """The pairs whose joining shortens the description of the text, best first."""
    keys = pack(text[:-1], text[1:])
    joinable = (text[:-1] != BREAK) & (text[1:] != BREAK)
    twins = text[:-1] == text[1:]
    joinable &= ~twins | _every_other(twins)
    keys, together = np.unique(keys[joinable], return_counts=True)
    pairs, together = unpack(keys[together > 1]), together[together > 1]

    counts, total = np.bincount(text), len(text)
    left, right = counts[pairs[:, 0]], counts[pairs[:, 1]]
    parts = np.where(
        pairs[:, 0] == pairs[:, 1],
        _n_log_n(left) - _n_log_n(left - 2 * together),
        _n_log_n(left) - _n_log_n(left - together) + _n_log_n(right) - _n_log_n(right - together),
    )
    saved = _n_log_n(total) - _n_log_n(total - together) + _n_log_n(together) - parts
    # The new symbol costs the naming of its two parts, and of its own frequency.
    saved -= np.log2(total / left) + np.log2(total / right) + np.log2(total) / 2
    # Symbols that avoid each other also save bits by this sum, but they make no unit.
    saved[together * total <= left * right] = 0
    best = np.argsort(-saved, kind="stable")[: np.count_nonzero(saved > 0)]
    return pairs[best]


def _every_other(flags: Flags) -> Flags:
    """The first, third, fifth... of each run of true values."""
    places = np.arange(len(flags), dtype=np.int32)
    run_start = np.maximum.accumulate(np.where(flags, 0, places + 1))
    return np.asarray(flags & ((places - run_start) & 1 == 0))


def join(text: Ints, pairs: Ints, first: int) -> tuple[Ints, Ints]:
    """UpWrite: `pairs[i]` becomes the symbol `first + i`, and where two overlap the earlier in the list wins.

    Returns the new text, and where each of its symbols began in the old one.
    """
    found = find(pack(pairs[:, 0], pairs[:, 1]), pack(text[:-1], text[1:]))
    rank = np.where(found < 0, len(pairs), found)
    text, kept = text.copy(), np.ones(len(text), bool)
    while (waiting := rank < len(pairs)).any():
        waiting[1:] &= rank[1:] <= rank[:-1]
        # In `a a a`, which two are joined depends on the first, so all wait for that.
        waiting &= waiting[np.maximum.accumulate(np.arange(len(rank), dtype=np.int32) * firsts(rank))]
        waiting[:-1] &= rank[:-1] <= rank[1:]
        places = np.flatnonzero(_every_other(waiting))
        text[places] = first + rank[places]
        kept[places + 1] = False
        rank[np.clip(np.concatenate([places - 1, places, places + 1]), 0, len(rank) - 1)] = len(pairs)
    return text[kept], np.flatnonzero(kept)


def round_size(text: Ints) -> int:
    return max(1, int(ROUND_SHARE * np.count_nonzero(np.bincount(text))))


def agglutinate(text: Ints, first: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Join until nothing is worth joining. Yields each round's pairs, with what `join` made of them.

    New symbols are numbered from `first`, in the order in which their pairs are yielded.
    """
    for _ in range(MAX_ROUNDS):
        pairs = worthwhile_pairs(text)[: round_size(text)]
        if not len(pairs):
            return
        text, starts = join(text, pairs, first)
        first += len(pairs)
        yield pairs, text, starts
