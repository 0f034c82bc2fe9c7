"""Keeps the brains in use loaded, within a budget of memory and open files."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.runtime.failures import Failures
from bot.times import MINUTE
from brain.brain import Brain
from brain.message import MynahError
from brain.storage.backend import Storage
from brain.storage.opening import as_storage
from brain.threads import Worker

MAX_READERS = 8
IDLE_SECONDS = 30 * MINUTE
_TRIM_SECONDS = 0.002
_RETRY_SECONDS = 1


@dataclass
class _Slot:
    opening: asyncio.Task[Brain]
    used: float
    users: int = 0
    closing: asyncio.Task[None] | None = None

    @property
    def brain(self) -> Brain | None:
        done = self.opening.done() and not self.opening.cancelled() and self.opening.exception() is None
        return self.opening.result() if done else None


class BrainPool:
    """Opens brains on demand, and closes those that are idle or least recently used."""

    def __init__(
        self,
        storage: Storage | Path,
        *,
        memory: int,
        language: str | None,
        clock: Callable[[], float],
        failures: Failures,
        serves: Callable[[str], bool] = lambda _: True,
        max_loaded: int | None = None,
    ) -> None:
        """A brain that this process does not serve is let go as soon as nobody uses it."""
        self.storage = as_storage(storage)
        self.data = self.storage.data
        self.refusals: dict[str, str] = {}
        """By brain: why it could not be opened for writing, the last time that was tried."""
        self._serves = serves
        self._memory = memory
        self._language = language
        self._clock = clock
        self._failures = failures
        self._max_loaded = max_loaded or self.storage.most_open
        self._slots: dict[str, _Slot] = {}  # least recently used first
        self._room = asyncio.Semaphore(self._max_loaded)
        self._readers = asyncio.Semaphore(MAX_READERS)
        self._worker = Worker()
        self._trimming: asyncio.TimerHandle | None = None
        self._crowded = False
        self._closed = False

    @property
    def loaded(self) -> list[str]:
        return list(self.brains)

    @property
    def brains(self) -> dict[str, Brain]:
        """Those that are loaded. Looking at them does not count as using them."""
        return {name: slot.brain for name, slot in self._slots.items() if slot.brain is not None and not slot.closing}

    def configure(self, *, memory: int, language: str | None) -> None:
        """The language holds for brains that are opened from now on."""
        self._memory, self._language = memory, language
        self.trim()

    def exists(self, name: str) -> bool:
        return name in self._slots or self.storage.has(name)

    @asynccontextmanager
    async def use(self, name: str, *, indexed: bool = True) -> AsyncIterator[Brain]:
        """The brain, for writing; created if it is new. It stays loaded until the block ends.

        To learn, it need not be `indexed` yet.
        """
        while (slot := self._slots.get(name)) and slot.closing:
            await asyncio.shield(slot.closing)
        if self._closed:
            raise MynahError("The bot is stopping. Try again when it is back.")
        slot = self._slots.pop(name, None) or _Slot(asyncio.create_task(self._open(name)), self._clock())
        self._slots[name] = slot
        slot.users += 1
        try:
            brain = await asyncio.shield(slot.opening)
            if indexed:
                await brain.ready()
            yield brain
        finally:
            slot.users -= 1
            slot.used = self._clock()
            if self._crowded or not self._serves(name):
                self._trim_soon()

    @asynccontextmanager
    async def use_or_peek(self, name: str, *, indexed: bool = True) -> AsyncIterator[Brain]:
        """The brain, for answering, which goes on while another program writes to it or the disk is read-only."""
        async with AsyncExitStack() as stack:
            try:
                brain = await stack.enter_async_context(self.use(name, indexed=indexed))
            except MynahError:
                brain = await stack.enter_async_context(self._reader(name, indexed=indexed))
            yield brain

    def read(self, name: str) -> AbstractAsyncContextManager[Brain]:
        """The brain, for a look. A new one is not created."""
        return self.use_or_peek(name) if self.exists(name) else self._reader(name)

    def peek(self, name: str) -> AbstractAsyncContextManager[Brain]:
        """The brain, for one look in a round of many, which should not push those in use out of the pool.

        It can find, count and copy messages, but may have no index to answer from.
        """
        if name in self.loaded:
            return self.use(name)
        # Only a writer takes in the messages that a crash left in the spool.
        spooled = self.storage.repository(name).spooled
        return self.use_or_peek(name) if spooled else self._reader(name, indexed=False)

    def trim(self) -> None:
        """Start unloading the brains that have long been idle, and the least recently used that do not fit."""
        if self._trimming:
            self._trimming.cancel()
            self._trimming = None
        staying = {name: slot for name, slot in self._slots.items() if not slot.closing}
        brains = {name: brain for name, slot in staying.items() if (brain := slot.brain) is not None}
        count, memory = len(staying), sum(brain.memory for brain in brains.values())
        newest, now = next(reversed(brains), None), self._clock()
        # A brain that cannot write still holds messages that it means to, so it goes last, and only to free its files.
        for name, brain in sorted(brains.items(), key=lambda item: item[1].trouble is not None):
            slot = staying[name]
            # The newest may exceed the budget alone; loading it for each message would save nothing.
            spare = (memory > self._memory and name != newest) or abs(now - slot.used) > IDLE_SECONDS
            spare = spare or not self._serves(name)
            if not slot.users and (count > self._max_loaded or (spare and not brain.trouble)):
                count, memory = count - 1, memory - brain.memory
                slot.closing = asyncio.create_task(self._unload(name, brain))
        self._crowded = count > self._max_loaded or (memory > self._memory and count > 1)

    async def rest(self) -> None:
        """Wait until the brains that are being unloaded are gone."""
        if closing := [slot.closing for slot in self._slots.values() if slot.closing]:
            await asyncio.wait(closing)

    async def close(self) -> None:
        self._closed = True
        await asyncio.gather(*(self._close(name, slot) for name, slot in list(self._slots.items())))

    @asynccontextmanager
    async def _reader(self, name: str, *, indexed: bool = True) -> AsyncIterator[Brain]:
        if (slot := self._slots.get(name)) and slot.closing:  # it may be writing its last messages
            await asyncio.shield(slot.closing)
        async with (
            self._readers,
            await Brain.open(
                self.storage, name, write=False, indexed=indexed, clock=self._clock, worker=self._worker
            ) as brain,
        ):
            yield brain

    async def _close(self, name: str, slot: _Slot) -> None:
        await asyncio.wait([slot.opening])
        if (brain := slot.brain) is not None:
            slot.closing = slot.closing or asyncio.create_task(self._unload(name, brain))
            await slot.closing

    def _trim_soon(self) -> None:
        """Not at once: a brain with messages queued is idle for an instant between two of them."""
        if self._trimming is None:
            self._trimming = asyncio.get_running_loop().call_later(_TRIM_SECONDS, self.trim)

    async def _open(self, name: str) -> Brain:
        self._trim_soon()
        await self._room.acquire()
        try:
            if self._closed:
                raise MynahError("The bot is stopping. Try again when it is back.")
            brain = await Brain.open(
                self.storage,
                name,
                language=self._language,
                clock=self._clock,
                worker=self._worker,
                if_busy="wait" if self._serves(name) else "fail",
            )
        except BaseException as error:
            if isinstance(error, MynahError):
                self.refusals[name] = str(error)
            self._release(name)
            raise
        self.refusals.pop(name, None)
        self._trim_soon()
        return brain

    async def _unload(self, name: str, brain: Brain) -> None:
        with suppress(Exception):  # closing meets it again
            try:
                if brain.buffered:
                    await brain.flush()
            except self.storage.repository(name).passing:
                if not self._closed:  # memory is all that it has
                    self._slots[name].closing = None
                    asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._trim_soon)
                    return
        try:
            with self._failures.contained(f"close the brain {name}"):
                await brain.close()
        finally:
            self._release(name)

    def _release(self, name: str) -> None:
        del self._slots[name]
        self._room.release()
