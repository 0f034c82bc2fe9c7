"""Get into the wanted channels and out of the others, on one connection. No I/O."""

from collections.abc import Callable, Mapping

from adapters.irc.casemapping import fold
from adapters.irc.channel_list import ChannelList
from adapters.irc.line import Line
from adapters.irc.outbox import Outbox
from adapters.irc.roster import Roster
from adapters.irc.text import packed

_ASK = "Ask one of its operators to let the bot in."
_LOG_IN = "It takes logged-in users only. Register the bot's nick, and set `account` and `password_env`."
_NO_SUCH = "The server has no such channel, and will not make it. Check `channels`."
_JOIN_FAILURES = {
    "badchannelkey": "The key is wrong or missing. Name the variable that holds it in `channel_keys_env`.",
    "bannedfromchan": f"The bot is banned. {_ASK}",
    "inviteonlychan": f"It is invite-only. {_ASK}",
    "channelisfull": f"It is full. {_ASK}",
    "toomanychannels": "The bot is in as many channels as the server allows. List fewer in `channels`.",
    "unavailresource": "It is unavailable for now. Wait a few minutes.",
    "cannotknock": "It is turning away joins for now, or takes TLS connections only.",  # 480 on today's servers
    "nochanmodes": _LOG_IN,  # 477 on today's servers
    "nosuchchannel": _NO_SUCH,
    "badchanmask": _NO_SUCH,
    "479": _NO_SUCH,
    "439": "The server limits how fast channels are joined. Wait a few minutes.",
    "470": f"It forwards the bot to another channel. Check its name. {_ASK}",
    "489": "It takes TLS connections only. Set `tls = true`.",
    "520": f"It is for the network's staff. {_ASK}",
}


class Joins:
    """Makes the channels that the bot is in match a ChannelList. Names are folded by the server's case mapping."""

    def __init__(self, channels: ChannelList, keys: Mapping[str, str], roster: Roster, outbox: Outbox) -> None:
        self.keys = keys
        self.wanted: dict[str, str] = {}
        """Each with its name as it was written. Empty until the first `update`."""
        self.problems: dict[str, str] = {}
        """Why the bot is not in a wanted channel, or cannot speak there."""
        self._channels, self._roster, self._outbox = channels, roster, outbox
        self._dropped: set[str] = set()
        """No longer wanted. Other channels are left alone, since they may be a bouncer's."""
        self._leaving: set[str] = set()
        self._watchers: dict[str, list[Callable[[str], None]]] = {}

    @property
    def joined(self) -> list[str]:
        return [name for key, name in self.wanted.items() if self.is_in(key)]

    def is_in(self, key: str) -> bool:
        return key in self.wanted and key in self._roster.channels and key not in self._leaving

    def update(self) -> None:
        """Read the list again, and ask for each channel that the bot is not in."""
        self._read_list()
        for key in self._dropped & self._roster.channels.keys():
            self._leave(key)
        self._join([name for key, name in self.wanted.items() if key not in self._roster.channels])

    def watch(self, key: str, done: Callable[[str], None]) -> None:
        """`done` is told, once, why the next try at a channel failed, or "" if the bot is in."""
        self._watchers.setdefault(key, []).append(done)

    def receive(self, line: Line) -> None:
        """Take in a line before the roster does."""
        fold, find, me = self._roster.fold, self._roster.find, self._roster.me
        match line.command, line.params:
            case "join", [name, *_] if find(line.nick) is me:
                self.problems.pop(fold(name), None)
                if fold(name) in self._dropped:
                    self._leave(fold(name))
            case "endofnames", [_, name, *_] if self.is_in(fold(name)):
                self._tell_watchers(fold(name), "")
            case "kick", [name, nick, *_] if find(nick) is me:
                self._left(fold(name))
            case "part", [name, *_] if find(line.nick) is me:
                self._left(fold(name))
            case "invite", [nick, name] if find(nick) is me and fold(name) in self.wanted:
                if fold(name) not in self._roster.channels:
                    self._join([self.wanted[fold(name)]])
            case "cannotsendtochan", [_, name, *_] if self.is_in(fold(name)):
                self.problems[fold(name)] = f"cannot speak in {name}. Ask one of its operators to give the bot a voice."
            case "mode", [name, *_] if self.is_in(fold(name)):
                self.problems.pop(fold(name), None)  # it may have its voice now; the next reply will show
            case command, [_, name, *_] if command in _JOIN_FAILURES and fold(name) in self.wanted:
                if not self.is_in(fold(name)):
                    self.problems[fold(name)] = f"cannot join {name}. {_JOIN_FAILURES[command]}"
                    self._tell_watchers(fold(name), self.problems[fold(name)])

    def _read_list(self) -> None:
        before, self.wanted = self.wanted, {self._roster.fold(name): name for name in self._channels.wanted}
        self._dropped = (self._dropped | before.keys()) - self.wanted.keys()
        for key in before.keys() - self.wanted.keys():
            self.problems.pop(key, None)
            self._outbox.drop(key)

    def _join(self, names: list[str]) -> None:
        keyed = [f"{name} {self.keys[fold(name)]}" for name in names if fold(name) in self.keys]
        for arguments in keyed + packed((name for name in names if fold(name) not in self.keys), 400, ","):
            self._outbox.chore(f"JOIN {arguments}")

    def _leave(self, key: str) -> None:
        if key not in self._leaving:
            self._leaving.add(key)
            self._outbox.chore(f"PART {key}")

    def _left(self, key: str) -> None:
        if key in self._leaving:
            self._leaving.remove(key)
            if key in self.wanted:  # wanted again while the PART was on its way
                self._join([self.wanted[key]])
        elif key in self.wanted:  # a KICK, or a PART that an operator forced with REMOVE
            self._channels.kick(self.wanted[key])
            self._read_list()

    def _tell_watchers(self, key: str, problem: str) -> None:
        for done in self._watchers.pop(key, ()):
            done(problem)
