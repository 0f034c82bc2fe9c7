"""One person and the real bot on each platform, behind the same few verbs, for the contract suite."""

import asyncio
import os
import random
import re
from contextlib import asynccontextmanager

from adapters.console.adapter import ConsoleAdapter
from adapters.irc.adapter import IrcAdapter
from adapters.typed import parse
from bot.app import Bot
from bot.config.load import Config
from tests.discord_world import discord_world, told
from tests.irc_client import Client
from tests.irc_servers import Miniircd


class Tap:
    """Stands between an adapter and the bot, and keeps each event once the bot has dealt with it."""

    def __init__(self, bot):
        self.signatures, self._handle, self.handled = bot.signatures, bot.handle, asyncio.Queue()
        bot.handle = self.handle

    async def handle(self, adapter, event):
        await self._handle(adapter, event)
        self.handled.put_nowait(event)

    async def next(self, kind, seconds=20):
        async with asyncio.timeout(seconds):
            while not isinstance(event := await self.handled.get(), kind):
                pass
        return event


@asynccontextmanager
async def running(adapter, data, config):
    """The test fails here if closing an adapter, even twice, does not end its run."""
    bot = await Bot.open(data, config, rng=random.Random(1))
    tap, task = Tap(bot), asyncio.create_task(adapter.run(bot))
    try:
        yield tap
    finally:
        await adapter.close()
        await adapter.close()
        await asyncio.wait_for(task, 20)
        await bot.close()


class Console:
    encoding = "utf-8"

    @classmethod
    @asynccontextmanager
    async def open(cls, folder):
        self, (read, write) = cls(), os.pipe()
        self._screen = asyncio.Queue()
        with os.fdopen(read, encoding="utf-8") as stdin, os.fdopen(write, "wb", buffering=0) as self._keyboard:
            self.adapter = ConsoleAdapter(stdin, self, self)
            async with running(self.adapter, folder, Config()) as self.tap:
                yield self

    def write(self, text):
        for line in text.split("\n")[:-1]:
            self._screen.put_nowait(line)

    def flush(self):
        pass

    async def address(self, text):
        self._keyboard.write(f"{text}\n".encode())

    async def sees(self):
        return await asyncio.wait_for(self._screen.get(), 20)

    async def command(self, line):
        await self.address(f"/{line}")
        return await self.sees()

    async def agree(self):
        await self.address("y")
        return await self.sees()


class Irc:
    @classmethod
    @asynccontextmanager
    async def open(cls, folder):
        self = cls()
        with Miniircd(folder) as server:
            self._client = await Client.connect(server, "ana", "#lab")
            settings = server.settings(admins=("ana!ana@127.0.0.1",))
            self.adapter = IrcAdapter(settings, {})
            async with running(self.adapter, folder / "data", Config(irc=(settings,))) as self.tap:
                await self._client.sees_join()
                yield self
            await self._client.quit()

    async def address(self, text):
        self._client.say(f"mynah: {text}")

    async def sees(self):
        return (await self._client.expect(r"^:mynah!\S+ (?:PRIVMSG|NOTICE) \S+ :?(.*)"))[1]

    async def command(self, line):
        self._client.say(f"!mynah {line}")
        self._asked = await self.sees()
        return self._asked

    async def agree(self):
        self._client.say(re.search(r"confirm \d+", self._asked)[0])
        return await self.sees()


class Discord:
    @classmethod
    @asynccontextmanager
    async def open(cls, folder):
        self = cls()
        async with discord_world(folder) as world:
            # The client holds on to the listener's `handle`, so the tap goes in before the next one is made.
            make = world.new_client

            async def tapped():
                await make()
                self.tap = Tap(world.listener)
                return world.adapter.attach(world.listener)

            world.new_client = tapped
            await world.restart()
            await world.listen()
            self._world, self.adapter = world, world.adapter
            yield self

    async def address(self, text):
        await self._world.admin.send(self._world.general, f"{self._world.me.mention} {text}")

    async def sees(self):
        await self._world.env.settle()
        last = self._world.general.last_message
        assert last.author.id == self._world.me.id
        return last.content

    async def command(self, line):
        name, options = parse(line, self.tap.signatures, "/", None)
        self._asked = await self._world.command(self._world.admin, name, **options)
        return told(self._asked)

    async def agree(self):
        return told(await self._world.confirm(self._world.admin, self._asked))
