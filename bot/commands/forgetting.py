"""Moderators find where a reply came from, and erase messages."""

from dataclasses import replace

from adapters.contract import Argument, Role
from bot.commands.call import Call, command
from bot.commands.forget_filters import parse_filters
from bot.commands.rule_scope import where
from bot.privacy.holders import holders
from bot.state.brain_names import family
from bot.state.routing import top
from bot.wording import counted
from brain.brain import Brain
from brain.message import Kind, Message, MynahError
from brain.request import Reply, Selection

_SOURCES_SHOWN = 8
_MATCHES_SHOWN = 3
_SOURCE_LENGTH = 200
_MOST_COUNTED = 100
_MOST_SCREENED = 500  # far more, so that a hidden match does not take the place of one that would count
_SCREENED_AT_ONCE = 10  # replies wait for the same thread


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
    if selection.text and not call.reads_history and _within_reach(call, call.route.brain, selection):
        await _offer_veiled(call, selection)
        return
    undated = await _undated(call, selection)
    if matches := await _matches(call, selection):
        await _show_some(call, selection, list(matches))
        await offer(call, matches, "Erase {} for good?" + undated)
    else:
        older = " If it is an older reply of mine, `forget` a phrase of it." if target else ""
        await call.responder.answer(f"No message that I hold matches that{where(call)}.{undated}{older}")


@command("why", "Show you, privately, what my last reply here was made from, and offer to erase that.", Role.MODERATOR)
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
    lines += map(_quoted, sources[:_SOURCES_SHOWN])
    if reply.starter:
        lines.append("It came from the starter brain, not from anything said here.")
    elif (hidden := len(set(reply.sources)) - len(sources[:_SOURCES_SHOWN])) > 0:
        lines.append(f"Not shown: {counted(hidden, 'source')}, from elsewhere, since erased, or past the first few.")
    await call.responder.whisper("\n".join(lines))
    if sources:
        await _offer_sources(call, reply)


async def _recent(call: Call) -> Reply | None:
    route, authority = call.route, call.event.authority
    if call.bot.audiences.leaks(route.brain):
        return None
    if authority and top(call.room) in authority.unreadable and not call.event.target_id:
        return None  # it may be from before they came
    async with call.state.pool.read(route.brain) as brain:
        reply = brain.recent(call.room.channel, call.event.target_id or None)
        reply = reply and await brain.explain(reply, blocked=await call.state.router.blocked(route))
        if reply is None or route.home == route.brain:
            return reply
        borrowed = set(reply.sources) - await brain.find(Selection(keys=reply.sources))
    # A brain forgets its replies along with their sources, but is not told of those in the public brain.
    return None if await Brain.erased(call.state.storage, route.home, list(borrowed)) else reply


async def _sources(call: Call, reply: Reply) -> list[Message]:
    """Those that the caller may see."""
    found: dict[int | None, Message] = {}
    for name in call.bot.replier.brains(call.route):
        for selection in filter(None, (_visible(call, name, Selection()), _imported(call, name))):
            async with call.state.pool.read(name) as brain:
                async for page in brain.messages(replace(selection, keys=reply.sources)):
                    found |= {each.key: each for each in await _quotable(call, brain, page)}
    return list(found.values())


def _imported(call: Call, brain: str) -> Selection | None:
    """A log from the shell belongs to no server, so in a shared brain it is in nobody's reach.

    It is the operator's, and not for the admins of every server that has invited the bot.
    """
    person, state = call.person, call.state
    alone = len(state.control.accounts.scopes) <= 1
    trusted = person.role >= Role.ADMIN and (person.configured_admin or alone)
    return Selection(server="") if trusted and state.router.is_shared(brain) else None


async def _offer_sources(call: Call, reply: Reply) -> None:
    question = "Erase this reply's sources and my lines made from them, {} in all, for good?"
    matches = await _matches(call, Selection(keys=reply.sources), tuple(call.route.brains))
    if matches:
        await offer(call, matches, question)
    else:
        await call.responder.answer("That reply was made from nothing that you can erase here.")


async def _offer_veiled(call: Call, selection: Selection) -> None:
    """Says the same whether or not a hidden line has the phrase, or a search would confirm a guess at a secret."""
    # With nothing to erase it still goes to the brain, and so fails where an erasure would.
    matches = {call.route.brain: Selection(keys=())} | await _matches(call, selection)
    undated = await _undated(call, replace(selection, text=None))
    shown = await _screened(call, selection)
    await show_matches(call, shown)
    if shown:
        count = f"{_MOST_COUNTED} or more messages" if len(shown) >= _MOST_COUNTED else counted(len(shown))
        question, amount = "Erase {}, for good?", f"{count}, and any hidden ones that match"
    else:
        question, amount = "No match that I may show you. Erase {}, for good?", "any hidden messages that match"
    await offer(call, matches, question + undated, amount)


async def _screened(call: Call, selection: Selection) -> list[Message]:
    """The oldest matches in which the caller may see the phrase. A snapshot's are not among them."""
    shown: list[Message] = []
    if visible := _visible(call, call.route.brain, selection):
        async with call.state.pool.read(call.route.brain) as brain:
            oldest: list[Message] = await anext(brain.messages(visible), [])
            # The bot's own lines may have their words from a hidden one.
            said = [each for each in oldest if each.kind not in (Kind.BOT, Kind.LIKED)][:_MOST_SCREENED]
            for at in range(0, len(said), _SCREENED_AT_ONCE):
                shown += await brain.veiled(said[at : at + _SCREENED_AT_ONCE], selection.text or "")
                if len(shown) >= _MOST_COUNTED:
                    break
    return shown


