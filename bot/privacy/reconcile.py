"""Finds what was edited, deleted, left or confided while the bot was away or shut out, which no platform reports.

The latest messages are checked on connecting. A slow sweep then goes through all of them.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Iterable
from itertools import count
from math import inf

from msgspec.structs import replace

from adapters.contract import Adapter, Deleted, Joined, Platform, Room, Surveyed
from bot.privacy.edits import Edits
from bot.privacy.holders import holders
from bot.state.control import Sweep
from bot.state.shared import State
from bot.times import DAY, HOUR
from brain.keys import liked_key, message_key
from brain.message import Kind, Mark, Message
from brain.request import Selection
from brain.storage.sql import UnavailableError
from brain.text.cleaning import cut_spans, tidy

WINDOW_DAYS = 7
"""Counted back from the newest message learned in the channel, so that a long absence is covered too."""
WINDOW_MESSAGES = 1000
"""The most that are checked at a time in one channel or thread."""
_SWEEP_SECONDS = 5  # between steps, of which most make ten requests or fewer
_INSTANT = 0.001  # the finest difference between two messages' times
_MAX_PAGES = 30
_SERVERS_AT_ONCE = 2
_RETRY_SECONDS = 1
_MENTION = re.compile(r"(?<!\w)[@#][^\s.,!?]+")


class _History:
    """A room's pages from the newest. Each is fetched once, however many checks go through it."""

    def __init__(self, adapter: Adapter, room: Room, until: float | None = None) -> None:
        self._adapter = adapter
        self._room = room
        self._read: list[list[Message]] = []
        self._unread = adapter.history(room, before=until)

    async def __aiter__(self) -> AsyncIterator[list[Message]]:
        for at in count():
            if at == len(self._read):
                if (page := await anext(self._unread, None)) is None:
                    return
                self._read.append(page)
            yield self._read[at]

    async def back_from(self, newest: int) -> AsyncIterator[list[Message]]:
        """From the page with this id. If it lies beyond those read so far, the pages between are never fetched."""
        reached = any(int(page[0].id) <= newest for page in self._read if page)
        async for page in self if reached else self._adapter.history(self._room, before=str(newest + 1)):
            if not page or int(page[0].id) <= newest:
                yield page


