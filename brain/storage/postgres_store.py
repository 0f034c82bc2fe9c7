"""A store in PostgreSQL, where all brains and snapshots share one set of tables.

The statements of `Store` run on views, which have the names of SQLite's tables and show one store: the one that the
setting `mynah.store` names. So no statement there can reach another brain.
"""

from collections.abc import Callable, Sequence
from typing import Any

from brain.storage.postgres import Postgres
from brain.storage.postgres_sql import PostgresDatabase
from brain.storage.postgres_url import NOT_THE_OWNER
from brain.storage.sql import Format
from brain.storage.store import COLUMNS, Store

_THIS = "CAST(current_setting('mynah.store') AS INTEGER)"
_STORE = f"store INTEGER NOT NULL DEFAULT {_THIS}"
_TEXT = 'TEXT COLLATE "C" NOT NULL'
_TYPES = (
    "BIGINT",
    "BIGINT",
    "SMALLINT",
    "SMALLINT",
    "TEXT",
    "TEXT",
    "TEXT",
    "FLOAT8",
    *["TEXT"] * 4,
    "SMALLINT",
    "TEXT",
)
SCRUBBED = "mynah_scrubbed"
"""The channel that announces a scrub, with the name of the brain."""

FORMAT = Format(
    "brain",
    application_id=0,
    migrations=(),
    postgres=(
        (
            # `snapshot` is empty for a brain itself. `term` counts the times that a process has claimed it.
            f"""CREATE TABLE stores (
                id INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY, brain {_TEXT}, snapshot {_TEXT},
                term BIGINT NOT NULL DEFAULT 0, last_row BIGINT NOT NULL DEFAULT 0, time FLOAT8, bytes BIGINT,
                UNIQUE (brain, snapshot)) WITH (fillfactor = 50)""",
            f"""CREATE TABLE all_messages (
                row BIGINT NOT NULL, key BIGINT NOT NULL, question BIGINT NOT NULL, time FLOAT8, {_STORE},
                confidence SMALLINT NOT NULL, kind SMALLINT NOT NULL, discord SMALLINT NOT NULL,
                id {_TEXT}, channel {_TEXT}, author {_TEXT}, name {_TEXT}, addressee {_TEXT}, server {_TEXT},
                parent {_TEXT}, text {_TEXT}, PRIMARY KEY (key, store)) WITH (autovacuum_vacuum_scale_factor = 0.02)""",
            "CREATE INDEX messages_in_order ON all_messages (store, row) WHERE row > 0",
            "CREATE INDEX messages_by_author ON all_messages (left(author, 100), store)",
            # The planner's statistics would keep samples of these, out of any erasure's reach.
            "ALTER INDEX messages_by_author ALTER 1 SET STATISTICS 0",
            *(
                f"ALTER TABLE all_messages ALTER {column} SET STATISTICS 0"
                for column in ("id", "channel", "author", "name", "addressee", "server", "parent", "text")
            ),
            f"CREATE TABLE all_sources ({_STORE}, source BIGINT, key BIGINT, PRIMARY KEY (store, source, key))",
            "CREATE INDEX sources_by_key ON all_sources (store, key)",
            f"CREATE TABLE all_settings ({_STORE}, name TEXT, value TEXT NOT NULL, PRIMARY KEY (store, name))",
            f"""CREATE TABLE all_votes (
                {_STORE}, voter BIGINT, reply BIGINT, liked INTEGER, features TEXT, rowid BIGSERIAL,
                PRIMARY KEY (store, voter, reply))""",
            f"""CREATE TABLE all_segments (
                {_STORE}, name TEXT, first BIGINT, last BIGINT, checksum BIGINT, PRIMARY KEY (store, name))""",
            *(
                f"CREATE VIEW {table} AS SELECT * FROM all_{table} WHERE store = {_THIS}"
                for table in ("messages", "sources", "settings", "votes", "segments")
            ),
            # The row's lock also makes the next owner wait for a write that is under way.
            f"""CREATE FUNCTION fence(its_store INTEGER, its_term BIGINT) RETURNS VOID LANGUAGE plpgsql AS $$ BEGIN
                PERFORM FROM stores WHERE id = its_store AND term = its_term FOR NO KEY UPDATE;
                IF NOT FOUND THEN RAISE 'not the owner' USING ERRCODE = '{NOT_THE_OWNER}'; END IF; END $$""",
        ),
    ),
)
_APPEND = f"""
    WITH before AS (SELECT last_row FROM stores WHERE id = {_THIS}),
    added AS (
        INSERT INTO messages ({COLUMNS}, row)
        SELECT {COLUMNS}, (SELECT last_row FROM before) + place
        FROM unnest({", ".join(f"CAST(? AS {each}[])" for each in _TYPES)}) WITH ORDINALITY AS given({COLUMNS}, place)
        ON CONFLICT DO NOTHING RETURNING row)
    UPDATE stores SET last_row = greatest(last_row, (SELECT max(row) FROM added)) WHERE id = {_THIS}
    RETURNING (SELECT count(*) FROM added), (SELECT last_row FROM before), last_row"""
