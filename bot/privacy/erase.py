"""Edits, deletions and requests to be forgotten, carried to whichever brains hold the messages."""

import asyncio
from collections.abc import Iterable
from hashlib import blake2b

from msgspec import json
from msgspec.structs import replace

from adapters.contract import Deleted, Edited, Room
from bot.state.brain_names import discord_brain, family
from bot.state.parts import Parts
from brain.brain import Brain
from brain.keys import message_key
from brain.learn.intake import Intake
from brain.message import Message
from brain.request import Selection
from brain.storage.folder import brain_names
from brain.storage.tombstones import EVERY_VERSION, Tombstones

_REMEMBERED_DELETIONS = 20_000


class Erasure:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._deleted: dict[str, None] = {}  # oldest first
        self._paying = asyncio.Lock()

    def is_deleted(self, message: Message) -> bool:
        """Discord may report a deletion before the message, and a backfill may have fetched it a moment before."""
        return message.discord and message.id in self._deleted

    def holders(self, server: str, channel: str = "") -> list[str]:
        """The brains that may hold a Discord channel's messages, or a server's. Imports may have put some anywhere."""
        rooms, pool = self._parts.rooms, self._parts.pool
        names = {name for place in rooms.places(server, channel).values() for name in place.brains}
        names |= {rooms.discord_home(server), discord_brain(server), *self._parts.control.imported.under(server)}
        if not channel:
            names |= {name for name in brain_names(pool.data) if family(name) == discord_brain(server)}
        return sorted(filter(pool.exists, names))

    async def erased_elsewhere(self, server: str, brain: str, keys: list[int] | None = None) -> set[int]:
        """The keys, among these or all, that left the server's other brains. A brain knows only its own erasures."""
        erased: set[int] = set()
        for name in set(self.holders(server)) - {brain}:
            ledger = Tombstones(self._parts.pool.data, name)
            if keys is None:
                erased.update((await ledger.erasures(pending=False)).get(EVERY_VERSION, ()))
            else:
                erased.update(key for key, version in await ledger.entries(keys) if version == EVERY_VERSION)
        return erased

    async def edited(self, event: Edited) -> None:
        if not event.message.from_bot:
            await self.edit(event.room, [event.message])

    async def edit(self, room: Room, messages: list[Message]) -> None:
        """Replace what has changed. Where the new version may not be learned, or cannot be, the old one still goes."""
        parts = self._parts
        async with parts.order.turn(room.server, room.channel):
            seat = parts.rooms.seat(room)
            blocked = await parts.rooms.blocked(seat)
            for name in self.holders(room.server, room.channel):
                changed = messages
                try:
                    async with parts.pool.read(name) as brain:
                        changed = await _changed(brain, messages)
                    if name in parts.pool.refusals:  # the old version may be waiting for the brain to be free
                        self._note_deleted(message.id for message in messages)
                    for message in changed:
                        allowed = seat.learns and not parts.control.refusal(message, seat.realm)
                        async with parts.pool.use(name) as brain:
                            # An empty text is never learned, so it only takes the old one out.
                            await brain.edit(message if allowed else replace(message, text=""), blocked=blocked)
                except Exception as error:
                    parts.failures.report(f"apply an edit to the brain {name}", error)
                    await self._erase_ids([name], tuple(message.id for message in changed))

    async def deleted(self, event: Deleted) -> None:
        server, channel = event.server, event.channel
        if event.ids:
            async with self._parts.order.turn(server, channel or None):
                await self._erase_ids(self.holders(server, channel), event.ids)
            return
        async with self._parts.order.turn(server):
            selection = Selection(channel=channel) if channel else Selection(server=server)
            names = self.holders(server, channel)
            self._owe(names, selection)
            self._drop_records(server, channel)
            await self._parts.save_or_retry()
            await self._pay(names, selection, scrub=False)

    async def forget_author(self, author: str) -> tuple[int, int]:
        """Erase a person from every brain and from the disk. Returns the count, and how many brains must wait."""
        parts, selection = self._parts, Selection(author=author)
        names = brain_names(parts.pool.data)
        self._owe(names, selection)  # first, so that the request outlives a crash
        await parts.save_or_retry()
        async with self._paying:
            await parts.order.drain()
            holding = {*await self.count_everywhere(selection), *parts.control.voted.under(author)}
            parts.control.voted.drop(author)
            for name in set(names) - holding:
                parts.control.debts.drop(name, _label(selection))
            return await self._pay(sorted(holding), selection, scrub=True)

    async def count_everywhere(self, selection: Selection) -> dict[str, int | None]:
        """By brain, leaving out those that hold none. None stands for a brain that cannot be read."""
        pool = self._parts.pool
        counts: dict[str, int | None] = {}
        for name in brain_names(pool.data):
            counts[name] = None
            with self._parts.failures.contained(f"read the brain {name}"):
                async with pool.peek(name) as brain:
                    counts[name] = await brain.count(selection)
        return {name: count for name, count in counts.items() if count != 0}

    async def pay_debts(self, brain: str | None = None) -> None:
        """Finish what a crash, a full disk or another writer put off, in one brain or in all."""
        async with self._paying:
            for name, _, selection in self._parts.control.debts:
                if brain in (None, name):
                    await self._pay([name], selection, scrub=True)

    async def _erase_ids(self, names: list[str], ids: tuple[str, ...]) -> None:
        self._note_deleted(ids)
        await self._pay(names, Selection(discord_ids=ids), scrub=False)

    def _note_deleted(self, ids: Iterable[str]) -> None:
        self._deleted.update(dict.fromkeys(ids))
        while len(self._deleted) > _REMEMBERED_DELETIONS:
            del self._deleted[next(iter(self._deleted))]

    async def _pay(self, names: Iterable[str], selection: Selection, *, scrub: bool) -> tuple[int, int]:
        parts = self._parts
        erased = failed = 0
        for name in names:
            try:
                if parts.pool.exists(name):
                    async with parts.pool.use(name) as brain:
                        erased += await brain.forget(selection, scrub=scrub)
                parts.control.debts.drop(name, _label(selection))
            except Exception as error:
                parts.failures.report(f"erase from the brain {name} yet", error)
                self._owe([name], selection)
                failed += 1
        await parts.save_or_retry()
        return erased, failed

    def _owe(self, names: Iterable[str], selection: Selection) -> None:
        for name in names:
            self._parts.control.debts.put(name, _label(selection), selection)

    def _drop_records(self, server: str, channel: str) -> None:
        """With its settings gone, a server that invites the bot again finds it silent."""
        control, realm = self._parts.control, discord_brain(server)
        for key in self._parts.rooms.places(server, channel):
            control.places.drop(server, key)
        for key in [channel] if channel else list(control.channels.under(realm)):
            control.channels.drop(realm, key)
            control.cursors.drop(key)
        if not channel:
            control.accounts.drop(server)
            control.imported.drop(server)
            control.blocks.drop(realm)
            control.ignores.drop(realm)
            control.retention.drop(realm)


async def _changed(brain: Brain, messages: list[Message]) -> list[Message]:
    """Those that the brain holds in other words. What it holds has been cleaned, so they are cleaned to compare."""
    selection = Selection(discord_ids=tuple(message.id for message in messages))
    held = {old.key: old async for page in brain.messages(selection) for old in page}
    intake = Intake(brain.index.language)

    def differs(new: Message) -> bool:
        old = held.get(message_key(new))
        if old is None:
            return False
        cleaned = intake.clean(new, None, {old.to.casefold()})
        return isinstance(cleaned, str) or cleaned[0] != old.text

    return list(filter(differs, messages))


def _label(selection: Selection) -> str:
    return blake2b(json.encode(selection), digest_size=8).hexdigest()
