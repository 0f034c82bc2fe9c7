"""Routing: which brain, settings and moderators' rules apply in a room."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from adapters.contract import Assignment, Platform, Room
from bot.state.brain_names import is_server_brain, realm_name, restricted_name
from bot.state.channel_record import Channel
from bot.state.control import Control, Place, phrase_of
from bot.times import DAY
from brain.request import Filter, Selection


@dataclass(frozen=True)
class Route:
    """A room with the realm, brain and settings that apply to it at one moment."""

    room: Room
    realm: str
    home: str
    """The brain of the realm's public channels."""
    brain: str
    settings: Channel
    shared: bool
    configured: bool
    """The operator chose this room, so it needs no `listen`."""

    @property
    def brains(self) -> tuple[str, ...]:
        """Those that replies draw on: its own, and for a restricted channel also the public one."""
        return (self.brain,) if self.brain == self.home else (self.brain, self.home)

    @property
    def approved(self) -> bool:
        return self._or_default(self.settings.approved)

    @property
    def learns(self) -> bool:
        return not self.room.private and self._or_default(self.settings.learn)

    @property
    def speaks(self) -> bool:
        return self._or_default(self.settings.speak)

    def _or_default(self, choice: bool | None) -> bool:
        return self.configured if choice is None else choice


def top(room: Room) -> str:
    """The channel whose settings a room follows."""
    return room.parent or room.channel


def is_direct(room: Room) -> bool:
    """A private thread follows its channel. A direct message has no brain that it could safely answer from."""
    return room.private and not room.parent


def in_force(in_realm: Iterable[str], in_channel: Mapping[str, bool]) -> list[str]:
    """The blocked phrases or ignored authors of a channel, given where it differs from its realm."""
    return [key for key, on in {**dict.fromkeys(in_realm, True), **in_channel}.items() if on]


class Router:
    """Finds each room's realm, brain and settings, from the configuration and the control data."""

    def __init__(self, assignments: Iterable[Assignment], control: Control, console_brain: str) -> None:
        self._control = control
        self._console_brain = console_brain
        self.assign(assignments)

    def assign(self, assignments: Iterable[Assignment]) -> None:
        """Follow these from now on, in place of any before."""
        self._platform_brains: dict[str, str] = {}  # by platform: the brain that all its realms share
        self._channel_brains: dict[tuple[str, str, str], str | None] = {}
        self._users: dict[str, list[str]] = {}  # by brain: the configured channels that use it
        listed = {_key(each.platform, each.server, each.channel): each for each in assignments}
        for key, each in listed.items():
            name, server, channel = key
            if channel:
                self._channel_brains[key] = each.brain
                self._users.setdefault(each.brain or realm_name(each.platform, server, channel), []).append(channel)
            elif each.brain:
                self._platform_brains[name] = each.brain

    def route(self, room: Room) -> Route:
        """Ask again after any wait: a channel may have turned private meanwhile."""
        platform = room.platform
        if platform.terminal:
            realm, home, configured = self._console_brain, self._console_brain, True
        else:
            key = _key(platform, room.server, top(room))
            realm, configured = realm_name(platform, room.server, top(room)), key in self._channel_brains
            home = self._channel_brains.get(key) or self._platform_brains.get(platform.name) or realm
        settings = self._control.channels.get(realm, top(room)) or Channel()
        audience = settings.audience or room.audience
        brain = restricted_name(platform, room.server, audience) if audience else home
        return Route(room, realm, home, brain, settings, self.is_shared(brain), configured)

    def is_shared(self, brain: str) -> bool:
        """Whether the configuration lets more than one realm use it."""
        return brain in self._platform_brains.values() or len(self._users.get(brain, ())) + is_server_brain(brain) > 1

    def reach(self, room: Room, brain: str) -> Selection:
        """The messages in a brain that a room's moderators may see and erase."""
        if room.platform.terminal or not self.is_shared(brain):
            return Selection()
        if not room.platform.channel_realms:
            return Selection(server=room.server)
        # Imported logs name the channel and no network, so the network counts only where the name is ambiguous.
        ambiguous = self._users.get(brain, []).count(room.platform.fold(room.channel)) > 1
        return Selection(channel=room.channel, server=room.server if ambiguous else None)

    def home(self, platform: Platform, server: str) -> str:
        """The brain of a server's public channels, where a server is one realm."""
        return self._platform_brains.get(platform.name) or realm_name(platform, server)

    def configured_brains(self) -> set[str]:
        """The brains that the configuration alone says will be used."""
        return {*self._users, *self._platform_brains.values()}

    def change(self, room: Room, **changes: Any) -> None:
        route = self.route(room)
        self._control.channels.put(route.realm, top(room), replace(route.settings, **changes))

    async def blocked(self, route: Route) -> tuple[str, ...]:
        if route.room.platform.terminal:
            return await self._control.blocked(route.brain)
        own = in_force(self._control.blocks.under(route.realm), route.settings.blocks)
        shared = self._control.blocks.under(route.home) if route.home != route.realm else ()
        # A filter's level is one realm's choice, so it is not inherited.
        return tuple(dict.fromkeys(map(phrase_of, [*own, *(key for key in shared if key not in tuple(Filter))])))

    def note_place(self, room: Room, brain: str, time: float | None = None) -> bool:
        """Record that a room's messages go to this brain, so that deletions find them. True if that is news."""
        if not room.platform.edits:
            return False
        old = self._control.places.get(room.server, room.channel) or Place((), room.parent)
        new = replace(old.including(brain), day=max(old.day, int((time or 0) // DAY)))
        self._control.places.put(room.server, room.channel, new)
        return new != old

    def places(self, server: str, channel: str = "") -> dict[str, Place]:
        """Those of a channel and its threads, or else of the whole server."""
        places = self._control.places.under(server)
        return {key: place for key, place in places.items() if not channel or channel in (key, place.parent)}


def _key(platform: Platform, server: str, channel: str) -> tuple[str, str, str]:
    return platform.name, platform.fold(server), platform.fold(channel)
