"""Forgets a corpus's most talkative author, from the brain and a snapshot, while the brain answers and learns.

python -m benchmarks.forgetting CORPUS
"""

import asyncio
from collections import Counter
from pathlib import Path

import click

from benchmarks.harness import CORPUS, MYNAH, call, delays, prompts_for, read, run, scratch
from brain.brain import Brain
from brain.message import Message
from brain.request import Prompt, Selection


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
def main(corpus: Path) -> None:
    ((author, _),) = Counter(message.author for message in read(corpus)).most_common(1)
    with scratch() as folder:
        run([*MYNAH, "import", corpus.absolute()], folder / "data")
        print(call(forget, folder / "data", corpus.absolute(), author).output, end="")


async def forget(data: str, corpus: str, author: str) -> None:
    async with await Brain.open(Path(data)) as brain:

        async def ask(prompt: str) -> None:
            await brain.reply(Prompt(prompt, seed=1))
            await brain.learn(Message(prompt, author="someone else"))

        await brain.save()
        size, selection = brain.size, Selection(author=author)
        held, prompts = await brain.count(selection), await asyncio.to_thread(prompts_for, Path(corpus), 50)
        print(f"Forgetting {held:,} of {size:,} messages took {await delays(ask, prompts, brain.forget(selection))}.")
        assert await brain.count(selection) == 0


if __name__ == "__main__":
    main()
