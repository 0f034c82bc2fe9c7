"""The socket: the irc package's asyncio connection, made to survive whatever arrives."""

import asyncio
import logging
import re
import socket
import ssl
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from irc.client_aio import AioConnection, AioReactor
from irc.connection import AioFactory
from jaraco.stream.buffer import LenientDecodingLineBuffer, LineBuffer

from adapters.irc.line import Dropped, Line, Refused
from adapters.irc.settings import IrcSettings
from adapters.irc.tls import tls_context

log = logging.getLogger(__name__)

MAX_LINE = 16_384
"""Bytes in a line from the server: about twice the 8,703 that IRCv3 allows with tags."""
BACKLOG = 2000
"""Unread lines at which reading stops, so that the server holds the rest."""
CONNECT_PATIENCE = 15.0
GOODBYE = "Goodbye"
REAL_NAME = "Mynah, a bot that learns from chat: !mynah privacy"

_CUT_CHARACTER = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})?(?:\[CUT\])?$")
_UNSENDABLE = re.compile(r"[\r\n\0]")


class _WholeCharacters(LineBuffer):  # type: ignore[misc]
    """Servers cut a full line at a byte (ngIRCd adds `[CUT]`). Half a character would turn all of it into Latin-1."""

    def lines(self) -> Iterator[bytes]:
        for line in super().lines():
            if len(line) <= MAX_LINE:
                yield _CUT_CHARACTER.sub(b"", line) if len(line) >= 510 else line


class _Buffer(LenientDecodingLineBuffer, _WholeCharacters):  # type: ignore[misc]
    """Decodes the lines of `_WholeCharacters`."""


class Link(AioConnection):  # type: ignore[misc]
    """One connection, read at the caller's pace. The methods that it overrides would log passwords and messages."""

    buffer_class = _Buffer

    def __init__(self, opening: list[str], wake: Callable[[], None]) -> None:
        """`opening` is sent ahead of NICK and USER. `wake` is called when there is news."""
        super().__init__(AioReactor(on_connect=lambda *_: self.send(opening), loop=asyncio.get_running_loop()))
        self.backlog: deque[str] = deque()
        self.ended = asyncio.Event()
        self._wake = wake
        self._parsed: Line | None = None

    async def open(self, settings: IrcSettings, nick: str) -> None:
        port = settings.port or (6697 if settings.tls else 6667)
        factory = AioFactory(ssl=await asyncio.to_thread(tls_context, settings) if settings.tls else None)
        try:
            async with asyncio.timeout(CONNECT_PATIENCE):
                await self.connect(settings.host, port, nick, None, "mynah", REAL_NAME, factory)
        except ssl.SSLCertVerificationError as error:
            raise Refused(
                f"its TLS certificate is not trusted ({error.verify_message}). "
                "Check `host`; for a private certificate authority, set `ca_file`."
            ) from error
        except (ssl.SSLError, ConnectionResetError, ConnectionAbortedError) as error:
            raise Dropped(
                f"the TLS handshake on port {port} failed. Check `port`: usually 6697 for TLS, 6667 for plain text."
            ) from error
        except (socket.gaierror, UnicodeError) as error:
            raise Dropped("that name cannot be found. Check `host`, and this machine's DNS.") from error
        except OSError as error:
            raise Dropped(f"nothing answers on port {port}. Check `host`, `port`, `tls` and any firewall.") from error

    def take(self) -> Line | None:
        """The oldest unread line, or None if it made no sense."""
        self._parsed = None
        # The library also raises on odd ISUPPORT tokens. Nothing that it can choke on is worth the connection.
        with suppress(Exception):
            self._process_line(self.backlog.popleft())
        if not self.backlog and not self.transport.is_closing():
            self.transport.resume_reading()
        return self._parsed

    def send(self, lines: list[str]) -> None:
        for line in lines:
            self.send_raw(line)

    async def leave(self) -> None:
        if self.connected:
            self.quit(GOODBYE)
            with suppress(TimeoutError):
                await asyncio.wait_for(self.ended.wait(), 0.5)

    def abort(self) -> None:
        if self.connected:
            self.transport.abort()

    # The rest overrides the library.

    def process_data(self, new_data: bytes) -> None:
        self.buffer.feed(new_data)
        self.backlog.extend(self.buffer)
        self.buffer.buffer = self.buffer.buffer[: MAX_LINE + 2]  # still too long when it ends, so it is dropped then
        if len(self.backlog) >= BACKLOG and self.connected:
            self.transport.pause_reading()
        self._wake()

    def send_raw(self, string: str) -> None:
        data = string.encode(errors="replace")
        if len(data) > 510 or _UNSENDABLE.search(string):
            log.warning("Held back a line that IRC cannot carry")
        elif not self.transport.is_closing():
            self.transport.write(data + b"\r\n")

    def disconnect(self, message: str = "") -> None:
        self.ended.set()
        self._wake()

    def _handle_other(self, arguments: list[str], command: str, source: str | None, tags: Any) -> None:
        # Taken before the library decodes CTCP, which makes several messages of one, and line ends of `\x10r`.
        values = {tag["key"]: tag["value"] or "" for tag in tags or ()}
        self._parsed = Line(str(command), arguments, str(source or ""), values)

    _handle_message = _handle_other
