"""Words and people that moderators keep out of a server or an IRC channel."""

import re

from adapters.contract import Argument, Role
from bot.commands.block_origins import drop_origins, key_for, known_to
from bot.commands.call import Call, command
from bot.commands.rule_scope import is_local, set_in_channels, where
from bot.state.control import Ignored
from bot.state.routing import in_force
from bot.wording import counted
from brain.message import Message, MynahError
from brain.request import Filter
from brain.text.blocklist import FEWEST_LETTERS, Blocklist, filter_in, is_too_broad

MAX_RULES = 2000
MAX_PHRASE = 200
_SEPARATOR = re.compile(r"[\n，、]|(?<!\d),|,(?!\d)")
_LEVELS = {
    Filter.OFF: "My built-in filter is off here, so I may say anything that I learned and that is not blocked.",
    Filter.SLURS: "Here I never say slurs or terms for sexual abuse. I may swear, if people here do.",
    Filter.SWEARING: "Here I never swear, nor say slurs or terms for sexual abuse.",
}


@command(
    "ignore spambot",
    "Neither learn from a person nor answer them.",
    Role.MODERATOR,
    Argument("who", "The person to ignore", kind="person"),
)
async def ignore(call: Call) -> None:
    ignores, route, person = call.state.control.ignores, call.route, call.who()
    if len(in_force(ignores.under(route.realm), route.settings.ignores)) >= MAX_RULES:
        raise MynahError(f"I already ignore {MAX_RULES:,} people here, which is the most. Unignore some first.")
    if set_in_channels(call, "ignores", [person.author], ignores.under(route.realm), wanted=True):
        ignores.put(route.realm, person.author, Ignored(_nick(call), route.home))
    await call.done(f"I will ignore them{where(call)}. To erase what they said, use `forget` with author:NAME.")


@command(
    "unignore spambot",
    "Stop ignoring a person.",
    Role.MODERATOR,
    Argument("who", "The person to hear again", kind="person"),
)
async def unignore(call: Call) -> None:
    ignores, realm, nick = call.state.control.ignores, call.route.realm, _nick(call)
    found = [
        author
        for author, ignored in ignores.under(realm).items()
        if author == call.who().author or (nick and ignored.nick == nick)
    ]
    if found and is_local(call):
        raise MynahError("That was set for the whole server, so only a moderator of the whole server can undo it.")
    was_ignored = found or call.route.settings.ignores.get(call.who().author)
    if set_in_channels(call, "ignores", [call.who().author], ignores.under(realm), wanted=False):
        for author in found:
            ignores.drop(realm, author)
    await call.done(f"I no longer ignore them{where(call)}." if was_ignored else "I was not ignoring them here.")


@command(
    "block free gems, nitro*",
    "Never say some words or phrases, nor learn messages that hold them.",
    Role.MODERATOR,
    Argument(
        "text",
        "Phrases with commas between, and * for any letters; leave it out to be shown the list privately",
        required=False,
        kind="text",
    ),
)
async def block(call: Call) -> None:
    blocks, route, listed = call.state.control.blocks, call.route, set(_blocked(call).values())
    if not call.text("text"):
        await call.responder.whisper(f"Blocked here: {await _shown(call, sorted(listed))}{_apart(call)}")
        return
    phrases = _phrases(call)
    if len(listed | phrases) > MAX_RULES:
        raise MynahError(f"At most {MAX_RULES:,} phrases can be blocked here, so I added none. Unblock some first.")
    if any(len(phrase) > MAX_PHRASE for phrase in phrases) or not Blocklist(phrases):
        raise MynahError(f"Give words or phrases of up to {MAX_PHRASE} characters each, with commas between them.")
    if broad := sorted(filter(is_too_broad, phrases)):
        raise MynahError(
            f"`{broad[0]}` would block too much, so I added nothing. A wildcard needs {FEWEST_LETTERS} letters. "
            "For a star itself, write `\\*`."
        )
    keys = [key_for(call, phrase) for phrase in phrases]
    if set_in_channels(call, "blocks", keys, blocks.under(route.realm), wanted=True):
        for key in keys:
            blocks.put(route.realm, key, route.home)
    total = counted(len(listed | phrases), "phrase")
    await call.done(f"Blocked{where(call)}, which makes {total}. To erase what I learned, use `forget`.")


@command(
    "unblock free gems",
    "Allow blocked words or phrases again.",
    Role.MODERATOR,
    Argument("text", "The phrases, with commas between", kind="text"),
)
async def unblock(call: Call) -> None:
    known, whole = _blocked(call), _stored(call.text("text"))
    listed = set(known.values())
    # A phrase from before lists and wildcards may hold commas, and its stars are escaped.
    found = listed & {whole} or listed & {whole.replace("*", "\\*")}
    phrases = found or _phrases(call)
    if not phrases & listed:
        raise MynahError(f"That is not on the list here. To see the list: {call.prefix}block{_apart(call)}")
    blocks, realm = call.state.control.blocks, call.route.realm
    keys = [key for key, phrase in known.items() if phrase in phrases]
    if set_in_channels(call, "blocks", keys, blocks.under(realm), wanted=False):
        for key in keys:
            blocks.drop(realm, key)
    drop_origins(call, keys)
    missed = f", except for {counted(len(phrases - listed), 'phrase')} not on the list" if phrases - listed else ""
    await call.done(f"Unblocked{where(call)}{missed}.{_apart(call)}")


@command(
    "filter swearing",
    "Choose what I never say: slurs and sexual abuse (the default), swearing too, or neither.",
    Role.ADMIN,
    Argument("level", "Leave it out to see the level", required=False, choices=("slurs", "swearing", "off")),
)
async def filter_(call: Call) -> None:
    blocks, route = call.state.control.blocks, call.route
    if name := call.text("level"):
        for level in Filter:
            blocks.drop(route.realm, level.value)
        blocks.put(route.realm, Filter[name.upper()].value, route.home)
    await call.done(_LEVELS[filter_in(await call.state.router.blocked(route))])


def _nick(call: Call) -> str:
    """Beside a stable id, a name identifies nobody. Elsewhere it catches someone who changes host."""
    return "" if call.room.platform.stable_ids else call.who().name.casefold()


def _blocked(call: Call) -> dict[str, str]:
    """By key, the phrases that the caller may know of. A blocked phrase is often one that somebody wants kept quiet."""
    in_realm = () if is_local(call) else call.state.control.blocks.under(call.route.realm)
    return known_to(call, set(in_force(in_realm, call.route.settings.blocks)).difference(Filter))


async def _shown(call: Call, phrases: list[str]) -> str:
    """An admin is shown every one, or nobody could undo a block that they have forgotten."""
    if not phrases or call.reads_history or call.person.role is Role.ADMIN:
        return ", ".join(phrases) or "nothing"
    async with call.state.pool.read(call.route.brain) as brain:
        shown = [each.text for each in await brain.veiled([Message(phrase) for phrase in phrases])]
    return ", ".join(shown) + ("" if shown == phrases else "\nWhat may be a password is shown only to an admin.")


def _apart(call: Call) -> str:
    note = "\nWhat is blocked for the whole server holds too. Only its moderators can see or undo that."
    return note if is_local(call) else ""


def _phrases(call: Call) -> set[str]:
    return set(map(_stored, _SEPARATOR.split(call.text("text")))) - {""}


def _stored(phrase: str) -> str:
    return " ".join(phrase.casefold().split())
