"""An [[irc]] table of the configuration file."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from adapters.contract import Assignment
from adapters.irc.platform import IRC

CHANNEL = re.compile(r"[#&+!][^\x00-\x20,]{0,63}")


class IrcSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings for one IRC network."""

    host: str
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    tls: bool = True
    ca_file: str | None = None
    nick: str = "mynah"
    channels: tuple[str, ...] = ()
    brain: str | None = None
    account: str | None = None
    password_env: str | None = None
    server_password_env: str | None = None
    channel_keys_env: dict[str, str] = {}
    admins: tuple[str, ...] = ()
    bridges: tuple[str, ...] = ()
    lines_per_second: Annotated[float, Meta(gt=0, le=1000)] = 1.0
    cert_file: str | None = None
    key_file: str | None = None
    nickserv: str | None = None

    @property
    def nickserv_nick(self) -> str:
        return (self.nickserv or "NickServ").partition("!")[0]

    @property
    def admin_accounts(self) -> list[str]:
        return [entry for entry in self.admins if "!" not in entry]

    @property
    def assignments(self) -> list[Assignment]:
        return [Assignment(IRC, self.brain, self.host, channel) for channel in self.channels]

    def __post_init__(self) -> None:
        # Names go into protocol lines as they are, so none may hold a space or a control character.
        if not re.fullmatch(r"[\w.-]+|[0-9a-fA-F]*(:[0-9a-fA-F.]*){2,7}", self.host):
            raise ValueError('`host` is the name alone, such as "irc.example.org"; the port goes in `port`')
        if not re.fullmatch(r"(?![\d-])[\w\[\]\\`^{|}-]{1,32}", self.nick):
            raise ValueError("`nick` takes up to 32 letters, digits and `_-[]{}|^`, and starts with no digit or dash")
        for number, channel in enumerate(self.channels, 1):
            if not CHANNEL.fullmatch(channel):
                raise ValueError(
                    f'entry {number} of `channels` is not one channel name, such as "#lab"; '
                    "keys go in `channel_keys_env`"
                )
        if self.account and not (self.password_env or self.cert_file):
            raise ValueError(
                "`account` needs `password_env`, the name of the variable that holds its password, or `cert_file`"
            )
        if self.key_file and not self.cert_file:
            raise ValueError("`key_file` needs `cert_file`: the certificate that the key belongs to")
        if self.cert_file and not self.tls:
            raise ValueError("`cert_file` needs `tls = true`")
        if self.nickserv and not re.fullmatch(r"[^\x00-\x20!@*?,]+![^\s!@]+@[^\s!@*?]+", self.nickserv):
            raise ValueError('`nickserv` is a full mask, such as "NickServ!services@services.example.org"')
        for entry in self.admins + self.bridges:
            # A wildcard in the host would make `ana!*@*`, a bare nick in disguise, an admin.
            if not re.fullmatch(r"[^\s!@*?]+|[^\s!@]+![^\s!@]+@[^\s!@*?]+", entry):
                raise ValueError(
                    f'{entry!r} is neither an account nor a full mask, such as "ana!ana@host"; '
                    "only a mask's nick and user may hold a `*`"
                )
