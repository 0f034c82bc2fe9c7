"""How often the bot answers one person or one channel, and how it gets out of a loop with another bot."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass


@dataclass(frozen=True)
class Rate:
    burst: int
    every: float
    """Seconds that it takes to earn one more."""


@dataclass(frozen=True)
class Limits:
    """Every limit on replies, commands and queues, with its default."""

    person: Rate = Rate(20, 1.5)
    channel: Rate = Rate(40, 1)
    unprompted: Rate = Rate(20, 3)
    commands: Rate = Rate(20, 2)
    searches: Rate = Rate(6, 60)
    """Commands that go through every brain."""
    hints: Rate = Rate(1, 60)
    """Telling someone that they send too many commands."""
    stale_seconds: float = 30
    """A prompt that waited longer is learned but not answered."""
    channel_queue: int = 2000
    total_queue: int = 20_000
    # The guard against loops. An exchange is a run of prompts from one person with no pause of `pause_seconds`.
    pause_seconds: float = 60
    unnamed_every: int = 12
    """Every so many replies, one names nobody. A person reads on; a bot that waits for its name stops."""
    instant_seconds: float = 1
    instant_turns: int = 25
    """Nobody reads and answers within `instant_seconds` so many times in a row."""
    longest_exchange: int = 400
    rest_seconds: float = 15


class Allowance:
    """A token bucket for each key, kept as the time at which it is full again."""

    def __init__(self, rate: Rate, clock: Callable[[], float]) -> None:
        self._rate = rate
        self._clock = clock
        self._full_at: dict[Hashable, float] = {}

    def has(self, key: Hashable) -> bool:
        return self._full_at.get(key, 0) - self._clock() <= (self._rate.burst - 1) * self._rate.every

    def take(self, key: Hashable) -> bool:
        if allowed := self.has(key):
            self._full_at[key] = max(self._full_at.get(key, 0), self._clock()) + self._rate.every
        return allowed

    def sweep(self) -> None:
        """Drop the buckets that are full, and any that are emptier than can be: the clock has been put back."""
        now, longest = self._clock(), (self._rate.burst + 1) * self._rate.every
        self._full_at = {key: time for key, time in self._full_at.items() if 0 < time - now <= longest}


@dataclass
class _Exchange:
    last: float
    turns: int = 0
    instant: int = 0
    rest_until: float = 0


class Limiter:
    """Applies the Limits to each person and channel."""

    def __init__(self, limits: Limits, clock: Callable[[], float]) -> None:
        self.limits = limits
        self.unprompted = Allowance(limits.unprompted, clock)
        self.commands = Allowance(limits.commands, clock)
        self.searches = Allowance(limits.searches, clock)
        self.hints = Allowance(limits.hints, clock)
        self._people = Allowance(limits.person, clock)
        self._channels = Allowance(limits.channel, clock)
        self._exchanges: dict[str, _Exchange] = {}
        self._clock = clock

    def refusal(self, channel: Hashable, author: str) -> str | None:
        """Why this person would get no reply now."""
        exchange = self._exchanges.get(author)
        if exchange and exchange.rest_until > self._clock():
            return "your answers came as quickly or as endlessly as a bot's, so I am taking a short rest"
        if not self._people.has(author):
            return "you are asking faster than I answer one person"
        if not self._channels.has(channel):
            return "this channel is asking faster than I answer"
        return None

    def admit(self, channel: Hashable, author: str) -> bool:
        """Count a prompt, and say whether it may have a reply."""
        if self.refusal(channel, author):
            return False
        now, limits = self._clock(), self.limits
        exchange = self._exchanges.get(author)
        if exchange is None or now - exchange.last >= limits.pause_seconds:
            exchange = self._exchanges[author] = _Exchange(now)
        exchange.instant = exchange.instant + 1 if now - exchange.last < limits.instant_seconds else 0
        exchange.turns += 1
        exchange.last = now
        if exchange.instant > limits.instant_turns or exchange.turns > limits.longest_exchange:
            self._exchanges[author] = _Exchange(now, rest_until=now + limits.rest_seconds)
            return False
        return self._people.take(author) and self._channels.take(channel)

    def names(self, author: str) -> bool:
        """Whether the reply to the prompt just admitted should address its author."""
        exchange = self._exchanges.get(author)
        return exchange is None or exchange.turns % self.limits.unnamed_every != 0

    def answered(self, author: str) -> None:
        """The reply has left, perhaps after a wait in the platform's queue. Their time to answer starts now."""
        if exchange := self._exchanges.get(author):
            exchange.last = self._clock()

    def sweep(self) -> None:
        for allowance in (self.unprompted, self.commands, self.searches, self.hints, self._people, self._channels):
            allowance.sweep()
        now, pause = self._clock(), self.limits.pause_seconds
        self._exchanges = {author: each for author, each in self._exchanges.items() if abs(now - each.last) < pause}
