"""The thread on which brains do their thinking, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class Worker:
    """Runs short steps one at a time. Brains in one process should share one.

    A reply lets go of the interpreter's lock in hundreds of numpy calls. Beside a thread that is busy in Python it
    would wait to get it back each time, and take seconds; in a queue it waits for one step.
    """

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="brain")

    async def run(self, step: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step, *arguments)
