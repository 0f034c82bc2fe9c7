"""The settings' secrets, and the exchange that uses them: capabilities, SASL and a nick. No I/O."""

import random
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field

from adapters.irc.casemapping import fold
from adapters.irc.line import Dropped, Line, Refused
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
    """Takes the lines that come before the welcome, and returns what to send."""

    def __init__(self, settings: IrcSettings, passwords: Passwords, rng: random.Random) -> None:
        self.capabilities: set[str] = set()
        self._settings, self._passwords, self._rng = settings, passwords, rng
        self._offered: dict[str, str] = {}
        self._authenticated = False
        self._nicks_tried = 0

    def opening(self) -> list[str]:
        """What must precede NICK and USER."""
        return ["CAP LS 302"] + [f"PASS :{self._passwords.server}"] * bool(self._passwords.server)

    def receive(self, line: Line) -> list[str]:
        match line.command, line.params:
            case "cap", [_, "LS", *more, offer]:
                self._offered.update(item.partition("=")[::2] for item in offer.split())
                return [] if more else self._request()
            case "cap", [_, "ACK", *_, names]:
                self.capabilities.update(names.split())
                return ["AUTHENTICATE PLAIN" if "sasl" in self.capabilities else "CAP END"]
            case "cap", [_, "NAK", *_]:
                self._require_login()
                return ["CAP END"]
            case "authenticate", ["+"] if "sasl" in self.capabilities and self._settings.account:
                return self._credentials()
            case "saslsuccess", _:
                self._authenticated = True
                return ["CAP END"]
            case "saslfail" | "sasltoolong" | "saslaborted" | "nicklocked", _:
                # No CAP END here: it would finish connecting, unauthenticated.
                raise Refused(
                    f"the SASL login as {self._settings.account} failed. "
                    "Check `account`, and the password in the variable that `password_env` names."
                )
            case "nicknameinuse" | "nickcollision" | "unavailresource" | "erroneusnickname", _:
                return [f"NICK {self._other_nick(line)}"]
            case "welcome", _:
                self._require_login()
        return []

    def _request(self) -> list[str]:
        # One capability that was not offered would get the whole request refused.
        wanted = [name for name in CAPABILITIES if name in self._offered]
        if self._settings.account and "PLAIN" in (self._offered.get("sasl", "-") or "PLAIN").split(","):
            wanted.append("sasl")
        else:
            self._require_login()
        return [f"CAP REQ :{' '.join(wanted)}" if wanted else "CAP END"]

    def _require_login(self) -> None:
        if self._settings.account and not self._authenticated:
            raise Dropped(
                "the server offers no SASL PLAIN login, so the bot stays out. Its services may be down; "
                "if the network has none, remove `account` and `password_env`."
            )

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
        return f"{self._settings.nick[:6]}{self._rng.randrange(100, 1000)}"  # every server takes nine characters
