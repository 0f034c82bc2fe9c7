"""Carry lines between a socket and a session."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from adapters.irc.line import Dropped, Line
from adapters.irc.link import Link
from adapters.irc.roster import User
from adapters.irc.session import Session

log = logging.getLogger(__name__)

LINES_PER_TURN = 20
"""Lines read before the rest of the program gets a turn."""


class Connection:
    """Runs one Session over a socket."""

    def __init__(self, session: Session, clock: Callable[[], float]) -> None:
        self.session = session
        self._clock = clock
        self._news = asyncio.Event()
        self.wake = self._news.set
        self.link = Link(session.login.opening(), self.wake)

    async def open(self) -> None:
        await self.link.open(self.session.settings, self.session.nick.first_choice)

    async def turn(self, hear: Callable[[Line, User], None], room_for: int = LINES_PER_TURN) -> None:
        """Wait for something to do, read up to `room_for` lines and send what is due. Raises Dropped at the end."""
        link, session = self.link, self.session
        if link.backlog and room_for > 0:
            await asyncio.sleep(0)
        else:
            with suppress(TimeoutError):
                async with asyncio.timeout(session.outbox.pause or 1.0):
                    await self._news.wait()
        self._news.clear()
        for _ in range(min(room_for, LINES_PER_TURN, len(link.backlog))):
            if line := link.take():
                self._receive(line, hear)
        if not link.ended.is_set():
            link.send(session.due(time.monotonic(), caught_up=not link.backlog))
            return
        session.outbox.drop()
        if not link.backlog:
            hint = "" if session.ready else " Check `port` and `tls`, and whether it needs a password."
            raise Dropped(f"the server closed the connection.{hint}")

    def _receive(self, line: Line, hear: Callable[[Line, User], None]) -> None:
        try:
            if sender := self.session.receive(line, time.monotonic(), self._clock()):
                hear(line, sender)
        except Dropped:
            raise
        except Exception:
            log.exception("%s: skipped a line", self.session.settings.host)
