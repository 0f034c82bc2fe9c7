"""Lines from a pipe or a keyboard."""

import asyncio
import atexit
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import TextIO

from brain.message import MAX_TEXT


class Lines:
    """Reads lines without blocking the event loop, or the exit of the process."""

    def __init__(self, stream: TextIO, *, interactive: bool) -> None:
        self.edits = interactive and stream is sys.__stdin__ and _start_line_editing()
        """It shows the prompt itself, because an editor must know where the line starts."""
        # Python aborts at exit if a thread is still reading sys.stdin, so read through a file object of our own.
        with suppress(OSError):
            stream = open(stream.fileno(), encoding=stream.encoding, errors="replace", closefd=False)  # noqa: SIM115
        self._stream = stream
        self._spare: str | None = None
        self._closed = False
        self._waiting: asyncio.Future[str | None] | None = None
        self._prompts: SimpleQueue[str | None] = SimpleQueue()  # one for each line that is wanted, and then None

    async def next(self, prompt: str) -> str | None:
        """The next line, or None at the end. A piped one that is too long is cut just past the limit."""
        if self._closed:
            return None
        if self._spare is not None:
            line, self._spare = self._spare, None
            return line
        loop = asyncio.get_running_loop()
        if self._waiting is None:
            threading.Thread(target=self._serve, args=(loop,), daemon=True).start()
        self._waiting = loop.create_future()
        self._prompts.put(prompt)
        return await self._waiting

    def put_back(self, line: str) -> None:
        self._spare = line

    def close(self) -> None:
        self._deliver(None)

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        for prompt in iter(self._prompts.get, None):
            self._fetch(loop, prompt)

    def _fetch(self, loop: asyncio.AbstractEventLoop, prompt: str) -> None:
        line = ""
        with suppress(OSError, ValueError, EOFError):  # a terminal that hung up has ended like any other input
            line = input(prompt) + "\n" if self.edits else self._read_line()
        with suppress(RuntimeError):  # the loop has closed meanwhile
            loop.call_soon_threadsafe(self._deliver, line.rstrip("\r\n").lstrip("\ufeff") if line else None)

    def _read_line(self) -> str:
        line = rest = self._stream.readline(MAX_TEXT + 2)
        while len(rest) > MAX_TEXT + 1 and not rest.endswith("\n"):
            rest = self._stream.readline(MAX_TEXT + 2)
        return line

    def _deliver(self, line: str | None) -> None:
        if line is None:
            self._closed = True
            self._prompts.put(None)
        if self._waiting and not self._waiting.done():
            self._waiting.set_result(line)


def _start_line_editing() -> bool:
    """Give `input` its arrow keys and history. Windows has no readline, and its console edits lines by itself."""
    if sys.platform == "win32":
        return False
    try:
        import readline  # noqa: F401
        import termios
    except ImportError:
        return False
    modes = termios.tcgetattr(sys.stdin)

    def restore() -> None:
        with suppress(termios.error):  # the terminal has hung up
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)

    atexit.register(restore)  # a signal leaves the reading thread inside readline, with the echo off
    return True
