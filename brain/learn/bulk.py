"""Learns a whole file's worth of messages, in batches."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from itertools import islice

from msgspec.structs import replace

from brain.index.indexer import Indexer
from brain.learn.admission import Admission, Batch, pack, unpack
from brain.learn.eraser import Eraser
from brain.learn.repair import Repairs, confided_texts
from brain.learn.writer import BATCH, Writer
from brain.message import REMOVED, REPAIRED, Message
from brain.request import Tally
from brain.storage.store import Store
from brain.storage.tombstones import Tombstones
from brain.text.blocklist import Blocklist
from brain.text.language import Language
from brain.threads import Worker

_EXAMPLES = 5
_BATCH_ALONE = 3 * BATCH  # fewer commits, where no reply can be kept waiting
_LETTERS = 200  # in the average message of a full batch
_AHEAD = 2  # batches that wait to be stored

_Batches = asyncio.Queue[Future[Batch] | Batch | Exception | None]


class BulkLearner:
    """Commits each batch. Messages are known by key, so a second try carries on from the first."""

    def __init__(
        self, store: Store, indexer: Indexer, writer: Writer, eraser: Eraser, worker: Worker, tombstones: Tombstones
    ) -> None:
        self._store = store
        self._indexer = indexer
        self._writer = writer
        self._eraser = eraser
        self._worker = worker
        self._tombstones = tombstones
        self._turn = asyncio.Lock()  # to store a file, where several are under way
        self._encoding: asyncio.Task[None] | None = None

    async def learn(
        self,
        messages: Iterable[Message] | AsyncIterator[list[Message]],
        language: Language,
        blocklist: Blocklist,
        *,
        dry_run: bool,
        alone: bool = False,
    ) -> Tally:
        """An iterable is read in the worker thread. Pages that may be long in coming are awaited instead.

        With a helper, the next file may be begun as soon as this one has been read.
        """
        tally, batches = Tally(), _Batches(_AHEAD)
        pages = messages if isinstance(messages, AsyncIterator) else self._pages(messages, alone)
        # The next batches are read while SQLite, which needs no interpreter lock, stores this one.
        reading = asyncio.create_task(self._admit(pages, Admission(language, blocklist), batches))
        try:
            async with self._turn if self._worker.helper else nullcontext():
                empty = not (self._store.last_written or await self._store.last_row())
                confided = await self._worker.run(confided_texts, self._indexer.index)
                repairs = Repairs(self._store, self._tombstones, confided, empty=empty)
                added: list[range] = []
                while batch := await self._next(batches, added):
                    added.append(await self._keep(batch, repairs, tally, dry_run))
                    if self._worker.helper and not dry_run and (not self._encoding or self._encoding.done()):
                        self._encoding = self._writer.in_background(self._indexer.encode_ahead)
        finally:
            reading.cancel()
        return tally

    async def _keep(self, batch: Batch, repairs: Repairs, tally: Tally, dry_run: bool) -> range:
        """Stores and counts a batch. Returns its new rows."""
        admitted, rows = unpack(batch.admitted), range(0)
        async with self._writer.lock:
            plan = await repairs.plan(admitted, batch.disowned)
            allowed = await self._writer.allowed(plan.messages)
            allowed = [replace(each, time=None) if each.undated else each for each in allowed]
            repaired = [each for each in allowed if each.key in plan.repaired] if plan.repaired else []
            if dry_run:
                known = await self._store.versions([message.key or 0 for message in allowed])
                learned = len({message.key for message in allowed}) - len(known)
            else:
                await self._writer.lost_labels.add(batch.near_labels)
                await self._repair(repaired, plan.removed)
                learned, rows = await self._store.insert(allowed)
        tally.read += batch.read
        tally.learned += learned
        tally.skipped += Counter(
            {
                "erased": len(admitted) - len(allowed),
                "already learned": len(allowed) - learned - len(repaired),
                REPAIRED: len(repaired),
                REMOVED: len(plan.removed),
            }
        )
        tally.skipped += batch.skipped
        tally.examples += [message.text for message in allowed[: _EXAMPLES - len(tally.examples)]]
        return rows

    async def _pages(self, messages: Iterable[Message], alone: bool) -> AsyncIterator[list[Message]]:
        stream = iter(messages)
        while page := await self._worker.run(_page, stream, _BATCH_ALONE if alone else BATCH):
            yield page

    async def _admit(self, pages: AsyncIterator[list[Message]], admission: Admission, batches: _Batches) -> None:
        """Queues what becomes of each page, and then None or the failure."""
        helper, first = self._worker.helper, True
        try:
            async for page in pages:
                if helper:
                    await batches.put(helper.call(admission.packed if first else None, pack(page)))
                    first = False
                else:
                    await batches.put(await self._worker.run(admission.take, page))
            await batches.put(None)
        except Exception as error:
            await batches.put(error)

    async def _repair(self, repaired: list[Message], removed: set[int]) -> None:
        if repaired or removed:
            await self._tombstones.owe_scrub()
            await self._eraser.delete([*removed, *(each.key or 0 for each in repaired)], then_insert=repaired)

    async def _next(self, batches: _Batches, added: Sequence[range]) -> Batch | None:
        """A file that turns out to be malformed leaves nothing new in the brain."""
        try:
            if isinstance(batch := await batches.get(), Exception):
                raise batch
            return await asyncio.wrap_future(batch) if isinstance(batch, Future) else batch
        except Exception:
            async with self._writer.lock:
                await self._eraser.discard([key for rows in added for key in await self._store.keys_in(rows)])
            raise


def _page(stream: Iterator[Message], size: int) -> list[Message]:
    """The next messages: fewer if they are long."""
    page: list[Message] = []
    letters = 0
    while len(page) < size and letters < size * _LETTERS and (some := list(islice(stream, 50))):
        page += some
        letters += sum([len(each.text) for each in some])
    return page
