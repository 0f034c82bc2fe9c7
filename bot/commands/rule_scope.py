"""Confines a change of blocks or ignores to the channels that the caller moderates.

A rule is the realm's, or absent from it, and each channel records only where it differs from that.
"""

from collections.abc import Collection, Container
from typing import Literal

from msgspec.structs import replace

from bot.commands.call import Call
from bot.state.channel_record import Channel
from brain.message import MynahError


def set_in_channels(
    call: Call, kind: Literal["blocks", "ignores"], keys: Collection[str], in_realm: Container[str], *, wanted: bool
) -> bool:
    """Set rules where the caller moderates, and keep them as they are elsewhere.

    True if that counts on the realm's own list to be changed as well, which is left to the caller.
    """
    authority, realm, table = call.event.authority, call.route.realm, call.state.control.channels
    if authority is None:
        return True
    whole = authority.by_default
    if not (whole or wanted) and any(key in in_realm for key in keys):
        # What a channel learns, the others hear, so even an exception for one would reach further.
        raise MynahError("That was set for the whole server, so only a moderator of the whole server can undo it.")
    for channel in authority.moderated | (authority.unmoderated if whole else frozenset()):
        record = table.get(realm, channel) or Channel()
        rules: dict[str, bool] = dict(getattr(record, kind))
        for key in keys:
            before = rules.pop(key, key in in_realm)
            after = wanted if channel in authority.moderated else before
            if after != (wanted if whole else key in in_realm):
                rules[key] = after
        if rules != getattr(record, kind):
            table.put(realm, channel, replace(record, **{kind: rules}))
    return whole


def where(call: Call) -> str:
    """Words to add to an answer, if the caller's power stops short of the whole server."""
    authority = call.event.authority
    return (
        " in the channels that you moderate"
        if authority and (authority.unmoderated or not authority.by_default)
        else ""
    )
