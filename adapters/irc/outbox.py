"""Flood control: which line goes next, and when. No I/O."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from adapters.irc.pace import Pace
from adapters.irc.roster import User

STALE = 15.0
"""Seconds after which the talk has moved on, and a line for a channel is dropped."""
PER_CHANNEL = 5
PER_PERSON = 40
PEOPLE = 20
PRIVATE_STALE = 300.0
"""Seconds without a turn after which somebody's notices are dropped."""
VOUCHED = 1.0
"""Seconds for which a sign of life shows that a nick has not changed hands."""
CHORES = 200
_WHO_PATIENCE = 20.0


@dataclass
class _Waiting:
    text: str
    expires: float
    done: Callable[[bool], None]


@dataclass
class _Private:
    expires: float
    lines: deque[str] = field(default_factory=deque)
    asked: float | None = None
    """When a WHO went out to see whether they still hold their nick."""
    vouched: bool = False
    """The answer has just come, and they do."""


class Outbox:
    """Three lanes share one allowance: channels, private notices and chores. Within a lane, addressees take turns."""

    def __init__(self, pace: Pace, who: Callable[[str], str]) -> None:
        self._pace, self._who = pace, who
        self._public: dict[str, deque[_Waiting]] = {}
        self._private: dict[User, _Private] = {}
        self._chores: deque[str] = deque()
        self._turn = 0

    @property
    def waiting(self) -> int:
        private = sum(len(each.lines) for each in self._private.values())
        return sum(map(len, self._public.values())) + private + len(self._chores)

    @property
    def pause(self) -> float | None:
        """How soon `due` may have more, or None if nothing waits."""
        return min(0.1, 1 / self._pace.rate) if self._public or self._private or self._chores else None

    def say(self, channel: str, text: str, now: float, done: Callable[[bool], None]) -> None:
        """Queue a line for a channel. `done` is told, once, whether it was sent."""
        queue = self._public.setdefault(channel, deque())
        if len(queue) == PER_CHANNEL:
            queue.popleft().done(False)
        queue.append(_Waiting(text, now + STALE, done))

    def tell(self, user: User, texts: list[str], now: float) -> None:
        """Queue notices, all or none, for that person and no later holder of their nick."""
        waiting = self._private.get(user, _Private(now + PRIVATE_STALE))
        if len(waiting.lines) + len(texts) > PER_PERSON:
            return
        waiting.lines.extend(texts)
        self._private[user] = waiting
        if len(self._private) > PEOPLE:  # a crowd's long answers give way to the short ones
            del self._private[max(self._private, key=lambda other: len(self._private[other].lines))]

    def chore(self, line: str, *, first: bool = False) -> None:
        if line not in self._chores and len(self._chores) < CHORES:
            (self._chores.appendleft if first else self._chores.append)(line)

    def answered(self, nick_matches: Callable[[str], bool], holder: User | None, now: float) -> None:
        """The server said who holds a nick. Notices go on if that is still their addressee, and are dropped if not."""
        for user, waiting in list(self._private.items()):
            if waiting.asked is not None and nick_matches(user.nick):
                waiting.asked = None
                if holder and holder.address == user.address and user.account in (None, holder.account):
                    user.seen, waiting.vouched = now, True
                else:
                    del self._private[user]

    def due(self, now: float, *, caught_up: bool = True) -> list[str]:
        """The lines to send now. Notices wait until all input is read, since their addressee's QUIT may be in it."""
        self._expire(now)
        lines = []
        while line := self._next(now, caught_up):
            self._pace.charge(line)
            lines.append(line)
        return lines + self._pace.probe(now)

    def drop(self, channel: str | None = None) -> None:
        """Give up on what waits for one channel, or for all."""
        for name in list(self._public) if channel is None else [channel]:
            for waiting in self._public.pop(name, ()):
                waiting.done(False)

    def _expire(self, now: float) -> None:
        for channel, queue in list(self._public.items()):
            while queue and now > queue[0].expires:
                queue.popleft().done(False)
            if not queue:
                del self._public[channel]
        for user, waiting in list(self._private.items()):
            unanswered = waiting.asked is not None and now > waiting.asked + _WHO_PATIENCE
            if user.gone or unanswered or not waiting.lines or now > waiting.expires:
                del self._private[user]

    def _next(self, now: float, caught_up: bool) -> str | None:
        # The last of the allowance is kept for channels, so that a long private answer delays no reply.
        allowed = self._pace.allows(now, sparing=not self._public)
        if self._pace.backed_up:
            # The PONG may be among the unread lines, and those may be waiting for a reply to go out.
            return self._next_public(now) if allowed and not caught_up else None
        # A notice that waited for allowance after its WHO would need another WHO, and so on for ever.
        for user, waiting in self._private.items():
            if caught_up and waiting.vouched and waiting.lines:
                return self._notice(user, now)
        lanes = (self._next_public, self._next_private, self._next_public, self._next_chore)
        for _ in lanes if allowed else ():
            lane = lanes[self._turn]
            self._turn = (self._turn + 1) % len(lanes)
            if (caught_up or lane != self._next_private) and (line := lane(now)):
                return line
        return None

    def _next_public(self, now: float) -> str | None:
        if not self._public:
            return None
        channel = next(iter(self._public))
        queue = self._public.pop(channel)
        waiting = queue.popleft()
        if queue:
            self._public[channel] = queue
        waiting.done(True)
        return f"PRIVMSG {channel} :{waiting.text}"

    def _next_private(self, now: float) -> str | None:
        for user, waiting in self._private.items():
            if waiting.lines and waiting.asked is None:
                return self._notice(user, now)
        return None

    def _notice(self, user: User, now: float) -> str:
        """Their next line, or the WHO that must come before it."""
        waiting = self._private[user] = self._private.pop(user)
        waiting.vouched = False
        if not user.channels and now > user.seen + VOUCHED:
            waiting.asked = now
            return self._who(user.nick)
        waiting.expires = now + PRIVATE_STALE
        return f"NOTICE {user.nick} :{waiting.lines.popleft()}"

    def _next_chore(self, now: float) -> str | None:
        return self._chores.popleft() if self._chores else None
