"""Small numpy idioms that the index and the generators share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges [start, start + length), one after another."""
    lengths = lengths.astype(np.intp, copy=False)
    ends = lengths.cumsum()
    found = (starts.astype(np.intp, copy=False) - ends + lengths).repeat(lengths)
    found += np.arange(len(found))
    return found


def offsets(lengths: Array) -> Array:
    """Where each of these runs starts, and then where the last one ends."""
    found = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=found[1:])
    return found


def range_sums(values: Array, starts: Array, ends: Array) -> Array:
    """The sum of the values in each range [start, end)."""
    sums = np.append(0, values.cumsum())
    return sums[ends] - sums[starts]


def pair_keys(hashes: Array) -> Array:
    """A key for each two neighbours, which tells "a b" from "b a"."""
    return hashes[:-1] * 3 + hashes[1:]


def firsts(ordered: Array) -> Array:
    """True at the first of each run of equal values."""
    found = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=found[1:])
    return found


def distinct(values: Array) -> Array:
    """Sorted, without repeats. Sorting is several times quicker than the hash table in `np.unique`."""
    ordered = np.sort(values)
    return ordered[firsts(ordered)]


def locate(ordered: Array, values: Array) -> Array:
    """Each value's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(np.shape(values), -1)
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def look_up(ordered: Array, table: Array, values: Array) -> Array:
    """The entry of `table` at each value's place in a sorted array, or zero."""
    if not len(ordered):
        return np.zeros(np.shape(values), table.dtype)
    places = locate(ordered, values)
    return table[places] * (places >= 0)


def copies(values: Array) -> Array:
    """For each value, how many times it occurs."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[places]


def ranks(values: Array) -> Array:
    """For each value, how many times it occurred before."""
    order, places = values.argsort(kind="stable"), np.arange(len(values))
    found = np.empty(len(values), np.intp)
    found[order] = places - np.maximum.accumulate(places * firsts(values[order]))
    return found


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first; among equals, the later first."""
    places = np.arange(len(scores))
    if len(scores) > count > 0:
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[scores[places].argsort(kind="stable")[::-1][:count]]


def draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Places drawn with replacement, in proportion to their weights."""
    total = weights.cumsum(dtype=float)
    return total.searchsorted(rng.random(count) * total[-1], side="right")


def shuffled(weights: Array, rng: np.random.Generator) -> Array:
    """Every place, in the order of drawing without replacement by weight."""
    return np.argsort(rng.exponential(size=len(weights)) / np.maximum(weights, 1e-300))
