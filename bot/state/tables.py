"""Small tables that are read from memory, saved in a database, and kept in step with other processes."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

from msgspec import DecodeError, json

from brain.message import MynahError
from brain.storage.peers import Peers
from brain.storage.sql import LISTED, DamagedError, Database, Format

V = TypeVar("V")

_RECORDS = "CREATE TABLE records (kind TEXT, scope TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, scope, key))"
FORMAT = Format(
    "control database",
    application_id=0x4D594E43,
    remedy="Put back a copy from a backup. If there is none, move it away: opt-outs, rules and settings are then lost.",
    migrations=(
        (_RECORDS,),
        (),  # release 0.1.0 would overlook the blocked phrases, which have moved to a table of another name
    ),
    postgres=((_RECORDS,),),
)

_CHANNEL = "mynah_control"
"""A notification on it names its sender, and a kind and a scope that have changed."""
_PUT = "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT (kind, scope, key) DO UPDATE SET value = excluded.value"
_RETRY_SECONDS = 0.5
_MAX_NAME_BYTES = 2000
"""PostgreSQL indexes about 2,700, and one row that it refused would fail every save after it."""


class Table(Generic[V]):
    """Values by scope and key. A change holds at once, and lasts once `Tables.save` has returned."""

    def __init__(self, kind: str, value_type: type[V], divided: bool) -> None:
        self.kind = kind
        self.divided = divided
        """Its scopes are servers or brains, so a process needs only those of its own shards."""
        self.on_news: Callable[[], None] = lambda: None
        """Is called once rows that another process may have added or changed are taken in."""
        self.decode = json.Decoder(value_type).decode
        self.scopes: dict[str, dict[str, V]] = {}
        self.unsaved: set[tuple[str, str]] = set()

    def under(self, scope: str) -> Mapping[str, V]:
        return self.scopes.get(scope, {})

    def get(self, scope: str, key: str = "") -> V | None:
        return self.under(scope).get(key)

    def __iter__(self) -> Iterator[tuple[str, str, V]]:
        return iter([(scope, key, value) for scope, rows in self.scopes.items() for key, value in rows.items()])

    def put(self, scope: str, key: str, value: V) -> None:
        if self.get(scope, key) != value:
            if len(f"{scope}{key}".encode(errors="replace")) > _MAX_NAME_BYTES:
                raise MynahError("That name is too long to store. Give a shorter one.")
            self.scopes.setdefault(scope, {})[key] = value
            self.unsaved.add((scope, key))

    def drop(self, scope: str, key: str | None = None) -> None:
        """Remove one value, or a whole scope."""
        rows = self.scopes.get(scope, {})
        for each in list(rows) if key is None else [key]:
            if rows.pop(each, None) is not None:
                self.unsaved.add((scope, each))
        if not rows:
            self.scopes.pop(scope, None)

    def adopt(self, saved: dict[str, dict[str, V]], scopes: Iterable[str]) -> None:
        """Replace these scopes with what is saved, but keep the changes that are not."""
        for scope, key in self.unsaved:
            saved.setdefault(scope, {}).pop(key, None)
            if (value := self.get(scope, key)) is not None:
                saved[scope][key] = value
        for scope in scopes:  # each in one step, as a worker thread may be looking
            if rows := saved.get(scope):
                self.scopes[scope] = rows
            else:
                self.scopes.pop(scope, None)


class Tables:
    """A set of tables in one database, whose changes are saved in one transaction."""

    def __init__(self, database: Database, peers: Peers, covers: Callable[[str], bool] | None = None) -> None:
        """`covers` picks this process's scopes in the divided tables. By default it has them all."""
        self.trouble: str | None = None
        """Why the last save failed. The changes are kept for the next."""
        self.database = database
        self._peers = peers
        self._sender = secrets.token_hex(8)
        self._covers = covers
        self._tables: dict[str, Table[Any]] = {}
        self._saving = asyncio.Lock()
        self._news: set[tuple[str, str] | None] = set()
        self._adopted = asyncio.Condition()
        self._following: asyncio.Task[None] | None = None

    def table(self, kind: str, value_type: type[V], *, divided: bool = False) -> Table[V]:
        table = self._tables[kind] = Table(kind, value_type, divided)
        return table

    def rows(self) -> dict[tuple[str, str, str], object]:
        """Every value, by its table, scope and key."""
        return {(kind, scope, key): value for kind, table in self._tables.items() for scope, key, value in table}

    async def load(self, *, follow: bool = False) -> None:
        """Read every table. With `follow`, go on taking in what other processes change, until closed."""
        if follow:  # first, so that no change falls in between
            await self._peers.listen(_CHANNEL, self._hear)
        await self.reload(*self._tables.values())

    async def reload(self, *tables: Table[Any]) -> None:
        """Take in what another process has changed. Changes not yet saved here are kept."""
        covers = self._covers
        await self._read([table for table in tables if not (covers and table.divided)])
        if covers and (divided := [table for table in tables if table.divided]):
            sql = f"SELECT DISTINCT scope FROM records WHERE kind IN {LISTED}"
            stored = await self.database.rows(sql, [[table.kind for table in divided]])
            held = {scope for table in divided for scope in table.scopes}
            await self._read(divided, held | {scope for (scope,) in stored if covers(scope)})

    async def until(self, condition: Callable[[], bool], seconds: float) -> None:
        """Wait for other processes to make a condition true, or until the time is over."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._adopted:
                await self._adopted.wait_for(condition)

    async def save(self) -> None:
        async with self._saving:
            changes = [
                (kind, scope, key, table.get(scope, key))
                for kind, table in self._tables.items()
                for scope, key in sorted(table.unsaved)  # so that two processes lock rows in one order
            ]
            if not changes:
                return
            try:
                await self._write(changes)
            except MynahError as error:
                self.trouble = str(error)
                raise
            self.trouble = None
            for kind, scope, key, value in changes:
                if self._tables[kind].get(scope, key) is value:  # else it changed again meanwhile
                    self._tables[kind].unsaved.discard((scope, key))

    async def close(self) -> None:
        self._peers.unlisten(_CHANNEL, self._hear)
        if self._following:
            self._following.cancel()
        await self.database.close()

    async def _write(self, changes: Sequence[tuple[str, str, str, object]]) -> None:
        database = self.database
        async with database.transaction():
            if dropped := [row[:3] for row in changes if row[3] is None]:
                await database.many("DELETE FROM records WHERE kind = ? AND scope = ? AND key = ?", dropped)
            if put := [(*row[:3], json.encode(row[3]).decode()) for row in changes if row[3] is not None]:
                await database.many(_PUT, put)
            news = {json.encode((self._sender, *row[:2])).decode() for row in changes}
            await self._peers.announce(database, _CHANNEL, list(news))

    async def _read(self, tables: Sequence[Table[Any]], scopes: Collection[str] | None = None) -> None:
        if not tables:
            return
        async with self._saving:
            saved: dict[str, dict[str, dict[str, Any]]] = {table.kind: {} for table in tables}
            sql, lists = f"SELECT kind, scope, key, value FROM records WHERE kind IN {LISTED}", [[*saved]]
            if scopes is not None:
                sql, lists = f"{sql} AND scope IN {LISTED}", [*lists, [*scopes]]
            for kind, scope, key, value in await self.database.rows(sql, lists):
                try:
                    saved[kind].setdefault(scope, {})[key] = self._tables[kind].decode(value)
                except (DecodeError, TypeError) as error:
                    raise DamagedError(self.database.where, FORMAT) from error
            for table in tables:
                table.adopt(saved[table.kind], {*saved[table.kind], *table.scopes} if scopes is None else scopes)

    def _hear(self, payload: str | None) -> None:
        if payload is None:
            self._note(None)
            return
        sender, kind, scope = json.decode(payload)
        if sender == self._sender or (table := self._tables.get(kind)) is None:
            return
        if not (self._covers and table.divided) or self._covers(scope) or scope in table.scopes:
            self._note((kind, scope))

    def _note(self, news: tuple[str, str] | None) -> None:
        """A kind and a scope have changed. After a lost connection, any may have."""
        self._news.add(news)
        if not self._following or self._following.done():
            self._following = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        while self._news:
            news, self._news = self._news, set()
            try:
                await self._take_in(news)
            except MynahError:  # the database is away, which the status says
                self._news |= news
                await asyncio.sleep(_RETRY_SECONDS)
            async with self._adopted:
                self._adopted.notify_all()

    async def _take_in(self, news: set[tuple[str, str] | None]) -> None:
        changed: defaultdict[str, set[str]] = defaultdict(set)
        if None in news:
            with suppress(MynahError):  # a full disk must not keep others' opt-outs from this process
                await self.save()
            await self.reload(*self._tables.values())
            changed.update({kind: set(table.scopes) for kind, table in self._tables.items()})
        else:
            for kind, scope in filter(None, news):
                changed[kind].add(scope)
            await self._read([self._tables[kind] for kind in changed], set().union(*changed.values()))
        for kind, scopes in changed.items():
            if scopes & self._tables[kind].scopes.keys():
                self._tables[kind].on_news()
