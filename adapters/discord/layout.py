"""Where each command goes. Discord can hide a whole group from those who may not use it, but no single command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import discord

from adapters.contract import Role, Signature


@dataclass(frozen=True)
class Group:
    name: str
    about: str
    permission: str | None
    """What it takes to be shown the group."""
    roles: tuple[Role, ...]
    """Whose commands it has."""

    @property
    def permissions(self) -> discord.Permissions | None:
        return discord.Permissions(**{self.permission: True}) if self.permission else None


GROUPS = {
    Role.ANYONE: Group("mynah", "A bot that learns to talk from the people around it", None, (Role.ANYONE,)),
    Role.MODERATOR: Group("mynah-mod", "Mynah's commands for moderators", "manage_messages", (Role.MODERATOR,)),
    # An admin need not have Manage Messages, and Discord cannot show a group for either of two permissions.
    Role.ADMIN: Group("mynah-admin", "Mynah's commands for admins", "manage_guild", (Role.ADMIN, Role.MODERATOR)),
}


class Layout:
    def __init__(self, signatures: Sequence[Signature]) -> None:
        self._roles = {signature.name: signature.role for signature in signatures}

    def group(self, name: str, held: discord.Permissions | None = None) -> str:
        """The group in which someone with these permissions finds a command."""
        role = self._roles.get(name, Role.ANYONE)
        if role is Role.MODERATOR and held and held.manage_guild and not held.manage_messages:
            role = Role.ADMIN
        return GROUPS[role].name

    def respell(self, text: str, held: discord.Permissions) -> str:
        """Make every `/mynah NAME` in the bot's help and hints name the command as Discord offers it."""
        return re.sub(r"/mynah (\w+)", lambda found: f"/{self.group(found[1], held)} {found[1]}", text)
