"""Asks an admin to pick channels."""

from collections.abc import Awaitable, Callable, Iterable

import discord

from adapters.contract import Room
from adapters.discord.responder import Question
from adapters.discord.rooms import channel_room

Picked = tuple[tuple[str, Room], ...]

_TYPES = [discord.ChannelType.text, discord.ChannelType.news, discord.ChannelType.forum, discord.ChannelType.media]
_MOST = 25  # Discord's limit for one menu
_SECONDS = 600


class ChannelPicker(Question):
    """A menu of the server's channels, with a button for those that are chosen and one for all that are public."""

    def __init__(self, caller: int, picked: Callable[[discord.Interaction, Picked], Awaitable[None]]) -> None:
        super().__init__(caller, _SECONDS)
        self._picked = picked
        self._chosen: list[int] = []

    @discord.ui.select(
        cls=discord.ui.ChannelSelect, channel_types=_TYPES, min_values=0, max_values=_MOST, placeholder="Channels"
    )
    async def menu(self, click: discord.Interaction, menu: discord.ui.ChannelSelect["ChannelPicker"]) -> None:
        self._chosen = [channel.id for channel in menu.values]
        await click.response.defer()

    @discord.ui.button(label="Use these", style=discord.ButtonStyle.primary)
    async def these(self, click: discord.Interaction, _: discord.ui.Button["ChannelPicker"]) -> None:
        if not self._chosen:
            await click.response.send_message("First choose some channels in the menu.", ephemeral=True)
        elif await self.settle(click):
            await self._picked(click, _named(each for each in _channels(click) if each.id in self._chosen))

    @discord.ui.button(label="All public channels")
    async def public(self, click: discord.Interaction, _: discord.ui.Button["ChannelPicker"]) -> None:
        if await self.settle(click):
            seen = (each for each in _channels(click) if each.permissions_for(each.guild.me).view_channel)
            await self._picked(click, tuple((name, room) for name, room in _named(seen) if not room.audience))

    @discord.ui.button(label="Cancel")
    async def cancel(self, click: discord.Interaction, _: discord.ui.Button["ChannelPicker"]) -> None:
        await self.settle(click, content="Cancelled. Nothing was done.")


def _channels(click: discord.Interaction) -> list[discord.abc.GuildChannel]:
    """Those that the person can see: elsewhere they could not have used a command."""
    member = click.user
    if not isinstance(member, discord.Member):
        return []
    channels = sorted(member.guild.channels, key=lambda each: (each.position, each.id))
    return [each for each in channels if each.type in _TYPES and each.permissions_for(member).view_channel]


def _named(channels: Iterable[discord.abc.GuildChannel]) -> Picked:
    return tuple((f"#{channel.name}", channel_room(channel)) for channel in channels)
