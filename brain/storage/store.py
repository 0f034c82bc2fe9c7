"""One brain's messages and votes: the record, from which everything else is rebuilt.

A statement that reads a whole store says `row > 0`, and one that looks up keys does not. That settles which of
PostgreSQL's indexes it uses, whatever the planner guesses of the store's size.
"""

import asyncio
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any, Self

from brain.keys import digest, discord_key, fingerprint, key_id, liked_key, wording
from brain.message import KINDS, Kind, Message
from brain.request import Selection
from brain.storage.conditions import TESTED, Condition, condition
from brain.storage.rows import Cached, Row
from brain.storage.sql import LISTED, Database

COLUMNS = "key, question, confidence, kind, id, channel, author, time, name, addressee, server, parent, discord, text"
_SPEAKER = "coalesce(nullif(name, ''), author)"
INDEXED = ("row", "key", "question", "confidence", "kind", "author", _SPEAKER, "addressee", "channel", "text")
"""The fields of a Row."""
PAGE = 2000
ENDLESS = 1 << 62  # past every row
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_VOTES_KEPT = 2000
_ADD_SOURCE = "INSERT INTO sources (source, key) VALUES (?, ?) ON CONFLICT DO NOTHING"
_ADD_VOTE = "INSERT INTO votes (voter, reply, liked, features) VALUES (?, ?, ?, ?)"


