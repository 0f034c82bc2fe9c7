"""Times every shell command, chat command and style, on a small brain and on a large one. The slowest come first.

    python -m benchmarks.commands CORPUS

The small brain holds the corpus's first 2,000 messages, and the large one all of it.
"""

import asyncio
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import click

from adapters.contract import Person, Upload
from benchmarks.harness import ADMIN, CORPUS, MYNAH, prompts_for, read, run, scratch, staged, table, write
from bot.commands import COMMANDS
from brain.request import STYLES

SMALL = 2000
_SHELL = """\
--help
brains
stats
export
reply hello
reply hello --json
chat
inspect associations why
inspect surprise 'how do I do that'
inspect crossover 'the cat is here' 'my cat is gone'
upwrite segment {sample}
upwrite phrases
upwrite classes you
upwrite downwrite 'how do I do that'
report report.html
import {sample} --dry-run
import {sample}
save first
snapshots
forget --text sorry --yes
reset --yes
restore first --yes"""
_UNTIMED = {"setup", "join", "part"}  # these need Discord's channel picker, or an IRC server
_WITHOUT_BRAIN = ("--help", "brains", "inspect crossover", "upwrite segment")
# In an order in which each has something to do. Any other command runs first, as its example in the command table.
_CHAT = """\
optin
say
why
good
bad
imitable on
imitate {author}
mydata
save second
forget thanks
forgetme
retention 100000000
reset
restore second
learn on
speak on
quiet off
unlisten
listen"""


@click.command(help=__doc__)
@click.argument("corpus", type=CORPUS)
def main(corpus: Path) -> None:
    columns = []
    for size in (SMALL, None):
        with scratch() as folder:
            data, sample = folder / "data", write(folder / "sample.jsonl", islice(read(corpus), SMALL))
            whole = sample if size else corpus.absolute()
            run([*MYNAH, "import", whole, "--brain", "discord-1"], data)
            columns.append(dict(in_shell(data, sample)) | asyncio.run(in_chat(data, whole, prompts_for(corpus, 20))))
    small, large = columns
    rows = ([name, *(f"{1000 * each[name]:,.0f}" for each in columns)] for name in sorted(small, key=large.get)[::-1])
    table(["Command", "Small (ms)", "Large (ms)"], rows)


def in_shell(data: Path, sample: Path) -> Iterator[tuple[str, float]]:
    for line in _SHELL.splitlines():
        brain = () if line.startswith(_WITHOUT_BRAIN) else ("--brain", "discord-1")
        usage = run([*MYNAH, *shlex.split(line.format(sample=sample.name)), *brain], data)
        yield f"`mynah {line.format(sample='FILE')}`", usage.seconds


async def in_chat(data: Path, corpus: Path, prompts: list[str]) -> dict[str, float]:
    """The caller is the corpus's most talkative author, who has the most to send and to forget."""
    ((author, _),) = Counter(message.author for message in read(corpus)).most_common(1)
    caller, messages = Person(author, author, ADMIN.role, configured_admin=True), list(islice(read(corpus), SMALL))
    content = "\n".join(message.text for message in messages).encode()
    listed = {line.split()[0] for line in _CHAT.splitlines()} | {"import", "character"} | _UNTIMED
    lines = [command.example for name, command in COMMANDS.items() if name not in listed] + _CHAT.splitlines()
    times = {}

    async def upload() -> bytes:
        return content

    async def timed(name: str, line: str, **arguments: object) -> None:
        started = time.perf_counter()
        told = await stage.command(1, line, caller, **arguments)
        times[name] = time.perf_counter() - started
        click.echo(f"{name}: {told[:90]!r}", err=True)  # so that a quick refusal cannot pass for a quick command

    async with staged(data) as stage:
        await stage.command(1, "listen")
        await stage.ask(1, "hello")
        for style in STYLES:
            await stage.command(1, f"style {style}")
            seconds = []
            for prompt in prompts:
                started = time.perf_counter()
                await stage.ask(1, prompt)
                seconds.append(time.perf_counter() - started)
            times[f"style `{style}`, median"] = median(seconds)
        stage.past = [stage.posted(1, message) for message in messages]
        await timed("`/import`", "import", file=Upload("talk.txt", len(content), upload), format="lines")
        await timed("`/character`", "character")
        for line in lines:
            await timed(f"`/{line.format(author='WHO')}`", line.format(author=author))
    return times


if __name__ == "__main__":
    main()
