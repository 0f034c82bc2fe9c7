"""Lets a restricted channel draw on its server's public brain, which is only ever asked and told nothing."""

from dataclasses import replace

from cachetools import FIFOCache

from bot.state.routing import Route
from bot.state.shared import State
from brain.keys import digest
from brain.request import Prompt, Reply

_TRIES = 3
_REPEAT_SECONDS = 3600
_REMEMBERED = 2000


class PublicReplies:
    """Asks the public brain. That knows nothing of the conversation, so avoiding repeats is done here."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._said: FIFOCache[tuple[str, int], float] = FIFOCache(_REMEMBERED)

    async def better(self, route: Route, prompt: Prompt, own: Reply | None) -> Reply | None:
        """The public brain's reply if it beats the channel's own, else that."""
        state = self._state
        async with state.pool.read(route.home) as brain:
            for _ in range(_TRIES):
                other = await brain.reply(replace(prompt, channel=None, seed=state.rng.getrandbits(63)))
                if other is None or (own and _merit(own) >= _merit(other)):
                    return own
                said = route.room.channel, digest(other.text)
                if said not in self._said or state.clock() - self._said[said] > _REPEAT_SECONDS:
                    self._said[said] = state.clock()
                    return other
        return own


def _merit(reply: Reply) -> tuple[bool, bool, float]:
    """An operator's pattern comes first, and a stock line or the starter brain last."""
    return bool(reply.pattern), bool(reply.sources), reply.scores.get("total", 0.0)
