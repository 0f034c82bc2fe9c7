"""Storage in the data folder, with an SQLite file for each brain and snapshot."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from brain.request import Snapshot
from brain.storage import tombstones
from brain.storage.backend import Repository, Storage
from brain.storage.folder import BusyError, Folder, brain_names, check_name, file_errors, folder_size, make_private
from brain.storage.peers import Peers
from brain.storage.sql import Database, Format
from brain.storage.sqlite import connect
from brain.storage.sqlite_store import SqliteStore, write_file
from brain.storage.store import Store

if TYPE_CHECKING:
    from filelock import FileLock

_LOCK_SECONDS = 0.05


class FileStorage(Storage):
    """It holds nothing open, so it need not be closed."""

    # A brain holds about six files. Of the usual 1,024, the rest are left for sockets and for brains that are read.
    most_open = 96
    keeper = "on my operator's machine"

    def __init__(self, data: Path) -> None:
        super().__init__(data, Peers())
        self.where = str(data)

    def names(self, prefix: str = "") -> list[str]:
        return [name for name in brain_names(self.data) if name.startswith(prefix)]

    def has(self, name: str) -> bool:
        return Folder(self.data, name).path.is_dir()

    async def holding(self, author: str) -> list[str]:
        return self.names()

    async def strays(self, authors: Sequence[str]) -> list[tuple[str, str]]:
        return []  # the one bot writes all that it has heard before it erases

    async def check(self) -> None:
        """A folder that takes no writes is found by the check that caches need too."""

    def undo_folder(self, backup: Path) -> Path:
        return self.data / "undo"

    async def connect(self, file: str, form: Format, *, write: bool = True) -> Database:
        return await connect(self.data / file, form, write=write)

    def has_tables(self, file: str) -> bool:
        return (self.data / file).exists()

    def repository(self, name: str) -> "FileRepository":
        return FileRepository(self, name)

    async def close(self) -> None:
        pass


class FileRepository(Repository):
    """A brain's folder. The system frees its locks when the process ends, however it ends.

    A snapshot is never changed in place: a draft is finished first, and then renamed.
    """

    def __init__(self, storage: FileStorage, name: str) -> None:
        super().__init__(storage, name)
        self._folder = folder = Folder(storage.data, name)
        self.cache, self.spool = folder.cache, folder.spool
        self.tombstones = tombstones.Tombstones(name, storage.tombstones, lambda: storage.has_tables(tombstones.FILE))
        self._draft = folder.snapshots / ".draft"
        self._writer_lock: FileLock | None = None

    @property
    def owned(self) -> bool:
        return self._writer_lock is not None

    async def claim(self) -> None:
        self._writer_lock = self._writer_lock or self._try_lock("writer.lock")
        if not self.owned:
            raise BusyError(
                f"Another Mynah process is writing to the brain {self.name}. Stop it, or wait until it is done."
            )

    async def release(self) -> None:
        if self._writer_lock:
            self._writer_lock.release()
            self._writer_lock = None

    async def open(self, *, write: bool = False) -> Store:
        return await SqliteStore.open(self._folder.database, write=write)

    async def size(self) -> int:
        return await asyncio.to_thread(lambda: folder_size(self._folder.path, "brain.db*") + folder_size(self.cache))

    async def snapshots(self) -> list[Snapshot]:
        found = []
        for path in self._folder.snapshots.glob("*.db"):
            with suppress(FileNotFoundError):  # rotated away meanwhile
                status = path.stat()
                found.append(Snapshot(path.stem, status.st_mtime, status.st_size))
        return found

    async def open_snapshot(self, name: str) -> Store:
        return await SqliteStore.open(self._path(name))

    def locate(self, snapshot: str) -> str:
        return str(self._path(snapshot))

    @asynccontextmanager
    async def snapshots_locked(self) -> AsyncIterator[None]:
        while not (lock := self._try_lock("snapshots.lock")):
            await asyncio.sleep(_LOCK_SECONDS)
        try:
            with file_errors(self._folder.snapshots):
                self._drop_draft()
                yield
        finally:
            with suppress(OSError):
                self._drop_draft()
            lock.release()

    async def draft(self, source: Store) -> Store:
        self._drop_draft()
        await write_file(self._draft, source)
        return await SqliteStore.open(self._draft)

    async def publish(self, name: str, time: float) -> Snapshot:
        await asyncio.to_thread(_publish, self._draft, path := self._path(name), time)
        return Snapshot(name, time, path.stat().st_size)

    @asynccontextmanager
    async def rewriting(self, snapshot: Snapshot) -> AsyncIterator[Store]:
        with file_errors(self._folder.snapshots):
            self._drop_draft()
            self._draft.touch(mode=0o600)
            await asyncio.to_thread(shutil.copyfile, self._path(snapshot.name), self._draft)
        async with await SqliteStore.open(self._draft) as store:
            yield store
        await self.publish(snapshot.name, snapshot.time)

    async def delete_snapshot(self, name: str) -> None:
        with file_errors(path := self._path(name)):
            path.unlink()

    def _path(self, snapshot: str) -> Path:
        return self._folder.snapshots / f"{check_name(snapshot)}.db"

    def _try_lock(self, file: str) -> "FileLock | None":
        from filelock import FileLock, Timeout  # slow to import, and a reader takes no lock

        make_private(self._folder.path)
        lock = FileLock(self._folder.path / file, mode=0o600, thread_local=False)
        with file_errors(self._folder.path), suppress(Timeout):
            lock.acquire(blocking=False)
        return lock if lock.is_locked else None

    def _drop_draft(self) -> None:
        for path in self._folder.snapshots.glob(f"{self._draft.name}*"):
            path.unlink(missing_ok=True)


def _publish(draft: Path, path: Path, time: float) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    os.utime(draft, (time, time))
    draft.replace(path)
