"""A store as one SQLite file."""

import sqlite3
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

from msgspec import json

from brain.message import KINDS, Message
from brain.storage.folder import BusyError, file_errors, make_private
from brain.storage.rows import Row
from brain.storage.sql import DamagedError, Format
from brain.storage.sqlite import SqliteDatabase, connect
from brain.storage.store import COLUMNS, INDEXED, PAGE, Store, values_of

_PLACES = f"({', '.join('?' * len(COLUMNS.split()))})"
# A statement takes many rows, because each one waits for the interpreter lock. Few sizes stay compiled.
_INSERTS = {
    size: f"INSERT OR IGNORE INTO messages ({COLUMNS}) VALUES {', '.join([_PLACES] * size)}" for size in (64, 1)
}
_LAST_ROW = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'messages'"
_TEXTS = ("id", "channel", "author", "name", "addressee", "server", "parent", "text")
_SAME = " AND ".join(f"ours.{column} IS theirs.{column}" for column in ("row", *COLUMNS.split(", ")))
_INDEX_PAGE = f"""SELECT {", ".join(f"CAST(json_group_array({each}) AS BLOB)" for each in INDEXED)}
    FROM messages WHERE row > ?1 AND row <= min(?2, coalesce(
        (SELECT row FROM messages WHERE row > ?1 ORDER BY row LIMIT 1 OFFSET ?3 - 1), ?2))"""
_FIRST_DIFFERENCES = (
    f"""SELECT row FROM other.messages theirs
        WHERE NOT EXISTS (SELECT 1 FROM main.messages ours WHERE {_SAME}) ORDER BY row LIMIT 1""",
    "SELECT row FROM main.messages WHERE row NOT IN (SELECT row FROM other.messages) ORDER BY row LIMIT 1",
)

FORMAT = Format(
    "brain",
    application_id=0x4D594E42,  # MYNB
    wal=True,
    migrations=(
        (
            # Rows are never reused: an edit is a new row with the old key, and links go by key.
            """CREATE TABLE messages (
                row INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL UNIQUE,
                question INTEGER NOT NULL, confidence INTEGER NOT NULL, kind INTEGER NOT NULL,
                id TEXT NOT NULL, channel TEXT NOT NULL, author TEXT NOT NULL, time REAL, name TEXT NOT NULL,
                addressee TEXT NOT NULL, server TEXT NOT NULL, parent TEXT NOT NULL, discord INTEGER NOT NULL,
                text TEXT NOT NULL)""",
            "CREATE TABLE sources (source INTEGER, key INTEGER, PRIMARY KEY (source, key)) WITHOUT ROWID",
            "CREATE INDEX sources_by_key ON sources (key)",
            "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
            "CREATE TABLE votes (voter INTEGER, reply INTEGER, liked INTEGER, features TEXT, UNIQUE (voter, reply))",
            "CREATE TABLE segments (name TEXT PRIMARY KEY, first INTEGER, last INTEGER, checksum INTEGER)",
        ),
    ),
)


