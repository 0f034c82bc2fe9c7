"""Tell history that a server or bouncer replays from live talk. No I/O."""

from adapters.irc.line import Line
from adapters.irc.roster import Roster

_LIVE_BATCHES = ("netsplit", "netjoin")


class Replay:
    """Recognises replayed history, so that it is not taken for live talk."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._live_batches: set[str] = set()
        self._connected: float | None = None
        self._joined: dict[str, float] = {}
        self._replaying: set[str] = set()

    def receive(self, line: Line, time: float) -> list[str]:
        """Follow a live line, given the time by our own clock, and return what to send."""
        match line.command, line.params:
            case "welcome", _:
                # The server's own stamps are compared with each other, so that a wrong clock here does no harm.
                self._connected = line.stamp or time
            case "join", [name, *_] if line.stamp and self._roster.find(line.nick) is self._roster.me:
                self._joined[self._roster.fold(name)] = line.stamp
            case "batch", [reference, kind, *_] if kind in _LIVE_BATCHES:
                self._live_batches.add(reference[1:])
            case "batch", [reference]:
                self._live_batches.discard(reference[1:])
            case "notice", [name, text] if not line.address and text.startswith("Replaying up to"):
                # InspIRCd without batches or stamps. It writes all history at once, so the PONG comes after it.
                self._replaying.add(self._roster.fold(name))
                return [f"PING :{self._roster.fold(name)}"]
            case "pong", [*_, token]:
                self._replaying.discard(token)
        return []

    def is_history(self, line: Line) -> bool:
        if "batch" in line.tags and line.tags["batch"] not in self._live_batches:
            return True
        if line.command not in ("privmsg", "invite") or not line.params:
            return False
        target, stamp = self._roster.fold(line.params[0]), line.stamp
        since = max(self._connected or 0, self._joined.get(target, 0))
        return target in self._replaying or (stamp is not None and stamp < since)
