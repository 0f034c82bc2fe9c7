"""How a brain is put together, loaded, kept in its owner's hands, and closed."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from pathlib import Path
from typing import Literal, Self

from brain.index.indexer import Indexer
from brain.learn.bulk import BulkLearner
from brain.learn.confidences import Confidences
from brain.learn.editor import Editor
from brain.learn.eraser import Eraser
from brain.learn.lost_labels import LostLabels
from brain.learn.repeated import Repeated
from brain.learn.writer import Writer
from brain.message import MynahError
from brain.reply.guards.pieces import Pieces
from brain.reply.memory import Memories
from brain.reply.rank.votes import Votes
from brain.request import Snapshot
from brain.storage.backend import Repository, Storage
from brain.storage.opening import as_storage
from brain.storage.snapshots import Snapshots
from brain.storage.sql import UnavailableError
from brain.storage.store import Store
from brain.text.language import Language, load_language
from brain.threads import Worker
from brain.upwrite.refresh import Refresher

_PIECES_SECONDS = 2  # the record is written whole, so not for each reply

IfBusy = Literal["fail", "wait", "borrow"]
"""What a writer does if another has the brain. With SQLite it always fails.

`wait`, for a bot: open all the same, even with the database away, keep what is heard, and take over when that is
possible. Such a writer also stores messages before its index is `ready`, and lets go
for a while if another asks to `borrow` the brain.
"""


class Lifecycle:
    """The parts of a `Brain`, and all that replaces what they hold."""

    def __init__(
        self,
        repository: Repository,
        store: Store,
        write: bool,
        indexed: bool,
        language: str | None,
        clock: Callable[[], float],
        worker: Worker,
    ) -> None:
        """Use `Brain.open`."""
        self.name = repository.name
        self._repository = repository
        self._store = store
        self._write = write
        self._worker = worker
        self._language = language  # until it is stored
        self._term: int | None = None  # the repository's, when memory was last loaded from it
        self._indexing: asyncio.Task[None] | None = None
        self._waits = False  # it indexes in the background, and outlasts the database being busy or away
        self._reclaimed = False  # it has become the owner again, and has yet to compare the store with its index
        self._closed = False
        self._unindexed = None if indexed else 0  # the number of messages, where no index counts them
        self._indexer = indexer = Indexer(store, repository, load_language(language or "en"), worker)
        self._tombstones = repository.tombstones
        self._snapshots = Snapshots(repository, clock)
        self._lost_labels = lost = LostLabels(store, indexer, self._tombstones, lambda: self._writer.unstored)
        self._eraser = Eraser(store, indexer, self._tombstones, self._snapshots, lost, self._forget_conversations)
        self._writer: Writer = Writer(store, indexer, repository, lost, self._claim)
        self._editor = Editor(self._writer, self._eraser)
        self._confidences = Confidences(
            store, indexer, self._writer, self._eraser, self._tombstones, self._snapshots, worker
        )
        self._votes = Votes(store, self._writer, self._eraser)
        self._bulk = BulkLearner(store, indexer, self._writer, self._eraser, worker, self._tombstones)
        turns = repository.storage.data / "upwrite.lock" if write else None
        self._upwrite = Refresher(lambda: indexer.index, turns, clock)
        self._memories = Memories()
        self._repeated = Repeated(store, self._writer)
        self._pieces = Pieces()
        self._pieces_timer: asyncio.TimerHandle | None = None
        self._rng = random.Random()
        self._resources = AsyncExitStack()

    @classmethod
    async def open(
        cls,
        data: Storage | Path,
        name: str = "default",
        *,
        write: bool = True,
        language: str | None = None,
        clock: Callable[[], float] = time.time,
        worker: Worker | None = None,
        if_busy: IfBusy = "fail",
        indexed: bool = True,
    ) -> Self:
        """A brain has one writer at a time, and any number of readers. It remembers the last language given.

        A reader that only finds, counts or copies messages opens far sooner if it is not `indexed`.
        """
        repository = as_storage(data).repository(name)
        if language:
            load_language(language)  # an unknown one must not leave a new brain behind
        excused = repository.passing if write and if_busy == "wait" else ()
        async with AsyncExitStack() as resources:
            if write:
                resources.push_async_callback(repository.release)
                with suppress(*excused):
                    await (repository.borrow() if if_busy == "borrow" else repository.claim())
            store = await resources.enter_async_context(await repository.open(write=write))
            brain = cls(repository, store, write, indexed or write, language, clock, worker or Worker())
            brain._waits = bool(excused)
            resources.push_async_callback(brain._stop_indexing)
            with suppress(*excused):
                await brain._load()
            if write:
                await brain._writer.recover()
                brain._writer.tidy_soon()
                repository.on_lost = brain._writer.flush_soon
            if excused:
                repository.on_wanted = lambda: brain._writer.in_background(brain._lend)
            brain._resources = resources.pop_all()
        return brain

    async def close(self) -> None:
        self._repository.on_lost = self._repository.on_wanted = lambda: None
        async with self._resources:
            await self._upwrite.close()
            if self._pieces_timer:
                self._pieces_timer.cancel()
            try:
                await self._writer.close()
            finally:
                self._closed = True
            await self._save_pieces()

    async def ready(self) -> None:
        """Wait for the index, which takes seconds if it has no cache. Replies do so by themselves."""
        while self._indexing and not self._indexing.done():
            await asyncio.wait([self._indexing])

    def _save_pieces_soon(self) -> None:
        def start() -> None:
            self._pieces_timer = None
            self._writer.in_background(self._save_pieces)

        if self._write and self._pieces.changed and not self._pieces_timer:
            self._pieces_timer = asyncio.get_running_loop().call_later(_PIECES_SECONDS, start)

    async def _save_pieces(self) -> None:
        async with self._writer.lock:
            if self._write and self._pieces.changed and self._repository.owned:
                with suppress(MynahError), self._pieces.saving() as record:  # no message is lost with it
                    await self._store.remember("pieces", record)

    @property
    def writable(self) -> bool:
        return self._write

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def set_language(self, code: str) -> None:
        """Stem in another language from now on. The index is built anew."""
        if load_language(code).code != self._indexer.index.language.code:
            async with self._changing():
                async with self._indexer.rebuilding():
                    await self._store.remember("language", code)
                self._upwrite.drop()
                self._writer.start_afresh()

    async def _replace(self, name: str | None) -> Snapshot:
        """Swap all that the brain holds for a snapshot, or for nothing. Returns the snapshot that undoes it."""
        snapshots = self._snapshots
        async with self._changing():
            async with snapshots.locked():
                if name is not None:
                    await snapshots.check(name)
                undo = await snapshots.take(None, prefix="before-reset-" if name is None else "before-restore-")
                async with nullcontext() if name is None else snapshots.prepared(name) as source:
                    try:
                        async with self._indexer.rebuilding():
                            await self._store.replace_with(source)
                    except UnavailableError:  # the swap may have been stored
                        self._term = None
                        raise
            self._drop_derived()
            self._writer.start_afresh()
            await self._votes.load()
            await self._eraser.scrub_store()
        await self._indexer.catch_up()
        await self._confidences.review()
        return undo

    async def _is_loaded(self) -> bool:
        """Whether memory may be answered from. If another process has had the brain, this waits for a new load."""
        if self._term != self._repository.term:
            with suppress(MynahError):
                await self._writer.write()
        await self.ready()
        return self._term == self._repository.term

    async def _claim(self) -> None:
        if self._write and not self._closed:
            self._reclaimed |= not self._repository.owned
            await self._repository.claim()
            if self._reclaimed:
                # After a failover the server may lack its last commits, and would give their row numbers out again.
                if await self._store.last_row() < max(self._indexer.covered, self._store.last_written):
                    self._term, self._store.last_written = None, 0
                self._reclaimed = False
            if self._term != self._repository.term:
                self._drop_derived()
                await self._load()

    async def _load(self) -> None:
        store, repository = self._store, self._repository
        term, stored = repository.term, await store.setting("language") or "en"
        language = load_language(self._language or stored)
        if repository.owned:
            if self._language and self._language != stored:
                await store.remember("language", self._language)
            self._language = None
        await self._stop_indexing()
        await self._votes.load()
        if not self._pieces.changed:
            self._pieces = Pieces(await store.setting("pieces"))
        if self._unindexed is None:
            await self._lost_labels.load()
            await self._confidences.load()
        if repository.owned:
            self._tombstones.reread()
            await self._eraser.recover()
        changed = language is not self._indexer.index.language
        if self._waits:
            self._indexer.empty(language)
            self._indexing = asyncio.create_task(self._index(language))
        elif self._unindexed is None:
            await self._indexer.load(language)
            if not repository.owned:
                await self._eraser.hide_unfinished()
        else:
            self._indexer.empty(language)
            self._unindexed = await store.size()
        if changed:
            self._writer.start_afresh()
        self._term = term

    async def _index(self, language: Language) -> None:
        """If it fails, the next write loads the brain again, and reports why it cannot."""
        try:
            await self._indexer.load(language)
        except Exception as error:
            self._term = None
            if not isinstance(error, MynahError):
                raise
            self._writer.flush_soon()
        else:
            self._writer.tidy_soon()

    async def _stop_indexing(self) -> None:
        if self._indexing:
            self._indexing.cancel()
        await self.ready()

    async def _lend(self) -> None:
        """It goes on answering, and takes the brain back once it is free."""
        if self._repository.owned and not self._writer.busy:
            async with self._writer.changing():
                self._writer.lent = True
                await self._repository.release()
            self._writer.flush_soon()

    def _drop_derived(self) -> None:
        self._memories = Memories()
        self._upwrite.drop()
        self._writer.drop_own_lines()

    def _forget_conversations(self, keys: set[int]) -> None:
        self._writer.drop_own_lines()
        self._upwrite.drop()
        self._memories.forget(keys)

    def _changing(self) -> AbstractAsyncContextManager[None]:
        self._need_writer()
        return self._writer.changing()

    def _need_writer(self) -> None:
        if not self._write:
            raise MynahError(f"The brain {self.name} was opened for reading only.")
