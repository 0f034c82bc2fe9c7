"""The one place that wires the platforms to the bot, and keeps each of them running."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from adapters.contract import Adapter, Health, Listener
from adapters.discord.settings import DiscordSettings
from adapters.irc.settings import IrcSettings
from adapters.shards import Shards
from bot.app import Bot
from bot.config.load import Config, chosen_data_folder, data_folder, database_url
from bot.runtime.claims import Claim, Claims
from bot.state.brain_names import is_server_brain
from bot.state.control import Control
from brain.message import MynahError

log = logging.getLogger(__name__)

GOODBYE_SECONDS = 1.0
"""How long a platform may take to close. The rest of the grace period is for flushing the brains."""
RESTART_SECONDS = (5, 30, 120, 600)
"""Pauses after an adapter crashes. The last repeats, and keeps under Discord's 1,000 logins a day."""

# Hosts that erase the disk at each restart or deploy, by a variable that they set. Our Dockerfile sets the last.
FORGETFUL_HOSTS = {
    "DYNO": "Heroku or Dokku",
    "RAILWAY_PROJECT_ID": "Railway",
    "FLY_APP_NAME": "Fly",
    "RENDER": "Render",
    "KOYEB_APP_NAME": "Koyeb",
    "K_SERVICE": "Cloud Run",
    "MYNAH_CONTAINER": "a container",
}


class Networked(Adapter, Protocol):
    """An adapter that `mynah run` keeps connected."""

    def health(self) -> Health: ...

    def fits(self, settings: Any, secrets: Mapping[str, str]) -> bool:
        """Whether these settings can do without a new connection."""

    def reconfigure(self, settings: Any, secrets: Mapping[str, str]) -> None:
        """Apply settings that fit on the open connection."""


@dataclass(frozen=True)
class Plan:
    """One configured platform, and all that can be done with its settings. Its library is imported on demand."""

    name: str
    """Stays the same from one configuration to the next."""
    settings: object
    environ: Mapping[str, str]
    check: Callable[[], object]
    """Raises MynahError for what is wrong without even connecting, such as a missing secret."""
    make: Callable[[Bot, Claims], Networked]
    diagnose: Callable[[Control], Awaitable[list[str]]]
    """Connects, and returns the problems for `mynah doctor`."""


def check_platforms(config: Config) -> None:
    if not config.platforms:
        raise MynahError("The configuration names no platform. Add a [discord] or [[irc]] table, or run `mynah init`.")


def lasting_data_folder(config: Config, environ: Mapping[str, str]) -> Path:
    host = next((name for variable, name in FORGETFUL_HOSTS.items() if environ.get(variable)), None)
    if host and not chosen_data_folder(config, environ) and not database_url(config, environ):
        raise MynahError(
            f"This looks like {host}, where the disk is erased at restart, and with it all that the bot learned and "
            "every opt-out. Mount a volume, and set MYNAH_DATA to a folder on it. Or use PostgreSQL: set "
            'MYNAH_DATABASE_URL, or on Heroku add database_env = "DATABASE_URL" to the configuration.'
        )
    return data_folder(config, environ)


def claim_of(config: Config, shards: Shards | None) -> Claim:
    """What a process with this configuration keeps from all others on its database."""
    brains = sorted({table.brain for table in config.platforms if table.brain})
    connections = sorted({f"IRC {network.host.lower()}" for network in config.irc})
    count = 0 if any(map(is_server_brain, brains)) else None  # a server's brain is free only while Discord is unserved
    if config.discord is not None:
        shards = shards or Shards()
        connections, count = [f"shard {each}/{shards.count}" for each in shards.ids] + connections, shards.count
    return Claim(tuple(connections), tuple(f"the brain `{name}`" for name in brains), count)


def plans(config: Config, environ: Mapping[str, str], shards: Shards | None = None) -> list[Plan]:
    found = [] if config.discord is None else [_discord(config.discord, environ, shards)]
    tables: Counter[str] = Counter()
    for network in config.irc:
        tables[network.host.lower()] += 1
        found.append(_irc(network, environ, tables[network.host.lower()]))
    return found


