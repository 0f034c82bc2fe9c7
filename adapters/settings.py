"""Each platform's table in the configuration file."""

from typing import Annotated

from msgspec import Meta, Struct


class DiscordSettings(Struct, frozen=True, forbid_unknown_fields=True):
    servers: tuple[int, ...] = ()
    brain: str | None = None
    admins: tuple[int, ...] = ()
    bridges: tuple[int, ...] = ()


class IrcSettings(Struct, frozen=True, forbid_unknown_fields=True):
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
