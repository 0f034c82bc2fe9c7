"""The state that the bot's jobs share."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from adapters.contract import Room
from bot.runtime.failures import Failures
from bot.state.brain_pool import BrainPool
from bot.state.control import Control
from bot.state.partition import Partition
from bot.state.pauses import switched
from bot.state.rate_limits import Limiter
from bot.state.routing import Router
from bot.state.turns import Turns
from brain.storage.backend import Storage


@dataclass(frozen=True)
class State:
    """What every service of one running bot is given."""

    storage: Storage
    control: Control
    router: Router
    pool: BrainPool
    turns: Turns
    limiter: Limiter
    failures: Failures
    clock: Callable[[], float]
    rng: random.Random
    partition: Partition

    def set_learning(self, room: Room, learn: bool, **changes: bool) -> None:
        pauses = switched(self.router.route(room).settings.pauses, paused=not learn, now=self.clock())
        self.router.change(room, learn=learn, pauses=pauses, **changes)

    async def save_or_retry(self) -> None:
        """Save the control data where nobody is waiting to hear how it went. Upkeep tries again."""
        with self.failures.contained("save the control data"):
            await self.control.save()
