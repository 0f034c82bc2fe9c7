"""Moderators find where a reply came from, and erase messages."""

from dataclasses import replace

from adapters.contract import Argument, Role
from bot.commands.call import Call, command
from bot.commands.forget_filters import parse_filters
from bot.privacy.holders import holders
from bot.state.brain_names import family
from bot.state.routing import top
from bot.wording import counted
from brain.message import Message, MynahError
from brain.request import Reply, Selection

_SOURCES_SHOWN = 8
_SOURCE_LENGTH = 200


@command(
    "forget author:ana since:30m spare key",
    "Count the messages that match, ask, then erase them for good.",
    Role.MODERATOR,
    Argument(
        "what",
        "A phrase, and any of author:NAME since:TIME until:TIME channel:here id:ID",
        required=False,
        kind="text",
    ),
)
async def forget(call: Call) -> None:
    if target := call.event.target_id:
        if reply := await _recent(call):
            await _offer_sources(call, reply)
            return
        selection = Selection(discord_ids=(target,))
    else:
        selection = parse_filters(call.text("what"), here=call.room.channel, now=call.state.clock())
    if not await _offer(call, selection, _brains(call, selection), "Erase {} for good?"):
        await call.responder.answer("No message that I hold matches that.")


@command("why", "Show you, privately, what my last reply here was made from.", Role.MODERATOR)
async def why(call: Call) -> None:
    reply = await _recent(call)
    if reply is None:
        raise MynahError(
            "That is not one of my recent replies." if call.event.target_id else "I have said nothing here lately."
        )
    sources = await _sources(call, reply)
    lines = [
        f"Style: {reply.style}. Keywords: {', '.join(reply.keywords) or 'none'}. "
        f"Associations: {', '.join(reply.associations) or 'none'}."
    ]
    lines += [f"{each.speaker or 'unnamed'}: {_shortened(each.text)}" for each in sources[:_SOURCES_SHOWN]]
    if reply.starter:
        lines.append("It came from the starter brain, not from anything said here.")
    elif (hidden := len(set(reply.sources)) - len(sources[:_SOURCES_SHOWN])) > 0:
        lines.append(f"Not shown: {counted(hidden, 'source')}, from elsewhere, since erased, or past the first few.")
    await call.responder.whisper("\n".join(lines))
    if sources:
        await _offer_sources(call, reply)


async def _recent(call: Call) -> Reply | None:
    route = call.route
    if call.bot.audiences.leaks(route.brain):
        return None
    async with call.state.pool.read(route.brain) as brain:
        return brain.recent(call.room.channel, call.event.target_id or None)


async def _sources(call: Call, reply: Reply) -> list[Message]:
    route = call.route
    if not reply.sources:
        return []
    selection = replace(call.state.router.reach(call.room, route.brain), keys=reply.sources)
    async with call.state.pool.read(route.brain) as brain:
        return [each async for page in brain.messages(selection) for each in page]


async def _offer_sources(call: Call, reply: Reply) -> None:
    question = "Erase this reply's sources and my lines made from them, {} in all, for good?"
    if not reply.sources or not await _offer(call, Selection(keys=reply.sources), [call.route.brain], question):
        await call.responder.answer("That reply was made from nothing that you can erase here.")


def _brains(call: Call, selection: Selection) -> list[str]:
    """This room's brain, and those that its channel used before.

    A count tells whether something was said, so only an admin reaches the server's other restricted brains.
    """
    route, room = call.route, call.room
    if not room.platform.edits:
        return [route.brain]
    channel = "" if call.person.role >= Role.ADMIN else top(room)
    return sorted({route.brain, *holders(call.state, room.platform, room.server, channel)})


def _within_reach(call: Call, brain: str, selection: Selection) -> Selection | None:
    """The selection, narrowed to what the caller may touch in that brain. None if that is nothing."""
    route, room = call.route, call.room
    reach = call.state.router.reach(room, brain)
    if brain not in (route.brain, route.home):
        if family(brain) != route.realm:  # one that the configuration used to share
            reach = Selection(server=room.server)
        if call.person.role < Role.ADMIN:
            reach = replace(reach, channel=top(room))
    if reach.channel and selection.channel not in (None, reach.channel):
        return None
    return replace(selection, server=reach.server, channel=reach.channel or selection.channel)


async def _offer(call: Call, selection: Selection, brains: list[str], question: str) -> bool:
    """Count, and ask before erasing. False if nothing matches."""
    matches: dict[str, Selection] = {}
    total = 0
    for name in brains:
        if narrowed := _within_reach(call, name, selection):
            async with call.state.pool.read(name) as brain:
                if count := await brain.count(narrowed):
                    matches[name] = narrowed
                    total += count

    async def erase(call: Call) -> None:
        erased = await call.bot.erasure.erase_matches(matches)
        call.bot.voices.refresh()
        await call.responder.answer(f"Erased {counted(erased)}.")

    if total:
        await call.confirm(question.format(counted(total)), erase)
    return total > 0


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SOURCE_LENGTH else text[: _SOURCE_LENGTH - 1] + "…"
