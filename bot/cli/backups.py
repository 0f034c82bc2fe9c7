"""`mynah backup`: everything in one file, and back again."""

import os
import re
import sys
import time
from pathlib import Path
from shlex import quote

import click

from bot.cli.common import config_option, connected, find_data, find_url, yes_option
from bot.cli.output import confirm, moment, note, show, size
from bot.config.load import CONFIG_FILE, DATA_DIR_LINE, config_text, load_config, load_environment, read_file
from bot.wording import counted
from brain.message import MynahError

_file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.group()
def backup() -> None:
    """Back up or restore everything that is stored."""


@backup.command()
@_file_argument
@config_option
@yes_option
def create(file: Path, config_path: Path | None, yes: bool) -> None:
    """Write the brains, snapshots, opt-outs, erasures and settings to one archive.

    The bot may be running. Secrets are left out.
    """
    from bot.admin import backup as backups

    data = _own(find_data(config_path))
    if str(file) == "-":
        raise click.UsageError("A backup is written to a file, not to standard output. Give a file's name.")
    if file.resolve().is_relative_to(data.resolve()):
        raise MynahError(f"{file} is inside the data folder, and would be lost with it. Choose another place.")
    if file.exists() and not file.is_file():
        raise MynahError(f"{file} is not an ordinary file. Choose another name.")
    with connected(data, find_url(config_path)) as (storage, wait):
        if not wait(backups.has_data(storage)):
            raise MynahError(
                f"There is nothing to back up in {storage.where}. Check MYNAH_DATA and --config, and the user."
            )
        if file.exists():
            confirm(f"{file} exists. Replace it?", yes)
        names = backups.create(storage, file.resolve(), _settings(config_path), time.time(), wait, note)
    show(f"Backed up {counted(len(names), 'brain')} to {file} ({size(file.stat().st_size)}). Keep it private.")


@backup.command()
@_file_argument
@config_option
@yes_option
def restore(file: Path, config_path: Path | None, yes: bool) -> None:
    """Bring a backup back, here or on another machine.

    Over existing data, every later opt-out and erasure is kept, and the restore can be undone. Stop the bot first.
    """
    from bot.admin import backup as backups

    if not file.is_file():
        raise MynahError(f"There is no file {file}. Check its name; a pipe will not do. Nothing was changed.")
    path = config_path or CONFIG_FILE
    unconfigured = not path.exists() and not load_environment(config_path, os.environ).get("MYNAH_CONFIG")
    data = _own(find_data(config_path, configured=not unconfigured))

    def agree(created: float) -> None:
        confirm(
            f"Replace the brains and channel settings in {storage.where} with the backup of {moment(created)}?", yes
        )

    with connected(data, find_url(config_path, configured=not unconfigured)) as (storage, wait):
        done = backups.restore(storage, file, time.time(), agree, wait, note)
        show(f"Restored {counted(len(done.brains), 'brain')} in {storage.where}, as of {moment(done.created)}.")
    if done.cleared:
        show(f"Deleted the SQLite files in {data}, as the backup held all that they did.")
    if done.emptied:
        show(f"Not in the backup, so now empty: {', '.join(done.emptied)}")
    if done.undo:
        option = f" --config {quote(str(config_path))}" if config_path else ""
        show(f"To undo: mynah backup restore {quote(str(done.undo))}{option}")
    if unconfigured and done.settings:
        try:
            _write_settings(path, done.settings)
        except OSError as error:
            note(f"Could not write {path}: {error.strerror}. The backup is a zip file, and holds a copy.")
        else:
            show(f"Wrote {path}. Secrets and certificates are not in a backup: `mynah doctor` says which it needs.")
    elif done.settings:
        show("The configuration was left as it is. The backup is a zip file, and holds its own as config.toml.")


def _own(data: Path) -> Path:
    """Root would leave locks and databases that the bot's own user cannot open."""
    if sys.platform != "win32" and os.geteuid() == 0 and data.exists() and (owner := data.stat().st_uid):
        raise MynahError(f"{data} belongs to user {owner}. Run this as that user: sudo -u '#{owner}' mynah ...")
    return data


def _settings(config_path: Path | None) -> dict[str, str]:
    from bot.admin.archive import CHARACTERS, CONFIG

    environ = load_environment(config_path, os.environ)
    try:
        characters = load_config(config_path, environ, platforms=False).characters
        if (found := config_text(config_path, environ)) is None:
            raise MynahError(f"There is no {CONFIG_FILE} here. If it is elsewhere, add --config FILE.")
        load_config(config_path, environ)  # a stray key may be a secret, or the file another program's
        return {CONFIG: found[1]} | ({CHARACTERS: read_file(Path(characters))} if characters else {})
    except MynahError as error:
        note(f"The configuration is left out of the backup. {error}")
        return {}


def _write_settings(path: Path, settings: dict[str, str]) -> None:
    """The old machine's paths mean nothing here, and its `data_dir` or database would lead away from the restore."""
    from bot.admin.archive import CHARACTERS, CONFIG

    text = DATA_DIR_LINE.sub("", settings.get(CONFIG, ""))
    text = re.sub(r"""(?m)^\s*["']?database_env["']?\s*=.*""", "", text)
    path.parent.mkdir(parents=True, exist_ok=True)
    if CHARACTERS in settings:
        text = re.sub(r"""(?m)^\s*["']?characters["']?\s*=.*""", f'characters = "{CHARACTERS}"', text)
        if not (characters := path.with_name(CHARACTERS)).exists():
            characters.write_text(settings[CHARACTERS], "utf-8")
    path.write_text(text, "utf-8")
