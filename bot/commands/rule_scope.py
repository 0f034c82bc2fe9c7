"""Confines a change of blocks or ignores to the channels that the caller moderates.

A rule is the realm's, or absent from it, and each channel records where it differs from that.
A local moderator's rules are recorded even where they do not differ, lest they give away what the realm's are.
"""

from collections.abc import Collection, Container
from typing import Literal

from msgspec.structs import replace

from bot.commands.call import Call
from bot.state.channel_record import Channel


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
    for channel in authority.moderated | (authority.unmoderated if whole else frozenset()):
        record = table.get(realm, channel) or Channel()
        rules: dict[str, bool] = dict(getattr(record, kind))
        for key in keys:
            before = rules.pop(key, key in in_realm)
            after = wanted if channel in authority.moderated else before
            # A local moderator makes no exception to a realm's rule: what one channel learns, the others hear.
            if after != (whole and wanted):
                rules[key] = after
        if rules != getattr(record, kind):
            table.put(realm, channel, replace(record, **{kind: rules}))
    return whole


def is_local(call: Call) -> bool:
    """Whether the caller's power comes from some channels' own permissions, and not from the server's."""
    return call.event.authority is not None and not call.event.authority.by_default


def where(call: Call) -> str:
    """Words to add to an answer, if the caller's power stops short of the whole server."""
    authority = call.event.authority
    return " in the channels that you moderate" if is_local(call) or (authority and authority.unmoderated) else ""
