"""Tombstones: the hashes of erased messages, kept outside every brain and snapshot so that no restore undoes them.

An erasure is written here first. It stays `pending` until the bytes have left the disk, so a crash only delays that.
"""

import asyncio
from array import array
from bisect import bisect_left
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import json

from brain.keys import digest
from brain.message import Message
from brain.storage.sql import LISTED, Database, Format

EVERY_VERSION = 0
"""In place of the hash of one text, which erases only the version that an edit replaced."""

Erasures = Mapping[int, Sequence[int]]
"""By version, the keys of the messages."""

Entry = tuple[int, int]
"""A key, and one erased version of its message."""

CONFIDED = -2
"""A version that erases nothing. It says that a request for secrecy covers the line."""

NEAR_LABEL = -3
"""Another, which says that the line stood near a label that the brain does not hold."""

STANDING = -4
"""Another, whose key is no line's: it stands for an author and a word of a request that holds for their later lines."""

_NO_MESSAGE = -1
_FINAL = -1  # a version that stands beside EVERY_VERSION where a message was erased, and did not just move out
_ADD = f"""INSERT INTO erased SELECT DISTINCT CAST(? AS TEXT), value, CAST(? AS BIGINT), {{}}
           FROM {LISTED} AS listed WHERE TRUE"""
_RECORD = f"{_ADD.format('TRUE')} ON CONFLICT (brain, key, version) DO UPDATE SET pending = TRUE"
_GIVEN = f"brain = ? AND version = ? AND key IN {LISTED}"

FILE = "erased.db"
FORMAT = Format(
    "list of erased messages",
    application_id=0x4D594E45,  # MYNE
    remedy="Put back a copy from a backup. If there is none, move it away: an import can then bring erased text back.",
    migrations=(
        (
            """CREATE TABLE erased (
                brain TEXT, key INTEGER, version INTEGER, pending INTEGER NOT NULL, PRIMARY KEY (brain, key, version)
            ) WITHOUT ROWID""",
            "CREATE INDEX pending ON erased (brain) WHERE pending",
        ),
    ),
    postgres=(
        (
            """CREATE TABLE erased (
                brain TEXT COLLATE "C", key BIGINT, version BIGINT, pending BOOLEAN NOT NULL,
                PRIMARY KEY (brain, key, version))""",
            "CREATE INDEX pending ON erased (brain) WHERE pending",
        ),
    ),
)


def entries_against(message: Message) -> tuple[Entry, Entry]:
    """The tombstones, either of which keeps this message out."""
    return (message.key or 0, EVERY_VERSION), (message.key or 0, digest(message.text))


async def unscrubbed(database: Database) -> list[str]:
    """The brains that may still have erased text on disk."""
    return [name for (name,) in await database.rows("SELECT DISTINCT brain FROM erased WHERE pending")]


async def noting(database: Database, version: int, keys: range) -> list[str]:
    """The brains that have noted any of these keys."""
    sql = "SELECT DISTINCT brain FROM erased WHERE version = ? AND key BETWEEN ? AND ?"
    return [name for (name,) in await database.rows(sql, [version, keys[0], keys[-1]])]


async def merge(source: Database, target: Database) -> None:
    """Add one installation's tombstones, of every brain, to another's."""
    rows = await source.rows("SELECT brain, version, pending, json_group_array(key) FROM erased GROUP BY 1, 2, 3")
    async with target.transaction():
        await target.many(
            f"{_ADD.format('CAST(? AS BOOLEAN)')} ON CONFLICT DO NOTHING",
            ((brain, version, bool(pending), json.decode(keys)) for brain, version, pending, keys in rows),
        )


