"""What the shell and a running bot say to each other. Quick to import, as a health check runs it often.

The bot writes an `Address` into the data folder, for its owner alone. A connection starts with its two secrets, one
each way, and carries one call. Each frame after them is a length and that many bytes of JSON.
"""

import asyncio
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct, to_builtins

from brain.message import Message, MynahError
from brain.request import Selection, Snapshot, Tally

VERSION = 1
LOOPBACK = "127.0.0.1"
_MAX_FRAME = 1 << 28


class Address(Struct, frozen=True):
    """How to reach the bot that runs on a data folder."""

    version: int
    port: int | None
    """On loopback, where the folder cannot hold a socket."""
    shell_secret: str
    bot_secret: str
    """Proves the bot: after a crash, another program may have its port."""


def address_path(data: Path) -> Path:
    return data / "run" / "address.json"


def socket_path(data: Path) -> Path:
    return data / "run" / "bot.sock"


class Call(Struct, frozen=True):
    method: str
    arguments: list[Any]


class Answer(Struct, frozen=True, omit_defaults=True):
    """The bot's result or error, or else its request for the next `Page`."""

    result: Any = None
    error: str | None = None
    more: bool = False


class Page(Struct, frozen=True):
    """The next messages of an import. An empty page ends it, and one that `failed` takes the file out again."""

    messages: list[Message]
    failed: bool = False


class Matches(Struct, frozen=True):
    count: int
    examples: list[Message]
    undated: int
    """Messages that the selection's period cannot reach."""


class Replaced(Struct, frozen=True):
    undo: Snapshot
    messages: int


class Administration(Protocol):
    """The changes that the shell makes to brains: in its own process, or through a running bot."""

    async def learn(self, name: str, language: str | None, messages: Iterable[Message]) -> Tally:
        """Learn one file's worth, less what is blocked, ignored or opted out."""

    async def search(self, name: str, selection: Selection) -> Matches: ...

    async def forget(self, name: str, selection: Selection) -> int: ...

    async def size(self, name: str) -> int: ...

    async def snapshots(self, name: str) -> list[Snapshot]: ...

    async def replace(self, name: str, snapshot: str | None) -> Replaced:
        """Restore a snapshot, or with none empty the brain."""


async def send(writer: asyncio.StreamWriter, value: Struct) -> None:
    # Not msgspec's encoder: a log may hold half a surrogate pair, which is the brain's to skip and count.
    body = json.dumps(to_builtins(value), separators=(",", ":")).encode()
    if len(body) > _MAX_FRAME:
        raise MynahError(f"That is over {_MAX_FRAME >> 20} MB in one piece. Stop the bot, and try again.")
    writer.write(len(body).to_bytes(4) + body)
    await writer.drain()


async def receive(reader: asyncio.StreamReader) -> Any:
    """Raises EOFError or OSError if the other end has gone."""
    length = int.from_bytes(await reader.readexactly(4))
    if length > _MAX_FRAME:
        raise EOFError
    return json.loads(await reader.readexactly(length))
