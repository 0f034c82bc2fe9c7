"""What stands on each side of the adapter when a test wants no real bot, or no real server."""

import asyncio
import random
from contextlib import asynccontextmanager

from irc.events import Command

from adapters.contract import Argument, Called, Direct, Heard, Role, Room, Signature
from adapters.irc.channel_list import ChannelList, Unsaved
from adapters.irc.line import Line
from adapters.irc.login import Passwords
from adapters.irc.platform import IRC
from adapters.irc.session import Session
from adapters.irc.settings import IrcSettings
from tests.irc_client import PATIENCE, Client
from tests.irc_servers import HOST

LAB = Room(IRC, HOST, "#lab")


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.02)


class Recorder:
    """A Listener that keeps what it is told."""

    signatures = (
        Signature("say", "", Role.ANYONE, (Argument("topic", "", required=False, kind="text"),), public=True),
        Signature("mydata", "", Role.ANYONE),
        Signature("ignore", "", Role.MODERATOR, (Argument("who", "", kind="person"),)),
        Signature("reset", "", Role.ADMIN),
    )

    def __init__(self):
        self.events = asyncio.Queue()

    async def handle(self, adapter, event):
        if not isinstance(event, Direct):  # left unanswered, it goes on as a command
            self.events.put_nowait(event)

    async def heard(self):
        return await self._next(Heard)

    async def called(self):
        return await self._next(Called)

    async def _next(self, kind):
        event = await asyncio.wait_for(self.events.get(), PATIENCE)
        assert isinstance(event, kind), event
        return event


@asynccontextmanager
async def scripted_server():
    """Yields settings, and a function that accepts the bot's next connection and lets it into #lab with Ana."""
    arrivals, writers = asyncio.Queue(), []
    server = await asyncio.start_server(lambda *streams: arrivals.put_nowait(streams), HOST, 0)

    async def accept(first=":irc.test 001 mynah :hello"):
        reader, writer = await asyncio.wait_for(arrivals.get(), PATIENCE)
        writers.append(writer)
        peer = Client("the server", reader, writer)
        peer.write = writer.write
        await peer.expect("^USER ")
        peer.send(first)
        if " 001 " in first:
            peer.send(":irc.test 422 mynah :no motd")
            await peer.expect("^JOIN #lab")
            peer.send(":mynah!m@h JOIN #lab", ":irc.test 353 mynah = #lab :ana mynah")
        return peer

    try:
        port = server.sockets[0].getsockname()[1]
        yield IrcSettings(HOST, port, tls=False, channels=("#lab",), lines_per_second=1000), accept
    finally:
        server.close()
        for writer in writers:
            writer.close()


class Script:
    """A Session with no socket, and a clock that the test sets."""

    def __init__(self, secrets=None, **settings):
        settings = IrcSettings(**{"host": "irc.test", "channels": ("#lab",)} | settings)
        channels = ChannelList(settings.channels, Unsaved())
        self.session = Session(settings, Passwords.read(settings, secrets or {}), channels, random.Random(0), 0)
        self.roster = self.session.roster
        self.now = 0

    def hear(self, text):
        """Give it a line, and return the sender if that was a live message."""
        tags, source = {}, ""
        if text.startswith("@"):
            listed, text = text[1:].split(" ", 1)
            tags = dict(tag.partition("=")[::2] for tag in listed.split(";"))
        if text.startswith(":"):
            source, text = text[1:].split(" ", 1)
        head, colon, tail = text.partition(" :")
        command, *params = head.split() + [tail] * bool(colon)
        return self.session.receive(Line(str(Command.lookup(command)), params, source, tags), self.now, 0)

    def play(self, *lines, wait=0):
        """Let time pass, give it lines, and return what it sends."""
        self.now += wait
        for line in lines:
            self.hear(line)
        return self.session.due(self.now)

    def enter(self, names="ana", features="NETWORK=Test", nick="mynah"):
        self.play(f"001 {nick} :hello", f"005 {nick} {features} :are supported", f"376 {nick} :end")
        self.play(f":{nick}!m@h JOIN #lab", f"353 {nick} = #lab :{nick} {names}")
        self.play(wait=10)
        return self
