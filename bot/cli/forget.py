"""Erasing messages from the shell."""

import time
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from bot.cli.common import Target, brain_options, yes_option
from bot.cli.output import confirm, show
from bot.times import parse_time
from bot.wording import counted
from brain.request import Selection

if TYPE_CHECKING:
    from brain.brain import Brain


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
    from bot.privacy.erase import Erasure
    from bot.state.control import Control

    selection, name = _selection(filters, time.time()), target.name
    with target.open(changes="forget") as (brain, wait):
        if matching := wait(brain.count(selection)):
            confirm(f"Erase {counted(matching, 'message')} from `{name}` and its snapshots for good?", yes)
        control = wait(Control.open(target.data))
        try:
            erasure = Erasure(control, _OpenBrain(brain), report=lambda *_: None)  # a brain's errors are raised here
            if matching:
                show(f"Erased {counted(wait(erasure.erase_matches({name: selection})), 'message')} from `{name}`.")
            # An earlier erasure may have been interrupted, perhaps just before the bytes left the disk.
            if errors := wait(erasure.finish(name)).errors:
                raise errors[0]
            if not matching:
                wait(brain.scrub())
                show(f"0 messages in `{name}` match, so nothing was erased.")
        finally:
            wait(control.close())


@dataclass(frozen=True)
class _OpenBrain:
    """The one brain that the shell holds, in place of the bot's pool."""

    brain: "Brain"

    def exists(self, name: str) -> bool:
        return name == self.brain.name

    def use(self, name: str) -> "nullcontext[Brain]":
        return nullcontext(self.brain)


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
