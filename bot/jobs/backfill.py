"""Learns a channel's past, newest first, from where the last attempt stopped."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from msgspec import structs

from adapters.contract import Adapter, Room
from bot.chat.learning import Learner
from bot.privacy.holders import erased_elsewhere
from bot.privacy.restricted_channels import Audiences
from bot.state.brain_names import is_restricted
from bot.state.routing import top
from bot.state.shared import State
from bot.times import DAY
from bot.wording import counted
from brain.brain import Brain
from brain.keys import message_key
from brain.message import Message, MynahError
from brain.request import Selection

_DONE = "done"
_PROGRESS_SECONDS = 5

Progress = Callable[[str], Awaitable[None]]


@dataclass
class Job:
    """One backfill, and how far it has got."""

    realm: str
    read: int = 0
    learned: int = 0
    cancelled: bool = False
    everything: bool = False
    """It also takes what was said while learning was off, or fewer people could read the channel."""
    withheld: int = 0
    asked_in: str = ""

    def __str__(self) -> str:
        return f"{self.read:,} read, {self.learned:,} learned"

    def describe_withheld(self, prefix: str) -> str:
        if not self.withheld:
            return ""
        return (
            f" I left out {counted(self.withheld)} from while learning was off, "
            "or other or fewer people could read the channel. "
            f"To let all its readers hear those too, say there: {prefix}backfill all"
        )


class Backfill:
    """Runs backfills, at most one in each channel, and saves how far each has got."""

    def __init__(self, state: State, learner: Learner, audiences: Audiences) -> None:
        self.jobs: dict[str, Job] = {}
        """By channel."""
        self._state = state
        self._learner = learner
        self._audiences = audiences

    async def run(
        self,
        adapter: Adapter,
        room: Room,
        progress: Progress,
        *,
        everything: bool = False,
        asked_in: Room | None = None,
    ) -> Job:
        """Read a channel with its threads. In a thread, read its whole channel: a forum has nowhere else to ask."""
        state, channel = self._state, top(room)
        if channel in self.jobs:
            raise MynahError(f"A backfill is already running here ({self.jobs[channel]}). `backfill cancel` stops it.")
        job = self.jobs[channel] = Job(
            state.router.route(room).realm, everything=everything, asked_in=top(asked_in or room)
        )
        try:
            whole = replace(room, channel=channel, parent="", private=False)
            if everything:  # an earlier attempt may have passed over some
                state.control.cursors.drop(channel)
            await progress("Resuming the backfill." if state.control.cursors.under(channel) else "Reading.")
            for each in [whole, *await adapter.threads(whole)]:
                if not job.cancelled and not each.private:
                    await self._read(adapter, each, progress, job)
            if not job.cancelled:
                state.control.cursors.drop(channel)  # the next one starts from the newest again, and fills any gap
                await state.control.save()
        finally:
            del self.jobs[channel]
        return job

    def cancel(self, room: Room) -> bool:
        """Stop the backfills of this channel, and those that were asked for in it. False if there are none."""
        jobs = [job for channel, job in self.jobs.items() if top(room) in (channel, job.asked_in)]
        for job in jobs:
            job.cancelled = True
        return bool(jobs)

    def rewind(self, realm: str) -> None:
        """After a reset or a restore, what a backfill has read may no longer be in the brain."""
        for job in self.jobs.values():
            job.cancelled |= job.realm == realm
        for channel in self._state.control.channels.under(realm):
            self._state.control.cursors.drop(channel)

    async def _read(self, adapter: Adapter, room: Room, progress: Progress, job: Job) -> None:
        state, cursors = self._state, self._state.control.cursors
        cursor, shown = cursors.get(top(room), room.channel), state.clock()
        if cursor == _DONE:
            return
        newer: list[Message] | None = None if cursor else []
        async for page in adapter.history(room, before=cursor):
            async with state.turns.turn(room.server, room.channel, slow=True):
                if page:
                    newer = await self._learn(room, page, newer, job)
            if job.cancelled:
                return
            if page:
                cursors.put(top(room), room.channel, page[0].id)
                await state.control.save()
            if state.clock() - shown >= _PROGRESS_SECONDS:
                shown = state.clock()
                await progress(f"Backfill: {job}. `backfill cancel` stops it.")
        cursors.put(top(room), room.channel, _DONE)

    async def _learn(self, room: Room, page: list[Message], newer: list[Message] | None, job: Job) -> list[Message]:
        """Returns the page as it was handed over. `newer` is the last such page, or None on resuming."""
        state = self._state
        route = state.router.route(room)
        job.cancelled |= not route.learns
        if job.cancelled:
            return []
        state.router.note_place(room, route.brain, page[-1].time)
        await state.control.save()
        allowed = [message for message in page if self._learner.may_learn(route, message)]
        allowed = await self._for_this_audience(room, route.brain, allowed, job)
        erased = await erased_elsewhere(state, room, route.brain, list(map(message_key, allowed)))
        keys = set(map(message_key, allowed)) - erased
        # The rest are handed over too, as a label in one guards the lines around it.
        page = [each if message_key(each) in keys else structs.replace(each, skip="passed over") for each in page]
        async with state.pool.use(route.brain) as brain:
            await brain.adjoin(page, await _stored_after(brain, page[-1]) if newer is None else newer)
            tally = await brain.learn_all(page, blocked=await state.router.blocked(route))
        for message in (*page, *(newer or ())):  # the lines just before a request may be on the next page
            if not message.from_bot:
                self._learner.secrecy.note(room, message)
        await self._learner.secrecy.honour(room.server)
        await self._learner.secrecy.share(room, {each.author for each in page})
        job.read += len(page)
        job.learned += tally.learned
        return page

    async def _for_this_audience(self, room: Room, brain: str, page: list[Message], job: Job) -> list[Message]:
        """Less what another of the channel's brains holds, and what was said to fewer people."""
        audiences, passed = self._audiences, set[str]()
        for source, ids in (await audiences.held_elsewhere(room, brain, tuple(each.id for each in page))).items():
            passed.update(ids)
            if is_restricted(source) and job.everything:
                await audiences.reclaim(ids, source, brain)
                job.learned += len(ids)
            elif is_restricted(source):
                job.withheld += len(ids)
        page = [each for each in page if each.id not in passed and not each.from_bot]
        allowed = [each for each in page if job.everything or not audiences.said_apart(room, each)]
        job.withheld += len(page) - len(allowed)
        return allowed


async def _stored_after(brain: Brain, message: Message) -> list[Message]:
    """What the brain holds of the next day in its channel, oldest first."""
    since = message.time or 0
    pages = brain.messages(Selection(channel=message.channel, since=since, until=since + DAY))
    stored = [each async for page in pages for each in page if each.channel == message.channel]
    return sorted(stored, key=lambda each: each.time or 0)
