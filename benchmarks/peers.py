"""Runs Mynah beside its release 0.1.0, markovify and cobe on one corpus, prints the ratios, and draws them.

    python -m benchmarks.peers CORPUS

Each system runs in its own process. The others have environments of their own, which the first run installs: 0.1.0 from
this repository's history, with the library versions that it locked. cobe is slow, so it runs once, and its replies and
everyone's live learning are measured on samples. The large brain takes several minutes and 3 GB of disk.
"""

import math
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice
from pathlib import Path
from statistics import median

import click

from benchmarks.growth import endless
from benchmarks.harness import (
    CORPUS,
    ROOT,
    Command,
    Usage,
    calling,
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
RELEASE = "c4d7f64"
LIVE = 5000
"""The last messages of the corpus are kept out of the import, and learned one at a time."""
PROMPTS = 500
COBE_PROMPTS = 40
SMALL = 30_000
_NICK = re.compile(r"^[^\s:]{1,32}: ")

IMPORT, IMPORT_CPU = "Import (messages a second)", "Import, by CPU time (messages a second)"
IMPORT_MEMORY, REPLY_MEMORY = "Peak memory while importing (MB)", "Peak memory while replying (MB)"
DISK, START = "Brain on disk (MB)", "Start to first reply (ms)"
REPLY, SLOW_REPLY = "Reply, median (ms)", "Reply, 99th percentile (ms)"
LEARNING, FLUSHING = "Live learning (messages a second)", "The same, flushing each (messages a second)"

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Inputs:
    """The corpus in two parts, each as JSON Lines with a `.txt` file of bare text beside it."""

    bulk: Path
    live: Path
    imported: int
    prompts: list[str]


@dataclass(frozen=True)
class Version:
    """A version of Mynah."""

    python: str | Path
    source: Path

    def mynah(self, data: Path, *arguments: str | Path, prompts: Sequence[str] = ()) -> Usage:
        return run([self.python, "-m", "bot.cli", *arguments], data, prompts, self.source)


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
@click.option("--peers", type=click.Path(path_type=Path), default=ROOT / ".venv-peers", help="The peers' environment.")
@click.option("--release", type=click.Path(path_type=Path), default=ROOT / ".venv-release", help="That of 0.1.0.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="Each figure is the median of so many; 3 by default.")
@click.option("--large", default=3_000_000, help="Messages in the large brain, or 0 for none; 3,000,000 by default.")
@click.option("--cobe/--no-cobe", default=True, help="Whether to run cobe.")
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="By default build/CORPUS.svg.")
def main(corpus: Path, peers: Path, release: Path, rounds: int, large: int, cobe: bool, chart: Path | None) -> None:
    peer = [install(peers.absolute(), *PEERS), "-I", Path(__file__).with_name("peer.py")]
    versions = {"Mynah": Version(sys.executable, ROOT), "0.1.0": install_release(release.absolute())}
    taken: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def note(system: str, figures: Figures) -> None:
        for measure, value in figures:
            taken[measure][system].append(value)

    with scratch() as folder:
        inputs = prepare(corpus, folder)
        for _ in range(rounds):  # in turns, so that a slow spell of the machine falls on all
            for system, version in versions.items():
                note(system, of_mynah(version, inputs, folder / "data"))
            note("markovify", of_peer("markovify", peer, inputs, folder / "markovify.json", PROMPTS))
        if cobe:
            note("cobe", of_cobe(peer, inputs, folder / "cobe.brain"))
        if large:
            paths = {size: write(folder / f"{size}.jsonl", islice(endless([corpus]), size)) for size in (SMALL, large)}
            for system, version in versions.items():
                note(system, of_growth(version, paths, inputs.prompts, folder / "data"))

    results = {measure: {name: median(values) for name, values in each.items()} for measure, each in taken.items()}
    systems = list(results[IMPORT])
    table(["Measure", *systems], ([each, *(_cell(each, results[each], name) for name in systems)] for each in results))
    print("In brackets: how many times better Mynah is.")
    name = corpus.name.split(".")[0]
    chart = chart or ROOT / "build" / f"{name}.svg"
    chart.parent.mkdir(parents=True, exist_ok=True)
    ratios = {
        f"{measure.partition(' (')[0]} ({system})": _ratio(measure, values, system)
        for measure, values in results.items()
        for system in values
        if system != "Mynah"
    }
    chart.write_text(draw(name, ratios), "utf-8")
    print(f"The chart is {chart}")


def install(environment: Path, *wanted: str | Path) -> Path:
    python, done = environment / "bin" / "python", environment / "installed"
    if not done.exists():
        click.echo(f"Installing {environment}. This happens once.", err=True)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], check=True)
        done.touch()
    return python


def install_release(environment: Path) -> Version:
    source = environment / "source"
    if not (source / "bot").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        subprocess.run(["tar", "-x"], cwd=source, input=archive, check=True)
    return Version(install(environment, "-r", source / "requirements" / "run.txt"), source)