class SqliteStore(Store):
    """A brain's `brain.db`, or one of its snapshots."""

    format = len(FORMAT.migrations)
    _db: SqliteDatabase

    @classmethod
    async def open(cls, path: Path, *, write: bool = False) -> "SqliteStore":
        """Without `write`, a snapshot stays one file, with no write-ahead log."""
        return cls(await connect(path, FORMAT, write=write))

    async def insert(self, messages: Sequence[Message]) -> tuple[int, range]:
        sources = [(source, each.key) for each in messages if each.sources for source in each.sources]
        count, rows = await self._db.call(partial(_insert, [*map(values_of, messages)], sources))
        self.last_written = rows.stop - 1
        return count, rows

    async def last_row(self) -> int:
        return int(await self._db.value(_LAST_ROW))

    async def index_rows(self, after: int, last: int, limit: int) -> list[Row]:
        return await self._db.call(partial(_index_rows, [after, last, limit]))

    async def check(self) -> None:
        """Raise if the file is damaged. SQLite's own check passes any value, even a text that is no longer UTF-8."""
        await self._db.check()
        texts = ", ".join(f"group_concat({column})" for column in _TEXTS)
        first = "SELECT min(row) FROM messages WHERE row > ?"  # a range is read far sooner than a page with a LIMIT
        sql = f"""SELECT max(row), min(kind BETWEEN 0 AND ? AND confidence BETWEEN 0 AND 255), {texts}
                  FROM messages WHERE row > ? AND row < ({first}) + {PAGE}"""
        after = 0
        while after is not None:
            ((after, in_range, *_),) = await self._db.rows(sql, [len(KINDS) - 1, after, after])
            if in_range == 0:
                raise DamagedError(self._db.path, FORMAT)

    async def scrub(self) -> None:
        """Leave no byte of any deleted row. `secure_delete` alone misses copies left by page splits."""
        await self._db.rows("VACUUM")
        if await self._db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise BusyError(
                f"The messages are forgotten, but another program is reading {self._db.path}, so old bytes remain. "
                "Close that program."
            )

    async def replace_with(self, source: Store | None) -> None:
        """A snapshot mostly begins as its brain does. Those rows stay, and so do the cache files that hold no other."""
        if not (isinstance(source, SqliteStore) and source._db.path.exists()):
            await super().replace_with(source)
            return
        await self._db.rows("ATTACH ? AS other", [f"{source._db.path.resolve().as_uri()}?mode=ro"])
        try:
            async with self._db.transaction():
                differing = [await self._db.value(sql) for sql in _FIRST_DIFFERENCES]
                first = min((row for row in differing if row is not None), default=sys.maxsize)
                await self._db.rows("DELETE FROM main.segments WHERE last >= ?", [first])
                await self._db.rows("DELETE FROM main.messages WHERE row >= ?", [first])
                copy = f"INSERT INTO main.messages ({COLUMNS}) SELECT {COLUMNS} FROM other.messages"
                await self._db.rows(f"{copy} WHERE row >= ? ORDER BY row", [first])
                for table in ("sources", "votes"):
                    await self._db.rows(f"DELETE FROM main.{table}")
                    await self._db.rows(f"REPLACE INTO main.{table} SELECT * FROM other.{table}")
                await self._take_settings(await self._db.rows("SELECT name, value FROM other.settings"))
        finally:
            await self._db.rows("DETACH other")

    async def _append(self, values: Sequence[Sequence[Any]]) -> tuple[int, range]:
        return await self._db.call(partial(_insert, values, ()))


def _index_rows(bounds: Sequence[int], connection: sqlite3.Connection) -> list[Row]:
    """Each column comes as one value, so that SQLite reads the page without the interpreter's lock."""
    columns = map(json.decode, connection.execute(_INDEX_PAGE, bounds).fetchone())
    return cast(list[Row], [*zip(*columns, strict=True)])


def _insert(
    values: Sequence[Sequence[Any]], sources: Sequence[Sequence[Any]], connection: sqlite3.Connection
) -> tuple[int, range]:
    """All or nothing, in the transaction that is open or in one of its own."""
    if len(values) == 1 and not sources:  # one statement needs no more than that
        cursor = connection.execute(_INSERTS[1], values[0])
        if cursor.rowcount and (row := cursor.lastrowid):
            return 1, range(row, row + 1)
    joins, count, done = connection.in_transaction, 0, 0
    if not joins:
        connection.execute("BEGIN IMMEDIATE")
    with nullcontext() if joins else connection:  # which commits, or rolls back
        (before,) = connection.execute(_LAST_ROW).fetchone()
        for size, sql in _INSERTS.items():
            if starts := range(done, len(values) - size + 1, size):
                count += connection.executemany(sql, ([*chain(*values[at : at + size])] for at in starts)).rowcount
                done = starts[-1] + size
        if sources:
            connection.executemany("INSERT OR IGNORE INTO sources (source, key) VALUES (?, ?)", sources)
        (last,) = connection.execute(_LAST_ROW).fetchone()
    return count, range(before + 1, last + 1)


async def write_file(path: Path, source: Store) -> None:
    """Copy any store to a new private file, with no trace of deleted rows."""
    make_private(path.parent)
    if isinstance(source, SqliteStore):
        with file_errors(path):
            path.touch(mode=0o600)
        await source._db.rows("VACUUM INTO ?", [str(path)])
    else:
        async with await SqliteStore.open(path, write=True) as copy:
            await copy._db.rows("PRAGMA journal_mode = DELETE")
            await copy.replace_with(source)
