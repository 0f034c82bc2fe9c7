"""Sending the bot to a channel, and calling it back. Both work in private, as it may be in no channel at all."""

from dataclasses import replace

from adapters.contract import Argument, Role
from adapters.membership import Joiner
from bot.commands.call import Call, command
from bot.commands.privacy import notice
from brain.message import MynahError


@command(
    "join #lab",
    "Join an IRC channel for good, or return to one after a kick.",
    Role.ADMIN,
    Argument("channel", "The channel"),
    personal=True,
    joins=True,
)
async def join(call: Call) -> None:
    room = await _joiner(call).join(call.text("channel"))
    there = replace(call, event=replace(call.event, room=room))
    # A channel that it has been in keeps its settings, so coming back undoes no moderator's `learn off`.
    is_new = not there.route.configured and there.route.settings.approved is None
    if is_new:
        call.state.set_learning(room, True, approved=True, speak=True)
    learning = f"I learn there, into the brain {there.route.brain}" if there.route.learns else "Learning is off there"
    await call.done(f"I am in {room.channel}. {learning}.")
    if is_new:
        stored, _, choices = notice(there).partition("\n")
        await call.adapter.send(room, f"I now learn from this channel, and answer when addressed. {stored}")
        await call.adapter.send(room, f"Your choices: {choices}")


@command(
    "part #lab",
    "Leave an IRC channel and stay out. What I learned there stays.",
    Role.ADMIN,
    Argument("channel", "The channel, if not this one", required=False),
    personal=True,
    joins=True,
)
async def part(call: Call) -> None:
    if call.room.private and not call.text("channel"):
        raise MynahError(f"Say which channel: {call.prefix}part #lab")
    channel = call.text("channel") or call.room.channel
    await _joiner(call).part(channel)
    await call.done(f"I am leaving {channel}, and stay out until an admin invites me or says `join {channel}`.")


def _joiner(call: Call) -> Joiner:
    if not isinstance(call.adapter, Joiner):
        raise MynahError("I cannot join or leave channels here.")
    return call.adapter
