"""What the benchmarks of speed and size share: corpora, measured processes, and a bot on a platform that only listens.

Memory is read from /proc, so they run on Linux.
"""

import asyncio
import json
import os
import resource
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from msgspec.structs import replace

from adapters.contract import Called, Heard, Person, Role, Room
from adapters.discord.platform import DISCORD
from adapters.discord.settings import DiscordSettings
from adapters.importers import find_sources
from adapters.typed import parse
from bot.app import Bot
from bot.config.load import Config
from bot.state.rate_limits import Limits, Rate
from brain import jsonl
from brain.message import Message

ROOT = Path(__file__).parents[1]
MYNAH = (sys.executable, "-m", "bot.cli")
CORPUS = click.Path(exists=True, dir_okay=False, path_type=Path)
ADMIN = Person("1", "admin", Role.ADMIN, configured_admin=True)
UNLIMITED = Limits(*[Rate(10**9, 0)] * 5, unnamed_every=10**9, instant_turns=10**9, longest_exchange=10**9)

Command = Sequence[str | Path]


# Corpora


def read(corpus: Path) -> Iterator[Message]:
    for source in find_sources([str(corpus)], read_jsonl=jsonl.load):
        yield from source.messages()


def write(path: Path, messages: Iterable[Message]) -> Path:
    with path.open("wb") as file:
        file.writelines(map(jsonl.dump, messages))
    return path


