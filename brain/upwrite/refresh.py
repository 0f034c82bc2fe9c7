"""Keeps a brain's Structure fresh in the background, for as long as something asks for it. Nothing is stored."""

import asyncio
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from brain.index.index import Index
from brain.message import MynahError
from brain.upwrite.structure import SAMPLE_TOKENS, Structure

GROWTH = 1.2
"""A brain that has grown by this factor is looked at again."""
REST = 60.0
"""Seconds between the starts of two refreshes, however much is learned or forgotten."""

log = logging.getLogger(__name__)


class Refresher:
    """Holds a brain's latest Structure, and starts the child process that finds a new one."""

    def __init__(self, index: Callable[[], Index], turns: Path | None, clock: Callable[[], float]) -> None:
        """`turns`: a lock file by which brains take turns to refresh. None: never refresh in the background."""
        self._index, self._clock = index, clock
        self._turns = turns
        self._structure: Structure | None = None
        self._tokens = 0
        self._started = -float("inf")
        self._task: asyncio.Task[None] | None = None
        self._closed = False

    @property
    def memory(self) -> int:
        return self._structure.memory if self._structure else 0

    def current(self) -> Structure | None:
        """What is known now, without waiting. If that is nothing, or is out of date, a refresh starts."""
        if self._turns and self._stale() and not self._running() and abs(self._clock() - self._started) >= REST:
            from filelock import FileLock  # slow to import, and no reader needs it

            with suppress(OSError):  # which includes the Timeout while another brain has its turn
                turn = FileLock(self._turns, timeout=0, mode=0o600, thread_local=False)
                turn.acquire()
                self._start().add_done_callback(lambda _: turn.release())
        return self._structure

    async def ready(self) -> Structure:
        """An up-to-date Structure, which may take a few seconds."""
        while not self._closed:
            if self._structure and not self._stale():
                return self._structure
            task = self._running() or self._start()
            await asyncio.wait([task])
            if not task.cancelled():
                task.result()
                if self._structure:
                    return self._structure
        raise MynahError("The brain was closed. Open it again.")

    def drop(self) -> None:
        """Let go of everything, and stop a refresh. Call this once the index has lost messages."""
        self._structure = None
        if (task := self._running()) and not task.cancelling():
            task.cancel()

    async def close(self) -> None:
        self._closed, self._turns = True, None
        self.drop()
        if task := self._running():
            await asyncio.wait([task])

    def _stale(self) -> bool:
        return not self._structure or self._index().tokens > GROWTH * self._tokens

    def _running(self) -> asyncio.Task[None] | None:
        return self._task if self._task and not self._task.done() else None

    def _start(self) -> asyncio.Task[None]:
        self._started = self._clock()
        self._task = asyncio.create_task(self._refresh())
        self._task.add_done_callback(_log_failure)
        return self._task

    async def _refresh(self) -> None:
        index = self._index()
        sample = await asyncio.to_thread(lambda: pickle.dumps(index.sample(SAMPLE_TOKENS)))
        self._structure, self._tokens = pickle.loads(await _work(sample)), index.tokens


async def _work(sample: bytes) -> bytes:
    # The worker imports from where this process does. -P adds no other place, such as the current folder.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    environment["MALLOC_MMAP_THRESHOLD_"] = "500000"  # glibc then gives each large array back, which lowers the peak
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    try:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "brain.upwrite.child", stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
        )
    except OSError as error:
        raise _failure(f"could not start ({error.strerror})") from error
    try:
        found, _ = await process.communicate(sample)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
    if process.returncode:
        raise _failure(f"ended with status {process.returncode}")
    return found


def _failure(cause: str) -> MynahError:
    return MynahError(f"The process that finds phrases and word classes {cause}. It needs 150 MB of free memory.")


def _log_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log.warning("UpWrite refresh failed: %s", error if isinstance(error, MynahError) else type(error).__name__)
