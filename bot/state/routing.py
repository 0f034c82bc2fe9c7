"""What holds in a room: its brain, its settings and its moderators' rules."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from adapters.contract import Room
from bot.config.load import Config
from bot.state.brain_names import discord_brain, irc_brain, is_discord_brain
from bot.state.control import Channel, Control, Place
from bot.times import DAY
from brain.request import Selection


@dataclass(frozen=True)
class Seat:
    """A room as the bot sees it at one moment."""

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


class Rooms:
    def __init__(self, config: Config, control: Control, console_brain: str) -> None:
        self._control = control
        self._console_brain = console_brain
        self._discord_brain = config.discord.brain if config.discord else None
        self._irc_brains = {
            (network.host.lower(), _fold(channel)): network.brain
            for network in config.irc
            for channel in network.channels
        }
        self._irc_users: dict[str, list[str]] = {}  # brain: the channels that use it
        for (host, channel), brain in self._irc_brains.items():
            self._irc_users.setdefault(brain or irc_brain(host, channel), []).append(channel)

    def seat(self, room: Room) -> Seat:
        """Ask again after any wait: a channel may have turned private meanwhile."""
        configured = True
        if room.platform == "discord":
            realm, home, configured = discord_brain(room.server), self.discord_home(room.server), False
        elif room.platform == "irc":
            key = (room.server.lower(), _fold(room.channel))
            realm, configured = irc_brain(room.server, room.channel), key in self._irc_brains
            home = self._irc_brains.get(key) or realm
        else:
            realm = home = self._console_brain
        settings = self._control.channels.get(realm, top(room)) or Channel()
        audience = settings.audience or room.audience
        brain = discord_brain(room.server, audience) if audience else home
        return Seat(room, realm, home, brain, settings, self.is_shared(brain), configured)

    def is_shared(self, brain: str) -> bool:
        """Whether the configuration lets more than one realm use it."""
        return brain == self._discord_brain or len(self._irc_users.get(brain, ())) + is_discord_brain(brain) > 1

    def reach(self, room: Room, brain: str) -> Selection:
        """The messages in a brain that a room's moderators may see and erase."""
        if room.platform == "console" or not self.is_shared(brain):
            return Selection()
        if room.platform == "discord":
            return Selection(server=room.server)
        # Imported logs name the channel and no network, so the network counts only where the name is ambiguous.
        ambiguous = self._irc_users.get(brain, []).count(_fold(room.channel)) > 1
        return Selection(channel=room.channel, server=room.server if ambiguous else None)

    def discord_home(self, server: str) -> str:
        return self._discord_brain or discord_brain(server)

    def configured_brains(self) -> set[str]:
        """The brains that the configuration alone says will be used."""
        return set(self._irc_users) | ({self._discord_brain} if self._discord_brain else set())

    def change(self, room: Room, **changes: Any) -> None:
        seat = self.seat(room)
        self._control.channels.put(seat.realm, top(room), replace(seat.settings, **changes))

    async def blocked(self, seat: Seat) -> tuple[str, ...]:
        if seat.room.platform == "console":
            return await self._control.blocked(seat.brain)
        return tuple({**self._control.blocks.under(seat.realm), **self._control.blocks.under(seat.home)})

    def note_place(self, room: Room, brain: str, time: float | None = None) -> bool:
        """Record that a Discord room's messages go to this brain, so that deletions find them. True if that is news."""
        if room.platform != "discord":
            return False
        old = self._control.places.get(room.server, room.channel) or Place((), room.parent)
        new = replace(old.including(brain), day=max(old.day, int((time or 0) // DAY)))
        self._control.places.put(room.server, room.channel, new)
        return new != old

    def places(self, server: str, channel: str = "") -> dict[str, Place]:
        """Those of a Discord channel and its threads, or else of the whole server."""
        places = self._control.places.under(server)
        return {key: place for key, place in places.items() if not channel or channel in (key, place.parent)}


def _fold(channel: str) -> str:
    from adapters.irc import fold  # late, so that the terminal and Discord do not load the IRC library

    return fold(channel)
