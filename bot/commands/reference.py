"""Writes docs/commands.md from the command table: `python -m bot.commands.reference`."""

from pathlib import Path

from adapters.contract import Signature
from adapters.typed import usage
from bot.commands import COMMANDS
from bot.commands.status import ROLES
from bot.state.rate_limits import Limits, Rate

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"

_INTRODUCTION = """\
<!-- Written by `python -m bot.commands.reference` from bot/commands/. Edit those files, not this one. -->
# Chat commands

| Where | Type | Moderators | Admins | To confirm |
|---|---|---|---|---|
| Discord | `/mynah NAME`, `/mynah-mod NAME`, `/mynah-admin NAME` | Manage Messages | Manage Server | press the button |
| IRC | `!mynah NAME` | channel operators | `admins` in the configuration | `confirm CODE` |
| Terminal | `/NAME` | you | you | `y` |

Discord shows each group only to those who may use it, and `/mynah-admin` has the moderators' commands too.
Its message menu also has "Why?" and "Forget this". In the terminal, `/quit` or Ctrl-D leaves.

Only the caller sees an answer, except for {public}.
These also work in a direct message, and for someone who is ignored: {personal}.
"""

_DETAILS = """\
## What a command covers

| Commands | Cover |
|---|---|
| `optout`, `optin`, `unsay`, `forgetme`, `mydata`, `imitable` | The caller, in every brain of this bot |
| `listen`, `learn`, `speak`, `quiet`, `chance`, `style`, `character`, `backfill` | The channel, with its threads |
| `filter` | The Discord server, or the IRC channel |
| `block`, `ignore` | The IRC channel; on Discord, [the channels that the caller moderates](discord.md#moderators) |
| `retention` | All of a Discord server's own brains, the IRC channel's brain, or the shared brain |
| `import`, `save`, `snapshots`, `restore`, `reset` | The brain that this channel uses |
| `why` | That brain and the server's public one; on Discord, only messages of channels that the caller moderates |
| `forget` | The same, and on Discord what those channels have in other brains; for an admin, the whole server |

In a brain that the configuration shares between channels or servers, `reset`, `restore` and `retention` are for the
configured `admins` alone, and `why` and `forget` reach only the caller's own server or IRC channel. There `why`
also shows imported logs to the configured `admins`, and to a Discord server's admins if the bot is in no other server.

## Filters for `forget`

A message must match every filter. Whatever is not a filter is the phrase, which matches whole words in any case.
The count includes copies that only a snapshot holds, and the bot's own lines that were made from those messages.
Before it asks, it shows the caller alone up to three of them, from channels that they may read.
On IRC, a search by phrase [counts only what it may show](irc.md#erasing-by-phrase), and always asks.

| Filter | Example |
|---|---|
| Phrase | `spare key`, or `"author: unknown"` for words that look like a filter |
| Author, by name, id or mention | `author:ana`, `author:"Lady Bracknell"` |
| Time: a date, UTC unless it says otherwise, or an age | `since:30m`, `until:2024-03-09T18:00+01:00` |
| Channel | `channel:here`, `channel:#lab` |
| Message id, as `mynah export` prints it | `id:41` |

Durations take `s`, `m`, `h`, `d`, `w`, `mo` and `y`, alone or together as in `1h30m`.
"""

_LIMITS = """\
## Limits

A message past a limit on replies is still learned, and `status` names the limit. The terminal has none.
On IRC, [flood control](irc.md#limits) also drops replies that would have to wait too long.

| What | Limit |
|---|---|
| Replies to one person | {person} |
| Replies in one channel | {channel} |
| Tries at an unprompted remark in one channel | {unprompted} |
| Commands from a member | {commands}; `optout` always works |
| `unsay`, `forgetme` and `mydata` | {searches} |
| A prompt that has waited {limits.stale_seconds:g} s | Gets no reply |
| Messages waiting to be learned | {limits.channel_queue:,} in a channel and {limits.total_queue:,} in all; \
more are dropped, which is logged |

Accounts marked as bots are neither answered nor learned from. Against those that are not marked, every
{limits.unnamed_every}th reply in an exchange is not addressed to anyone, which stops a bot that waits for its name.
The bot also rests from a person for {limits.rest_seconds:g} s after {limits.instant_turns} answers in a row that each \
came within {limits.instant_seconds:g} s,
or after {limits.longest_exchange} without a pause of {limits.pause_seconds:g} s.
"""


def render() -> str:
    signatures = [command.signature for command in COMMANDS.values()]
    limits = Limits()
    sections = [
        _INTRODUCTION.format(
            public=_listed([each.name for each in signatures if each.public]),
            personal=_listed([name for name, command in COMMANDS.items() if command.personal]),
        )
    ]
    for role, title in ROLES.items():
        rows = "".join(_row(signature) for signature in signatures if signature.role == role)
        sections.append(f"## {title}\n\n| Command | What it does | Example |\n|---|---|---|\n{rows}")
    rates = {
        name: f"{rate.burst} at once, then one every {rate.every:g} s"
        for name, rate in vars(limits).items()
        if isinstance(rate, Rate)
    }
    return "\n".join([*sections, _DETAILS, _LIMITS.format(limits=limits, **rates)])


def _row(signature: Signature) -> str:
    arguments = "".join(f" {each.name.upper()}: {each.help}." for each in signature.typed if not each.choices)
    shown = usage(signature).replace("|", r"\|")
    return f"| `{shown}` | {signature.help}{arguments} | `{COMMANDS[signature.name].example}` |\n"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
