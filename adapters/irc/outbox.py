"""Flood control: which line goes next, and when. No I/O."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from adapters.irc.roster import User

BURST = 5
STALE = 15.0
"""Seconds after which the talk has moved on, and a line for a channel is dropped."""
PER_CHANNEL = 5
PER_PERSON = 40
PEOPLE = 20
PRIVATE_STALE = 300.0
VOUCHED = 1.0
"""Seconds for which a sign of life shows that a nick has not changed hands."""
CHORES = 200
_WHO_PATIENCE = 10.0


@dataclass
class _Waiting:
    text: str
    expires: float
    done: Callable[[bool], None] = lambda sent: None


@dataclass
class _Private:
    lines: deque[_Waiting] = field(default_factory=deque)
    asked: float | None = None
    """When a WHO went out to see whether they still hold their nick."""


class Outbox:
    """Three lanes share one allowance: channels, private notices and chores. Within a lane, addressees take turns."""

    def __init__(self, rate: float, who: Callable[[str], str]) -> None:
        self._rate, self._who = rate, who
        self._burst = self._allowance = max(BURST, rate)
        self._counted = float("-inf")
        self._public: dict[str, deque[_Waiting]] = {}
        self._private: dict[User, _Private] = {}
        self._chores: deque[str] = deque()
        self._turn = 0

    @property
    def pause(self) -> float | None:
        """How soon `due` may have more, or None if nothing waits."""
        return min(0.1, 1 / self._rate) if self._public or self._private or self._chores else None

    def say(self, channel: str, text: str, now: float, done: Callable[[bool], None]) -> None:
        """Queue a line for a channel. `done` is told, once, whether it was sent."""
        queue = self._public.setdefault(channel, deque())
        if len(queue) == PER_CHANNEL:
            queue.popleft().done(False)
        queue.append(_Waiting(text, now + STALE, done))

    def tell(self, user: User, texts: list[str], now: float) -> None:
        """Queue notices, all or none, for that person and no later holder of their nick."""
        waiting = self._private.get(user, _Private())
        if len(waiting.lines) + len(texts) > PER_PERSON:
            return
        waiting.lines.extend(_Waiting(text, now + PRIVATE_STALE) for text in texts)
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
                    user.seen = now
                else:
                    del self._private[user]

    def due(self, now: float, *, caught_up: bool = True) -> list[str]:
        """The lines to send now. Notices wait until all input is read, since their addressee's QUIT may be in it."""
        self._allowance = min(self._burst, self._allowance + (now - self._counted) * self._rate)
        self._counted = now
        lanes = (self._next_public, self._next_private, self._next_public, self._next_chore)
        lines, idle = [], 0
        # The last of the allowance is kept for channels, so that a long private answer delays no reply.
        while idle < len(lanes) and self._allowance >= (1 if self._public else 2):
            lane = lanes[self._turn]
            self._turn = (self._turn + 1) % len(lanes)
            line = lane(now) if caught_up or lane != self._next_private else None
            idle = 0 if line else idle + 1
            if line:
                lines.append(line)
                self._allowance -= 1
        return lines

    def drop(self, channel: str | None = None) -> None:
        """Give up on what waits for one channel, or for all."""
        for name in list(self._public) if channel is None else [channel]:
            for waiting in self._public.pop(name, ()):
                waiting.done(False)

    def _next_public(self, now: float) -> str | None:
        while self._public:
            channel = next(iter(self._public))
            queue = self._public.pop(channel)
            waiting = queue.popleft()
            if queue:
                self._public[channel] = queue
            waiting.done(now <= waiting.expires)
            if now <= waiting.expires:
                return f"PRIVMSG {channel} :{waiting.text}"
        return None

    def _next_private(self, now: float) -> str | None:
        for user, waiting in list(self._private.items()):
            unanswered = waiting.asked is not None and now > waiting.asked + _WHO_PATIENCE
            if user.gone or unanswered or not waiting.lines or now > waiting.lines[0].expires:
                del self._private[user]
            elif waiting.asked is None:
                if not user.channels and now > user.seen + VOUCHED:
                    waiting.asked = now
                    return self._who(user.nick)
                self._private[user] = self._private.pop(user)
                return f"NOTICE {user.nick} :{waiting.lines.popleft().text}"
        return None

    def _next_chore(self, now: float) -> str | None:
        return self._chores.popleft() if self._chores else None
