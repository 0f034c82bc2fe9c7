"""Decides whether a live message may be learned, and hands it to its brain."""

from collections import deque

from adapters.contract import Heard
from bot.privacy.edits import Edits
from bot.state.routing import Route
from bot.state.shared import State
from brain.brain import Brain
from brain.message import Mark, Message
from brain.text.requests import confides

_BACKLOG = 5000


class Learner:
    """Learns from chat, and holds messages back while their brain cannot be opened for writing."""

    def __init__(self, state: State, edits: Edits) -> None:
        self.taught: set[str] = set()
        """Brains that have learned from chat since their last scheduled snapshot."""
        self.secrecy = edits.secrecy
        self._state = state
        self._edits = edits
        self._backlogs: dict[str, deque[tuple[Heard, Mark | None]]] = {}  # by brain

    @property
    def unwritten(self) -> int:
        """Messages that wait for their brain, or in it, to be written."""
        return sum(map(len, self._backlogs.values())) + sum(each.buffered for each in self._state.pool.brains.values())

    def may_learn(self, route: Route, message: Message) -> bool:
        return route.learns and not (
            self._state.control.refusal(message, route.realm) or self._edits.is_deleted(message)
        )

    async def catch_up(self) -> None:
        await self.secrecy.honour()
        for name in list(self._backlogs):
            with self._state.failures.contained("learn"):
                async with self._state.pool.use(name, indexed=False) as brain:
                    await self._empty_backlog(brain)

    async def learn(self, event: Heard, told: Mark | None = None) -> None:
        state = self._state
        route = state.router.route(event.room)
        if not self.may_learn(route, event.message):
            self.secrecy.pass_over(event.room, event.message.in_full())
            await self.secrecy.honour(event.room.server)
            return
        if state.router.note_place(route.room, route.brain, event.message.time):
            await state.save_or_retry()
        self._backlogs.setdefault(route.brain, deque(maxlen=_BACKLOG)).append((event, told))
        async with state.pool.use(route.brain, indexed=False) as brain:
            await self._empty_backlog(brain)
            if route.room.platform.terminal:  # nobody else is waiting, so a line that is answered is on disk
                await brain.flush()

    async def _empty_backlog(self, brain: Brain) -> None:
        while backlog := self._backlogs.get(brain.name):
            event, told = backlog.popleft()
            route = self._state.router.route(event.room)
            if route.brain == brain.name and self.may_learn(route, event.message):
                blocked = await self._state.router.blocked(route)
                if not told and confides(event.message.text):  # it was asked of the whole room
                    told = Mark.PERSONAL
                await brain.learn(event.message, present=event.present, blocked=blocked, told=told)
        self._backlogs.pop(brain.name, None)
        self.taught.add(brain.name)
