"""Where each blocked phrase was typed. One from a restricted channel is often what somebody let slip there."""

from collections.abc import Iterable

from adapters.contract import Role
from bot.commands.call import Call
from bot.state.routing import top

_PUBLIC = ""


def note_origin(call: Call, phrases: Iterable[str]) -> None:
    """Before they are blocked. One that is blocked already, with no origin, stays public."""
    if call.event.authority is None:
        return
    origins, realm = call.state.control.block_origins, call.route.realm
    blocked = _blocked_anywhere(call)
    for phrase in phrases:
        before = origins.get(realm, phrase) or frozenset([_PUBLIC] if phrase in blocked else [])
        origins.put(realm, phrase, before | {_here(call)})


def drop_origins(call: Call, phrases: Iterable[str]) -> None:
    """Of those that are no longer blocked anywhere in the realm."""
    for phrase in set(phrases) - _blocked_anywhere(call):
        call.state.control.block_origins.drop(call.route.realm, phrase)


def known_to(call: Call, phrases: Iterable[str]) -> set[str]:
    """Those that were typed where the caller may read. Admins also get those from places that are not listed."""
    if (authority := call.event.authority) is None:
        return set(phrases)
    origins = call.state.control.block_origins.under(call.route.realm)
    readable = (authority.moderated | authority.unmoderated | {_PUBLIC, _here(call)}) - authority.unreadable
    if call.event.person.role is Role.ADMIN:  # or nobody could undo the block of a deleted channel
        places = frozenset[str]().union(*origins.values())
        readable |= {place for place in places if place.partition("/")[0] not in authority.unreadable}
    return {phrase for phrase in phrases if not readable.isdisjoint(origins.get(phrase, {_PUBLIC}))}


def _blocked_anywhere(call: Call) -> set[str]:
    control, realm = call.state.control, call.route.realm
    local = (phrase for each in control.channels.under(realm).values() for phrase, on in each.blocks.items() if on)
    return {*control.blocks.under(realm), *local}


def _here(call: Call) -> str:
    room = call.route.room
    if room.private:
        return f"{top(room)}/{room.channel}"
    return top(room) if room.audience else _PUBLIC
