"""Erasing messages from the shell."""

import time
from collections.abc import Sequence

import click

from bot.cli.common import Target, brain_options, yes_option
from bot.cli.output import confirm, moment, note, show
from bot.times import parse_time
from bot.wording import counted
from brain.message import Message
from brain.request import Selection

_SHOWN = 160


@click.command()
@click.option("--id", "message_id", metavar="ID", help="One message, by its id in `mynah export`.")
@click.option("--author", metavar="A", help="An author's id or name, in any case.")
@click.option("--text", metavar="T", help="Whole words, in any case.")
@click.option("--channel", metavar="C", help="A channel, with its threads.")
@click.option("--since", metavar="TIME", help="A date (UTC unless it says otherwise), or an age such as 30m.")
@click.option("--until", metavar="TIME", help="The other end of the period.")
@brain_options
@yes_option
def forget(target: Target, yes: bool, **filters: str | None) -> None:
    """Erase the messages that match all the filters given.

    They leave the brain, its snapshots and the disk. No import or restore brings them back.
    """
    from bot.admin import leftovers

    selection, name = _selection(filters, time.time()), target.name
    with target.administer(erasing=True) as (admin, wait):
        found = wait(admin.search(name, selection))
        if found.undated:
            undated = counted(found.undated, "message")
            note(f"--since and --until cannot reach {undated} with no date. Use other filters.")
        if found.count and not yes:
            note(*preview(found.examples, found.count))
            confirm(f"Erase {counted(found.count, 'message')} from `{name}` and its snapshots for good?", yes)
        # With no match the disk is still scrubbed. What a bot has heard since then was not agreed to.
        erased = wait(admin.forget(name, selection if found.count else Selection(keys=())))
        if found.count:
            show(f"Erased {counted(erased, 'message')} from `{name}`.")
        else:
            show(f"0 messages in `{name}` match, so nothing was erased.")
        if problem := leftovers.warning(target.storage):
            note(problem)


def preview(examples: Sequence[Message], total: int) -> list[str]:
    """A line for each example, and one for the rest."""
    lines = []
    for each in examples:
        about = " ".join(filter(None, (moment(each.time) if each.time else "", each.channel, each.speaker)))
        text = " ".join(each.text.split())
        lines.append(f"  {about}{': ' if about else ''}{text[:_SHOWN]}{'…' if len(text) > _SHOWN else ''}")
    return lines + ([f"  and {total - len(examples):,} more"] if total > len(examples) else [])


def _selection(filters: dict[str, str | None], now: float) -> Selection:
    given = {name: value for name, value in filters.items() if value is not None}
    if not given:
        raise click.UsageError(
            "Say what to forget with --id, --author, --text, --channel, --since or --until. "
            "To empty a whole brain, use `mynah reset`."
        )
    # An unset variable in a script must not widen what is erased.
    if not all(value.strip() for value in given.values()):
        raise click.UsageError("A filter is empty. Give it a value, or leave it out.")
    since, until = (parse_time(given[end], now) if end in given else None for end in ("since", "until"))
    if since is not None and until is not None and since > until:
        raise click.UsageError("--since is later than --until, so nothing can match. Swap them.")
    return Selection(
        id=given.get("message_id"),
        speaker=given.get("author"),
        text=given.get("text"),
        channel=given.get("channel"),
        since=since,
        until=until,
    )
