"""Clears a data folder of the SQLite files that a move to a database has left there, out of any erasure's reach."""

import asyncio
import shutil

from bot.admin.backup import carry_over, merge_control, settle
from bot.admin.operations import opened_control
from bot.privacy.shell import Warn
from bot.runtime.bot_lock import only_bot
from bot.state.control import Control
from brain.storage.backend import Storage
from brain.storage.folder import Folder, file_errors
from brain.storage.replica import Replica, merge_tombstones

_SNAPSHOT = "before-move-"


async def strangers(storage: Storage) -> str | None:
    """What to tell the operator if the data folder has brains that were never moved, and so must not be cleared."""
    if not (files := storage.leftovers()):
        return None
    moved = [await Replica(files, name).overlaps(Replica(storage, name)) for name in files.names()]
    if any(moved) or False not in moved:
        return None
    return (
        f"{files.where} holds brains that are not in {storage.where}, so their opt-outs would not hold and no erasure "
        "would reach them. To move them, run `mynah backup create` without the database's URL, and then "
        "`mynah backup restore` with it. To keep them apart, set MYNAH_DATA to another folder."
    )


async def clear_leftovers(storage: Storage, tell: Warn) -> None:
    """Store all that only the files hold, and then delete them. If it is cut short, it can be run again."""
    lock = storage.peers.lock("leftovers")  # several shards may start on one folder
    await lock.acquire()
    try:
        if (files := storage.leftovers()) and not await strangers(storage):
            with only_bot(files.data, f"A bot is still running on the files in {files.where}. Stop it first."):
                await _clear(files, storage, tell)
    finally:
        await lock.release()


async def _clear(files: Storage, storage: Storage, tell: Warn) -> None:
    await settle(files, tell)
    async with opened_control(storage) as live:
        async with opened_control(files, write=False) as old:
            for author, _, _ in live.imitable:  # consent may have been withdrawn on either side
                if not old.imitable.get(author):
                    live.imitable.drop(author)
        await live.save()
        await carry_over(storage, files.data)
        async with opened_control(files, write=False) as old:
            merge_control(old, live)
        await live.save()
    await merge_tombstones(files, storage)
    names = files.names()
    for name in names:
        if kept := await Replica(storage, name).absorb(Replica(files, name), _SNAPSHOT):
            tell(f"The files of `{name}` held more than {storage.where}. That is kept as the snapshot {kept.name}.")
    await settle(storage, tell)
    same = _settings(old) <= _settings(live)
    with file_errors(files.data):
        for name in names:
            await asyncio.to_thread(shutil.rmtree, Folder(files.data, name).path)
        for file in ("erased.db", *["control.db"] * same):
            (files.data / file).unlink(missing_ok=True)
    tell(f"Deleted the SQLite brains in {files.where}, as all that they held is in {storage.where}.")
    if not same:
        tell("Its control.db is left, as it has other settings. It is not used, and holds no message.")


def _settings(control: Control) -> set[str]:
    tables = (control.blocks, control.ignores, control.channels, control.retention, control.memberships)
    return {repr((table.kind, row)) for table in tables for row in table}
