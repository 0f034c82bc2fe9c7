"""The [discord] table of the configuration file."""

from msgspec import Struct

from adapters.contract import Assignment
from adapters.discord.platform import DISCORD


class DiscordSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings for Discord."""

    servers: tuple[int, ...] = ()
    brain: str | None = None
    admins: tuple[int, ...] = ()
    bridges: tuple[int, ...] = ()

    def serves(self, server: int) -> bool:
        return not self.servers or server in self.servers

    @property
    def assignments(self) -> list[Assignment]:
        return [Assignment(DISCORD, self.brain)]
