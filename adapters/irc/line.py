"""What comes from the server: lines, and the ways in which a connection fails."""

from dataclasses import dataclass, field
from datetime import datetime

from brain.message import MynahError


@dataclass(frozen=True, slots=True)
class Line:
    """One parsed line from the server."""

    command: str
    """In lower case. A numeric goes by its name in the irc package, or else by its digits."""
    params: list[str]
    source: str = ""
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def nick(self) -> str:
        return self.source.partition("!")[0]

    @property
    def address(self) -> str:
        """The sender's `user@host`; empty if the sender is a server."""
        return self.source.partition("!")[2]

    @property
    def stamp(self) -> float | None:
        """When it happened by the server's clock, if the server says."""
        try:
            return datetime.fromisoformat(self.tags["time"]).timestamp()
        except (KeyError, ValueError):
            return None


class Dropped(MynahError):
    """The connection failed or ended, in a way that may pass."""


class Refused(Dropped):
    """The connection failed in a way that points at the configuration."""
