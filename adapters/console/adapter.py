"""The terminal as a chat platform: one room, and one person, who is an admin."""

import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from itertools import count
from typing import TextIO

from adapters.console.keyboard import Lines
from adapters.console.platform import CONSOLE
from adapters.contract import Called, Heard, Listener, Person, Responder, Role, Room
from adapters.terminal import printable
from adapters.typed import parse
from brain.message import MAX_TEXT, Message, MynahError

ROOM = Room(CONSOLE, server="", channel="console")
PERSON = Person("console", "console", Role.ADMIN, configured_admin=True)


class ConsoleAdapter:
    """At a terminal it shows prompts. On a pipe, each line of chat gives exactly one line of output."""

    def __init__(
        self,
        stdin: TextIO,
        stdout: TextIO,
        stderr: TextIO | None = None,
        *,
        name: str = "mynah",
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._interactive = stdin.isatty() and stdout.isatty()
        self._lines = Lines(stdin, interactive=self._interactive)
        self._stdout = stdout
        self._stderr = stderr or sys.stderr
        self._label = f"{printable(name)}> " if self._interactive else ""
        self._clock = clock
        # Counting from the time keeps ids apart from those of earlier conversations.
        self._ids = map(str, count(int(clock() * 1000)))
        self._replied = False

    async def run(self, listener: Listener) -> None:
        try:
            while (line := await self._read("you> " if self._interactive else "", self._stdout)) is not None:
                await self._take(listener, line)
        finally:
            if self._interactive:
                self._write(self._stdout, "\n")

    async def send(self, room: Room, text: str, answering: Message | None = None, prompt: str = "") -> str | None:
        self._replied = True
        self._write(self._stdout, f"{self._label}{printable(text)}\n")
        return next(self._ids)

    async def act(self, room: Room, text: str, prompt: str = "") -> str | None:
        return await self.send(room, f"*{text}*")

    async def react(self, room: Room, emoji: str, message: Message) -> bool:
        return False

    def typing(self, room: Room) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    def history(self, room: Room, *, before: str | float | None = None) -> AsyncIterator[list[Message]]:
        raise MynahError("The terminal keeps no history. To learn from a file, use: mynah import FILE")

    async def threads(self, room: Room) -> list[Room]:
        return []

    async def close(self) -> None:
        self._lines.close()

    # With one person in the room, the adapter is its own Responder.

    async def answer(self, text: str) -> str:
        self._write(self._stdout, "".join(printable(line) + "\n" for line in text.splitlines()))
        return next(self._ids)

    async def whisper(self, text: str) -> None:
        await self.answer(text)

    async def progress(self, text: str) -> None:
        self._write(self._stderr, printable(text) + "\n")

    async def give(self, name: str, content: bytes) -> None:
        await self.answer(content.decode(errors="replace"))

    async def confirm(self, question: str, action: Callable[[Responder], Awaitable[None]]) -> None:
        line = await self._read(f"{printable(question)} [y/N]{' ' if self._interactive else chr(10)}", self._stderr)
        word = (line or "").strip().lower()
        if word in ("y", "yes"):
            await action(self)
            return
        await self.answer("Nothing was changed.")
        if line is not None and word not in ("", "n", "no") and not self._interactive:
            self._lines.put_back(line)  # a script that expected no question loses no line to it

    async def _take(self, listener: Listener, line: str) -> None:
        text = line.strip()
        # A path such as /etc/hosts is chat.
        command = text.startswith("/") and "/" not in text.split()[0][1:]
        self._replied = False
        try:
            if len(line) > MAX_TEXT:
                raise MynahError(f"That line is over {MAX_TEXT:,} characters long. For long text: mynah import FILE")
            if "\0" in line:
                raise MynahError("That line is binary data, not text. To learn from a file: mynah import FILE")
            if text.lower() in ("/quit", "/exit"):
                await self.close()
            elif command:
                name, arguments = parse(text[1:], listener.signatures, "/", _find_person)
                await listener.handle(self, Called(ROOM, PERSON, name, arguments, self))
            elif text:
                message = Message(printable(text), next(self._ids), ROOM.channel, PERSON.author, self._clock())
                await listener.handle(self, Heard(ROOM, message, addressed=True))
                if self._interactive and not self._replied:
                    self._write(self._stderr, "(No reply. /status says whether anything keeps me silent.)\n")
        except MynahError as error:
            self._write(self._stderr, printable(str(error)) + "\n")
        if not (command or self._replied or self._interactive):
            self._write(self._stdout, "\n")

    async def _read(self, prompt: str, stream: TextIO) -> str | None:
        if not self._lines.edits:
            self._write(stream, prompt)
        return await self._lines.next(prompt)

    def _write(self, stream: TextIO, text: str) -> None:
        encoding = stream.encoding or "utf-8"
        try:
            stream.write(text.encode(encoding, "replace").decode(encoding))
            stream.flush()
        except BrokenPipeError:  # as under `mynah chat | head -1`
            self._lines.close()


def _find_person(name: str) -> Person:
    return PERSON if name.lower() in ("me", PERSON.name) else Person(name, name)