def prompts_for(corpus: Path, wanted: int) -> list[str]:
    """From NAME.pairs.jsonl beside the corpus, or else spread through the corpus itself. One line each."""
    pairs = corpus.with_name(f"{corpus.name.split('.')[0]}.pairs.jsonl")
    if pairs.exists():
        texts = [json.loads(line)["prompt"] for line in pairs.read_bytes().splitlines()]
    else:
        texts = [message.text[:400] for message in read(corpus)]
        texts = texts[:: max(1, len(texts) // wanted)]
    return [" ".join(text.split()) for text in islice(filter(str.strip, texts), wanted)]


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="mynah-bench-") as folder:
        yield Path(folder)


# Processes


@dataclass
class Usage:
    seconds: float = 0
    cpu: float = 0
    peak: float = 0
    """Megabytes resident in it and its child processes together, mapped files included."""
    anonymous: float = 0
    """The most megabytes seen resident that no file backs."""
    output: str = ""
    answers: list[float] = field(default_factory=list)
    """The seconds that each prompt took. The first counts from the start of the process."""


def environment(data: Path, source: Path = ROOT) -> dict[str, str]:
    unwanted = ("MYNAH_", "PYTHONDONTWRITEBYTECODE")  # an installed program starts from compiled files
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {"MYNAH_DATA": str(data), "PYTHONPATH": str(source), "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}


def run(command: Command, data: Path, prompts: Sequence[str] = (), source: Path = ROOT) -> Usage:
    """Run a process to its end. It is given the prompts one at a time, and answers each with a line."""
    usage, done = Usage(), threading.Event()
    cpu, pipe = _children_cpu(), subprocess.PIPE
    started = asked = time.perf_counter()
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, env=environment(data, source), cwd=data.parent, encoding="utf-8"
    ) as child:

        def watch() -> None:
            while not done.wait(0.005):
                _note_memory(child.pid, usage)

        threading.Thread(target=watch, daemon=True).start()
        try:
            for prompt in prompts:
                print(prompt, file=child.stdin, flush=True)
                child.stdout.readline()
                usage.answers.append(time.perf_counter() - asked)
                asked = time.perf_counter()
            _note_memory(child.pid, usage)
            usage.output, _ = child.communicate()
        finally:
            done.set()
    usage.seconds, usage.cpu = time.perf_counter() - started, _children_cpu() - cpu
    if child.returncode:
        raise click.ClickException(f"{' '.join(map(str, command))} ended with status {child.returncode}.")
    return usage


def call(function: Callable[..., Awaitable[Any]], data: Path, *arguments: object) -> Usage:
    """Run a benchmark's coroutine in a fresh process. It gets the data folder and the arguments, as strings."""
    return run([sys.executable, *calling(function), *map(str, (data, *arguments))], data)


def calling(function: Callable[..., Awaitable[Any]]) -> Command:
    """The arguments with which Python runs a benchmark's coroutine."""
    module = Path(function.__code__.co_filename).stem
    found = f"from benchmarks.{module} import {function.__name__} as f"
    return ["-c", f"import asyncio, sys; {found}; asyncio.run(f(*sys.argv[1:]))"]


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _note_memory(process: int, usage: Usage) -> None:
    with suppress(OSError, KeyError):  # it has ended
        family = [_resident(each) for each in _family(process)]
        usage.peak = max(usage.peak, family[0]["VmHWM"], sum(each["VmRSS"] for each in family))
        usage.anonymous = max(usage.anonymous, family[0]["RssAnon"])


def _family(process: int) -> Iterator[int]:
    yield process
    for path in Path(f"/proc/{process}/task").glob("*/children"):
        for child in path.read_text().split():
            yield from _family(int(child))


def _resident(process: int) -> dict[str, float]:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return {name: int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmHWM", "VmRSS", "RssAnon")}


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


# Figures


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, for docs/performance.md."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


async def delays(ask: Callable[[str], Awaitable[object]], prompts: Sequence[str], job: Awaitable[object]) -> str:
    """Ask without a pause while a job runs, and say how much longer the replies took than they do alone."""

    async def timed(prompt: str) -> float:
        started = time.perf_counter()
        await ask(prompt)
        await asyncio.sleep(0)  # a stall of the event loop between two replies counts too
        return time.perf_counter() - started

    alone = {prompt: median([await timed(prompt) for _ in range(3)]) for prompt in prompts}
    started, task, extra = time.perf_counter(), asyncio.ensure_future(job), []
    for prompt in cycle(prompts):
        extra.append(1000 * (await timed(prompt) - alone[prompt]))
        if task.done():
            break
    await task
    return (
        f"{time.perf_counter() - started:.1f} s, beside {len(extra):,} replies that were held up by "
        f"{max(0, median(extra)):.0f} ms at the median and {max(extra):.0f} ms at most"
    )


# The bot


class Stage:
    """Both the Adapter and the Responder. Server n has one channel, and the brain `discord-n`."""

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.replies = 0
        self.told = ""
        self._ids = map(str, count(10**18))
        self._agreed: list[Callable[[Any], Awaitable[None]]] = []

    @staticmethod
    def room(server: int) -> Room:
        return Room(DISCORD, str(server), str(10**6 + server))

    def posted(self, server: int, message: Message) -> Message:
        room = self.room(server)
        where = {"channel": room.channel, "server": room.server, "discord": True}
        return replace(message, id=next(self._ids), time=time.time(), **where)

    async def hear(self, server: int, message: Message) -> None:
        await self.bot.handle(self, Heard(self.room(server), self.posted(server, message)))

    async def ask(self, server: int, prompt: str) -> None:
        await self.bot.handle(self, Heard(self.room(server), self.posted(server, Message(prompt, author="2")), True))

    async def command(self, server: int, line: str) -> str:
        """Run a chat command, agree to whatever it asks, and return the last that it said."""
        name, arguments = parse(line, self.bot.signatures, "/", lambda name: Person(name, name))
        await self.bot.handle(self, Called(self.room(server), ADMIN, name, arguments, self))
        while self._agreed:
            await self._agreed.pop()(self)
        return self.told

    async def send(self, room: Room, text: str, answering: Message | None = None, prompt: str = "") -> str:
        self.replies += 1
        return next(self._ids)

    def typing(self, room: Room) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def answer(self, text: str) -> str:
        self.told = text
        return next(self._ids)

    whisper = progress = answer

    async def confirm(self, question: str, action: Callable[[Any], Awaitable[None]]) -> None:
        self._agreed.append(action)


@asynccontextmanager
async def staged(data: Path, **settings: Any) -> AsyncIterator[Stage]:
    """The real bot, with no limit on how often it answers."""
    bot = await Bot.open(data, Config(**{"discord": DiscordSettings()} | settings), limits=UNLIMITED)
    try:
        yield Stage(bot)
    finally:
        await bot.close()
