"""Moves whole brains between two installations, for backups. No index is loaded, and nothing erased comes along."""

import shutil
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from msgspec import json

from brain.keys import digest
from brain.request import Selection, Snapshot
from brain.storage import tombstones
from brain.storage.backend import Storage
from brain.storage.folder import Folder
from brain.storage.opening import as_storage
from brain.storage.snapshots import Snapshots, erased_keys, purge
from brain.storage.sqlite_store import SqliteStore, write_file
from brain.storage.store import Store
from brain.storage.tombstones import EVERY_VERSION


async def merge_tombstones(source: Storage | Path, target: Storage | Path) -> None:
    """Add one installation's tombstones, of every brain, to another's."""
    if as_storage(source).has_tables(tombstones.FILE):
        async with (
            await as_storage(source).tombstones() as theirs,
            await as_storage(target).tombstones(write=True) as ours,
        ):
            await tombstones.merge(theirs, ours)


async def checksum(file: Path) -> bytes:
    """Of what a brain's or snapshot's file stores, whatever its layout. Raises if it is damaged."""
    async with await SqliteStore.open(file) as store:
        await store.check()
        return await store.checksum()


class Replica:
    """One brain, in an installation or in a staged copy of one."""

    def __init__(self, place: Storage | Path, name: str) -> None:
        self._repository = as_storage(place).repository(name)
        self._tombstones = self._repository.tombstones
        self._snapshots = Snapshots(self._repository, time.time)

    async def copy_to(self, staged: Path) -> Sequence[str]:
        """Copy the brain and its snapshots to a data folder, while its writer goes on.

        Returns the snapshots that are left out as damaged.
        """
        copy = Replica(staged, name := self._repository.name)
        async with self._snapshots.locked(), copy._snapshots.locked():
            async with await self._repository.open() as store:
                await write_file(Folder(staged, name).database, store)
            damaged = await self._snapshots.damaged()
            for snapshot in await self._snapshots.list():
                if snapshot not in damaged:
                    await copy._snapshots.adopt(self._snapshots, snapshot, snapshot.name)
        return [self._repository.locate(snapshot.name) for snapshot in damaged]

    async def copy_snapshot_to(self, staged: Path, name: str) -> None:
        """Make one of the snapshots the brain of a data folder."""
        async with self._snapshots.locked(), await self._snapshots.open(name) as store:
            await write_file(Folder(staged, self._repository.name).database, store)

    async def check(self) -> None:
        """Raise if the brain is damaged or too new, or if another process is writing to it."""
        async with self._owning(), await self._repository.open() as store:
            await store.check()

    async def size(self) -> int:
        async with await self._repository.open() as store:
            return await store.size()

    async def save(self, prefix: str) -> Snapshot:
        async with self._snapshots.locked():
            return await self._snapshots.take(None, prefix=prefix)

    async def withhold(self, authors: Iterable[str], holder: "Replica") -> None:
        """Erase those of some authors' messages that another copy of the brain no longer has."""
        for author in authors:
            if keys := await self._keys(Selection(author=author)):
                await self._tombstones.record(list(keys - await holder._keys(Selection(author=author))))

    async def follow(self, holder: "Replica", siblings: Sequence["Replica"]) -> None:
        """Erase what has left another copy of this brain, and was then erased or edited in one of its siblings."""
        if siblings:
            left = list(await self._keys(Selection()) - await holder._keys(Selection()))
            for sibling in siblings:
                await self._tombstones.adopt(sibling._tombstones, left)

    async def readmit(self, holder: "Replica", siblings: Iterable["Replica"]) -> None:
        """Lift the tombstones of what another copy of this brain has back: from a sibling, or by a later edit."""
        gone = Selection(keys=tuple(await self._tombstones.erased()))
        erasures = await holder._tombstones.erasures(pending=False)
        edits = {version: keys for version, keys in erasures.items() if version > EVERY_VERSION}
        async with await self._repository.open() as store:
            back = set(await erased_keys(store, edits))
        for sibling in siblings:
            async with await sibling._repository.open() as store:
                back.update(await store.keys(gone))
        async with await holder._repository.open() as store:
            async for page in store.messages(Selection(keys=tuple(back))):
                await self._tombstones.lift(page)

    async def drop_votes(self, authors: Iterable[str]) -> None:
        async with await self._repository.open() as store:
            for author in authors:
                await store.delete_votes(digest(author))

    async def purge(self) -> None:
        """Take all that the tombstones name out of the brain and its snapshots."""
        if not (erasures := await self._tombstones.erasures(pending=False)):
            return
        async with self._snapshots.locked():
            await self._snapshots.purge(erasures, await self._snapshots.damaged())
            async with await self._repository.open() as store:
                await purge(store, erasures)

    async def replace_with(self, source: "Replica") -> None:
        """Take another's messages in place of its own, in one transaction, and its snapshots beside its own."""
        async with self._owning():
            async with self._snapshots.locked():
                await self._take_snapshots(source)
                async with await source._repository.open() as other, await self._repository.open(write=True) as store:
                    await _add_pieces(other, store)
                    await store.replace_with(other)
                    await store.remember("language", await other.setting("language") or "en")
                    await store.scrub()
            shutil.rmtree(self._repository.cache, ignore_errors=True)
            await self.purge()

    @asynccontextmanager
    async def _owning(self) -> AsyncIterator[None]:
        await self._repository.claim()
        try:
            yield
        finally:
            await self._repository.release()

    async def _take_snapshots(self, source: "Replica") -> None:
        """They are moved, so that a restore needs room for only one more."""
        own = {snapshot.name: snapshot.time for snapshot in await self._snapshots.list()}
        for snapshot in await source._snapshots.list():
            names = (snapshot.name if n == 1 else f"{snapshot.name[:60]}-{n}" for n in count(1))
            name = next(each for each in names if abs(own.get(each, snapshot.time) - snapshot.time) < 0.001)
            if name not in own:
                await self._snapshots.adopt(source._snapshots, snapshot, name)
                await source._repository.delete_snapshot(snapshot.name)
                own[name] = snapshot.time

    async def _keys(self, selection: Selection) -> set[int]:
        async with await self._repository.open() as store:
            return {*await store.keys(selection), *await self._snapshots.ask(lambda each: each.keys(selection))}


async def _add_pieces(source: Store, target: Store) -> None:
    """The records of what replies gave away add up, as neither brain need be an earlier state of the other."""
    if theirs := await source.setting("pieces"):
        records = [*json.decode(theirs), *json.decode(await target.setting("pieces") or "[]")]
        await target.remember("pieces", json.encode([*dict.fromkeys(map(tuple, records))]).decode())
