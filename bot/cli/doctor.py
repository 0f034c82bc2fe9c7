"""`mynah doctor`: checks everything that `run` needs, and says what to fix."""

import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path

import click

from bot.cli.common import config_option
from bot.cli.output import show
from bot.config.load import Config, data_folder, env_path, load_config, load_environment, load_persona
from bot.wording import counted
from brain.message import MynahError
from brain.storage.folder import brain_names, file_errors

Check = Callable[[], Awaitable[list[str]]]
"""Returns problems, each with its remedy, or raises MynahError with one."""


@click.command()
@config_option
def doctor(config_path: Path | None) -> None:
    """Check the setup, and say what to fix.

    It logs in to each platform, but says nothing and learns nothing there.
    """
    from bot.runtime.log_setup import start_logging
    from bot.runtime.signals import event_loop

    environ = load_environment(config_path, os.environ)
    config = load_config(config_path, environ)
    start_logging("CRITICAL")
    found = 0
    with event_loop() as wait:
        for subject, check in _checks(config, config_path, environ):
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
    from bot.wiring import diagnoses

    data = data_folder(config, environ)
    checks: list[tuple[str, Check]] = [
        ("Configuration", partial(_configuration, config, env_path(config_path))),
        (f"Data folder {data}", partial(_data_folder, config, environ)),
        ("Brains", partial(_brains, data)),
    ]
    return checks + diagnoses(config, environ)


async def _problems(check: Check) -> list[str]:
    try:
        return await check()
    except MynahError as error:
        return [str(error)]


async def _configuration(config: Config, env: Path) -> list[str]:
    from bot.wiring import check_platforms

    check_platforms(config)
    load_persona(config.characters)
    # On Windows the mode bits say nothing of who may read a file.
    if os.name == "posix" and env.is_file() and env.stat().st_mode & 0o004:
        return [f"Every user of this machine can read the secrets in {env}. Run: chmod 600 {env}"]
    return []


async def _data_folder(config: Config, environ: Mapping[str, str]) -> list[str]:
    from tempfile import TemporaryFile

    from bot.wiring import lasting_data_folder

    data = lasting_data_folder(config, environ)
    nearest = next(folder for folder in (data, *data.parents) if os.path.lexists(folder))
    # Only a real write finds a read-only mount or a full disk.
    with file_errors(data), TemporaryFile(dir=nearest, buffering=0) as file:
        file.write(bytes(4096))
    return []


async def _brains(data: Path) -> list[str]:
    from bot.state.control import Control
    from brain.brain import Brain

    async def opens(name: str) -> list[str]:
        await (await Brain.open(data, name, write=False)).close()
        return []

    await (await Control.open(data, write=False)).close()
    return [problem for name in brain_names(data) for problem in await _problems(partial(opens, name))]
