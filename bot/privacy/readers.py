"""Compares the readers of channels. Each answer errs towards "no", which keeps messages apart."""

from dataclasses import replace

from adapters.contract import EVERYONE, Gate

Readers = tuple[Gate, ...]
"""Those who pass every gate. With no gates, every member."""


def within(some: Readers, others: Readers) -> bool:
    """Whether each of `some` is surely one of `others`."""
    return all(_is_open(outer) or any(_implies(inner, outer) for inner in some) for outer in others)


def by_group(readers: Readers) -> Readers:
    """The readers there would be if no single person were shut out."""
    return tuple(replace(gate, denied_people=frozenset()) for gate in readers)


def nearly_public(readers: Readers | None) -> bool:
    return readers is not None and within((), by_group(readers))


def _is_open(gate: Gate) -> bool:
    return EVERYONE in gate.allowed and not gate.denied and not gate.denied_people


def _implies(inner: Gate, outer: Gate) -> bool:
    return (
        inner.allowed <= outer.allowed and inner.denied >= outer.denied and inner.denied_people >= outer.denied_people
    )
