"""An admin's seat before the real bot, in `mynah chat`, on a loopback IRC server and on Discord under simcord."""

import asyncio
import random
import re
from abc import ABC, abstractmethod
from asyncio.subprocess import PIPE, STDOUT
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import click
import simcord

from adapters.console.adapter import PERSON
from adapters.console.platform import CONSOLE
from adapters.contract import Platform
from adapters.discord.adapter import DiscordAdapter
from adapters.discord.platform import DISCORD
from adapters.discord.settings import DiscordSettings
from adapters.irc.adapter import IrcAdapter
from adapters.irc.platform import IRC
from adapters.typed import parse
from benchmarks.harness import MYNAH, UNLIMITED, environment, run
from bot.app import Bot
from bot.config.load import Config
from tests.adapters.platforms import Tap
from tests.discord_world import World, messages
from tests.irc_client import Client
from tests.irc_servers import HOST, Ngircd

PATIENCE = 300  # seconds

Fill = Callable[..., None]
"""Imports the corpus, given the caller's author, the brain, and the fields that place a message in their channel."""


class Seat(ABC):
    """The caller's verbs. Only `sees` and `rest` wait for the bot."""

    platform: Platform
    caller = "me"
    question = ""
    """What shows that the bot asks for confirmation."""

    @abstractmethod
    def say(self, text: str, *, named: bool = True, other: bool = False) -> None:
        """To the bot if `named`. With `other`, another member says it."""

    @abstractmethod
    def command(self, line: str) -> None: ...

    @abstractmethod
    async def agree(self, question: str) -> None: ...

    @abstractmethod
    async def next(self) -> str:
        """The bot's next line."""

    async def sees(self, pattern: str) -> str:
        """The bot's next line that holds the pattern, after agreeing to whatever it asks."""
        line = ""
        try:
            async with asyncio.timeout(PATIENCE):
                while not re.search(pattern, line := await self.next()):
                    if re.search(self.question, line):
                        await self.agree(line)
        except TimeoutError:
            raise click.ClickException(f"The bot never said {pattern!r}. Its last line: {line!r}") from None
        return line

    async def rest(self) -> None:
        """Skip the remainder of an answer, and agree to nothing."""
        self.command("style")
        async with asyncio.timeout(PATIENCE):
            while "Styles:" not in await self.next():
                pass

    async def tells_another(self, question: str) -> str:
        self.say(question, other=True)
        return await self.sees(".")


class Shell(Seat):
    platform, question = CONSOLE, r"\[y/N\]"

    def __init__(self, data: Path, chat: asyncio.subprocess.Process) -> None:
        self._data, self._chat = data, chat

    @classmethod
    @asynccontextmanager
    async def open(cls, data: Path, fill: Fill) -> AsyncIterator[Seat]:
        fill(PERSON.author)
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT}
        chat = await asyncio.create_subprocess_exec(
            *MYNAH, "chat", "--seed", "1", env=environment(data), cwd=data.parent, **pipes
        )
        try:
            yield cls(data, chat)
        finally:
            await chat.communicate(b"/quit\n")

    def say(self, text: str, *, named: bool = True, other: bool = False) -> None:
        if not other:
            self._chat.stdin.write(f"{text}\n".encode())

    def command(self, line: str) -> None:
        self.say(f"/{line}")

    async def agree(self, question: str) -> None:
        self.say("y")

    async def next(self) -> str:
        return (await self._chat.stdout.readuntil()).decode().strip()

    async def tells_another(self, question: str) -> str:
        return run([*MYNAH, "reply", question], self._data).output


