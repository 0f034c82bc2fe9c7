"""Messages in and out: `import` and `export`."""

import gc
import os
import sys
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

import click

from bot.cli.common import Learn, Target, brain_options, importing, json_option, language_option
from bot.cli.output import note, show, show_json, show_json_lines
from bot.config.load import Config, config_text, load_config, load_environment
from bot.wording import counted
from brain.message import REMOVED, REPAIRED, Message, MynahError
from brain.request import Selection, Tally

if TYPE_CHECKING:
    from adapters.importers import Authors, Source
    from brain.storage.backend import Repository
    from brain.threads import Worker

EXAMPLES = 5
HELPED_FROM = 4 << 20
"""Bytes of logs from which an import uses a second process."""
_OVERLAP = 3  # files
PROGRESS_EVERY = 1000
"""Messages between two updates of a progress bar."""
_READ_AHEAD = 2_000_000  # characters, with 100 more for each message

_Reading = tuple["Source", Iterator[Message]]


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
    refused: list[str] = field(default_factory=list)
    """Why each file that was left out was left out."""
    relays: list[str] = field(default_factory=list)
    bots: list[str] = field(default_factory=list)

    def add(self, source: "Source", tally: Tally) -> None:
        self.files += 1
        self.formats[source.format] += 1
        self.encodings[source.encoding] += 1
        self.learned += tally.learned
        self.skipped += source.skipped + tally.skipped
        self.examples = (self.examples + tally.examples)[:EXAMPLES]

    def as_json(self, dry_run: bool) -> dict[str, object]:
        rare = {"repaired": self.skipped[REPAIRED], "removed": self.skipped[REMOVED], "refused": self.refused}
        return {
            "format": ", ".join(self.formats),
            "encoding": ", ".join(self.encodings),
            "files": self.files,
            "messages": self.messages,
            "authors": len(self.authors),
            "learned": self.learned,
            "skipped": dict(self._skipped()),
            "dry_run": dry_run,
            # Only where there is something to say.
            **{name: found for name, found in rare.items() if found},
        } | ({"examples": self.examples, "relays": self.relays, "bots": self.bots} if dry_run else {})

    def _skipped(self) -> list[tuple[str, int]]:
        return [(reason, number) for reason, number in self.skipped.most_common() if reason not in (REPAIRED, REMOVED)]

    def as_lines(self, brain: str, dry_run: bool) -> Iterator[str]:
        by = f" by {counted(len(self.authors), 'author')}" if self.authors else ""
        kinds = f"{', '.join(self.formats)}; {', '.join(self.encodings)}"
        yield f"Read {counted(self.messages, 'message')}{by} from {counted(self.files, 'file')} ({kinds})."
        yield f"{'Would learn' if dry_run else 'Learned'} {self.learned:,} into `{brain}`."
        if number := self.skipped[REPAIRED]:
            yield f"{'Would repair' if dry_run else 'Repaired'} {number:,} that an earlier import read differently."
        if number := self.skipped[REMOVED]:
            yield f"{'Would remove' if dry_run else 'Removed'} {number:,} that an earlier import should have skipped."
        for reason, number in self._skipped():
            yield f"Skipped {number:,}: {reason}"
        if self.relays:
            yield f"Relays, whose lines go to the people behind them: {', '.join(self.relays)}"
        if self.bots:
            yield f"These look like bots. Leave one out with --exclude AUTHOR: {', '.join(self.bots[:20])}"
        if dry_run and self.examples:
            yield "The first, as they would be learned:"
            yield from (f"  {example}" for example in self.examples)


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--format", "file_format", cls=_FormatOption)
@click.option("--encoding", metavar="NAME", help="Recognised by itself unless given, such as cp1252.")
@click.option("--exclude", metavar="AUTHOR", multiple=True, help="Skip this nick or id, such as a bot. Repeatable.")
@click.option("--server", metavar="ID", help="Which Discord server, if markov-discord's database holds several.")
@click.option("--dry-run", is_flag=True, help="Show what would be learned, and change nothing.")
@language_option
@brain_options
@json_option
def import_(
    target: Target,
    files: tuple[str, ...],
    file_format: str | None,
    encoding: str | None,
    exclude: tuple[str, ...],
    server: str | None,
    dry_run: bool,
    language: str | None,
    as_json: bool,
) -> None:
    """Learn from chat logs, other bots' brains, plays and prose.

    Takes files, folders, zip archives, and - for standard input. Importing a file again adds only what is new in it.
    """
    # An import makes millions of small objects and hardly any cycles, so looking for those often is wasted time.
    gc.set_threshold(50_000)
    from adapters.importers import find_sources
    from brain import jsonl

    summary, authors = _Summary(), _authors(exclude)
    sources = list(
        find_sources(
            _expand(files),
            format=file_format,
            encoding=encoding,
            read_jsonl=jsonl.load,
            authors=authors,
            server=server,
            refuse=lambda error: summary.refused.append(str(error)),
        )
    )
    if sources:
        _import(target, sources, summary, dry_run, language)
    summary.relays = sorted(authors.relays)
    if summary.files and as_json:
        show_json(summary.as_json(dry_run))
    elif summary.files:
        show(*summary.as_lines(target.name, dry_run))
    if len(summary.refused) == 1 and not summary.files:
        raise MynahError(summary.refused[0])
    if summary.refused:
        total = counted(len(summary.refused) + summary.files, "file")
        refused = f"Nothing was learned from {len(summary.refused):,} of {total}:"
        raise MynahError("\n  ".join([refused, *summary.refused]))


