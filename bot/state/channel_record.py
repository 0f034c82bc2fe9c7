"""What the control data keeps about one channel."""

from msgspec import Struct

from adapters.contract import Gate
from bot.state.pauses import Pauses


class Origin(Struct, frozen=True, omit_defaults=True):
    """A brain that learned a channel's messages as they were said."""

    readers: tuple[Gate, ...] | None = None
    """Who could read the channel then. None if that is not known."""
    away: bytes = b""
    """A hash of eight bytes for each message that has moved out, by which it finds its way back."""

    @property
    def moved_out(self) -> int:
        return len(self.away) // 8


class Move(Struct, frozen=True):
    """The last time that a change of a channel's readers moved its messages, for `status`."""

    time: float
    left: int
    returned: int


class Channel(Struct, frozen=True, omit_defaults=True):
    """A channel's settings. None leaves the choice to the configuration."""

    approved: bool | None = None
    """An admin allowed learning here, so moderators may turn it off and on."""
    learn: bool | None = None
    pauses: Pauses = ()
    """When learning was turned off."""
    speak: bool | None = None
    chance: float = 0.0
    """Of an unprompted reply, from 0 to 1."""
    quiet_until: float = 0.0
    style: str | None = None
    character: str | None = None
    blocks: dict[str, bool] = {}
    ignores: dict[str, bool] = {}
    """By phrase and by author: where this channel differs from its realm."""
    audience: str = ""
    """Who could read the channel when it was last seen."""
    unsorted: tuple[str, ...] = ()
    """The brains that it has used since its messages were last all in the right one."""
    origins: dict[str, Origin] = {}
    audiences: tuple[tuple[float, str], ...] = ()
    """Since when it had each audience, oldest first. It was public before the first."""
    move: Move | None = None

    def audience_at(self, time: float | None) -> str:
        return next((each for since, each in reversed(self.audiences) if since <= (time or 0)), "")
