"""The settings' secrets, and the exchange that uses them: capabilities, SASL and a nick. No I/O."""

import random
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from adapters.irc.casemapping import fold
from adapters.irc.line import Line, Refused
from adapters.irc.settings import IrcSettings
from adapters.irc.text import plain
from brain.message import MynahError

CAPABILITIES = (
    "account-notify",
    "account-tag",
    "batch",
    "chghost",
    "extended-join",
    "message-tags",
    "multi-prefix",
    "server-time",
)
_SASL_CHUNK = 400
_NICK_ENDINGS = range(100, 1000)
_NICK_TRIES = 6


@dataclass(frozen=True)
class Passwords:
    """One network's secrets, read from the variables that its settings name."""

    account: str = field(repr=False)
    server: str = field(repr=False)
    keys: Mapping[str, str] = field(repr=False)
    """By channel, folded with `fold`."""

    @classmethod
    def read(cls, settings: IrcSettings, secrets: Mapping[str, str]) -> "Passwords":
        def read(setting: str, variable: str | None, forbidden: str = "") -> str:
            if variable is None:
                return ""
            value = secrets.get(variable, "").strip("\r\n")
            # The variable's name is not shown: people put the password itself there.
            where = f"the variable that `{setting}` names"
            if not value:
                raise MynahError(f'{where} is not set. Add NAME="value" to .env, and put only NAME in `{setting}`.')
            if len(value.encode(errors="replace")) > 300 or not value.isprintable() or set(value) & set(forbidden):
                raise MynahError(f"{where} is over 300 bytes or holds a character that IRC cannot carry. Retype it.")
            return value

        password = read("password_env", settings.password_env)
        # Without an account, the server's is the only password that there can be.
        server = read("server_password_env", settings.server_password_env) or ("" if settings.account else password)
        keys = {fold(name): read("channel_keys_env", key, " ,") for name, key in settings.channel_keys_env.items()}
        return cls(password, server, keys)


class Login:
    """Takes lines up to the welcome, and returns what to send. After that it only follows `logged_in`."""

    def __init__(self, settings: IrcSettings, passwords: Passwords, rng: random.Random) -> None:
        self.capabilities: set[str] = set()
        self.welcomed = self.logged_in = False
        self._settings, self._passwords, self._rng = settings, passwords, rng
        self._offered: dict[str, str] = {}
        self._mechanisms: list[str] = []
        """The SASL mechanisms left to try, the present one first."""
        self._unsupported = False
        self._nicks_tried = 0

    def opening(self) -> list[str]:
        """What must precede NICK and USER."""
        return ["CAP LS 302"] + [f"PASS :{self._passwords.server}"] * bool(self._passwords.server)

    def receive(self, line: Line) -> list[str]:
        if line.command in ("loggedin", "loggedout"):
            self.logged_in = line.command == "loggedin"
        if self.welcomed:
            return []
        match line.command, line.params:
            case "cap", [_, "LS", *more, offer]:
                self._offered.update(item.partition("=")[::2] for item in offer.split())
                return [] if more else self._request()
            case "cap", [_, "ACK", *_, names]:
                self.capabilities.update(names.split())
                return self._authenticate()
            case "cap", [_, "NAK", *_]:
                return ["CAP END"]
            case "authenticate", ["+"] if "sasl" in self.capabilities and self._mechanisms:
                return self._credentials() if self._mechanisms[0] == "PLAIN" else ["AUTHENTICATE +"]
            case "saslsuccess", _:
                self.logged_in = True
                return ["CAP END"]
            case "saslmechs", [_, offered, *_] if self._mechanisms and self._mechanisms[0] not in offered.split(","):
                self._unsupported = True
            case "saslfail" | "sasltoolong" | "saslaborted" | "nicklocked", _ if self._mechanisms:
                return self._failed()
            case "nicknameinuse" | "nickcollision" | "unavailresource" | "erroneusnickname", _:
                return [f"NICK {self._other_nick(line)}"]
            case "welcome", _:
                self.welcomed = True
        return []

    def _request(self) -> list[str]:
        # One capability that was not offered would get the whole request refused.
        wanted = [name for name in CAPABILITIES if name in self._offered]
        usable = {"EXTERNAL": self._settings.cert_file, "PLAIN": self._settings.account and self._passwords.account}
        offered = self._offered.get("sasl", "-")  # with no list, the only way to find out is to try
        self._mechanisms = [name for name in usable if usable[name] and name in (offered or name).split(",")]
        wanted += ["sasl"] * bool(self._mechanisms)
        return [f"CAP REQ :{' '.join(wanted)}" if wanted else "CAP END"]

    def _authenticate(self) -> list[str]:
        return [
            f"AUTHENTICATE {self._mechanisms[0]}" if self._mechanisms and "sasl" in self.capabilities else "CAP END"
        ]

    def _failed(self) -> list[str]:
        mechanism, unsupported, self._unsupported = self._mechanisms.pop(0), self._unsupported, False
        if self._mechanisms or unsupported or not self._settings.account:
            return self._authenticate()
        # No CAP END here: it would finish connecting, unauthenticated.
        remedy = (
            "Check `account`, and the password in the variable that `password_env` names."
            if mechanism == "PLAIN"
            else "Add the fingerprint of `cert_file` to the account with NickServ's CERT ADD, or set `password_env`."
        )
        raise Refused(f"the SASL login as {self._settings.account} failed. {remedy}")

    def _credentials(self) -> list[str]:
        encoded = b64encode(f"\0{self._settings.account}\0{self._passwords.account}".encode()).decode()
        # A chunk of full length promises another, so one that ends exactly there is followed by "+".
        starts = range(0, len(encoded) + 1, _SASL_CHUNK)
        return [f"AUTHENTICATE {encoded[start : start + _SASL_CHUNK] or '+'}" for start in starts]

    def _other_nick(self, line: Line) -> str:
        self._nicks_tried += 1
        if self._nicks_tried > _NICK_TRIES:
            raise Refused(
                f"the server takes no nick like {self._settings.nick} ({plain(line.params[-1])}). Change `nick`."
            )
        if self._nicks_tried == 1:
            return f"{self._settings.nick}_"
        return f"{self._settings.nick[:6]}{self._rng.choice(_NICK_ENDINGS)}"  # every server takes nine characters


@cache
def own_nicks(nick: str) -> frozenset[str]:
    """All that a bot with this nick may log in under, case-folded."""
    return frozenset(map(str.casefold, [nick, f"{nick}_", *(f"{nick[:6]}{n}" for n in _NICK_ENDINGS)]))
