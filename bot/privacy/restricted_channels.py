"""When fewer people may read a Discord channel, its messages move to the brain that only they hear from."""

import asyncio

from adapters.contract import Room
from bot.privacy.erase import Erasure
from bot.state.brain_names import discord_brain, family
from bot.state.parts import Parts
from bot.state.routing import top
from brain.request import Selection


class Audiences:
    def __init__(self, parts: Parts, erasure: Erasure) -> None:
        self._parts = parts
        self._erasure = erasure
        self._stuck: dict[str, tuple[Room, set[str]]] = {}  # channel: the brains that its messages could not leave
        self._moving = asyncio.Lock()  # a move holds two brains, and many at once could fill the pool and wait for ever

    def leaks(self, brain: str) -> bool:
        """Whether it still holds messages that its listeners may no longer read. If so it must say nothing."""
        return any(brain in sources for _, sources in self._stuck.values())

    def changed(self, room: Room) -> bool:
        if room.platform != "discord" or room.private:
            return False
        return room.audience != self._parts.rooms.seat(room).settings.audience or top(room) in self._stuck

    async def settle(self, room: Room) -> None:
        """Call within a turn. The audience is saved last, so that a crash in between repeats the move."""
        if not self.changed(room):
            return
        parts, channel = self._parts, top(room)
        self._stuck.pop(channel, None)
        # A channel that turns public starts afresh at home. What was said in private stays where it is.
        if room.audience and (left := await self._gather(room)):
            self._stuck[channel] = room, left
            return
        parts.rooms.change(room, audience=room.audience)
        if not room.audience:  # were this lost, turning private again during downtime would look like no change
            await parts.save_or_retry()

    async def retry(self) -> None:
        for room, _ in list(self._stuck.values()):
            async with self._parts.order.turn(room.server):
                if stuck := self._stuck.get(top(room)):
                    await self.settle(stuck[0])

    async def reclaim(self, room: Room, brain: str, ids: tuple[str, ...]) -> int:
        """Move to the room's brain those of these messages that stayed behind when it turned public. Returns how many.

        A brain that they once moved out of would refuse to learn them afresh.
        """
        pool, realm, moved = self._parts.pool, discord_brain(room.server), 0
        for name in self._erasure.holders(room.server, room.channel):
            if family(name) == realm and name not in (realm, brain):
                async with pool.read(name) as source:
                    held = [each.id async for page in source.messages(Selection(discord_ids=ids)) for each in page]
                if held:
                    await self._move(Selection(discord_ids=tuple(held)), name, brain)
                    moved += len(held)
        return moved

    async def _gather(self, room: Room) -> set[str]:
        """Move the channel's messages to its brain, and return the brains that they could not leave."""
        parts, channel = self._parts, top(room)
        target, selection = discord_brain(room.server, room.audience), Selection(channel=channel)
        left = set(self._erasure.holders(room.server, channel)) - {target}
        for name in sorted(left):
            with parts.failures.contained(f"move a restricted channel out of the brain {name}"):
                async with parts.pool.read(name) as source:
                    holds_any = await source.count(selection)
                if holds_any:
                    await self._record(room, target)
                    await self._move(selection, name, target)
                left.remove(name)
        return left

    async def _move(self, selection: Selection, source: str, target: str) -> None:
        async with self._moving, self._parts.pool.use(source) as giver, self._parts.pool.use(target) as taker:
            await giver.move(selection, taker)

    async def _record(self, room: Room, target: str) -> None:
        """Before the move, so that a deletion finds the messages in either brain."""
        control, rooms = self._parts.control, self._parts.rooms
        for key, place in rooms.places(room.server, top(room)).items():
            control.places.put(room.server, key, place.including(target))
        rooms.note_place(Room("discord", room.server, top(room)), target)
        await control.save()
