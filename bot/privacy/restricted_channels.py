"""When fewer people may read a channel, its messages move to the brain that only they hear from."""

import asyncio

from adapters.contract import Room
from bot.privacy.holders import holders
from bot.state.brain_names import family, realm_name, restricted_name
from bot.state.routing import top
from bot.state.shared import State
from brain.request import Selection


class Audiences:
    """Notices when a channel's readers change, and moves its messages to the right brain."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._stuck: dict[str, tuple[Room, set[str]]] = {}  # channel: the brains that its messages could not leave
        self._moving = asyncio.Lock()  # a move holds two brains, and many at once could fill the pool and wait for ever

    def leaks(self, brain: str) -> bool:
        """Whether it still holds messages that its listeners may no longer read. If so it must say nothing."""
        return any(brain in sources for _, sources in self._stuck.values())

    def changed(self, room: Room) -> bool:
        if not room.platform.edits or room.private:
            return False
        return room.audience != self._state.router.route(room).settings.audience or top(room) in self._stuck

    async def settle(self, room: Room) -> None:
        """Call within a turn. The audience is saved last, so that a crash in between repeats the move."""
        if not self.changed(room):
            return
        state, channel = self._state, top(room)
        self._stuck.pop(channel, None)
        # A channel that turns public starts afresh at home. What was said in private stays where it is.
        if room.audience and (left := await self._gather(room)):
            self._stuck[channel] = room, left
            return
        state.router.change(room, audience=room.audience)
        if not room.audience:  # were this lost, turning private again during downtime would look like no change
            await state.save_or_retry()

    async def retry(self) -> None:
        for room, _ in list(self._stuck.values()):
            async with self._state.turns.turn(room.server):
                if stuck := self._stuck.get(top(room)):
                    await self.settle(stuck[0])

    async def reclaim(self, room: Room, brain: str, ids: tuple[str, ...]) -> int:
        """Move to the room's brain those of these messages that stayed behind when it turned public. Returns how many.

        A brain that they once moved out of would refuse to learn them afresh.
        """
        pool, realm, moved = self._state.pool, realm_name(room.platform, room.server), 0
        for name in holders(self._state, room.platform, room.server, room.channel):
            if family(name) == realm and name not in (realm, brain):
                async with pool.read(name) as source:
                    held = [each.id async for page in source.messages(Selection(discord_ids=ids)) for each in page]
                if held:
                    await self._move(Selection(discord_ids=tuple(held)), name, brain)
                    moved += len(held)
        return moved

    async def _gather(self, room: Room) -> set[str]:
        """Move the channel's messages to its brain, and return the brains that they could not leave."""
        state, channel = self._state, top(room)
        target, selection = restricted_name(room.platform, room.server, room.audience), Selection(channel=channel)
        left = set(holders(self._state, room.platform, room.server, channel)) - {target}
        for name in sorted(left):
            with state.failures.contained(f"move a restricted channel out of the brain {name}"):
                async with state.pool.read(name) as source:
                    holds_any = await source.count(selection)
                if holds_any:
                    await self._record(room, target)
                    await self._move(selection, name, target)
                left.remove(name)
        return left

    async def _move(self, selection: Selection, source: str, target: str) -> None:
        async with self._moving, self._state.pool.use(source) as giver, self._state.pool.use(target) as taker:
            await giver.move(selection, taker)

    async def _record(self, room: Room, target: str) -> None:
        """Before the move, so that a deletion finds the messages in either brain."""
        control, router = self._state.control, self._state.router
        for key, place in router.places(room.server, top(room)).items():
            control.places.put(room.server, key, place.including(target))
        router.note_place(Room(room.platform, room.server, top(room)), target)
        await control.save()