def _import(target: Target, sources: list["Source"], summary: _Summary, dry_run: bool, language: str | None) -> None:
    with ExitStack() as helping:
        target.worker = _worker(target, sources, helping)
        with importing():
            from brain.brain import Brain  # while the helper starts

        with target.connected() as (storage, wait):
            existed = target.exists
            new_brain = not existed and not wait(Brain.erased(storage, target.name))  # erasures outlive their brain
            readings = [(each, each.messages(mistakes=True, new_brain=new_brain)) for each in sources]
            if not existed and not (readings := _from_first_readable(readings, summary)):
                return
            with target.learner(dry_run=dry_run, language=language) as (learn, _):
                try:
                    wait(_learn(learn, readings, summary, dry_run, _OVERLAP if target.worker.helper else 0))
                    target.worker.dismiss_helper()
                except KeyboardInterrupt:
                    if not dry_run:
                        note("Run the same command again to go on: nothing is learned twice.")
                    raise


def _worker(target: Target, sources: list["Source"], stack: ExitStack) -> "Worker":
    """With a second process, if the files are large enough to pay for one and no running bot will take them."""
    from bot.admin.protocol import address_path
    from brain.threads import Helper, Worker, spare_core

    helper = None
    large = sum(source.file.likely_size for source in sources) >= HELPED_FROM
    if large and spare_core() and not address_path(target.data).exists():
        with suppress(OSError):
            helper = stack.enter_context(closing(Helper("brain.learn.helper")))
    return Worker(helper)


def _authors(excluded: tuple[str, ...]) -> "Authors":
    """With the bridges and nicks of the configuration, which commands on a brain do not otherwise need."""
    from bot.config.importing import configured_authors

    path = click.get_current_context().params["config_path"]
    environ, config = load_environment(path, os.environ), Config()
    try:
        config = load_config(path, environ) if config_text(path, environ) else config
    except MynahError as error:
        note(f"No bridges or nicks were read from the configuration. {error}")
    return configured_authors(config, excluded)


def _expand(files: tuple[str, ...]) -> list[str]:
    """The files that each pattern such as *.log stands for. Windows shells leave that to the program."""
    from glob import glob
    from pathlib import Path

    return [path for file in files for path in ([] if Path(file).exists() else sorted(glob(file))) or [file]]  # noqa: PTH207


