"""What the bot can do, and what it is doing."""

from contextlib import suppress

from adapters.contract import Argument, Role
from adapters.typed import usage
from bot.commands.call import Call, command
from bot.state.brain_names import family, is_restricted
from bot.state.routing import Route, is_direct, top
from bot.times import describe_duration
from bot.wording import counted
from brain.message import MynahError
from brain.request import Selection

ROLES = {Role.ANYONE: "Anyone", Role.MODERATOR: "Moderators", Role.ADMIN: "Admins"}


@command(
    "help say",
    "List the commands, or explain one.",
    Role.ANYONE,
    Argument("command", "The command to explain", required=False),
    personal=True,
)
async def show_help(call: Call) -> None:
    commands = {name: each for name, each in call.bot.commands.items() if each.signature.offered_on(call.room.platform)}
    if found := commands.get(call.text("command").lower().lstrip("/!")):
        signature = found.signature
        details = "".join(f"\n{argument.name.upper()}: {argument.help}" for argument in signature.typed)
        await call.responder.answer(
            f"{usage(signature, call.prefix)}: {signature.help} Example: {call.prefix}{found.example}{details}"
        )
        return
    lines = [
        f"{title}: {', '.join(name for name, each in commands.items() if each.signature.role == role)}"
        for role, title in ROLES.items()
    ]
    await call.responder.answer("\n".join([*lines, f"For one command: {call.prefix}help NAME"]))


@command("status", "Say whether I learn and speak here, and if not, why.", Role.ANYONE, personal=True)
async def status(call: Call) -> None:
    if is_direct(call.room):
        await call.responder.answer(f"I neither learn nor chat in direct messages. {_about_caller(call)}".strip())
        return
    route = call.route
    lines = [
        f"{_learning(call, route)} {_speaking(call, route)} {_about_caller(call)}".strip(),
        await _brain(call, route),
        *await _moves(call, route),
    ]
    if call.state.storage.away:
        lines.append(
            f"My database is away. I answer from the brains that I have loaded, and hold a backlog of "
            f"{counted(call.bot.learner.unwritten)} until it is back."
        )
    if job := call.bot.backfill.jobs.get(top(call.room)):
        lines.append(f"A backfill is running: {job}.")
    await call.responder.answer(call.without_paths("\n".join(lines)))


def _learning(call: Call, route: Route) -> str:
    if route.learns:
        return "Learning: on."
    if route.room.private:
        return "Learning: off, as in every private thread."
    return "Learning: off (a moderator can say `learn on`)." if route.approved else "Learning: off."


def _speaking(call: Call, route: Route) -> str:
    replier, channel = call.bot.replier, (route.room.server, route.room.channel)
    if reason := replier.silence(route) or call.state.limiter.refusal(channel, call.person.author):
        return f"I am silent because {reason}."
    chosen, chance = call.bot.voices.chosen(route), route.settings.chance
    unprompted = f", and to {chance * 100:g}% of other messages" if chance else ""
    voice = f", as {chosen.voice}" if chosen.voice else ""
    return f"Speaking: when addressed{unprompted}. Style: {chosen.style}{voice}."


def _about_caller(call: Call) -> str:
    control, message = call.state.control, call.as_message(call.person)
    if control.is_ignored(message, call.route.realm):
        return "A moderator told me to ignore you here."
    return "You have opted out, so I learn nothing from you." if control.has_opted_out(message) else ""


async def _brain(call: Call, route: Route) -> str:
    state = call.state
    try:
        async with state.pool.read(route.brain) as brain:
            with suppress(MynahError):  # which `trouble` then holds
                await brain.flush()
            size, young, trouble = brain.size, brain.young, brain.trouble
    except MynahError as error:
        return f"I am silent because I cannot read the brain {route.brain}. {error}"
    kind = " (shared)" if route.shared else " (restricted)" if route.brain != route.home else ""
    words = [f"Brain: {route.brain}{kind}, {counted(size)}."]
    if route.brain != route.home:
        how = "come only from" if route.room.fleeting else "also draw on"
        words.append(f"Replies {how} {route.home}, which learns nothing from here.")
    if young and route.brain == route.home:
        words.append("That is still few, so the starter brain answers whenever mine has nothing better.")
    if rule := state.control.retention.get(family(route.brain)):
        words.append(f"Retention: {rule}.")
    if not state.storage.away and (trouble := trouble or state.pool.refusals.get(route.brain) or state.control.trouble):
        words.append(f"I cannot write, but keep answering and trying. {trouble}")
    return " ".join(words)


async def _moves(call: Call, route: Route) -> list[str]:
    """What changes of audience have done to this brain and this channel. It names no other channel."""
    state, lines = call.state, []
    records = state.control.channels.under(route.realm).values()
    if out := [origin.moved_out for each in records if (origin := each.origins.get(route.brain)) and origin.away]:
        lines.append(
            f"{counted(sum(out))} moved out of this brain, because {counted(len(out), 'channel')} became closed to "
            "some of its listeners. They come back when that is undone."
        )
    if move := route.settings.move:
        ago = describe_duration(max(1, state.clock() - move.time))
        parts = [f"{counted(move.left)} moved away from those who may no longer read it"] if move.left else []
        parts += [f"{counted(move.returned)} came back to those who may read it again"] if move.returned else []
        lines.append(f"This channel's readers changed {ago} ago, so {', and '.join(parts)}.")
    if await _held_apart(call, route):
        lines.append(
            "What I learned here while other or fewer people could read it is kept from any new reader, "
            f"unless an admin says: {call.prefix}backfill all"
        )
    return lines


async def _held_apart(call: Call, route: Route) -> bool:
    channel = top(call.room)
    used = {name for place in call.state.router.places(call.room.server, channel).values() for name in place.brains}
    for name in filter(is_restricted, used - {route.brain}):
        with suppress(MynahError):
            async with call.state.pool.peek(name) as brain:
                async for _ in brain.messages(Selection(channel=channel)):
                    return True
    return False
