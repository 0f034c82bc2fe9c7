"""What happens to each message that the bot hears: it may be answered, then it is learned, then the reply is sent."""

import asyncio
from dataclasses import replace

from adapters.contract import Adapter, Heard, Room
from bot.chat.learning import Learner
from bot.chat.replying import Replier
from bot.privacy.restricted_channels import Audiences
from bot.state.routing import is_direct
from bot.state.shared import State
from brain.message import MAX_TEXT, Mark, MynahError
from brain.request import Gesture, Reply

_PATIENCE = 0.25  # seconds for which other chat waits behind a reply; it is not on disk meanwhile


async def hear(
    state: State, audiences: Audiences, replier: Replier, learner: Learner, adapter: Adapter, event: Heard
) -> None:
    room, message = event.room, event.message
    limits, arrived = state.limiter.limits, state.clock()
    if is_direct(room):
        return
    if not message.from_bot:
        learner.secrecy.note(room, message.in_full(), addressed=event.addressed)
    if message.from_bot or len(message.text) > MAX_TEXT:
        learner.secrecy.pass_over(room, message.in_full())
        return
    if state.turns.waiting(room.server, room.channel) >= limits.channel_queue or (
        state.turns.total >= limits.total_queue
    ):
        learner.secrecy.pass_over(room, message.in_full())
        raise MynahError("messages arrive faster than they can be learned, so some are dropped.")
    replying, named, told = None, False, Mark.TOLD if event.addressed else None
    # A move must not pass an edit or a deletion, which would then miss the message.
    moves = audiences.changed(room)
    async with state.turns.turn(room.server, room.channel, slow=moves, overtakes=not moves):
        await audiences.settle(room)
        await learner.secrecy.honour(room.server)
        await learner.secrecy.share(room, [message.author])
        route = state.router.route(room)
        stale = state.clock() - arrived > limits.stale_seconds
        answerable = not (stale or event.muted) and message.to != Mark.REACTION
        with state.failures.contained("tell whether a message is a follow-up"):
            if answerable and await replier.follow_ups.is_one(route, event):
                # It is only a guess that this was meant for the bot, so nobody else will hear it repeated.
                event, told = replace(event, addressed=True), Mark.PERSONAL
        if answerable and replier.should_answer(route, event):
            named = event.addressed and state.limiter.names(message.author)
            kept = learner.may_learn(route, message)
            replying = asyncio.create_task(replier.reply_to(adapter, route, event, kept=kept))
            await _wait_while_alone(state, room, replying)
        with state.failures.contained("learn"):
            await learner.learn(event, told)
    # Outside the turn, as a platform may make a reply wait, and the channel's learning must not wait with it.
    reply = None
    with state.failures.contained("reply"):
        reply = await replying if replying else None
    if reply and state.clock() - arrived <= limits.stale_seconds:
        sent = await _deliver(adapter, event, reply, named=named)
        state.limiter.answered(message.author)
        if sent is not None:
            await replier.said(route, reply, sent, message)
            if named:
                replier.follow_ups.expect(room, message.author, sent)


async def _wait_while_alone(state: State, room: Room, replying: asyncio.Task[Reply | None]) -> None:
    """Wait for a reply, but not for a slow one if the channel has more to learn."""
    try:
        while not (await asyncio.wait([replying], timeout=_PATIENCE))[0]:
            if state.turns.waiting(room.server, room.channel) > 1:
                return
    except asyncio.CancelledError:
        replying.cancel()
        raise


async def _deliver(adapter: Adapter, event: Heard, reply: Reply, *, named: bool) -> str | None:
    """The id of the message sent, if one was."""
    if reply.gesture is Gesture.ACTION:
        return await adapter.act(event.room, reply.text, event.message.id)
    if reply.gesture is Gesture.REACTION:
        if await adapter.react(event.room, reply.text, event.message):
            return ""
        if not event.addressed:
            return None
    return await adapter.send(event.room, reply.text, event.message if named else None, event.message.id)
