"""Kills a brain's writer at random moments of each of its jobs, and checks what is left.

    python -m benchmarks.kills [--rounds 100]

The writer repeats its job for ever, and prints the time as it finishes each step. After the kill, SQLite must find
the file sound, the index must hold just what the file holds, and the job must have kept its own promises.
"""

import asyncio
import random
import shutil
import sqlite3
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from brain.brain import Brain
from brain.message import Message
from brain.request import Selection
from brain.storage.folder import Folder

JOBS = ("learn", "import", "forget", "snapshot", "restore")
FILE = 4000
"""Messages: several batches, and enough for a cache file."""
AUTHORS = 100
_WORDS = [first + second for first in ("ka", "lo", "mi", "ne", "pu", "ra") for second in ("si", "to", "ve", "zu", "n")]


def talk(part: int) -> list[Message]:
    """Each message ends in a word that only its author uses."""
    rng = random.Random(part)
    return [
        Message(
            " ".join([*rng.choices(_WORDS, k=8), signature(number % AUTHORS)]),
            *(f"{part}/{number}", "#lab", f"a{number % AUTHORS}", 1.7e9 + part * FILE + number),
        )
        for number in range(FILE)
    ]


def signature(author: int) -> str:
    return f"quokka{author}lith"


async def prepare(data: Path) -> None:
    """A brain of two files, with a snapshot after each."""
    async with await Brain.open(data) as brain:
        for part in range(2):
            await brain.learn_all(talk(part))
            await brain.save(f"part{part}")


async def work(job: str, data: Path) -> None:
    async with await Brain.open(data) as brain:
        live = (message for part in count(2) for message in talk(part))
        print("ready", flush=True)
        for step in count():
            if job == "learn":
                await brain.learn(next(live))
                await asyncio.sleep(0.001)
            elif job == "import":
                await brain.learn_all(talk(2 + step))
            elif job == "forget":
                await brain.forget(Selection(author=f"a{step}"))
            elif job == "snapshot":
                await brain.save(f"step{step}")
            else:
                await brain.restore(f"part{step % 2}")
            print(time.time(), flush=True)


async def kill(job: str, data: Path, delay: float) -> float:
    """Kill a writer so many seconds into its job, and check the brain. Returns the seconds of chat that were lost."""
    command = sys.executable, "-m", "benchmarks.kills", "--work", job, data
    writer = await asyncio.create_subprocess_exec(
        *command, stdout=asyncio.subprocess.PIPE, cwd=Path(__file__).parents[1]
    )
    try:
        assert await writer.stdout.readline()
        output = asyncio.ensure_future(writer.stdout.read())
        await asyncio.sleep(delay)
        assert writer.returncode is None, "the writer ended by itself"
    finally:
        writer.kill()
    killed = time.time()
    await writer.wait()
    steps = [float(line) for line in (await output).split(b"\n")[:-1]]
    if job == "forget":  # before any recovery
        assert not _traces(data, range(len(steps))), "a finished forget left a trace"
    async with await Brain.open(data, write=False) as reader:
        await _consistent(reader, data)
    async with await Brain.open(data) as brain:
        held = await _consistent(brain, data)
        await _kept_promises(job, brain, data, held, len(steps))
    lost = steps[len(held) - 2 * FILE :] if job == "learn" else []
    return killed - lost[0] if lost else 0


async def _consistent(brain: Brain, data: Path) -> list[Message]:
    folder = Folder(data, brain.name)
    for path in (folder.database, *folder.snapshots.glob("*.db")):
        with closing(sqlite3.connect(path)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)], f"{path.name} is damaged"
    held = [message async for page in brain.messages() for message in page]
    lines = brain.index.lines(brain.index.spread(sys.maxsize))
    indexed = [(key, lines.text(line)) for line, key in enumerate(lines.about["key"].tolist())]
    assert indexed == [(message.key, message.text) for message in held], "the index differs from the file"
    assert await brain.reply("kasi lozu")
    return held


async def _kept_promises(job: str, brain: Brain, data: Path, held: list[Message], steps: int) -> None:
    if job in ("learn", "import"):
        said = [message.id for part in range(len(held) // FILE + 1) for message in talk(part)]
        assert [message.id for message in held] == said[: max(len(held), 2 * FILE)], "there is a gap"
    if job == "import":
        assert len(held) >= (2 + steps) * FILE, "a finished import is not whole"
        await brain.learn_all(talk(2 + steps))
        assert len(await _consistent(brain, data)) == (3 + steps) * FILE, "the import did not resume"
    elif job == "forget":
        await brain.scrub()  # as a bot does when it starts
        left = Counter(message.author for message in held)
        gone = AUTHORS - len(left)
        assert gone - steps in (0, 1) and set(left.values()) == {2 * FILE // AUTHORS}, "a forget was done by half"
        assert not _traces(data, range(gone)), "recovery left a trace"
        assert _traces(data, range(gone, gone + 1)), "the search for traces finds nothing at all"
        assert (await brain.learn_all(talk(0))).learned == 0, "an import brought messages back"
    elif job == "snapshot":
        names = [each.name for each in await brain.snapshots() if each.name.startswith("step")]
        assert len(names) - steps in (0, 1), "a finished snapshot is missing"
        await brain.restore(names[-1] if names else "part1")
        assert brain.size == len(held) == 2 * FILE, "a snapshot is not whole"
    elif job == "restore":
        assert [each.id for each in held] in [[m.id for m in talk(0) + more] for more in ([], talk(1))], "half restored"


def _traces(data: Path, authors: range) -> list[Path]:
    contents = {path: path.read_bytes() for path in data.rglob("*") if path.is_file()}
    return [path for path, content in contents.items() if any(signature(n).encode() in content for n in authors)]


async def trial(rounds: int, seed: int) -> None:
    rng, lost = random.Random(seed), 0.0
    with TemporaryDirectory() as folder:
        original, data = Path(folder, "original"), Path(folder, "data")
        await prepare(original)
        for number in range(rounds):
            job = JOBS[number % len(JOBS)]
            shutil.copytree(original, data)
            click.echo(f"\r{number + 1}: {job:10}", nl=False, err=True)
            lost = max(lost, await kill(job, data, rng.uniform(0, 2 if job == "learn" else 0.8)))
            assert lost <= 1, "more than a second of chat was lost"
            shutil.rmtree(data)
    print(f"\n{rounds} kills left a consistent brain. The most chat that one lost was {lost:.2f} s.")


@click.command(help=__doc__)
@click.option("--rounds", default=100, show_default=True)
@click.option("--seed", default=0)
@click.option("--work", "victim", type=(click.Choice(JOBS), click.Path(path_type=Path)), hidden=True)
def main(rounds: int, seed: int, victim: tuple[str, Path] | None) -> None:
    asyncio.run(work(*victim) if victim else trial(rounds, seed))


if __name__ == "__main__":
    main()
