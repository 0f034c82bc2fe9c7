"""The contract's adapter: staying connected, speaking, and reading the past."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial

import discord
from discord.backoff import ExponentialBackoff

from adapters.contract import Health, Listener, Room
from adapters.discord.access import BAD_TOKEN, FAILURES, MISSING_INTENT, bare_token, quieten_library
from adapters.discord.client import Client
from adapters.discord.reading import read_page
from adapters.discord.rooms import room_of
from adapters.discord.settings import DiscordSettings
from adapters.discord.writing import LIMIT, pieces
from adapters.shards import IdentifyGate, Shards
from brain.message import Message, MynahError

log = logging.getLogger(__name__)

_PAGE = 100
_STALE_SECONDS = 30
_CLOSE_SECONDS = 0.5
_AUTHENTICATION_FAILED = 4004
_BAD_SHARDING = (4010, 4011)
_TOO_FEW_SHARDS = (
    "Discord refuses this count of shards. Each may have 2,500 servers at most: raise the count in --shards."
)


class DiscordAdapter:
    """The Adapter for Discord: it keeps a client connected, sends messages and reads history."""

    def __init__(
        self, settings: DiscordSettings, token: str, shards: Shards | None = None, gate: IdentifyGate | None = None
    ) -> None:
        self._shards = shards
        self._gate = gate
        self._settings = settings
        self._token = token
        self._client: Client | None = None
        self._closed = asyncio.Event()
        self._last_error = ""

    def health(self) -> Health:
        client = self._client
        if client is None or not client.connected:
            return Health(connected=False, last_error=self._last_error)
        servers = {guild.id: f"{guild.name} ({guild.id})" for guild in client.guilds if self._settings.serves(guild.id)}
        problems = [
            f"The bot is not in the Discord server {server}, which `servers` lists. Check the id, or invite it."
            for server in self._settings.servers
            if server not in servers and (self._shards or Shards()).has(server)
        ]
        return Health(True, tuple(servers.values()), tuple(problems), last_error=self._last_error)

    def fits(self, settings: DiscordSettings, secrets: Mapping[str, str]) -> bool:
        """Whether these settings can do without a new connection."""
        return secrets.get("DISCORD_TOKEN", "").strip() == self._token.strip()

    def reconfigure(self, settings: DiscordSettings, secrets: Mapping[str, str]) -> None:
        """Apply settings that fit on the open connection."""
        self._settings = settings
        if self._client:
            self._client.reconfigure(settings)

    def attach(self, listener: Listener) -> Client:
        """A new client, not yet logged in, that tells `listener` what happens. A simulator can drive it."""
        quieten_library()
        tell = partial(listener.handle, self)
        self._client = Client(self._settings, listener.signatures, tell, self.send, self._shards, self._gate)
        return self._client

    async def run(self, listener: Listener) -> None:
        token, backoff = bare_token(self._token), ExponentialBackoff(base=2)
        while not self._closed.is_set():
            # discord.py mends a dropped connection by itself. This loop is for what ends its client.
            try:
                await self._serve(self.attach(listener), token)
                trouble = "the connection was closed"
            except discord.PrivilegedIntentsRequired:
                raise MynahError(MISSING_INTENT) from None
            except Exception as error:
                if isinstance(error, discord.LoginFailure) or getattr(error, "code", 0) == _AUTHENTICATION_FAILED:
                    raise MynahError(BAD_TOKEN) from None
                if self._shards and getattr(error, "code", 0) in _BAD_SHARDING:
                    raise MynahError(_TOO_FEW_SHARDS) from None
                trouble = f"{type(error).__name__}: {error}"
            if not self._closed.is_set():
                seconds, self._last_error = backoff.delay(), trouble
                log.warning("Not connected to Discord (%s). Trying again in %.0f s.", trouble, seconds)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closed.wait(), seconds)

    async def _serve(self, client: Client, token: str) -> None:
        async def connect() -> None:
            await client.login(token)
            await client.wait_for_turn()
            await client.connect()

        connection, closing = asyncio.create_task(connect()), asyncio.create_task(self._closed.wait())
        try:
            await asyncio.wait([connection, closing], return_when=asyncio.FIRST_COMPLETED)
            if connection.done():
                connection.result()
        finally:
            # Closing comes first: a client that is still open takes a cancellation as a reason to reconnect.
            with suppress(TimeoutError):
                await asyncio.wait_for(client.close(), _CLOSE_SECONDS)
            closing.cancel()
            connection.cancel()
            await asyncio.gather(connection, client.http.close(), return_exceptions=True)

    async def close(self) -> None:
        self._closed.set()

    async def send(self, room: Room, text: str, answering: Message | None = None, prompt: str = "") -> str | None:
        return await self._post(room, next(pieces(text), ""), answering, prompt)

    async def act(self, room: Room, text: str, prompt: str = "") -> str | None:
        content = next(pieces(" ".join(text.split())[: LIMIT // 4]), "")
        return await self._post(room, content and f"*{content}*", None, prompt)

    async def react(self, room: Room, emoji: str, message: Message) -> bool:
        channel, allowed = self._speakable(room), self._allowed(room)
        if not isinstance(channel, discord.TextChannel | discord.Thread | discord.VoiceChannel):
            return False
        if not (allowed.add_reactions and allowed.read_message_history):
            return False
        try:
            async with asyncio.timeout(_STALE_SECONDS):
                await channel.get_partial_message(int(message.id)).add_reaction(emoji)
        except FAILURES as error:
            log.warning("Dropped a reaction in the Discord channel %s: %r", room.channel, error)
            return False
        return True

    async def _post(self, room: Room, content: str, answering: Message | None, prompt: str) -> str | None:
        channel = self._speakable(room)
        if channel is None or not content:
            return None
        send = partial(channel.send, content, suppress_embeds=True)
        if prompt:  # for a nonce that the bot has lately used, Discord returns that message and posts nothing
            send = partial(send, nonce=prompt)
        if answering and answering.discord and self._allowed(room).read_message_history:
            # Discord refuses a reply to a deleted message unless told not to mind.
            question = discord.MessageReference(
                message_id=int(answering.id), channel_id=int(room.channel), fail_if_not_exists=False
            )
            send = partial(send, reference=question)
        try:
            async with asyncio.timeout(_STALE_SECONDS):
                sent = await send()
        except FAILURES as error:
            log.warning("Dropped a message to the Discord channel %s: %r", room.channel, error)
            return None
        # Other words are another process's answer, unless Discord has spelled out a custom emoji.
        return str(sent.id) if sent.content == content or "<" in content else None

    @asynccontextmanager
    async def typing(self, room: Room) -> AsyncIterator[None]:
        # One request shows the indicator for ten seconds, or until the reply arrives.
        if channel := self._speakable(room):
            with suppress(*FAILURES):
                async with asyncio.timeout(1):
                    await channel.typing()
        yield

    async def history(self, room: Room, *, before: str | float | None = None) -> AsyncIterator[list[Message]]:
        with _reading():
            channel = await self._readable(room)
            answered: set[str] = set()
            if isinstance(before, float):
                before = str(discord.utils.time_snowflake(datetime.fromtimestamp(before, UTC)))
            # A forum has no messages but those in its posts.
            while isinstance(channel, discord.abc.Messageable):
                self._require_history(room)
                cursor = discord.Object(int(before)) if before else None
                found = [message async for message in channel.history(limit=_PAGE, before=cursor)]
                # Without the permission Discord answers with an empty page, so look again after each.
                self._require_history(room)
                if page := read_page(found, room, channel.guild.me, self._settings.bridges, answered):
                    yield page
                if len(found) < _PAGE:
                    return
                before = str(found[-1].id)

    async def threads(self, room: Room) -> list[Room]:
        with _reading():
            channel = await self._readable(room)
            if not isinstance(channel, discord.TextChannel | discord.ForumChannel):
                return []
            # Looking at the active ones twice catches a thread that is archived or revived meanwhile.
            found = [*channel.threads, *[thread async for thread in channel.archived_threads(limit=None)]]
            rooms = map(room_of, {thread.id: thread for thread in (*found, *channel.threads)}.values())
            return [thread for thread in rooms if thread and not thread.private]

    def _guild(self, room: Room) -> discord.Guild | None:
        if self._client is None or self._client.is_closed() or not room.server:
            return None
        guild = self._client.get_guild(int(room.server))
        return guild if guild and not guild.unavailable else None

    def _allowed(self, room: Room) -> discord.Permissions:
        """What the bot may do there at this moment: nothing, if the channel or the connection is gone."""
        guild = self._guild(room)
        channel = guild.get_channel(int(room.parent or room.channel)) if guild else None
        if channel is None:
            return discord.Permissions.none()
        return channel.permissions_for(channel.guild.me)

    def _speakable(self, room: Room) -> discord.abc.Messageable | None:
        """Refused requests count towards a ban of the host's address, so none is made that is sure to fail."""
        guild, allowed = self._guild(room), self._allowed(room)
        if guild is None or not (allowed.send_messages_in_threads if room.parent else allowed.send_messages):
            return None
        channel = guild.get_channel_or_thread(int(room.channel))
        now = room_of(channel)
        # A reply made for one audience must not reach another, should the permissions have changed meanwhile.
        if now and now.audience == room.audience and isinstance(channel, discord.abc.Messageable):
            return channel
        return None

    def _require_history(self, room: Room) -> discord.Guild:
        guild = self._guild(room)
        if guild is None:
            raise MynahError("That Discord server is out of reach just now. Try again later.")
        if not self._allowed(room).read_message_history:
            raise MynahError("I may not read this channel's history. Give me View Channel and Read Message History.")
        return guild

    async def _readable(self, room: Room) -> discord.abc.GuildChannel | discord.Thread:
        guild = self._require_history(room)
        # Archived threads are not cached.
        return guild.get_channel_or_thread(int(room.channel)) or await guild.fetch_channel(int(room.channel))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise MynahError(f"Discord did not hand over this channel's history ({error}). Try again later.") from error
