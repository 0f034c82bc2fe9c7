"""A simulated Discord server with the real adapter in it, for tests that read as conversations.

    async with discord_world(tmp_path) as world:      # the real bot and brain; with no folder, a Recorder
        await world.listen()
        await world.ana.send(world.general, "the walrus likes toast")
        assert "walrus" in await world.ask("walrus?")

`general` is a public channel; `admin` has Manage Server, `mod` has Manage Messages; `ana` and `bo` are members.
"""

import random
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import product

import discord
import simcord
from simcord.backend import serializers
from simcord.backend.models import Overwrite
from simcord.enums import ChannelType, OverwriteType

from adapters.contract import Argument, Called, Role, Signature
from adapters.discord.adapter import DiscordAdapter
from adapters.discord.layout import Layout
from adapters.discord.settings import DiscordSettings
from brain.message import Kind
from brain.storage.folder import brain_names

SIGNATURES = (
    Signature("say", "Say something", Role.ANYONE, (Argument("topic", "About what", False, kind="text"),), public=True),
    Signature("status", "How things stand", Role.ANYONE),
    Signature("learn", "Learn here", Role.MODERATOR, (Argument("state", "On or off", choices=("on", "off")),)),
    Signature("ignore", "Ignore somebody", Role.MODERATOR, (Argument("who", "Whom", kind="person"),)),
    Signature("why", "Explain a reply", Role.MODERATOR),
    Signature("forget", "Erase messages", Role.MODERATOR, (Argument("text", "With these words", False, kind="text"),)),
    Signature("import", "Learn from a file", Role.ADMIN, (Argument("file", "A log", kind="file"),)),
    Signature("reset", "Start afresh", Role.ADMIN),
)


class Recorder:
    """A listener that keeps the events, and answers a command with whatever `on_call` does."""

    def __init__(self, signatures=SIGNATURES):
        self.signatures = signatures
        self.events = []
        self.on_call = lambda call: call.responder.answer("ok")

    async def handle(self, adapter, event):
        self.events.append(event)
        if isinstance(event, Called):
            await self.on_call(event)

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, kind):
        return self.all(kind)[-1]

    async def close(self):
        pass


