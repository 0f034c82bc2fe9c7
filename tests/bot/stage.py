"""The real bot and real brains on a platform that only records, with a clock that the test moves."""

import random
import subprocess
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from itertools import count

import pytest

from adapters.contract import Called, Heard, Person, Role, Room, Surveyed
from adapters.discord.platform import DISCORD
from adapters.discord.settings import DiscordSettings
from adapters.irc.platform import IRC
from adapters.irc.settings import IrcSettings
from adapters.typed import parse
from bot.app import Bot
from bot.config.load import Config
from brain.brain import Brain
from brain.message import Kind, Message, MynahError
from brain.storage.opening import open_storage
from tests.postgres_server import find_programs

GENERAL = Room(DISCORD, "1", "10")
RANDOM = Room(DISCORD, "1", "11")
STAFF = Room(DISCORD, "1", "12", audience="aa")
THREAD = Room(DISCORD, "1", "13", parent="10")
ELSEWHERE = Room(DISCORD, "2", "20")
LAB = Room(IRC, "irc.test", "#lab")
DEN = Room(IRC, "irc.test", "#den")

ANA, BO = Person("101", "ana"), Person("102", "bo")
MOD = Person("103", "moe", Role.MODERATOR)
ADMIN = Person("104", "adele", Role.ADMIN)
OWNER = Person("105", "olga", Role.ADMIN, configured_admin=True)
IRC_ANA, IRC_BO = Person("irc.test/ana!a@home", "Ana"), Person("irc.test/bo!b@work", "bo")

CONFIG = Config(discord=DiscordSettings(), irc=(IrcSettings("irc.test", channels=("#Lab", "#den")),))
SHARED = Config(
    discord=DiscordSettings(brain="lab"), irc=(IrcSettings("irc.test", channels=("#lab", "#den"), brain="lab"),)
)


class Told:
    """A Responder that keeps what it is told."""

    def __init__(self, ids):
        self.answers, self.whispers, self.progressed, self.files, self.question = [], [], [], {}, ""
        self.action = None
        self._ids = ids

    @property
    def text(self):
        return "\n".join([*self.answers, *self.whispers, *self.progressed, self.question])

    async def answer(self, text):
        self.answers.append(text)
        return next(self._ids)

    async def whisper(self, text):
        self.whispers.append(text)

    async def progress(self, text):
        self.progressed.append(text)

    async def give(self, name, content):
        self.files[name] = content

    async def confirm(self, question, action):
        self.question, self.action = question, action

    async def agree(self):
        assert self.action, f"Nothing was asked: {self.text}"
        await self.action(self)
        return self


