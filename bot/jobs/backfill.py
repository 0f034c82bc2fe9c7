"""Learns a Discord channel's past, newest first, from where the last attempt stopped."""

from dataclasses import dataclass

from adapters.contract import Adapter, Responder, Room
from bot.chat.replying import Talk
from bot.privacy.erase import Erasure
from bot.privacy.restricted_channels import Audiences
from bot.state.parts import Parts
from bot.state.routing import top
from brain.keys import message_key
from brain.message import Message, MynahError

_DONE = "done"
_PROGRESS_SECONDS = 5


@dataclass
class Job:
    realm: str
    read: int = 0
    learned: int = 0
    cancelled: bool = False

    def __str__(self) -> str:
        return f"{self.read:,} read, {self.learned:,} learned"


class Backfill:
    def __init__(self, parts: Parts, talk: Talk, erasure: Erasure, audiences: Audiences) -> None:
        self.jobs: dict[str, Job] = {}
        """By channel."""
        self._parts = parts
        self._talk = talk
        self._erasure = erasure
        self._audiences = audiences

    async def run(self, adapter: Adapter, room: Room, responder: Responder) -> Job:
        """Read a channel with its threads. In a thread, read its whole channel: a forum has nowhere else to ask."""
        parts, channel = self._parts, top(room)
        if channel in self.jobs:
            raise MynahError(f"A backfill is already running here ({self.jobs[channel]}). `backfill cancel` stops it.")
        job = self.jobs[channel] = Job(parts.rooms.seat(room).realm)
        try:
            whole = Room(room.platform, room.server, channel, audience=room.audience)
            await responder.progress("Resuming the backfill." if parts.control.cursors.under(channel) else "Reading.")
            for each in [whole, *await adapter.threads(whole)]:
                if not job.cancelled and not each.private:
                    await self._read(adapter, each, responder, job)
            if not job.cancelled:
                parts.control.cursors.drop(channel)  # the next one starts from the newest again, and fills any gap
                await parts.control.save()
        finally:
            del self.jobs[channel]
        return job

    def rewind(self, realm: str) -> None:
        """After a reset or a restore, what a backfill has read may no longer be in the brain."""
        for job in self.jobs.values():
            job.cancelled |= job.realm == realm
        for channel in self._parts.control.channels.under(realm):
            self._parts.control.cursors.drop(channel)

    async def _read(self, adapter: Adapter, room: Room, responder: Responder, job: Job) -> None:
        parts, cursors = self._parts, self._parts.control.cursors
        cursor, shown = cursors.get(top(room), room.channel), parts.clock()
        if cursor == _DONE:
            return
        async for page in adapter.history(room, before=cursor):
            async with parts.order.turn(room.server, room.channel):
                if page:
                    await self._learn(room, page, job)
            if job.cancelled:
                return
            if page:
                cursors.put(top(room), room.channel, page[0].id)
                await parts.control.save()
            if parts.clock() - shown >= _PROGRESS_SECONDS:
                shown = parts.clock()
                await responder.progress(f"Backfill: {job}. `backfill cancel` stops it.")
        cursors.put(top(room), room.channel, _DONE)

    async def _learn(self, room: Room, page: list[Message], job: Job) -> None:
        parts = self._parts
        seat = parts.rooms.seat(room)
        job.cancelled |= not seat.learns
        if job.cancelled:
            return
        parts.rooms.note_place(room, seat.brain, page[-1].time)
        await parts.control.save()
        allowed = [message for message in page if self._talk.may_learn(seat, message)]
        job.learned += await self._audiences.reclaim(room, seat.brain, tuple(message.id for message in allowed))
        erased = await self._erasure.erased_elsewhere(room.server, seat.brain, list(map(message_key, allowed)))
        allowed = [message for message in allowed if message_key(message) not in erased]
        async with parts.pool.use(seat.brain) as brain:
            tally = await brain.learn_all(allowed, blocked=await parts.rooms.blocked(seat))
        job.read += len(page)
        job.learned += tally.learned
