"""Discord's data package: one person's own messages, a folder for each channel, newest first."""

import re
import sqlite3
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

import msgspec
from msgspec import Struct

from adapters.importers.clock import iso_seconds
from adapters.importers.csvstream import rows
from adapters.importers.discord import readable
from adapters.importers.document import Document
from adapters.importers.files import File
from adapters.importers.jsonstream import records
from brain.message import Message, MynahError

COLUMNS = frozenset({"id", "timestamp", "contents"})
UNKNOWN_OWNER = "package-owner"
DISCORD_EPOCH = 1_420_070_400

# Older packages number the types of channel, and newer ones name them.
PRIVATE = {"1", "3", "12", "DM", "GROUP_DM", "PRIVATE_THREAD", "GUILD_PRIVATE_THREAD"}


class Record(Struct, rename={"id": "ID", "timestamp": "Timestamp", "contents": "Contents"}):
    id: str | int
    timestamp: str
    contents: str | None = None


class Guild(Struct):
    id: str | int = ""


class Channel(Struct):
    id: str | int = ""
    type: str | int = ""
    guild: Guild | None = None


def read_json(document: Document) -> Iterator[Message]:
    return _oldest_first(document, records(document, "", Record))


def read_csv(document: Document) -> Iterator[Message]:
    found = (Record(row["id"].strip(), row["timestamp"], row["contents"]) for _, row in rows(document, COLUMNS))
    return _oldest_first(document, found)


def is_private(file: File) -> bool:
    return str(_channel(file).type) in PRIVATE


def _oldest_first(document: Document, found: Iterable[Record]) -> Iterator[Message]:
    file = document.file
    channel = _channel(file)
    owner = _owner(file) if channel.id else {}
    author, name = owner.get("id", UNKNOWN_OWNER), owner.get("global_name") or owner.get("username", "")
    names = {author: name} if name else {}
    # A nameless database sorts in bounded memory, and leaves no file behind.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE said (id INTEGER, time REAL, text TEXT)")
        try:
            database.executemany("INSERT INTO said VALUES (?, ?, ?)", (_row(file, record) for record in found))
            for id, time, contents in database.execute("SELECT * FROM said ORDER BY time, id"):
                if not (text := readable(contents, names)):
                    document.skipped["no text"] += 1
                    continue
                # What these messages answered is not in the package, and the one before is not it.
                yield Message(
                    text,
                    str(id),
                    str(channel.id),
                    author,
                    time,
                    answers=None,
                    name=name,
                    server=str(channel.guild.id) if channel.guild else "",
                    discord=True,
                )
        except sqlite3.OperationalError as error:
            raise MynahError(f"{file.name} cannot be sorted: {error}. Free some temporary disk space.") from None


def _row(file: File, record: Record) -> tuple[int, float, str]:
    if not re.fullmatch(r"[0-9]{1,19}", str(record.id)) or (id := int(record.id)) >> 63:
        raise MynahError(
            f"{file.name} has {str(record.id)[:40]!r} for a message's id. "
            "Spreadsheets round long numbers: import the file as Discord sent it."
        )
    try:
        time = iso_seconds(record.timestamp)
    except ValueError:  # a spreadsheet has rewritten it, but Discord's ids count milliseconds
        time = DISCORD_EPOCH + (id >> 22) / 1000
    return id, time, record.contents or ""


def _channel(file: File) -> Channel:
    try:
        description = file.companion(file.path.parent, "channel.json").removeprefix(BOM_UTF8)
        channel = msgspec.json.decode(description, type=Channel)
    except (ValueError, RecursionError):
        channel = Channel()
    if not channel.id and (folder := re.fullmatch(r"c?(\d{15,20})", file.path.parent.name)):
        channel.id = folder[1]
    return channel


def _owner(file: File) -> dict[str, str]:
    """The id and names at the start of the account's file, which may go on for a hundred megabytes."""
    import ijson

    # The account's folder is named in its owner's language, so any folder at the top of the package may be it.
    start = file.companion(file.path.parent.parent.parent, "*/user.json").removeprefix(BOM_UTF8)
    owner: dict[str, str] = {}
    depth, key = 0, ""
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        for event, value in ijson.basic_parse(start, buf_size=1024):
            depth += event.startswith("start") - event.startswith("end")
            if event == "map_key":
                key = value
            elif depth == 1 and key in ("id", "username", "global_name") and event in ("string", "number"):
                owner[key] = str(value)
            elif depth > 1 and "id" in owner and "username" in owner:
                break
    return owner
