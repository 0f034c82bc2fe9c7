"""Takes requests for secrecy, and labels such as `password`, to their brains whatever becomes of their messages."""

import math
from collections import deque
from collections.abc import Awaitable, Callable, Container, Iterable
from functools import partial
from itertools import product

from cachetools import LRUCache
from msgspec.structs import replace

from adapters.contract import Direct, Room
from bot.privacy.holders import holders
from bot.privacy.members import count_everywhere
from bot.state.control import OpenRequest
from bot.state.routing import is_direct
from bot.state.shared import State
from bot.times import DAY, HOUR
from bot.wording import counted
from brain.brain import Brain
from brain.message import IGNORED, MAX_TEXT, Mark, Message
from brain.text.labels import AFTER, REACH
from brain.text.requests import confides, continued, links_in, points, quotation_in
from brain.text.secrets import has_label, holds_secret

_REMEMBERED = 5000
_NICKS = 5  # earlier ones that a request also speaks for
_QUOTED = 100  # characters
_SETTLE_SECONDS = 2
_PAUSE_SECONDS = 300
_MOST_ENTRIES = 2000  # of one author, which is hundreds of subjects
_FOR_AN_HOUR = "Of what you tell me later, it covers only the next three things, within an hour."


class Secrecy:
    """Noting a request never waits, so even one whose message is dropped in a flood is honoured."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._waiting: dict[str, deque[Callable[[], Awaitable[object]]]] = {}  # by server
        self._latest: LRUCache[str, tuple[Room, Message]] = LRUCache(_REMEMBERED)  # by author
        self._reached: LRUCache[str, set[str]] = LRUCache(_REMEMBERED)  # the brains that have had each one's latest
        self._before: LRUCache[str, Message] = LRUCache(_REMEMBERED)  # by author, if a request may go on from it
        self._masks: LRUCache[tuple[str, str], str] = LRUCache(_REMEMBERED)  # who last spoke from each
        self._formerly: LRUCache[str, tuple[str, ...]] = LRUCache(_REMEMBERED)
        self._unstored: LRUCache[str, float] = LRUCache(_REMEMBERED)  # when each last told the bot a password

    def note(self, room: Room, message: Message, *, addressed: bool = False) -> None:
        """For every line of a member's. It may be a request, or come under one."""
        authors, told = self._nicks(room, message.author), Mark.TOLD if addressed else message.told
        if addressed and holds_secret(message.text[:MAX_TEXT]):
            self._unstored[message.author] = message.time or 0
        if told:
            self._carry_over(room, message, live=addressed)
        if not (request := self._as_request(replace(message, told=told))):
            return
        route = self._state.router.route(room)
        if not addressed and (not route.learns or self._state.control.refusal(message, route.realm)):
            request = replace(request, skip="not learned")  # so nothing of its subject is kept
        else:
            self._stand(room, request)
        self._add(room, self._marked_if_ignored(room, request), authors)

    def _as_request(self, message: Message) -> Message | None:
        """With what its author's message just before adds to it: the start of its wording, a quotation or a link."""
        before, text = self._before.pop(message.author, None), message.text[:MAX_TEXT]
        earlier = before.text if before and 0 <= (message.time or 0) - (before.time or 0) <= _PAUSE_SECONDS else ""
        if not (is_request := confides(message.text, addressed=message.told is not None)) and earlier and message.told:
            is_request, text = bool(whole := continued(earlier, text)), whole or text
        if message.told or links_in(text) or quotation_in(text):
            self._before[message.author] = replace(message, text=text)
        if not is_request:
            return None
        return replace(message, text=text, quoted=earlier if not message.answers and points(text) else message.quoted)

    async def share(self, room: Room, authors: Iterable[str]) -> None:
        """Give a channel's brain these authors' standing requests. It may be new, or they were made in private."""
        state, route = self._state, self._state.router.route(room)
        subjects = (state.control.subjects.get(author, realm) for author in authors for realm in ("", route.realm))
        if route.learns and (entries := [entry for each in subjects for entry in each or ()]):
            with state.failures.contained("honour a request for secrecy"):
                async with state.pool.use(route.brain, indexed=False) as brain:
                    await brain.adopt_requests(entries)

    async def direct(self, event: Direct) -> None:
        """A request in private counts as one in the channel where its author last told the bot something."""
        state, author = self._state, event.author
        if not confides(event.text, addressed=True):
            return
        if not state.limiter.searches.take(author):
            if state.limiter.hints.take(author):
                event.answer("I have NOT acted on that. It searches every brain, so ask again in a minute.")
            return
        request = Message(event.text[:MAX_TEXT], author=author, time=math.inf, told=Mark.TOLD)
        stands = self._stand(event.room, request)
        if any(each == author for _, each, _ in state.control.ignores):
            request = replace(request, skip=IGNORED)
        answer = "I could NOT act on that. Please ask again in the channel."
        with state.failures.contained("honour a request for secrecy"):
            covered = await self._keep_everywhere(event.room, request, named=stands)
            await self.honour(event.room.server)
            answer = "That covers no message that you have told me so far under this name."
            if newest := max(covered, key=lambda each: each.time or 0, default=None):
                answer = f'I won\'t pass on {counted(len(covered))} of yours, up to "{newest.text[:_QUOTED]}".'
        later = "It holds for what you say later too." if stands else _FOR_AN_HOUR
        event.answer(f"{answer} {later} To erase a message altogether: {event.room.platform.prefix}unsay")

    async def _keep_everywhere(self, private: Room, request: Message, *, named: bool) -> list[Message]:
        """Returns those of its author's lines that it covers."""
        state, author, authors = self._state, request.author, self._nicks(private, request.author)
        await state.turns.drain(_SETTLE_SECONDS)
        names = {name for each in authors for name, held in (await count_everywhere(state, each)).items() if held}
        covered = []
        if last := await self._last_told(names, request, authors):
            now = max(state.clock(), (last.time or 0) + 1)  # the platform's clock may be ahead
            request = replace(request, server=last.server, channel=last.channel, parent=last.parent, time=now)
            self._remember(private, request, authors)
            covered = await self._keep(Room(private.platform, last.server, last.channel, last.parent), request, authors)
        else:
            self._remember(private, request := replace(request, time=state.clock()), authors)
        servers = {server for server, _, _ in links_in(request.text)}
        linked = {name for server in servers for name in holders(state, private.platform, server)}
        for name in (names | linked) - self._reached.get(author, set()):  # there a bare "that" means nothing
            async with state.pool.use(name, indexed=False) as brain:
                told = Mark.TOLD if named else None
                covered += await brain.keep_secret(replace(request, told=told), math.inf)
        # Another nick of the same user@host may be another person, as on a web gateway.
        return [each for each in covered if each.author == author]

    async def missed(self, room: Room, posts: list[Message], held: Container[str]) -> None:
        """For the posts of a time when the bot was away, oldest first, among those whose ids it has `held`."""
        for at, post in enumerate(posts):
            if post.id in held:
                continue
            if not post.from_bot:
                self.note(room, post)
            if has_label(post.in_full().text[:MAX_TEXT]):
                self._queue(room, partial(self._adjoin, room, posts[max(0, at - REACH) : at], posts[at : at + REACH]))
                if at >= len(posts) - AFTER:  # it reaches lines that are yet to come
                    self.pass_over(room, post.in_full())
            await self.honour(room.server)

    def pass_over(self, room: Room, message: Message) -> None:
        """For a message that will not be learned, in a channel whose other messages are."""
        crowded = len(self._waiting.get(room.server, ())) >= _REMEMBERED // 2  # it must not push out a request
        if not crowded and self._state.router.route(room).learns and has_label(message.text[:MAX_TEXT]):
            self._queue(room, partial(self._guard, room, self._marked_if_ignored(room, message)))

    def renamed(self, was: str, author: str) -> None:
        self._formerly[author] = tuple(dict.fromkeys((was, *self._formerly.get(was, ()))))[:_NICKS]
        if latest := self._latest.get(was):
            room, request = latest[0], replace(latest[1], author=author)
            if self._latest.get(author) != (room, request):  # two nicks of one user@host may take turns all day
                self._add(room, request, [author])

    async def honour(self, server: str | None = None) -> None:
        """Those that wait, in one server or all. One that fails is tried again the next time."""
        requests, now = self._state.control.requests, self._state.clock()
        for scope, author, opened in requests if server is None else ():
            if now - opened.time > DAY:
                requests.drop(scope, author)
        for each in list(self._waiting) if server is None else [server]:
            with self._state.failures.contained("honour a request for secrecy"):
                while waiting := self._waiting.get(each):
                    await (first := waiting[0])()
                    if waiting and waiting[0] is first:  # another channel's turn may have honoured it too
                        waiting.popleft()
                self._waiting.pop(each, None)

    def _carry_over(self, room: Room, message: Message, *, live: bool) -> None:
        """A request covers what its author tells around it, also in a brain that did not have the line by then."""
        requests, route, author = self._state.control.requests, self._state.router.route(room), message.author
        found = filter(None, (requests.get(room.server, author), requests.get("", author)))
        latest = max(found, key=lambda each: each.time, default=None)
        has_it = live and route.brain in self._reached.get(author, ())
        if latest and -DAY <= (message.time or 0) - latest.time <= HOUR and route.learns and not has_it:
            request = Message("", "", latest.channel, author, latest.time, parent=latest.parent, told=Mark.TOLD)
            self._queue(room, partial(self._deliver, route.brain, request))

    async def _deliver(self, name: str, request: Message, since: float = math.inf) -> list[Message]:
        async with self._state.pool.use(name, indexed=False) as brain:
            covered = await brain.keep_secret(request, since)
        self._reached.setdefault(request.author, set()).add(name)
        return covered

    def _marked_if_ignored(self, room: Room, message: Message) -> Message:
        ignored = self._state.control.is_ignored(message, self._state.router.route(room).realm)
        return replace(message, skip=IGNORED) if ignored else message

    def _nicks(self, room: Room, author: str) -> list[str]:
        """The author, and who they were. An IRC user who comes back under another nick keeps their user@host."""
        if "!" in author:
            mask = room.server, author.partition("!")[2]
            if (was := self._masks.get(mask, author)) != author:
                self.renamed(was, author)
            self._masks[mask] = author
        return list(dict.fromkeys([author, *self._formerly.get(author, ())]))

    async def _adjoin(self, room: Room, before: list[Message], onward: list[Message]) -> None:
        """`onward` begins with a label."""
        for name in self._brains(room):
            async with self._state.pool.use(name, indexed=False) as brain:
                await brain.adjoin(before, onward[:1])
                await brain.adjoin(onward[:1], onward[1:])

    async def _guard(self, room: Room, message: Message) -> None:
        for name in self._brains(room):
            async with self._state.pool.use(name, indexed=False) as brain:
                await brain.pass_over(message)

    async def _keep(self, room: Room, request: Message, authors: list[str]) -> list[Message]:
        """Returns what it covers."""
        names = self._brains(room, near=request.told == Mark.TOLD or bool(Brain.standing_entries(request)))
        since, covered = self._unstored.get(request.author, 0), []
        if request.told == Mark.TOLD and len(names) * len(authors) > 1:
            with self._state.failures.contained("find what a request for secrecy is about"):
                last = await self._last_told(names, request, authors)
                since = max(since, (last and last.time) or 0)
        for name, author in product(names, authors):
            covered += await self._deliver(name, replace(request, author=author), since)
        return covered

    async def _last_told(self, names: Iterable[str], request: Message, authors: list[str]) -> Message | None:
        told = []
        for name, author in product(names, authors):
            async with self._state.pool.read(name) as brain:
                told += await brain.told_by(replace(request, author=author))
        before = (each for each in told if (each.time or 0) < (request.time or 0))
        return max(before, key=lambda each: each.time or 0, default=None)

    def _brains(self, room: Room, *, near: bool = False) -> list[str]:
        """What is asked of the bot in one channel may be about another of its server, with other readers."""
        state, route = self._state, self._state.router.route(room)
        names = [route.brain]
        if near:
            names += [route.home, *(name for each in state.router.places(room.server).values() for name in each.brains)]
        is_there = (name for name in names if (route.learns and name == route.brain) or state.pool.exists(name))
        return list(dict.fromkeys(is_there))

    def _stand(self, room: Room, request: Message) -> bool:
        """Keep its subject for brains that its author has yet to speak to. False if it does not stand."""
        subjects, realm = self._state.control.subjects, "" if is_direct(room) else self._state.router.route(room).realm
        if entries := Brain.standing_entries(request):
            older = [each for each in subjects.get(request.author, realm) or () if each not in entries]
            subjects.put(request.author, realm, (*older, *entries)[-_MOST_ENTRIES:])
            self._queue(room, self._state.save_or_retry)
        return bool(entries)

    def _add(self, room: Room, request: Message, authors: list[str]) -> None:
        self._remember(room, request, authors)
        self._queue(room, partial(self._keep, room, request, authors))

    def _remember(self, room: Room, request: Message, authors: list[str]) -> None:
        # In a channel, a mere hint stays a small one.
        told = None if request.text and not (is_direct(room) or confides(request.text)) else request.told
        for author in authors:
            if author in self._latest and (self._latest[author][1].time or 0) > (request.time or 0):
                continue  # a backfill brings old ones
            self._latest[author] = room, replace(request, author=author, text="", quoted="", told=told)
            self._reached[author] = set()
            if told == Mark.TOLD and self._state.clock() - (request.time or 0) <= DAY:
                opened = OpenRequest(request.channel, request.parent, request.time or 0)
                self._state.control.requests.put("" if is_direct(room) else room.server, author, opened)
                self._queue(room, self._state.save_or_retry)

    def _queue(self, room: Room, job: Callable[[], Awaitable[object]]) -> None:
        self._waiting.setdefault(room.server, deque(maxlen=_REMEMBERED)).append(job)
