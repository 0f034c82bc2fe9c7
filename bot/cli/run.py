"""Running the bot on its platforms."""

import os
from pathlib import Path

import click

from bot.cli.common import config_option
from bot.config.load import load_config, load_environment, secrets_in_use


@click.command()
@config_option
@click.option("--verbose", "-v", is_flag=True, help="Log more detail. Still no message text or secrets.")
def run(config_path: Path | None, verbose: bool) -> None:
    """Connect to every configured platform."""
    environ = load_environment(config_path, os.environ)
    config = load_config(config_path, environ)

    from bot import wiring
    from bot.runtime.log_setup import start_logging

    start_logging("DEBUG" if verbose else "INFO", secrets_in_use(config, environ))
    wiring.run(config, environ)
