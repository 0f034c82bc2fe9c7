"""The state that the bot's jobs share."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from bot.runtime.failures import Failures
from bot.state.brain_pool import Pool
from bot.state.control import Control
from bot.state.rate_limits import Limiter
from bot.state.routing import Rooms
from bot.state.turns import Order


@dataclass(frozen=True)
class Parts:
    control: Control
    rooms: Rooms
    pool: Pool
    order: Order
    limiter: Limiter
    failures: Failures
    clock: Callable[[], float]
    rng: random.Random

    async def save_or_retry(self) -> None:
        """Save the control data where nobody is waiting to hear how it went. Upkeep tries again."""
        with self.failures.contained("save the control data"):
            await self.control.save()
