"""The one place that chooses between SQLite and PostgreSQL."""

from importlib.util import find_spec
from pathlib import Path

from brain.message import MynahError
from brain.storage.backend import Storage
from brain.storage.sqlite_backend import FileStorage


async def open_storage(data: Path, url: str | None = None) -> Storage:
    """The database at a PostgreSQL URL, with its caches in the data folder. With no URL, the data folder alone."""
    if not url:
        return FileStorage(data)
    if not find_spec("asyncpg"):
        raise MynahError("A database URL is set, but the driver is missing. Install Mynah with the extra [postgres].")
    from brain.storage.postgres_backend import PostgresStorage

    return await PostgresStorage.open(data, url)


def as_storage(place: Storage | Path) -> Storage:
    """A path stands for the SQLite files in that data folder."""
    return place if isinstance(place, Storage) else FileStorage(Path(place))