def discord_token(environ: Mapping[str, str]) -> str:
    if token := environ.get("DISCORD_TOKEN", "").strip():
        return token
    raise MynahError("DISCORD_TOKEN is not set. Copy the token from the Developer Portal's Bot page into .env.")


def _discord(settings: DiscordSettings, environ: Mapping[str, str], shards: Shards | None) -> Plan:
    def check() -> None:
        discord_token(environ)
        import_module("adapters.discord.adapter")  # here, in a thread, so that the other platforms do not wait for it

    def make(bot: Bot, _: Claims) -> Networked:
        from adapters.discord.adapter import DiscordAdapter

        return DiscordAdapter(settings, discord_token(environ), shards, bot.identify_gate)

    async def diagnose(control: Control) -> list[str]:
        from adapters.discord.doctor import diagnose

        return await diagnose(settings, discord_token(environ))

    return Plan("Discord", settings, environ, check, make, diagnose)


def _irc(settings: IrcSettings, environ: Mapping[str, str], number: int) -> Plan:
    """`number` counts the tables that name this host, which share neither a connection nor their joins and kicks."""
    network = settings.host.lower() + (f" ({number})" if number > 1 else "")

    def check() -> None:
        from adapters.irc.adapter import check

        check(settings, environ)

    def make(bot: Bot, claims: Claims) -> Networked:
        from adapters.irc.adapter import IrcAdapter

        return IrcAdapter(settings, environ, memberships=bot.memberships(network), cut_off=lambda: claims.lapsed)

    async def diagnose(control: Control) -> list[str]:
        from adapters.irc.doctor import diagnose

        return await diagnose(settings, environ, control.memberships.under(network))

    return Plan(f"IRC {network}", settings, environ, check, make, diagnose)


async def serve(listener: Listener, adapter: Adapter) -> None:
    """Run one adapter. If cancelled, let it say goodbye and hand over what it has heard."""
    running = asyncio.create_task(adapter.run(listener))
    try:
        await asyncio.wait([running])
    finally:
        closing = asyncio.create_task(adapter.close())
        await asyncio.wait([running, closing], timeout=GOODBYE_SECONDS)
        running.cancel()
        closing.cancel()
        await asyncio.gather(running, closing, return_exceptions=True)
    running.result()


class Connection:
    """Keeps one platform served, and starts its adapter again after a crash. A MynahError stops it for good."""

    def __init__(self, bot: Bot, claims: Claims, plan: Plan) -> None:
        self.plan = plan
        self.failure: str | None = None
        """Why it has stopped for good."""
        self._adapter: Networked | None = None
        self.task = asyncio.create_task(self._keep_serving(bot, claims))

    def health(self) -> Health:
        if self.failure:
            return Health(False, problems=(self.failure,), last_error=self.failure)
        return self._adapter.health() if self._adapter else Health(False)

    def fits(self, plan: Plan) -> bool:
        return self._adapter is not None and self._adapter.fits(plan.settings, plan.environ)

    def adopt(self, plan: Plan) -> None:
        """Go on with settings that fit."""
        self.plan = plan
        if self._adapter:
            self._adapter.reconfigure(plan.settings, plan.environ)

    async def close(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])

    async def _keep_serving(self, bot: Bot, claims: Claims) -> None:
        pauses = iter(RESTART_SECONDS)
        while True:
            try:
                self._adapter = self.plan.make(bot, claims)
                return await serve(bot, self._adapter)
            except MynahError as error:
                self.failure = str(error)
                return None
            except Exception:
                pause = next(pauses, RESTART_SECONDS[-1])
                log.exception("%s hit a bug, and starts again in %d seconds.", self.plan.name, pause)
            finally:
                self._adapter = None
            await asyncio.sleep(pause)
