"""A process's connections to PostgreSQL: a small pool for statements, and one session for locks and notifications."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain
from typing import Any
from weakref import WeakSet

import asyncpg

from brain.keys import digest
from brain.message import MynahError
from brain.storage.peers import Listener, Lock, Peers
from brain.storage.postgres_url import connection_arguments, explained
from brain.storage.sql import Database, UnavailableError

log = logging.getLogger(__name__)

POOL_SIZE = 3
_LOWEST_VERSION = 14
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60  # after which a pooled connection is closed
_PING_SECONDS = 1
_MISSED_PINGS = 10
_RECONNECT_SECONDS = 0.5
_ESCAPE = "\uffff"  # a noncharacter

# The server frees the locks of a machine that has vanished after 25 s, well after that machine has given them up.
# Brains of every size share the tables, so their statistics mislead the planner. It is held to the indexes instead.
_SETTINGS = """
    SET search_path = mynah; SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0;
    SET idle_in_transaction_session_timeout = '60s'; SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 25000;
    SET plan_cache_mode = force_custom_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET max_parallel_workers_per_gather = 0"""
_ANY_HELD = """
    SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid <> pg_backend_pid()
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (classid::bigint << 32 | objid::bigint) = ANY($1))"""
_SESSIONS = "(SELECT pid, pid || ' ' || extract(epoch FROM backend_start) AS name FROM pg_stat_activity) AS sessions"


class Connection(asyncpg.Connection):  # type: ignore[misc]
    """One of the driver's connections, which remembers the store that its views show."""

    _store: int | None = None

    async def show(self, store: int) -> None:
        if store != self._store:
            self._store = None
            await self.execute(f"SET mynah.store = {store:d}")
            self._store = store


