"""The way out. An erasure goes to the ledger first, then leaves the brain, and last the disk and the snapshots."""

from collections.abc import Sequence

from brain.identity import digest
from brain.index.keeper import IndexKeeper
from brain.ledger import EVERY_VERSION, Ledger
from brain.message import Message
from brain.request import Selection
from brain.storage.snapshots import Snapshots, erased_keys
from brain.storage.store import Store


class Eraser:
    """Every method that changes anything is called under the brain's writing lock."""

    def __init__(self, store: Store, keeper: IndexKeeper, ledger: Ledger, snapshots: Snapshots) -> None:
        self._store = store
        self._keeper = keeper
        self._ledger = ledger
        self._snapshots = snapshots

    async def find(self, selection: Selection) -> set[int]:
        """What matches in the brain or in a snapshot, with all that was made from it."""
        keys = await self._store.with_dependants(await self._store.keys(selection))
        if not self._snapshots.list():
            return set(keys)
        async with self._snapshots.locked():
            return await self._snapshots.keys(selection) | set(keys)

    async def erase(self, keys: Sequence[int]) -> None:
        if keys:
            await self._ledger.record((key, EVERY_VERSION) for key in keys)
            await self._keeper.delete(keys)

    async def rewrite(self, old: Message, new: Message) -> None:
        """Swap one version of a message for another. What was made from the old one goes."""
        key = old.key or 0
        made_from_it = [each for each in await self._store.with_dependants([key]) if each != key]
        await self._ledger.lift([(key, digest(new.text))])
        await self._ledger.record([(key, digest(old.text)), *((each, EVERY_VERSION) for each in made_from_it)])
        await self._keeper.delete([key], then_insert=[new])

    async def recover(self) -> None:
        """Finish deleting what a crash left in the ledger alone."""
        if keys := await erased_keys(self._store, await self._ledger.entries(pending=True)):
            await self._keeper.delete(keys)

    async def scrub(self, *, always: bool = False) -> None:
        entries = await self._ledger.entries(pending=True)
        if not entries and not always:
            return
        await self.recover()
        await self._keeper.tidy()
        if entries:
            async with self._snapshots.locked():
                await self._snapshots.purge(entries)
        await self._store.scrub()
        if entries:
            await self._ledger.scrubbed(entries)
