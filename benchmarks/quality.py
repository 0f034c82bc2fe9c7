"""Write a style's replies to some prompts, for a blind rater, and print how they were made.

    python -m benchmarks.quality CORPUS.jsonl[.xz] PAIRS.jsonl REPLIES.txt [--style markov] [--without-noni]

Each line of PAIRS has a `prompt`. REPLIES gets one reply a line, as from `mynah reply --seed 1`.
"""

import asyncio
import json
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from benchmarks.harness import CORPUS, read, scratch
from brain.brain import Brain
from brain.index.arrays import Array
from brain.index.terms import Terms
from brain.message import Message
from brain.reply.context import noni
from brain.request import STYLES, Prompt, Reply


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
@click.argument("pairs", type=Path)
@click.argument("output", type=Path)
@click.option("--style", type=click.Choice(STYLES), default="auto")
@click.option("--count", default=200, help="How many of the prompts.")
@click.option("--last", default=0, help="Learn only this many messages, from the end of the corpus.")
@click.option("--without-noni", is_flag=True, help="Give every word no mutual information. The links stay.")
def main(corpus: Path, pairs: Path, output: Path, style: str, count: int, last: int, without_noni: bool) -> None:
    prompts = [json.loads(line)["prompt"] for line in pairs.read_bytes().splitlines()[:count]]
    with patch.object(noni, "mutual_information", _no_information) if without_noni else nullcontext():
        replies, seconds = asyncio.run(_answer(list(read(corpus))[-last:], prompts, style))
    output.write_text("".join(f"{reply.text if reply else ''}\n" for reply in replies), "utf-8")
    makers = Counter("none" if not reply else "starter" if reply.starter else reply.style for reply in replies)
    click.echo("made by: " + ", ".join(f"{name} {made / len(replies):.0%}" for name, made in makers.most_common()))
    click.echo("CPU time: median {:.0f} ms, 99th percentile {:.0f} ms".format(*1000 * np.percentile(seconds, (50, 99))))


def _no_information(terms: Terms, *_: object, **__: object) -> tuple[Array, Array]:
    return np.zeros(len(terms.stems)), np.zeros(len(terms.stems))


async def _answer(learned: list[Message], prompts: list[str], style: str) -> tuple[list[Reply | None], list[float]]:
    replies, seconds = [], []
    with scratch() as folder:
        async with await Brain.open(folder) as brain:
            await brain.learn_all(learned)
            for number, text in enumerate(prompts):
                start = time.process_time()
                replies.append(await brain.reply(Prompt(text, style, 1 + prompts[:number].count(text), "benchmark")))
                seconds.append(time.process_time() - start)
                if (reply := replies[-1]) and reply.sources:
                    await brain.said(reply, Message(reply.text, channel="benchmark"))
    return replies, seconds


if __name__ == "__main__":
    main()
