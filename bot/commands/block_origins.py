"""Where each blocked phrase was typed. One from a restricted channel is often what somebody let slip there."""

from collections.abc import Iterable

from adapters.contract import Role
from bot.commands.call import Call
from bot.state.routing import top

_PUBLIC = ""


def note_origin(call: Call, phrases: Iterable[str]) -> None:
    if call.event.authority is None:
        return
    origins, realm = call.state.control.block_origins, call.route.realm
    for phrase in phrases:
        origins.put(realm, phrase, (origins.get(realm, phrase) or frozenset()) | {_here(call)})


def drop_origins(call: Call, phrases: Iterable[str]) -> None:
    """Of those that are no longer blocked anywhere in the realm."""
    control, realm = call.state.control, call.route.realm
    channels = control.channels.under(realm).values()
    for phrase in phrases:
        if phrase not in control.blocks.under(realm) and not any(each.blocks.get(phrase) for each in channels):
            control.block_origins.drop(realm, phrase)


def known_to(call: Call, phrases: Iterable[str]) -> set[str]:
    """Those that were typed where the caller may read. Admins also get those from places that are not listed."""
    if (authority := call.event.authority) is None:
        return set(phrases)
    origins = call.state.control.block_origins.under(call.route.realm)
    readable = (authority.moderated | authority.unmoderated | {_PUBLIC, _here(call)}) - authority.unreadable
    if call.event.person.role is Role.ADMIN:  # or nobody could undo the block of a deleted channel
        readable = readable.union(*origins.values()) - authority.unreadable
    return {phrase for phrase in phrases if not readable.isdisjoint(origins.get(phrase, {_PUBLIC}))}


def _here(call: Call) -> str:
    room = call.route.room
    if room.private:
        return room.channel
    return top(room) if room.audience else _PUBLIC
