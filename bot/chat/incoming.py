"""What happens to each message that the bot hears: it may be answered, then it is learned, then the reply is sent."""

from adapters.contract import Adapter, Heard
from bot.chat.learning import Learner
from bot.chat.replying import Replier
from bot.privacy.restricted_channels import Audiences
from bot.state.routing import is_direct
from bot.state.shared import State
from brain.message import MAX_TEXT, MynahError


async def hear(
    state: State, audiences: Audiences, replier: Replier, learner: Learner, adapter: Adapter, event: Heard
) -> None:
    room, message = event.room, event.message
    limits, arrived = state.limiter.limits, state.clock()
    if message.from_bot or len(message.text) > MAX_TEXT or is_direct(room):
        return
    if state.turns.waiting(room.server, room.channel) >= limits.channel_queue or (
        state.turns.total >= limits.total_queue
    ):
        raise MynahError("messages arrive faster than they can be learned, so some are dropped.")
    reply, named = None, False
    # A move must not pass an edit or a deletion, which would then miss the message.
    async with state.turns.turn(room.server, room.channel, overtakes=not audiences.changed(room)):
        await audiences.settle(room)
        route = state.router.route(room)
        if state.clock() - arrived <= limits.stale_seconds and replier.should_answer(route, event):
            named = event.addressed and state.limiter.names(message.author)
            with state.failures.contained("reply"):
                reply = await replier.reply_to(adapter, route, event)
        with state.failures.contained("learn"):
            await learner.learn(event)
    # Outside the turn, as a platform may make a reply wait, and the channel's learning must not wait with it.
    if reply and state.clock() - arrived <= limits.stale_seconds:
        sent = await adapter.send(room, reply.text, message if named else None)
        state.limiter.answered(message.author)
        if sent is not None:
            await replier.said(route, reply, sent, message)
