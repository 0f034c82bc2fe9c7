"""Erases messages from one brain: tombstones first, then the rows, and last the disk and the snapshots."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from cachetools import FIFOCache

from brain.index.indexer import Indexer
from brain.keys import digest
from brain.learn.lost_labels import LostLabels, labels_among, reached_from
from brain.message import Message, MynahError
from brain.request import Selection, Snapshot
from brain.storage.snapshots import Snapshots, erased_keys, unfinished
from brain.storage.store import Store
from brain.storage.tombstones import CONFIDED, EVERY_VERSION, NEAR_LABEL, Entry, Tombstones, entries_against

_REMEMBERED = 1000


class Eraser:
    """Deletes a brain's rows. Every method that changes the store is called under the writer's lock."""

    def __init__(
        self,
        store: Store,
        indexer: Indexer,
        tombstones: Tombstones,
        snapshots: Snapshots,
        lost_labels: LostLabels,
        on_deleted: Callable[[set[int]], None],
    ) -> None:
        """`on_deleted` is told the keys, so that what memory holds of them can go too."""
        self.revision = 0
        """How many times messages have been deleted or rewritten."""
        self._deleted_in: FIFOCache[int, int] = FIFOCache(_REMEMBERED)  # key: the revision
        self._on_deleted = on_deleted
        self._store = store
        self._indexer = indexer
        self._tombstones = tombstones
        self._snapshots = snapshots
        self._lost_labels = lost_labels

    def changed_since(self, revision: int, keys: Iterable[int]) -> bool:
        """Whether any of these was deleted or rewritten lately, and after that revision."""
        return any(self._deleted_in.get(key, 0) > revision for key in keys)

    async def find(self, selection: Selection) -> set[int]:
        """What matches in the brain or in a snapshot, with all that was made from it."""
        keys = await self._store.matches(selection)
        if not await self._snapshots.list():
            return set(keys)
        if keys and selection.id is not None:  # in a snapshot, another message may have had that id
            selection = Selection(keys=tuple(keys))
        # A text that was edited out must not cost the message its new one, though no scrub has removed it yet.
        pending = await self._tombstones.erasures(pending=True) if selection.text else {}
        edits = {version: edited for version, edited in pending.items() if version > EVERY_VERSION}

        async def matches_in(store: Store) -> set[int]:
            return set(await store.matches(selection)).difference(await erased_keys(store, edits) if edits else ())

        async with self._snapshots.locked():
            return {*keys, *await self._snapshots.ask(matches_in)}

    async def versions(self, keys: Sequence[int]) -> list[Message]:
        """These messages as the brain holds them, and then as each snapshot would restore them."""

        async def held_by(store: Store) -> list[Message]:
            return [each async for page in store.messages(Selection(keys=tuple(keys))) for each in page]

        held = await held_by(self._store)
        if saved := await self._snapshots.ask(held_by):
            erased = await self._tombstones.entries(keys)
            held += [each for each in saved if erased.isdisjoint(entries_against(each))]
        return held

    async def delete(self, keys: Sequence[int], then_insert: Sequence[Message] = ()) -> None:
        """Take messages, and what was made from them, out of the index and the store."""
        try:
            await self._lost_labels.before_deleting(keys, then_insert)
            rows = await self._store.rows_of(await self._store.with_dependants(keys))
            async with self._indexer.hiding(rows):
                await self._lost_labels.save()
                await self._store.delete(keys, then_insert)
        finally:
            self.revision += 1
            self._deleted_in.update(dict.fromkeys(keys[-_REMEMBERED:], self.revision))
            self._on_deleted(set(keys))

    async def erase(self, keys: Sequence[int], *, moved: bool = False) -> None:
        """Messages that only `moved` to another brain may move back."""
        if keys:
            marks = await self._store.fingerprints(keys)
            marks.update(await self._snapshots.ask(lambda store: store.fingerprints(keys)))
            await self._guard_in_snapshots(keys)
            await self._tombstones.record([*keys, *marks], final=() if moved else keys)
            await self.delete(keys)

    async def discard(self, keys: Sequence[int]) -> None:
        """Delete messages that may be learned again. Their bytes go with the next scrub."""
        if keys:
            await self._tombstones.owe_scrub()
            await self.delete(keys)

    async def rewrite(self, new: Message, outdated: Collection[str]) -> None:
        """Erase a message's outdated texts, and what was made from them. The new text replaces a stored one."""
        key = new.key or 0
        stored = await self._store.versions([key])
        await self._guard_in_snapshots([key])
        await self._tombstones.lift([new])
        await self._tombstones.record_entries((key, digest(text)) for text in outdated)
        if (key, digest(new.text)) not in stored:
            await self.erase(list(await self.find(Selection(keys=(key,))) - {key}))
            await self.delete([key], then_insert=[new] if stored else [])

    async def _guard_in_snapshots(self, keys: Sequence[int]) -> None:
        """A snapshot may hold a label, or its neighbours, that the brain does not. A restore would part them."""

        async def near(store: Store) -> list[int]:
            return (await reached_from(store, suspects)).near

        if await self._snapshots.list():
            absent = set(keys).difference(await self._store.keys(Selection(keys=tuple(keys))))
            if suspects := [*absent, *await labels_among(self._store, keys)]:
                await self._lost_labels.add(set(await self._snapshots.ask(near)).difference(keys))

    async def make_way(self, arriving: Sequence[Message], erased_there: Collection[Entry]) -> None:
        """For messages that move in from another brain. They may have been here before, and been edited since."""
        current = {entry for message in arriving for entry in entries_against(message)}
        near = {entry for entry in erased_there if entry[1] == NEAR_LABEL}
        await self._tombstones.record_entries(set(erased_there) - current - near)
        await self._lost_labels.add([key for key, _ in near])
        self._indexer.guard(confided=[key for key, version in erased_there if version == CONFIDED])
        await self._tombstones.lift(arriving)
        await self.recover([message.key or 0 for message in arriving])

    async def recover(self, among: Sequence[int] | None = None) -> None:
        """Finish deleting what a crash left in the tombstones alone."""
        if keys := await unfinished(self._store, self._tombstones, among):
            await self.delete(keys)

    async def hide_unfinished(self) -> None:
        """For a reader, which cannot `recover`."""
        if keys := await self.unfinished():
            async with self._indexer.hiding(await self._store.rows_of(list(keys))):
                pass

    async def unfinished(self) -> set[int]:
        return set(await unfinished(self._store, self._tombstones))

    async def prepare_scrub(self) -> Sequence[Snapshot]:
        """The slow parts of `scrub` that need no lock. Returns the damaged snapshots."""
        damaged = await self._snapshots.damaged()  # with no erasures too: one may hold what a search could not read
        if erasures := await self._tombstones.erasures(pending=True):
            await self._indexer.tidy()
            with suppress(MynahError):  # `scrub` meets it again, once the rest is clean
                async with self._snapshots.locked():
                    await self._snapshots.purge(erasures, damaged)
        return damaged

    async def scrub_store(self) -> None:
        await self._indexer.tidy()
        async with self._snapshots.locked():  # a snapshot that is being taken would keep the old pages alive
            await self._store.scrub()
        await self._indexer.remove_stale()

    async def scrub(self, damaged: Sequence[Snapshot]) -> None:
        if erasures := await self._tombstones.erasures(pending=True):
            await self.recover()
            await self.scrub_store()
        async with self._snapshots.locked():
            await self._snapshots.purge(erasures, damaged)
        await self._tombstones.scrubbed(erasures)
