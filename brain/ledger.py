"""The hashes of erased messages. It lies outside every brain and snapshot, so that no restore can undo it.

An erasure is written here first. It stays `pending` until the bytes have left the disk, so a crash only delays that.
"""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from brain.database import LISTED, Database, Format, as_list, connect
from brain.index.arrays import Array, locate

EVERY_VERSION = 0
"""In place of the hash of one text, which erases only the version that an edit replaced."""
_NO_MESSAGE = -1

_FORMAT = Format(
    "list of erased messages",
    application_id=0x4D594E45,  # MYNE
    migrations=(
        (
            """CREATE TABLE erased (
                brain TEXT, key INTEGER, version INTEGER, pending INTEGER NOT NULL, PRIMARY KEY (brain, key, version)
            ) WITHOUT ROWID""",
            "CREATE INDEX pending ON erased (brain) WHERE pending",
        ),
    ),
)


async def unscrubbed(data: Path) -> list[str]:
    """The brains that may still have erased text on disk."""
    async with await _open(data, write=False) as database:
        return [name for (name,) in await database.rows("SELECT DISTINCT brain FROM erased WHERE pending")]


class Ledger:
    """One brain's entries. Each call opens the file anew, so a thousand brains hold no files open."""

    def __init__(self, data: Path, brain: str) -> None:
        self._data = data
        self._brain = brain
        self._keys: Array | None = None
        self._lock = asyncio.Lock()

    async def record(self, entries: Iterable[tuple[int, int]]) -> None:
        """Each entry is a message's key and a version."""
        await self._change("REPLACE INTO erased VALUES (?, ?, ?, 1)", entries)

    async def owe_scrub(self) -> None:
        """For rows that are deleted without being marked as erased. A later forget could not find their bytes."""
        await self.record([(_NO_MESSAGE, EVERY_VERSION)])

    async def lift(self, entries: Iterable[tuple[int, int]]) -> None:
        await self._change("DELETE FROM erased WHERE brain = ? AND key = ? AND version = ?", entries)

    async def scrubbed(self, entries: Iterable[tuple[int, int]]) -> None:
        await self._change("UPDATE erased SET pending = 0 WHERE brain = ? AND key = ? AND version = ?", entries)

    async def entries(self, *, pending: bool = False, keys: Sequence[int] | None = None) -> set[tuple[int, int]]:
        if not _path(self._data).exists():
            return set()
        sql = "SELECT key, version FROM erased WHERE brain = ?" + " AND pending" * pending
        parameters = [self._brain]
        if keys is not None:
            sql, parameters = f"{sql} AND key IN {LISTED}", [*parameters, as_list(keys)]
        async with await _open(self._data, write=False) as database:
            return set(await database.rows(sql, parameters))

    async def screen(self, keys: Sequence[int]) -> set[tuple[int, int]]:
        """The entries for these keys, mostly without opening the file. Only the brain's writer changes them."""
        async with self._lock:
            if self._keys is None:
                async with await _open(self._data, write=False) as database:
                    sql = "SELECT key FROM erased WHERE brain = ?"
                    self._keys = np.sort(np.array(await database.numbers(sql, [self._brain]), np.int64))
            listed = (locate(self._keys, np.array(keys, np.int64)) >= 0).any()
        return await self.entries(keys=keys) if listed else set()

    async def _change(self, sql: str, entries: Iterable[tuple[int, int]]) -> None:
        async with self._lock:
            self._keys = None
            async with await _open(self._data, write=True) as database, database.transaction():
                await database.many(sql, ((self._brain, *entry) for entry in entries))


def _path(data: Path) -> Path:
    return data / "erased.db"


async def _open(data: Path, *, write: bool) -> Database:
    return await connect(_path(data), _FORMAT, write=write)