class Store(ABC):
    """Every query on a brain or a snapshot. Each database adds only how it numbers rows, copies and scrubs."""

    format: int
    """The version of its tables."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self.last_written = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._db.close()

    async def setting(self, name: str) -> str | None:
        return await self._db.value("SELECT value FROM settings WHERE name = ?", [name])

    async def remember(self, name: str, value: str) -> None:
        async with self._db.transaction():
            await self._db.rows("DELETE FROM settings WHERE name = ?", [name])
            await self._db.rows("INSERT INTO settings (name, value) VALUES (?, ?)", [name, value])

    # Messages

    async def insert(self, messages: Sequence[Message]) -> tuple[int, range]:
        """Store those that are new. Returns how many, and rows that cover them and no other message."""
        async with self._db.transaction():
            count, rows = await self._append(list(map(values_of, messages)))
            if sources := [(source, each.key) for each in messages if each.sources for source in each.sources]:
                await self._db.many(_ADD_SOURCE, sources)
        self.last_written = rows.stop - 1
        return count, rows

    async def rows_of(self, keys: Sequence[int]) -> list[int]:
        return await self._db.numbers(f"SELECT row FROM messages WHERE key IN {LISTED}", [list(keys)])

    async def delete(self, keys: Sequence[int], then_insert: Sequence[Message] = ()) -> None:
        """Delete these messages, and all that was made from them."""
        async with self._db.transaction():
            keys = await self.with_dependants(keys)
            await self._db.rows(
                f"""DELETE FROM segments
                    WHERE EXISTS (SELECT 1 FROM {LISTED} AS listed WHERE value BETWEEN first AND last)""",
                [await self.rows_of(keys)],
            )
            for table in ("sources", "messages"):
                await self._db.rows(f"DELETE FROM {table} WHERE key IN {LISTED}", [keys])
            if then_insert:
                await self.insert(then_insert)

    async def with_dependants(self, keys: Sequence[int]) -> list[int]:
        found, new = dict.fromkeys(keys), list(keys)
        while new:
            made = await self._db.numbers(f"SELECT key FROM sources WHERE source IN {LISTED}", [new])
            found.update(dict.fromkeys(new := [key for key in made if key not in found]))
        return list(found)

    async def keys(self, selection: Selection) -> list[int]:
        return await self._keys(condition(selection))

    async def _keys(self, where: Condition, more: str = "") -> list[int]:
        keys = await self._db.numbers(f"SELECT key FROM messages WHERE {where.sql} {more}", where.parameters)
        if not where.tests:
            return keys
        passed = set(await self._keys(where.sure) if where.sure else ())
        doubtful = [key for key in keys if key not in passed]
        for at in range(0, len(doubtful), PAGE):
            sql = f"SELECT key, {TESTED} FROM messages WHERE key IN {LISTED}"
            passed.update(await asyncio.to_thread(where.passing, await self._db.rows(sql, [doubtful[at : at + PAGE]])))
        return [key for key in keys if key in passed]

    async def matches(self, selection: Selection) -> list[int]:
        """The keys of what is selected, and of all that was made from it. A reply's id also names its liked copy."""
        keys = await self.keys(selection)
        if selection.discord_ids is not None and selection.keys is None:  # the reply itself may not be stored
            copies = tuple(liked_key(discord_key(each)) for each in selection.discord_ids)
            keys += await self.keys(replace(selection, discord_ids=None, keys=copies))
        elif selection.id is not None:
            keys += await self.keys(Selection(keys=tuple(map(liked_key, keys))))
        return await self.with_dependants(keys)

    async def undated(self, selection: Selection) -> int:
        """How many messages have no time, and match but for the period."""
        return len(await self._keys(condition(replace(selection, since=None, until=None)), "AND time IS NULL"))

    async def fingerprints(self, keys: Sequence[int]) -> set[int]:
        """Of the log lines among these messages, and the `wording` of members' lines from a server."""
        sql = f"SELECT key, id, text, author, time, kind, server FROM messages WHERE key IN {LISTED}"

        def marks(rows: list[Any]) -> Iterator[int | None]:
            for key, its_id, text, author, time, kind, server in rows:
                if its_id in ("", key_id(key)):  # an export's id stands for none
                    yield fingerprint(Message(text, author=author, time=time))
                if KINDS[kind] is Kind.MEMBER and server:
                    yield wording(text)

        return await asyncio.to_thread(set, filter(None, marks(await self._db.rows(sql, [list(keys)]))))

    async def keys_in(self, rows: range) -> list[int]:
        return await self._db.numbers("SELECT key FROM messages WHERE row >= ? AND row < ?", [rows.start, rows.stop])

    async def size(self) -> int:
        return int(await self._db.value("SELECT count(*) FROM messages WHERE row > 0"))

    async def oldest(self, before: float | None, keep: int | None) -> list[int]:
        """The keys of messages from before a time, and of those past the newest `keep`. No time counts as oldest."""
        keys = [] if before is None else await self.keys(Selection(until=before))
        if keep is not None and (excess := await self.size() - keep) > 0:
            sql = "SELECT key FROM messages WHERE row > 0 ORDER BY time NULLS FIRST, row LIMIT ?"
            keys += await self._db.numbers(sql, [excess])
        return list(dict.fromkeys(keys))

    async def time_back(self, channel: str, until: float, count: int) -> float:
        """The time of the message that lies `count` back from `until` in this very channel, or 0 if it has fewer."""
        sql = "SELECT time FROM messages WHERE row > 0 AND channel = ? AND time < ? ORDER BY time DESC LIMIT 1 OFFSET ?"
        return max((time for (time,) in await self._db.rows(sql, [channel, until, count - 1])), default=0)

    async def versions(self, keys: Sequence[int]) -> set[tuple[int, int]]:
        """Each of these messages that is stored, as its key and a hash of its text."""
        return {(key, digest(text)) for key, text in await self.texts(keys)}

    async def texts(self, keys: Sequence[int]) -> list[tuple[int, str]]:
        return await self._db.rows(f"SELECT key, text FROM messages WHERE key IN {LISTED}", [list(keys)])

    async def answers_to(self, keys: Sequence[int], rows: range) -> list[int]:
        sql = f"SELECT key FROM messages WHERE row >= ? AND row < ? AND row > 0 AND question IN {LISTED}"
        return await self._db.numbers(sql, [rows.start, rows.stop, list(keys)])

    async def around(self, rows: Sequence[int], count: int) -> dict[int, range]:
        """The rows that are fewer than `count` messages from each of these. Row numbers have gaps."""
        # SQLite starts from the first bound that it is given, so `row > 0` comes last.
        nth = "SELECT row FROM messages WHERE row {} listed.value AND row > 0 ORDER BY row {} LIMIT 1 OFFSET ?"
        sql = f"SELECT value, ({nth.format('<', 'DESC')}), ({nth.format('>', 'ASC')}) FROM {LISTED} AS listed"
        found = await self._db.rows(sql, [count - 1, count - 1, list(rows)])
        return {row: range((before or 0) + 1, after or ENDLESS) for row, before, after in found}

    async def said_in(self, rows: range) -> list[Message]:
        """In order, with no more than who said what, where and when."""
        sql = """SELECT text, channel, author, time, kind, addressee, key, question FROM messages
                 WHERE row >= ? AND row < ? ORDER BY row"""
        return [
            Message(text, "", channel, author, time, kind=KINDS[kind], to=to, key=key, answers_key=question)
            for text, channel, author, time, kind, to, key, question in await self._db.rows(
                sql, [rows.start, rows.stop]
            )
        ]

    async def messages(self, selection: Selection) -> AsyncIterator[list[Message]]:
        """Pages in the order of learning. Each is a short read, so that a slow reader never holds up a scrub."""
        everything = selection == Selection()
        shared = all_shared = await self._shared_ids() if everything else {}
        has_all = everything
        async for rows in self._pages(selection):
            keys = [row[1] for row in rows]
            # Most questions are on their answer's page, so this is quicker than a join.
            elsewhere = [*{row[2] for row in rows}.difference(keys, [0])]
            questions = await self._db.rows(f"SELECT row, key, id FROM messages WHERE key IN {LISTED}", [elsewhere])
            if not everything and (ids := [row[5] for row in rows if row[5] and not row[13]]):  # Discord's are unique
                if not has_all and len(rows) == PAGE:  # each search reads the whole store, and more pages may follow
                    all_shared, has_all = await self._shared_ids(), True
                known = all_shared if has_all else await self._shared_ids(ids)
                shared = {each: known[each] for each in ids if each in known}
            shown = {
                key: its_id if its_id and shared.get(its_id, row) == row else key_id(key)
                for row, key, its_id in chain(map(itemgetter(0, 1, 5), rows), questions)
            }
            sources: dict[int, tuple[int, ...]] = {}
            sql = f"SELECT key, source FROM sources WHERE key IN {LISTED} ORDER BY source"
            for key, source in await self._db.rows(sql, [keys]):
                sources[key] = (*sources.get(key, ()), source)
            yield [
                Message(
                    text, shown[key], channel, author, time, shown.get(question), KINDS[kind], name, to,
                    server, parent, discord != 0,
                    confidence=confidence / 100, key=key, answers_key=question if question in shown else None,
                    sources=sources.get(key, ()),
                )
                for (_, key, question, confidence, kind, _, channel, author, time, name, to, server, parent, discord,
                     text) in rows
            ]  # fmt: skip

    async def _pages(self, selection: Selection) -> AsyncIterator[list[Any]]:
        """Each message's row and COLUMNS."""
        if selection == Selection():
            columns, source = ("row", *COLUMNS.split(", ")), f"messages WHERE row > ? ORDER BY row LIMIT {PAGE}"
            after = 0
            while rows := await self._db.page(columns, source, [after], real="time"):
                after = rows[-1][0]
                yield rows
            return
        keys = await self._keys(condition(selection), "ORDER BY row + 0")  # no reason to read every row in order
        for at in range(0, len(keys), PAGE):
            sql = f"SELECT row, {COLUMNS} FROM messages WHERE key IN {LISTED} ORDER BY row + 0"
            if rows := await self._db.rows(sql, [keys[at : at + PAGE]]):
                yield rows

    async def _shared_ids(self, among: Sequence[str] = ()) -> dict[str, int]:
        """For each id that several messages brought with them, the row of the one that keeps it."""
        where, parameters = (f"id IN {LISTED}", [list(among)]) if among else ("id != ''", [])
        sql = f"SELECT id, min(row) FROM messages WHERE row > 0 AND {where} GROUP BY id HAVING count(*) > 1"
        return dict(await self._db.rows(sql, parameters))

    async def figures(self) -> tuple[int, int, int, int]:
        """How many messages, authors, channels and links there are."""
        sql = """SELECT count(*), count(DISTINCT CASE WHEN kind IN (0, 1) THEN nullif(author, '') END),
                        count(DISTINCT channel),
                        count(*) FILTER (WHERE EXISTS (SELECT 1 FROM messages q WHERE q.key = m.question))
                 FROM messages m WHERE row > 0"""
        messages, authors, channels, links = (await self._db.rows(sql))[0]
        return messages, authors, channels, links

    async def characters(self) -> list[str]:
        sql = """SELECT author FROM messages WHERE row > 0 AND kind = ? AND author != ''
                 GROUP BY author ORDER BY count(*) DESC, author DESC"""
        return [author for (author,) in await self._db.rows(sql, [_KIND_NUMBERS[Kind.SCRIPT]])]

    # Feedback

    async def vote(self, voter: int, reply: int, liked: bool, features: dict[str, float]) -> None:
        async with self._db.transaction():
            await self._db.rows("DELETE FROM votes WHERE voter = ? AND reply = ?", [voter, reply])
            await self._db.rows(_ADD_VOTE, [voter, reply, int(liked), json.dumps(features)])
            sql = """UPDATE votes SET features = NULL WHERE features IS NOT NULL
                     AND rowid < (SELECT rowid FROM votes ORDER BY rowid DESC LIMIT 1 OFFSET ?)"""
            await self._db.rows(sql, [_VOTES_KEPT])

    async def votes(self) -> list[tuple[int, bool, dict[str, float]]]:
        sql = "SELECT voter, liked, features FROM votes WHERE features IS NOT NULL ORDER BY rowid"
        rows = await self._db.rows(sql)
        return [(voter, bool(liked), json.loads(features)) for voter, liked, features in rows]

    async def tally(self) -> tuple[int, int]:
        good, total = (await self._db.rows("SELECT coalesce(sum(liked), 0), count(*) FROM votes"))[0]
        return int(good), total - int(good)

    async def is_liked(self, reply: int) -> bool:
        return bool(await self._db.value("SELECT sum(2 * liked - 1) > 0 FROM votes WHERE reply = ?", [reply]))

    async def delete_votes(self, voter: int) -> None:
        await self._db.rows("DELETE FROM votes WHERE voter = ?", [voter])

    # The index

    @abstractmethod
    async def last_row(self) -> int:
        """The highest number that a row has ever had. None is used twice."""

    async def index_rows(self, after: int, last: int, limit: int) -> list[Row]:
        sql = f"SELECT {', '.join(INDEXED)} FROM messages WHERE row > ? AND row <= ? ORDER BY row LIMIT ?"
        return await self._db.rows(sql, [after, last, limit])

    async def cached(self) -> tuple[list[Cached], int]:
        """The cache files that are still true, in order, and the last row."""
        async with self._db.transaction(write=False):
            rows = await self._db.rows("SELECT name, first, last, checksum FROM segments ORDER BY first, last DESC")
            return [Cached(*row) for row in rows], await self.last_row()

    async def add_cached(self, cached: Cached, lines: int) -> None:
        """Rows never change, so a file is still true if its range has lost none. If it has, nothing is recorded."""
        sql = """INSERT INTO segments (name, first, last, checksum) SELECT ?, ?, ?, ?
                 WHERE ? = (SELECT count(*) FROM messages WHERE row > 0 AND row BETWEEN ? AND ?)"""
        await self._db.rows(sql, [*cached, lines, cached.first, cached.last])

    async def keep_cached(self, names: Sequence[str]) -> None:
        others = f"FROM segments WHERE name NOT IN {LISTED}"
        if await self._db.value(f"SELECT count(*) {others}", [list(names)]):  # or each message would cost two commits
            await self._db.rows(f"DELETE {others}", [list(names)])

    # The whole store

    @abstractmethod
    async def check(self) -> None:
        """Raise DamagedError if it cannot all be read."""

    @abstractmethod
    async def scrub(self) -> None:
        """Remove the traces of deleted rows, as far as the database allows."""

    async def checksum(self) -> bytes:
        """Of all that a copy would hold."""
        found = hashlib.sha256()
        async for rows in self._pages(Selection()):
            found.update(repr(rows).encode())
        for table in ("sources", "votes", "settings"):
            found.update(repr(await self._db.rows(f"SELECT * FROM {table} ORDER BY 1, 2")).encode())
        return found.digest()

    async def replace_with(self, source: "Store | None") -> None:
        """In one transaction, swap the contents for those of another store, or for nothing.

        Its settings stay, but for the language: they record what has been said, which no restore takes back.
        """
        async with self._db.transaction():
            for table in ("messages WHERE row > 0", "sources", "votes", "segments"):
                await self._db.rows(f"DELETE FROM {table}")
            if source:
                await self._copy_from(source)

    async def _copy_from(self, source: "Store") -> None:
        """This way works from any database to any other."""
        async with source._db.transaction(write=False):
            async for rows in source._pages(Selection()):
                await self._append([row[1:] for row in rows])
            await self._db.many(_ADD_SOURCE, await source._db.rows("SELECT source, key FROM sources"))
            votes = await source._db.rows("SELECT voter, reply, liked, features FROM votes ORDER BY rowid")
            await self._db.many(_ADD_VOTE, votes)
            await self._take_settings(await source._db.rows("SELECT name, value FROM settings"))

    async def _take_settings(self, settings: Sequence[Sequence[str]]) -> None:
        for name, value in settings:
            if name == "language" or await self.setting(name) is None:
                await self.remember(name, value)

    @abstractmethod
    async def _append(self, values: Sequence[Sequence[Any]]) -> tuple[int, range]:
        """As `insert`, for rows of COLUMNS. Call in a transaction."""


def values_of(message: Message) -> tuple[Any, ...]:
    """Its COLUMNS."""
    question = message.answers_key or 0
    return (
        message.key,
        question,
        round(message.confidence * 100) if question else 0,
        _KIND_NUMBERS[message.kind],
        message.id,
        message.channel,
        message.author,
        message.time,
        message.name,
        message.to,
        message.server,
        message.parent,
        int(message.discord),
        message.text,
    )
