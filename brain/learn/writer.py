"""Writes messages to a brain's store: live ones within a moment, and long jobs one at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Container, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

from cachetools import FIFOCache

from brain.index.indexer import Indexer
from brain.learn.intake import Intake
from brain.learn.lost_labels import LostLabels
from brain.message import Kind, Message, MynahError
from brain.request import Selection
from brain.storage.backend import Repository
from brain.storage.folder import BusyError
from brain.storage.spool import Spool
from brain.storage.store import Store
from brain.storage.tombstones import EVERY_VERSION, NEAR_LABEL, entries_against
from brain.text.blocklist import Blocklist

log = logging.getLogger(__name__)

BATCH = 1000
_MAX_BACKLOG = 50_000  # for all of a process's brains, while they cannot write; past this, the oldest go
_OWN_LINES = 200
_LIVE_IDS = 1000
_FLUSH_SECONDS = 0.4
_SPOOL_SECONDS = 0.5
_RETRY_SECONDS = 1
_LAST_TRIES, _LAST_TRY_SECONDS = 8, 0.2  # at closing, within the time that hosts allow for a stop
_PATIENCE = 0.01  # seconds that a reply waits for a long job, in the hope of using what was just heard


class Writer:
    """A brain's one writer. A live message waits in its buffer until a timer or a reader flushes it.

    If the store is not free in time, the message is also put in the spool, if there is one, where it outlives a crash.
    """

    def __init__(
        self,
        store: Store,
        indexer: Indexer,
        repository: Repository,
        lost_labels: LostLabels,
        claim: Callable[[], Awaitable[None]],
    ) -> None:
        """`claim` is called before each change, and raises unless this process is the brain's owner."""
        self.trouble: str | None = None
        self.lent = False
        """Whether it has let another process have the brain, so that waiting for it is no fault."""
        self.lock = asyncio.Lock()
        """Held for every change to the store."""
        self.lost_labels = lost_labels
        self.intake = Intake(indexer.index.language, remembered_ids=_LIVE_IDS, vicinity=lost_labels.live)
        self._store = store
        self._indexer = indexer
        self._repository = repository
        self._claim = claim
        self._tombstones = repository.tombstones
        self._spool = Spool(repository.spool)
        self._shedding = False
        self._buffer: list[Message] = []
        self._linked = 0  # how many at its front are linked already
        self._spooled = 0  # how many of those are in the spool
        self._spool_timer: asyncio.TimerHandle | None = None
        self._own_lines: FIFOCache[int, Message] = FIFOCache(_OWN_LINES)  # stored only if someone answers them
        self._long_jobs = 0
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def buffered(self) -> int:
        return len(self._buffer)

    @property
    def unstored(self) -> Sequence[Message]:
        return self._buffer

    @property
    def busy(self) -> bool:
        return self._long_jobs > 0

    @property
    def _unsaved(self) -> bool:
        return bool(self._buffer) or self.lost_labels.unsaved

    def add(self, message: Message, blocklist: Blocklist | None, present: Container[str]) -> Message | None:
        """Buffer a live message, and return it as it will be stored, unless it is skipped."""
        admitted = self.intake.admit(message, blocklist, present)
        if admitted:
            self._buffer.append(admitted)
            if admitted.kind is Kind.BOT:
                self._own_lines[admitted.key or 0] = admitted
            else:
                self._flush_in(_FLUSH_SECONDS)
                self._spool_soon()
        elif self.lost_labels.unsaved:
            self._flush_in(_FLUSH_SECONDS)
        return admitted

    def pass_over(self, message: Message) -> None:
        self.intake.pass_over(message)
        self._flush_in(_FLUSH_SECONDS)

    async def recover(self) -> None:
        """Store what the last writer left in the spool. Anything that was erased meanwhile is turned away."""
        self._buffer = await self._spool.read()
        self._linked = self._spooled = len(self._buffer)
        if self._spool.used or not self._repository.owned:
            with suppress(MynahError):  # it is tried again
                await self.flush()

    async def backpressure(self) -> None:
        """Make the caller wait while a whole batch is buffered."""
        if self.buffered >= BATCH and not self.trouble:
            await asyncio.wait([self.in_background(self.write)], timeout=_PATIENCE if self._long_jobs else None)

    def drop_own_lines(self) -> None:
        """The bot's lines that wait for an answer are not stored, so no search for what to forget finds them."""
        self._own_lines.clear()

    def start_afresh(self) -> None:
        self.drop_own_lines()
        self.intake = Intake(self._indexer.index.language, remembered_ids=_LIVE_IDS, vicinity=self.lost_labels.live)

    async def write(self) -> None:
        async with self.lock:
            await self._write_buffer()

    async def flush(self) -> None:
        """Write the buffer, and make it searchable."""
        await self.write()
        await self._indexer.catch_up()
        self.tidy_soon()

    def flush_soon(self) -> None:
        self._flush_in(_RETRY_SECONDS)

    async def catch_up(self, *, replying: bool = False) -> None:
        """Before reading: take in what was just heard, unless that means waiting for a long job or a full disk."""
        if self._unsaved or self._indexer.waiting or (self._indexer.behind and not self._long_jobs):
            patience = self._repository.patience if replying else None
            await asyncio.wait([self._flush_now()], timeout=_PATIENCE if self._long_jobs else patience)

    async def insert(self, messages: list[Message]) -> None:
        """Store those that are allowed. Call under `lock`."""
        count, _ = await self._store.insert(await self.allowed(messages))
        self._indexer.waiting += count

    async def allowed(self, messages: list[Message]) -> list[Message]:
        """Less those that were erased, and lines with a source that is not here: no forget could reach them by it."""
        messages = await self._not_erased(messages)
        sources = tuple(source for each in messages if each.sources for source in each.sources)
        if not sources:
            return messages
        held, allowed = set(await self._store.keys(Selection(keys=sources))), []
        for each in messages:
            if held.issuperset(each.sources):
                held.add(each.key or 0)
                allowed.append(each)
        return allowed

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """Hold the lock for a change that may take long. Replies do not wait for it."""
        try:
            with self.long_job():
                async with self.lock:
                    await self._write_buffer()
                    yield
        finally:
            self.tidy_soon()

    @contextmanager
    def long_job(self) -> Iterator[None]:
        self._long_jobs += 1
        try:
            yield
        finally:
            self._long_jobs -= 1

    def tidy_soon(self) -> None:
        if self._indexer.needs_tidying():
            self.in_background(self._indexer.tidy)

    async def close(self) -> None:
        try:
            for _ in range(_LAST_TRIES):
                with suppress(*self._repository.passing):
                    if self._unsaved:
                        await self.write()
                    break
                await asyncio.sleep(_LAST_TRY_SECONDS)
            async with self.lock:
                if self._buffer or self._spool.used:
                    await self._write_buffer()
        except MynahError:
            with suppress(MynahError):
                await self._spool_buffer()
            if self._buffer and not self._repository.spool:
                log.error(
                    "The brain %s has lost %d messages that it could not store.", self._repository.name, self.buffered
                )
            raise
        finally:
            self._repository.storage.backlogs.pop(self._repository.name, None)
            if self._tasks:  # worth a moment, as it spares the next start the same work
                await asyncio.wait(self._tasks, timeout=0.5)
            while tasks := list(self._tasks):
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            for timer in filter(None, (self._timer, self._spool_timer)):
                timer.cancel()

    async def _write_buffer(self) -> None:
        """Call under `lock`. If it fails, the messages stay for the next call.

        It leaves no spool behind, so no change that follows can be undone by replaying one.
        """
        try:
            await self._claim()
            self._link_buffer()
            await self.lost_labels.save()
            while self._linked or self._spool.used:
                if batch := self._buffer[: min(BATCH, self._linked)]:
                    await self.insert(batch)
                    self._drop(len(batch))
                else:
                    await self._spool.clear()
        except MynahError as error:
            self.trouble = None if self.lent and isinstance(error, BusyError) else str(error)
            self._bound_backlog()
            self.flush_soon()
            raise
        self.trouble, self._shedding, self.lent = None, False, False
        self._repository.storage.backlogs.pop(self._repository.name, None)
        if self._spool_timer and not self._buffer:
            self._spool_timer.cancel()
            self._spool_timer = None

    def _bound_backlog(self) -> None:
        """A brain loses nothing while it is within an even share of the limit."""
        self._link_buffer()
        backlogs, name = self._repository.storage.backlogs, self._repository.name
        backlogs[name] = self.buffered
        excess = min(sum(backlogs.values()) - _MAX_BACKLOG, self.buffered - _MAX_BACKLOG // len(backlogs))
        if excess > 0:
            if not self._shedding:
                log.warning("Too many messages are waiting to be stored. The brain %s is losing its oldest.", name)
            self._shedding = True
            self._drop(excess)
            backlogs[name] -= excess

    def _drop(self, count: int) -> None:
        del self._buffer[:count]
        self._linked -= count
        self._spooled = max(0, self._spooled - count)

    def _spool_soon(self) -> None:
        def start() -> None:
            self._spool_timer = None
            self.in_background(self._spool_buffer)

        if self._spool_timer is None and self._repository.spool:
            self._spool_timer = asyncio.get_running_loop().call_later(_SPOOL_SECONDS, start)

    async def _spool_buffer(self) -> None:
        self._link_buffer()
        if waiting := self._buffer[self._spooled :]:
            self._spooled = len(self._buffer)
            await self._spool.add(waiting)
            if self._repository.spool and (near := self.lost_labels.live.near[:]):  # or a crash would free them
                await self._tombstones.note(NEAR_LABEL, near)

    def _link_buffer(self) -> None:
        self._buffer[self._linked :] = self._link(self._buffer[self._linked :])
        self._linked = len(self._buffer)

    def _link(self, messages: list[Message]) -> list[Message]:
        """People's messages with their links, each after the bot's line that it answers, if it answers one."""
        linked = []
        for message in self.intake.link(messages):
            if message.kind is not Kind.BOT:
                question = self._own_lines.pop(message.answers_key or 0, None)
                linked += [question, message] if question else [message]
        return linked

    async def _not_erased(self, messages: list[Message]) -> list[Message]:
        if not await self._tombstones.any():
            return messages
        erased = await self._tombstones.screen([key for each in messages for key in (each.key or 0, *each.sources)])
        if not erased:
            return messages
        return [
            each
            for each in messages
            if erased.isdisjoint(entries_against(each))
            and not any((key, EVERY_VERSION) in erased for key in each.sources)
        ]

    def _flush_in(self, seconds: float) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._flush_now)

    def _flush_now(self) -> asyncio.Task[None]:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        return self.in_background(self.flush)

    def in_background(self, job: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        async def run() -> None:
            known = self.trouble
            try:
                await job()
            except MynahError as error:  # an outage is logged once, and not by each brain
                if str(error) != known and not self.lent and not self._repository.storage.away:
                    log.warning("%s", error)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
