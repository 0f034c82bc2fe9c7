"""One bot serves many small brains within 1,024 open files and a memory budget, and then a large one beside them.

    python -m benchmarks.crowd CORPUS

The small brains take slices of the corpus, and the large one takes all of it.
"""

import asyncio
import logging
import random
import resource
import shutil
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import CORPUS, MYNAH, call, delays, percentile, prompts_for, read, run, scratch, staged
from brain.brain import Brain
from brain.storage.folder import Folder

OPEN_FILES = 1024
SMALL = 1200
"""Messages in a small brain: just enough to answer without the starter brain."""
AT_ONCE = 8
LARGE = 0  # its server


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
@click.option("--brains", default=1000, show_default=True)
@click.option("--memory", default=64, show_default=True, help="The bot's memory_mb.")
def main(corpus: Path, brains: int, memory: int) -> None:
    corpus = corpus.absolute()
    with scratch() as folder:
        data = folder / "data"
        asyncio.run(fill(data, corpus, brains))
        served = call(serve, data, corpus, brains, memory)
        print(f"{served.output}The process peaked at {served.anonymous:.0f} MB of anonymous memory.", flush=True)
        run([*MYNAH, "import", corpus, "--brain", f"discord-{LARGE}"], data)
        print(call(disturb, data, corpus).output, end="")


async def fill(data: Path, corpus: Path, brains: int) -> None:
    messages = cycle(read(corpus))
    for server in range(1, brains + 1):
        async with await Brain.open(data, f"discord-{server}") as brain:
            await brain.learn_all(islice(messages, SMALL))


async def serve(data: str, corpus: str, brains: str, memory: str) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))
    rng, prompts, servers = random.Random(0), prompts_for(Path(corpus), 200), range(1, int(brains) + 1)
    visits = iter([*rng.sample(servers, len(servers)), *rng.sample(servers, len(servers))])
    failures: list[logging.LogRecord] = []
    logging.lastResort.addFilter(lambda record: not failures.append(record))  # the bot logs what it cannot do
    times, files = [], []

    async def visit() -> None:
        for server in visits:
            started = time.perf_counter()
            await stage.ask(server, rng.choice(prompts))
            times.append(1000 * (time.perf_counter() - started))
            files.append(len(list(Path("/proc/self/fd").iterdir())))

    async with staged(Path(data), memory_mb=int(memory)) as stage:
        for server in servers:
            await stage.command(server, "listen")
        started = time.perf_counter()
        await asyncio.gather(*(visit() for _ in range(AT_ONCE)))
        seconds = time.perf_counter() - started
    print(
        f"{len(servers):,} brains of {SMALL:,} messages, with a budget of {memory} MB, got {len(times):,} prompts, "
        f"{AT_ONCE} at a time, and gave {stage.replies:,} replies in {seconds:.0f} s. With loading, one took "
        f"{median(times):.0f} ms at the median and {percentile(times, 99):.0f} ms at the 99th percentile. "
        f"At most {max(files)} files were open, and {len(failures)} failures were logged."
    )


async def disturb(data: str, corpus: str) -> None:
    """Time a small brain's replies while the large one does each of its heavy jobs."""
    prompts = prompts_for(Path(corpus), 30)

    async def beside(doing: str, line: str) -> None:
        async with staged(Path(data)) as stage:
            job = stage.command(LARGE, line)
            print(f"{doing} took {await delays(lambda prompt: stage.ask(1, prompt), prompts, job)}.")

    async with staged(Path(data)) as stage:
        await stage.command(LARGE, "listen")
    await beside("Loading the large brain", "status")
    shutil.rmtree(Folder(Path(data), f"discord-{LARGE}").cache)
    await beside("Loading it with no cache", "status")
    await beside("Rewriting its segments and its file for a forget", "forget thanks")


if __name__ == "__main__":
    main()
