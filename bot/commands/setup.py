"""Sets up many channels at once."""

from adapters.contract import Argument, Role, Room
from bot.commands.call import Call, command
from bot.commands.privacy import notice
from bot.jobs.backfill import Job
from bot.wording import counted
from brain.message import MynahError


@command(
    "setup",
    "Pick channels, or all public ones, to listen in and learn the history of.",
    Role.ADMIN,
    Argument("channels", "Where should I learn and speak? I post the privacy notice in each.", kind="channels"),
    Argument("history", "Whether to learn their history too; yes unless you say no", False, ("yes", "no")),
)
async def setup(call: Call) -> None:
    if not call.event.picked:
        raise MynahError("I can see no such channel. If members need a role to see yours, choose them in the menu.")
    await call.responder.progress(f"Setting up {counted(len(call.event.picked), 'channel')}.")
    ready, untold = {}, []
    for name, room in call.event.picked:
        if await _listen(call, room):
            ready[room] = name
        else:
            untold.append(name)
    lines = [f"I learn and speak in {counted(len(ready), 'channel')}."]
    if untold:
        lines.append(
            f"I left out {', '.join(untold)}, as I could not post the privacy notice there. Let me see the channel "
            f"and send messages, or go there (in a forum, into any post) and say: {call.prefix}listen"
        )
    await call.done("\n".join(lines))
    if ready and call.text("history") != "no":
        await _backfill(call, ready)


async def _listen(call: Call, room: Room) -> bool:
    """Nobody is learned from who has not been told."""
    router = call.state.router
    if not router.route(room).learns:
        told = f"I now learn from this channel, and answer when addressed. {notice(call, room)}"
        if await call.adapter.send(room, told) is None:
            return False
    call.state.set_learning(room, True, approved=True, speak=True)
    return True


async def _backfill(call: Call, rooms: dict[Room, str]) -> None:
    """One channel at a time, which keeps within Discord's rate limits. Cancelling one stops the rest."""
    total, problems = Job(call.route.realm), []
    for number, (room, name) in enumerate(rooms.items(), 1):

        async def progress(text: str, where: str = f"{name}, {number} of {len(rooms)}") -> None:
            await call.responder.progress(f"{where}: {text}")

        try:
            job = await call.bot.backfill.run(call.adapter, room, progress, asked_in=call.room)
        except MynahError as error:
            problems.append(f"{name}: {call.without_paths(str(error))}")
            continue
        total.read, total.learned = total.read + job.read, total.learned + job.learned
        if job.withheld:
            problems.append(f"{name}:{job.describe_withheld(call.prefix)}")
        if job.cancelled:
            total.cancelled = True
            break
    stopped = f"Backfill stopped: {total}. {call.prefix}setup goes on from there."
    await call.responder.progress(stopped if total.cancelled else f"Backfill done: {total}.")
    if problems:
        await call.responder.answer("\n".join(problems))