class Irc(Seat):
    platform, caller, question = IRC, "ana", r"confirm \d+"

    def __init__(self, ana: Client, bo: Client) -> None:
        self._ana, self._bo = ana, bo

    @classmethod
    @asynccontextmanager
    async def open(cls, data: Path, fill: Fill) -> AsyncIterator[Seat]:
        fill(f"{HOST}/ana!~ana@{HOST}", channel="#lab")
        async with AsyncExitStack() as stack:
            server = stack.enter_context(Ngircd(data.parent))
            ana, bo = [await Client.connect(server, nick, "#lab") for nick in ("ana", "bo")]
            settings = server.settings(brain="default", admins=(f"ana!*@{HOST}",))
            bot = await Bot.open(data, Config(irc=(settings,)), limits=UNLIMITED, rng=random.Random(1))
            running = asyncio.create_task((adapter := IrcAdapter(settings, {})).run(bot))
            for close in (ana.quit, bo.quit, bot.close, lambda: running, adapter.close):
                stack.push_async_callback(close)
            await ana.sees_join()
            yield cls(ana, bo)

    def say(self, text: str, *, named: bool = True, other: bool = False) -> None:
        (self._bo if other else self._ana).say("mynah: " * named + text)

    def command(self, line: str) -> None:
        self._ana.say(f"!mynah {line}")

    async def agree(self, question: str) -> None:
        self._ana.say(re.search(self.question, question)[0])

    async def next(self) -> str:
        return (await self._ana.expect(r"^:mynah!\S+ (?:PRIVMSG|NOTICE) \S+ :?(.*)", PATIENCE))[1]


class Discord(Seat):
    """simcord's own verbs also wait for the bot's timers, so they run aside, and talk goes straight to its backend."""

    platform, question = DISCORD, "^\\[buttons\\]"

    def __init__(self, world: World, tap: Tap) -> None:
        self.world, self.tap = world, tap
        self._said: asyncio.Queue[Any] = asyncio.Queue()
        self._acting: asyncio.Future[Any] = asyncio.ensure_future(asyncio.sleep(0))
        for name in ("commit_message", "edit_message"):  # no event tells of a message that only the caller sees
            setattr(world.backend, name, self._watched(getattr(world.backend, name)))

    @classmethod
    @asynccontextmanager
    async def open(cls, data: Path, fill: Fill) -> AsyncIterator[Seat]:
        settings = DiscordSettings()
        world = World(data, settings, ())
        bot = await Bot.open(data, Config(discord=settings), limits=UNLIMITED, clock=world.now, rng=random.Random(1))
        world.listener, tap = bot, Tap(bot)
        client = DiscordAdapter(settings, "unused").attach(bot)
        async with simcord.run(client, shard_count=1, settle_timeout=PATIENCE) as env, AsyncExitStack() as stack:
            stack.push_async_callback(bot.close)
            await world.populate(env)
            server = str(world.guild.id)
            fill(str(world.admin.id), f"discord-{server}", server=server, channel=str(world.general.id), discord=True)
            await world.listen()
            yield cls(world, tap)

    def say(self, text: str, *, named: bool = True, other: bool = False) -> None:
        world = self.world
        who, mention = world.bo if other else world.admin, f"{world.me.mention} " * named
        world.backend.create_message(world.general.id, who.id, mention + text)

    def command(self, line: str) -> None:
        world, (name, _, rest) = self.world, line.partition(" ")
        if name == "import":
            options = {"file": (rest, (world.data.parent / rest).read_bytes())}
        else:
            people = {"me": world.admin, "bo": world.bo}
            options = {} if name == "setup" else parse(line, self.tap.signatures, "/", people.get)[1]
        self._act(world.command(world.admin, name, **options))

    async def agree(self, question: str) -> None:
        label = "All public channels" if "Where should I" in question else "Confirm"
        asked = await self._acting
        self._act(self.world.admin.click(next(each for each in messages(asked) if each.components), label=label))

    async def next(self) -> str:
        message = self.answer = await self._said.get()
        return "[buttons] " * bool(message.components) + message.content

    async def rest(self) -> None:
        await self._acting
        for queue in (self._said, self.tap.handled):
            while not queue.empty():
                queue.get_nowait()

    def _act(self, verb: Coroutine[Any, Any, Any]) -> None:
        self._acting = asyncio.create_task(verb)
        self._acting.add_done_callback(asyncio.Task.result)  # so that a refusal of simcord's is shown

    def _watched(self, change: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any, **options: Any) -> Any:
            message = change(*arguments, **options)
            if message.author_id == self.world.me.id:
                self._said.put_nowait(message)
            return message

        return watched
