"""Backing up a whole installation, and restoring one. Both work on a staged copy, which is always SQLite files."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import gmtime, strftime

from bot.admin import archive, leftovers
from bot.admin.operations import opened_control
from bot.admin.remote import RemoteBot
from bot.admin.staging import staging
from bot.privacy.shell import Warn, finish_erasures
from bot.runtime.bot_lock import only_bot
from bot.runtime.claims import no_bots
from bot.runtime.signals import Wait
from bot.state.brain_names import family
from bot.state.control import Control, Place, copy_control
from bot.state.tables import FORMAT
from brain.brain import Brain
from brain.message import MynahError
from brain.storage.backend import Storage
from brain.storage.folder import BusyError, brain_names, file_errors, make_private
from brain.storage.opening import as_storage
from brain.storage.replica import Replica, merge_tombstones
from brain.storage.sql import DamagedError

_CONTROL = "control.db"
_UNDO = "before-restore-"
_TRIES = 3


@dataclass(frozen=True)
class Restored:
    """What a restore did."""

    created: float
    brains: list[str]
    emptied: list[str]
    """Brains that were here, and are not in the backup."""
    undo: Path | None
    settings: dict[str, str]
    """The operator's files that the backup holds, by their names in it."""
    cleared: bool
    """Whether the SQLite files that the backup was made from were deleted."""


async def has_data(data: Storage) -> bool:
    """Tables may be there from a first use, so only what is in them counts."""
    if data.names():
        return True
    try:
        async with await data.connect(_CONTROL, FORMAT, write=False) as database:
            return bool(await database.rows("SELECT 1 FROM records LIMIT 1"))
    except DamagedError:
        return True


def create(data: Storage, file: Path, settings: Mapping[str, str], now: float, wait: Wait, warn: Warn) -> list[str]:
    """Write a backup, whether or not a bot is running, and return the names of its brains."""
    with suppress(MynahError):  # a full disk is no time to refuse a backup of what is stored
        bots = wait(RemoteBot.find_all(data.data))
        for bot in bots.values():
            wait(bot.flush())
        if not bots:
            wait(_settle(data, warn))
    for _ in range(_TRIES):
        with file_errors(file), staging(file.parent) as staged:
            if wait(_copy(data, staged, warn)):
                for name, text in settings.items():
                    (staged / name).write_text(text, "utf-8")
                archive.pack(staged, file, now, {})
                return brain_names(staged)
    raise MynahError("The bot keeps moving messages between brains, as channels turn private. Try again later.")


def restore(data: Storage, file: Path, now: float, agree: Callable[[float], None], wait: Wait, warn: Warn) -> Restored:
    """Put a backup in place of what is there. `agree` gets the backup's time, and raises to change nothing."""
    running = (
        f"A bot is running on {data.where}. Stop it first, or restore into another MYNAH_DATA. Nothing was changed."
    )
    with _removed_if_unused(data.data), _without_bots(data, running, wait), staging(data.data) as staged:
        manifest = _unpack(file, staged, data, wait)
        moved = wait(leftovers.contents(staged)) if data.has_leftovers() else None
        if replacing := wait(has_data(data)):
            agree(manifest.created)  # before the data folder is read, as it may change while the question waits
        try:
            wait(_check(data))
        except DamagedError as error:
            raise MynahError(f"{error} Once it is moved away, this restore can replace it.") from None
        names, here = brain_names(staged), data.names()
        wait(_carry_over(data, staged))
        undo = None
        if replacing:
            wait(_settle(data, warn))
            undo = _save_undo(data, data.undo_folder(file), now, wait)
        try:
            wait(_install(staged, data, sorted({*names, *here}), warn))
        except BaseException:
            warn("The restore is unfinished: run it again." + (f" To go back, restore {undo}" if undo else ""))
            raise
        texts = {name: staged / name for name in (archive.CONFIG, archive.CHARACTERS) if name in manifest.files}
        settings = {name: path.read_text("utf-8") for name, path in texts.items()}
        cleared = moved is not None and wait(_clear_leftovers(data, moved, warn))
    return Restored(manifest.created, names, sorted({*here} - {*names}), undo, settings, cleared)


async def _clear_leftovers(data: Storage, moved: leftovers.Contents, warn: Warn) -> bool:
    try:
        others = await leftovers.clear(data.data, moved)
    except MynahError as error:
        warn(f"The SQLite files are left, and `mynah run` will not start beside them. {error}")
        warn(leftovers.warning(data) or f"No brain is among them, so you can delete the .db files in {data.data}.")
        return False
    for path in others:
        warn(f"{path} is left, as it is in no backup. No erasure reaches it.")
    return True


def _unpack(file: Path, staged: Path, data: Storage, wait: Wait) -> archive.Manifest:
    manifest = archive.unpack(file, staged)
    for name, snapshot in manifest.snapshots.items():
        try:
            wait(Replica(data, name).copy_snapshot_to(staged, snapshot))
        except MynahError as error:
            raise MynahError(f"{file} undoes a restore, and needs a snapshot of `{name}`. {error}") from None
    try:
        wait(_check(as_storage(staged)))
    except DamagedError:
        raise archive.damaged(file) from None
    return manifest


async def _check(data: Storage) -> None:
    """Raise if a database is damaged or too new, or if another process is writing to a brain."""
    async with opened_control(data, write=False):
        await Brain.unscrubbed(data)
    for name in data.names():
        await Replica(data, name).check()


