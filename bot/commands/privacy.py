"""What each person can do about their own words, in every brain of this bot."""

import asyncio
import re
from functools import partial

from adapters.contract import Argument, Role, Room
from bot.commands.call import Call, command
from bot.commands.forgetting import matches_in, offer, show_matches
from bot.privacy.members import count_everywhere, forget_everywhere
from bot.state.brain_names import family
from bot.state.routing import is_direct
from bot.wording import counted
from brain import jsonl
from brain.message import Mark, Message, MynahError
from brain.request import Selection
from brain.storage.sql import UnavailableError

_PAGE_BYTES = 3000
"""Of `mydata` without files: what fits the notices of one answer however badly its lines pack."""
_SETTLE_SECONDS = 2


def notice(call: Call, room: Room | None = None) -> str:
    route = call.state.router.route(room or call.room)
    rule = None if is_direct(route.room) else call.state.control.retention.get(family(route.brain))
    kept = f"up to a limit ({rule})" if rule else "until they are erased"
    deleting = " Editing or deleting a message unlearns it." if call.room.platform.edits else ""
    where = call.state.storage.keeper
    shared = " This brain is shared with other channels or servers." if route.shared else ""
    return (
        f"Where learning is on, I store messages with their author, channel and time {where}, {kept}. "
        "My replies reuse pieces of them. What you tell me directly I may repeat whole when asked, "
        f"but what is about you only when you ask.{shared} I never learn from direct messages.{deleting}\n"
        f"{call.prefix}unsay erases a message of yours, {call.prefix}optout stops me learning from you, "
        f"{call.prefix}forgetme also erases what I have, and {call.prefix}mydata shows it to you."
    )


@command("privacy", "Say what I store, and what you can do about it.", Role.ANYONE, personal=True)
async def privacy(call: Call) -> None:
    await call.responder.answer(notice(call))


@command("optout", "Stop me learning from you, everywhere.", Role.ANYONE, personal=True)
async def optout(call: Call) -> None:
    _opt_out(call)
    await call.done(f"You have opted out: I learn nothing more from you. To erase what I have: {call.prefix}forgetme")


@command("optin", "Let me learn from you again.", Role.ANYONE, personal=True)
async def optin(call: Call) -> None:
    call.state.control.opt_in(call.person.author)
    call.state.control.note_pause(call.person.author, paused=False, now=call.state.clock())
    if call.state.control.has_opted_out(call.as_message(call.person)):
        await call.done(
            "This nick stays opted out: that was asked from another account or host, and only it can undo it."
        )
    else:
        await call.done("You have opted in: I learn from you wherever learning is on.")


@command(
    "unsay spare key",
    "Erase your last message, or those of yours that have some words.",
    Role.ANYONE,
    Argument("words", "A word or a phrase; leave it out for your last message", required=False, kind="text"),
    personal=True,
)
async def unsay(call: Call) -> None:
    selection = Selection(author=call.person.author, text=call.text("words") or None)
    counts = await _search(call)
    said = [each for each in await _held(call, counts, selection, saved=True) if each.to != Mark.REACTION]
    said.sort(key=lambda each: each.time or 0)
    if selection.text is None:
        said = said[-1:]
        selection = Selection(keys=tuple(each.key or 0 for each in said))
    matches: dict[str, Selection] = {}
    async with call.bot.audiences.moves.erasing():
        for name in counts:  # one that cannot be read raises, as "nothing" would be a guess
            async with call.state.pool.peek(name) as brain:
                matches |= await matches_in(call, brain, selection)
    if matches:
        await show_matches(call, said[::-1])
        await offer(call, matches, "Erase {} for good (yours, and my replies made from them)?")
    else:
        await call.responder.answer(f"I hold no message of yours{' with those words' if selection.text else ''}.")


@command("forgetme", "Erase all that I learned from you, everywhere, and opt out.", Role.ANYONE, personal=True)
async def forgetme(call: Call) -> None:
    counts = await _search(call)
    total = sum(count or 0 for count in counts.values())
    await call.confirm(
        f"Erase {counted(total)} for good (yours, and my replies made from them), and opt out of learning?",
        partial(_erase, counts),
    )


