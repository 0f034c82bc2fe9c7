"""The adapter contract on IRC: stay connected, hand over what is heard, and speak."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from cachetools import FIFOCache

from adapters.contract import Health, Heard, Listener, Person, Room
from adapters.irc.channel_list import ChannelList, Unsaved
from adapters.irc.commands import Commands
from adapters.irc.connection import Connection
from adapters.irc.doctor import problems
from adapters.irc.hearing import hear
from adapters.irc.line import Dropped, Line, Refused
from adapters.irc.link import GOODBYE
from adapters.irc.login import Passwords
from adapters.irc.people import People
from adapters.irc.platform import IRC
from adapters.irc.roster import User
from adapters.irc.session import Session
from adapters.irc.settings import CHANNEL, IrcSettings
from adapters.irc.text import for_channel
from adapters.irc.tls import tls_context
from adapters.membership import Memberships
from brain.message import Message, MynahError

log = logging.getLogger(__name__)

IN_HAND = 500
"""Events that the bot may be working on at once. Beyond that, lines wait unread."""
TOO_LATE = 30.0
"""Seconds after a message at which a reply to it is dropped."""
STEADY = 60.0
"""Seconds that a connection must last for the wait between tries to start afresh."""
JOIN_PATIENCE = 30.0
_OF_A_CONNECTION = ("host", "port", "tls", "ca_file", "cert_file", "key_file", "nick", "account")
"""The settings that cannot change on an open connection."""


def check(settings: IrcSettings, secrets: Mapping[str, str]) -> None:
    """Raise MynahError if a password or a certificate file is of no use. It reads files, and connects to nothing."""
    Passwords.read(settings, secrets)
    if settings.tls:
        tls_context(settings)


def backoff(failures: int, rng: random.Random) -> float:
    """Seconds to wait: doubling up to five minutes, with jitter so that a network's bots do not all return at once."""
    return min(300.0, 2.0 ** min(failures, 9)) * rng.uniform(0.5, 1.0)


_ACTION = "\x01ACTION {}\x01"


