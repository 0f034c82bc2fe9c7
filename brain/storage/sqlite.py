"""A private SQLite file with a format version, migrations, and errors that a user can act on."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite
from msgspec import DecodeError, json

from brain.message import MynahError
from brain.storage.folder import BusyError, file_errors, make_private
from brain.storage.sql import DamagedError, Database, Format, Parameters

_MEMORY = "file::memory:"
_PAGE = 4096
_BUSY_SECONDS = 10
_Result = TypeVar("_Result")


class _Connection(aiosqlite.Connection):
    """aiosqlite's, with a way to run a whole function in its thread."""

    async def call(self, job: Callable[[sqlite3.Connection], _Result]) -> _Result:
        return await self._execute(job, self._conn)  # type: ignore[no-untyped-call]


class SqliteDatabase(Database):
    """Statements run one at a time, so that no coroutine lands inside another's transaction."""

    def __init__(self, connection: _Connection, path: Path, form: Format) -> None:
        self.path = path
        self.where = str(path)
        self._connection = connection
        self._form = form
        self._lock = asyncio.Lock()
        self._owner: asyncio.Task[Any] | None = None
        self._closed = False

    async def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        async with self._turn():
            try:
                return list(await self._connection.execute_fetchall(sql, _bound(parameters)))
            except asyncio.CancelledError:  # or a long statement, such as VACUUM, would hold up the last flush
                await self._connection.interrupt()
                raise

    async def numbers(self, sql: str, parameters: Parameters = ()) -> list[int]:
        """Fetched as one value: row by row, each would wait for the interpreter's lock."""
        whole = f"WITH found(number) AS ({sql}) SELECT json_group_array(number) FROM found"
        return json.decode(await self.value(whole, parameters), type=list[int])

    async def page(self, columns: Sequence[str], source: str, parameters: Parameters, real: str) -> list[Any]:
        """Fetched as one value too. JSON would round a float to 15 digits, where `quote` keeps them all."""
        exact = f"iif({real} = CAST({real} AS INTEGER), {real} | 0, json(lower(quote({real}))))"  # floats print slowly
        cells = ", ".join(exact if name == real else name for name in columns)
        whole = f"SELECT json_group_array(json_array({cells})) FROM (SELECT * FROM {source})"
        return json.decode(await self.value(whole, parameters), type=list[tuple[Any, ...]])

    async def many(self, sql: str, rows: Iterable[Parameters]) -> None:
        async with self._turn():
            await self._connection.executemany(sql, map(_bound, rows))

    async def call(self, job: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """Run a few statements in one trip to SQLite's thread. A trip takes longer than a short statement does."""
        async with self._turn():
            return await self._connection.call(job)

    async def check(self) -> None:
        """Read every page, and raise if one is damaged."""
        if await self.value("PRAGMA integrity_check(1)") != "ok":
            raise DamagedError(self.path, self._form)

    @asynccontextmanager
    async def transaction(self, *, write: bool = True) -> AsyncIterator[None]:
        if self._owner is asyncio.current_task():  # part of the one that is open
            yield
            return
        async with self._turn():
            try:
                await self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
                yield
                await self._connection.commit()
            except BaseException:
                await self._connection.rollback()
                raise

    async def close(self) -> None:
        async with self._lock:
            self._closed = True
            await self._connection.close()

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        with _explained(self.path, self._form):
            if self._owner is asyncio.current_task():
                yield
                return
            async with self._lock:
                if self._closed:
                    raise MynahError(f"The {self._form.what} was closed meanwhile. Open it, and try again.")
                self._owner = asyncio.current_task()
                try:
                    yield
                finally:
                    self._owner = None


def _bound(parameters: Parameters) -> Parameters:
    return [json.encode(each).decode() if isinstance(each, list | tuple) else each for each in parameters]


async def connect(path: Path, form: Format, *, write: bool = True) -> SqliteDatabase:
    """Open a file and bring it up to date. A missing one is created, or for a reader stood in for by an empty one."""
    return await _connect(await asyncio.to_thread(_prepare, path, form, write), path, form, write)


async def in_memory(form: Format) -> SqliteDatabase:
    """An empty database that is never saved."""
    return await _connect(_MEMORY, Path(":memory:"), form, write=False)


async def _connect(target: str, path: Path, form: Format, write: bool) -> SqliteDatabase:
    connector = partial(sqlite3.connect, target, uri=True, isolation_level=None, timeout=_BUSY_SECONDS)
    connection = _Connection(connector, iter_chunk_size=64)
    with _explained(path, form):
        await connection
    database = SqliteDatabase(connection, path, form)
    try:
        await database.rows("PRAGMA secure_delete = ON")
        await database.rows(f"PRAGMA synchronous = {'NORMAL' if form.wal else 'FULL'}")
        if form.wal and write:
            await database.rows("PRAGMA journal_mode = WAL")
            await database.rows("PRAGMA journal_size_limit = 4194304")
        await _migrate(database, form, write)
    except BaseException:
        await database.close()
        raise
    return database


def _prepare(path: Path, form: Format, write: bool) -> str:
    """Return the URI to open, having made sure that the file is ours before anything writes to it."""
    with file_errors(path):
        if not path.exists():
            if not write:
                return _MEMORY
            _create(path, form)
        size = path.stat().st_size
        has_log = any(Path(f"{path}-{end}").exists() for end in ("wal", "journal"))
    if size == 0 or (size % _PAGE and not has_log):
        raise DamagedError(path, form)
    # In a read-only folder SQLite cannot make the files that it reads a WAL database through.
    frozen = not write and not has_log and not os.access(path.parent, os.W_OK)
    uri = f"{path.resolve().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
    with _explained(path, form), closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)) as probe:
        probe.execute("SELECT count(*) FROM sqlite_schema").fetchall()
        identity, version = probe.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if identity != form.application_id:
        raise DamagedError(path, form)
    if version > len(form.migrations):
        raise MynahError(
            f"{path} has format {version}, from a newer Mynah; this one reads up to {len(form.migrations)}. "
            "Upgrade Mynah. The file was not changed."
        )
    return uri