class Downtime:
    """Compares what the brains hold with what the platform still has, after connecting."""

    def __init__(self, state: State, edits: Edits) -> None:
        self._state = state
        self._edits = edits
        self._pace = asyncio.Semaphore(_SERVERS_AT_ONCE)
        self._surveyed: dict[str, tuple[Adapter, Platform]] = {}  # by server

    async def joined(self, event: Joined) -> None:
        """Unlearn the servers that removed this bot account."""
        control = self._state.control
        recorded = control.places.scopes.keys() | control.accounts.scopes.keys()
        mine = filter(self._state.partition.covers, recorded)  # other shards' servers are never among the event's
        known = {server for server in mine if re.fullmatch(event.platform.server_pattern, server)}
        for server in event.servers:
            control.accounts.put(server, "", event.account)
        for server in sorted(known - event.servers):
            if (control.accounts.get(server) or event.account) == event.account:
                await self._edits.deleted(Deleted(event.platform, server))
        await self._state.save_or_retry()

    async def reconcile(self, adapter: Adapter, event: Surveyed, channels_before: set[str]) -> None:
        """`channels_before` are those that had been learned from when the survey was taken."""
        rooms = {room.channel: room for room in event.rooms}
        places = self._state.router.places(event.server)
        if not rooms or not places:  # every server has a channel, so none at all is an outage
            return
        if event.regained is not None:
            channels_before = channels_before & event.regained
        for channel in sorted(channels_before - rooms.keys()):
            await self._edits.deleted(Deleted(event.rooms[0].platform, event.server, channel))
        self._surveyed[event.server] = adapter, event.rooms[0].platform
        sweeps, last_day = self._state.control.sweeps, max(place.day for place in places.values())
        for key, place in self._state.router.places(event.server).items():
            if (place.parent or key) in channels_before:
                # One that is under way goes on, or frequent restarts would keep it from the oldest messages.
                begun = sweeps.get(event.server, key) or Sweep(heard=(place.day if event.regained else last_day) * DAY)
                sweeps.put(event.server, key, replace(begun, again=True, due=min(begun.due, self._state.clock())))
        async with self._pace:
            for channel in sorted(channels_before & rooms.keys()):
                await self._check(adapter, rooms[channel], whatever_age=bool(event.regained))
            for channel in sorted(rooms.keys() - channels_before) if event.regained is None else ():
                if self._state.router.route(rooms[channel]).learns:
                    with self._state.failures.contained(f"check channel {channel} for requests for secrecy"):
                        await self._hear_missed(_History(adapter, rooms[channel]), rooms[channel], ())

    async def _check(self, adapter: Adapter, channel: Room, *, whatever_age: bool) -> None:
        """The latest messages of a channel that it has learned from, and of its threads."""
        known = self._state.router.places(channel.server, channel.channel)
        first_day = max((place.day for place in known.values()), default=0) - WINDOW_DAYS
        oldest = inf  # id of those checked. A thread's is that of its first message, and they go by time
        for room in (channel, *await self._living_threads(adapter, channel, known.keys() - {channel.channel})):
            with self._state.failures.contained(f"heed the name of channel {room.channel}"):
                await self._edits.renamed(room)
            with self._state.failures.contained(f"check channel {room.channel} for deleted messages"):
                if room.channel in known and known[room.channel].day >= first_day:
                    # Read first, so that a message which arrives meanwhile cannot look deleted.
                    held, liked = await self._held_when_possible(room, 0 if whatever_age else first_day * DAY)
                    history, revision = _History(adapter, room), self._edits.revision
                    oldest = min([oldest, *held])
                    await self._hear_missed(history, room, held)
                    await self._compare(history, room, held, revision)
                    await self._compare_liked(history, room, liked, _MAX_PAGES)
                elif room.channel not in known and int(room.channel) >= oldest:
                    await self._hear_missed(_History(adapter, room), room, ())

    async def keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            if not self._state.storage.away:
                await self.sweep()

    async def sweep(self) -> bool:
        """Take one step, in the channel or thread that has waited longest. False if none is due."""
        state, now = self._state, self._state.clock()
        sweeps = state.control.sweeps
        due = [each for each in sweeps if each[0] in self._surveyed and not 0 < each[2].due - now <= HOUR]
        if not due:
            return False
        server, channel, begun = min(due, key=lambda each: each[2].due)
        adapter, platform = self._surveyed[server]
        if (place := state.control.places.get(server, channel)) is None:
            sweeps.drop(server, channel)
            return True
        # It is put off for an hour unless the step succeeds.
        sweeps.put(server, channel, replace(begun, again=begun.again and begun.until is not None, due=now + HOUR))
        with state.failures.contained(f"check channel {channel} for older deleted messages"):
            async with self._pace:
                until = await self._step(adapter, Room(platform, server, channel, place.parent), begun.until)
            if (latest := sweeps.get(server, channel)) and (until is not None or latest.again):
                sweeps.put(server, channel, replace(latest, until=until, due=state.clock()))
            else:
                sweeps.drop(server, channel)
        return True

    async def _step(self, adapter: Adapter, room: Room, until: float | None) -> float | None:
        """Check the newest messages from before a time. Returns the time to go on from, or None at the end."""
        since = 0.0
        for name in holders(self._state, room.platform, room.server, room.channel):
            async with self._state.pool.peek(name) as brain:
                since = max(since, await brain.time_back(room.channel, until or inf, WINDOW_MESSAGES))
        held, liked = await self._held(room, since, until)
        oldest = held[min(held)].time if len(held) == WINDOW_MESSAGES else since or None
        reached = await self._compare(_History(adapter, room), room, held, self._edits.revision) or oldest
        for key, time in liked.items():
            if time >= (reached or 0):
                await self._compare_liked(_History(adapter, room, float(time + HOUR)), room, {key: time}, inf)
        return reached and min(reached + _INSTANT, (until or inf) - _INSTANT)

    async def _living_threads(self, adapter: Adapter, room: Room, known: set[str]) -> list[Room]:
        with self._state.failures.contained(f"check channel {room.channel} for deleted threads"):
            threads = await adapter.threads(room)
            for gone in sorted(known - {thread.channel for thread in threads}):
                await self._edits.deleted(Deleted(room.platform, room.server, gone))
            return threads
        return []

    async def _hear_missed(self, history: _History, room: Room, held: Collection[int]) -> None:
        """The requests for secrecy and the labels among the posts back to those `held`, or with none, on one page."""
        posts: list[Message] = []
        pages = 0
        async for page in history:
            posts[:0], pages = page, pages + 1
            # The newest lines may have been heard since connecting, so only a page's older half shows that it is back.
            if not held or pages >= _MAX_PAGES or any(int(each.id) in held for each in page[: len(page) // 2]):
                break
        await self._edits.secrecy.missed(room, posts, {each.id for each in posts if int(each.id) in held})

    async def _compare(self, history: _History, room: Room, held: dict[int, Message], revision: int) -> float | None:
        """If it stops short of the oldest, it returns the time that it went back to."""
        if not held:
            return None
        pages, reached = 0, None
        heard = (self._state.control.sweeps.get(room.server, room.channel) or Sweep()).heard
        async for page in history.back_from(max(held)):
            found = [(held.pop(int(message.id)), message) for message in page if int(message.id) in held]
            if changed := [new for old, new in found if old.kind is Kind.MEMBER and _may_differ(old, new, heard)]:
                await self._edits.edit(room, changed, revision)
            pages += 1
            if page and (pages >= _MAX_PAGES or int(page[0].id) <= min(held, default=int(page[0].id))):
                reached = page[0].time if int(page[0].id) > min(held, default=inf) else None
                held = {number: message for number, message in held.items() if number > int(page[0].id)}
                break
        if held:
            await self._edits.deleted(Deleted(room.platform, room.server, room.channel, tuple(map(str, held))))
        return reached

    async def _compare_liked(self, history: _History, room: Room, liked: dict[int, float], most_pages: float) -> None:
        """The copy of a liked reply does not keep the reply's id, so the reply is looked for around its time."""
        if not liked:
            return
        pages = 0
        async for page in history:
            for message in page:
                liked.pop(liked_key(message_key(message)), None)
            pages += 1
            covered = (page[0].time or 0) + HOUR if page else inf  # the bot's clock timed the copies
            if pages >= most_pages or covered < min(liked.values(), default=inf):
                liked = {key: time for key, time in liked.items() if time > covered}
                break
        if liked:
            await self._edits.erase_keys(room, tuple(liked))

    async def _held_when_possible(self, room: Room, since: float) -> tuple[dict[int, Message], dict[int, float]]:
        """It waits for a database that is away, or what was deleted would stay until the next start."""
        while True:
            try:
                return await self._held(room, since)
            except UnavailableError:
                await asyncio.sleep(_RETRY_SECONDS)

    async def _held(
        self, room: Room, since: float, until: float | None = None
    ) -> tuple[dict[int, Message], dict[int, float]]:
        """Of this very channel or thread: the newest messages by id, and the times of the liked replies by key."""
        held: dict[int, Message] = {}
        liked: dict[int, float] = {}
        selection = Selection(channel=room.channel, since=since, until=until)

        def add(messages: Iterable[Message]) -> None:
            here = [each for each in messages if each.channel == room.channel]
            held.update((int(each.id), each) for each in here if each.discord and each.id.isdecimal())
            for number in sorted(held)[:-WINDOW_MESSAGES]:
                del held[number]
            liked.update((each.key or 0, each.time or 0) for each in here if each.kind is Kind.LIKED)

        for name in holders(self._state, room.platform, room.server, room.channel):
            async with self._state.pool.peek(name) as brain:
                await brain.saved(selection, add)  # or a restore would bring back what has gone
                async for page in brain.messages(selection):
                    add(page)
        return held, liked


def _may_differ(stored: Message, found: Message, heard: float) -> bool:
    """A message also reads differently once a member or a channel that it mentions is renamed.

    So other names alone count only if it was edited after the time up to which the bot had `heard`.
    """
    if not found.edited:
        return False
    old, new = stored.text, found.text
    if found.edited < heard:
        old, new = _MENTION.sub("@", old), _MENTION.sub("@", cut_spans(tidy(new)))
    return old != new or (stored.to == Mark.TOLD and found.told != Mark.TOLD)
