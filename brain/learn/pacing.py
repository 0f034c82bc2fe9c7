"""When a brain writes: live messages within a moment, long jobs one at a time, and never at a reply's expense."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

from brain.index.indexer import Indexer
from brain.learn.writer import BATCH, Learner
from brain.message import MynahError

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 0.4
_RETRY_SECONDS = 5
_PATIENCE = 0.01  # seconds that a reply waits for a long job, in the hope of using what was just heard


class Pacer:
    def __init__(self, learner: Learner, indexer: Indexer) -> None:
        self.trouble: str | None = None
        self.writing = asyncio.Lock()
        self._learner = learner
        self._indexer = indexer
        self._long_jobs = 0
        self._timer: asyncio.TimerHandle | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def heard(self) -> None:
        """A live message is waiting. A whole batch of them makes the caller wait too."""
        self._flush_in(_FLUSH_SECONDS)
        if self._learner.waiting >= BATCH and not self.trouble:
            await self.catch_up()

    async def flush(self) -> None:
        async with self.writing:
            await self._write_waiting()
        await self._indexer.catch_up()
        self.tidy_soon()

    async def catch_up(self) -> None:
        """Before reading: take in what was just heard, unless that means waiting for a long job or a full disk."""
        if self._learner.waiting or (self._indexer.behind and not self._long_jobs):
            await asyncio.wait([self._flush_now()], timeout=_PATIENCE if self._long_jobs else None)

    @asynccontextmanager
    async def changing(self) -> AsyncIterator[None]:
        """For a change that may take long. Replies do not wait for it."""
        try:
            with self.long_job():
                async with self.writing:
                    await self._write_waiting()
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
            self._in_background(self._indexer.tidy)

    async def close(self) -> None:
        try:
            async with self.writing:
                await self._write_waiting()
        finally:
            if self._tasks:  # worth a moment, as it spares the next start the same work
                await asyncio.wait(self._tasks, timeout=0.5)
            while tasks := list(self._tasks):
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
            if self._timer:
                self._timer.cancel()

    async def _write_waiting(self) -> None:
        if not self._learner.waiting:
            return
        try:
            await self._learner.write_waiting()
        except MynahError as error:
            self.trouble = str(error)
            self._flush_in(_RETRY_SECONDS)
            raise
        self.trouble = None

    def _flush_in(self, seconds: float) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._flush_now)

    def _flush_now(self) -> asyncio.Task[None]:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        return self._in_background(self.flush)

    def _in_background(self, job: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        async def run() -> None:
            known = self.trouble
            try:
                await job()
            except MynahError as error:
                if str(error) != known:
                    log.warning("%s", error)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
