"""An event loop that stops promptly on Ctrl-C or SIGTERM, in the same way on every system."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

GRACE_SECONDS = 2.7
"""Some hosts kill a process three seconds after asking it to stop."""


class Wait(Protocol):
    """Runs a coroutine to its end and returns its result. A stop signal cancels it, and raises KeyboardInterrupt."""

    def __call__(self, work: Coroutine[Any, Any, T], /) -> T: ...


@contextmanager
def event_loop() -> Iterator[Wait]:
    """An event loop for plain code, which can read a line or ask a question between two calls."""
    running: list[asyncio.Task[Any]] = []
    signalled = False

    def interrupt() -> None:
        nonlocal signalled
        if not running:
            raise KeyboardInterrupt
        signalled = True
        runner.get_loop().call_soon_threadsafe(running[0].cancel)

    def wait(work: Coroutine[Any, Any, T], /) -> T:
        nonlocal signalled
        task = runner.get_loop().create_task(work)
        running.append(task)
        try:
            runner.get_loop().run_until_complete(asyncio.wait([task]))
        finally:
            running.clear()
        # The task may have ended before it could be cancelled. The signal still counts.
        if signalled:
            signalled = False
            if task.cancelled() or task.exception() is None:
                raise KeyboardInterrupt
        return task.result()

    with _on_stop_signal(interrupt), asyncio.Runner() as runner:
        yield wait


@contextmanager
def on_hangup(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` in the running loop at each SIGHUP. Windows has none."""
    if sys.platform == "win32":
        yield
        return
    loop = asyncio.get_running_loop()
    previous = signal.signal(signal.SIGHUP, lambda *_: loop.call_soon_threadsafe(action))
    try:
        yield
    finally:
        signal.signal(signal.SIGHUP, previous)


@contextmanager
def _on_stop_signal(stop: Callable[[], None]) -> Iterator[None]:
    """Call `stop` at the first signal, and end the process if the block is not left in time.

    A thread that waits on a pipe or a name server cannot be interrupted. Leaving it behind is safe, because a brain
    survives being killed at any moment.
    """
    received: list[int] = []
    watchdog = threading.Timer(GRACE_SECONDS, lambda: os._exit(128 + received[0]))
    watchdog.daemon = True

    def handle(number: int, _frame: object) -> None:
        # Supervisors signal both a process and its group, so a second signal must not cut the flush short.
        if not received:
            received.append(number)
            watchdog.start()
            stop()

    # signal.signal, because Windows has no loop.add_signal_handler. SIGBREAK is how its services are stopped.
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        watchdog.cancel()
        for number, handler in previous.items():
            signal.signal(number, handler)
