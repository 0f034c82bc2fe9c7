"""The bot as its adapters see it. It hands each event to the part that decides on it."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import assert_never

from adapters.contract import Adapter, Called, Deleted, Edited, Event, Heard, Joined, Reacted, Signature, Surveyed
from bot.chat.replying import Talk
from bot.commands import COMMANDS
from bot.commands.call import Services
from bot.commands.dispatch import dispatch
from bot.config.load import Config
from bot.jobs.attachments import Attachments
from bot.jobs.backfill import Backfill
from bot.jobs.scheduled import Upkeep
from bot.privacy.erase import Erasure
from bot.privacy.reconcile import Downtime
from bot.privacy.restricted_channels import Audiences
from bot.runtime.failures import Failures
from bot.state.brain_pool import Pool
from bot.state.control import Control
from bot.state.parts import Parts
from bot.state.rate_limits import Limiter, Limits
from bot.state.routing import Rooms
from bot.state.turns import Order
from brain.message import Message
from brain.request import Persona, Prompt
from brain.storage.folder import check_name
from brain.text.language import load_language

_DRAIN_SECONDS = 0.7


class Bot:
    def __init__(self, parts: Parts, manner: Prompt) -> None:
        self._parts = parts
        self._erasure = Erasure(parts)
        self._audiences = Audiences(parts, self._erasure)
        self._downtime = Downtime(parts, self._erasure)
        self._talk = Talk(parts, self._erasure, self._audiences, manner)
        self._services = Services(
            parts,
            self._talk,
            self._erasure,
            self._audiences,
            Backfill(parts, self._talk, self._erasure, self._audiences),
            Attachments(parts, self._erasure),
            Upkeep(parts),
            COMMANDS,
        )

    @classmethod
    async def open(
        cls,
        data: Path,
        config: Config,
        *,
        persona: Persona | None = None,
        console_brain: str = "default",
        console_style: str | None = None,
        console_voice: str | None = None,
        clock: Callable[[], float] = time.time,
        rng: random.Random | None = None,
        limits: Limits | None = None,
    ) -> "Bot":
        """Raises MynahError if the control data, or a brain that the configuration uses, cannot be read."""
        check_name(console_brain)
        if config.language:
            load_language(config.language)
        control = await Control.open(data)
        try:
            failures = Failures(clock)
            pool = Pool(data, memory=config.memory_mb << 20, language=config.language, clock=clock, failures=failures)
            rooms = Rooms(config, control, console_brain)
            limiter = Limiter(limits or Limits(), clock)
            parts = Parts(control, rooms, pool, Order(), limiter, failures, clock, rng or random.Random())
            bot = cls(parts, Prompt("", console_style or "auto", voice=console_voice, persona=persona or Persona()))
        except BaseException:
            await control.close()
            raise
        try:
            await bot._load_configured()
            if config.discord is None and not config.irc:  # the terminal, which runs no upkeep
                await bot._erasure.pay_debts(console_brain)
                await bot._services.upkeep.prune(console_brain)
                await bot._services.upkeep.scrub(console_brain)
        except BaseException:
            await bot.close()
            raise
        return bot

    @property
    def signatures(self) -> Sequence[Signature]:
        return [command.signature for command in COMMANDS.values()]

    async def handle(self, adapter: Adapter, event: Event) -> None:
        # Each branch takes its turn before it first waits, so events take effect in the order that they began.
        with self._parts.failures.contained(f"handle an event ({type(event).__name__})"):
            match event:
                case Heard():
                    self._carry_opt_out(event, event.message.author)
                    await self._talk.heard(adapter, event)
                case Called():
                    self._carry_opt_out(event, event.person.author)
                    await dispatch(self._services, adapter, event)
                case Reacted():
                    await self._talk.reacted(event)
                case Edited():
                    await self._erasure.edited(event)
                case Deleted():
                    await self._erasure.deleted(event)
                case Surveyed():
                    await self._surveyed(adapter, event)
                case Joined():
                    await self._downtime.joined(event)
                case _:
                    assert_never(event)

    async def upkeep(self) -> None:
        """One round of periodic work. Call it at the start and then every minute."""
        parts, upkeep = self._parts, self._services.upkeep
        for chore in (
            self._audiences.retry,
            self._talk.catch_up,
            self._erasure.pay_debts,
            upkeep.prune_due,
            upkeep.scrub,
            lambda: upkeep.snapshot(self._talk.taught),
            self._services.attachments.sweep,
            parts.control.save,
        ):
            with parts.failures.contained("finish the upkeep"):
                await chore()
        parts.limiter.sweep()
        parts.pool.trim()
        await parts.pool.rest()

    async def close(self) -> None:
        parts = self._parts
        for job in self._services.backfill.jobs.values():
            job.cancelled = True
        try:
            await parts.order.drain(_DRAIN_SECONDS)
            await self._talk.catch_up()
            await parts.save_or_retry()
        finally:
            await parts.pool.close()
            await parts.control.close()

    def _carry_opt_out(self, event: Heard | Called, author: str) -> None:
        """Someone who opted out as `ana` has not changed their mind by becoming `ana_away`."""
        control, was = self._parts.control, event.was
        if was and control.has_opted_out(Message("", author=was.author, name=was.name, server=event.room.server)):
            control.opt_out(author)

    async def _load_configured(self) -> None:
        """Damage is better refused at the start than found in the log later."""
        pool = self._parts.pool
        for name in sorted(filter(pool.exists, self._parts.rooms.configured_brains())):
            async with pool.read(name):
                pass

    async def _surveyed(self, adapter: Adapter, event: Surveyed) -> None:
        parts = self._parts
        learned_from = {place.parent or key for key, place in parts.rooms.places(event.server).items()}
        if any(map(self._audiences.changed, event.rooms)):
            async with parts.order.turn(event.server):
                for room in event.rooms:
                    await self._audiences.settle(room)
            await parts.save_or_retry()
        if event.after_downtime:
            await self._downtime.reconcile(adapter, event, learned_from)
