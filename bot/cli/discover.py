"""Commands that show the words, phrases and word classes that a brain finds, in the terminal and as a page."""

from pathlib import Path
from typing import BinaryIO

import click

from bot.cli.common import Target, brain_options, json_option
from bot.cli.output import note, show, show_json, show_table
from brain.message import MAX_TEXT, MynahError

MAX_SEGMENT = 50_000_000
"""Characters in a file to segment."""

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", help="Make the random choices repeatable."
)


@click.group()
def upwrite() -> None:
    """Show the words, phrases and word classes that Mynah finds by itself."""


@upwrite.command()
@click.argument("file", type=click.File("rb"))
def segment(file: BinaryIO) -> None:
    """Discover words from FILE's characters alone, and print its lines with a space at each boundary."""
    from adapters.decoding import Decoder
    from brain.upwrite import segmentation

    blocks, size = [], 0
    for block in Decoder(file.read):
        blocks.append(block)
        size += len(block)
        if "\0" in block:
            raise MynahError(f"{file.name} is not plain text. Unpack it, or save it as text.")
        if size > MAX_SEGMENT:
            raise MynahError(f"{file.name} has more than {MAX_SEGMENT:,} characters. Split it into smaller files.")
    if size:
        show(*segmentation.segment("".join(blocks).removesuffix("\n").split("\n")))


@upwrite.command()
@click.option("--limit", type=click.IntRange(min=1), default=100, metavar="N", help="How many to list; 100 by default.")
@brain_options
@json_option
def phrases(target: Target, limit: int, as_json: bool) -> None:
    """List the brain's phrases, best first."""
    from brain.inspection import discoveries

    with target.open() as (brain, wait):
        found = discoveries.phrases(brain, wait(target.blocked()))
    _show_list(found[:limit], as_json, f"`{target.name}` has not seen any words together often enough to find phrases.")


@upwrite.command()
@click.argument("word")
@click.option("--limit", type=click.IntRange(1, 20), default=10, metavar="N", help="How many to list; 10 by default.")
@brain_options
@json_option
def classes(target: Target, word: str, limit: int, as_json: bool) -> None:
    """List the words that are used most like WORD, nearest first."""
    from brain.inspection import discoveries

    with target.open() as (brain, wait):
        found = discoveries.similar_words(brain, word.strip(), wait(target.blocked()))
    _show_list(found[:limit], as_json, f"`{target.name}` has not seen `{word}` often enough to compare it.")


@upwrite.command()
@click.argument("text")
@seed_option
@brain_options
@json_option
def downwrite(target: Target, text: str, seed: int | None, as_json: bool) -> None:
    """UpWrite TEXT to phrases and classes, and spell it out again in five ways."""
    from brain.inspection import discoveries

    if len(text) > MAX_TEXT:
        raise MynahError(f"The text has more than {MAX_TEXT:,} characters. Give a shorter one.")
    with target.open() as (brain, wait):
        ways = discoveries.downwrites(brain, text.encode(errors="replace").decode(), seed, wait(target.blocked()))
    if as_json:
        show_json(ways)
    else:
        show_table((way.replace("_", " "), spelled) for way, spelled in ways.items())


@upwrite.command()
@click.option("--lines", type=click.IntRange(1, 1000), default=5, metavar="N", help="How many to print; 5 by default.")
@seed_option
@brain_options
@json_option
def babble(target: Target, lines: int, seed: int | None, as_json: bool) -> None:
    """Print text from a predictor that starts from the brain's characters and is told nothing of words."""
    from brain.inspection import discoveries

    with target.open() as (brain, wait):
        made = discoveries.babble(brain, lines, seed, wait(target.blocked()))
    _show_list(made, as_json, f"`{target.name}` has nothing to say.")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html")
@click.option("--prompt", metavar="TEXT", help="What the example reply answers.")
@brain_options
def report(target: Target, file: Path, prompt: str | None) -> None:
    """Write one self-contained page about the brain, with no author and no whole message on it."""
    from bot.report.page import render
    from brain.inspection.gather import gather

    # A slip such as `mynah report config.toml` must not destroy that file.
    if file.suffix.lower() not in (".html", ".htm"):
        raise MynahError(f"{file} is not a name for a page. End it in .html.")
    if not file.parent.is_dir():
        raise MynahError(f"There is no folder {file.parent}. Create it, or choose another.")
    with target.open() as (brain, wait):
        findings = wait(gather(brain, wait(target.blocked()), prompt))
    page = render(findings).encode()
    file.touch(mode=0o600)  # it holds the brain's words, so sharing it is the owner's decision
    file.write_bytes(page)
    note(f"Wrote {file}.")


def _show_list(found: list[str], as_json: bool, lack: str) -> None:
    if as_json:
        show_json(found)
    elif found:
        show(*found)
    else:
        note(lack)


COMMANDS = (upwrite, report)
