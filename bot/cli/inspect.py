"""Commands that show what the models see."""

import click

from bot.cli.common import Target, brain_options, json_option
from bot.cli.output import note, show, show_json, show_table


@click.group()
def inspect() -> None:
    """Look inside a brain's models."""


@inspect.command()
@click.argument("word")
@click.option("--limit", type=click.IntRange(min=1), default=20, metavar="N", help="How many to list; 20 by default.")
@brain_options
@json_option
def associations(target: Target, word: str, limit: int, as_json: bool) -> None:
    """List the words that answer WORD, best first."""
    with target.open() as (brain, wait):
        found = wait(brain.associations(word, limit, blocked=wait(target.blocked())))
    if as_json:
        show_json(found)
    elif found:
        show_table([("word", "bits", "count"), *((each.word, each.bits, each.count) for each in found)])
    else:
        note(f"`{target.name}` has not seen enough answers to `{word}`.")


@inspect.command()
@click.argument("text")
@brain_options
@json_option
def surprise(target: Target, text: str, as_json: bool) -> None:
    """Show how surprising each word of TEXT is."""
    with target.open() as (brain, wait):
        found = wait(brain.surprise(text))
    if as_json:
        show_json(found)
    else:
        show_table([("word", "bits", "entropy"), *((each.word, each.bits, each.entropy) for each in found)])


@inspect.command()
@click.argument("a")
@click.argument("b")
@brain_options
@json_option
def crossover(target: Target, a: str, b: str, as_json: bool) -> None:
    """Cross two sentences at the largest pattern that they share."""
    from brain.reply.styles import evolve

    pattern, children = evolve.crossover(a, b)
    if as_json:
        show_json({"pattern": pattern, "children": children})
    else:
        show(f"Pattern: {' '.join(pattern) or '(none)'}", *children)
