"""Takes requests for secrecy, and labels such as `password`, to their brains whatever becomes of their messages."""

from collections import deque
from collections.abc import Awaitable, Callable

from cachetools import LRUCache
from msgspec.structs import replace

from adapters.contract import Room
from bot.state.routing import Route
from bot.state.shared import State
from brain.brain import Brain
from brain.message import IGNORED, MAX_TEXT, Mark, Message
from brain.text.secrets import has_label
from brain.text.utterances import confides

_REMEMBERED = 5000
_NICKS = 5  # earlier ones that a request also speaks for

_Job = Callable[[Brain, Message], Awaitable[None]]


class Secrecy:
    """Noting a request never waits, so even one whose message is dropped in a flood is honoured."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._waiting: dict[str, deque[tuple[Room, Message, _Job]]] = {}  # by server
        self._latest: LRUCache[str, tuple[Room, Message]] = LRUCache(_REMEMBERED)  # by author
        self._masks: LRUCache[tuple[str, str], str] = LRUCache(_REMEMBERED)  # who last spoke from each
        self._formerly: LRUCache[str, tuple[str, ...]] = LRUCache(_REMEMBERED)

    def note(self, room: Room, message: Message, *, addressed: bool = False) -> None:
        if "!" in message.author:  # an IRC user who comes back under another nick keeps their user@host
            mask = room.server, message.author.partition("!")[2]
            if (was := self._masks.get(mask, message.author)) != message.author:
                self.renamed(was, message.author)
            self._masks[mask] = message.author
        told = Mark.TOLD if addressed else message.told
        if confides(message.text, addressed=told is not None):
            if self._state.control.is_ignored(message, self._state.router.route(room).realm):
                message = replace(message, skip=IGNORED)
            for author in (message.author, *self._formerly.get(message.author, ())):
                self._add(room, replace(message, author=author, text=message.text[:MAX_TEXT], told=told))

    def pass_over(self, room: Room, message: Message) -> None:
        """For a message that will not be learned, in a channel whose other messages are."""
        crowded = len(self._waiting.get(room.server, ())) >= _REMEMBERED // 2  # it must not push out a request
        if not crowded and self._state.router.route(room).learns and has_label(message.text[:MAX_TEXT]):
            self._queue(room, message, Brain.pass_over)

    def renamed(self, was: str, author: str) -> None:
        self._formerly[author] = tuple(dict.fromkeys((was, *self._formerly.get(was, ()))))[:_NICKS]
        if latest := self._latest.get(was):
            room, request = latest[0], replace(latest[1], author=author)
            if self._latest.get(author) != (room, request):  # two nicks of one user@host may take turns all day
                self._add(room, request)

    async def honour(self, server: str | None = None) -> None:
        """Those that wait, in one server or all. One that fails is tried again the next time."""
        state = self._state
        for each in list(self._waiting) if server is None else [server]:
            with state.failures.contained("honour a request for secrecy"):
                while waiting := self._waiting.get(each):
                    room, message, job = first = waiting[0]
                    route = state.router.route(room)
                    is_asked = job is Brain.keep_secret and message.told == Mark.TOLD
                    for name in self._brains_near(route) if is_asked else [route.brain]:
                        if (route.learns and name == route.brain) or state.pool.exists(name):
                            async with state.pool.use(name, indexed=False) as brain:
                                await job(brain, message)
                    if waiting and waiting[0] is first:  # another channel's turn may have honoured it too
                        waiting.popleft()
                self._waiting.pop(each, None)

    def _brains_near(self, route: Route) -> list[str]:
        """What is asked of the bot in one channel may be about another of its server, with other readers."""
        places = self._state.router.places(route.room.server).values()
        return list(dict.fromkeys([*route.brains, *(name for place in places for name in place.brains)]))

    def _add(self, room: Room, request: Message) -> None:
        told = None if request.text and not confides(request.text) else request.told  # a mere hint stays a small one
        self._latest[request.author] = room, replace(request, text="", quoted="", told=told)
        self._queue(room, request, Brain.keep_secret)

    def _queue(self, room: Room, message: Message, job: _Job) -> None:
        self._waiting.setdefault(room.server, deque(maxlen=_REMEMBERED)).append((room, message, job))
