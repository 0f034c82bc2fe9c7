"""Erases messages from one brain: tombstones first, then the rows, and last the disk and the snapshots."""

from collections.abc import Sequence
from contextlib import suppress

from brain.index.indexer import Indexer
from brain.keys import digest
from brain.message import Message, MynahError
from brain.request import Selection
from brain.storage.snapshots import Snapshots, erased_keys
from brain.storage.store import Store
from brain.storage.tombstones import Tombstones


class Eraser:
    """Deletes a brain's rows. Every method that changes the store is called under the writer's lock."""

    def __init__(self, store: Store, indexer: Indexer, tombstones: Tombstones, snapshots: Snapshots) -> None:
        self._store = store
        self._indexer = indexer
        self._tombstones = tombstones
        self._snapshots = snapshots

    async def find(self, selection: Selection) -> set[int]:
        """What matches in the brain or in a snapshot, with all that was made from it."""
        keys = await self._store.with_dependants(await self._store.keys(selection))
        if not self._snapshots.list():
            return set(keys)
        if keys and selection.id is not None:  # in a snapshot, another message may have had that id
            selection = Selection(keys=tuple(keys))
        async with self._snapshots.locked():
            return await self._snapshots.keys(selection) | set(keys)

    async def delete(self, keys: Sequence[int], then_insert: Sequence[Message] = ()) -> None:
        """Take messages, and what was made from them, out of the index and the store."""
        rows = await self._store.rows_of(keys)
        async with self._indexer.hiding(rows):
            await self._store.delete(rows, then_insert)

    async def erase(self, keys: Sequence[int]) -> None:
        if keys:
            await self._tombstones.record(keys)
            await self.delete(keys)

    async def discard(self, keys: Sequence[int]) -> None:
        """Delete messages that may be learned again. Their bytes go with the next scrub."""
        if keys:
            await self._tombstones.owe_scrub()
            await self.delete(keys)

    async def rewrite(self, old: Message, new: Message) -> None:
        """Swap one version of a message for another. What was made from the old one goes."""
        key = old.key or 0
        made_from_it = [each for each in await self._store.with_dependants([key]) if each != key]
        await self._tombstones.lift([key], digest(new.text))
        await self._tombstones.record([key], digest(old.text))
        await self.erase(made_from_it)
        await self.delete([key], then_insert=[new])

    async def recover(self) -> None:
        """Finish deleting what a crash left in the tombstones alone."""
        if keys := await erased_keys(self._store, await self._tombstones.erasures(pending=True)):
            await self.delete(keys)

    async def prepare_scrub(self) -> None:
        """The slow parts of `scrub` that need no lock, done first so that chat is still written meanwhile."""
        if erasures := await self._tombstones.erasures(pending=True):
            await self._indexer.tidy()
            with suppress(MynahError):  # `scrub` meets it again, once the rest is clean
                async with self._snapshots.locked():
                    await self._snapshots.purge(erasures)

    async def scrub_store(self) -> None:
        await self._indexer.tidy()
        async with self._snapshots.locked():  # a snapshot that is being taken would keep the old pages alive
            await self._store.scrub()

    async def scrub(self) -> None:
        if erasures := await self._tombstones.erasures(pending=True):
            await self.recover()
            await self.scrub_store()
        async with self._snapshots.locked():  # with no erasures too: an unreadable snapshot may hold what was asked for
            await self._snapshots.purge(erasures)
        if erasures:
            await self._tombstones.scrubbed(erasures)
