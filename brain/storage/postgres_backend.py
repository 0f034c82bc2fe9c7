"""Storage in PostgreSQL. The data folder holds only the indexes' caches."""

import asyncio
from bisect import bisect_left, insort
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import takewhile
from pathlib import Path

from brain.message import MynahError
from brain.request import Snapshot
from brain.storage import tombstones
from brain.storage.backend import Repository, Storage
from brain.storage.folder import BusyError, brain_names, folder_size
from brain.storage.peers import Lock
from brain.storage.postgres import Postgres
from brain.storage.postgres_sql import PostgresDatabase, migrate
from brain.storage.postgres_store import FORMAT, SCRUBBED, PostgresStore
from brain.storage.sql import LISTED, Database, Format, UnavailableError
from brain.storage.store import Store

_CREATED, _WANTED = "mynah_created", "mynah_wanted"  # channels
_DRAFT = ".draft"  # which no snapshot may be called
_BORROW_TRIES, _BORROW_SECONDS = 50, 0.1
_RETRY_SECONDS = 1
_LENT_SECONDS = 1
"""How long a process keeps off a brain that it has let go, so that the one who asked for it can get it."""
# Earlier databases have the table as a part of their control data.
_CREATE_TURNS = "CREATE TABLE IF NOT EXISTS identifies (bucket INTEGER PRIMARY KEY, at TIMESTAMPTZ NOT NULL)"
_TURNS = Format("turns", application_id=0, migrations=(), postgres=((_CREATE_TURNS,),))


class PostgresStorage(Storage):
    """All of an installation in one database. It keeps the brains' names in memory, and hears of new ones."""

    where = "the database"
    most_open = 1000  # each takes a lock, of which a server has room for several thousand
    keeper = "in my operator's database"

    def __init__(self, data: Path, server: Postgres) -> None:
        super().__init__(data, server)
        self.server = server
        self.numbers: dict[str, int] = {}
        """By brain, the id of its store."""
        self.claimed: dict[str, PostgresRepository] = {}
        self.copying = asyncio.Lock()
        """Snapshots are made one at a time, which leaves connections for the other brains."""
        self._names: list[str] = []
        self._database = PostgresDatabase(server)
        self._migrated: set[Format] = set()

    @classmethod
    async def open(cls, data: Path, url: str) -> "PostgresStorage":
        server = await Postgres.connect(url)
        storage = cls(data, server)
        try:
            await storage.connect("", FORMAT)
            await storage.tombstones()
            await server.listen(_CREATED, storage._hear_created)
            await server.listen(_WANTED, lambda name: name in storage.claimed and storage.claimed[name].on_wanted())
            await server.listen(SCRUBBED, lambda name: name and server.spawn(storage._sweep(name)))
            await storage._catch_up()
        except BaseException:
            await server.close()
            raise
        return storage

    def names(self, prefix: str = "") -> list[str]:
        places = range(bisect_left(self._names, prefix), len(self._names))
        return list(takewhile(lambda name: name.startswith(prefix), map(self._names.__getitem__, places)))

    def has(self, name: str) -> bool:
        return name in self.numbers

    def note(self, name: str, number: int | str) -> None:
        if name not in self.numbers:
            insort(self._names, name)
        self.numbers[name] = int(number)

    async def holding(self, author: str) -> list[str]:
        return [name for _, name in await self.strays([author])]

    async def strays(self, authors: Sequence[str]) -> list[tuple[str, str]]:
        sql = """SELECT DISTINCT wanted, brain FROM unnest(CAST(? AS TEXT[])) wanted, LATERAL (
                     SELECT DISTINCT store FROM all_messages WHERE left(author, 100) = left(wanted, 100)
                     AND author = wanted) held JOIN stores ON id = store ORDER BY 1, 2"""
        return await self._database.rows(sql, [authors])

    async def check(self) -> None:
        if await self._database.value("SELECT current_setting('transaction_read_only')") == "on":
            raise MynahError("It is read-only. Give the URL of the primary, and check the plan's limits.")

    async def take_turn(self, bucket: int, seconds: float) -> bool:
        sql = """INSERT INTO identifies VALUES (?1, clock_timestamp())
                 ON CONFLICT (bucket) DO UPDATE SET at = excluded.at
                 WHERE abs(extract(epoch FROM excluded.at - identifies.at)) >= CAST(?2 AS DOUBLE PRECISION)
                 RETURNING true"""
        return bool(await (await self.connect("", _TURNS)).value(sql, [bucket, seconds]))

    def has_leftovers(self) -> bool:
        return bool(brain_names(self.data))

    def undo_folder(self, backup: Path) -> Path:
        return backup.resolve().parent  # the data folder may not outlast the command

    async def connect(self, file: str, form: Format, *, write: bool = True) -> Database:
        if form not in self._migrated:
            await migrate(self.server, form)
            self._migrated.add(form)
        return PostgresDatabase(self.server)

    def has_tables(self, file: str) -> bool:
        return True

    def repository(self, name: str) -> "PostgresRepository":
        return PostgresRepository(self, name)

    async def close(self) -> None:
        await self.server.close()

    def _hear_created(self, news: str | None) -> None:
        if news:
            self.note(*news.split())
        else:
            self.server.spawn(self._catch_up_in_the_end())

    async def _catch_up_in_the_end(self) -> None:
        while not self.away:  # else the next connection starts it again
            with suppress(MynahError):
                await self._catch_up()
                break
            await asyncio.sleep(_RETRY_SECONDS)

    async def _catch_up(self) -> None:
        known = dict(self.numbers)
        stored = dict(await self._database.rows("SELECT brain, id FROM stores WHERE snapshot = '' ORDER BY 1"))
        for name in known.keys() - stored.keys():  # lost in a failover, and its id may go to another
            if self.numbers.get(name) == known[name] and name not in self.claimed:
                del self.numbers[name]
                self._names.remove(name)
        for name, number in stored.items():
            self.note(name, number)
        await self._sweep("*")

    async def _sweep(self, pattern: str) -> None:
        """Remove the cache files that the database no longer vouches for. They may hold what was erased elsewhere."""
        found = await asyncio.to_thread(lambda: list(self.data.glob(f"cache/{pattern}/*.segment")))
        if files := {path.name: path for path in found if path.parent.name not in self.claimed}:
            stores = list({self.numbers.get(path.parent.name, 0) for path in files.values()})
            for (name,) in await self._database.rows(
                f"SELECT name FROM all_segments WHERE store IN {LISTED}", [stores]
            ):
                files.pop(name, None)
            await asyncio.to_thread(_remove, files.values())


