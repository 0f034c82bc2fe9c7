"""The threads on which brains do their thinking, off the event loop, and a second process for large imports."""

import asyncio
import ctypes
import os
import pickle
import subprocess
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple, cast

from brain.message import MynahError

_Result = TypeVar("_Result")
_Other = TypeVar("_Other")
_Arguments = TypeVarTuple("_Arguments")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_PIPE = 1 << 20  # bytes, on Linux. Each time that a pipe empties, its reader must wait for the interpreter lock


class Helper:
    """Calls one function, which may keep state, in the order of asking. It ends with this process, however that ends.

    ProcessPoolExecutor would add a third process, import the main module again, and outlive a killed parent.
    """

    def __init__(self, module: str) -> None:
        """The process starts at once, running `module`, while this one goes on. Raises OSError if it cannot."""
        # It imports from where this process does. -P adds no other place, such as the current folder.
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        # glibc then keeps the memory of numpy's passing arrays, rather than fetching it anew for each.
        environment |= dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(8 << 20))
        command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, bufsize=_PIPE, pipesize=_PIPE
        )
        # With a thread for each way, the next call is already in the pipe when the last one ends.
        self._sender, self._receiver = (ThreadPoolExecutor(1, thread_name_prefix="brain-helper") for _ in range(2))

    def call(self, function: Callable[[Any], Any] | None, argument: object) -> Future[Any]:
        """With no `function`, the last one is called again, in the state that it has reached over there."""
        sent = self._sender.submit(self._send, pickle.dumps((function, argument)))
        return self._receiver.submit(self._receive, sent)

    def close(self) -> None:
        self._process.kill()
        self._receiver.shutdown(cancel_futures=True)
        self._sender.shutdown(cancel_futures=True)
        with suppress(OSError), self._process:  # closes the pipes, and waits
            pass

    def _send(self, request: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(request)
        self._process.stdin.flush()

    def _receive(self, sent: Future[None]) -> Any:
        assert self._process.stdout
        try:
            sent.result()
            result = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise MynahError("Mynah's second process was stopped. Check the free memory, and try again.") from None
        if isinstance(result, Exception):
            raise result
        return result


def spare_core() -> bool:
    return (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1) > 1


class Worker:
    """Runs short steps one at a time. Brains in one process should share one.

    A reply lets go of the interpreter's lock in hundreds of numpy calls. Beside a thread that is busy in Python it
    would wait to get it back each time, and take seconds; in a queue it waits for one step.
    """

    def __init__(self, helper: Helper | None = None) -> None:
        self.helper = helper
        """A second process, for an import that has the machine to itself."""
        self.spare: Executor | None = None
        """A thread for a part of each build, once the helper has left a core and its memory free."""
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="brain")
        self._builder = ThreadPoolExecutor(1, thread_name_prefix="brain-builder", initializer=_return_large_arrays)

    def dismiss_helper(self) -> None:
        if self.helper:
            self.helper.close()
            self.helper, self.spare = None, ThreadPoolExecutor(1, thread_name_prefix="brain-spare")

    async def run(self, step: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step, *arguments)

    async def build(self, job: Callable[[], _Result]) -> _Result:
        """Run a long numpy job beside the steps. They too go one at a time, as each needs tens of megabytes."""
        return await asyncio.get_running_loop().run_in_executor(self._builder, _with_room, job)


async def together(first: Awaitable[_Result], second: Awaitable[_Other]) -> tuple[_Result, _Other]:
    """Both results. If one fails, the other ends first, so that nothing is left running."""
    results = await asyncio.gather(first, second, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(tuple[_Result, _Other], results)


def return_memory() -> None:
    """glibc keeps what other threads have freed, some 30 MB after reading a file, until it is asked for it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _with_room(job: Callable[[], _Result]) -> _Result:
    return_memory()
    return job()


def _return_large_arrays() -> None:
    """Left alone, glibc keeps freed arrays for reuse in each thread, which adds up to 100 MB to a merge."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        mallopt(_M_TRIM_THRESHOLD, 8 << 20)  # more than a reply needs, so that replies still reuse their memory