class Postgres(Peers):
    """A database server. While it is away, every call fails at once, and it is sought again in the background."""

    alone = False
    patience = (1, 2, 4, 8, 15)

    def __init__(self, url: str) -> None:
        """Use `Postgres.connect`."""
        self.away = "The database is not connected."
        self._arguments = connection_arguments(url) | {
            "timeout": _CONNECT_SECONDS,
            "connection_class": Connection,
            "server_settings": {"application_name": "mynah"},
        }
        self._pool: Any = None
        self._session: Any = None
        self._session_name = ""
        self._session_turn = asyncio.Lock()
        self._lost = asyncio.Event()
        self._connections: WeakSet[Connection] = WeakSet()
        self._listeners: dict[str, list[Listener]] = {}
        self._locks: dict[str, set[AdvisoryLock]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    @classmethod
    async def connect(cls, url: str) -> "Postgres":
        """Raises UnavailableError if another try may succeed, and MynahError if the URL has to change."""
        server = cls(url)
        try:
            server._pool = await asyncpg.create_pool(
                min_size=0,
                max_size=POOL_SIZE,
                max_inactive_connection_lifetime=_IDLE_SECONDS,
                connect=server._open_pooled,
                connection_class=Connection,
                reset=_keep_settings,
            )
            await server._start_session()
        except BaseException:
            await server.close()
            raise
        server.spawn(server._watch())
        return server

    async def close(self) -> None:
        """Every lock is free when this returns, unless the server is away."""
        while tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        session, self._session = self._session, None
        with suppress(MynahError), explained():
            if session:
                await session.execute("SELECT pg_advisory_unlock_all()", timeout=_PING_SECONDS)
        self._drop("The database was closed meanwhile. Open it, and try again.")
        if self._pool:
            self._pool.terminate()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """One from the pool. Put each use of it under `explained`, and take no second one meanwhile."""
        self._need_server()
        with explained():
            connection = await self._pool.acquire()
        try:
            yield connection
        finally:
            with suppress(MynahError), explained():
                await self._pool.release(connection)

    def lock(self, name: str, *, shared: bool = False) -> "AdvisoryLock":
        return AdvisoryLock(self, name, shared)

    async def hold(self, names: Iterable[str]) -> bool:
        return bool(await self.session_value(_ANY_HELD, list(map(_key, names))))

    async def announce(self, database: Database, channel: str, payloads: Sequence[str]) -> None:
        await database.rows("SELECT pg_notify(?, news) FROM unnest(CAST(? AS TEXT[])) news", [channel, payloads])

    def unlisten(self, channel: str, listener: Listener) -> None:
        with suppress(KeyError, ValueError):
            self._listeners[channel].remove(listener)

    async def listen(self, channel: str, listener: Listener) -> None:
        self._listeners.setdefault(channel, []).append(listener)
        with suppress(UnavailableError):  # the next session listens
            await self._in_session(lambda session: session.add_listener(channel, self._hear))

    async def session_value(self, sql: str, *parameters: object) -> Any:
        """Run a quick statement, with `$1` for a parameter, on the connection that holds the locks."""
        return await self._in_session(lambda session: session.fetchval(sql, *parameters))

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run something in the background until it ends or the server is closed. A MynahError just ends it."""

        def done(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()) and not isinstance(error, MynahError):
                log.error("A task of the database failed.", exc_info=error)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(done)
        return task

    async def _in_session(self, call: Callable[[Any], Coroutine[Any, Any, Any]]) -> Any:
        """It runs to its end even if the caller is cancelled, so that it is always known which locks are held."""

        async def run() -> Any:
            async with self._session_turn:
                self._need_server()
                session = self._session
                try:
                    with explained():
                        return await call(session)
                finally:
                    if session.is_closed():  # after a protocol error the driver calls no termination listener
                        self._ended(session)

        return await asyncio.shield(self.spawn(run()))

    async def _open_pooled(self, *_: object, **__: object) -> Connection:
        self._need_server()  # it may have gone while the caller waited for the pool
        return await self._open()

    async def _open(self) -> Connection:
        with explained(connecting=True):
            connection: Connection = await asyncpg.connect(**self._arguments)
        self._connections.add(connection)
        try:
            if connection.get_server_version().major < _LOWEST_VERSION:
                raise MynahError(f"Mynah needs PostgreSQL {_LOWEST_VERSION} or later. Upgrade the server.")
            if connection.get_settings().server_encoding != "UTF8":
                raise MynahError("The database does not store Unicode. Create one with ENCODING 'UTF8'.")
            with explained():
                await connection.execute(_SETTINGS)
                await connection.set_type_codec("text", schema="pg_catalog", encoder=_escape, decoder=_unescape)
        except BaseException:
            connection.terminate()
            raise
        return connection

    async def _start_session(self) -> None:
        session = await self._open()
        with explained():
            # The server may not have noticed yet that the last session is dead, and would keep its locks.
            await session.execute(
                f"SELECT pg_terminate_backend(pid) FROM {_SESSIONS} WHERE name = $1", self._session_name
            )
            self._session_name = await session.fetchval(f"SELECT name FROM {_SESSIONS} WHERE pid = pg_backend_pid()")
            listening: set[str] = set()
            while channels := self._listeners.keys() - listening:
                await session.add_listener(channel := channels.pop(), self._hear)
                listening.add(channel)
        session.add_termination_listener(self._ended)
        self._session, self.away = session, None
        self._lost.clear()

    async def _watch(self) -> None:
        while True:
            while not self._lost.is_set():
                await self._ping()
            log.warning("%s", self.away)
            while self.away:
                try:
                    await self._start_session()
                except MynahError as error:
                    self._drop(str(error))
                    await asyncio.sleep(_RECONNECT_SECONDS)
            log.info("The database is back.")
            for listener in chain.from_iterable(self._listeners.values()):
                asyncio.get_running_loop().call_soon(listener, None)

    async def _ping(self) -> None:
        """Waits are counted, and not timed, because the shell stops the event loop while it asks a question."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PING_SECONDS):
                await self._lost.wait()
        ping = self.spawn(self.session_value("SELECT 1"))
        for _ in range(_MISSED_PINGS):
            if (await asyncio.wait([ping], timeout=_PING_SECONDS))[0]:
                return
        self._drop("The database does not answer.")

    def _ended(self, session: Connection) -> None:
        if session is self._session:
            self._drop("The connection to the database was lost.")

    def _drop(self, reason: str) -> None:
        """End every statement, so that nothing more is written under the locks that went with the session."""
        self._session, self.away = None, reason
        self._lost.set()
        for connection in list(self._connections):
            connection.terminate()
        for lock in [lock for locks in self._locks.values() for lock in locks]:
            lock._forget()

    def _hear(self, _connection: Connection, _process: int, channel: str, payload: str) -> None:
        for listener in self._listeners[channel]:
            listener(payload)

    def _need_server(self) -> None:
        if self.away:
            raise UnavailableError(self.away)


class AdvisoryLock(Lock):
    """A lock against other processes and against this one's other tasks. It goes with the session."""

    def __init__(self, server: Postgres, name: str, shared: bool) -> None:
        super().__init__()
        self.key = _key(name)
        self._server = server
        self._name = name
        self._mode = "_shared" if shared else ""

    async def try_acquire(self) -> bool:
        async def take(session: Connection) -> None:
            # A session is granted its own lock any number of times.
            rivals = self._server._locks.get(self._name, ())
            if not self.held and all(self._mode and rival._mode for rival in rivals):
                granted = await session.fetchval(f"SELECT pg_try_advisory_lock{self._mode}($1)", self.key)
                if granted and not self._server.away:
                    self._server._locks.setdefault(self._name, set()).add(self)
                    self._free.clear()

        if not self.held:
            try:
                await self._server._in_session(take)
            except asyncio.CancelledError:
                self._server.spawn(self.release())
                raise
        return self.held

    async def release(self) -> None:
        async def give_up(session: Connection) -> None:
            if self.held:
                self._forget()
                await session.execute(f"SELECT pg_advisory_unlock{self._mode}($1)", self.key)

        with suppress(UnavailableError):
            await self._server._in_session(give_up)

    def _forget(self) -> None:
        self._free.set()
        self._server._locks[self._name].remove(self)
        if not self._server._locks[self._name]:
            del self._server._locks[self._name]


def _key(lock: str) -> int:
    return digest(f"mynah {lock}")


async def _keep_settings(_: Connection) -> None:
    """In place of the pool's reset, which would cost a round trip after each statement."""


def escape_list(value: Any) -> Any:
    """The driver's arrays of text bypass the codec. Any other parameter is returned as it is."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], str):
        whole = "".join(value)
        if _escape(whole) is not whole:
            return list(map(_escape, value))
    return value


def _escape(text: str) -> str:
    """PostgreSQL's text cannot hold NUL, and SQLite's can."""
    if "\0" in text or _ESCAPE in text:
        return text.replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0")
    return text


def _unescape(text: str) -> str:
    return text.replace(f"{_ESCAPE}0", "\0").replace(f"{_ESCAPE}1", _ESCAPE) if _ESCAPE in text else text