async def _copy(data: Storage, staged: Path, warn: Warn) -> bool:
    """False if messages moved between brains meanwhile, so that both copies may have missed them.

    An erasure goes from the journal to the tombstones to the brain. Copied in this order, none falls between two files.
    """
    async with opened_control(data, write=False) as before:
        pass
    for name in data.names():
        for path in await Replica(data, name).copy_to(staged):
            warn(f"The snapshot {path} is damaged, and is left out. Delete it.")
    await copy_control(data, staged)
    await merge_tombstones(data, staged)
    for name in brain_names(staged):
        await Replica(staged, name).purge()
    async with opened_control(staged) as control:
        for channel, thread, cursor in control.cursors:  # a backfill may have read on past the brain's copy
            if cursor != before.cursors.get(channel, thread):
                control.cursors.drop(channel, thread)
        await control.save()
    return _audiences(before) == _audiences(control)


def _audiences(control: Control) -> set[tuple[str, str, str]]:
    return {(realm, channel, each.audience) for realm, channel, each in control.channels if each.audience}


async def _carry_over(data: Storage, staged: Path) -> None:
    """Bring every opt-out and erasure of the data folder into the staged copy. The data folder is only read."""
    await _readmit_returned(data, staged)
    await merge_tombstones(data, staged)
    async with opened_control(data, write=False) as live, opened_control(staged) as control:
        later = [author for author, _, _ in live.opted_out if not control.opted_out.get(author)]
        if await has_data(data):
            _merge_control(live, control)
            await control.save()
    for name in brain_names(staged):
        replica = Replica(staged, name)
        await replica.follow(Replica(data, name), _siblings(data, name))
        # A `forgetme` leaves no tombstone for what a reset or retention had already taken, but the backup has it.
        await replica.withhold(later, Replica(data, name))
        await replica.drop_votes(author for author in later if not live.voted.get(author, name))
        await replica.purge()


async def _readmit_returned(data: Storage, staged: Path) -> None:
    """A message that moves between a server's brains leaves a tombstone, which is lifted if it moves back.
    So does an edit, for the old text, until another edit returns to it.

    Brought back by the backup, that tombstone would erase the message from the snapshot that undoes the restore.
    """
    for name in data.names():
        await Replica(staged, name).readmit(Replica(data, name), _siblings(as_storage(staged), name))


def _siblings(data: Storage, name: str) -> list[Replica]:
    """The other brains of the same server."""
    return [Replica(data, each) for each in data.names() if each != name and family(each) == family(name)]


def _merge_control(live: Control, restored: Control) -> None:
    """Settings go back to the backup's. What people asked for, and the records of where their messages are, add up."""
    for table in ("opted_out", "pauses", "nicks", "subjects", "leaving", "journal", "voted", "imported"):
        for scope, key, value in getattr(live, table):
            getattr(restored, table).put(scope, key, value)
    for server, channel, place in live.places:
        old = restored.places.get(server, channel) or place
        brains = tuple(dict.fromkeys(old.brains + place.brains))
        restored.places.put(server, channel, Place(brains, place.parent, max(old.day, place.day)))
    for author, _, _ in restored.leaving:  # or it would erase what they have said since they opted in again
        if not live.leaving.get(author):
            restored.leaving.drop(author)
    for author, _, _ in restored.imitable:  # consent stands as it was last given
        restored.imitable.drop(author)
    for author, key, value in live.imitable:
        if not restored.opted_out.get(author):
            restored.imitable.put(author, key, value)


def _save_undo(data: Storage, folder: Path, now: float, wait: Wait) -> Path:
    """The messages go into snapshots and not into the archive, so that later erasures still reach them."""
    stamp = _UNDO + strftime("%Y%m%d-%H%M%S", gmtime(now))
    files = (folder / (f"{stamp}.zip" if n == 1 else f"{stamp}-{n}.zip") for n in count(1))
    file = next(each for each in files if not each.exists())
    make_private(folder)
    with file_errors(folder), staging(data.data) as staged:
        snapshots = {name: wait(Replica(data, name).save(_UNDO)).name for name in data.names()}
        wait(copy_control(data, staged))
        archive.pack(staged, file, now, snapshots)
    return file


async def _install(staged: Path, data: Storage, names: list[str], warn: Warn) -> None:
    """Erasures and opt-outs go first, so a restore that is cut short loses none, and can simply be run again."""
    await merge_tombstones(staged, data)
    await copy_control(staged, data)
    for name in names:
        await Replica(data, name).replace_with(Replica(staged, name))
    for path in data.data.glob("cache/*/*.segment"):  # those of a database that the folder no longer serves too
        path.unlink(missing_ok=True)
    await _settle(data, warn)
    for name in names:  # the tombstones also record requests for secrecy, which may be newer than the backup
        if await data.repository(name).tombstones.erasures(pending=False):
            async with await Brain.open(data, name) as brain:
                await brain.index_all()


async def _settle(data: Storage, warn: Warn) -> None:
    """Finish what a bot left undone: chat that is still in a spool, erasures in the journal, and scrubs."""
    async with opened_control(data, write=False) as control:
        due = {*control.journal.scopes, *await Brain.unscrubbed(data)}
        names = [name for name in data.names() if name in due or data.repository(name).spooled]
    for name in names:
        with suppress(BusyError):
            async with await Brain.open(data, name) as brain:
                await finish_erasures(data, brain, warn)


@contextmanager
def _without_bots(data: Storage, refusal: str, wait: Wait) -> Iterator[None]:
    with only_bot(data.data, refusal):
        wait((held := AsyncExitStack()).enter_async_context(no_bots(data.peers, refusal)))
        try:
            yield
        finally:
            wait(held.aclose())


@contextmanager
def _removed_if_unused(data: Path) -> Iterator[None]:
    """A refused archive does not even leave a new data folder behind."""
    new = not data.exists()
    try:
        yield
    except MynahError:
        if new and all(path.is_dir() or path.suffix == ".lock" for path in data.rglob("*")):
            shutil.rmtree(data, ignore_errors=True)
        raise
