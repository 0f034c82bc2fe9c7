"""One connection to Discord, over some or all of its shards: gateway events in, the contract's events out."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import discord
from cachetools import FIFOCache, TTLCache
from discord.abc import GuildChannel

from adapters.contract import (
    Called,
    Deleted,
    Direct,
    Edited,
    Event,
    Heard,
    Joined,
    Reacted,
    Renamed,
    Room,
    Signature,
    Surveyed,
)
from adapters.discord.access import FAILURES, invite_link
from adapters.discord.commands import Commands, person_of
from adapters.discord.platform import DISCORD
from adapters.discord.reading import is_talk, reaction_id, read, read_reaction
from adapters.discord.relayed import Relayed, Say
from adapters.discord.rooms import channel_room, may_read, room_for, room_of, survey
from adapters.discord.settings import DiscordSettings
from adapters.shards import IdentifyGate, Shards

log = logging.getLogger(__name__)

_THUMBS = {"👍": True, "👎": False}
_RECENT_NAMES = 200
_POINTER = "I learn nothing in private. `/mynah unsay` takes back what you said, and `/mynah help` lists the rest."
_POINTED_PEOPLE, _POINTER_SECONDS = 1000, 600


class Client(discord.AutoShardedClient):
    """A discord.py client that turns gateway events into the contract's events."""

    def __init__(
        self,
        settings: DiscordSettings,
        signatures: Sequence[Signature],
        tell: Callable[[Event], Awaitable[None]],
        say: Say,
        shards: Shards | None = None,
        gate: IdentifyGate | None = None,
    ) -> None:
        """With no `shards`, it has all, as many as Discord asks for. `gate` spaces out those of several processes."""
        intents = discord.Intents(
            guilds=True, guild_messages=True, message_content=True, guild_reactions=True, dm_messages=True
        )
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        if shards:
            self.shard_ids, self.shard_count = list(shards.ids), shards.count
        self._registers = shards is None or shards.first
        self._gate = gate
        self._concurrency = 1
        self._settings = settings
        self._tell = tell
        self._relayed = Relayed(tell, say)
        self._commands = Commands(settings, signatures, self._called)
        self.tree = self._commands.tree(self)
        self._surveys: dict[int, tuple[Room, ...]] = {}
        self._unreadable: dict[int, frozenset[str]] = {}  # by server, at its last survey
        self._names: defaultdict[int, FIFOCache[str, None]] = defaultdict(lambda: FIFOCache(_RECENT_NAMES))
        self._pointed: TTLCache[int, None] = TTLCache(_POINTED_PEOPLE, _POINTER_SECONDS)
        self._ready_shards: set[int] = set()
        self._dropped_shards: set[int] = set()
        self._outdated: dict[int, discord.Guild] = {}
        self._turn: asyncio.Task[None] | None = None

    def reconfigure(self, settings: DiscordSettings) -> None:
        self._settings = self._commands.settings = settings
        for guild in self.guilds:
            if not settings.serves(guild.id):
                self._surveys.pop(guild.id, None)
            elif guild.id not in self._surveys:
                self.dispatch("guild_available", guild)

    @property
    def connected(self) -> bool:
        return not self.is_closed() and self._all_ready and not self._dropped_shards

    @property
    def _all_ready(self) -> bool:
        return len(self._ready_shards) == (len(self.shard_ids) if self.shard_ids else self.shard_count)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        self._dropped_shards.add(shard_id)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self._dropped_shards.discard(shard_id)

    async def setup_hook(self) -> None:
        log.info("Invite the bot to a server with %s", invite_link(self.application_id or 0))
        try:
            if self._registers:
                await self.tree.sync()
        except FAILURES as error:
            log.error("Discord did not take the slash commands, so those from the last start remain: %s", error)

    async def wait_for_turn(self) -> None:
        """Ration new sessions once half of the day's are spent, because Discord resets the token when they run out.

        Discord does the counting, so this also holds for a process that a supervisor keeps restarting.
        """
        limits = await self.fetch_session_start_limits()
        self._concurrency = limits.max_concurrency
        if limits.remaining < limits.total / 2:
            seconds = limits.reset_after / 1000 / max(limits.remaining, 1)
            log.warning("Discord allows %d more connections today. Waiting %.0f s.", limits.remaining, seconds)
            await asyncio.sleep(seconds)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not self._gate:
            await super().before_identify_hook(shard_id, initial=initial)
        if not initial:
            # discord.py gives up on a slow hook and tries again; the wait carries over to that attempt.
            turn = self._turn = self._turn or asyncio.create_task(self.wait_for_turn())
            await asyncio.wait([turn])
            self._turn = None
            turn.result()
        if self._gate:
            await self._gate(shard_id or 0, self._concurrency)
        # A new session replaces the servers that the bot is still in, and leaves the others in the cache.
        self._ready_shards.discard(shard_id or 0)
        self._outdated |= {guild.id: guild for guild in self.guilds if guild.shard_id == shard_id}

    async def close(self) -> None:
        if self._turn:
            self._turn.cancel()
        await super().close()

    async def on_shard_connect(self, shard_id: int) -> None:
        """A new session, unlike a resumed one, is not told what it missed."""
        for guild in self.guilds:
            if guild.shard_id == shard_id:
                self._surveys.pop(guild.id, None)

    async def on_shard_ready(self, shard_id: int) -> None:
        self._ready_shards.add(shard_id)
        self._dropped_shards.discard(shard_id)
        # Any sooner, a shard's servers would look as if they had removed the bot.
        if self._all_ready and self.user:
            self._outdated = {key: guild for key, guild in self._outdated.items() if self.get_guild(key) is guild}
            guilds = [guild for guild in self.guilds if guild.id not in self._outdated]
            log.info("Connected to Discord as %s. Servers: %d", self.user, len(guilds))
            joined = Joined(DISCORD, frozenset(str(guild.id) for guild in guilds), account=str(self.user.id))
            unsurveyed = [self._survey(guild) for guild in guilds if guild.id not in self._surveys]
            await asyncio.gather(self._tell(joined), *unsurveyed)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._survey(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._surveys.pop(guild.id, None)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        if not self._settings.serves(guild.id):
            log.warning("Ignoring the Discord server %d, which is not listed under `servers`.", guild.id)
        await self._survey(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._surveys.pop(guild.id, None)
        self._unreadable.pop(guild.id, None)
        self._names.pop(guild.id, None)
        await self._tell(Deleted(DISCORD, str(guild.id)))

    # Sorting a server's channels or roles updates hundreds at once, so these two look before they survey.

    async def on_guild_channel_update(self, old: GuildChannel, new: GuildChannel) -> None:
        me = new.guild.me
        if channel_room(old) != channel_room(new) or may_read(me, old) != may_read(me, new):
            await self._survey(new.guild)
        if old.name != new.name and (room := self._room(new.guild, new)):
            await self._tell(Renamed(room))

    async def on_guild_role_update(self, old: discord.Role, new: discord.Role) -> None:
        if old.permissions != new.permissions:
            await self._survey(new.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        await self._survey(role.guild)

    async def on_guild_channel_create(self, channel: GuildChannel) -> None:
        await self._survey(channel.guild)

    async def on_guild_update(self, _: discord.Guild, guild: discord.Guild) -> None:
        await self._survey(guild)

    async def on_member_update(self, _: discord.Member, me: discord.Member) -> None:
        await self._survey(me.guild)

    async def _survey(self, guild: discord.Guild) -> None:
        if self._settings.serves(guild.id) and not guild.unavailable:
            rooms, known = survey(guild), self._surveys.get(guild.id)
            before = self._unreadable.get(guild.id, frozenset())
            self._unreadable[guild.id] = frozenset(
                str(each.id) for each in guild.channels if not may_read(guild.me, each)
            )
            # Discord reports no edit or deletion in a channel that the bot cannot see.
            regained = (before - self._unreadable[guild.id]) & {room.channel for room in rooms}
            self._surveys[guild.id] = rooms
            if known is None:
                await self._tell(Surveyed(str(guild.id), rooms, after_downtime=True))
            elif regained or rooms != known:
                await self._tell(Surveyed(str(guild.id), rooms, bool(regained), regained or None))

    async def on_message(self, message: discord.Message) -> None:
        guild = message.guild
        if guild is None:
            await self._direct(message)
        if guild is None or message.author.id == guild.me.id:
            return
        if is_talk(message) and (room := self._room(guild, message.channel)):
            said, addressed = read(message, room, guild.me, self._settings.bridges)
            if not (message.content or said.enclosed):
                return
            if said.author != str(message.author.id) and await self._relayed.obey(room, said):
                return
            room = room_for(message.author, room, message.channel)
            hearing = self._tell(
                Heard(room, said, addressed, self._present(guild, message, said.name), muted=not message.content)
            )
            # discord.py announces a server a moment late, and a channel may have turned private in the downtime.
            await (hearing if guild.id in self._surveys else asyncio.gather(self._survey(guild), hearing))

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message, guild = event.message, event.message.guild
        if message.edited_at is None:  # a pin or a link's preview is an update too, but no edit
            return
        if guild is None:
            await self._direct(message)
        elif message.author.id != guild.me.id and is_talk(message) and (room := self._room(guild, message.channel)):
            await self._tell(Edited(room, read(message, room, guild.me, self._settings.bridges)[0]))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        if event.guild_id:
            await self._tell(Deleted(DISCORD, str(event.guild_id), str(event.channel_id), (str(event.message_id),)))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        if event.guild_id and event.message_ids:
            ids = tuple(map(str, sorted(event.message_ids)))
            await self._tell(Deleted(DISCORD, str(event.guild_id), str(event.channel_id), ids))

    async def on_guild_channel_delete(self, channel: GuildChannel) -> None:
        await self._tell(Deleted(DISCORD, str(channel.guild.id), str(channel.id)))

    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        """The old name of a thread that was archived is not known."""
        guild = self.get_guild(event.guild_id)
        if guild and (room := self._room(guild, event.thread or guild.get_thread(event.thread_id))):
            await self._tell(Renamed(room))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._tell(Deleted(DISCORD, str(event.guild_id), str(event.thread_id)))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        member, liked = event.member, _THUMBS.get(event.emoji.name[:1])  # a skin tone follows the thumb
        if member is None or member.bot:
            return
        room = self._room(member.guild, member.guild.get_channel_or_thread(event.channel_id))
        # Discord need not say whose message it is. Then a thumb is tried as a vote.
        on_own = liked is not None if event.message_author_id is None else event.message_author_id == member.guild.me.id
        if room and not on_own:
            await self._tell(Heard(room, read_reaction(event, member, room)))
        elif room and liked is not None:
            await self._tell(Reacted(room, person_of(member, self._settings), str(event.message_id), liked))

    async def on_raw_reaction_remove(self, event: discord.RawReactionActionEvent) -> None:
        if event.guild_id:
            await self._tell(Deleted(DISCORD, str(event.guild_id), str(event.channel_id), (reaction_id(event),)))

    async def _direct(self, message: discord.Message) -> None:
        if message.author.bot:
            return
        answers: list[str] = []
        room = Room(DISCORD, "", str(message.channel.id), private=True)
        await self._tell(Direct(room, str(message.author.id), message.content, answers.append))
        if answers or message.author.id not in self._pointed:
            self._pointed[message.author.id] = None
            with suppress(*FAILURES):
                await message.channel.send(" ".join(answers) or _POINTER)

    async def _called(self, event: Called) -> None:
        await self._tell(replace(event, present=frozenset(self._names.get(int(event.room.server or 0), ()))))

    def _room(self, guild: discord.Guild, channel: object) -> Room | None:
        return room_of(channel) if self._settings.serves(guild.id) else None

    def _present(self, guild: discord.Guild, message: discord.Message, speaker: str) -> frozenset[str]:
        """The member list takes a privileged intent, so those who lately spoke or were mentioned stand in for it."""
        names = self._names[guild.id]
        people = (message.author, *message.mentions)
        for name in (speaker, *(name for user in people for name in (user.name, user.display_name))):
            names[name.casefold()] = None
        return frozenset(names)
