"""Carries a platform's edits and deletions to whichever brains hold the messages."""

from collections.abc import Iterable

from cachetools import FIFOCache
from msgspec.structs import replace

from adapters.contract import Deleted, Edited, Room
from bot.privacy.erase import Erasure
from bot.privacy.holders import holders
from bot.privacy.restricted_channels import Audiences
from bot.privacy.secrecy_requests import Secrecy
from bot.state.brain_names import is_restricted, realm_name
from bot.state.shared import State
from brain.brain import Brain
from brain.keys import message_key
from brain.message import Mark, Message
from brain.request import Selection

_REMEMBERED = 20_000


class Edits:
    """Turns edit and delete events into erasures, and remembers the latest of them."""

    def __init__(self, state: State, erasure: Erasure, audiences: Audiences) -> None:
        self.secrecy = Secrecy(state)
        self._state = state
        self._erasure = erasure
        self._audiences = audiences
        self._deleted: FIFOCache[str, None] = FIFOCache(_REMEMBERED)
        self._edited: FIFOCache[str, int] = FIFOCache(_REMEMBERED)  # the revision that each one's edit began
        self.revision = 0
        """How many edits have been reported."""

    def is_deleted(self, message: Message) -> bool:
        """A deletion may be reported before its message, and a backfill may have fetched it a moment before."""
        return message.discord and message.id in self._deleted

    async def edited(self, event: Edited) -> None:
        if not event.message.from_bot:
            self.revision = self._edited[event.message.id] = self.revision + 1
            await self.edit(event.room, [event.message], self.revision, live=True)

    async def edit(self, room: Room, messages: list[Message], revision: int, *, live: bool = False) -> None:
        """Replace what has changed. Where the new version may not be learned, or cannot be, the old one still goes.

        The messages were read at `revision`. Those that have been edited since are out of date, and are left alone.
        Unless they are `live`, those that read as before hold no new request for secrecy.
        """
        state = self._state
        async with state.turns.turn(room.server, room.channel, slow=True):
            current = [each for each in messages if self._edited.get(each.id, 0) <= revision]
            # An edit may have taken the bot's name out. Without one, it is the bot's name that has changed.
            versions = [replace(each, told=(each.told or Mark.PERSONAL) if each.edited else None) for each in current]
            route = state.router.route(room)
            blocked = await state.router.blocked(route)
            reworded: set[str] = set()

            def learnable(message: Message, brain: str) -> Message:
                """An empty text is never learned, so it only takes the old one out."""
                as_edited = replace(message, time=message.edited)
                is_apart = message.edited and not is_restricted(brain) and self._audiences.said_apart(room, as_edited)
                allowed = route.learns and not (is_apart or state.control.refusal(message, route.realm))
                return message if allowed else replace(message, text="")

            for name in holders(state, room.platform, room.server, room.channel) if versions else ():
                changed = differing = versions
                try:
                    async with state.pool.read(name) as brain:
                        differing, changed = await _outdated(brain, versions)
                    if name in state.pool.refusals:  # the old version may be waiting for the brain to be free
                        self._note_deleted(message.id for message in versions)
                    if changed:
                        edited = tuple(each.id for each in differing if live or each.edited)
                        for holder in {name, await self._audiences.narrow(room, edited, name)}:
                            await self._erasure.replace(holder, [learnable(each, holder) for each in changed], blocked)
                except Exception as error:
                    state.failures.report(f"apply an edit to the brain {name}", error)
                    names = holders(state, room.platform, room.server, room.channel)
                    await self._erase_ids(list({name, route.brain} & {*names}), tuple(each.id for each in changed))
                reworded.update(message.id for message in differing)
            for message in messages:
                if live or message.id in reworded:
                    self.secrecy.note(room, message)
            await self.secrecy.honour(room.server)

    async def deleted(self, event: Deleted) -> None:
        state, server, channel = self._state, event.server, event.channel
        if event.ids:
            async with state.turns.turn(server, channel or None, slow=True):
                await self._erase_ids(holders(state, event.platform, server, channel), event.ids)
            return
        async with state.turns.turn(server, slow=True):
            selection = Selection(channel=channel) if channel else Selection(server=server)
            names = holders(state, event.platform, server, channel)
            self._drop_records(event)  # saved together with the journal's entries
            await self._erasure.erase(dict.fromkeys(names, selection), scrub=False)

    async def renamed(self, room: Room) -> None:
        """A name such as `passwords` also says what was talked about just before it was given."""
        state = self._state
        if Brain.is_guarding_title(room.name) and state.control.places.get(room.server, room.channel):
            async with state.turns.turn(room.server, room.channel, slow=True):
                for name in holders(state, room.platform, room.server, room.channel):
                    async with state.pool.use(name) as brain:
                        await brain.guard_latest(room.channel)

    async def erase_keys(self, room: Room, keys: tuple[int, ...]) -> None:
        """For a deletion that is known only by what was stored of the message."""
        async with self._state.turns.turn(room.server, room.channel, slow=True):
            names = holders(self._state, room.platform, room.server, room.channel)
            await self._erasure.erase(dict.fromkeys(names, Selection(keys=keys)), scrub=False)

    async def _erase_ids(self, names: list[str], ids: tuple[str, ...]) -> None:
        self._note_deleted(ids)
        await self._erasure.erase(dict.fromkeys(names, Selection(discord_ids=ids)), scrub=False)

    def _note_deleted(self, ids: Iterable[str]) -> None:
        self._deleted.update(dict.fromkeys(ids))

    def _drop_records(self, event: Deleted) -> None:
        """With its settings gone, a server that invites the bot again finds it silent."""
        control, server, channel = self._state.control, event.server, event.channel
        realm = realm_name(event.platform, server, channel)
        for key in self._state.router.places(server, channel):
            control.places.drop(server, key)
            control.sweeps.drop(server, key)
        for key in [channel] if channel else list(control.channels.under(realm)):
            control.channels.drop(realm, key)
            control.cursors.drop(key)
        if not channel:
            control.accounts.drop(server)
            control.imported.drop(server)
            control.blocks.drop(realm)
            control.block_origins.drop(realm)
            control.ignores.drop(realm)
            control.retention.drop(realm)


async def _outdated(brain: Brain, messages: list[Message]) -> tuple[list[Message], list[Message]]:
    """Those that a brain holds in other words; and those with any that it has yet to write, and so cannot compare."""
    keys = tuple(map(message_key, messages))
    stored = await brain.find(Selection(keys=keys)) if brain.buffered else keys
    changed = await brain.changed(messages)
    unwritten = [each for key, each in zip(keys, messages, strict=True) if key not in stored and each not in changed]
    return changed, changed + unwritten
