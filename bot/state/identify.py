"""Keeps the shards of all processes within Discord's limit: one new session in five seconds for each bucket."""

import asyncio
from collections.abc import Callable
from math import ceil

from adapters.shards import IdentifyGate
from brain.message import MynahError
from brain.storage.backend import Storage

SPACING_SECONDS = 5.5
_POLL_SECONDS = 0.2
_SLOT_OPEN_SECONDS = 0.5


def identify_gate(storage: Storage, shard_count: int, clock: Callable[[], float]) -> IdentifyGate:
    """The storage keeps the time of each bucket's last session. While it is away, shards take turns by the clock."""

    async def may_go(shard: int, concurrency: int) -> bool:
        try:
            return await storage.take_turn(shard % concurrency, SPACING_SECONDS)
        except MynahError:
            slot, late = divmod(clock(), SPACING_SECONDS + _SLOT_OPEN_SECONDS)
            return slot % ceil(shard_count / concurrency) == shard // concurrency and late < _SLOT_OPEN_SECONDS

    async def gate(shard: int, concurrency: int) -> None:
        while not await may_go(shard, concurrency):
            await asyncio.sleep(_POLL_SECONDS)

    return gate
