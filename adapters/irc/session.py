"""One connection's protocol, from the first line to the last. Lines and times go in, lines come out. No I/O."""

import random
from collections.abc import Callable

from cachetools import FIFOCache

from adapters.irc.casemapping import fold
from adapters.irc.line import Dropped, Line, Refused
from adapters.irc.login import Login, Passwords
from adapters.irc.outbox import Outbox
from adapters.irc.replay import Replay
from adapters.irc.roster import WHOX_FIELDS, Roster, User
from adapters.irc.settings import IrcSettings
from adapters.irc.text import packed, plain

LOGIN_PATIENCE = 60.0
PING_AFTER = 60.0
PING_PATIENCE = 60.0
RETRY_EVERY = 120.0
"""Seconds between tries at the wanted nick, and at channels that turned the bot away."""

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
    "470": f"It forwards the bot to another channel. Check its name. {_ASK}",
    "489": "It takes TLS connections only. Set `tls = true`.",
    "520": f"It is for the network's staff. {_ASK}",
}


class Session:
    """The protocol state of one connection."""

    def __init__(self, settings: IrcSettings, passwords: Passwords, rng: random.Random, kicked: set[str], now: float):
        """`kicked` holds the channels to stay out of. The session adds to it, and it outlives the session."""
        self.settings = settings
        self.login = Login(settings, passwords, rng)
        self.roster = Roster(settings.nick)
        self.outbox = Outbox(settings.lines_per_second, self._who)
        self.ready = False
        self.wanted: dict[str, str] = {}
        """The configured channels, by folded name. Known once `ready`, like the server's case mapping."""
        self.problems: dict[str, str] = {}
        """Why the bot is not in a channel, or cannot speak there, by folded name."""
        self._passwords, self._kicked = passwords, kicked
        self._replay = Replay(self.roster)
        self._urgent: list[str] = []
        self._welcomed = self._pinged = False
        self._began = self._heard = self._retried = now
        self._strangers: FIFOCache[tuple[str, str | None], User] = FIFOCache(200)
        self._described: User | None = None
        self._lookups: dict[str, list[Callable[[User | None], None]]] = {}

    @property
    def tags_accounts(self) -> bool:
        return "account-tag" in self.login.capabilities

    @property
    def has_whox(self) -> bool:
        return "WHOX" in self.roster.features

    @property
    def follows_accounts(self) -> bool:
        """Whether the server reports each login and logout, so that the roster's accounts stay true."""
        return self.tags_accounts or (self.has_whox and {"account-notify", "extended-join"} <= self.login.capabilities)

    def budget(self, target: str) -> int:
        """Bytes of text in one line, as others receive it. The bot's mask may grow unannounced, so allow a long one."""
        mask = max(len(f"{self.roster.me.nick}!{self.roster.me.address}".encode()), 32 + 1 + 11 + 1 + 64)
        return 510 - mask - len(f": PRIVMSG {target} :".encode())

    def receive(self, line: Line, now: float, time: float) -> User | None:
        """Take in a line, given a steady clock and the wall clock. If it is a live message, return who sent it."""
        self._heard, self._pinged = now, False
        if self._replay.is_history(line):
            return None
        if line.command == "privmsg":
            return self._sender(line, now) if self.ready and line.address and len(line.params) == 2 else None
        if not self._welcomed:
            self._urgent += self.login.receive(line)
        self._urgent += self._replay.receive(line, time)
        self._follow_connection(line)
        self._follow_channels(line)
        self._follow_who(line, now)
        self.roster.receive(line)
        if line.command in ("quit", "nick") and self.roster.fold(line.nick) == self.roster.fold(self.settings.nick):
            self._regain_nick(unless=line.params[-1] if line.command == "nick" else None)
        return None

    def due(self, now: float, *, caught_up: bool = True) -> list[str]:
        """The lines to send now. Raises Dropped if the server has gone silent."""
        if not self.ready and now > self._began + LOGIN_PATIENCE:
            raise Dropped("the server did not finish the login. Check `port` and `tls`, and any server password.")
        if caught_up and now > self._heard + PING_AFTER + PING_PATIENCE:
            raise Dropped("the server stopped answering.")
        if not self._pinged and now > self._heard + PING_AFTER:
            self._pinged = True
            self._urgent.append("PING :alive")
        if self.ready and now > self._retried + RETRY_EVERY:
            self._retried = now
            self._regain_nick()
            for line in self._joins():
                self.outbox.chore(line)
        urgent, self._urgent = self._urgent, []
        return urgent + self.outbox.due(now, caught_up=caught_up)

    def look_up(self, nick: str, answer: Callable[[User | None], None]) -> None:
        """Ask the server who holds a nick now."""
        self._lookups.setdefault(self.roster.fold(nick), []).append(answer)
        self.outbox.chore(self._who(nick), first=True)

    def _who(self, name: str) -> str:
        return f"WHO {name} {WHOX_FIELDS}" if self.has_whox else f"WHO {name}"

    def _sender(self, line: Line, now: float) -> User:
        user = self.roster.find(line.nick)
        if user is None:  # a stranger: remembered, so that limits per person hold for them too
            key = (line.source, line.tags.get("account"))
            user = self._strangers.setdefault(key, User(line.nick))
        user.address, user.seen = line.address, now
        if self.tags_accounts:
            user.account = line.tags.get("account") or None
        return user

    def _follow_connection(self, line: Line) -> None:
        match line.command, line.params:
            case "ping", [*_, token]:
                self._urgent.append(f"PONG :{token}")
            case "welcome", _:
                self._welcomed = True
            case "endofmotd" | "nomotd", _ if self._welcomed and not self.ready:
                self.ready = True
                self.wanted = {self.roster.fold(name): name for name in self.settings.channels}
                if letter := self.roster.features.get("BOT"):
                    self._urgent.append(f"MODE {self.roster.me.nick} +{letter}")
                self._urgent += self._joins()
            case "cap", [_, "DEL", names]:
                self.login.capabilities -= set(names.split())
            case "passwdmismatch", _:
                raise Refused("the server password is wrong or missing. Name its variable in `server_password_env`.")
            case "yourebannedcreep", [*_, reason]:
                raise Refused(f"the bot is banned from the server ({plain(reason)}). Ask the network's staff.")
            case "error", [*_, reason]:
                hint = "" if self._welcomed else " If it needs a password, name its variable in `server_password_env`."
                raise Dropped(f"the server closed the connection ({plain(reason)}).{hint}")

    def _follow_channels(self, line: Line) -> None:
        me = self.roster.me
        match line.command, line.params:
            case "join", [name, *_] if self.roster.fold(name) in self.wanted:
                if self.roster.find(line.nick) is me:
                    self.problems.pop(self.roster.fold(name), None)
                    self.outbox.chore(self._who(name))
                elif "BOT" in self.roster.features and "message-tags" not in self.login.capabilities:
                    self.outbox.chore(self._who(line.nick))  # the only way to see a newcomer's bot mode
            case "kick", [name, nick, *_] if self.roster.find(nick) is me:
                self._stay_out(name)
            case "part", [name, *_] if self.roster.find(line.nick) is me:  # it never parts, so this is a REMOVE
                self._stay_out(name)
            case "cannotsendtochan", [_, name, *_]:
                self._note(name, f"cannot speak in {name}. Ask one of its operators to give the bot a voice.")
            case command, [_, name, *_] if command in _JOIN_FAILURES:
                if self.roster.fold(name) not in self.roster.channels:
                    self._note(name, f"cannot join {name}. {_JOIN_FAILURES[command]}")

    def _follow_who(self, line: Line, now: float) -> None:
        self._described = self.roster.described(line) or self._described
        if line.command == "endofwho":
            asked, holder, self._described = self.roster.fold(line.params[1]), self._described, None
            if holder and self.roster.fold(holder.nick) != asked:
                holder = None
            self.outbox.answered(lambda nick: self.roster.fold(nick) == asked, holder, now)
            for answer in self._lookups.pop(asked, ()):
                answer(holder)

    def _note(self, name: str, problem: str) -> None:
        if self.roster.fold(name) in self.wanted:
            self.problems[self.roster.fold(name)] = problem

    def _stay_out(self, name: str) -> None:
        self._kicked.add(self.roster.fold(name))
        self.outbox.drop(self.roster.fold(name))
        self._note(name, f"was kicked from {name}, and stays out until it is restarted.")

    def _joins(self) -> list[str]:
        missing = [name for key, name in self.wanted.items() if key not in {*self.roster.channels, *self._kicked}]
        keys = self._passwords.keys
        keyed = [f"JOIN {name} {keys[fold(name)]}" for name in missing if fold(name) in keys]
        return keyed + [f"JOIN {names}" for names in packed((n for n in missing if fold(n) not in keys), 400, ",")]

    def _regain_nick(self, unless: str | None = None) -> None:
        """Ask for the configured nick. Not when the bot has just become `unless`: services took it away on purpose."""
        holder = self.roster.find(self.settings.nick)
        if holder is None and self.ready and unless != self.roster.me.nick:
            self.outbox.chore(f"NICK {self.settings.nick}", first=True)
