"""IRC. Only `link` touches a socket: the protocol lives in `session` and its parts, which take and give lines."""

from adapters.irc.adapter import IrcAdapter
from adapters.irc.doctor import diagnose
from adapters.irc.names import fold

__all__ = ["IrcAdapter", "diagnose", "fold"]