def _create(path: Path, form: Format) -> None:
    """A file appears whole or not at all, so that an empty one always means damage."""
    from filelock import FileLock

    make_private(path.parent)
    with FileLock(path.with_name("create.lock"), mode=0o600):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        for leftover in (draft, *(Path(f"{path}-{end}") for end in ("wal", "shm", "journal"))):
            leftover.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with _explained(path, form), closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"PRAGMA page_size = {_PAGE}; PRAGMA application_id = {form.application_id}")
        draft.replace(path)


async def _migrate(database: Database, form: Format, write: bool) -> None:
    while any(due := form.migrations[await database.value("PRAGMA user_version") :]):
        await _migrate_once(database, form)
    with suppress(MynahError):
        for _ in due if write else ():
            await _migrate_once(database, form)


async def _migrate_once(database: Database, form: Format) -> None:
    async with database.transaction():
        version = await database.value("PRAGMA user_version")  # another process may have been quicker
        for statements in form.migrations[version : version + 1]:
            for statement in statements:
                await database.rows(statement)
            await database.rows(f"PRAGMA application_id = {form.application_id}")
            await database.rows(f"PRAGMA user_version = {version + 1}")


@contextmanager
def _explained(path: Path, form: Format) -> Iterator[None]:
    try:
        yield
    except (UnicodeDecodeError, DecodeError):  # a damaged schema that SQLite's complaint quotes, or a damaged text
        raise DamagedError(path, form) from None
    except sqlite3.DatabaseError as error:
        if str(error).startswith("Could not decode"):  # from Python, which gives it no code
            raise DamagedError(path, form) from None  # its words quote the text
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise DamagedError(path, form) from error
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                raise MynahError(f"Cannot write {path}: the disk is full or failing. Free some space.") from error
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                raise MynahError(f"Cannot write {path}: it or its folder is read-only. Check permissions.") from error
            case sqlite3.SQLITE_BUSY:
                raise BusyError(f"Another program has locked {path}. Try again when it is done.") from error
        raise
