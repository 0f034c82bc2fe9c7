"""Swaps all that a brain holds for one of its snapshots, or for nothing."""

from brain.index.indexer import Indexer
from brain.request import Snapshot
from brain.storage.snapshots import Snapshots
from brain.storage.store import Store


async def replace_contents(store: Store, indexer: Indexer, snapshots: Snapshots, name: str | None) -> Snapshot:
    """Returns the snapshot that undoes it. Call under the writer's lock."""
    async with snapshots.locked():
        if name is not None:
            await snapshots.check(name)
        undo = await snapshots.take(None, prefix="before-reset-" if name is None else "before-restore-")
        source = None if name is None else await snapshots.prepare(name)
        async with indexer.rebuilding():
            await store.replace_with(source)
    return undo
