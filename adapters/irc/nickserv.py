"""Log in through NickServ, on a network with no SASL. No I/O."""

import re
from dataclasses import dataclass

from adapters.irc.casemapping import is_listed
from adapters.irc.line import Dropped, Line, Refused
from adapters.irc.roster import Roster
from adapters.irc.settings import IrcSettings
from adapters.irc.text import plain

PATIENCE = 15.0
_ASK_EVERY = 3.0
_ROUTED_PATIENCE = 6.0
# Shortcuts for services that speak English. With any other, the server's WHOIS decides.
_ACCEPTED = re.compile(r"you are (now|successfully) (identified|recogni[sz]ed|logged in)", re.IGNORECASE)
_REJECTED = re.compile(r"invalid password|password incorrect|identify failed", re.IGNORECASE)


@dataclass
class _Whois:
    """What the server says of whoever holds NickServ's nick."""

    mask: str
    server: str = ""
    is_service: bool = False


class NickServ:
    """Takes the lines that follow the welcome, and returns what to send, until the bot is logged in.

    Anyone may hold the nick NickServ where services are down or absent, so WHOIS comes before the password.
    """

    def __init__(self, settings: IrcSettings, password: str, roster: Roster, now: float) -> None:
        self.logged_in = False
        self._settings, self._password, self._roster = settings, password, roster
        self._nick = settings.nickserv_nick
        self._holder: _Whois | None = None
        self._target = ""
        """Where the password went."""
        self._looked = self._answered = self._unroutable = False
        self._began, self._asked = now, float("-inf")

    def receive(self, line: Line) -> list[str]:
        fold, holder = self._roster.fold, self._holder
        if line.command == "notice" and self._target and holder and fold(line.source) == fold(holder.mask):
            self._read_answer(plain(line.params[-1]))
        elif line.address or len(line.params) < 2:
            pass
        elif self._roster.find(line.params[1]) is self._roster.me:
            self.logged_in |= line.command in ("whoisaccount", "307")
            if line.command == "endofwhois" and self._password and not (self.logged_in or self._looked):
                self._looked = True
                return [f"WHOIS {self._nick}"]
        elif line.command in ("nosuchnick", "nosuchserver") and "@" in self._target:
            return self._start_again()
        elif fold(line.params[1]) == fold(self._nick) and not self._target:
            return self._follow_whois(line)
        return []

    def due(self, now: float) -> list[str]:
        """Ask the server now and then whether the bot is logged in. Raises Dropped when it is too late for that."""
        if now > self._began + PATIENCE:
            if not self._password:
                raise Dropped(
                    f"the network did not log the bot in by its certificate. Add the certificate's fingerprint to "
                    f"{self._settings.account} with NickServ's CERT ADD, or set `password_env`."
                )
            raise self._failure() if self._answered else Dropped(f"{self._nick} did not answer the login.")
        if "@" in self._target and not self._answered and now > self._began + _ROUTED_PATIENCE:
            return self._start_again()
        if now < self._asked + _ASK_EVERY:
            return []
        self._asked = now
        return [f"WHOIS {self._roster.me.nick}"]

    def _start_again(self) -> list[str]:
        """The server's name may be made up, or services may ignore that form of address, or they may have just left."""
        self._holder, self._target, self._unroutable = None, "", True
        return [f"WHOIS {self._nick}"]

    def _follow_whois(self, line: Line) -> list[str]:
        holder = self._holder
        match line.command, line.params:
            case "whoisuser", [_, nick, user, host, *_]:
                self._holder = _Whois(f"{nick}!{user}@{host}")
            case "whoisserver", [_, _, server, *_] if holder:
                holder.server = server
                self._unroutable |= server == line.source  # there, some servers read NAME@server as a user name
            case "whoisoperator", [*_, title] if holder:
                # Only the network makes operators. The word tells its services from its staff.
                host = holder.mask.rpartition("@")[2]
                holder.is_service |= "service" in f"{title} {holder.server} {host}".lower()
            case "310", [*_, title] if holder:  # ngIRCd's "is an IRC service"
                holder.is_service |= "service" in title.lower()
            case "endofwhois" | "nosuchnick", _:
                return [self._identify()]
        return []

    def _identify(self) -> str:
        holder, fold, account = self._holder, self._roster.fold, self._settings.account or ""
        if holder is None:
            raise Dropped(
                f"the server offers no SASL login and has no {self._nick}, so the bot stays out. Its services may be "
                "down; if the network has none, remove `account` and `password_env`."
            )
        named = self._settings.nickserv
        if not (is_listed([fold(named)], fold(holder.mask), None) if named else holder.is_service):
            doubt = "does not fit `nickserv`" if named else "is not vouched for by the network as a service"
            raise Dropped(
                f"the server offers no SASL login, and {plain(holder.mask)} {doubt}, so the password was not sent. "
                "Services may be down. If the network's own documentation gives that mask, put it in `nickserv`."
            )
        # With its server's name, the line cannot reach someone who took the nick since the WHOIS.
        routed = re.fullmatch(r"[\w.-]+", holder.server) and not self._unroutable
        self._target = f"{self._nick}@{holder.server}" if routed else self._nick
        if self._roster.find(account) is self._roster.me and " " not in self._password:
            words = [self._password]  # the one form that all services take
        elif self._roster.features.get("NETWORK") == "OFTC":
            words = [self._password, account]
        else:
            words = [account, self._password]
        return f"PRIVMSG {self._target} :IDENTIFY {' '.join(words)}"

    def _read_answer(self, text: str) -> None:
        self._answered = True
        self.logged_in |= bool(_ACCEPTED.search(text))
        if _REJECTED.search(text):
            raise self._failure()

    def _failure(self) -> Refused:
        # Its own words are left out: they may quote the password.
        return Refused(
            f"the {self._nick} login as {self._settings.account} failed. "
            "Check `account`, and the password in the variable that `password_env` names."
        )
