"""Columns of integers in fewer bytes than a plain array needs. Any entry is read in place, so a file can be mapped."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from brain.index.arrays import Array, Column, distinct, locate, pack_bits, where
from brain.index.hashes import Hashes

_BLOCK = 1 << 16  # entries at a time, which bounds the memory that reading takes
_THIRD = 21  # bits


class Packed(ABC):
    """Stands in for a flat array, as far as `take`, `[]`, `len`, `==` and `np.asarray` go.

    An array of places holds no negative ones.
    """

    size: int

    @abstractmethod
    def _read(self, places: Array) -> Array: ...

    def take(self, places: Array) -> Array:
        if places.size <= _BLOCK:
            return self._read(places)
        flat, found = places.ravel(), np.empty(places.size, self._read(places[:0]).dtype)
        for at in range(0, len(flat), _BLOCK):
            found[at : at + _BLOCK] = self._read(flat[at : at + _BLOCK])
        return found.reshape(places.shape)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, chosen: Any) -> Any:
        if isinstance(chosen, slice):
            return self.take(np.arange(*chosen.indices(self.size)))
        if isinstance(chosen, np.ndarray):
            return self.take(where(chosen) if chosen.dtype == bool else chosen)
        return self.take(np.array([range(self.size)[chosen]]))[0]

    def __array__(self, *_: object, **__: object) -> Array:
        return self.take(np.arange(self.size))

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == other

    def __ne__(self, other: object) -> Any:
        return np.asarray(self) != other


@dataclass(frozen=True, eq=False)
class Thirds(Packed):
    """Three values to a word of 64 bits."""

    size: int
    words: Array

    def _read(self, places: Array) -> Array:
        word = places // 3
        return self.words.take(word) >> (places - 3 * word) * _THIRD & (1 << _THIRD) - 1


@dataclass(frozen=True, eq=False)
class Rising(Packed):
    """Values that never fall, as their lowest 16 bits."""

    size: int
    low: Array
    wraps: Array  # the first place at or above each multiple of 65,536
    gentle: bool  # whether every step is less than that

    def _read(self, places: Array) -> Array:
        return self.wraps.searchsorted(places, side="right") << 16 | self.low.take(places)


@dataclass(frozen=True, eq=False)
class Coded(Packed):
    """Places in a table of the different values."""

    size: int
    table: Array
    codes: Array

    def _read(self, places: Array) -> Array:
        return self.table.take(self.codes.take(places))


@dataclass(frozen=True, eq=False)
class Constant(Packed):
    """One value throughout."""

    size: int
    value: Array  # [1]

    def _read(self, places: Array) -> Array:
        return self.value.repeat(places.size).reshape(places.shape)


@dataclass(frozen=True, eq=False)
class Counting(Packed):
    """Values that mostly go up by one, as the difference between each and its place."""

    size: int
    ahead: Column

    def _read(self, places: Array) -> Array:
        ahead = self.ahead.take(places)
        return ahead + places.astype(ahead.dtype)


@dataclass(frozen=True, eq=False)
class Repeats(Packed):
    """Values that are 0 or that another column has a little earlier, as how far back that is."""

    size: int
    table: Array  # the other column, and then the values that it lacks, which lie before its start by wrapping round
    back: Column

    def _read(self, places: Array) -> Array:
        back = self.back.take(places)
        return self.table.take(np.subtract(places, back, dtype=np.intp)) * (back != 0)


@dataclass(frozen=True, eq=False)
class Halved(Packed):
    """Values with their lowest bit kept apart, which lets the rest fit two bytes."""

    size: int
    halves: Array
    odd: Array  # [place // 8]

    def _read(self, places: Array) -> Array:
        odd = self.odd.take(places >> 3) >> (places.astype(np.uint8) & 7) & 1
        return np.left_shift(self.halves.take(places), 1, dtype=np.uint32) | odd


@dataclass(frozen=True, eq=False)
class Records(Packed):
    """A column for each field, which `[name]` gives."""

    size: int
    dtype: np.dtype[Any]
    columns: tuple[Column, ...]

    def _read(self, places: Array) -> Array:
        template, varying = self._plan
        found = template.repeat(places.size).reshape(places.shape)
        for name, column in varying:
            found[name] = column.take(places)
        return found

    @cached_property
    def _plan(self) -> tuple[Array, list[tuple[str, Column]]]:
        """A record with the fields that are the same in all, and the other fields."""
        columns = [*zip(self.dtype.names or (), self.columns, strict=True)]
        template = np.array([tuple(column[0] for column in self.columns)], self.dtype)
        return template, [(name, column) for name, column in columns if not isinstance(column, Constant)]

    def __getitem__(self, chosen: Any) -> Any:
        if not isinstance(chosen, str):
            return super().__getitem__(chosen)
        column = self.columns[(self.dtype.names or ()).index(chosen)]
        return column if isinstance(column, Packed) else column[: self.size]


def narrow(values: Array) -> Array:
    """In the smallest type that holds them. None is negative."""
    return values.astype(np.min_scalar_type(values.max(initial=0)), copy=False)


def tight(values: Array) -> Column:
    """As `narrow`, with a step between two bytes and four."""
    if not 1 << 16 <= values.max(initial=0) < 1 << _THIRD:
        return narrow(values)
    words = np.zeros(-(-len(values) // 3), np.int64)
    for third in (2, 1, 0):
        words <<= _THIRD
        words[: len(values[third::3])] |= values[third::3]
    return Thirds(len(values), words)


def rising(values: Array) -> Rising:
    wraps = values.searchsorted(np.arange(1, int(values[-1] >> 16) + 1, dtype=values.dtype) << 16)
    return Rising(len(values), values.astype(np.uint16), wraps, bool(np.diff(values).max(initial=0) < 1 << 16))


def run_lengths(starts: Column, chosen: Array) -> Array:
    """The lengths of the chosen runs, which the lowest bits of their starts usually tell."""
    starts = starts.low if isinstance(starts, Rising) and starts.gentle else starts
    return starts.take(chosen + 1) - starts.take(chosen)


def coded(values: Array) -> Column:
    if (values == values[0]).all():
        return Constant(len(values), values[:1].copy())
    if values.itemsize == 1:
        return values.copy()
    table = distinct(values)
    return Coded(len(values), table, narrow(Hashes(table).find(values)[1]))


def counting(values: Array) -> Counting:
    return Counting(len(values), coded(values - np.arange(len(values), dtype=values.dtype)))


def repeats(values: Array, other: Array) -> Repeats:
    order, places = other.argsort(), np.arange(len(values))
    found = locate(other.take(order), values)
    back = (places - order.take(found)) * (values != 0)
    lacking = where(((found < 0) | (back <= 0)) & (values != 0))
    back[lacking] = lacking + 1 + np.arange(len(lacking))
    return Repeats(len(values), np.concatenate([other, values.take(lacking)[::-1]]), tight(back))


def halved(values: Array) -> Column:
    if values.max(initial=0) < 1 << 16:
        return narrow(values)
    return Halved(len(values), narrow(values >> 1), pack_bits(values.astype(np.uint8) & 1))
