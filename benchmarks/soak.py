"""Keep the whole bot busy on a real IRC server that is killed and restarted halfway.

    python -m benchmarks.soak CORPUS.jsonl.xz [--seconds 600] [--rate 200] [--channels 20] [--shared]

It needs InspIRCd and the development dependencies. The server and the talkers run in other processes, so the stalls
and the memory are the bot's own. It exits with 1 if a received message is missing or the event loop stalled too long.
"""

import asyncio
import itertools
import multiprocessing
import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from adapters.contract import Adapter, Event, Heard, Signature
from adapters.importers import find_sources
from adapters.irc.adapter import IrcAdapter
from adapters.irc.outbox import STALE
from adapters.irc.text import pieces, plain
from bot.app import Bot
from bot.config.load import Config
from bot.runtime.log_setup import start_logging
from bot.supervisor import keep_tidy
from bot.wiring import serve
from brain import jsonl
from brain.brain import Brain
from brain.message import Kind, Message
from brain.storage.folder import brain_names
from tests.irc_client import Client
from tests.irc_servers import Inspircd

LONGEST_STALL = 0.1
TICK = 0.005
ASK_EVERY = 401
"""One message in so many addresses the bot. It is prime, so that every channel gets its turn."""


def drive(server: Inspircd, corpus: str, channels: Sequence[str], rate: int, total: int) -> Counter[str]:
    """Run the server, and say `total` messages on it. Returns how many were sent, asked and answered."""
    messages = (each for source in find_sources([corpus], read_jsonl=jsonl.load) for each in source.messages())
    texts = [piece for each in itertools.islice(messages, total) for piece in pieces(plain(each.text), 400)]
    if not texts:
        raise click.ClickException(f"{corpus} holds no message.")
    # Each channel replays its own stretch of the corpus, so that its talk hangs together.
    stretch, width = max(1, len(texts) // len(channels)), len(channels)
    script = ((n, texts[(n % width * stretch + n // width) % len(texts)]) for n in range(total))
    counts: Counter[str] = Counter()
    for part in (total // 2, total - total // 2):
        with server:
            counts += asyncio.run(talk(server, channels, rate, itertools.islice(script, part)))
    return counts


async def talk(server: Inspircd, channels: Sequence[str], rate: int, script: Iterator[tuple[int, str]]) -> Counter[str]:
    seats = list(enumerate([*channels, *channels]))
    talkers = await asyncio.gather(*(Client.connect(server, f"talker{n}", channel) for n, channel in seats))
    watchers = talkers[: len(channels)]
    for watcher in watchers:
        if not any(b" 353 " in line and b"mynah" in line for line in watcher.lines):
            await watcher.expect("^:mynah!.* JOIN ")
    counts: Counter[str] = Counter()
    began = time.monotonic()
    for number, text in script:
        await asyncio.sleep(began + counts["sent"] / rate - time.monotonic())
        asks = number % ASK_EVERY == 0
        talkers[number % len(talkers)].say("mynah: " * asks + text, to=channels[number % len(channels)])
        counts.update(sent=1, asked=int(asks))
    await asyncio.gather(*(talker.sync() for talker in talkers))
    # The last prompts are still on their way to an answer, and the server is killed as soon as this returns.
    deadline = time.monotonic() + STALE + 1
    while True:
        lines = (line for watcher in watchers for line in watcher.lines)
        counts["answered"] = sum(line.startswith(b":mynah!") and b" PRIVMSG " in line for line in lines)
        if counts["answered"] >= counts["asked"] or time.monotonic() > deadline:
            return counts
        await asyncio.sleep(0.2)


class Tap:
    """Stands between the adapter and the bot, and writes what is received to a file, where it takes no memory."""

    def __init__(self, adapter: Adapter, record: BinaryIO) -> None:
        self.received = 0
        self.close = adapter.close
        self._adapter, self._record = adapter, record

    async def run(self, bot: Bot) -> None:
        self.signatures: Sequence[Signature] = bot.signatures
        self._bot = bot
        await self._adapter.run(self)

    async def handle(self, adapter: Adapter, event: Event) -> None:
        if isinstance(event, Heard):
            self.received += 1
            self._record.write(msgspec.json.encode(event.message) + b"\n")
        await self._bot.handle(adapter, event)


def resident_megabytes() -> float:
    """Known on Linux alone."""
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6 if statm.exists() else float("nan")


async def watch(tap: Tap, every: float, done: asyncio.Future[Counter[str]]) -> float:
    """Print a row every so many seconds, and return the longest that a timer was late.

    `busy` is the most CPU time that this process used within one tick. A stall far above it was a wait: for the disk,
    or for a core that other programs held.
    """
    print(f"{'seconds':>8} {'received':>9} {'memory MB':>10} {'CPU %':>6} {'stall ms':>9} {'busy ms':>8}")
    began, worst = time.monotonic(), 0.0
    while not done.done():
        start, cpu, stall, busy = time.monotonic(), time.process_time(), 0.0, 0.0
        while (now := time.monotonic()) < start + every and not done.done():
            used = time.process_time()
            await asyncio.sleep(TICK)
            stall, busy = max(stall, time.monotonic() - now - TICK), max(busy, time.process_time() - used)
        load = (time.process_time() - cpu) / (now - start)
        print(f"{now - began:8.0f} {tap.received:9,} {resident_megabytes():10.1f} {load * 100:6.0f}", end=" ")
        print(f"{stall * 1000:9.1f} {busy * 1000:8.1f}", flush=True)
        worst = max(worst, stall)
    return worst


async def audit(data: Path, record: Path) -> tuple[int, Counter[str]]:
    """How many members' messages are on disk, and how many of those received a brain skips on purpose, by reason."""
    stored = 0
    for name in brain_names(data):
        async with await Brain.open(data, name, write=False) as brain:
            stored += sum([each.kind is Kind.MEMBER async for page in brain.messages() for each in page])
    with record.open("rb") as lines:
        async with await Brain.open(record.parent / "audit") as brain:
            tally = await brain.learn_all((msgspec.json.decode(line, type=Message) for line in lines), dry_run=True)
    return stored, tally.skipped


async def soak(folder: Path, corpus: str, seconds: int, rate: int, channels: tuple[str, ...], shared: bool) -> bool:
    server = Inspircd(folder, services=False)
    settings = server.settings(channels=channels, brain="soak" if shared else None, lines_per_second=1)
    data, record = folder / "data", folder / "received.jsonl"
    with record.open("wb") as file, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        driving = asyncio.wrap_future(pool.submit(drive, server, corpus, channels, rate, seconds * rate))
        bot = await Bot.open(data, Config(irc=(settings,)))
        tap = Tap(IrcAdapter(settings, {}), file)
        serving = asyncio.gather(serve(bot, tap), keep_tidy(bot))
        try:
            stall = await watch(tap, seconds / 10, driving)
        finally:
            serving.cancel()
            await asyncio.wait([serving])
            await bot.close()
    counts = driving.result()
    stored, skipped = await audit(data, record)
    lost = tap.received - skipped.total() - stored
    print(f"sent {counts['sent']:,}, received {tap.received:,}, stored {stored:,}, lost {lost:,}")
    print(f"skipped on purpose: {', '.join(f'{count:,} {why}' for why, count in skipped.most_common()) or 'none'}")
    print(f"asked {counts['asked']:,}, answered {counts['answered']:,}")
    print(f"worst stall {stall * 1000:.1f} ms")
    return stored > 0 and lost == 0 and stall <= LONGEST_STALL


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True))
@click.option("--seconds", default=600, type=click.IntRange(2), help="How long people talk, not counting the restart.")
@click.option("--rate", default=200, type=click.IntRange(1), help="Messages a second, over all channels.")
@click.option("--channels", default=20, type=click.IntRange(1, 99))
@click.option("--shared", is_flag=True, help="One brain for all channels, in place of one each.")
def main(corpus: str, seconds: int, rate: int, channels: int, shared: bool) -> None:
    start_logging("INFO")
    with tempfile.TemporaryDirectory() as folder:
        names = tuple(f"#soak{number}" for number in range(channels))
        raise SystemExit(0 if asyncio.run(soak(Path(folder), corpus, seconds, rate, names, shared)) else 1)


if __name__ == "__main__":
    main()
