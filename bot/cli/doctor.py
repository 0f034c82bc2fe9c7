"""`mynah doctor`: checks everything that `run` needs, and says what to fix."""

import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

import click

from bot.cli.common import config_option
from bot.cli.output import show
from bot.config.load import (
    DATABASE_VARIABLE,
    Config,
    chosen_shards,
    data_folder,
    database_url,
    env_path,
    load_config,
    load_environment,
    load_persona,
)
from bot.wording import counted
from brain.message import MynahError

Check = Callable[[], Awaitable[list[str]]]
"""Returns problems, each with its remedy, or raises MynahError with one."""


@click.command()
@config_option
def doctor(config_path: Path | None) -> None:
    """Check the setup, and say what to fix.

    It asks the bot if one is running. Otherwise it logs in to each platform, but says and learns nothing there.
    """
    from bot.runtime.log_setup import start_logging
    from bot.runtime.signals import event_loop

    environ = load_environment(config_path, os.environ)
    config = load_config(config_path, environ)
    start_logging("CRITICAL")
    found = 0
    with event_loop() as wait:
        for subject, check in _checks(config, config_path, environ) + wait(_platform_checks(config, environ)):
            problems = wait(_problems(check))
            found += len(problems)
            show(*([f"FIX  {subject}: {problem}" for problem in problems] or [f"ok   {subject}"]))
    for network in config.irc:
        if accounts := [admin for admin in network.admins if "!" not in admin]:
            show(
                f"note IRC {network.host}: a name in `admins` ({', '.join(accounts)}) means a services account, not a "
                "nick, and counts only while logged in. Without services, give a full mask such as ana!ana@host."
            )
    if found:
        raise MynahError(f"{counted(found, 'problem')} to fix, each marked FIX. Then run `mynah doctor` again.")


def _checks(config: Config, config_path: Path | None, environ: Mapping[str, str]) -> list[tuple[str, Check]]:
    data = data_folder(config, environ)
    return [
        ("Configuration", partial(_configuration, config, environ, env_path(config_path))),
        (f"Data folder {data}", partial(_data_folder, config, environ)),
        ("Database", partial(_database, config, environ))
        if _has_database(config, environ)
        else ("Brains", partial(_brains, data)),
    ]


async def _platform_checks(config: Config, environ: Mapping[str, str]) -> list[tuple[str, Check]]:
    """A second login would show what a newcomer is allowed, and not what has happened to the bot."""
    from bot.admin.remote import RemoteBot
    from bot.runtime.claims import is_claimed
    from bot.state.control import Control
    from bot.wiring import Plan, plans
    from brain.storage.opening import open_storage

    data = data_folder(config, environ)

    async def log_in(plan: Plan) -> list[str]:
        try:
            async with await open_storage(data, database_url(config, environ)) as storage:
                control = await Control.open(storage, write=False)
                await control.close()
                if await is_claimed(storage.peers, plan.name.partition(" (")[0]):
                    return []  # a bot on another machine is logged in
        except MynahError:  # the check of the brains or the database reports it
            control = await Control.unsaved()
            await control.close()
        return await plan.diagnose(control)

    async def known(*problems: str) -> list[str]:
        return list(problems)

    try:
        if not (bots := await RemoteBot.find_all(data)):
            return [(plan.name, partial(log_in, plan)) for plan in plans(config, environ)]
        statuses = [await bot.status() for bot in bots.values()]
    except MynahError as error:
        return [("Running bot", partial(known, str(error)))]
    checks: list[tuple[str, Check]] = []
    for status in statuses:
        stale = ["The configuration has changed since the bot read it. Run: mynah reload"] * status.stale
        subject = f"Running bot, shards {status.shards}" if status.shards else "Running bot"
        checks.append((subject, partial(known, *status.write_problems, *stale)))
        for each in status.platforms:
            problems = each.problems or ([] if each.connected else [f"Not connected. {each.last_error}".strip()])
            checks.append((each.name, partial(known, *problems)))
    return checks


async def _problems(check: Check) -> list[str]:
    try:
        return await check()
    except MynahError as error:
        return [str(error)]


async def _configuration(config: Config, environ: Mapping[str, str], env: Path) -> list[str]:
    from bot.state.partition import served_part
    from bot.wiring import check_platforms

    check_platforms(config)
    served_part(config, chosen_shards(None, environ), shared=_has_database(config, environ))
    load_persona(config.characters)
    # On Windows the mode bits say nothing of who may read a file.
    if os.name == "posix" and env.is_file() and env.stat().st_mode & 0o004:
        return [f"Every user of this machine can read the secrets in {env}. Run: chmod 600 {env}"]
    return []


async def _data_folder(config: Config, environ: Mapping[str, str]) -> list[str]:
    from bot.admin.health import write_trouble
    from bot.wiring import lasting_data_folder

    data = lasting_data_folder(config, environ)
    nearest = next(folder for folder in (data, *data.parents) if os.path.lexists(folder))
    return list(filter(None, [write_trouble(data, nearest)]))


def _has_database(config: Config, environ: Mapping[str, str]) -> bool:
    return bool(config.database_env or environ.get(DATABASE_VARIABLE))


async def _database(config: Config, environ: Mapping[str, str]) -> list[str]:
    """Logs in, and creates or upgrades the tables as a start would. No brain is loaded."""
    from bot.admin import leftovers
    from bot.state.control import Control
    from brain.storage.opening import open_storage

    async with await open_storage(data_folder(config, environ), database_url(config, environ)) as storage:
        await (await Control.open(storage, write=False)).close()
        await storage.check()
        return list(filter(None, [leftovers.warning(storage)]))


async def _brains(data: Path) -> list[str]:
    from bot.state.control import Control
    from brain.brain import Brain
    from brain.storage.folder import brain_names

    async def opens(name: str) -> list[str]:
        await (await Brain.open(data, name, write=False)).close()
        return []

    await (await Control.open(data, write=False)).close()
    return [problem for name in brain_names(data) for problem in await _problems(partial(opens, name))]
