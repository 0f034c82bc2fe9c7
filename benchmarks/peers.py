"""Runs Mynah beside cobe and markovify on one corpus, prints the ratios, and draws them.

    python -m benchmarks.peers CORPUS

Each system runs in its own process, and the peers in an environment of their own, which the first run installs.
cobe is slow, so its replies and everyone's live learning are measured on samples.
"""

import math
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import (
    CORPUS,
    MYNAH,
    ROOT,
    Command,
    call,
    megabytes,
    percentile,
    prompts_for,
    read,
    run,
    scratch,
    table,
    write,
)
from brain.brain import Brain
from brain.message import Message

PEERS = ("cobe==3.0.1", "markovify==0.9.4")
LIVE = 5000
"""The last messages of the corpus are kept out of the import, and learned one at a time."""
PROMPTS = 500
COBE_PROMPTS = 40
STARTS = 3
_NICK = re.compile(r"^[^\s:]{1,32}: ")


@dataclass(frozen=True)
class Result:
    measure: str
    unit: str
    mynah: float
    peer_name: str
    peer: float

    @property
    def ratio(self) -> float:
        """How many times better Mynah is."""
        return self.mynah / self.peer if self.unit == "a second" else self.peer / self.mynah

    def row(self) -> list[str]:
        mynah, peer = (f"{value:,.{0 if value >= 100 else 1}f}" for value in (self.mynah, self.peer))
        return [f"{self.measure} ({self.unit})", mynah, f"{peer} {self.peer_name}", f"{self.ratio:.1f}x"]


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
@click.option("--peers", type=click.Path(path_type=Path), default=ROOT / ".venv-peers", help="The peers' environment.")
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="By default build/CORPUS.svg.")
def main(corpus: Path, peers: Path, chart: Path | None) -> None:
    name = corpus.name.split(".")[0]
    peer = [install(peers.absolute()), "-I", Path(__file__).with_name("peer.py")]
    with scratch() as folder:
        results = measure(list(read(corpus)), prompts_for(corpus, PROMPTS), peer, folder)
    table(["Measure", "Mynah", "Peer", "Better by"], (result.row() for result in results))
    chart = chart or ROOT / "build" / f"{name}.svg"
    chart.parent.mkdir(parents=True, exist_ok=True)
    chart.write_text(draw(name, results), "utf-8")
    print(f"The chart is {chart}")


def install(environment: Path) -> Path:
    python, done = environment / "bin" / "python", environment / "installed"
    if not done.exists():
        click.echo(f"Installing {' and '.join(PEERS)} into {environment}. This happens once.", err=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
        done.touch()
    return python


def measure(messages: list[Message], prompts: list[str], peer: Command, folder: Path) -> list[Result]:
    cut = len(messages) - min(LIVE, len(messages) // 5)
    if cut == len(messages):
        raise click.ClickException("That corpus has too few messages to measure.")
    data, cobe, markovify = folder / "mynah", folder / "cobe.brain", folder / "markovify.json"
    bulk, live = write(folder / "bulk.jsonl", messages[:cut]), write(folder / "live.jsonl", messages[cut:])
    bulk_lines, live_lines = _plain(folder / "bulk.txt", messages[:cut]), _plain(folder / "live.txt", messages[cut:])
    print(
        f"{cut:,} messages are imported, and {len(messages) - cut:,} more are learned live. "
        f"Mynah answers {len(prompts)} prompts, and cobe the first {len(prompts[:COBE_PROMPTS])}.",
        flush=True,
    )

    imported = run([*MYNAH, "import", bulk], data)
    cobe_imported = run([*peer, "cobe_import", cobe, bulk_lines], data)
    run([*peer, "markovify_import", markovify, bulk_lines], data)
    disk, cobe_disk = megabytes(data), cobe.stat().st_size / 1e6

    replying, markovify_replying = [*MYNAH, "reply"], [*peer, "markovify_reply", markovify]
    replied, markovify_replied = (run(each, data, ["hello", *prompts]) for each in (replying, markovify_replying))
    cobe_replied = run([*peer, "cobe_reply", cobe], data, ["hello", *prompts[:COBE_PROMPTS]])
    times, cobe_times = ([1000 * each for each in usage.answers[1:]] for usage in (replied, cobe_replied))
    start, markovify_start = (
        1000 * median(run(each, data, prompts[:1]).answers[0] for _ in range(STARTS))
        for each in (replying, markovify_replying)
    )

    cobe_live = float(run([*peer, "cobe_live", cobe, live_lines], data).output)
    queued, flushed = map(float, call(learn_live, data, live).output.split())
    return [
        Result("Bulk import", "a second", cut / imported.seconds, "cobe", cut / cobe_imported.seconds),
        Result("Bulk import, by CPU time", "a second", cut / imported.cpu, "cobe", cut / cobe_imported.cpu),
        Result("Live learning", "a second", queued, "cobe", cobe_live),
        Result("Live learning, flushing each message", "a second", flushed, "cobe", cobe_live),
        Result("Reply, median", "ms", median(times), "cobe", median(cobe_times)),
        Result("Reply, 99th percentile", "ms", percentile(times, 99), "cobe", percentile(cobe_times, 99)),
        Result("Peak memory while replying", "MB", replied.peak, "markovify", markovify_replied.peak),
        Result("Brain on disk", "MB", disk, "cobe", cobe_disk),
        Result("Start to first reply", "ms", start, "markovify", markovify_start),
    ]


async def learn_live(data: str, path: str) -> None:
    """Print messages a second: as the bot learns, up to the end of the last flush; then with a flush after each."""
    messages = list(read(Path(path)))
    cut = len(messages) * 4 // 5
    async with await Brain.open(Path(data)) as brain:
        for part, flushing in ((messages[:cut], False), (messages[cut:], True)):
            started = time.perf_counter()
            for message in part:
                await brain.learn(message)
                if flushing:
                    await brain.flush()
            await brain.flush()
            print(len(part) / (time.perf_counter() - started))


def _plain(path: Path, messages: list[Message]) -> Path:
    """The peers get bare text, with any leading `nick:` already taken off."""
    path.write_text("\n".join(_NICK.sub("", " ".join(message.text.split())) for message in messages), "utf-8")
    return path


def draw(name: str, results: list[Result]) -> str:
    """A bar for each ratio, on a log scale."""
    left, width, step, height = 290, 360, 30, 70 + 30 * len(results)
    most = max(100, *(result.ratio for result in results))

    def across(ratio: float) -> float:
        return round(width * math.log(max(ratio, 1), most), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">How many times better Mynah is on {escape(name)}</text>',
        f'<text x="{left}" y="{height - 12}" fill="#555">Log scale from 1x.</text>',
    ]
    for place, result in enumerate(results):
        top, bar = 40 + step * place, across(result.ratio)
        colour = "#2a7f62" if result.ratio >= 1 else "#c0392b"
        parts += [
            f'<text x="{left - 10}" y="{top + 15}" text-anchor="end">{result.measure} ({result.peer_name})</text>',
            f'<rect x="{left}" y="{top}" width="{bar}" height="20" fill="{colour}"/>',
            f'<text x="{left + bar + 8:.1f}" y="{top + 15}">{result.ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    main()
