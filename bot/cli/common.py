"""The options that commands share, and the way from them to an open brain.

A command on a brain looks like this:

    @click.command()
    @brain_options
    @json_option
    def stats(target: Target, as_json: bool) -> None:
        with target.open() as (brain, wait):
            figures = wait(brain.stats())
"""

import functools
import os
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bot.cli.output import note
from bot.config.errors import likely
from bot.config.load import Config, data_folder, load_config, load_environment
from brain.message import MynahError
from brain.storage.folder import BusyError, brain_names, check_name

if TYPE_CHECKING:
    from bot.runtime.signals import Wait
    from bot.state.control import Control
    from brain.brain import Brain

T = TypeVar("T")

DEFAULT_BRAIN = "default"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
language_option = click.option("--language", metavar="CODE", help="The brain's language from now on, such as de.")
config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The configuration, in place of MYNAH_CONFIG or config.toml.",
)


@dataclass(frozen=True)
class Target:
    """The brain that a command was pointed at."""

    data: Path
    name: str
    config: Config

    @classmethod
    def find(cls, name: str, config_path: Path | None) -> "Target":
        environ = load_environment(config_path, os.environ)
        config = load_config(config_path, environ, platforms=False)
        return cls(data_folder(config, environ), name, config)

    @property
    def exists(self) -> bool:
        return self.name in brain_names(self.data)

    @contextmanager
    def open(
        self, *, changes: str | None = None, new: bool = False, language: str | None = None
    ) -> Iterator[tuple["Brain", "Wait"]]:
        """Open the brain for reading, which works beside a running bot.

        To write, pass `changes`: the chat command to use instead if the bot holds the brain. Pass `new` if the brain
        need not exist yet.
        """
        from bot.runtime.signals import event_loop
        from brain.brain import Brain

        check_name(self.name)
        if not new and self.name != DEFAULT_BRAIN and not self.exists:
            raise self.missing()
        if changes and not self.exists:
            language = language or self.config.language
        with event_loop() as wait:
            try:
                brain = wait(Brain.open(self.data, self.name, write=changes is not None, language=language))
            except BusyError:
                raise self.busy(changes or "") from None
            try:
                if changes:
                    from bot.privacy.shell import finish_erasures

                    wait(finish_erasures(self.data, brain, note))
                yield brain, wait
            finally:
                wait(brain.close())

    async def ask_control(self, question: Callable[["Control", str], Coroutine[Any, Any, T]]) -> T:
        """Read this brain's part of the bot's control data, so that it holds in the shell too."""
        from bot.state.control import Control

        control = await Control.open(self.data, write=False)
        try:
            return await question(control, self.name)
        finally:
            await control.close()

    async def blocked(self) -> tuple[str, ...]:
        """The words that moderators blocked in this brain."""
        return await self.ask_control(lambda control, name: control.blocked(name))

    def missing(self) -> MynahError:
        guess = likely(self.name, brain_names(self.data))
        remedy = f"Did you mean `{guess}`?" if guess else "`mynah brains` lists those that exist."
        return MynahError(f"There is no brain called `{self.name}` in {self.data}. {remedy}")

    def busy(self, chat_command: str) -> MynahError:
        on_irc = "" if chat_command == "import" else f", !mynah {chat_command} on IRC"  # IRC has no attachments
        return MynahError(
            f"The brain `{self.name}` is in use by a running bot or another mynah command. "
            f"Stop that first, or do this in chat: /mynah {chat_command} on Discord{on_irc}."
        )


def brain_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --brain and --config, which reach it as its `target` parameter."""

    @click.option("--brain", default=DEFAULT_BRAIN, metavar="NAME", help="Which brain; `mynah brains` lists them.")
    @config_option
    @functools.wraps(command)
    def with_target(brain: str, config_path: Path | None, **options: object) -> None:
        command(target=Target.find(brain, config_path), **options)

    return with_target
