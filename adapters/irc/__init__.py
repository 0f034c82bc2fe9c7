"""IRC. Only `link` touches a socket: the protocol lives in `session` and its parts, which take and give lines."""

from adapters.irc.adapter import IrcAdapter
from adapters.irc.casemapping import fold
from adapters.irc.doctor import diagnose

__all__ = ["IrcAdapter", "diagnose", "fold"]
