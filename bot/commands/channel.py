"""A channel's settings. Threads follow their channel."""

from adapters.contract import Argument, Role
from bot.commands.call import SWITCH, Call, command
from bot.commands.privacy import notice
from bot.times import describe_duration, parse_duration
from brain.message import MynahError
from brain.request import STYLES

_OFF = ("off", "none", "0")
_CHARACTERS_SHOWN = 20


@command("listen", "Learn and speak in this channel, and post the privacy notice.", Role.ADMIN, public=True)
async def listen(call: Call) -> None:
    _refuse_private(call)
    call.state.set_learning(call.room, True, approved=True, speak=True)
    await call.done(f"I now learn from this channel, and answer when addressed. {notice(call)}")


@command("unlisten", "Stop learning and speaking in this channel. What I learned stays.", Role.ADMIN, public=True)
async def unlisten(call: Call) -> None:
    call.state.set_learning(call.room, False, approved=False, speak=False)
    await call.done("I no longer learn or speak here. What I learned is kept; a moderator can erase it with `forget`.")


@command("learn off", "Turn learning on or off in this channel.", Role.MODERATOR, SWITCH, public=True)
async def learn(call: Call) -> None:
    if call.text("state") == "off":
        call.state.set_learning(call.room, False)
        await call.done("Learning is off here.")
        return
    _refuse_private(call)
    approved = call.route.approved
    if not approved and call.person.role < Role.ADMIN:
        raise MynahError(f"An admin must allow learning here first, with: {call.prefix}listen")
    call.state.set_learning(call.room, True, approved=True)
    await call.done("Learning is on here." if approved else f"Learning is on here. {notice(call)}")


@command("speak off", "Turn speaking on or off in this channel.", Role.MODERATOR, SWITCH)
async def speak(call: Call) -> None:
    call.state.router.change(call.room, speak=call.text("state") == "on")
    await call.done(f"Speaking is {call.text('state')} here.")


@command(
    "quiet 30m",
    "Say nothing in this channel for a while. Learning goes on.",
    Role.MODERATOR,
    Argument("duration", "Such as 30m, 2h or 1d; `off` ends it", kind="text"),
)
async def quiet(call: Call) -> None:
    seconds = 0 if call.text("duration").lower() in _OFF else parse_duration(call.text("duration"))
    call.state.router.change(call.room, quiet_until=call.state.clock() + seconds if seconds else 0.0)
    await call.done(f"I will be quiet here for {describe_duration(seconds)}." if seconds else "I am no longer quiet.")


@command(
    "chance 2.5",
    "Set how often I join in unasked, when I have something good to say.",
    Role.MODERATOR,
    Argument("percent", "From 0 to 100; fractions such as 0.5 work", kind="text"),
)
async def chance(call: Call) -> None:
    text = call.text("percent").lower().removesuffix("%").replace(",", ".")
    wrong = MynahError("Give a percentage from 0 to 100, such as 2 or 0.5.")
    try:
        percent = 0.0 if text in _OFF else float(text)
    except ValueError:
        raise wrong from None
    if not 0 <= percent <= 100:
        raise wrong
    call.state.router.change(call.room, chance=percent / 100)
    await call.done(f"I may join in on {percent:g}% of messages here." if percent else "I speak only when addressed.")


@command(
    "style markov",
    "Choose how replies are made in this channel, or show the choice.",
    Role.MODERATOR,
    Argument("style", "The generator; `auto` lets them compete", required=False, choices=STYLES),
)
async def style(call: Call) -> None:
    if chosen := call.text("style"):
        call.bot.voices.choose(call.room, style=chosen)
        await call.done(f"The style here is now {chosen}.")
    else:
        await call.responder.answer(
            f"The style here is {call.bot.voices.chosen(call.route).style}. Styles: {', '.join(STYLES)}"
        )


@command(
    "character Algernon",
    "Speak in this channel as a character from an imported script.",
    Role.MODERATOR,
    Argument("name", "The character; `off` ends it; leave it out to list them", required=False, kind="text"),
)
async def character(call: Call) -> None:
    wanted = call.text("name").casefold()
    if wanted in _OFF:
        call.bot.voices.choose(call.room, character=None)
        await call.done("I speak as myself here.")
        return
    call.bot.voices.refresh()
    names = [name for brain in call.bot.replier.brains(call.route) for name in await call.bot.voices.characters(brain)]
    if found := next((name for name in names if name.casefold() == wanted), None):
        call.bot.voices.choose(call.room, character=found)
        await call.done(f"I speak as {found} here.")
        return
    known = f"Characters: {', '.join(names[:_CHARACTERS_SHOWN])}." if names else "Import a play to get some."
    missing = "I know no such character. For a member, use `imitate`. " if wanted else ""
    await call.responder.answer(missing + known)


def _refuse_private(call: Call) -> None:
    if call.room.private:
        raise MynahError("I never learn in a private thread. Use this in a channel, where its members see the notice.")
