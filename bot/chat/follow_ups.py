"""Whether a line without the bot's name goes on with a conversation that its author is having with the bot."""

from dataclasses import dataclass

from cachetools import LRUCache
from msgspec import UNSET

from adapters.contract import Heard, Room
from bot.state.routing import Route
from bot.state.shared import State
from brain.text.tokens import fold, tokenize

SECONDS = 90
LIKELY = 0.5
"""The least chance, by the link model, that the line answers the bot's."""
_LONGEST_RUN = 25
_INSTANT_RUN = 3  # follow-ups that come sooner than anyone can read: another bot's
_EXCHANGES = 5000


@dataclass
class _Exchange:
    reply_id: str = ""
    """Of the bot's answer to them, until they next speak."""
    answered: float = 0
    run: int = 0
    instant: int = 0


class FollowUps:
    """Remembers whom the bot has just answered. Only their very next line can be a follow-up."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._exchanges: LRUCache[tuple[str, str, str], _Exchange] = LRUCache(_EXCHANGES)

    def expect(self, room: Room, author: str, reply_id: str) -> None:
        exchange = self._exchanges.setdefault((room.server, room.channel, author), _Exchange())
        exchange.reply_id, exchange.answered = reply_id, self._state.clock()

    async def is_one(self, route: Route, event: Heard) -> bool:
        """Call once for each message heard, before it is learned."""
        state, message = self._state, event.message
        key = event.room.server, event.room.channel, message.author
        exchange = self._exchanges.pop(key, None)
        if exchange is None or event.addressed or not exchange.reply_id or route.brain not in state.pool.loaded:
            return False
        waited = state.clock() - exchange.answered
        instant = exchange.instant + 1 if waited < state.limiter.limits.instant_seconds else 0
        if not 0 <= waited <= SECONDS or exchange.run >= _LONGEST_RUN or instant > _INSTANT_RUN:
            return False
        if message.answers is not UNSET or _names_someone(event) or state.control.has_opted_out(message):
            return False
        async with state.pool.use(route.brain) as brain:
            if await brain.follows_up(message, exchange.reply_id, event.present) < LIKELY:
                return False
        self._exchanges[key] = _Exchange(run=exchange.run + 1, instant=instant)
        return True


def _names_someone(event: Heard) -> bool:
    """By a mention anywhere, or by the name of someone else who is there as its first or last word."""
    words = [fold(token) for token in tokenize(event.message.text) if any(map(str.isalnum, token))]
    others = event.present - {event.message.speaker.casefold()}
    return any(word.startswith("@") for word in words) or not others.isdisjoint(words[:1] + words[-1:])
