"""markov-discord's database and its training files. From its src/index.ts and the tables of markov-strings-db."""

from collections.abc import Iterator

from msgspec import Struct

from adapters.importers.bots.database import opened, tables
from adapters.importers.discord import readable
from adapters.importers.document import Document
from adapters.importers.jsonstream import records
from adapters.importers.package import DISCORD_EPOCH
from brain.message import Message, MynahError

TABLES = {"markov_input_data"}


class Training(Struct):
    message: str | None


def read_training(document: Document) -> Iterator[Message]:
    for record in records(document, "", Training):
        if text := readable(record.message or "", {}):
            yield Message(text)
        else:
            document.skipped["no text"] += 1


def read_database(document: Document) -> Iterator[Message]:
    """A row's tags are the ids of its message, its thread if any, its channel and its server. No author is kept."""
    name = document.file.name
    with opened(document.file) as database:
        if not tables(database) >= TABLES:
            raise MynahError(f"{name} is not a database of markov-discord 2.")
        servers = dict(database.execute("SELECT CAST(markovId AS TEXT), count(*) FROM markov_input_data GROUP BY 1"))
        server = document.server or (next(iter(servers)) if len(servers) == 1 else None)
        if servers and server not in servers:
            listed = ", ".join(f"{str(each)[:20]!r} ({count:,} messages)" for each, count in list(servers.items())[:20])
            raise MynahError(f"{name} holds these Discord servers: {listed}. Choose one with --server ID.")
        # It reads a channel's history newest first. The first tag, as a number, is in order of time.
        sql = """SELECT CAST(string AS TEXT), CAST(tags AS TEXT) FROM markov_input_data WHERE markovId = ?
                 ORDER BY CAST(tags AS INTEGER), id"""
        for content, tags in database.execute(sql, [server]):
            ids = [tag for tag in (tags or "").split(",") if tag.isdecimal() and len(tag) < 21]
            if not (text := readable(content or "", {})):
                document.skipped["no text"] += 1
            elif len(ids) < 3:  # from a training file
                yield Message(text, answers=None, server=server or "")
            else:
                time = DISCORD_EPOCH + (int(ids[0]) >> 22) / 1000
                parent = ids[2] if len(ids) > 3 else ""
                yield Message(text, ids[0], ids[1], time=time, server=server or "", parent=parent, discord=True)
