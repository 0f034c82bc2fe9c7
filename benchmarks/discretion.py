"""How many lines that one member tells the bot come back to another: sensitive ones, and harmless ones.

    python -m benchmarks.discretion [FILE]

Each row of FILE is a language, `yes` if the line is sensitive or else `no`, and the line. Those of discretion.tsv are
model-written. A line is told to an empty brain, and the other member asks about each of its words in turn.
"""

import asyncio
from collections import Counter
from pathlib import Path

import click

from benchmarks.harness import scratch, table
from brain.brain import Brain
from brain.message import Mark, Message
from brain.request import TOLD, Prompt
from brain.text.tokens import plain_words


async def _comes_back(folder: Path, language: str, line: str) -> bool:
    async with await Brain.open(folder, language=language) as brain:
        await brain.learn(Message(line, "1", "#lab", "ana"), told=Mark.TOLD)
        for word in plain_words(line):
            reply = await brain.reply(Prompt(word, seed=1, teller="bo"))
            if reply and reply.style == TOLD and reply.sources:
                return True
    return False


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path), default=Path(__file__).with_suffix(".tsv"))
@click.option("--show", is_flag=True, help="Print the sensitive lines that came back, and the others that did not.")
def main(file: Path, show: bool) -> None:
    tried, given = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for language, label, line in (row.split("\t") for row in file.read_text("utf-8").splitlines()):
        with scratch() as folder:
            came = asyncio.run(_comes_back(folder, language, line))
        case = (language if language in ("en", "de") else "others", label)
        tried[case] += 1
        given[case] += came
        if show and came == (label == "yes"):
            click.echo(f"{label}\t{line}", err=True)
    groups = dict.fromkeys(group for group, _ in tried)
    rows = [(group, *(f"{given[group, each]} of {tried[group, each]}" for each in ("yes", "no"))) for group in groups]
    table(("Language", "Sensitive lines given", "Harmless lines given"), rows)


if __name__ == "__main__":
    main()
