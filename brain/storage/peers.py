"""How the processes that share an installation keep out of each other's way, and tell each other of changes."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from brain.storage.sql import Database

_POLL_SECONDS = 0.1

Listener = Callable[[str | None], object]
"""Is given each payload, and None whenever some may have been missed."""


class Lock:
    """A named lock among processes. With no other process to hold it, it is always granted."""

    def __init__(self) -> None:
        self._free = asyncio.Event()
        self._free.set()

    @property
    def held(self) -> bool:
        return not self._free.is_set()

    async def try_acquire(self) -> bool:
        self._free.clear()
        return True

    async def acquire(self) -> None:
        """Wait for it, however long another holds it."""
        while not await self.try_acquire():
            await asyncio.sleep(_POLL_SECONDS)

    async def release(self) -> None:
        self._free.set()

    async def lost(self) -> None:
        """Return once it is no longer held."""
        await self._free.wait()


class Peers:
    """The other bots on a storage. As it stands, there are none: a data folder has one bot."""

    alone = True
    """Whether every brain is this process's, whatever its configuration says."""
    away: str | None = None
    """Why neither they nor the storage can be reached just now."""
    patience: Sequence[float] = ()
    """Seconds to wait for one of them to do what it was asked. After each, it is worth trying here."""

    def lock(self, name: str, *, shared: bool = False) -> Lock:
        return Lock()

    async def hold(self, names: Iterable[str]) -> bool:
        """Whether another process holds any of these locks."""
        return False

    async def announce(self, database: Database, channel: str, payloads: Sequence[str]) -> None:
        """Tell a channel's listeners, this process's own too, once the database's transaction is committed."""

    async def listen(self, channel: str, listener: Listener) -> None:
        """Until `unlisten`."""

    def unlisten(self, channel: str, listener: Listener) -> None:
        """It need not be listening."""
