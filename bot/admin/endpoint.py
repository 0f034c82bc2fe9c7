"""The running bot's end of the connection from the shell."""

import asyncio
import hmac
import inspect
import logging
import os
import secrets
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from bot.admin.protocol import LOOPBACK, VERSION, Address, Answer, Call, Page, address_path, receive, send, socket_path
from brain.message import Message, MynahError
from brain.storage.folder import file_errors, make_private

log = logging.getLogger(__name__)

Method = Callable[..., Awaitable[object]]
_GREETING_SECONDS = 5
_MEND_SECONDS = 1


@asynccontextmanager
async def listening(data: Path, methods: Iterable[Method]) -> AsyncIterator[None]:
    """Let the data folder's owner call these, by name, until the block ends. Call it with the bot's lock held.

    A parameter called `messages` is fed by the shell, page by page.
    """
    endpoint = _Endpoint({method.__name__: method for method in methods})
    server = await _publish(data, endpoint)

    async def mend() -> None:
        """A folder that holds only caches may be deleted under a running bot."""
        nonlocal server
        while True:
            await asyncio.sleep(_MEND_SECONDS)
            with suppress(MynahError, OSError):
                if not address_path(data).exists():
                    server.close()
                    server = await _publish(data, endpoint)

    mending = asyncio.create_task(mend())
    try:
        yield
    finally:
        mending.cancel()
        server.close()
        with suppress(OSError):
            _remove_files(data)
        await endpoint.close()


async def _publish(data: Path, endpoint: "_Endpoint") -> asyncio.Server:
    path = address_path(data)
    make_private(path.parent)
    with file_errors(path.parent):
        path.parent.chmod(0o700)
        _remove_files(data)
        server, port = await _listen(data, endpoint.accept)
    try:
        with file_errors(path), open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(msgspec.json.encode(Address(VERSION, port, endpoint.shell_secret, endpoint.bot_secret)))
    except BaseException:
        server.close()
        raise
    return server


async def _listen(
    data: Path, accept: Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]
) -> tuple[asyncio.Server, int | None]:
    if sys.platform != "win32":
        with suppress(OSError):  # the path is over about 100 bytes, or the volume holds no sockets
            server = await asyncio.start_unix_server(accept, socket_path(data))
            socket_path(data).chmod(0o600)
            return server, None
    server = await asyncio.start_server(accept, LOOPBACK, 0)
    return server, server.sockets[0].getsockname()[1]


def _remove_files(data: Path) -> None:
    for path in (address_path(data), socket_path(data)):
        path.unlink(missing_ok=True)


class _Endpoint:
    """Carries out one call for each connection. A call that has begun is finished even if its shell goes away."""

    def __init__(self, methods: dict[str, Method]) -> None:
        self.shell_secret, self.bot_secret = secrets.token_hex(32), secrets.token_hex(32)
        self._methods = methods
        self._tasks: set[asyncio.Task[None]] = set()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._converse(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, ValueError):
            proof = await asyncio.wait_for(reader.readexactly(len(self.shell_secret)), _GREETING_SECONDS)
            if hmac.compare_digest(proof, self.shell_secret.encode()):
                writer.write(self.bot_secret.encode())
                call = msgspec.convert(await receive(reader), Call)
                await send(writer, await self._answer(call, _pages(reader, writer)))

    async def _answer(self, call: Call, pages: AsyncIterator[list[Message]]) -> Answer:
        try:
            method = self._methods[call.method]
            parameters = inspect.signature(method).parameters
            arguments = [
                msgspec.convert(value, parameter.annotation)
                for value, parameter in zip(call.arguments, parameters.values(), strict=False)
            ]
            streams: list[Any] = [pages] if "messages" in parameters else []
            return Answer(await method(*arguments, *streams))
        except MynahError as error:
            return Answer(error=str(error))
        except Exception as error:
            log.exception("A shell command failed.")
            return Answer(error=f"The running bot hit a bug ({type(error).__name__}). Report what its log says.")


async def _pages(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> AsyncIterator[list[Message]]:
    """If the shell is interrupted the pages just end, so that what was learned is kept, as without a bot."""
    with suppress(OSError, EOFError):
        await send(writer, Answer(more=True))
        while (page := msgspec.convert(await receive(reader), Page)).messages:
            await send(writer, Answer(more=True))  # the shell reads on while this page is learned
            yield page.messages
        if page.failed:
            raise MynahError("The shell could not read its file.")
