"""A scripted person on IRC. It shares no code with the adapter, so it sees what a real client would."""

import asyncio
import re
from contextlib import AsyncExitStack, suppress

import pytest

from tests.irc_servers import HOST

PATIENCE = 20
PASSWORD = "correct-horse"


class Client:
    def __init__(self, nick, reader, writer):
        self.nick = nick
        self.lines = []
        """Every line received, as bytes without the line end."""
        self._unread = asyncio.Queue()
        self._writer = writer
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def connect(cls, server, nick, *channels, user=None):
        client = cls(nick, *await asyncio.open_connection(HOST, server.port))
        client.send(f"NICK {nick}", f"USER {user or nick} 0 * :test")
        await client.expect(r" (376|422) ")
        for channel in channels:
            await client.join(channel)
        return client

    async def _read(self, reader):
        with suppress(ConnectionError):
            while line := (await reader.readline()).removesuffix(b"\r\n"):
                if line.startswith(b"PING"):
                    self.send(b"PONG" + line[4:])
                self.lines.append(line)
                self._unread.put_nowait(line.decode(errors="replace"))

    def send(self, *lines):
        self._writer.write(b"".join((line if isinstance(line, bytes) else line.encode()) + b"\r\n" for line in lines))

    def say(self, text, to="#lab"):
        self.send(f"PRIVMSG {to} :{text}")

    async def expect(self, pattern, seconds=PATIENCE):
        """Skip to the next line that holds the pattern, and return the match."""
        try:
            async with asyncio.timeout(seconds):
                while not (match := re.search(pattern, await self._unread.get())):
                    pass
        except TimeoutError:
            raise AssertionError(f"{self.nick} never saw {pattern!r}. The last lines: {self.lines[-8:]}") from None
        return match

    async def reply(self, sender="mynah"):
        """The text of the sender's next message."""
        return (await self.expect(rf"^:{sender}!\S+ PRIVMSG \S+ :?(.*)"))[1]

    async def notice(self, holding="", sender="mynah"):
        """The text of the sender's next private notice that holds this pattern."""
        return (await self.expect(rf"^:{sender}!\S+ NOTICE [^#]\S* :?(.*(?:{holding}).*)"))[1]

    async def join(self, channel):
        self.send(f"JOIN {channel}")
        await self.expect(r" 366 ")

    async def sees_join(self, nick="mynah", channel="#lab"):
        await self.expect(rf"(?i)^:{nick}!\S+ JOIN :?{re.escape(channel)}")

    async def rename(self, nick):
        self.send(f"NICK {nick}")
        await self.expect(rf"^:{re.escape(self.nick)}!\S+ NICK ")
        self.nick = nick

    async def sync(self):
        """Wait until the server has dealt with all that was sent, and skip what has been received."""
        self.send("PING :sync")
        await self.expect(r"PONG .*sync")

    async def register(self):
        """Make a services account named after the nick, with PASSWORD, and log in to it."""
        self.say(f"REGISTER {PASSWORD} test@example.org", to="NickServ")
        await self.expect(r" 900 ")

    async def quit(self):
        """Leave, and wait until the server has let go of the nick."""
        if not self._reading.done():
            self.send("QUIT")
            await asyncio.wait_for(self._reading, PATIENCE)
        self._writer.close()


@pytest.fixture
async def visit():
    """`await visit(server, "ana", "#lab")` connects a client, which leaves when the test ends."""
    async with AsyncExitStack() as stack:

        async def connect(*arguments, **options):
            client = await Client.connect(*arguments, **options)
            stack.push_async_callback(client.quit)
            return client

        yield connect