_COPY = (
    f"""INSERT INTO messages (row, {COLUMNS}) SELECT (SELECT last_row FROM stores WHERE id = {_THIS})
        + row_number() OVER (ORDER BY row), {COLUMNS} FROM all_messages WHERE store = ?1 AND row > 0""",
    "INSERT INTO sources (source, key) SELECT source, key FROM all_sources WHERE store = ?1",
    """INSERT INTO votes (voter, reply, liked, features)
       SELECT voter, reply, liked, features FROM all_votes WHERE store = ?1 ORDER BY rowid""",
    """INSERT INTO settings (name, value) SELECT name, value FROM all_settings WHERE store = ?1
       ON CONFLICT (store, name) DO UPDATE SET value = excluded.value WHERE excluded.name = 'language'""",
)


class PostgresStore(Store):
    """A brain, or one of its snapshots."""

    format = len(FORMAT.postgres)

    def __init__(self, server: Postgres, number: Callable[[], int], fence: Callable[[], str]) -> None:
        """`number` gives its id in `stores`, or 0 while it has none."""
        super().__init__(PostgresDatabase(server, number, fence))
        self._number = number

    async def last_row(self) -> int:
        return int(await self._db.value(f"SELECT last_row FROM stores WHERE id = {_THIS}") or 0)

    async def bytes(self) -> int:
        """Of its rows, without the indexes on them."""
        return int(await self._db.value("SELECT sum(pg_column_size(m.*)) FROM messages m WHERE row > 0") or 0)

    async def check(self) -> None:
        """The server looks after its own pages."""

    async def scrub(self) -> None:
        """Deleted rows are the server's to reclaim. Other machines are told, as they may have them in a cache."""
        await self._db.rows(f"SELECT pg_notify(?, brain) FROM stores WHERE id = {_THIS} AND snapshot = ''", [SCRUBBED])

    async def drop(self) -> None:
        async with self._db.transaction():
            await self.replace_with(None)
            await self._db.rows("DELETE FROM settings")
            await self._db.rows(f"DELETE FROM stores WHERE id = {_THIS}")

    async def _append(self, values: Sequence[Sequence[Any]]) -> tuple[int, range]:
        ((count, before, last),) = await self._db.rows(_APPEND, list(zip(*values, strict=True)) or [()] * len(_TYPES))
        return count, range(before + 1, last + 1)

    async def _copy_from(self, source: Store) -> None:
        if not isinstance(source, PostgresStore):
            await super()._copy_from(source)
            return
        # One statement sees one moment of a brain that is still being written to.
        parts = ", ".join(f"part{number} AS ({sql} RETURNING 1)" for number, sql in enumerate(_COPY))
        sql = f"WITH {parts} UPDATE stores SET last_row = last_row + (SELECT count(*) FROM part0) WHERE id = {_THIS}"
        await self._db.rows(sql, [source._number()])
