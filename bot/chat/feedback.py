"""Votes on the bot's replies, from reactions and from the `good` and `bad` commands."""

from adapters.contract import Reacted
from bot.chat.learning import Learner
from bot.state.routing import Route, top
from bot.state.shared import State
from brain.message import Message


class Feedback:
    """Passes votes to the brain that made the reply, and notes where each person has voted."""

    def __init__(self, state: State, learner: Learner) -> None:
        self._state = state
        self._learner = learner

    async def reacted(self, event: Reacted) -> None:
        async with self._state.turns.turn(event.room.server, event.room.channel, slow=True):
            voter = Message("", channel=top(event.room), author=event.person.author, discord=True)
            route = self._state.router.route(event.room)
            if self._learner.may_learn(route, voter):
                await self.rate(route, event.person.author, event.liked, event.message_id)

    async def rate(self, route: Route, voter: str, liked: bool, message_id: str | None = None) -> bool:
        """Feedback is learning: the vote is stored, and a liked reply joins the brain. So ask `may_learn` first."""
        if route.brain not in self._state.pool.loaded:  # an unloaded brain has no recent replies
            return False
        async with self._state.pool.use(route.brain) as brain:
            if brain.recent(route.room.channel, message_id):
                self._state.control.voted.put(voter, route.brain, True)
                await self._state.save_or_retry()
            return await brain.rate(route.room.channel, voter, liked, message_id)
