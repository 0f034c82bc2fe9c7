"""Keeps each message among those who could read it when it was said, and who still can.

A message's origin is the brain that learned it. It leaves when its channel shuts out some of that brain's listeners,
and goes back when they are let in again. It never reaches a wider audience by itself.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from adapters.contract import Room, Surveyed
from bot.privacy.erase import Erasure
from bot.privacy.holders import holders
from bot.privacy.move_lock import MoveLock
from bot.privacy.readers import by_group, nearly_public, within
from bot.state.brain_names import is_restricted, parked_name, restricted_name
from bot.state.channel_record import Channel, Move, Origin
from bot.state.pauses import in_pause
from bot.state.routing import top
from bot.state.shared import State
from bot.times import DAY
from brain.keys import digest
from brain.message import Kind, Message
from brain.request import Selection

_KEYS_AT_ONCE = 50_000  # each page of a selection reads all of its keys


class Audiences:
    """Notices when a channel's readers change, and moves its messages to the right brain."""

    def __init__(self, state: State, erasure: Erasure) -> None:
        self._state = state
        self._erasure = erasure
        self._announced: Counter[str] = Counter()  # channels whose new readers wait for their turn to be noted
        self._sorting: dict[str, set[str]] = {}  # channel: the brains that its messages are leaving
        self._stuck: dict[str, tuple[Room, set[str]]] = {}  # channel: the brains that its messages could not leave
        self.moves = MoveLock()  # one at a time: each holds two brains, and many could fill the pool and wait for ever

    def leaks(self, brain: str) -> bool:
        """Whether it still holds messages that its listeners may no longer read. If so it must say nothing."""
        if brain in self._state.pool.refusals and self._state.control.journal.under(brain):
            return True  # another writer keeps an erasure waiting
        stuck = (sources for _, sources in self._stuck.values())
        return any(brain in sources for sources in (*self._sorting.values(), *stuck))

    def changed(self, room: Room) -> bool:
        """Whether `settle` may have work to do when its turn comes."""
        return top(room) in self._announced or self._differs(room)

    async def surveyed(self, event: Surveyed) -> None:
        """Chat goes on during a long move, so that it reaches the disk."""
        if not (announced := Counter(map(top, filter(self.changed, event.rooms)))):
            return
        self._announced += announced
        async with self._state.turns.turn(event.server, slow=True):
            self._announced -= announced
            await self._settle(event.rooms, late=event.after_downtime and event.regained is None)
        await self._state.save_or_retry()

    async def settle(self, room: Room) -> None:
        """Call within a turn."""
        await self._settle([room])

    async def retry(self) -> None:
        for room, _ in list(self._stuck.values()):
            async with self._state.turns.turn(room.server, slow=True):
                if stuck := self._stuck.pop(top(room), None):
                    await self.settle(stuck[0])

    def said_apart(self, room: Room, message: Message) -> bool:
        """Whether this was said while learning was off, or while the channel lacked some of its present readers."""
        record = self._record(room)
        if in_pause(record.pauses, message.time):
            return True
        then = record.audience_at(message.time)
        if then in ("", record.audience):
            return False
        readers = record.origins.get(restricted_name(room.platform, room.server, then), Origin()).readers
        return not record.audience or room.readers is None or readers is None or not within(room.readers, readers)

    async def held_elsewhere(self, room: Room, brain: str, ids: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        """By brain, those of a room's messages that one of its other audiences has."""
        home, found = self._state.router.route(room).home, {}
        for name in holders(self._state, room.platform, room.server, room.channel):
            if name != brain and (name == home or is_restricted(name)):
                async with self._state.pool.read(name) as source:
                    pages = [page async for page in source.messages(Selection(discord_ids=ids))]
                # One with another parent is a copy, from a file that was attached elsewhere.
                found[name] = tuple(each.id for page in pages for each in page if each.parent == room.parent)
        return {name: held for name, held in found.items() if held}

    async def reclaim(self, ids: tuple[str, ...], source: str, target: str) -> None:
        """Move messages to a wider audience, at an admin's word."""
        await self._move(Selection(discord_ids=ids), source, target)

    async def narrow(self, room: Room, ids: tuple[str, ...], source: str) -> str:
        """Move messages that are about to be edited out of a brain with listeners who cannot read the new words.

        Hiding a channel from single members leaves its past where it is. Returns the brain that now has them.
        """
        route = self._state.router.route(room)
        then, now = (route.settings.origins.get(name, Origin()).readers for name in (source, route.brain))
        is_read = is_restricted(source) and (then is None or now is None or within(then, now))
        is_parked = source == parked_name(room.platform, room.server, top(room))
        if not ids or route.brain in (source, route.home) or is_read or is_parked:
            return source
        self._note_place(room, route.brain)
        await self._state.control.save()
        await self._move(Selection(discord_ids=ids), source, route.brain)
        return route.brain

    def _record(self, room: Room) -> Channel:
        return self._state.router.route(room).settings

    def _differs(self, room: Room) -> bool:
        if not room.platform.edits or room.private:
            return False
        route = self._state.router.route(room)
        record = route.settings
        if room.audience != record.audience or (record.unsorted and top(room) not in self._sorting):
            return True
        return bool(room.audience) and record.origins.get(route.brain, Origin()).readers != room.readers

    async def _settle(self, rooms: Iterable[Room], *, late: bool = False) -> None:
        """`late` says that the change may have come about at any time while the bot was away."""
        unsorted = []
        for room in filter(self._differs, rooms):  # all before the first wait, after which chat may pass
            self._note(room, late)
            if self._record(room).unsorted:
                self._sorting[top(room)] = self._exposed(room, self._sources(room))
                unsorted.append(room)
        try:
            while unsorted:
                await self._sort(unsorted[0])
                self._sorting.pop(top(unsorted.pop(0)), None)
        finally:
            for room in unsorted:
                self._stuck[top(room)] = room, self._sorting.pop(top(room), set())

    def _sources(self, room: Room) -> list[str]:
        """The brains that some of a channel's messages may have to leave."""
        any_away = any(origin.away for origin in self._record(room).origins.values())
        return [
            name
            for name in holders(self._state, room.platform, room.server, top(room))
            if self._destination(room, name, name) != name or (any_away and is_restricted(name))
        ]

    def _exposed(self, room: Room, sources: Iterable[str]) -> set[str]:
        """Public messages that wait to go back do no harm where they are, and nor does anything in its own brain."""
        return set(sources) - {self._state.router.route(room).brain} if room.audience else set()

    def _note(self, room: Room, late: bool) -> None:
        """Take down the new audience, so that what is said from now on goes to its brain even if a move fails."""
        router, record = self._state.router, self._record(room)
        if room.audience != record.audience:
            since = self._state.clock()
            before = record.audiences or (((0.0, record.audience),) if record.audience else ())
            if late and not record.audience:
                last_heard = max((place.day for place in router.places(room.server, top(room)).values()), default=0)
                since = max(last_heard * DAY, before[-1][0] if before else 0)
            used = router.route(Room(room.platform, room.server, top(room))).brain
            router.change(
                room,
                audience=room.audience,
                audiences=(*before, (since, room.audience)),
                unsorted=tuple(sorted({*record.unsorted, used})),
            )
        if room.audience:
            brain = router.route(room).brain
            origin = replace(record.origins.get(brain, Origin()), readers=room.readers)
            router.change(room, origins={**record.origins, brain: origin})

    def _destination(self, room: Room, origin: str, held_in: str) -> str:
        """The brain in which a message belongs, now that the channel has these readers."""
        if not room.audience:
            return origin
        record, now = self._record(room), room.readers
        current = restricted_name(room.platform, room.server, room.audience)
        parked = parked_name(room.platform, room.server, top(room))
        if room.masked:
            return parked if is_restricted(held_in) and held_in in record.unsorted else held_in
        then = record.origins.get(origin, Origin()).readers if is_restricted(origin) else ()
        if origin == current or then is None:  # which a record from 0.1.0 does not say
            return current if origin in record.unsorted and not nearly_public(now) else origin
        if now is not None and within(then, by_group(now)):
            return origin
        return current if now is None or within(now, then) else parked

    async def _sort(self, room: Room) -> None:
        """Put each of a channel's messages where it belongs. `unsorted` is cleared last, so a crash repeats this."""
        state, channel = self._state, top(room)
        origins = _unpacked(self._record(room))
        away: dict[int, str] = {}
        moved: Counter[bool] = Counter()  # by whether they went back
        failed = set()
        for name in self._sources(room):
            failed.add(name)
            with state.failures.contained(f"move a channel's messages out of the brain {name}"):
                if state.control.journal.under(name):  # or it would look for its messages here in vain
                    await self._erasure.finish(name)
                moved += await self._sort_brain(room, name, origins, away)
                failed.remove(name)
        if moved:
            state.router.change(room, move=Move(state.clock(), left=moved[False], returned=moved[True]))
        if failed:
            self._stuck[channel] = room, self._exposed(room, failed)
        else:
            self._stuck.pop(channel, None)
            state.router.change(room, unsorted=(), origins=_packed(self._record(room), away))
        if state.router.places(room.server, channel):
            await state.save_or_retry()

    async def _sort_brain(self, room: Room, name: str, origins: dict[int, str], away: dict[int, str]) -> Counter[bool]:
        """`origins` gains the messages that leave, and `away` all that end up outside their origin, by fingerprint."""
        state, whole = self._state, Selection(channel=top(room))
        keys: defaultdict[str, list[int]] = defaultdict(list)  # by destination
        moved: Counter[bool] = Counter()
        destinations = {each: self._destination(room, each, name) for each in {name, *origins.values()}}
        async with state.pool.read(name) as brain:
            if not await brain.count(whole):
                return moved
            async for page in brain.messages(whole):
                for message in page:
                    origin = origins.get(mark := _fingerprint(message), name)
                    target = destinations[origin]
                    keys[target].append(message.key or 0)
                    if target != origin:
                        origins[mark] = away[mark] = origin
                    if target != name and message.kind is not Kind.BOT:
                        moved[target == origin] += 1
        rest = destinations[name]
        targets = {*keys, rest} - {name}
        if not targets:
            return moved
        # Saved before the move, so that a deletion finds the messages in either brain, and they find their way back.
        for target in targets:
            self._note_place(room, target)
        state.router.change(room, origins=_packed(self._record(room), origins))
        await state.control.save()
        emptied = rest != name and name not in keys
        for target in sorted(targets - ({rest} if emptied else set())):
            for start in range(0, len(keys[target]), _KEYS_AT_ONCE):
                await self._move(Selection(keys=tuple(keys[target][start : start + _KEYS_AT_ONCE])), name, target)
        if emptied:  # by channel, which also covers what only a snapshot holds
            await self._move(whole, name, rest)
        return moved

    async def _move(self, selection: Selection, source: str, target: str) -> None:
        async with self.moves.moving(), self._state.pool.use(source) as giver, self._state.pool.use(target) as taker:
            # Tombstones would keep a backfill from ever learning these again, which matters for public messages.
            # Without them, though, a copy would stay in the giver's snapshots, out of reach of a later erasure.
            await giver.move(selection, taker, for_good=is_restricted(target) or bool(await giver.snapshots()))

    def _note_place(self, room: Room, brain: str) -> None:
        control, router = self._state.control, self._state.router
        for key, place in router.places(room.server, top(room)).items():
            control.places.put(room.server, key, place.including(brain))
        router.note_place(Room(room.platform, room.server, top(room)), brain)


def _fingerprint(message: Message) -> int:
    """It covers the text, so words that an edit brings in while a message is away never go back with it."""
    return digest(f"{message.key}\0{message.text}")


def _unpacked(record: Channel) -> dict[int, str]:
    return {mark: name for name, each in record.origins.items() for (mark,) in struct.iter_unpack("<q", each.away)}


def _packed(record: Channel, away: dict[int, str]) -> dict[str, Origin]:
    marks: dict[str, list[int]] = {name: [] for name in {*record.origins, *away.values()}}
    for mark, name in away.items():
        marks[name].append(mark)
    return {
        name: replace(record.origins.get(name, Origin()), away=struct.pack(f"<{len(found)}q", *found))
        for name, found in marks.items()
    }
