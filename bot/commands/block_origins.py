"""Who may know of a blocked phrase. One from a restricted channel is often what somebody let slip there.

Such a block is a rule of its own, whose key names where it was typed. So no guess of a non-reader touches it.
"""

from collections.abc import Iterable

from adapters.contract import Role
from bot.commands.call import Call
from bot.state.control import ORIGIN
from bot.state.routing import top

_PUBLIC = ""
_READERS = "@"  # stands between a channel and the audience that it had


def key_for(call: Call, phrase: str) -> str:
    """Of a block that is typed here."""
    here = _here(call) if call.event.authority else _PUBLIC
    is_taken = call.state.control.block_origins.get(call.route.realm, phrase)
    return phrase + ORIGIN + here if here or is_taken else phrase


def known_to(call: Call, keys: Iterable[str]) -> dict[str, str]:
    """By key, the phrases that were typed where the caller may read."""
    older, known = call.state.control.block_origins.under(call.route.realm), {}
    for key in keys:
        phrase, marked, origin = key.partition(ORIGIN)
        if any(_may_read(call, place) for place in ([origin] if marked else older.get(key, [_PUBLIC]))):
            known[key] = phrase
    return known


def drop_origins(call: Call, keys: Iterable[str]) -> None:
    """Of the older blocks among these that no longer hold anywhere in the realm."""
    control, realm = call.state.control, call.route.realm
    local = (key for each in control.channels.under(realm).values() for key, on in each.blocks.items() if on)
    for key in set(keys).difference(control.blocks.under(realm), local):
        control.block_origins.drop(realm, key)


def _may_read(call: Call, place: str) -> bool:
    if (authority := call.event.authority) is None or place == _PUBLIC:
        return True
    place, _, audience = place.partition(_READERS)
    if call.person.role is Role.ADMIN:  # or nobody could undo the block of a deleted channel
        return place.partition("/")[0] not in authority.unreadable
    now = call.state.control.channels.get(call.route.realm, place)
    if audience and audience != (now and now.audience):  # it is in no history that a new reader could have seen
        return False
    is_there = place in {_here(call).partition(_READERS)[0], *authority.moderated, *authority.unmoderated}
    return is_there and place not in authority.unreadable


def _here(call: Call) -> str:
    room = call.route.room
    if room.private:
        return f"{top(room)}/{room.channel}"
    return top(room) + _READERS + room.audience if room.audience else _PUBLIC