class PostgresRepository(Repository):
    """A brain's rows. Its owner holds an advisory lock, and each write checks that no other has claimed it since.

    So a process that has lost its connection can write no more, even before it notices.
    """

    passing = (BusyError, UnavailableError)
    patience = 1  # the server may have stopped answering
    storage: PostgresStorage

    def __init__(self, storage: PostgresStorage, name: str) -> None:
        super().__init__(storage, name)
        self.cache = storage.data / "cache" / name
        self.tombstones = tombstones.Tombstones(name, self._open_tombstones)
        self._server = storage.server
        self._database = PostgresDatabase(storage.server)
        self._lock = storage.server.lock(f"brain {name}")
        self._snapshots_lock: Lock | None = None
        self._stored_term: int | None = None  # `stores.term`, as this process last set it
        self._watching: asyncio.Task[None] | None = None  # while it is the owner
        self._lent_until = 0.0

    @property
    def owned(self) -> bool:
        return self._lock.held and self._watching is not None

    async def claim(self) -> None:
        if self.owned:
            return
        self._stop_watching()
        if asyncio.get_running_loop().time() < self._lent_until or not await self._lock.try_acquire():
            raise self._busy()
        try:
            number, term = await self._start_term()
        except BaseException:
            await self._lock.release()
            raise
        if term - 1 != self._stored_term:
            self.term += 1
        self._stored_term = term
        self.storage.note(self.name, number)
        self.storage.claimed[self.name] = self
        self._watching = self._server.spawn(self._watch())

    async def borrow(self) -> None:
        for _ in range(_BORROW_TRIES):
            with suppress(BusyError):
                return await self.claim()
            await self._database.rows("SELECT pg_notify(?, ?)", [_WANTED, self.name])
            await asyncio.sleep(_BORROW_SECONDS)
        return await self.claim()

    async def release(self) -> None:
        self._stop_watching()
        self._lent_until = asyncio.get_running_loop().time() + _LENT_SECONDS
        await self._lock.release()

    async def open(self, *, write: bool = False) -> PostgresStore:
        if not write and not self.storage.has(self.name) and (number := await self._number("")):
            self.storage.note(self.name, number)  # the news is still on its way
        return PostgresStore(self._server, lambda: self.storage.numbers.get(self.name, 0), self._fence)

    async def size(self) -> int:
        return await (await self.open()).bytes() + await asyncio.to_thread(folder_size, self.cache)

    async def snapshots(self) -> list[Snapshot]:
        sql = "SELECT snapshot, time, bytes FROM stores WHERE brain = ? AND time IS NOT NULL"
        return [Snapshot(*row) for row in await self._database.rows(sql, [self.name])]

    async def open_snapshot(self, name: str) -> PostgresStore:
        number = await self._number(name)
        return PostgresStore(self._server, lambda: number, self._snapshots_fence)

    def locate(self, snapshot: str) -> str:
        return f"{snapshot} of the brain {self.name}"

    @asynccontextmanager
    async def snapshots_locked(self) -> AsyncIterator[None]:
        lock = self._server.lock(f"snapshots {self.name}")
        await lock.acquire()
        self._snapshots_lock = lock
        try:
            await self.delete_snapshot(_DRAFT)
            yield
        finally:
            try:
                with suppress(UnavailableError):
                    await self.delete_snapshot(_DRAFT)
            finally:
                await lock.release()

    async def draft(self, source: Store) -> Store:
        await self.delete_snapshot(_DRAFT)
        await self._change_snapshots("INSERT INTO stores (brain, snapshot) VALUES (?, ?)", [self.name, _DRAFT])
        draft = await self.open_snapshot(_DRAFT)
        async with self.storage.copying:
            await draft.replace_with(source)
        return draft

    async def publish(self, name: str, time: float) -> Snapshot:
        size = await (await self.open_snapshot(_DRAFT)).bytes()
        sql = "UPDATE stores SET snapshot = ?, time = ?, bytes = ? WHERE brain = ? AND snapshot = ?"
        await self._change_snapshots(sql, [name, time, size, self.name, _DRAFT])
        return Snapshot(name, time, size)

    @asynccontextmanager
    async def rewriting(self, snapshot: Snapshot) -> AsyncIterator[Store]:
        yield await self.open_snapshot(snapshot.name)

    async def delete_snapshot(self, name: str) -> None:
        if number := await self._number(name):
            await PostgresStore(self._server, lambda: number, self._snapshots_fence).drop()

    async def _start_term(self) -> tuple[int, int]:
        sql = "UPDATE stores SET term = term + 1 WHERE brain = ? AND snapshot = '' RETURNING id, term"
        if not (rows := await self._database.rows(sql, [self.name])):
            sql = """INSERT INTO stores (brain, snapshot) VALUES (?, '')
                     RETURNING id, term, pg_notify(?, brain || ' ' || id)"""
            rows = await self._database.rows(sql, [self.name, _CREATED])
        return rows[0][0], rows[0][1]

    async def _watch(self) -> None:
        await self._lock.lost()
        self._stop_watching()
        self.on_lost()

    def _stop_watching(self) -> None:
        if self._watching:
            self._watching.cancel()
            self._watching = None
        if self.storage.claimed.get(self.name) is self:
            del self.storage.claimed[self.name]

    async def _number(self, snapshot: str) -> int:
        sql = "SELECT id FROM stores WHERE brain = ? AND snapshot = ?"
        return await self._database.value(sql, [self.name, snapshot]) or 0

    async def _open_tombstones(self, write: bool) -> Database:
        return PostgresDatabase(self._server, fence=self._fence)

    async def _change_snapshots(self, sql: str, parameters: list[object]) -> None:
        await PostgresDatabase(self._server, fence=self._snapshots_fence).rows(sql, parameters)

    def _fence(self) -> str:
        if not self.owned:
            raise UnavailableError(self._server.away) if self._server.away else self._busy()
        return f"SELECT fence({self.storage.numbers[self.name]:d}, {self._stored_term:d})"

    def _snapshots_fence(self) -> str:
        if not (self._snapshots_lock and self._snapshots_lock.held):
            raise UnavailableError("The connection to the database was lost meanwhile. Try again.")
        return "SELECT"

    def _busy(self) -> BusyError:
        return BusyError(
            f"Another Mynah process is writing to the brain {self.name}. Stop it, or wait until it is done."
        )


def _remove(files: Iterable[Path]) -> None:
    for path in files:
        with suppress(OSError):
            path.unlink()