def prepare(corpus: Path, folder: Path) -> Inputs:
    messages = list(read(corpus))
    cut = len(messages) - min(LIVE, len(messages) // 5)
    if cut == len(messages):
        raise click.ClickException("That corpus has too few messages to measure.")
    for name, part in (("bulk", messages[:cut]), ("live", messages[cut:])):
        write(folder / f"{name}.jsonl", part)
        _plain(folder / f"{name}.txt", part)
    prompts = prompts_for(corpus, PROMPTS)
    print(
        f"{cut:,} messages are imported, and {len(messages) - cut:,} more are learned live. "
        f"There are {len(prompts)} prompts, of which cobe gets the first {len(prompts[:COBE_PROMPTS])}.",
        flush=True,
    )
    return Inputs(folder / "bulk.jsonl", folder / "live.jsonl", cut, prompts)


def of_mynah(version: Version, inputs: Inputs, data: Path) -> Figures:
    version.mynah(data, "import", inputs.live, "--dry-run")  # compiles its files, as installing would have
    yield from _importing(version.mynah(data, "import", inputs.bulk), inputs)
    yield DISK, megabytes(data)
    yield from _replying(version.mynah(data, "reply", prompts=["hello", *inputs.prompts]))
    yield "`export` (s)", version.mynah(data, "export").seconds
    yield "`report` (s)", version.mynah(data, "report", data.with_name("report.html")).seconds
    version.mynah(data, "save", "before")
    said = [prompt for prompt in inputs.prompts if not prompt.startswith("/")]
    yield "A turn of `chat`, median (ms)", _median_answer(version.mynah(data, "chat", prompts=["hello", *said]))
    # Each version has this function, for its own Brain.
    rates = run([version.python, *calling(learn_live), data, inputs.live], data, source=version.source).output
    yield from zip((LEARNING, FLUSHING), map(float, rates.split()), strict=True)
    yield "`restore`, undoing that learning (s)", version.mynah(data, "restore", "before", "--yes").seconds
    version.mynah(data, "reset", "--yes")
    yield "`restore` after `reset` (s)", version.mynah(data, "restore", "before", "--yes").seconds
    shutil.rmtree(data)


def of_peer(name: str, peer: Command, inputs: Inputs, model: Path, prompts: int) -> Figures:
    yield from _importing(run([*peer, f"{name}_import", model, inputs.bulk.with_suffix(".txt")], model), inputs)
    yield DISK, model.stat().st_size / 1e6
    yield from _replying(run([*peer, f"{name}_reply", model], model, ["hello", *inputs.prompts[:prompts]]))


def of_cobe(peer: Command, inputs: Inputs, model: Path) -> Figures:
    yield from of_peer("cobe", peer, inputs, model, COBE_PROMPTS)
    rate = float(run([*peer, "cobe_live", model, inputs.live.with_suffix(".txt")], model).output)
    yield from ((LEARNING, rate), (FLUSHING, rate))  # it commits each message


def of_growth(version: Version, paths: dict[int, Path], prompts: list[str], data: Path) -> Figures:
    times = {}
    for size, path in paths.items():
        version.mynah(data, "import", path)
        times[size] = _median_answer(version.mynah(data, "reply", prompts=["hello", *prompts]))
        yield f"Reply at {size:,} messages (ms)", times[size]
        shutil.rmtree(data)
    yield "The second over the first", times[max(times)] / times[min(times)]


def _importing(usage: Usage, inputs: Inputs) -> Figures:
    yield IMPORT, inputs.imported / usage.seconds
    yield IMPORT_CPU, inputs.imported / usage.cpu
    yield IMPORT_MEMORY, usage.peak


def _replying(usage: Usage) -> Figures:
    yield START, 1000 * usage.answers[0]
    yield REPLY, _median_answer(usage)
    yield SLOW_REPLY, 1000 * percentile(usage.answers[1:], 99)
    yield REPLY_MEMORY, usage.peak


def _median_answer(usage: Usage) -> float:
    return 1000 * median(usage.answers[1:])


def _ratio(measure: str, values: dict[str, float], system: str) -> float:
    """How many times better Mynah is."""
    return values["Mynah"] / values[system] if measure.endswith("a second)") else values[system] / values["Mynah"]


def _cell(measure: str, values: dict[str, float], system: str) -> str:
    if system not in values:
        return ""
    shown = f"{values[system]:,.{0 if values[system] >= 100 else 1 if values[system] >= 10 else 2}f}"
    return shown if system == "Mynah" else f"{shown} ({_ratio(measure, values, system):.2f}x)"


async def learn_live(data: str, path: str) -> None:
    """Print messages a second: as the bot learns, until all are stored and indexed; then with a flush after each."""
    messages = list(read(Path(path)))
    cut = len(messages) * 4 // 5
    async with await Brain.open(Path(data)) as brain:
        for part, flushing in ((messages[:cut], False), (messages[cut:], True)):
            started = time.perf_counter()
            for message in part:
                await brain.learn(message)
                if flushing:
                    await brain.flush()
            await brain.flush(index=True)
            print(len(part) / (time.perf_counter() - started))


def _plain(path: Path, messages: list[Message]) -> Path:
    """The peers get bare text, with any leading `nick:` already taken off."""
    path.write_text("\n".join(_NICK.sub("", " ".join(message.text.split())) for message in messages), "utf-8")
    return path


def draw(name: str, ratios: dict[str, float]) -> str:
    """A bar for each ratio, on a log scale."""
    left, width, step, height = 290, 360, 30, 70 + 30 * len(ratios)
    most = max(100, *ratios.values())

    def across(ratio: float) -> float:
        return round(width * math.log(max(ratio, 1), most), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">How many times better Mynah is on {escape(name)}</text>',
        f'<text x="{left}" y="{height - 12}" fill="#555">Log scale from 1x.</text>',
    ]
    for place, (label, ratio) in enumerate(ratios.items()):
        top, bar = 40 + step * place, across(ratio)
        colour = "#2a7f62" if ratio >= 1 else "#c0392b"
        parts += [
            f'<text x="{left - 10}" y="{top + 15}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{left}" y="{top}" width="{bar}" height="20" fill="{colour}"/>',
            f'<text x="{left + bar + 8:.1f}" y="{top + 15}">{ratio:.1f}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    main()