class Stage:
    """It is also the Adapter. `past` holds each channel's history, as the platform has it."""

    def __init__(self, data, config, url=None, **options):
        self.data, self.config, self.url, self.options = data, config, url, options
        self.storage = None
        self.now = 1_800_000_000.0
        self.sent, self.past, self.known_threads = [], {}, []
        self.ids = map(str, count(1000))
        self.on_page = None

    async def start(self):
        self.storage = self.storage or await open_storage(self.data, self.url)
        options = {"clock": lambda: self.now, "rng": random.Random(1), **self.options}
        self.bot = await Bot.open(self.storage, self.config, **options)

    async def stop(self):
        await self.bot.close()
        await self.storage.close()
        self.storage = None

    async def restart(self):
        await self.bot.close()
        await self.start()

    async def send(self, room, text, answering=None, prompt=""):
        self.sent.append((room, text, answering))
        return next(self.ids)

    def typing(self, room):
        return nullcontext()

    async def history(self, room, *, before=None):
        if self.past.get(room.channel, []) is None:
            raise MynahError("I may not read this channel's history.")
        place = (lambda each: each.time) if isinstance(before, float) else (lambda each: int(each.id))
        older = [each for each in self.past.get(room.channel, []) if before is None or place(each) < float(before)]
        for end in range(len(older), 0, -100):
            yield older[max(0, end - 100) : end]
            if self.on_page:
                await self.on_page()

    async def threads(self, room):
        return [thread for thread in self.known_threads if thread.parent == room.channel]

    async def happen(self, event):
        await self.bot.handle(self, event)

    def post(self, text, who=ANA, room=GENERAL, *, after=3, **fields):
        """A message that the platform has, and the bot has not heard yet."""
        self.now += after
        discord = room.platform.stable_ids
        message = Message(
            text, next(self.ids), room.channel, who.author, self.now,
            name=who.name, server=room.server, parent=room.parent, discord=discord, **fields,
        )  # fmt: skip
        self.past.setdefault(room.channel, []).append(message)
        return message

    async def say(self, text, who=ANA, room=GENERAL, **fields):
        message = self.post(text, who, room, **fields)
        await self.happen(Heard(room, message))
        return message

    async def ask(self, text, who=BO, room=GENERAL, **fields):
        """Address the bot, and return its reply or None."""
        before = len(self.sent)
        await self.happen(Heard(room, self.post(text, who, room, **fields), addressed=True))
        return self.sent[-1][1] if len(self.sent) > before else None

    async def command(self, line, who=ADMIN, room=GENERAL, *, target="", told=None, picked=(), **arguments):
        people = {each.name.lower(): each for each in ((IRC_ANA, IRC_BO) if room.platform == IRC else (ANA, BO))}
        name = line
        if not arguments:
            name, arguments = parse(line, self.bot.signatures, "/", lambda name: people.get(name, Person(name, name)))
        told = told or Told(self.ids)
        await self.happen(Called(room, who, name, arguments, told, target, picked=picked))
        return told

    async def tells(self, line, who=ADMIN, room=GENERAL):
        return (await self.command(line, who, room)).text

    async def confirmed(self, line, who=ADMIN, room=GENERAL):
        return await (await self.command(line, who, room)).agree()

    async def listen(self, *rooms):
        for room in rooms or (GENERAL,):
            await self.command("listen", room=room)

    async def survey(self, *rooms, after_downtime=False):
        await self.happen(Surveyed(rooms[0].server, rooms, after_downtime))

    async def stored(self):
        """What people said, by brain, as it lies on disk after a restart. Empty brains are left out."""
        await self.bot.close()
        found = {}
        for name in self.storage.names():
            async with await Brain.open(self.storage, name, write=False) as brain:
                found[name] = [each.text async for page in brain.messages() for each in page if each.kind != Kind.BOT]
        await self.start()
        return {name: texts for name, texts in found.items() if texts}

    def on_disk(self, word):
        """The files in the data folder that hold a word, and the database if its dump does."""
        files = [path for path in self.data.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]
        dump = [find_programs() / "pg_dump", self.url] if self.url else None
        return files + (["the database"] if dump and word.encode() in subprocess.check_output(dump) else [])


def restricted(room, audience="bb"):
    return replace(room, audience=audience)


@asynccontextmanager
async def staged(data, config=CONFIG, **options):
    stage = Stage(data, config, **options)
    await stage.start()
    try:
        yield stage
    finally:
        await stage.stop()


@pytest.fixture
def stage_url():
    """The stage's database. A folder of tests overrides this to run on both."""


@pytest.fixture
async def stage(tmp_path, caplog, stage_url):
    """The bot listens in GENERAL, LAB and DEN. It contains its own bugs, so the log is checked for them."""
    async with staged(tmp_path / "data", url=stage_url) as stage:
        await stage.listen()
        yield stage
    logged = "\n".join(record.getMessage() for record in caplog.get_records("call"))
    assert 'File "' not in logged, logged


@pytest.fixture
def prompts(monkeypatch):
    """Every prompt that reaches a brain, for tests of the bot's decisions that should not hang on a reply's words."""
    seen, reply = [], Brain.reply

    def noted(brain, prompt):
        seen.append(prompt)
        return reply(brain, prompt)

    monkeypatch.setattr(Brain, "reply", noted)
    return seen