def _brains(call: Call) -> list[str]:
    """This room's brain, and those that hold messages of channels in the caller's charge."""
    route, room = call.route, call.room
    if not room.platform.edits:
        return [route.brain]
    channel = "" if call.person.role >= Role.ADMIN or call.event.authority else top(room)
    return sorted({route.brain, *holders(call.state, room.platform, room.server, channel)})


def _within_reach(call: Call, brain: str, selection: Selection) -> Selection | None:
    """The selection, narrowed to what the caller may touch in that brain. None if that is nothing."""
    route, room, authority = call.route, call.room, call.event.authority
    reach = call.state.router.reach(room, brain)
    if brain not in route.brains and family(brain) != route.realm:  # one that the configuration used to share
        reach = Selection(server=room.server)
    if reach.channel and selection.channel not in (None, reach.channel):
        return None
    selection = replace(selection, server=reach.server, channel=reach.channel or selection.channel)
    if brain not in route.brains and call.person.role < Role.ADMIN:
        # A count tells whether something was said, so in another audience's brain they must be able to read it too.
        return replace(
            selection, within=tuple(authority.moderated - authority.unreadable if authority else [top(room)])
        )
    if authority is None:
        return selection
    # Nor may they search a history that they cannot read. A message that they point at, they have seen.
    searches = call.person.role < Role.ADMIN and selection.discord_ids is None
    closed = authority.unreadable if searches else frozenset[str]()
    if authority.by_default:
        return replace(selection, outside=tuple(authority.unmoderated | closed))
    return replace(selection, within=tuple(authority.moderated - closed))


def _visible(call: Call, brain: str, selection: Selection) -> Selection | None:
    """As `_within_reach`, and narrowed further to what the caller may also read."""
    narrowed, authority = _within_reach(call, brain, selection), call.event.authority
    if narrowed is None or brain not in call.route.brains or call.bot.audiences.leaks(brain):
        return None
    return replace(narrowed, outside=(*(narrowed.outside or ()), *authority.unreadable)) if authority else narrowed


async def _matches(call: Call, selection: Selection, brains: tuple[str, ...] = ()) -> dict[str, Selection]:
    """By brain, the keys of what the caller may erase of a selection. What they confirm is these and no later ones."""
    matches: dict[str, Selection] = {}
    async with call.bot.audiences.moves.erasing():
        for name in brains or _brains(call):
            if narrowed := _within_reach(call, name, selection):
                async with call.state.pool.read(name) as brain:
                    matches |= await matches_in(call, brain, narrowed)
    return matches


async def matches_in(call: Call, brain: Brain, selection: Selection) -> dict[str, Selection]:
    """One brain's part of what may be offered."""
    if keys := await brain.find(selection):
        # A snapshot holds a deleted message until the next scrub, and a count would confirm a guess at it.
        keys -= await Brain.erased(call.state.storage, brain.name, list(keys))
    return {brain.name: Selection(keys=tuple(keys))} if keys else {}


async def _undated(call: Call, selection: Selection) -> str:
    narrowed = _within_reach(call, call.route.brain, selection)
    async with call.state.pool.read(call.route.brain) as brain:
        count = await brain.undated(narrowed) if narrowed else 0
    return f" `since` and `until` cannot reach {counted(count)} with no date." if count else ""


async def _show_some(call: Call, selection: Selection, brains: list[str]) -> None:
    shown: list[Message] = []
    for name in brains:
        if len(shown) < _MATCHES_SHOWN and (visible := _visible(call, name, selection)):
            async with call.state.pool.read(name) as brain:
                first = (await anext(brain.messages(visible), []))[:_MATCHES_SHOWN]
                shown += await _quotable(call, brain, first)
    await show_matches(call, shown)


async def _quotable(call: Call, brain: Brain, messages: list[Message]) -> list[Message]:
    return messages if call.reads_history else await brain.veiled(messages)


async def show_matches(call: Call, shown: list[Message]) -> None:
    """Whispered, as a question may be put before the whole room."""
    if shown:
        await call.responder.whisper("\n".join(["Among those that match:", *map(_quoted, shown[:_MATCHES_SHOWN])]))


async def offer(call: Call, matches: dict[str, Selection], question: str, amount: str = "") -> None:
    """An `amount` in words stands for the count, both in the question and afterwards."""

    async def erase(call: Call) -> None:
        async with call.bot.audiences.moves.erasing():
            erased = await call.bot.erasure.erase_matches(matches)
        call.bot.voices.refresh()
        await call.responder.answer(f"Erased {amount or counted(erased)}.")

    count = sum(len(each.keys or ()) for each in matches.values())
    await call.confirm(question.format(amount or counted(count)), erase)


def _quoted(message: Message) -> str:
    return f"{message.speaker or 'unnamed'}: {_shortened(message.text)}"


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SOURCE_LENGTH else text[: _SOURCE_LENGTH - 1] + "…"