class Tombstones:
    """One brain's entries. Each call opens the database anew, so a thousand brains hold no files open."""

    def __init__(
        self, brain: str, connect: Callable[[bool], Awaitable[Database]], exist: Callable[[], bool] = lambda: True
    ) -> None:
        """`connect` is told whether to write. `exist` is a quick test of whether there can be anything to read."""
        self._brain = brain
        self._connect = connect
        self._exist = exist
        self._keys: Sequence[int] | None = None  # sorted. A lifted one stays, or each page of a move would read all
        self._lock = asyncio.Lock()

    async def record(self, keys: Sequence[int], final: Sequence[int] = ()) -> None:
        """`final` are those of the keys that nothing may lift."""
        await self._record({EVERY_VERSION: keys, _FINAL: final})

    async def record_entries(self, entries: Iterable[Entry]) -> None:
        await self._record(_by_version(entries))

    async def note(self, version: int, keys: Collection[int]) -> None:
        """For a version that erases nothing, and so calls for no scrub."""
        if keys:
            await self._write(f"{_ADD.format('FALSE')} ON CONFLICT DO NOTHING", {version: list(keys)})

    async def strike(self, version: int, keys: Collection[int]) -> None:
        """Undo a `note`."""
        await self._write(f"DELETE FROM erased WHERE {_GIVEN}", {version: list(keys)})

    async def noted(self, version: int) -> list[int]:
        rows = await self._read("SELECT json_group_array(key) FROM erased WHERE brain = ? AND version = ?", version)
        return json.decode(rows[0][0] or "[]", type=list[int]) if rows else []

    async def adopt(self, other: "Tombstones", keys: Sequence[int]) -> None:
        """Take over another brain's erasures and edits of these messages, but not its records of their moving out."""
        entries = await other.entries(keys)
        final = [key for key, version in entries if version == _FINAL]
        await self.record(final, final)
        await self.record_entries(entry for entry in entries if entry[1] > EVERY_VERSION)

    async def owe_scrub(self) -> None:
        """For rows that are deleted without being marked as erased. A later forget could not find their bytes."""
        await self.record([_NO_MESSAGE])

    async def lift(self, messages: Sequence[Message]) -> None:
        """Let these messages in again, as they read now, unless their erasure was final."""
        listed = await self.entries([message.key or 0 for message in messages])
        welcome = (each for each in messages if (each.key, _FINAL) not in listed)
        barring = listed.intersection(chain.from_iterable(map(entries_against, welcome)))
        await self._write(f"DELETE FROM erased WHERE {_GIVEN}", _by_version(barring))

    async def scrubbed(self, erasures: Erasures) -> None:
        await self._write(f"UPDATE erased SET pending = FALSE WHERE {_GIVEN}", erasures)

    async def erasures(self, *, pending: bool, among: Sequence[int] | None = None) -> Erasures:
        """Of these keys or all: every one, or only those whose bytes may still be on disk."""
        which = "pending" if pending else f"version NOT IN ({NEAR_LABEL}, {STANDING})"
        which, listed = (which, ()) if among is None else (f"{which} AND key IN {LISTED}", (list(among),))
        sql = f"SELECT version, json_group_array(key) FROM erased WHERE brain = ? AND {which} GROUP BY 1"
        return {version: json.decode(keys) for version, keys in await self._read(sql, *listed)}

    async def entries(self, keys: Sequence[int]) -> set[Entry]:
        """Each key that is listed, with each of its erased versions."""
        return set(await self._read(f"SELECT key, version FROM erased WHERE brain = ? AND key IN {LISTED}", list(keys)))

    async def erased(self, keys: Sequence[int] | None = None) -> set[int]:
        """The keys, among these or all, of messages that were erased and not just edited."""
        if keys is None:
            return set((await self.erasures(pending=False)).get(EVERY_VERSION, ()))
        return {key for key, version in await self.entries(keys) if version == EVERY_VERSION}

    async def screen(self, keys: Sequence[int]) -> set[Entry]:
        """As `entries`, mostly without opening the file. For the brain's writer, as nobody else changes them."""
        known = await self._known()
        listed = known and any(known[bisect_left(known, key) % len(known)] == key for key in keys)
        return await self.entries(keys) if listed else set()

    async def any(self) -> bool:
        """Whether anything was ever erased."""
        known = await self._known()
        return bool(len(known) and known[-1] != _NO_MESSAGE)

    def reread(self) -> None:
        """After another process has been the brain's writer."""
        self._keys = None

    async def _known(self) -> Sequence[int]:
        async with self._lock:
            if self._keys is None:
                self._keys = array("q", sorted(chain(*(await self.erasures(pending=False)).values())))
            return self._keys

    async def _read(self, sql: str, *parameters: object) -> list[Any]:
        if not self._exist():
            return []
        async with await self._connect(False) as database:
            return await database.rows(sql, [self._brain, *parameters])

    async def _record(self, erasures: Erasures) -> None:
        if erasures:
            async with self._lock:
                self._keys = None
                await self._write(_RECORD, erasures)

    async def _write(self, sql: str, erasures: Erasures) -> None:
        if not erasures:
            return
        async with await self._connect(True) as database, database.transaction():
            await database.many(sql, [(self._brain, version, list(keys)) for version, keys in erasures.items()])


def _by_version(entries: Iterable[Entry]) -> Erasures:
    erasures: dict[int, list[int]] = {}
    for key, version in entries:
        erasures.setdefault(version, []).append(key)
    return erasures
