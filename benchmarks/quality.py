"""Write the default style's replies to some prompts, and print the guards that need no rater.

    python -m benchmarks.quality CORPUS.jsonl[.xz] PAIRS.jsonl REPLIES.txt [--count 500] [--messages N]

Each line of PAIRS has a `prompt`. REPLIES gets one reply a line, as from `mynah reply --seed 1`.
"""

import asyncio
import json
import lzma
import re
import statistics
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import click
import numpy as np
from msgspec.structs import replace

from brain import jsonl
from brain.brain import Brain
from brain.message import Message
from brain.reply.context.memory import Memory
from brain.reply.handover import answer
from brain.request import Prompt, Reply
from brain.text.cleaning import cut_spans, tidy
from brain.text.tokens import plain_words

_SENTENCES = re.compile(r"[.!?。！？]+")


@click.command()
@click.argument("corpus", type=Path)
@click.argument("pairs", type=Path)
@click.argument("output", type=Path)
@click.option("--first", default=0, help="Skip this many prompts.")
@click.option("--count", default=500)
@click.option("--messages", type=int, help="Learn only this many, from the start of the corpus.")
@click.option("--no-associations", is_flag=True, help="Learn every message as answering nothing.")
@click.option("--upwrite", is_flag=True, help="Let the UpWrite's phrases and classes take part.")
def main(
    corpus: Path,
    pairs: Path,
    output: Path,
    first: int,
    count: int,
    messages: int | None,
    no_associations: bool,
    upwrite: bool,
) -> None:
    with (lzma.open if corpus.suffix == ".xz" else open)(corpus, "rb") as file:
        learned = [jsonl.load(line) for line in islice(file, messages)]
    if no_associations:
        learned = [replace(message, answers=None) for message in learned]
    prompts = [json.loads(line)["prompt"] for line in pairs.read_text("utf-8").splitlines()[first : first + count]]
    replies, seconds = asyncio.run(_answer(learned, prompts, upwrite))
    output.write_text("".join(f"{reply.text if reply else ''}\n" for reply in replies), "utf-8")
    _report(learned, prompts, replies)
    click.echo("time: median {:.0f} ms, 99th percentile {:.0f} ms".format(*1000 * np.percentile(seconds, (50, 99))))


async def _answer(learned: list[Message], prompts: list[str], upwrite: bool) -> tuple[list[Reply | None], list[float]]:
    replies, seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        async with await Brain.open(Path(folder)) as brain:
            await brain.learn_all(learned)
            structure = await brain.structure() if upwrite else None
            for number, prompt in enumerate(prompts):
                seed = 1 + prompts[:number].count(prompt)
                start = time.perf_counter()
                if structure:
                    replies.append(answer(brain.index, structure, Prompt(cut_spans(tidy(prompt))), Memory(), {}, seed))
                else:
                    replies.append(await brain.reply(Prompt(prompt, seed=seed)))
                seconds.append(time.perf_counter() - start)
    return replies, seconds


def _report(learned: list[Message], prompts: list[str], replies: list[Reply | None]) -> None:
    corpus = " " + " \n ".join(" ".join(plain_words(message.text)) for message in learned) + " "
    said = [plain_words(reply.text) if reply else [] for reply in replies]

    def is_learned(words: list[str]) -> bool:
        return f" {' '.join(words)} " in corpus

    def quotes_a_sentence(reply: Reply) -> bool:
        return any(len(words) >= 6 and is_learned(words) for words in map(plain_words, _SENTENCES.split(reply.text)))

    asked = [set(plain_words(prompt)) for prompt in prompts]
    shares = {
        "new": [bool(words) and not is_learned(words) for words in said],
        "copied": [is_learned(words) for words in said if len(words) >= 6],
        "echo": [2 * sum(word in its for word in words) > len(words) for words, its in zip(said, asked, strict=True)],
        "with a learned sentence of six words or more": [quotes_a_sentence(reply) for reply in replies if reply],
    }
    for name, marks in shares.items():
        click.echo(f"{name}: {sum(marks) / max(len(marks), 1):.1%}")
    click.echo(f"distinct: {len({reply and reply.text for reply in replies}) / len(replies):.1%}")
    click.echo(f"median words: {statistics.median(map(len, said)):g}")
    makers = Counter("none" if not reply else "starter" if reply.starter else reply.style for reply in replies)
    click.echo("made by: " + ", ".join(f"{name} {count / len(replies):.1%}" for name, count in makers.most_common()))


if __name__ == "__main__":
    main()
