"""Channels as rooms: who may read each one, and who is a moderator there."""

from dataclasses import dataclass, replace
from hashlib import sha256

import discord

from adapters.contract import EVERYONE, Authority, Gate, Role, Room
from adapters.discord.platform import DISCORD

_Channel = discord.abc.GuildChannel | discord.Thread

_MASKED_NAME = "___hidden___"
_OVERRIDING = " over others"
_BY_ROLES = "roles that grant it"


@dataclass(frozen=True)
class _Rule:
    """Who holds one permission in a channel. No clauses means everyone."""

    clauses: list[str]
    gate: Gate


def room_of(channel: object) -> Room | None:
    """The room for a server's channel or thread. None for anything whose readers cannot be told."""
    if isinstance(channel, discord.Thread):
        if channel.parent is None:
            return None
        parent = channel_room(channel.parent)
        return replace(
            parent, channel=str(channel.id), parent=parent.channel, private=channel.is_private(), name=channel.name
        )
    if isinstance(channel, discord.abc.GuildChannel) and channel.guild.get_channel(channel.id):
        return channel_room(channel)
    return None


def room_for(person: object, room: Room, channel: object) -> Room:
    """The room as it is when this person speaks or calls there."""
    if room.audience and isinstance(person, discord.Member) and isinstance(channel, _Channel):
        return room if channel.permissions_for(person).read_message_history else replace(room, fleeting=True)
    return room


def survey(guild: discord.Guild) -> tuple[Room, ...]:
    """A server's channels. Categories hold no messages, and threads follow their parents."""
    channels = (channel for channel in guild.channels if not isinstance(channel, discord.CategoryChannel))
    return tuple(filter(None, map(room_of, channels)))


def role_of(permissions: discord.Permissions) -> Role:
    if permissions.administrator or permissions.manage_guild:
        return Role.ADMIN
    return Role.MODERATOR if permissions.manage_messages else Role.ANYONE


def may_read(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    allowed = channel.permissions_for(member)
    voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    return allowed.view_channel and allowed.read_message_history and (allowed.connect or not voice)


def authority_of(interaction: discord.Interaction) -> Authority | None:
    """`interaction.permissions` speaks for one channel alone, so the others are worked out from the member's roles."""
    member, guild = interaction.user, interaction.guild
    if role_of(interaction.permissions) is Role.ANYONE or guild is None or not isinstance(member, discord.Member):
        return None
    channels = {str(each.id): each for each in guild.channels if not isinstance(each, discord.CategoryChannel)}
    unreadable = frozenset(key for key, each in channels.items() if not may_read(member, each))
    if role_of(interaction.permissions) is Role.ADMIN:
        return Authority(frozenset(channels), frozenset(), unreadable, by_default=True)
    moderated = frozenset(key for key, each in channels.items() if each.permissions_for(member).manage_messages)
    return Authority(moderated, frozenset(channels) - moderated, unreadable, member.guild_permissions.manage_messages)


def channel_room(channel: discord.abc.GuildChannel) -> Room:
    """Its audience is empty if every member may read it, else a digest that only channels with those readers share.

    It digests the rule and not the members, so people may join, leave and change roles without changing it.
    """
    view, history = _rule(channel, "view_channel"), _rule(channel, "read_message_history")
    rules = {"": view}
    # A second rule that shuts out nobody new leaves the channel in the brain that it would have without it.
    if history.clauses != view.clauses and not _adds_nothing(history.gate, view.gate):
        rules["history: "] = history
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        rules["connect: "] = _rule(channel, "connect")  # reading a voice channel's chat takes that too
    clauses = [label + clause for label, rule in rules.items() for clause in rule.clauses]
    gates = [rule.gate for rule in rules.values() if rule.clauses]
    unseen = bool(view.clauses) and not channel.permissions_for(channel.guild.me).view_channel
    if unseen:  # Discord gives all such channels the same false overwrite
        clauses = [f"unseen {channel.id}"]
    if getattr(channel, "nsfw", False):
        clauses.append("age-gated")
        gates.append(Gate(frozenset({"adults"})))
    # discord.py drops the flag that marks a channel's details as false, but the name comes with it.
    masked = unseen and channel.name == _MASKED_NAME
    return Room(
        DISCORD,
        str(channel.guild.id),
        str(channel.id),
        audience=sha256("\n".join(clauses).encode()).hexdigest()[:16] if clauses else "",
        readers=None if masked else tuple(gates),
        masked=masked,
        name=channel.name,
        # Where only roles give the history, those let into a private channel mostly have one: `room_for` has the rest.
        fleeting="history: " in rules
        and bool(history.clauses)
        and not (view.clauses and history.clauses == [_BY_ROLES]),
    )


def _adds_nothing(second: Gate, first: Gate) -> bool:
    return (
        not (second.denied or second.denied_people)
        and {each.removesuffix(_OVERRIDING) for each in first.allowed} <= second.allowed
    )


def _rule(channel: discord.abc.GuildChannel, permission: str) -> _Rule:
    """Who holds a permission in a channel, without the clauses that change nothing.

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
        elif (role := guild.get_role(overwrite.id)) and _counts(role):
            roles[allowed].add(role)

    granted: set[str] = set()
    if for_everyone is False:
        base, roles[False] = ["nobody"], set()
    elif for_everyone or getattr(guild.default_role.permissions, permission):
        base, granted = [], {EVERYONE}
    else:
        # A role-gated server. The roles go unnamed, so that a new one does not part the channels from their brain.
        base = [_BY_ROLES]
        granted = {f"role {role.id}" for role in guild.roles if role.permissions.value & bit and _counts(role)}
    if not roles[False]:
        if not base:
            roles[True], members[True] = set(), set()
        elif for_everyone is None:
            roles[True] = {role for role in roles[True] if not getattr(role.permissions, permission)}
    if for_everyone is False and not roles[True]:
        members[False] = set()
    clauses = base + sorted(
        [f"role {role.id} {allowed}" for allowed, found in roles.items() for role in found]
        + [f"member {member} {allowed}" for allowed, found in members.items() for member in found]
    )
    # A role that overrides a denied one lets in more people than the same role would by itself.
    granted |= {f"role {role.id}{_OVERRIDING * bool(roles[False])}" for role in roles[True]}
    gate = Gate(
        frozenset(granted | {f"member {member}" for member in members[True]}),
        frozenset(f"role {role.id}" for role in roles[False]),
        frozenset(f"member {member}" for member in members[False]),
    )
    return _Rule(clauses, gate)


def _counts(role: discord.Role) -> bool:
    """Administrators see everything anyway, and a bot's own role is held by no person."""
    return not (role.permissions.administrator or role.is_bot_managed())
