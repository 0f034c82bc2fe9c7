"""Measures the styles: the papers' examples, required words in a book, and the time to answer in a large chat.

python -m benchmarks.styles [--book BOOK.txt] [--chat CHAT.jsonl.xz --prompts PAIRS.jsonl] [--count N]

PAIRS.jsonl has a `prompt` on each line. Agreement with equations 9 and 10 is checked in tests/brain/reply/styles.
"""

import asyncio
import json
import random
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import click
import numpy as np

from benchmarks.upwrite import read
from brain.brain import Brain
from brain.reply.styles.evolve import crossover
from brain.request import STYLES, Pattern, Persona, Prompt, Reply
from brain.text.tokens import plain_words, tokenize

PAIRS = 200

_path = click.Path(exists=True, dir_okay=False)


@click.command(help=__doc__)
@click.option("--book", type=_path, help="Prose, for pairs of required words.")
@click.option("--chat", type=_path, help="A large chat log, to time every style on.")
@click.option("--prompts", type=_path, help="The prompts to time.")
@click.option("--count", default=300, help="How many of the prompts.")
def main(book: str | None, chat: str | None, prompts: str | None, count: int) -> None:
    if bool(chat) != bool(prompts):
        raise click.UsageError("Give --chat and --prompts together.")
    asyncio.run(examples())
    if book:
        asyncio.run(required_pairs(book))
    if chat and prompts:
        lines = Path(prompts).read_text("utf-8").split("\n")
        asyncio.run(timings(chat, [json.loads(line)["prompt"] for line in lines if line][:count]))


@asynccontextmanager
async def taught(*paths: str) -> AsyncIterator[Brain]:
    with tempfile.TemporaryDirectory() as folder:
        async with await Brain.open(Path(folder)) as brain:
            for path in paths:
                await brain.learn_all(read(path))
            yield brain


async def timed(brain: Brain, prompts: list[Prompt]) -> tuple[list[Reply | None], str]:
    """The replies, and their CPU time, which a busy machine disturbs less than the clock."""
    await brain.reply(prompts[0])
    replies, seconds = [], []
    for prompt in prompts:
        start = time.process_time()
        replies.append(await brain.reply(prompt))
        seconds.append(time.process_time() - start)
    median, slow = 1000 * np.percentile(seconds, [50, 99])
    return replies, f"median {median:3.0f} ms, 99th percentile {slow:3.0f} ms"


async def examples() -> None:
    pattern, children = crossover(
        "You don't have all the information.", "We have a situation that requires all of the resources."
    )
    theirs = {"We have all the resources.", "You don't have a situation that requires all of the information."}
    print(f"pattern {', '.join(pattern)}; {len(theirs & set(children))} of the paper's 2 children in {len(children)}")
    eliza = Persona((Pattern("I want *", ("What would it mean to you if you got *?",)),))
    async with taught() as brain:
        for text in ("I want to know how it works.", "I want to talk to my adviser."):
            reply = await brain.reply(Prompt(text, "template", persona=eliza))
            print(text, "->", reply and reply.text)


async def required_pairs(book: str) -> None:
    """Two different words of a sentence, at any distance, in the order that they stand in."""
    rng = random.Random(1)
    texts = [message.text for message in read(book)]
    sentences = [list(dict.fromkeys(word.lower() for word in tokenize(text) if word.isalpha())) for text in texts]
    chosen = rng.choices([words for words in sentences if len(words) > 1], k=PAIRS)
    pairs = [tuple(words[at] for at in sorted(rng.sample(range(len(words)), 2))) for words in chosen]
    whole = f" {' '.join(plain_words(' '.join(texts)))} "
    async with taught(book) as brain:
        for style in ("goal", "fractal"):
            replies, cost = await timed(brain, [Prompt("", style, 1, required=pair) for pair in pairs])
            said = [plain_words(reply.text) if reply and not reply.starter else [] for reply in replies]
            both = [words for words, (a, b) in zip(said, pairs, strict=True) if a in words and b in after(words, a)]
            new = sum(f" {' '.join(words)} " not in whole for words in both)
            print(f"{style:9} both words in order {len(both)} of {PAIRS}, new {new}; {cost}")


def after(words: list[str], word: str) -> list[str]:
    return words[words.index(word) + 1 :]


async def timings(chat: str, texts: list[str]) -> None:
    async with taught(chat) as brain:
        for style in STYLES:
            replies, cost = await timed(brain, [Prompt(text, style, 1) for text in texts])
            said = [reply for reply in replies if reply]
            learned = sum(bool(reply.sources) for reply in said)
            print(f"{style:9} answered {len(said)} of {len(texts)}, {learned} from learned lines; {cost}")


if __name__ == "__main__":
    main()
