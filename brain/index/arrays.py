"""Small numpy idioms that the index and the generators share.

A reply makes thousands of calls on small arrays, so these avoid numpy's Python wrappers, which cost more than the work.
"""

from dataclasses import fields, is_dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_ENDS = np.arange(2)[:, None]
_WORTH_SORTING = 500


class Column(Protocol):
    """An array, or one of `packed.py`."""

    def take(self, places: Array, /) -> Array: ...
    def __len__(self) -> int: ...
    def __getitem__(self, chosen: Any, /) -> Any: ...


def arrays_in(part: Any) -> list[Array]:
    """All that a tree of dataclasses and tuples holds, each once."""
    if isinstance(part, np.ndarray):
        return [part]
    if is_dataclass(part):
        part = tuple(getattr(part, field.name) for field in fields(part))
    found = [array for each in part for array in arrays_in(each)] if isinstance(part, tuple) else []
    return list({id(array): array for array in found}.values())


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges [start, start + length), one after another."""
    lengths = lengths.astype(np.intp, copy=False)
    ends = np.add.accumulate(lengths)
    found = (starts.astype(np.intp, copy=False) - ends + lengths).repeat(lengths)
    found += np.arange(len(found))
    return found


def edges(starts: Column, chosen: Array) -> Array:
    """[2, chosen] Where each of the chosen runs starts and ends."""
    return starts.take(chosen + _ENDS).astype(np.intp, copy=False)


def runs(values: Column, starts: Column, chosen: Array) -> tuple[Array, Array]:
    """Of values that are divided at `starts`: the chosen runs, one after another, and how long each is."""
    low, high = edges(starts, chosen)
    lengths = high - low
    return values.take(spans(low, lengths)), lengths


def offsets(lengths: Array) -> Array:
    """Where each of these runs starts, and then where the last one ends. Lengths may be fractions, such as weights."""
    found = np.zeros(len(lengths) + 1, float if lengths.dtype.kind == "f" else np.intp)
    np.add.accumulate(lengths, dtype=found.dtype, out=found[1:])
    return found


def range_sums(values: Array, starts: Array, ends: Array) -> Array:
    """The sum of the values in each range [start, end)."""
    sums = offsets(values)
    return sums[ends] - sums[starts]


def where(chosen: Array) -> Array:
    """The places at which a flat array is true."""
    return chosen.nonzero()[0]


def pack_bits(flags: Array, margin: int = 0) -> Array:
    """As bytes, the lowest bit first. They fill whole words of 64 bits, between two margins of empty bytes."""
    packed = np.packbits(flags, bitorder="little")
    bits = np.zeros(len(packed) + -len(packed) % 8 + 2 * margin, np.uint8)
    bits[margin : margin + len(packed)] = packed
    return bits


def pair_keys(hashes: Array) -> Array:
    """A key for each two neighbours, which tells "a b" from "b a"."""
    return hashes[:-1] * 3 + hashes[1:]


def firsts(ordered: Array) -> Array:
    """True at the first of each run of equal values."""
    found = np.empty(len(ordered), bool)
    found[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=found[1:])
    return found


def distinct(values: Array) -> Array:
    """Sorted, without repeats. Sorting is several times quicker than the hash table in `np.unique`."""
    ordered = values.flatten()
    ordered.sort()
    return ordered.compress(firsts(ordered))


def numbered(values: Array) -> tuple[Array, Array]:
    """The place of one copy of each different value, in sorted order; and which of those each value is."""
    order = values.argsort()
    first = firsts(values.take(order))
    numbers = np.empty(len(values), np.intp)
    numbers[order] = first.cumsum() - 1
    return order.compress(first), numbers


def search(ordered: Array, values: Array, side: Literal["left", "right"] = "left") -> Array:
    """As `searchsorted`. Many values are found in half the time in order, as the processor then foresees each step."""
    if values.ndim > 1 or min(len(ordered), len(values)) < _WORTH_SORTING:
        return ordered.searchsorted(values, side)
    order, places = values.argsort(), np.empty(len(values), np.intp)
    places[order] = ordered.searchsorted(values.take(order), side)
    return places


def locate(ordered: Array, values: Array) -> Array:
    """Each value's place in a sorted array, or -1."""
    if not len(ordered):
        return np.full(np.shape(values), -1)
    places = ordered.searchsorted(values)
    return np.where(ordered.take(places, mode="clip") == values, places, -1)


def among(ordered: Array, values: Array) -> Array:
    """Whether each value is in a sorted array."""
    if not len(ordered):
        return np.zeros(np.shape(values), bool)
    return ordered.take(search(ordered, values), mode="clip") == values


def look_up(ordered: Array, table: Array, values: Array) -> Array:
    """The entry of `table` at each value's place in a sorted array, or zero."""
    if not len(ordered):
        return np.zeros(np.shape(values), table.dtype)
    places = search(ordered, values)
    return table.take(places, mode="clip") * (ordered.take(places, mode="clip") == values)


def copies(values: Array) -> Array:
    """For each value, how many times it occurs."""
    numbers = numbered(values)[1]
    return np.bincount(numbers).take(numbers)


def ranks(values: Array) -> Array:
    """For each value, how many times it occurred before."""
    order, places = values.argsort(kind="stable"), np.arange(len(values))
    found = np.empty(len(values), np.intp)
    found[order] = places - np.maximum.accumulate(places * firsts(values[order]))
    return found


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first; among equals, the later first."""
    many = len(scores) > count > 0
    places = where(scores >= np.partition(scores, -count)[-count]) if many else np.arange(len(scores))
    return places[scores[places].argsort(kind="stable")[::-1][:count]]


def draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Places drawn with replacement, in proportion to their weights."""
    total = weights.cumsum(dtype=float)
    return search(total, rng.random(count) * total[-1], "right")


def shuffled(weights: Array, rng: np.random.Generator) -> Array:
    """Every place, in the order of drawing without replacement by weight."""
    return np.argsort(rng.exponential(size=len(weights)) / np.maximum(weights, 1e-300))
