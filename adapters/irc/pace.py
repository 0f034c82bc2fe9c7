"""How fast lines may go to the server, by their number and by their bytes. No I/O."""

from dataclasses import dataclass

UNCONFIRMED = 450
"""Bytes that the server may not have read yet, past which sending waits. With one more full line, a PING and a PONG,
that stays under the 1,024 at which ircu drops a client."""
_PONG_PATIENCE = 30.0


@dataclass(frozen=True)
class Tariff:
    """How a server counts what it is sent. At the usual rate, one unit of allowance comes back each second."""

    burst: int
    per_line: int
    bytes_per_unit: int

    def cost(self, size: int) -> int:
        return self.per_line + size // self.bytes_per_unit


BY_LINE = Tariff(burst=5, per_line=1, bytes_per_unit=1024)
IRCU = Tariff(burst=10, per_line=2, bytes_per_unit=120)


class Pace:
    """A token bucket, and a window on the bytes in flight.

    The bucket keeps the server from holding lines back. The window is for a server that holds them back anyway:
    it answers a PING only once it has read all before it, so its queue cannot grow until it drops the bot.
    """

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.tariff = BY_LINE
        self._owed = self._counted = 0.0
        self._sent = self._confirmed = 0
        self._pinged: float | None = None

    @property
    def backed_up(self) -> bool:
        return self._sent - self._confirmed > UNCONFIRMED

    def allows(self, now: float, *, sparing: bool) -> bool:
        """Whether a line may go. If `sparing`, only if a reply could still follow it and its PING at once."""
        self._owed = max(0.0, self._owed - (now - self._counted) * self.rate)
        self._counted = now
        needed = 1 + sparing * (self.tariff.cost(400) + self.tariff.per_line)
        return max(self.tariff.burst, self.rate) - self._owed >= needed

    def charge(self, line: str) -> None:
        size = len(line.encode(errors="replace")) + 2
        self._owed += self.tariff.cost(size)
        self._sent += size

    def probe(self, now: float) -> list[str]:
        """The PING that asks how far the server has read, if one is due."""
        if not self.backed_up or (self._pinged is not None and now < self._pinged + _PONG_PATIENCE):
            return []
        self._pinged = now
        ping = f"PING :{self._sent}"
        self.charge(ping)
        return [ping]

    def confirm(self, token: str) -> None:
        """Take in a PONG."""
        if token.isdecimal():
            self._confirmed, self._pinged = int(token), None
