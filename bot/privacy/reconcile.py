"""Discord never reports what was edited, deleted or left while the bot was away, so the bot goes and looks."""

import asyncio

from adapters.contract import Adapter, Deleted, Joined, Room, Surveyed
from bot.privacy.erase import Erasure
from bot.state.parts import Parts
from bot.times import DAY
from brain.message import Kind, Message
from brain.request import Selection

WINDOW_DAYS = 7
"""Counted back from the newest message learned in the server, so that a long absence is covered too."""
WINDOW_MESSAGES = 1000
"""The most that are checked in one channel or thread."""
_MAX_PAGES = 30
_SERVERS_AT_ONCE = 2


class Downtime:
    def __init__(self, parts: Parts, erasure: Erasure) -> None:
        self._parts = parts
        self._erasure = erasure
        self._pace = asyncio.Semaphore(_SERVERS_AT_ONCE)

    async def joined(self, event: Joined) -> None:
        """Unlearn the servers that removed this bot account."""
        control = self._parts.control
        known = control.places.scopes.keys() | control.accounts.scopes.keys()
        for server in event.servers:
            control.accounts.put(server, "", event.account)
        for server in sorted(known - event.servers):
            if (control.accounts.get(server) or event.account) == event.account:
                await self._erasure.deleted(Deleted(server))
        await self._parts.save_or_retry()

    async def reconcile(self, adapter: Adapter, event: Surveyed, channels_before: set[str]) -> None:
        """`channels_before` are those that had been learned from when the survey was taken."""
        rooms = {room.channel: room for room in event.rooms}
        places = self._parts.rooms.places(event.server)
        if not rooms or not places:  # every server has a channel, so none at all is an outage
            return
        first_day = max(place.day for place in places.values()) - WINDOW_DAYS
        for channel in sorted(channels_before - rooms.keys()):
            await self._erasure.deleted(Deleted(event.server, channel))
        async with self._pace:
            for channel in sorted(channels_before & rooms.keys()):
                known = self._parts.rooms.places(event.server, channel)
                found = [rooms[channel]]
                if threads := known.keys() - {channel}:
                    found += await self._living_threads(adapter, rooms[channel], threads)
                for room in found:
                    if room.channel in known and known[room.channel].day >= first_day:
                        with self._parts.failures.contained(f"check channel {room.channel} for deleted messages"):
                            await self._compare(adapter, room, first_day * DAY)

    async def _living_threads(self, adapter: Adapter, room: Room, known: set[str]) -> list[Room]:
        with self._parts.failures.contained(f"check channel {room.channel} for deleted threads"):
            threads = await adapter.threads(room)
            for gone in sorted(known - {thread.channel for thread in threads}):
                await self._erasure.deleted(Deleted(room.server, gone))
            return threads
        return []

    async def _compare(self, adapter: Adapter, room: Room, since: float) -> None:
        """What is held is read first, so that a message which arrives meanwhile cannot look deleted."""
        held = await self._held(room, since)
        if not held:
            return
        pages = 0
        async for page in adapter.history(room, before=str(max(held) + 1)):
            found = [(held.pop(int(message.id)), message) for message in page if int(message.id) in held]
            if changed := [new for old, new in found if old.text != new.text]:
                await self._erasure.edit(room, changed)
            pages += 1
            if page and (pages >= _MAX_PAGES or int(page[0].id) <= min(held, default=int(page[0].id))):
                held = {number: message for number, message in held.items() if number > int(page[0].id)}
                break
        if held:
            await self._erasure.deleted(Deleted(room.server, room.channel, tuple(map(str, held))))

    async def _held(self, room: Room, since: float) -> dict[int, Message]:
        """The newest messages learned from this very channel or thread, by id."""
        held: dict[int, Message] = {}
        for name in self._erasure.holders(room.server, room.channel):
            async with self._parts.pool.peek(name) as brain:
                async for page in brain.messages(Selection(channel=room.channel, since=since)):
                    held |= {
                        int(message.id): message
                        for message in page
                        if message.discord
                        and message.kind is Kind.MEMBER
                        and message.channel == room.channel
                        and message.id.isdecimal()
                    }
                    held = {number: held[number] for number in sorted(held)[-WINDOW_MESSAGES:]}
        return held
