"""What the stores ask of a database. Their statements are written once, and run on SQLite and on PostgreSQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Self

from brain.message import MynahError

Parameters = Sequence[Any]
"""For each `?` of a statement, or for `?1`, `?2` and so on."""

Migrations = tuple[tuple[str, ...], ...]
"""Entry n holds the statements that lead from version n to n + 1. Append only."""

LISTED = "(SELECT value FROM json_each(?))"
"""In a statement, the values of a parameter that is a list, however many: any after IN, and integers after FROM."""


@dataclass(frozen=True)
class Format:
    """A set of tables, and how each kind of database creates and upgrades them."""

    what: str
    """What to call it in a message, such as "brain". PostgreSQL keeps its version under this name."""
    application_id: int
    migrations: Migrations
    """SQLite's. An empty one only shuts older releases out, so a file that is not written to does without it."""
    postgres: Migrations = ()
    wal: bool = False
    """Only for a file with one writer: before SQLite 3.51.3, two could corrupt it."""
    remedy: str = "Move it out of the data folder, then restore a snapshot or a backup."
    """What to do when it is damaged."""


class DamagedError(MynahError):
    """Something stored cannot be read as what it should be."""

    def __init__(self, where: object, form: Format) -> None:
        super().__init__(
            f"{where} is damaged, cut short, or not a Mynah {form.what}. It was not changed. {form.remedy}"
        )


class UnavailableError(MynahError):
    """The database server cannot be used just now. A write that failed this way may still have been stored."""


class Database(ABC):
    """Runs statements. A task's transaction holds none of another task's."""

    where: str
    """What to call it in a message."""

    @abstractmethod
    async def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Run one statement, and return its rows as tuples if it has any."""

    @abstractmethod
    async def numbers(self, sql: str, parameters: Parameters = ()) -> list[int]:
        """A query's one column of integers."""

    @abstractmethod
    async def many(self, sql: str, rows: Iterable[Parameters]) -> None:
        """Run one statement for each row."""

    @abstractmethod
    def transaction(self, *, write: bool = True) -> AbstractAsyncContextManager[None]:
        """All of the block's changes or none. Without `write`, one unchanging view. An inner one joins the outer."""

    @abstractmethod
    async def close(self) -> None: ...

    async def page(self, columns: Sequence[str], source: str, parameters: Parameters, real: str) -> list[Any]:
        """`SELECT columns FROM source`, without holding up Python meanwhile. `real` names the column of floats."""
        return await self.rows(f"SELECT {', '.join(columns)} FROM {source}", parameters)

    async def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = await self.rows(sql, parameters)
        return rows[0][0] if rows else None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
