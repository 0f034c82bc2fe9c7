"""Words and people that moderators keep out of a server or an IRC channel."""

from adapters.contract import Argument, Role
from bot.commands.call import Call, command
from bot.state.control import Ignored
from bot.wording import counted
from brain.message import MynahError
from brain.text.blocklist import Blocklist

MAX_RULES = 2000
MAX_PHRASE = 200


@command(
    "ignore spambot",
    "Neither learn from a person nor answer them.",
    Role.MODERATOR,
    Argument("who", "The person to ignore", kind="person"),
)
async def ignore(call: Call) -> None:
    ignores, route, person = call.state.control.ignores, call.route, call.who()
    if len(ignores.under(route.realm)) >= MAX_RULES:
        raise MynahError(f"I already ignore {MAX_RULES:,} people here, which is the most. Unignore some first.")
    ignores.put(route.realm, person.author, Ignored(_nick(call), route.home))
    await call.done("I will ignore them. To erase what they said, use `forget` with author:NAME.")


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
    for author in found:
        ignores.drop(realm, author)
    await call.done("I no longer ignore them." if found else "I was not ignoring them.")


@command(
    "block free gems",
    "Never say a word or phrase, nor learn messages that hold it.",
    Role.MODERATOR,
    Argument("text", "The word or phrase; leave it out to be shown the list privately", required=False, kind="text"),
)
async def block(call: Call) -> None:
    blocks, route, phrase = call.state.control.blocks, call.route, _phrase(call)
    listed = blocks.under(route.realm)
    if not phrase:
        await call.responder.whisper(f"Blocked here: {', '.join(sorted(listed)) or 'nothing'}")
        return
    if len(phrase) > MAX_PHRASE or not Blocklist([phrase]):
        raise MynahError(f"Give a word or a phrase of up to {MAX_PHRASE} characters.")
    if len(listed) >= MAX_RULES:
        raise MynahError(f"{MAX_RULES:,} phrases are blocked here, which is the most. Unblock some first.")
    blocks.put(route.realm, phrase, route.home)
    await call.done(
        f"Blocked, which makes {counted(len(blocks.under(route.realm)), 'phrase')}. To erase it too, use `forget`."
    )


@command(
    "unblock free gems",
    "Allow a blocked word or phrase again.",
    Role.MODERATOR,
    Argument("text", "The word or phrase", kind="text"),
)
async def unblock(call: Call) -> None:
    blocks, realm, phrase = call.state.control.blocks, call.route.realm, _phrase(call)
    if blocks.get(realm, phrase) is None:
        raise MynahError(f"That is not blocked here. To see what is: {call.prefix}block")
    blocks.drop(realm, phrase)
    await call.done("Unblocked.")


def _nick(call: Call) -> str:
    """Beside a stable id, a name identifies nobody. Elsewhere it catches someone who changes host."""
    return "" if call.room.platform.stable_ids else call.who().name.casefold()


def _phrase(call: Call) -> str:
    return " ".join(call.text("text").casefold().split())
