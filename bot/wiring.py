"""The one place that wires the platforms to the bot, and keeps them running."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from adapters.contract import Adapter, Listener
from adapters.discord.settings import DiscordSettings
from adapters.irc.settings import IrcSettings
from bot.app import Bot
from bot.config.load import Config, chosen_data_folder, data_folder, load_persona
from bot.runtime.signals import event_loop
from brain.message import MynahError
from brain.storage.folder import file_errors, make_private

log = logging.getLogger(__name__)

UPKEEP_SECONDS = 60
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


def run(config: Config, environ: Mapping[str, str]) -> None:
    """Serve every configured platform until a signal arrives, or until all of them have failed."""
    with suppress(KeyboardInterrupt), event_loop() as wait:
        check_platforms(config)
        data = lasting_data_folder(config, environ)
        persona = load_persona(config.characters)
        with only_bot(data):
            log.info("Data folder: %s", data)
            bot = wait(Bot.open(data, config, persona=persona))
            try:
                wait(serve_all(bot, platforms(config, environ)))
            finally:
                wait(bot.close())
    log.info("Stopped.")


def check_platforms(config: Config) -> None:
    if not config.platforms:
        raise MynahError("The configuration names no platform. Add a [discord] or [[irc]] table, or run `mynah init`.")


def lasting_data_folder(config: Config, environ: Mapping[str, str]) -> Path:
    host = next((name for variable, name in FORGETFUL_HOSTS.items() if environ.get(variable)), None)
    if host and not chosen_data_folder(config, environ):
        raise MynahError(
            f"This looks like {host}, where the disk is erased at restart, and with it all that the bot learned and "
            "every opt-out. Mount a volume, and set MYNAH_DATA to a folder on it. Heroku has no volumes."
        )
    return data_folder(config, environ)


@contextmanager
def only_bot(data: Path) -> Iterator[None]:
    """Hold the data folder against a second bot. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    make_private(data)
    lock = FileLock(data / "bot.lock", mode=0o600, blocking=False)
    with file_errors(data):
        try:
            lock.acquire()
        except Timeout:
            raise MynahError(
                f"Another bot is already running on {data}. Stop it first, or give this one its own MYNAH_DATA."
            ) from None
    try:
        yield
    finally:
        lock.release()


def platforms(config: Config, environ: Mapping[str, str]) -> list[tuple[str, Callable[[], Adapter]]]:
    """Each platform's name, and how to make its adapter. Only the libraries in use are imported."""
    found: list[tuple[str, Callable[[], Adapter]]] = []
    if config.discord is not None:
        found.append(("Discord", partial(_discord, config.discord, environ)))
    return found + [(f"IRC {network.host}", partial(_irc, network, environ)) for network in config.irc]


def diagnoses(config: Config, environ: Mapping[str, str]) -> list[tuple[str, Callable[[], Awaitable[list[str]]]]]:
    """Each platform's name, and its check for `mynah doctor`."""

    async def discord(settings: DiscordSettings) -> list[str]:
        from adapters.discord.doctor import diagnose

        return await diagnose(settings, discord_token(environ))

    async def irc(settings: IrcSettings) -> list[str]:
        from adapters.irc.doctor import diagnose

        return await diagnose(settings, environ)

    found = [] if config.discord is None else [("Discord", partial(discord, config.discord))]
    return [*found, *((f"IRC {network.host}", partial(irc, network)) for network in config.irc)]


def discord_token(environ: Mapping[str, str]) -> str:
    if token := environ.get("DISCORD_TOKEN", "").strip():
        return token
    raise MynahError("DISCORD_TOKEN is not set. Copy the token from the Developer Portal's Bot page into .env.")


def _discord(settings: DiscordSettings, environ: Mapping[str, str]) -> Adapter:
    from adapters.discord.adapter import DiscordAdapter

    return DiscordAdapter(settings, discord_token(environ))


def _irc(settings: IrcSettings, environ: Mapping[str, str]) -> Adapter:
    from adapters.irc.adapter import IrcAdapter

    return IrcAdapter(settings, environ)


async def serve_all(bot: Bot, platforms: list[tuple[str, Callable[[], Adapter]]]) -> None:
    """Serve until cancelled. A platform that cannot go on is logged and left, and the last to fail raises."""
    names = {asyncio.create_task(_keep_serving(bot, name, make)): name for name, make in platforms}
    upkeep = asyncio.create_task(_keep_tidy(bot))
    try:
        while names:
            done, _ = await asyncio.wait(names, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                name = names.pop(task)
                if error := task.exception():
                    if not names:
                        raise MynahError(f"{name}: {error}")
                    log.error("%s has stopped: %s", name, error)
    finally:
        for task in (*names, upkeep):
            task.cancel()
        await asyncio.gather(*names, upkeep, return_exceptions=True)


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


async def _keep_serving(bot: Bot, name: str, make: Callable[[], Adapter]) -> None:
    pauses = iter(RESTART_SECONDS)
    while True:
        try:
            return await serve(bot, make())
        except MynahError:
            raise
        except Exception:
            pause = next(pauses, RESTART_SECONDS[-1])
            log.exception("%s hit a bug, and starts again in %d seconds.", name, pause)
            await asyncio.sleep(pause)


async def _keep_tidy(bot: Bot) -> None:
    while True:
        try:
            await bot.upkeep()
        except Exception:
            log.exception("Upkeep failed, and will be tried again.")
        await asyncio.sleep(UPKEEP_SECONDS)
