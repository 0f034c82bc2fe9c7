"""A brain's messages as they leave it in an export, with what the tombstones know of them."""

from collections.abc import Collection
from typing import NamedTuple, Self

from msgspec.structs import replace

from brain.message import Message
from brain.storage.snapshots import unfinished
from brain.storage.store import Store
from brain.storage.tombstones import NEAR_LABEL, Tombstones


class Screen(NamedTuple):
    """Keys: of the messages that an erasure has yet to delete, and of those near a label that is gone."""

    erased: Collection[int] = frozenset()
    guarded: Collection[int] = frozenset()

    @classmethod
    async def of(cls, store: Store, tombstones: Tombstones) -> Self:
        return cls(set(await unfinished(store, tombstones)), set(await tombstones.noted(NEAR_LABEL)))

    def apply(self, page: list[Message]) -> list[Message]:
        erased, guarded = self
        return [replace(each, guarded=True) if each.key in guarded else each for each in page if each.key not in erased]
