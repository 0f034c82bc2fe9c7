"""Where an installation keeps what must last: in SQLite files in the data folder, or in PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Self

from brain.message import MynahError
from brain.request import Snapshot
from brain.storage.folder import check_name
from brain.storage.peers import Peers
from brain.storage.sql import Database, Format
from brain.storage.store import Store
from brain.storage.tombstones import FILE, FORMAT, Tombstones, noting, unscrubbed


class Storage(ABC):
    """An installation's brains, tombstones and other tables. `open_storage` makes one."""

    most_open: int
    """How many brains one process may have open for writing."""
    where: str
    """What to call it in a message."""
    keeper: str
    """Where to tell members that their messages are: "I store messages ..."."""

    def __init__(self, data: Path, peers: Peers) -> None:
        self.peers = peers
        self.data = data
        """The data folder."""
        self.backlogs: dict[str, int] = {}
        """By brain, how many messages this process has failed to store yet."""

    @property
    def away(self) -> str | None:
        """Why nothing can be read or written just now."""
        return self.peers.away

    @abstractmethod
    def names(self, prefix: str = "") -> list[str]:
        """Every brain that has stored anything, be it only a snapshot, in order."""

    @abstractmethod
    def has(self, name: str) -> bool:
        """Whether a brain was ever opened for writing."""

    @abstractmethod
    async def holding(self, author: str) -> list[str]:
        """The brains that may hold an author's messages, be it only in a snapshot."""

    @abstractmethod
    async def strays(self, authors: Sequence[str]) -> list[tuple[str, str]]:
        """Authors who were erased, each with a brain to which another process has written their messages since."""

    @abstractmethod
    async def check(self) -> None:
        """Raise if it can take no writes at all."""

    @abstractmethod
    def undo_folder(self, backup: Path) -> Path:
        """A folder that lasts, for the file that undoes the restoring of a backup."""

    @abstractmethod
    async def connect(self, file: str, form: Format, *, write: bool = True) -> Database:
        """Tables that belong to no brain, brought up to date. `file` is their name in a data folder."""

    @abstractmethod
    def has_tables(self, file: str) -> bool:
        """Whether `connect` may find anything."""

    @abstractmethod
    def repository(self, name: str) -> "Repository": ...

    def has_leftovers(self) -> bool:
        """Whether the data folder has brains that this storage does not use."""
        return False

    async def take_turn(self, bucket: int, seconds: float) -> bool:
        """False if another process has had a turn in this bucket within so many seconds."""
        return True

    async def tombstones(self, write: bool = False) -> Database:
        return await self.connect(FILE, FORMAT, write=write)

    async def unscrubbed(self) -> list[str]:
        async with await self.tombstones() as database:
            return await unscrubbed(database)

    async def noting(self, version: int, keys: range) -> list[str]:
        async with await self.tombstones() as database:
            return await noting(database, version, keys)

    @abstractmethod
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Repository(ABC):
    """All that is kept of one brain: its store, snapshots, tombstones and caches, and the right to change them."""

    cache: Path
    tombstones: Tombstones
    spool: Path | None = None
    """Where unstored messages can outlive this process."""
    passing: tuple[type[MynahError], ...] = ()
    """The errors that end by themselves, and so are for a writer to wait out."""
    patience: float | None = None
    """The most seconds that a reply waits for a write."""

    def __init__(self, storage: Storage, name: str) -> None:
        self.storage = storage
        self.name = check_name(name)
        self.term = 0
        """Rises with each `claim` after which the store may not be as this process left it."""
        self.on_lost: Callable[[], object] = lambda: None
        """Called when this process stops being the owner."""
        self.on_wanted: Callable[[], object] = lambda: None
        """Called when another process asks to `borrow` the brain."""

    @property
    def spooled(self) -> bool:
        """Whether a writer has left messages that the next one will store."""
        return bool(self.spool and self.spool.exists())

    # Ownership

    @property
    @abstractmethod
    def owned(self) -> bool: ...

    @abstractmethod
    async def claim(self) -> None:
        """Become the brain's one writer, or stay it. Raises BusyError if another process is."""

    async def borrow(self) -> None:
        """As `claim`, but first ask a bot on another machine to let go of the brain for a while."""
        await self.claim()

    @abstractmethod
    async def release(self) -> None: ...

    # The store

    @abstractmethod
    async def open(self, *, write: bool = False) -> Store: ...

    @abstractmethod
    async def size(self) -> int:
        """Bytes of the store and its cache, without snapshots."""

    # Snapshots. `Snapshots` has the rules for them.

    @abstractmethod
    async def snapshots(self) -> list[Snapshot]: ...

    @abstractmethod
    async def open_snapshot(self, name: str) -> Store:
        """One that does not exist is empty."""

    @abstractmethod
    def locate(self, snapshot: str) -> str:
        """Where it is, for a message."""

    @abstractmethod
    def snapshots_locked(self) -> AbstractAsyncContextManager[None]:
        """Needed for all that follows. No draft outlasts it, not even one that a crash has left."""

    @abstractmethod
    async def draft(self, source: Store) -> Store:
        """A copy that may be changed. There is one at a time."""

    @abstractmethod
    async def publish(self, name: str, time: float) -> Snapshot:
        """Turn the draft, once it is closed, into a snapshot."""

    @abstractmethod
    def rewriting(self, snapshot: Snapshot) -> AbstractAsyncContextManager[Store]:
        """For deleting from a snapshot. A crash leaves it whole."""

    @abstractmethod
    async def delete_snapshot(self, name: str) -> None: ...
