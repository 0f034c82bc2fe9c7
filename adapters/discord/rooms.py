"""Channels as rooms: who may read each one, and who is a moderator there."""

from hashlib import sha256

import discord

from adapters.contract import Role, Room
from adapters.discord.platform import DISCORD


def room_of(channel: object) -> Room | None:
    """The room for a server's channel or thread. None for anything whose readers cannot be told."""
    if isinstance(channel, discord.Thread):
        if channel.parent is None:
            return None
        server, parent = str(channel.guild.id), str(channel.parent_id)
        return Room(DISCORD, server, str(channel.id), parent, audience(channel.parent), channel.is_private())
    if isinstance(channel, discord.abc.GuildChannel) and channel.guild.get_channel(channel.id):
        return Room(DISCORD, str(channel.guild.id), str(channel.id), audience=audience(channel))
    return None


def survey(guild: discord.Guild) -> tuple[Room, ...]:
    """A server's channels. Categories hold no messages, and threads follow their parents."""
    channels = (channel for channel in guild.channels if not isinstance(channel, discord.CategoryChannel))
    return tuple(filter(None, map(room_of, channels)))


def role_of(permissions: discord.Permissions) -> Role:
    if permissions.administrator or permissions.manage_guild:
        return Role.ADMIN
    return Role.MODERATOR if permissions.manage_messages else Role.ANYONE


def audience(channel: discord.abc.GuildChannel) -> str:
    """Empty if every member may read the channel, else a digest that only channels with the same readers share.

    It digests the rule and not the members, so people may join, leave and change roles without changing it.
    """
    rule = _rule(channel, "view_channel")
    if rule and not channel.permissions_for(channel.guild.me).view_channel:
        # Discord gives all the channels that a bot cannot see the same false overwrites.
        rule = [f"unseen {channel.id}"]
    elif isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        # Reading a voice channel's chat also takes the right to connect.
        rule += [f"connect: {clause}" for clause in _rule(channel, "connect")]
    if getattr(channel, "nsfw", False):
        rule.append("age-gated")
    return sha256("\n".join(rule).encode()).hexdigest()[:16] if rule else ""


def _rule(channel: discord.abc.GuildChannel, permission: str) -> list[str]:
    """Who holds a permission in a channel, without the clauses that change nothing. Empty means everyone.

    Discord applies, each over the last: the member's roles, the overwrite for @everyone, the overwrites that
    deny a role, those that allow a role, and the member's own overwrite.
    """
    guild, bit = channel.guild, discord.Permissions.VALID_FLAGS[permission]
    for_everyone: bool | None = None
    roles: dict[bool, set[discord.Role]] = {True: set(), False: set()}
    members: dict[bool, set[int]] = {True: set(), False: set()}
    # The public `overwrites` unpacks every permission of every entry, which stalls the loop on a large server.
    for overwrite in channel._overwrites:
        if not (overwrite.allow | overwrite.deny) & bit:
            continue
        allowed = bool(overwrite.allow & bit)
        if overwrite.is_member():
            if overwrite.id not in (guild.me.id, guild.owner_id):
                members[allowed].add(overwrite.id)
        elif overwrite.id == guild.id:
            for_everyone = allowed
        # Administrators see everything anyway, and a bot's own role is held by no person.
        elif (role := guild.get_role(overwrite.id)) and not (role.permissions.administrator or role.is_bot_managed()):
            roles[allowed].add(role)

    if for_everyone is False:
        base, roles[False] = ["nobody"], set()
    elif for_everyone or getattr(guild.default_role.permissions, permission):
        base = []
    else:
        # A role-gated server. The roles go unnamed, so that a new one does not part the channels from their brain.
        base = ["roles that grant it"]
    if not roles[False]:
        if not base:
            roles[True], members[True] = set(), set()
        elif for_everyone is None:
            roles[True] = {role for role in roles[True] if not getattr(role.permissions, permission)}
    if for_everyone is False and not roles[True]:
        members[False] = set()
    return base + sorted(
        [f"role {role.id} {allowed}" for allowed, found in roles.items() for role in found]
        + [f"member {member} {allowed}" for allowed, found in members.items() for member in found]
    )
