"""The SQLite files that a move to a database leaves in the data folder, out of any erasure's reach.

They are deleted only if the backup that was just restored holds exactly what they do.
"""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bot.admin.operations import opened_control
from brain.message import MynahError
from brain.storage.backend import Storage
from brain.storage.folder import Folder, file_errors
from brain.storage.opening import as_storage
from brain.storage.replica import checksum

Contents = Mapping[Path, object]
"""For each database in a data folder, by its relative path, a value that is equal where what they store is."""


def warning(storage: Storage) -> str | None:
    """What to tell the operator if the data folder has brains that the storage does not use."""
    if not storage.has_leftovers():
        return None
    remedy = (
        "To put them and their opt-outs in place of what the database has, run `mynah backup create` without its URL, "
        "and then `mynah backup restore` with it."
    )
    if others := sorted({*storage.names()} - {*as_storage(storage.data).names()}):
        remedy = (
            f"The database has brains that the folder lacks, such as `{others[0]}`, and restoring a new backup of the "
            "folder would empty those. If a restore was cut short, run it again with the same backup. To add a brain "
            "to the database, run `mynah export` without its URL, and then `mynah import` with it."
        )
    return (
        f"{storage.data / 'brains'} has SQLite brains, which no erasure in {storage.where} would reach. {remedy} "
        "To keep them apart, set MYNAH_DATA to another folder. "
        "If the database has all that you need, delete that `brains` folder."
    )


async def contents(data: Path) -> Contents:
    """Those of an unpacked backup."""
    files = as_storage(data)
    found = dict(await _shared(files))
    for name in files.names():
        found |= await _brain(files, name)
    return found


async def clear(data: Path, restored: Contents) -> list[Path]:
    """Delete the files, or raise if the backup differs. Returns those among the brains that Mynah did not write."""
    files = as_storage(data)
    with file_errors(data):
        # All is compared before any is deleted. There may be more brains than a process can hold locks, so then again.
        for deleting in (False, True):
            for name in files.names():
                async with _held(files, name):
                    paths = _matched(data, await _brain(files, name), restored)
                    if deleting:
                        _delete([*Folder(data, name).cache.glob("*.segment"), *paths])
                        _remove_folder(Folder(data, name))
            paths = _matched(data, await _shared(files), restored)
        _delete(paths)
        return sorted(path for path in data.glob("brains/*/**/*") if not path.is_dir())


@asynccontextmanager
async def _held(files: Storage, name: str) -> AsyncIterator[None]:
    repository = files.repository(name)
    await repository.claim()
    try:
        async with repository.snapshots_locked():
            yield
    finally:
        await repository.release()


async def _brain(files: Storage, name: str) -> Contents:
    folder, found = Folder(files.data, name), dict[Path, object]()
    if folder.spool.exists():
        found[folder.spool] = "unstored"  # no backup has one
    for path in [*folder.path.glob(folder.database.name), *folder.snapshots.glob("*.db")]:
        found[path] = await checksum(path)
    return {path.relative_to(files.data): value for path, value in found.items()}


async def _shared(files: Storage) -> Contents:
    async with opened_control(files, write=False) as control, await files.tombstones() as erased:
        found = {
            "control.db": control.rows(),
            "erased.db": await erased.rows("SELECT brain, key, version FROM erased ORDER BY 1, 2, 3"),
        }
    return {Path(file): value for file, value in found.items()}


def _matched(data: Path, found: Contents, restored: Contents) -> list[Path]:
    for path, value in found.items():
        if value and value != restored.get(path):
            raise MynahError(f"The backup does not hold {data / path} as it is now.")
        if (data / path).is_symlink():
            raise MynahError(f"{data / path} is a link to a file elsewhere.")
    return [data / path for path in found]


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        for end in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{end}").unlink(missing_ok=True)


def _remove_folder(folder: Folder) -> None:
    """As far as it is empty. The locks go while they are held, so that they are never another process's."""
    for lock in ("create.lock", "snapshots.lock", "writer.lock"):
        with suppress(OSError):  # on Windows, releasing it does this
            (folder.path / lock).unlink()
    for path in (folder.cache, folder.snapshots, folder.path, folder.path.parent):
        with suppress(OSError):
            path.rmdir()
