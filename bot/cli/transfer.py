"""Messages in and out: `import` and `export`."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import click

from bot.cli.common import Target, brain_options, json_option, language_option
from bot.cli.output import note, show, show_json, show_json_lines
from bot.wording import counted
from brain.message import Message, MynahError
from brain.request import Tally

if TYPE_CHECKING:
    from adapters.importers import Source
    from brain.brain import Brain

EXAMPLES = 5
PROGRESS_EVERY = 1000
"""Messages between two updates of a progress bar."""


class _FormatOption(click.Option):
    """Lists the formats in its help, without every other command paying to import the readers."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        from adapters.importers import FORMATS

        return "--format F", f"Recognised by itself unless given: {', '.join(FORMATS)}."


@dataclass
class _Summary:
    """What became of all the files of one import."""

    files: int = 0
    formats: Counter[str] = field(default_factory=Counter)
    encodings: Counter[str] = field(default_factory=Counter)
    messages: int = 0
    authors: set[str] = field(default_factory=set)
    learned: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)

    def add(self, source: "Source", tally: Tally) -> None:
        self.files += 1
        self.formats[source.format] += 1
        self.encodings[source.encoding] += 1
        self.learned += tally.learned
        self.skipped += source.skipped + tally.skipped
        self.examples = (self.examples + tally.examples)[:EXAMPLES]

    def as_json(self, dry_run: bool) -> dict[str, object]:
        return {
            "format": ", ".join(self.formats),
            "encoding": ", ".join(self.encodings),
            "files": self.files,
            "messages": self.messages,
            "authors": len(self.authors),
            "learned": self.learned,
            "skipped": dict(self.skipped.most_common()),
            "dry_run": dry_run,
        } | ({"examples": self.examples} if dry_run else {})

    def as_lines(self, brain: str, dry_run: bool) -> Iterator[str]:
        by = f" by {counted(len(self.authors), 'author')}" if self.authors else ""
        kinds = f"{', '.join(self.formats)}; {', '.join(self.encodings)}"
        yield f"Read {counted(self.messages, 'message')}{by} from {counted(self.files, 'file')} ({kinds})."
        yield f"{'Would learn' if dry_run else 'Learned'} {self.learned:,} into `{brain}`."
        for reason, number in self.skipped.most_common():
            yield f"Skipped {number:,}: {reason}"
        if dry_run and self.examples:
            yield "The first, as they would be learned:"
            yield from (f"  {example}" for example in self.examples)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--format", "file_format", cls=_FormatOption)
@click.option("--encoding", metavar="NAME", help="Recognised by itself unless given, such as cp1252.")
@click.option("--dry-run", is_flag=True, help="Show what would be learned, and change nothing.")
@language_option
@brain_options
@json_option
def import_(
    target: Target,
    files: tuple[str, ...],
    file_format: str | None,
    encoding: str | None,
    dry_run: bool,
    language: str | None,
    as_json: bool,
) -> None:
    """Learn from chat logs, plays and prose.

    Takes files, folders, zip archives, and - for standard input. Importing a file again adds only what is new in it.
    """
    from adapters.importers import find_sources
    from brain import jsonl

    sources = list(find_sources(_expand(files), format=file_format, encoding=encoding, read_jsonl=jsonl.load))
    if not dry_run:
        _check(sources[1:])
    with target.open(changes=None if dry_run else "import", new=True, language=language) as (brain, wait):
        try:
            summary = wait(_learn(target, brain, sources, dry_run))
        except KeyboardInterrupt:
            if not dry_run:
                note("Run the same command again to go on: nothing is learned twice.")
            raise
    if as_json:
        show_json(summary.as_json(dry_run))
    else:
        show(*summary.as_lines(target.name, dry_run))


def _expand(files: tuple[str, ...]) -> list[str]:
    """The files that each pattern such as *.log stands for. Windows shells leave that to the program."""
    from glob import glob
    from pathlib import Path

    return [path for file in files for path in ([] if Path(file).exists() else sorted(glob(file))) or [file]]  # noqa: PTH207


def _check(sources: list["Source"]) -> None:
    """Read files through once. A brain takes a refused file out again, but not the files that it learned before."""
    files = [source for source in sources if source.size is not None]  # a pipe can be read only once
    with _progress(sum(file.size or 0 for file in files), "B", "Checking") as advance:
        for file in files:
            skipped = file.skipped.copy()
            deque(file.messages(), maxlen=0)
            file.skipped = skipped
            advance(file.size or 0)


async def _learn(target: Target, brain: "Brain", sources: list["Source"], dry_run: bool) -> _Summary:
    blocked = await target.blocked()
    refusal = await target.ask_control(lambda control, name: control.refusals(name))
    summary = _Summary()
    sizes = [source.size for source in sources]

    def offered(source: "Source", advance: Callable[[int], object]) -> Iterator[Message]:
        shown = 0
        for message in source.messages():
            summary.messages += 1
            if message.author:
                summary.authors.add(message.author)
            if reason := refusal(message):
                summary.skipped[reason] += 1
            else:
                yield message
            if not summary.messages % PROGRESS_EVERY:
                advance(source.position - shown)
                shown = source.position
        advance(source.position - shown)

    with _progress(None if None in sizes else sum(filter(None, sizes)), "B", "Learning") as advance:
        for source in sources:
            try:
                summary.add(source, await brain.learn_all(offered(source, advance), blocked=blocked, dry_run=dry_run))
            except MynahError as error:
                if dry_run or not summary.learned:
                    raise
                kept = f"{counted(summary.learned, 'message')} from the files before it"
                raise MynahError(f"{error} The brain keeps {kept}; run the same command again to go on.") from None
    return summary


@click.command()
@brain_options
def export(target: Target) -> None:
    """Print a brain as JSON Lines.

    Importing the result gives the same brain.
    """
    with target.open() as (brain, wait):
        wait(_export(brain))


async def _export(brain: "Brain") -> None:
    from brain import jsonl

    # A bar would tangle with the lines themselves on a terminal.
    with _progress(brain.size, " messages", "Exporting", wanted=not sys.stdout.isatty()) as advance:
        async for page in brain.messages():
            show_json_lines(b"".join(map(jsonl.dump, page)))
            advance(len(page))


@contextmanager
def _progress(total: int | None, unit: str, doing: str, wanted: bool = True) -> Iterator[Callable[[int], object]]:
    """A bar on standard error if that is a terminal, and the function that moves it on."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=doing, total=total, unit=unit, unit_scale=True, leave=False, delay=0.3) as bar:
        yield bar.update


COMMANDS = (import_, export)
