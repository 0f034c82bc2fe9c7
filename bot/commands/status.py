"""What the bot can do, and what it is doing."""

from contextlib import suppress

from adapters.contract import Argument, Role
from adapters.typed import usage
from bot.chat.replying import is_direct
from bot.commands.call import Call, command
from bot.state.brain_names import family
from bot.state.routing import Seat, top
from bot.wording import counted
from brain.message import MynahError

ROLES = {Role.ANYONE: "Anyone", Role.MODERATOR: "Moderators", Role.ADMIN: "Admins"}


@command(
    "help say",
    "List the commands, or explain one.",
    Role.ANYONE,
    Argument("command", "The command to explain", required=False),
    personal=True,
)
async def show_help(call: Call) -> None:
    commands = call.bot.commands
    if found := commands.get(call.text("command").lower().lstrip("/!")):
        signature = found.signature
        details = "".join(f"\n{argument.name.upper()}: {argument.help}" for argument in signature.arguments)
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
    seat = call.seat
    lines = [f"{_learning(call, seat)} {_speaking(call, seat)} {_about_caller(call)}".strip(), await _brain(call, seat)]
    if job := call.bot.backfill.jobs.get(top(call.room)):
        lines.append(f"A backfill is running: {job}.")
    await call.responder.answer(call.without_paths("\n".join(lines)))


def _learning(call: Call, seat: Seat) -> str:
    if seat.learns:
        return "Learning: on."
    if seat.room.private:
        return "Learning: off, as in every private thread."
    return "Learning: off (a moderator can say `learn on`)." if seat.approved else "Learning: off."


def _speaking(call: Call, seat: Seat) -> str:
    talk, channel = call.bot.talk, (seat.room.server, seat.room.channel)
    if reason := talk.silence(seat) or call.parts.limiter.refusal(channel, call.person.author):
        return f"I am silent because {reason}."
    manner, chance = talk.manner(seat), seat.settings.chance
    unprompted = f", and to {chance * 100:g}% of other messages" if chance else ""
    voice = f", as {manner.voice}" if manner.voice else ""
    return f"Speaking: when addressed{unprompted}. Style: {manner.style}{voice}."


def _about_caller(call: Call) -> str:
    control, message = call.parts.control, call.as_message(call.person)
    if control.is_ignored(message, call.seat.realm):
        return "A moderator told me to ignore you here."
    return "You have opted out, so I learn nothing from you." if control.has_opted_out(message) else ""


async def _brain(call: Call, seat: Seat) -> str:
    parts = call.parts
    try:
        async with parts.pool.read(seat.brain) as brain:
            with suppress(MynahError):  # which `trouble` then holds
                await brain.flush()
            size, young, trouble = brain.size, brain.young, brain.trouble
    except MynahError as error:
        return f"I am silent because I cannot read the brain {seat.brain}. {error}"
    kind = " (shared)" if seat.shared else " (restricted)" if seat.brain != seat.home else ""
    words = [f"Brain: {seat.brain}{kind}, {counted(size)}."]
    if young:
        words.append("That is still few, so the starter brain answers whenever mine has nothing better.")
    if rule := parts.control.retention.get(family(seat.brain)):
        words.append(f"Retention: {rule}.")
    if trouble := trouble or parts.pool.refusals.get(seat.brain) or parts.control.trouble:
        words.append(f"I cannot write, but keep answering and trying. {trouble}")
    return " ".join(words)
