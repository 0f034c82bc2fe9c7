"""Joining and leaving channels, on a platform where the bot does that itself."""

from collections.abc import Mapping
from typing import Literal, Protocol, runtime_checkable

from msgspec import Struct

from adapters.contract import Room


class Membership(Struct, frozen=True, omit_defaults=True):
    """How the bot's place in one channel differs from what the configuration says."""

    added: bool = False
    """An admin sent it there, and the configuration does not list the channel."""
    absence: Literal["", "parted", "kicked"] = ""
    """Why it stays out."""


class Memberships(Protocol):
    """Where one network's memberships last across restarts, by channel name."""

    def all(self) -> Mapping[str, Membership]: ...

    def put(self, channel: str, membership: Membership | None) -> None:
        """Takes effect at once. None removes the record."""

    async def save(self) -> None:
        """Never raises."""


@runtime_checkable
class Joiner(Protocol):
    """An adapter that can be sent to a channel. Both methods raise MynahError with the reason why not."""

    async def join(self, channel: str) -> Room:
        """Returns once the bot is in."""

    async def part(self, channel: str) -> None: ...
