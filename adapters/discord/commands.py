"""Slash commands and message menus, built from the bot's signatures."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from textwrap import shorten
from typing import Any

import discord
from discord import app_commands

from adapters.contract import Argument, Called, Person, Role, Room, Signature, Upload
from adapters.discord.access import FAILURES, missing
from adapters.discord.layout import GROUPS, Layout
from adapters.discord.picker import ChannelPicker, Picked
from adapters.discord.platform import DISCORD
from adapters.discord.responder import InteractionResponder
from adapters.discord.rooms import authority_of, role_of, room_for, room_of
from adapters.discord.settings import DiscordSettings
from brain.message import MynahError

_MENUS = {"why": "Why?", "forget": "Forget this"}
_TYPES = {"word": str, "text": str, "person": discord.User, "file": discord.Attachment}


class Commands:
    """Registers the slash commands and menus, and turns each use of one into a Called event."""

    def __init__(
        self, settings: DiscordSettings, signatures: Sequence[Signature], tell: Callable[[Called], Awaitable[None]]
    ) -> None:
        self.settings = settings
        self._signatures = [signature for signature in signatures if signature.offered_on(DISCORD)]
        self._layout = Layout(self._signatures)
        self._tell = tell

    def tree(self, client: discord.Client) -> app_commands.CommandTree:
        tree = app_commands.CommandTree(client, allowed_installs=app_commands.AppInstallationType(guild=True))
        for role, each in GROUPS.items():
            group = app_commands.Group(
                name=each.name,
                description=each.about,
                default_permissions=each.permissions,
                guild_only=role is not Role.ANYONE,
            )
            for signature in self._signatures:
                if signature.role in each.roles:
                    group.add_command(self._slash(signature))
            if group.commands:
                tree.add_command(group)
        for signature in self._signatures:
            if signature.name in _MENUS:
                tree.add_command(self._menu(signature))
        return tree

    def _slash(self, signature: Signature) -> app_commands.Command[Any, ..., None]:
        async def callback(interaction: discord.Interaction, **given: Any) -> None:
            await self._call(interaction, signature, given)

        # discord.py reads a command's options from its callback's parameters.
        first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_ONLY)
        callback.__signature__ = inspect.Signature([first, *map(_parameter, signature.typed)])  # type: ignore[attr-defined]
        app_commands.describe(**{argument.name: _brief(argument.help) for argument in signature.typed})(callback)
        for argument in signature.typed:
            if argument.choices:
                choices = [app_commands.Choice(name=choice, value=choice) for choice in argument.choices]
                app_commands.choices(**{argument.name: choices})(callback)
        return app_commands.Command(name=signature.name, description=_brief(signature.help), callback=callback)

    def _menu(self, signature: Signature) -> app_commands.ContextMenu:
        async def callback(interaction: discord.Interaction, message: discord.Message) -> None:
            await self._call(interaction, signature, {}, target_id=str(message.id))

        menu = app_commands.ContextMenu(name=_MENUS[signature.name], callback=app_commands.guild_only(callback))
        menu.default_permissions = GROUPS[signature.role].permissions
        return menu

    async def _call(
        self,
        interaction: discord.Interaction,
        signature: Signature,
        given: dict[str, Any],
        target_id: str = "",
        picked: Picked | None = None,
    ) -> None:
        respell = partial(self._layout.respell, held=interaction.permissions)
        responder = InteractionResponder(interaction, signature.role, signature.public, respell)
        if interaction.guild_id is None:
            room: Room | None = Room(DISCORD, "", str(interaction.channel_id), private=True)
        elif not self.settings.serves(interaction.guild_id):
            await responder.whisper("This bot's operator has not listed this server among those that it serves.")
            return
        else:
            room = room_of(interaction.channel)
        if room is None:
            await responder.whisper("Discord has not shown me this channel yet. Try again in a moment.")
            return
        room = room_for(interaction.user, room, interaction.channel)
        caller = person_of(interaction.user, self.settings, role_of(interaction.permissions))
        arguments = {name: self._value(value) for name, value in given.items() if value is not None}
        wanted = next((each for each in signature.arguments if each.kind == "channels"), None)
        if wanted and picked is None and caller.role >= signature.role:
            picker = ChannelPicker(
                interaction.user.id, lambda click, rooms: self._call(click, signature, given, "", rooms)
            )
            await responder.ask(wanted.help, picker)
            return
        authority = authority_of(interaction)
        await self._tell(
            Called(
                room, caller, signature.name, arguments, responder, target_id, authority=authority, picked=picked or ()
            )
        )
        if signature.name == "help" and not arguments:
            moderators, admins = GROUPS[Role.MODERATOR].name, GROUPS[Role.ADMIN].name
            await responder.whisper(f"Moderators find their commands under /{moderators}, and admins under /{admins}.")
        # Commands work where the bot may not read or speak, so these two would otherwise look well there.
        if room.server and signature.name in ("listen", "status") and (lacked := missing(interaction.app_permissions)):
            await responder.whisper(f"I lack these permissions here: {lacked}. An admin can grant them to my role.")
        await responder.finish()

    def _value(self, value: str | discord.Attachment | discord.User | discord.Member) -> str | Person | Upload:
        if isinstance(value, str):
            return value.strip()
        if isinstance(value, discord.Attachment):
            return Upload(value.filename, value.size, partial(_download, value))
        return person_of(value, self.settings)


def person_of(user: discord.User | discord.Member, settings: DiscordSettings, role: Role = Role.ANYONE) -> Person:
    return Person(str(user.id), user.display_name, role, configured_admin=user.id in settings.admins)


def _parameter(argument: Argument) -> inspect.Parameter:
    default = inspect.Parameter.empty if argument.required else None
    return inspect.Parameter(
        argument.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=_TYPES[argument.kind]
    )


def _brief(text: str) -> str:
    return shorten(text, 100, placeholder="…")


async def _download(attachment: discord.Attachment) -> bytes:
    try:
        return await attachment.read()
    except FAILURES as error:
        raise MynahError("Discord did not hand over the attached file. Attach it again.") from error
