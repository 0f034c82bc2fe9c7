"""The way in: live messages, gathered for a moment and written together, and whole files."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Container, Iterable, Iterator, Sequence
from itertools import islice

from brain.index.indexer import Indexer
from brain.keys import digest
from brain.learn.eraser import Eraser
from brain.learn.intake import Intake
from brain.message import Kind, Message
from brain.request import Selection, Tally
from brain.storage.store import Store
from brain.storage.tombstones import EVERY_VERSION, Tombstones
from brain.text.blocklist import Blocklist
from brain.threads import Worker

BATCH = 1000
_MAX_WAITING = 50_000  # while the disk is full; past this, the oldest go
_UNANSWERED = 200
_EXAMPLES = 5


class Learner:
    def __init__(self, store: Store, indexer: Indexer, tombstones: Tombstones, eraser: Eraser, worker: Worker) -> None:
        self._store = store
        self._indexer = indexer
        self._tombstones = tombstones
        self._eraser = eraser
        self._worker = worker
        self._unlinked: list[Message] = []
        self._unwritten: list[Message] = []
        self._unanswered: OrderedDict[int, Message] = OrderedDict()
        self.live = Intake(indexer.index.language, remembered_ids=1000)

    @property
    def waiting(self) -> int:
        return len(self._unlinked) + len(self._unwritten)

    def hear(self, message: Message, blocklist: Blocklist | None, present: Container[str]) -> Message | None:
        """Queue a live message, and return it as it will be stored, unless it is skipped."""
        admitted = self.live.admit(message, blocklist, present)
        if admitted:
            self._unlinked.append(admitted)
            if admitted.kind is Kind.BOT and admitted.key is not None:
                self._unanswered[admitted.key] = admitted
                if len(self._unanswered) > _UNANSWERED:
                    self._unanswered.popitem(last=False)
        return admitted

    def drop_unanswered(self) -> None:
        """The bot's lines that wait for an answer are not stored, so no search for what to forget finds them."""
        self._unanswered.clear()

    def start_afresh(self) -> None:
        self.drop_unanswered()
        self.live = Intake(self._indexer.index.language, remembered_ids=1000)

    async def store(self, messages: list[Message]) -> None:
        await self._store.insert(await self._allowed(messages))

    async def write_waiting(self) -> None:
        """Call under the brain's writing lock. If it fails, the messages wait for the next call."""
        batch, self._unlinked = self._unlinked, []
        for message in self.live.link(batch):
            if message.kind is not Kind.BOT:
                question = self._unanswered.pop(message.answers_key or 0, None)
                self._unwritten += [question, message] if question else [message]
        del self._unwritten[:-_MAX_WAITING]
        while batch := self._unwritten[:BATCH]:
            await self.store(batch)
            del self._unwritten[: len(batch)]

    async def learn_file(
        self, messages: Iterable[Message], blocklist: Blocklist, writing: asyncio.Lock, *, dry_run: bool
    ) -> Tally:
        """Each batch is committed, and messages are known by key, so that a second try carries on from the first."""
        intake, tally = Intake(self._indexer.index.language), Tally()
        added: list[range] = []
        stream = iter(messages)
        reading = asyncio.ensure_future(self._worker.run(_read_batch, stream, intake, blocklist, tally))
        try:
            while (batch := await self._next(reading, added, writing)) is not None:
                # The next batch is read while SQLite, which needs no interpreter lock, stores this one.
                reading = asyncio.ensure_future(self._worker.run(_read_batch, stream, intake, blocklist, tally))
                async with writing:
                    allowed = await self._allowed(batch)
                    if dry_run:
                        known = await self._store.versions([message.key or 0 for message in allowed])
                        learned = len({message.key for message in allowed}) - len(known)
                    else:
                        learned, rows = await self._store.insert(allowed)
                        added.append(rows)
                tally.learned += learned
                tally.skipped.update({"erased": len(batch) - len(allowed), "already learned": len(allowed) - learned})
                tally.examples += [message.text for message in allowed[: _EXAMPLES - len(tally.examples)]]
        finally:
            reading.cancel()
        tally.skipped += intake.skipped
        return tally

    async def _next(
        self, reading: Awaitable[list[Message] | None], added: Sequence[range], writing: asyncio.Lock
    ) -> list[Message] | None:
        """A file that turns out to be malformed leaves the brain as it was."""
        try:
            return await reading
        except Exception:
            async with writing:
                await self._eraser.discard([key for rows in added for key in await self._store.keys_in(rows)])
            raise

    async def _allowed(self, messages: list[Message]) -> list[Message]:
        """Less those that were erased, and lines with a source that is not here: no forget could reach them by it."""
        messages = await self._not_erased(messages)
        sources = tuple(source for each in messages for source in each.sources)
        if not sources:
            return messages
        held, allowed = set(await self._store.keys(Selection(keys=sources))), []
        for each in messages:
            if held.issuperset(each.sources):
                held.add(each.key or 0)
                allowed.append(each)
        return allowed

    async def _not_erased(self, messages: list[Message]) -> list[Message]:
        erased = await self._tombstones.screen([key for each in messages for key in (each.key or 0, *each.sources)])
        if not erased:
            return messages
        return [
            each
            for each in messages
            if (each.key, digest(each.text)) not in erased
            and not any((key, EVERY_VERSION) in erased for key in (each.key, *each.sources))
        ]


def _read_batch(stream: Iterator[Message], intake: Intake, blocklist: Blocklist, tally: Tally) -> list[Message] | None:
    read = list(islice(stream, BATCH))
    tally.read += len(read)
    active = blocklist or None
    return intake.link([each for message in read if (each := intake.admit(message, active))]) if read else None
