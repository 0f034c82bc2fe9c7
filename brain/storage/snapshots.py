"""Snapshots: whole copies of a brain's store, which forgetting reaches too."""

import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import TypeVar

from brain.message import MynahError
from brain.request import Selection, Snapshot
from brain.storage.backend import Repository
from brain.storage.folder import check_name
from brain.storage.sql import DamagedError, UnavailableError
from brain.storage.store import Store
from brain.storage.tombstones import EVERY_VERSION, Erasures, Tombstones

log = logging.getLogger(__name__)

T = TypeVar("T")

_SCHEDULED = "scheduled-"
_SCHEDULED_KEPT = 3


class Snapshots:
    """A brain's snapshots."""

    def __init__(self, repository: Repository, clock: Callable[[], float]) -> None:
        self.locked = repository.snapshots_locked
        """Across processes, so that a snapshot taken during a forget cannot escape it. Needed to write or search."""
        self._repository = repository
        self._tombstones = repository.tombstones
        self._clock = clock

    async def list(self) -> list[Snapshot]:
        """Oldest first."""
        return sorted(await self._repository.snapshots(), key=lambda snapshot: (snapshot.time, snapshot.name))

    async def open(self, name: str) -> Store:
        await self._need(name)
        return await self._repository.open_snapshot(name)

    async def take(self, name: str | None, *, prefix: str = "", scheduled: bool = False) -> Snapshot:
        now = self._clock()
        if name is None:
            stamp = (_SCHEDULED if scheduled else prefix) + f"{datetime.fromtimestamp(now, UTC):%Y%m%d-%H%M%S}"
            taken = {snapshot.name for snapshot in await self.list()}
            name = next(each for n in count(1) if (each := stamp if n == 1 else f"{stamp}-{n}") not in taken)
        elif name.lower().startswith(_SCHEDULED):
            raise MynahError(f"Names that start with {_SCHEDULED} are for snapshots that rotate. Choose another.")
        # In any case, because on some systems the two would be one file.
        if check_name(name).casefold() in {snapshot.name.casefold() for snapshot in await self.list()}:
            raise MynahError(f"There is already a snapshot called {name}. Choose another name.")
        async with await self._repository.open() as store:  # a connection of its own, so that learning goes on
            draft = await self._repository.draft(store)
        async with draft:
            await purge(draft, await self._tombstones.erasures(pending=True))
        snapshot = await self._repository.publish(name, now)
        if scheduled:
            await self._rotate(name, now)
        return snapshot

    async def adopt(self, source: "Snapshots", snapshot: Snapshot, name: str) -> None:
        """Copy a snapshot of another installation's."""
        async with await source.open(snapshot.name) as store:
            await (await self._repository.draft(store)).close()
        await self._repository.publish(name, snapshot.time)

    async def delete(self, name: str) -> None:
        await self._need(name)
        await self._repository.delete_snapshot(name)

    async def ask(self, question: Callable[[Store], Awaitable[Iterable[T]]]) -> Sequence[T]:
        """All the snapshots' answers, the newest first. An unreadable one is left for the scrub to report."""
        found: list[T] = []
        for snapshot in reversed(await self.list()):
            with _unless_unreadable():
                try:
                    async with await self._repository.open_snapshot(snapshot.name) as store:
                        found += await question(store)
                except (sqlite3.Error, IndexError):  # damage takes any form, such as a missing column or no known kind
                    if await self._is_sound(snapshot.name):
                        raise
        return found

    async def damaged(self) -> Sequence[Snapshot]:
        """It reads every page of every snapshot."""
        found = []
        for snapshot in await self.list():
            with _unless_unreadable():  # for another reason, which `purge` reports
                if not await self._is_sound(snapshot.name):
                    found.append(snapshot)
        return found

    async def purge(self, erasures: Erasures, damaged: Container[Snapshot] = ()) -> None:
        """Take erased messages out of every snapshot that allows it, and then raise if one did not.

        A damaged one is deleted: it can be neither searched nor rewritten, and nothing can be restored from it.
        """
        failure = None
        for snapshot in await self.list():
            try:
                if snapshot in damaged:
                    await self._repository.delete_snapshot(snapshot.name)
                    where = self._repository.locate(snapshot.name)
                    log.warning("Deleted the damaged snapshot %s, as it may have held erased text.", where)
                else:
                    await self._purge(snapshot, erasures)
            except MynahError as error:
                failure = failure or f"The snapshot {snapshot.name} may still hold erased messages. {error}"
        if failure:
            raise MynahError(failure)

    async def check(self, name: str) -> None:
        """Raise if the snapshot is missing or damaged."""
        if not await self._is_sound(name):
            raise MynahError(
                f"The snapshot {name} is damaged, so nothing was restored. "
                f"Choose another, and delete {self._repository.locate(name)}"
            )

    @asynccontextmanager
    async def prepared(self, name: str) -> AsyncIterator[Store]:
        """A store to restore from, with nothing erased in it: the snapshot itself, or else a copy."""
        erasures = await self._tombstones.erasures(pending=False)
        async with await self.open(name) as snapshot:
            if not await erased_keys(snapshot, erasures):
                yield snapshot
                return
            draft = await self._repository.draft(snapshot)
        async with draft:
            await purge(draft, erasures)
            yield draft

    async def _need(self, name: str) -> None:
        if check_name(name) not in {snapshot.name for snapshot in await self._repository.snapshots()}:
            raise MynahError(f"There is no snapshot called {name}. `snapshots` lists them.")

    async def _purge(self, snapshot: Snapshot, erasures: Erasures) -> None:
        async with await self.open(snapshot.name) as store:
            affected = await erased_keys(store, erasures)
        if affected:
            async with self._repository.rewriting(snapshot) as store:
                await purge(store, erasures)

    async def _rotate(self, newest: str, now: float) -> None:
        """One that is dated after now was taken before the clock was put back, so it is older than it says."""
        others = [each for each in await self.list() if each.name.startswith(_SCHEDULED) and each.name != newest]
        others.sort(key=lambda each: each.time <= now)
        for old in others[: 1 - _SCHEDULED_KEPT]:
            await self._repository.delete_snapshot(old.name)

    async def _is_sound(self, name: str) -> bool:
        try:
            async with await self.open(name) as store:
                await store.check()
        except (DamagedError, sqlite3.Error):
            return False
        return True


async def purge(store: Store, erasures: Erasures) -> None:
    """Take erased messages out of a store that has no index loaded."""
    if keys := await erased_keys(store, erasures):
        await store.delete(keys)
        await store.scrub()


async def erased_keys(store: Store, erasures: Erasures) -> list[int]:
    """Which of these erasures a store still holds."""
    whole = await store.keys(Selection(keys=tuple(erasures.get(EVERY_VERSION, ()))))
    edited = {(key, version) for version, keys in erasures.items() if version > EVERY_VERSION for key in keys}
    return [*whole, *(key for key, _ in edited & await store.versions([key for key, _ in edited]))]


async def unfinished(store: Store, tombstones: Tombstones, among: Sequence[int] | None = None) -> list[int]:
    """The keys that a crash left in the store after their erasure was recorded, with what was made from them."""
    erasures = await tombstones.erasures(pending=True, among=among)
    return await store.with_dependants(await erased_keys(store, erasures)) if erasures else []


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """Pass over one snapshot's fault. With the database away, all of them would seem empty."""
    try:
        yield
    except UnavailableError:
        raise
    except MynahError:
        pass
