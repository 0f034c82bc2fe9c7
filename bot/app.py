"""The bot as its adapters see it. It hands each event to the part that decides on it."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import assert_never

from adapters.contract import (
    Adapter,
    Called,
    Deleted,
    Direct,
    Edited,
    Event,
    Heard,
    Joined,
    Reacted,
    Renamed,
    Signature,
    Surveyed,
)
from adapters.shards import IdentifyGate, Shards
from bot.admin.health import Queues
from bot.admin.live import LiveOperations
from bot.chat.feedback import Feedback
from bot.chat.incoming import hear
from bot.chat.learning import Learner
from bot.chat.replying import Replier
from bot.chat.voices import Voices
from bot.commands import COMMANDS
from bot.commands.call import Services
from bot.commands.dispatch import dispatch
from bot.config.load import Config
from bot.jobs.attachments import Attachments
from bot.jobs.backfill import Backfill
from bot.jobs.scheduled import Upkeep
from bot.privacy.edits import Edits
from bot.privacy.erase import Erasure
from bot.privacy.members import Requests
from bot.privacy.reconcile import Downtime
from bot.privacy.restricted_channels import Audiences
from bot.runtime.failures import Failures
from bot.state.brain_pool import BrainPool
from bot.state.control import Control
from bot.state.identify import identify_gate
from bot.state.memberships import StoredMemberships
from bot.state.partition import Partition
from bot.state.rate_limits import Limiter, Limits
from bot.state.routing import Router
from bot.state.shared import State
from bot.state.turns import Turns
from brain.message import Message
from brain.request import Persona, Prompt
from brain.storage.backend import Storage
from brain.storage.folder import check_name
from brain.storage.opening import as_storage
from brain.text.language import load_language

_DRAIN_SECONDS = 0.7
_CATCH_UP_SECONDS = 1
_UNUSED_BRAIN = "@warm-up"


class Bot:
    """The Listener that every adapter reports to. It builds the services, and passes each event to one of them."""

    def __init__(self, state: State, config: Config, defaults: Prompt) -> None:
        """Use `Bot.open`."""
        erasure = Erasure(state.control, state.pool, state.failures.report, state.partition.tends)
        audiences, voices = Audiences(state, erasure), Voices(state, defaults)
        edits = Edits(state, erasure, audiences)
        learner = Learner(state, edits)
        self._state = state
        self._edits = edits
        self._downtime = Downtime(state, edits)
        self._requests = Requests(state, erasure, audiences.moves)
        self._background: list[asyncio.Task[None]] = []
        self._services = Services(
            state,
            Replier(state, edits, audiences, voices),
            learner,
            Feedback(state, learner),
            voices,
            erasure,
            audiences,
            Backfill(state, learner, audiences),
            Attachments(state, config),
            Upkeep(state),
            COMMANDS,
        )
        self.operations = LiveOperations(self._services)

    @classmethod
    async def open(
        cls,
        place: Storage | Path,
        config: Config,
        *,
        shards: Shards | None = None,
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
        storage = as_storage(place)
        partition = Partition() if storage.peers.alone else Partition(config, shards, console_brain)
        control = await Control.open(storage, covers=None if partition.shards.whole else partition.covers)
        try:
            failures = Failures(clock)
            pool = BrainPool(
                storage,
                serves=partition.serves,
                memory=config.memory_mb << 20,
                language=config.language,
                clock=clock,
                failures=failures,
            )
            router = Router(config.assignments, control, console_brain)
            limiter = Limiter(limits or Limits(), clock)
            rng = rng or random.Random()
            state = State(storage, control, router, pool, Turns(), limiter, failures, clock, rng, partition)
            defaults = Prompt("", console_style or "auto", voice=console_voice, persona=persona or Persona())
            bot = cls(state, config, defaults)
        except BaseException:
            await control.close()
            raise
        try:
            await bot.check(config)
            await bot._requests.catch_up()  # before it says a word
            jobs = bot._requests.follow(), bot._outlast_outages(), bot._downtime.keep_sweeping()
            bot._background = [asyncio.create_task(each) for each in jobs]
            if not config.platforms:  # the terminal, which runs no upkeep
                await bot._services.erasure.finish(console_brain)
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
        services = self._services
        # Each branch takes its turn before it first waits, so events take effect in the order that they began.
        with self._state.failures.contained(f"handle an event ({type(event).__name__})"):
            match event:
                case Heard():
                    self._follow_renaming(event, event.message.author)
                    await hear(self._state, services.audiences, services.replier, services.learner, adapter, event)
                case Called():
                    self._follow_renaming(event, event.person.author)
                    await dispatch(services, adapter, event)
                case Direct():
                    self._follow_renaming(event, event.author)
                    await self._edits.secrecy.direct(event)
                case Reacted():
                    await services.feedback.reacted(event)
                case Edited():
                    await self._edits.edited(event)
                case Deleted():
                    await self._edits.deleted(event)
                case Renamed():
                    await self._edits.renamed(event.room)
                case Surveyed():
                    await self._surveyed(adapter, event)
                case Joined():
                    await self._downtime.joined(event)
                case _:
                    assert_never(event)

    async def check(self, config: Config) -> None:
        """Open the brains that a configuration names: damage is better refused now than found in the log later."""
        pool, router = self._state.pool, Router(config.assignments, self._state.control, "")
        for name in sorted(filter(pool.exists, router.configured_brains())):
            async with pool.use_or_peek(name, indexed=False):
                pass
        pool.trim()

    async def warm_up(self) -> None:
        """Make one reply for nobody, so that the first person to ask does not wait for the models to load."""
        state = self._state
        indexed = [name for name, brain in state.pool.brains.items() if brain.index.size]  # the rest may take long
        with state.failures.contained("try out a reply"):
            async with state.pool.read(min(indexed, default=_UNUSED_BRAIN)) as brain:
                await brain.reply("The weather has been odd lately.")

    def configure(self, config: Config, persona: Persona) -> None:
        """Go on with another configuration. `use_language` then brings the loaded brains into line."""
        self._state.router.assign(config.assignments)
        self._state.partition.assign(config)
        self._state.pool.configure(memory=config.memory_mb << 20, language=config.language)
        self._services.voices.use_persona(persona)

    async def use_language(self, language: str) -> None:
        pool = self._state.pool
        for name in pool.loaded:
            with self._state.failures.contained(f"change the language of the brain {name}"):
                async with pool.use(name) as brain:
                    await brain.set_language(language)

    def memberships(self, network: str) -> StoredMemberships:
        return StoredMemberships(self._state, network)

    @property
    def identify_gate(self) -> IdentifyGate | None:
        """None for a process that has every shard, which discord.py spaces out by itself."""
        state, shards = self._state, self._state.partition.shards
        return None if shards.whole else identify_gate(state.storage, shards.count, state.clock)

    @property
    def queues(self) -> Queues:
        state = self._state
        return Queues(
            state.turns.total,
            self._services.learner.unwritten,
            erasures=len(list(state.control.journal)),
        )

    @property
    def away(self) -> str | None:
        """Why the database cannot be used just now."""
        return self._state.storage.away

    @property
    def trouble(self) -> str | None:
        """Why the control data cannot be saved."""
        return self._state.control.trouble

    async def upkeep(self) -> None:
        """One round of periodic work. Call it at the start and then every minute."""
        state, services, upkeep = self._state, self._services, self._services.upkeep
        for job in (
            services.audiences.retry,
            services.learner.catch_up,
            self._requests.catch_up,
            upkeep.prune_due,
            upkeep.scrub,
            lambda: upkeep.snapshot(services.learner.taught),
            services.attachments.sweep,
            state.control.save,
        ):
            with state.failures.contained("finish the upkeep"):
                await job()
        state.limiter.sweep()
        state.pool.trim()
        await state.pool.rest()

    async def close(self) -> None:
        state = self._state
        for job in self._services.backfill.jobs.values():
            job.cancelled = True
        for task in self._background:
            task.cancel()
        try:
            await asyncio.gather(*self._background, return_exceptions=True)
            await state.turns.drain(_DRAIN_SECONDS)
            await self._services.learner.catch_up()
            await state.save_or_retry()
        finally:
            await state.pool.close()
            await state.control.close()

    async def _outlast_outages(self) -> None:
        """Store the chat that waits for a brain as soon as that can be, and not only with the next upkeep."""
        while True:
            await asyncio.sleep(_CATCH_UP_SECONDS)
            if not self.away:
                await self._services.learner.catch_up()

    def _follow_renaming(self, event: Heard | Called | Direct, author: str) -> None:
        """Someone who opted out as `ana` has not changed their mind by becoming `ana_away`."""
        control, was = self._state.control, event.was
        if was:
            self._edits.secrecy.renamed(was.author, author)
        if was and control.has_opted_out(Message("", author=was.author, name=was.name, server=event.room.server)):
            control.opt_out(author)

    async def _surveyed(self, adapter: Adapter, event: Surveyed) -> None:
        state = self._state
        learned_from = {place.parent or key for key, place in state.router.places(event.server).items()}
        await self._services.audiences.surveyed(event)
        if event.after_downtime:
            await self._downtime.reconcile(adapter, event, learned_from)
