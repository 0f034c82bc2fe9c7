"""One connection's protocol, from the first line to the last. Lines and times go in, lines come out. No I/O."""

import random
from collections.abc import Callable

from cachetools import FIFOCache

from adapters.irc.channel_list import ChannelList
from adapters.irc.joins import Joins
from adapters.irc.line import Dropped, Line, Refused
from adapters.irc.login import Login, Passwords
from adapters.irc.nick import Nick
from adapters.irc.nickserv import NickServ
from adapters.irc.outbox import Outbox
from adapters.irc.pace import IRCU, Pace
from adapters.irc.replay import Replay
from adapters.irc.roster import WHOX_FIELDS, Roster, User
from adapters.irc.settings import IrcSettings
from adapters.irc.text import plain

LOGIN_PATIENCE = 60.0
PING_AFTER = 60.0
PING_PATIENCE = 60.0
RETRY_EVERY = 120.0
"""Seconds between tries at the wanted nick, and at channels that turned the bot away."""


class Session:
    """The protocol state of one connection."""

    def __init__(
        self,
        settings: IrcSettings,
        passwords: Passwords,
        channels: ChannelList,
        rng: random.Random,
        now: float,
        *,
        nick_enforced: bool = False,
    ) -> None:
        self.settings, self.channels = settings, channels
        self.login = Login(settings, passwords, rng)
        self.roster = Roster(settings.nick)
        self.nick = Nick(settings, self.roster, enforced=nick_enforced)
        self._pace = Pace(settings.lines_per_second)
        self.outbox = Outbox(self._pace, self._who)
        self.joins = Joins(channels, passwords.keys, self.roster, self.outbox)
        self.ready = False
        """The server has welcomed the bot, and it is logged in if it has an account."""
        self._password = passwords.account
        self._nickserv: NickServ | None = None
        self._replay = Replay(self.roster)
        self._urgent: list[str] = []
        self._pinged = False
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

    def reconfigure(self, settings: IrcSettings, passwords: Passwords) -> None:
        """Take settings that need no new connection, and the channel list as it is now."""
        self.settings, self.joins.keys, self._pace.rate = settings, passwords.keys, settings.lines_per_second
        if self.ready:
            self.joins.update()

    def receive(self, line: Line, now: float, time: float) -> User | None:
        """Take in a line, given a steady clock and the wall clock. Return the sender of live talk or an INVITE."""
        self._heard, self._pinged = now, False
        if self._replay.is_history(line):
            return None
        if line.command != "privmsg":
            self._follow(line, now, time)
        if line.command in ("privmsg", "invite") and self.ready and line.address and len(line.params) == 2:
            return self._sender(line, now)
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
        if self._nickserv:
            self._urgent += self._nickserv.due(now)
        if self.ready and now > self._retried + RETRY_EVERY:
            self._retried = now
            self._regain_nick()
            self.joins.update()
        urgent, self._urgent = self._urgent, []
        if not self.ready:
            return urgent
        for line in urgent:
            self._pace.charge(line)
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

    def _follow(self, line: Line, now: float, time: float) -> None:
        self._urgent += self.login.receive(line)
        self._urgent += self._replay.receive(line, time)
        nick_is_free = self.nick.receive(line)
        self._follow_connection(line, now)
        if self._nickserv:
            self._urgent += self._nickserv.receive(line)
            if self._nickserv.logged_in or self.login.logged_in:
                self._begin()
        self.joins.receive(line)
        self._follow_who(line, now)
        self.roster.receive(line)
        if nick_is_free and self.ready:
            self._regain_nick()

    def _begin(self) -> None:
        self.ready, self._nickserv = True, None
        if letter := self.roster.features.get("BOT"):
            self._urgent.append(f"MODE {self.roster.me.nick} +{letter}")
        self.joins.update()

    def _follow_connection(self, line: Line, now: float) -> None:
        match line.command, line.params:
            case "ping", [*_, token]:
                self._urgent.append(f"PONG :{token}")
            case "pong", [*_, token]:
                self._pace.confirm(token)
            case "myinfo", [_, _, version, *_] if version.startswith("u2."):  # ircu and its forks
                self._pace.tariff = IRCU
            case "endofmotd" | "nomotd", _ if self.login.welcomed and not (self.ready or self._nickserv):
                if self.settings.account and not self.login.logged_in:
                    self._nickserv = NickServ(self.settings, self._password, self.roster, now)
                else:
                    self._begin()
            case "cap", [_, "DEL", names]:
                self.login.capabilities -= set(names.split())
            case "passwdmismatch", _:
                raise Refused("the server password is wrong or missing. Name its variable in `server_password_env`.")
            case "yourebannedcreep", [*_, reason]:
                raise Refused(f"the bot is banned from the server ({plain(reason)}). Ask the network's staff.")
            case "error", [*_, reason]:
                hint = " If it needs a password, name its variable in `server_password_env`."
                raise Dropped(f"the server closed the connection ({plain(reason)}).{hint * (not self.login.welcomed)}")

    def _follow_who(self, line: Line, now: float) -> None:
        if line.command == "join" and self.roster.fold(line.params[0]) in self.joins.wanted:
            if self.roster.find(line.nick) is self.roster.me:
                self.outbox.chore(self._who(line.params[0]))
            elif "BOT" in self.roster.features and "message-tags" not in self.login.capabilities:
                self.outbox.chore(self._who(line.nick))  # the only way to see a newcomer's bot mode
        self._described = self.roster.described(line) or self._described
        if line.command == "endofwho":
            asked, holder, self._described = self.roster.fold(line.params[1]), self._described, None
            if holder and self.roster.fold(holder.nick) != asked:
                holder = None
            self.outbox.answered(lambda nick: self.roster.fold(nick) == asked, holder, now)
            for answer in self._lookups.pop(asked, ()):
                answer(holder)

    def _regain_nick(self) -> None:
        for line in self.nick.regain():
            self.outbox.chore(line, first=True)
