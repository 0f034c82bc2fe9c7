"""Learns a whole file's worth of messages, in batches."""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from itertools import islice

from brain.learn.eraser import Eraser
from brain.learn.intake import Intake
from brain.learn.writer import BATCH, Writer
from brain.message import Message
from brain.request import Tally
from brain.storage.store import Store
from brain.text.blocklist import Blocklist
from brain.text.language import Language
from brain.threads import Worker

_EXAMPLES = 5


class BulkLearner:
    """Commits each batch. Messages are known by key, so a second try carries on from the first."""

    def __init__(self, store: Store, writer: Writer, eraser: Eraser, worker: Worker) -> None:
        self._store = store
        self._writer = writer
        self._eraser = eraser
        self._worker = worker

    async def learn(
        self, messages: Iterable[Message], language: Language, blocklist: Blocklist, *, dry_run: bool
    ) -> Tally:
        intake, tally = Intake(language), Tally()
        added: list[range] = []
        stream = iter(messages)
        reading = asyncio.ensure_future(self._worker.run(_read_batch, stream, intake, blocklist, tally))
        try:
            while (batch := await self._next(reading, added)) is not None:
                # The next batch is read while SQLite, which needs no interpreter lock, stores this one.
                reading = asyncio.ensure_future(self._worker.run(_read_batch, stream, intake, blocklist, tally))
                async with self._writer.lock:
                    allowed = await self._writer.allowed(batch)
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

    async def _next(self, reading: Awaitable[list[Message] | None], added: Sequence[range]) -> list[Message] | None:
        """A file that turns out to be malformed leaves the brain as it was."""
        try:
            return await reading
        except Exception:
            async with self._writer.lock:
                await self._eraser.discard([key for rows in added for key in await self._store.keys_in(rows)])
            raise


def _read_batch(stream: Iterator[Message], intake: Intake, blocklist: Blocklist, tally: Tally) -> list[Message] | None:
    read = list(islice(stream, BATCH))
    tally.read += len(read)
    active = blocklist or None
    return intake.link([each for message in read if (each := intake.admit(message, active))]) if read else None
