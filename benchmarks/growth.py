"""Measures how import time, reply time and memory grow with a brain, up to millions of messages.

    python -m benchmarks.growth CORPUS...

The messages come from the corpora in turn, a thousand at a time. When a corpus runs out it starts again with each of
its rare words respelled, so the vocabulary goes on growing. The default sizes need 2 GB of disk and a few minutes.
"""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median

import click
from msgspec.structs import replace

from benchmarks.harness import (
    CORPUS,
    MYNAH,
    call,
    megabytes,
    percentile,
    prompts_for,
    read,
    run,
    scratch,
    staged,
    table,
    write,
)
from brain.message import Message

RARE = 3
LIVE = 150_000
"""Enough for merges to reach a segment's full size."""
_WORD = re.compile(r"[^\W\d]{3,}")
_YEARS = 20 * 365 * 86400
_BRAIN = ("--brain", "discord-1")


@click.command(help=__doc__)
@click.argument("corpora", type=CORPUS, nargs=-1, required=True)
@click.option("--size", "sizes", type=int, multiple=True, default=(30_000, 300_000, 1_000_000, 3_000_000))
@click.option("--bot-size", default=1_000_000, help="The size at which a running bot is measured too.")
def main(corpora: tuple[Path, ...], sizes: tuple[int, ...], bot_size: int) -> None:
    prompts = [prompt for corpus in corpora for prompt in prompts_for(corpus, 300 // len(corpora))]
    rows, bot = [], None
    with scratch() as folder:
        data, path, stream, written = folder / "data", folder / "all.jsonl", endless(corpora), 0
        start = run([*MYNAH, "import", write(path, [Message("hello")]), *_BRAIN], data).cpu
        path.unlink()
        for size in sorted(sizes):
            shutil.rmtree(data)
            with (
                write(folder / "more.jsonl", islice(stream, size - written)).open("rb") as more,
                path.open("ab") as file,
            ):
                shutil.copyfileobj(more, file)
            written = size
            imported = run([*MYNAH, "import", path, *_BRAIN], data)
            times = [1000 * each for each in run([*MYNAH, "reply", *_BRAIN], data, ["hello", *prompts]).answers]
            words = json.loads(run([*MYNAH, "stats", "--json", *_BRAIN], data).output)["words"]
            figures = imported.peak, megabytes(data), times[0], median(times[1:]), percentile(times[1:], 99)
            each = (imported.cpu - start) / size * 1e6
            rows.append([f"{size:,}", f"{words:,}", f"{each:.1f}", *(f"{figure:,.1f}" for figure in figures)])
            if size == bot_size:
                bot = call(serve, data, write(folder / "live.jsonl", islice(endless(corpora), LIVE)))
    header = (
        "Messages, Words, Import (CPU µs each), Import peak (MB), Disk (MB), Start (ms), Median reply (ms), 99th (ms)"
    )
    table(header.split(", "), rows)
    if bot:
        print(f"A bot with {bot_size:,} messages peaked at {bot.anonymous:.0f} MB of anonymous memory. {bot.output}")


def endless(corpora: Sequence[Path]) -> Iterator[Message]:
    for stream in cycle([_repeated(corpus) for corpus in corpora]):
        yield from islice(stream, 1000)


def _repeated(corpus: Path) -> Iterator[Message]:
    uses: Counter[str] = Counter()
    for message in read(corpus):
        uses.update(_WORD.findall(message.text))
        yield message
    for turn in count(1):
        ending = "".join(chr(ord("a") + int(digit)) for digit in str(turn)) + "x"
        new = {word: word + ending for word, times in uses.items() if times <= RARE}
        for message in read(corpus):
            text = _WORD.sub(lambda word, new=new: new.get(word[0], word[0]), message.text)
            yield replace(message, text=text, id=f"{turn}/{message.id}", time=(message.time or 0) + turn * _YEARS)


async def serve(data: str, path: str) -> None:
    """Learn, answer and merge; then forget a word, which rewrites every segment."""
    for adapter in ("adapters.discord.adapter", "adapters.irc.adapter"):
        import_module(adapter)
    async with staged(Path(data)) as stage:
        await stage.command(1, "listen")
        for number, message in enumerate(read(Path(path))):
            await (stage.hear(1, message) if number % 500 else stage.ask(1, message.text))
        told = await stage.command(1, "forget thanks")
        print(f"It heard {number + 1:,} more, gave {stage.replies} replies, and forgot a word: {told}", end="")


if __name__ == "__main__":
    main()