@command(
    "mydata",
    "Send you, privately, all that I have stored of yours.",
    Role.ANYONE,
    Argument("page", "On IRC, which page; the first has the newest", required=False),
    personal=True,
)
async def mydata(call: Call) -> None:
    page = call.text("page") or "1"
    if not re.fullmatch(r"[1-9][0-9]{0,6}", page):
        raise MynahError(f"Give the number of a page, or none: {call.prefix}mydata 2")
    counts = await _search(call)
    messages = await _held(call, counts, Selection(author=call.person.author))
    words = [f"I hold {counted(len(messages))} of yours."]
    if (more := sum(count or 0 for count in counts.values()) - len(messages)) > 0:
        words.append(f"Snapshots, and my replies made from yours, add {more:,}; forgetme erases those too.")
    if None in counts.values():
        words.append("There may be more in a brain that I cannot read just now.")
    if call.state.control.has_opted_out(call.as_message(call.person)):
        words.append("You have opted out.")
    await call.responder.whisper(" ".join(words))
    if messages and not call.room.platform.files:  # so there is room for only so many lines
        pages = await asyncio.to_thread(_pages, messages)
        number = min(int(page), len(pages))
        onward = f" (next: {call.prefix}mydata {number + 1})" if number < len(pages) else ""
        await call.responder.give(f"Page {number} of {len(pages)}{onward}", b"\n".join(pages[number - 1]))
    elif messages:
        await call.responder.give("mydata.jsonl", await asyncio.to_thread(_export, messages))


async def _held(
    call: Call, counts: dict[str, int | None], selection: Selection, *, saved: bool = False
) -> list[Message]:
    """With `saved`, also those that only a snapshot has."""
    messages: list[Message] = []
    held: dict[int | None, Message] = {}

    def take(page: list[Message]) -> None:
        held.update((each.key, each) for each in page)

    for name in [name for name, count in counts.items() if count]:
        async with call.state.pool.peek(name) as brain:
            if saved:
                await brain.saved(selection, take)
            async for page in brain.messages(selection):
                take(page)
        messages += held.values()
        held.clear()
    return messages


def _export(messages: list[Message]) -> bytes:
    return b"".join(map(jsonl.dump, messages))


def _pages(messages: list[Message]) -> list[list[bytes]]:
    """Newest first."""
    pages: list[list[bytes]] = []
    room = 0
    for message in sorted(messages, key=lambda each: each.time or 0, reverse=True):
        line = f"{message.channel} {message.text}".encode()
        size = len(line) + len(" | ")
        if size > room:
            pages.append([])
            room = _PAGE_BYTES
        pages[-1].append(line)
        room -= size
    return pages


def _opt_out(call: Call) -> None:
    nick = call.person.name if call.room.platform.nicks else ""
    call.state.control.opt_out(call.person.author, nick=nick, network=call.room.server)
    call.state.control.note_pause(call.person.author, paused=True, now=call.state.clock())


async def _search(call: Call) -> dict[str, int | None]:
    if call.state.storage.away:
        raise MynahError(f"I cannot reach my database just now, so please ask again later. {call.prefix}optout works.")
    if not call.room.platform.terminal and not call.state.limiter.searches.take(call.person.author):
        raise MynahError("That searches every brain, so please wait a minute before you ask again.")
    await call.state.turns.drain(_SETTLE_SECONDS)  # what they said just before, in another room, counts too
    return await count_everywhere(call.state, call.person.author)


async def _erase(counts: dict[str, int | None], call: Call) -> None:
    _opt_out(call)
    call.state.control.pauses.put(call.person.author, "", (0,))  # so that no backfill after `optin` finds their past
    try:
        outcome = await forget_everywhere(call.state, call.bot.erasure, call.bot.audiences.moves, call.person.author)
    except UnavailableError:
        outcome = None
    if outcome is None or (outcome.errors and call.state.storage.away):
        await call.done(
            "I cannot reach my database, so your messages are NOT erased yet. I have stopped learning from you, and "
            f"will erase them when it is back. To be sure, say {call.prefix}forgetme again later."
        )
        return
    # Another process does not say how many it erased, so its brains count as they did for the question.
    erased = outcome.erased + sum(counts.get(name) or 0 for name in outcome.elsewhere)
    words = [f"Erased {counted(erased)}. You are opted out until you say {call.prefix}optin."]
    if waiting := len(outcome.errors):
        words.append(
            f"I cannot write to {counted(waiting, 'brain')} just now, and will keep trying until that is done."
        )
    if call.room.platform.nicks:
        words.append("Lines from imported logs, or from another account or host, are for a channel operator to erase.")
    await call.done(" ".join(words))
