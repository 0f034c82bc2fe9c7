"""One process for each shard, IRC network and shared brain, by the storage's locks."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

from adapters.shards import MAX_SHARDS
from brain.message import MynahError
from brain.storage.peers import Lock, Peers
from brain.storage.sql import UnavailableError

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2
_TRIES = 10
"""Before a lock counts as another's. A process that is only trying for it holds it for a moment."""
_REMINDER_TRIES = 300
_BOTS = "bots"
"""The lock that every running bot shares."""


@dataclass(frozen=True)
class Claim:
    """What one process means to serve, in words that can stand in a message."""

    connections: tuple[str, ...]
    """Shards and IRC networks. A process that has one of them is being replaced, so it is waited for."""
    brains: tuple[str, ...] = ()
    """The brains that the configuration names. A process that has one of these alone is a mistake."""
    shard_count: int | None = None
    """All processes must agree on it, or one server would fall to two."""


class Claims:
    """The locks that stand for this process's Claim. They last until the database is closed."""

    def __init__(self, peers: Peers, claim: Claim) -> None:
        self._peers = peers
        self._claim = claim
        self._locks: dict[str, Lock] = {}
        self._changing = asyncio.Lock()

    @property
    def lapsed(self) -> bool:
        """Whether another process may have them by now. The database being back does not yet say that none has."""
        return not self._locks[_BOTS].held

    async def take(self) -> None:
        """Wait for the processes that this one replaces. Raises MynahError if a brain would have two owners."""
        conflicts = 0
        for tries in count():
            try:
                if (rival := await self._try(self._claim)) is None:
                    return
            except UnavailableError:
                while self._peers.away:
                    await asyncio.sleep(POLL_SECONDS)
                await asyncio.sleep(_TRIES * POLL_SECONDS)  # the running process has chat to store, so it goes first
                continue
            conflicts = conflicts + 1 if rival in self._claim.brains else 0
            if conflicts >= _TRIES:
                raise MynahError(
                    f"Another process on this database uses {rival}, and a brain can belong to one process only. "
                    "Serve all that share it from one process, or give each its own `brain`."
                )
            if tries % _REMINDER_TRIES == 0 and not conflicts:
                log.warning("Waiting for the process that has %s to stop.", rival)
            await _pause()

    async def keep(self) -> None:
        """Take the locks again after each lost connection. Raises MynahError once another process has them."""
        while True:
            await self._locks[_BOTS].lost()
            try:
                rival = await self._retake()
            except UnavailableError:
                await _pause()
                continue
            if rival:
                raise MynahError(f"Another process took over {rival} while the database was away, so this one stops.")

    async def widen(self, claim: Claim) -> None:
        """Also take what a new configuration needs, or raise MynahError."""
        if claim != self._claim and (rival := await self._try(claim)):
            raise MynahError(f"Another process on this database has {rival}.")

    async def narrow(self, claim: Claim) -> None:
        """Let go of all but this."""
        async with self._changing:
            self._claim = claim
            for name in self._locks.keys() - _modes(claim).keys():
                await self._locks.pop(name).release()

    async def _retake(self) -> str | None:
        for _ in range(_TRIES):
            if (rival := await self._try(self._claim)) is None:
                break
            await _pause()
        return rival

    async def _try(self, claim: Claim) -> str | None:
        """Take all of the locks or no new one, and return what stood in the way."""
        async with self._changing:
            taken: list[Lock] = []
            try:
                for name, shared in _modes(claim).items():
                    lock = self._locks.setdefault(name, self._peers.lock(f"claim {name}", shared=shared))
                    if not lock.held:
                        if not await lock.try_acquire():
                            return "the database to itself" if name == _BOTS else name
                        taken.append(lock)
                if claim.shard_count is not None and await self._counted_otherwise(claim.shard_count):
                    return "Discord's servers with another count of shards"
                taken.clear()
                return None
            finally:
                for lock in taken:
                    await lock.release()

    async def _counted_otherwise(self, shard_count: int) -> bool:
        return await self._peers.hold(f"claim {_count(n)}" for n in range(MAX_SHARDS + 1) if n != shard_count)


@asynccontextmanager
async def no_bots(peers: Peers, refusal: str) -> AsyncIterator[None]:
    """Keep every machine's bots off a storage until the block ends. `only_bot` does that for a data folder."""
    lock = peers.lock(f"claim {_BOTS}")
    if not await lock.try_acquire():
        raise MynahError(refusal)
    try:
        yield
    finally:
        await lock.release()


async def is_claimed(peers: Peers, connection: str) -> bool:
    """Whether another process serves it."""
    return await peers.hold([f"claim {connection}"])


def _modes(claim: Claim) -> dict[str, bool]:
    """Each lock's name, and whether it is shared."""
    shared = (_BOTS, *([] if claim.shard_count is None else [_count(claim.shard_count)]))
    return dict.fromkeys((*claim.connections, *claim.brains), False) | dict.fromkeys(shared, True)


def _count(shard_count: int) -> str:
    return f"{shard_count} shards"


async def _pause() -> None:
    """Of a random length, so that two who back off from each other do not meet again."""
    await asyncio.sleep(random.uniform(0.5, 1.5) * POLL_SECONDS)