class IrcAdapter:
    """The Adapter for one IRC network: it reconnects, and starts a new Session each time."""

    def __init__(
        self,
        settings: IrcSettings,
        secrets: Mapping[str, str],
        *,
        memberships: Memberships | None = None,
        cut_off: Callable[[], bool] = lambda: False,
        clock: Callable[[], float] = time.time,
        rng: random.Random | None = None,
    ) -> None:
        """`cut_off` says whether another process may have taken over this network."""
        self._cut_off = cut_off
        self._settings, self._secrets = settings, dict(secrets)
        self._clock, self._rng = clock, rng or random.Random()
        self._channels = ChannelList(settings.channels, memberships or Unsaved())
        self._last_error = ""
        self._speakers: FIFOCache[str, Person] = FIFOCache(5000)
        self._connection: Connection | None = None
        self._staying: asyncio.Task[None] | None = None
        self._in_hand: set[asyncio.Task[None]] = set()
        self._has_connected = self._closed = self._nick_enforced = False

    async def run(self, listener: Listener) -> None:
        if self._closed:
            return
        self._staying = asyncio.create_task(self._stay(listener))
        try:
            await self._staying
        except asyncio.CancelledError:
            if not self._closed:
                raise

    async def send(self, room: Room, text: str, answering: Message | None = None, prompt: str = "") -> str | None:
        if answering and answering.time and self._clock() > answering.time + TOO_LATE:
            return None
        return await self._say(room, text, 1, answering.name if answering else "")

    async def act(self, room: Room, text: str, prompt: str = "") -> str | None:
        return await self._say(room, text, 1, frame=_ACTION)

    async def react(self, room: Room, emoji: str, message: Message) -> bool:
        return False

    def typing(self, room: Room) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    def history(self, room: Room, *, before: str | float | None = None) -> AsyncIterator[list[Message]]:
        raise MynahError("IRC has no history to read. Import the channel's log from a shell: mynah import FILE")

    async def threads(self, room: Room) -> list[Room]:
        return []

    async def join(self, channel: str) -> Room:
        if not CHANNEL.fullmatch(channel):
            raise MynahError("That is not a channel's name. Give one such as #lab.")
        if (session := self._session) is None:
            raise MynahError("I am not connected just now.")
        key, known = session.roster.fold(channel), self._channels.knows(channel)
        self._channels.join(channel)
        self._update_channels()
        if not session.joins.is_in(key):
            outcome: asyncio.Queue[str] = asyncio.Queue()
            session.joins.watch(key, outcome.put_nowait)
            try:
                problem = await asyncio.wait_for(outcome.get(), JOIN_PATIENCE)
            except TimeoutError:
                problem = f"got no answer on joining {channel}."
            if problem and not known:  # a slip of the finger is not worth trying for ever
                await self.part(channel)
            if problem:
                raise MynahError(f"I {problem}" + " I will keep trying." * known)
        return Room(IRC, self._settings.host.lower(), key)

    async def part(self, channel: str) -> None:
        if not self._channels.knows(channel):
            raise MynahError(f"That is not one of my channels, which are: {', '.join(self._channels.known) or 'none'}.")
        self._channels.part(channel)
        self._update_channels()

    def health(self) -> Health:
        if (session := self._session) is None:
            return Health(False, last_error=self._last_error)
        joins = session.joins
        return Health(True, tuple(joins.joined), tuple(problems(session)), session.outbox.waiting, self._last_error)

    def fits(self, settings: IrcSettings, secrets: Mapping[str, str]) -> bool:
        """Whether these settings can do without a new connection."""
        if any(getattr(settings, name) != getattr(self._settings, name) for name in _OF_A_CONNECTION):
            return False
        try:
            new, old = Passwords.read(settings, secrets), Passwords.read(self._settings, self._secrets)
        except MynahError:
            return False
        return (new.account, new.server) == (old.account, old.server)

    def reconfigure(self, settings: IrcSettings, secrets: Mapping[str, str]) -> None:
        """Apply settings that fit on the open connection."""
        self._settings, self._secrets = settings, dict(secrets)
        self._channels.configure(settings.channels)
        if connection := self._connection:
            connection.session.reconfigure(settings, Passwords.read(settings, secrets))
            connection.wake()

    async def close(self) -> None:
        """Say goodbye, and give the bot a moment for what has been received."""
        self._closed = True
        if self._staying is None:
            return
        if connection := self._connection:
            connection.session.outbox.drop()
            connection.link.quit(GOODBYE)
            await asyncio.wait([self._staying], timeout=0.5)  # it reads on until the server hangs up
        self._staying.cancel()
        await asyncio.wait([self._staying, *self._in_hand], timeout=0.4)

    @property
    def _session(self) -> Session | None:
        """The session, while it is connected and logged in."""
        connection = self._connection
        return connection.session if connection and connection.session.ready and not self._closed else None

    def _update_channels(self) -> None:
        if self._connection and self._session:
            self._session.joins.update()
            self._connection.wake()

    async def _stay(self, listener: Listener) -> None:
        host, failures = self._settings.host, 0
        while True:
            began = time.monotonic()
            passwords = Passwords.read(self._settings, self._secrets)
            session = Session(
                self._settings, passwords, self._channels, self._rng, began, nick_enforced=self._nick_enforced
            )
            try:
                await self._converse(listener, session)
            except Dropped as error:
                if self._closed:
                    return
                self._last_error = str(error)
                # With an account, logging in afresh may be all that the nick needs.
                self._nick_enforced = session.nick.enforced and not self._settings.account
                # Settings that have worked are not to blame: a lapsed certificate or a ban may be mended tomorrow.
                if isinstance(error, Refused) and not self._has_connected:
                    raise
                failures = 0 if time.monotonic() > began + STEADY else failures
                wait = backoff(failures, self._rng)
                failures += 1
                log.warning("%s: %s Trying again in %.0f s.", host, error, wait)
            await asyncio.sleep(wait)

    async def _converse(self, listener: Listener, session: Session) -> None:
        connection = Connection(session, self._clock)
        people = People(session, self._speakers)
        commands = Commands(session, people, self._say, connection.wake, self._rng, time.monotonic)

        def on_message(line: Line, user: User) -> None:
            event = hear(line, user, session, people, self._new_id(), self._clock(), cut_off=self._cut_off())
            if isinstance(event, Heard):
                self._start(listener.handle(self, event))
            elif event:
                self._start(commands.run(event, listener.signatures, partial(listener.handle, self)))

        await connection.open()
        self._connection = connection
        try:
            # A reload may have come while the socket was opening.
            session.reconfigure(self._settings, Passwords.read(self._settings, self._secrets))
            while not session.ready:
                await connection.turn(on_message)
            self._has_connected = True
            log.info("%s: connected as %s", self._settings.host, session.roster.me.nick)
            logged: list[str] = []
            while True:
                found = problems(session)
                for problem in found:
                    if problem not in logged:
                        log.warning("%s: %s", self._settings.host, problem)
                logged = found
                if self._channels.unsaved:
                    self._channels.unsaved = False
                    self._start(self._channels.store.save())
                await connection.turn(on_message, IN_HAND - len(self._in_hand))
        finally:
            self._connection = None
            session.outbox.drop()
            connection.link.abort()

    def _start(self, work: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(work)
        self._in_hand.add(task)
        task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Task[None]) -> None:
        self._in_hand.discard(task)
        if self._connection and self._connection.link.backlog:
            self._connection.wake()
        if not task.cancelled() and (error := task.exception()):
            log.error("%s: a message or command failed", self._settings.host, exc_info=error)

    async def _say(self, room: Room, text: str, most_lines: int, to: str = "", frame: str = "{}") -> str | None:
        """The one way into a channel. Returns an id once the text is on its way, or None if it was dropped."""
        connection = self._connection
        if connection is None or self._closed or not connection.session.joins.is_in(room.channel):
            return None
        session = connection.session
        others = session.roster.channels[room.channel].present - {session.roster.me.nick.casefold()}
        lines = for_channel(text, others, session.budget(room.channel) - len(frame.format("")), most_lines, to)
        outcomes: asyncio.Queue[bool] = asyncio.Queue()
        for line in lines:
            session.outbox.say(room.channel, frame.format(line), time.monotonic(), outcomes.put_nowait)
        connection.wake()
        return self._new_id() if any([await outcomes.get() for _ in lines]) else None

    def _new_id(self) -> str:
        return f"{self._rng.getrandbits(64):016x}"
