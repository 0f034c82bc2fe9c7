"""Lets a restricted channel draw on its server's public brain, which is only ever asked and told nothing."""

from dataclasses import replace

from cachetools import FIFOCache

from bot.state.routing import Route
from bot.state.shared import State
from brain.keys import digest
from brain.request import TOLD, Prompt, Reply, Surprise

_TRIES = 3
_REPEAT_SECONDS = 3600
_REMEMBERED = 2000
_SCORE_PER_BIT = 0.1


class PublicReplies:
    """Asks the public brain. That knows nothing of the conversation, so avoiding repeats is done here."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._said: FIFOCache[tuple[str, int], float] = FIFOCache(_REMEMBERED)

    async def better(self, route: Route, prompt: Prompt, own: Reply | None) -> Reply | None:
        """The public brain's reply if it beats the channel's own, else that."""
        state = self._state
        async with state.pool.read(route.home) as brain:
            words = await brain.surprise(prompt.text) if own and own.sources else []
            for _ in range(_TRIES):
                other = await brain.reply(replace(prompt, seed=state.rng.getrandbits(63)))
                if other and other.style == TOLD and other.sources and not (own and own.style == TOLD):
                    return other  # a fact is given as often as it is asked for
                if other is None or (own and own.style == TOLD) or (own and _merit(own, words) >= _merit(other, words)):
                    return own
                said = route.room.channel, digest(other.text)
                if said not in self._said or state.clock() - self._said[said] > _REPEAT_SECONDS:
                    self._said[said] = state.clock()
                    return other
        return own or (None if prompt.unprompted else other)  # someone who asks would rather hear a repeat than nothing


def _merit(reply: Reply, prompt: list[Surprise]) -> tuple[bool, bool, float]:
    """An operator's pattern comes first, and a stock line or the starter brain last.

    Each brain scores a reply by its own counts, so a large one would drown the subjects that only a small one knows.
    Taking up words of the prompt that are rare in the public brain makes up for that.
    """
    text = reply.text.casefold()
    shared = {each.word.casefold(): each.bits for each in prompt if len(each.word.encode()) > 2}
    bits = sum(bits for word, bits in shared.items() if word in text)
    return bool(reply.pattern), bool(reply.sources), reply.scores.get("total", 0.0) + _SCORE_PER_BIT * bits