class World:
    def __init__(self, data, settings, signatures):
        self.data, self.settings, self._signatures = data, settings, signatures
        self.env = None

    def now(self):
        return (self.env.now() if self.env else datetime(2026, 1, 1, tzinfo=UTC)).timestamp()

    async def new_client(self):
        if self.data is None:
            self.listener = Recorder(self._signatures)
        else:
            from bot.app import Bot
            from bot.config.load import Config

            config = Config(discord=self.settings)
            self.listener = await Bot.open(self.data, config, clock=self.now, rng=random.Random(1))
        self.adapter = DiscordAdapter(self.settings, "unused")
        return self.adapter.attach(self.listener)

    async def populate(self, env):
        self.env, self.backend = env, env.backend
        self.guild = env.create_guild("Lab")
        self.me = env.bot.user
        self.general = self.guild.create_text_channel("general")
        self.admins = self.guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
        self.mods = self.guild.create_role("Mods", permissions=discord.Permissions(manage_messages=True))
        self.admin, self.mod = self.member("adele", self.admins), self.member("moe", self.mods)
        self.ana, self.bo = self.member("ana"), self.member("bo")
        await env.settle()

    def member(self, name, *roles, **options):
        return self.guild.add_member(self.env.create_user(name), roles=roles, **options)

    def restricted(self, name, *viewers):
        """A channel that only these roles and members, and the bot, can see."""
        channel = self.guild.create_text_channel(name)
        self.restrict(channel, *viewers)
        return channel

    def restrict(self, channel, *viewers):
        self.set_overwrites(channel, {self.guild.default_role: False, self.me: True} | dict.fromkeys(viewers, True))

    def set_overwrites(self, channel, allowed, permission="view_channel"):
        """Replace a channel's overwrites: each role or member is allowed or denied one permission."""
        bit = discord.Permissions(**{permission: True}).value
        overwrites = [
            Overwrite(
                target.id,
                OverwriteType.ROLE if isinstance(target, simcord.RoleHandle) else OverwriteType.MEMBER,
                allow=bit * allow,
                deny=bit * (not allow),
            )
            for target, allow in allowed.items()
        ]
        self.backend.edit_channel(channel.id, {}, overwrites=overwrites)

    def age_gate(self, channel):
        """simcord does not keep this flag, so it lasts until the channel's next update."""
        payload = serializers.channel_payload(self.backend, self.backend.get_channel(channel.id))
        self.backend.emit("CHANNEL_UPDATE", {**payload, "nsfw": True})

    async def mask(self, channel):
        """Hide a channel from the bot as Discord does, with false details. simcord would send the true ones."""
        await self.env.settle()
        payload = serializers.channel_payload(self.backend, self.backend.get_channel(channel.id))
        denial = {"id": str(self.guild.id), "type": 0, "allow": "0", "deny": str(1 << 10)}
        false = {"name": "___hidden___", "flags": 1 << 17, "permission_overwrites": [denial]}
        self.backend.emit("CHANNEL_UPDATE", payload | false)
        await self.env.settle()

    @asynccontextmanager
    async def unreported(self):
        """Let things happen that Discord does not tell the bot."""
        await self.env.settle()
        subscribers = list(self.backend.subscribers)
        self.backend.subscribers.clear()
        yield
        self.backend.subscribers.extend(subscribers)

    def thread(self, parent, name="thread", *, private=False):
        kind = ChannelType.PRIVATE_THREAD if private else ChannelType.PUBLIC_THREAD
        thread = self.backend.create_thread(parent.id, name, self.ana.id, type=kind, broadcast=False)
        self.backend.announce_thread_create(thread)
        self.backend.add_thread_member(thread.id, self.me.id)
        return simcord.ChannelHandle(self.env, self.guild, thread)

    def archive(self, thread):
        self.backend.edit_channel(thread.id, {}, thread_metadata={"archived": True})

    async def chat(self, channel, lines, *, speakers=None, heard=True):
        """Post many lines at once, speakers in turn, and return their ids. With `heard=False` they are only history."""
        speakers = speakers or (self.ana, self.bo)
        posted = [
            self.backend.create_message(channel.id, speakers[number % len(speakers)].id, line, broadcast=heard)
            for number, line in enumerate(lines)
        ]
        await self.env.settle()
        return [message.id for message in posted]

    async def command(self, who, name, channel=None, /, **options):
        """Use a slash command, wherever the layout put it."""
        group = Layout(self.listener.signatures).group(name, self.permissions(who, channel))
        return await who.slash(channel or self.general, f"{group} {name}", **options)

    def show_everyone_every_command(self):
        """As a server may, under Integrations. Only the bot's own checks are left."""
        for command in self.backend.commands[None].values():
            self.guild.set_command_permissions(int(command["id"]), {self.guild.default_role: True})

    def permissions(self, who, channel=None):
        return discord.Permissions(
            self.backend.compute_permissions(self.guild.id, who.id, (channel or self.general).id)
        )

    async def confirm(self, who, asked):
        question = next(message for message in messages(asked) if message.components)
        return await who.click(question, label="Confirm")

    async def listen(self, channel=None):
        return await self.command(self.admin, "listen", channel)

    async def ask(self, text, channel=None, who=None):
        """Mention the bot, and return its reply or None."""
        channel = channel or self.general
        return self.reply_to(await (who or self.bo).send(channel, f"{self.me.mention} {text}"), channel)

    def reply_to(self, message, channel=None):
        last = (channel or self.general).last_message
        return last.content if last.author.id == self.me.id and last.id > message.id else None

    async def stored(self, brain=None):
        """The members' messages in a brain, by default the server's own, as another process would read them."""
        from brain.brain import Brain

        await self.env.settle()
        async with await Brain.open(self.data, brain or f"discord-{self.guild.id}", write=False) as opened:
            return [each async for page in opened.messages() for each in page if each.kind is Kind.MEMBER]

    async def texts(self, brain=None):
        return [message.text for message in await self.stored(brain)]

    async def everything(self):
        """The members' texts in every brain."""
        return [text for name in brain_names(self.data) for text in await self.texts(name)]

    @asynccontextmanager
    async def downtime(self):
        """Stop the bot, let things happen unseen, and start it again."""
        await self.env.settle()
        self.backend.subscribers.clear()
        await self.listener.close()
        yield
        await self.env.restart_bot(await self.new_client())

    async def restart(self):
        async with self.downtime():
            pass


def small_talk(count, seed=0):
    """Ordinary lines, each different, to fill a brain with."""
    who = ("the baker", "my sister", "our cat", "a neighbour", "the teacher", "that pilot", "his uncle", "your friend")
    does = ("likes", "paints", "sells", "found", "wants", "cleans", "draws", "carries")
    what = ("green apples", "old boats", "warm bread", "tiny chairs", "red kites", "loud drums", "soft hats")
    when = ("every morning", "on sundays", "after work", "in winter", "quite often", "at home")
    return [" ".join(words) for words in random.Random(seed).sample(list(product(who, does, what, when)), count)]


def messages(result):
    """What the bot sent in answer to a command or a click."""
    return [message for message in (result.response, *result.followups) if message]


def told(result):
    return "\n".join(message.content for message in messages(result))


@asynccontextmanager
async def discord_world(data=None, settings=None, *, signatures=SIGNATURES, shards=1):
    world = World(data, settings or DiscordSettings(), signatures)
    client = await world.new_client()
    async with simcord.run(client, shard_count=shards, settle_timeout=30) as env:
        try:
            await world.populate(env)
            yield world
        finally:
            await world.listener.close()
