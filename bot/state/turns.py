"""Events of one channel take effect in the order they began. Other channels do not wait for them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Turns:
    """A first-come queue for each channel, in which events wait for those before them."""

    def __init__(self) -> None:
        self.total = 0
        """Turns begun and not yet ended."""
        self._lengths: Counter[tuple[str, str | None]] = Counter()
        self._last: dict[str, dict[str | None, asyncio.Future[None]]] = {}

    def waiting(self, server: str, channel: str) -> int:
        return self._lengths[server, channel]

    @asynccontextmanager
    async def turn(self, server: str, channel: str | None = None) -> AsyncIterator[None]:
        """Wait for what began earlier in the channel. With no channel, take a turn in all of the server's at once."""
        lanes = self._last.setdefault(server, {})
        earlier = list(lanes.values()) if channel is None else [lanes[key] for key in (channel, None) if key in lanes]
        mine = lanes[channel] = asyncio.get_running_loop().create_future()
        self._lengths[server, channel] += 1
        self.total += 1
        try:
            if earlier:
                await asyncio.wait(earlier)
            yield
        finally:
            mine.set_result(None)
            self.total -= 1
            self._lengths[server, channel] -= 1
            if not self._lengths[server, channel]:
                del self._lengths[server, channel]
            if lanes.get(channel) is mine:
                del lanes[channel]
                if not lanes:
                    del self._last[server]

    async def drain(self, timeout: float | None = None) -> None:
        """Wait for every turn that has begun."""
        if last := [turn for lanes in self._last.values() for turn in lanes.values()]:
            await asyncio.wait(last, timeout=timeout)