def _from_first_readable(readings: list[_Reading], summary: _Summary) -> list[_Reading]:
    """Reads ahead, so that no brain is made for files that are all refused. What it reads is not read again."""
    from adapters.importers import RefusedError

    for at, (source, stream) in enumerate(readings):
        head, size = [], 0
        try:
            for message in stream:
                head.append(message)
                if (size := size + len(message.text) + 100) > _READ_AHEAD:
                    break
        except RefusedError as error:
            summary.refused.append(str(error))
        else:
            return [(source, chain(iter(head), stream)), *readings[at + 1 :]]
    return []


async def _learn(learn: Learn, readings: list[_Reading], summary: _Summary, dry_run: bool, overlap: int) -> None:
    """Files are read in order, and stored in order. Up to `overlap` of them are read before their turn to be stored."""
    import asyncio

    from adapters.importers import EXCLUDED, OWN, RefusedError, Suspects

    suspects, loop = Suspects(), asyncio.get_running_loop()
    learning: deque[tuple[Source, asyncio.Task[Tally]]] = deque()

    def offered(
        source: "Source", stream: Iterator[Message], advance: Callable[[int], object], read: asyncio.Future[None]
    ) -> Iterator[list[Message]]:
        shown = messages = 0
        authors: set[str] = set()
        while page := [*islice(stream, PROGRESS_EVERY)]:
            said = [each.author for each in page if each.skip in ("", OWN, EXCLUDED)]
            messages += len(said)
            authors.update(said)
            for message in page if dry_run else ():
                if not message.skip:
                    suspects.see(message)
            advance(source.position - shown)
            shown = source.position
            yield page
        advance(source.position - shown)
        summary.messages += messages
        summary.authors |= authors - {""}
        loop.call_soon_threadsafe(read.set_result, None)

    async def finish(source: "Source", tally: Awaitable[Tally]) -> None:
        try:
            summary.add(source, await tally)
        except RefusedError as error:
            summary.refused.append(str(error))
        except MynahError as error:
            if dry_run or not summary.learned:
                raise
            kept = f"{counted(summary.learned, 'message')} from the files before it"
            raise MynahError(f"{error} The brain keeps {kept}; run the same command again to go on.") from None

    with _progress(sum(source.size for source, _ in readings), "B", "Learning") as advance:
        try:
            for source, stream in readings:
                read = loop.create_future()
                tally = asyncio.ensure_future(learn(chain.from_iterable(offered(source, stream, advance, read))))
                learning.append((source, tally))
                await asyncio.wait([read, tally], return_when=asyncio.FIRST_COMPLETED)
                while len(learning) > overlap or (learning and learning[0][1].done()):
                    await finish(*learning.popleft())
            while learning:
                await finish(*learning.popleft())
        finally:
            for _, tally in learning:
                tally.cancel()
            await asyncio.gather(*(tally for _, tally in learning), return_exceptions=True)
    summary.bots = list(suspects.names())


@click.command()
@brain_options
def export(target: Target) -> None:
    """Print a brain as JSON Lines.

    Importing the result gives the same brain.
    """
    gc.set_threshold(50_000)
    with target.connected() as (storage, wait), ExitStack() as stack:
        target.check()
        # Or SQLite's thread would wait to start on a page for longer than writing the last one takes.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.0001)
        wait(_export(storage.repository(target.name)))


async def _export(repository: "Repository") -> None:
    """Straight from the store: a Brain would import numpy and all that replies need."""
    import asyncio

    from brain import jsonl
    from brain.storage.exporting import Screen

    async with await repository.open() as store:
        try:
            screen = await Screen.of(store, repository.tombstones)
        except MynahError as error:  # an export is the way to rescue a brain
            screen = Screen()
            note(f"{error} This export may hold erased messages, and does not mark the guarded ones.")
        # A bar would tangle with the lines themselves on a terminal.
        with _progress(await store.size(), " messages", "Exporting", wanted=not sys.stdout.isatty()) as advance:
            coming = asyncio.ensure_future(anext(pages := store.messages(Selection()), None))
            try:
                while page := await coming:
                    coming = asyncio.ensure_future(anext(pages, None))
                    await asyncio.sleep(0)  # the database starts on that page, and reads it while this one is written
                    show_json_lines(jsonl.dump(*screen.apply(page)))
                    advance(len(page))
            finally:
                coming.cancel()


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
