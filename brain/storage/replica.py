"""Moves whole brains between two data folders, for backups. No index is loaded, and nothing erased comes along."""

import os
import shutil
import time
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from brain.keys import digest
from brain.request import Selection, Snapshot
from brain.storage.folder import Folder, file_errors, make_private, writer_lock
from brain.storage.snapshots import Snapshots, erased_keys
from brain.storage.store import opened_store
from brain.storage.tombstones import EVERY_VERSION, Tombstones, merge

merge_tombstones = merge


class Replica:
    """One brain's files, in a data folder or in a copy of one."""

    def __init__(self, data: Path, name: str) -> None:
        self._folder = Folder(data, name)
        self._tombstones = Tombstones(data, name)
        self._snapshots = Snapshots(self._folder, self._tombstones, time.time)

    async def copy_from(self, source: "Replica") -> Sequence[Path]:
        """Copy a brain and its snapshots, while its writer goes on. Returns the snapshots left out as damaged."""
        async with source._snapshots.locked():
            if source._folder.database.exists():
                await _copy(source._folder.database, self._folder.database)
            damaged = await source._snapshots.damaged()
            for snapshot in source._snapshots.list():
                if (path := source._snapshots.path(snapshot.name)) not in damaged:
                    await _copy(path, copy := self._folder.snapshots / path.name)
                    os.utime(copy, (snapshot.time, snapshot.time))
        return damaged

    async def copy_snapshot(self, source: "Replica", name: str) -> None:
        """Make this brain a copy of one of another's snapshots."""
        async with source._snapshots.locked():
            await _copy(source._snapshots.path(name), self._folder.database)

    async def check(self) -> None:
        """Raise if the brain is damaged or too new, or if another process is writing to it."""
        with writer_lock(self._folder):
            async with opened_store(self._folder.database) as store:
                await store.check()

    async def size(self) -> int:
        async with opened_store(self._folder.database) as store:
            return len(await store.keys(Selection()))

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
        async with opened_store(self._folder.database) as store:
            back = set(await erased_keys(store, edits))
        for sibling in siblings:
            async with opened_store(sibling._folder.database) as store:
                back.update(await store.keys(gone))
        async with opened_store(holder._folder.database) as store:
            async for page in store.messages(Selection(keys=tuple(back))):
                await self._tombstones.lift(page)

    async def drop_votes(self, authors: Iterable[str]) -> None:
        async with opened_store(self._folder.database) as store:
            for author in authors:
                await store.delete_votes(digest(author))

    async def purge(self) -> None:
        """Take all that the data folder's tombstones name out of the brain and its snapshots."""
        if not (erasures := await self._tombstones.erasures(pending=False)):
            return
        async with self._snapshots.locked():
            await self._snapshots.purge(erasures, await self._snapshots.damaged())
            async with opened_store(self._folder.database) as store:
                if keys := await erased_keys(store, erasures):
                    await store.delete(await store.rows_of(keys))
                    await store.scrub()

    async def replace_with(self, source: "Replica") -> None:
        """Take another's messages in place of its own, in one transaction, and its snapshots beside its own."""
        file = source._folder.database
        with writer_lock(self._folder), file_errors(self._folder.path):
            async with self._snapshots.locked():
                self._take_snapshots(source)
                if file.exists() or self._folder.database.exists():
                    async with opened_store(file) as other, opened_store(self._folder.database, write=True) as store:
                        await store.replace_with(file if file.exists() else None)
                        await store.remember("language", await other.setting("language") or "en")
                        await store.scrub()
            shutil.rmtree(self._folder.cache, ignore_errors=True)
            await self.purge()

    def _take_snapshots(self, source: "Replica") -> None:
        own = {snapshot.name: snapshot.time for snapshot in self._snapshots.list()}
        for snapshot in source._snapshots.list():
            names = (snapshot.name if n == 1 else f"{snapshot.name[:60]}-{n}" for n in count(1))
            name = next(each for each in names if abs(own.get(each, snapshot.time) - snapshot.time) < 0.001)
            if name not in own:
                make_private(self._folder.snapshots)
                shutil.move(source._snapshots.path(snapshot.name), self._folder.snapshots / f"{name}.db")
                own[name] = snapshot.time

    async def _keys(self, selection: Selection) -> set[int]:
        async with opened_store(self._folder.database) as store:
            return {*await store.keys(selection), *await self._snapshots.ask(lambda each: each.keys(selection))}


async def _copy(source: Path, target: Path) -> None:
    make_private(target.parent)
    with file_errors(target):
        target.touch(mode=0o600)
    async with opened_store(source) as store:
        await store.copy_to(target)
