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
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.output import note
from bot.config.errors import likely
from bot.config.load import Config, data_folder, load_config, load_environment
from brain.message import Message, MynahError
from brain.request import Tally
from brain.storage.folder import BusyError, brain_names, check_name

if TYPE_CHECKING:
    from bot.admin.protocol import Administration
    from bot.runtime.signals import Wait
    from brain.brain import Brain

Learn = Callable[[Iterable[Message]], Awaitable[Tally]]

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
        self, *, write: bool = False, new: bool = False, language: str | None = None
    ) -> Iterator[tuple["Brain", "Wait"]]:
        """Open the brain in this process. Reading works beside a running bot. Pass `new` if it need not exist yet."""
        from bot.runtime.signals import event_loop
        from brain.brain import Brain

        self._check(new)
        if write and not self.exists:
            language = language or self.config.language
        with event_loop() as wait:
            try:
                brain = wait(Brain.open(self.data, self.name, write=write, language=language))
            except BusyError:
                raise MynahError(
                    f"The brain `{self.name}` is in use by a running bot or another mynah command. Stop that first."
                ) from None
            try:
                if write:
                    from bot.privacy.shell import finish_erasures

                    wait(finish_erasures(self.data, brain, note))
                yield brain, wait
            finally:
                wait(brain.close())

    @contextmanager
    def administer(
        self, *, new: bool = False, language: str | None = None
    ) -> Iterator[tuple["Administration", "Wait"]]:
        """The way to change the brain: through the bot if one is running, and otherwise in this process."""
        from bot.admin.remote import RemoteBot
        from bot.admin.staging import clear_abandoned
        from bot.runtime.signals import event_loop

        clear_abandoned(self.data)
        with event_loop() as wait:
            if bot := wait(RemoteBot.find(self.data)):
                self._check(new)
                yield bot, wait
                return
        from bot.admin.operations import Operations

        with self.open(write=True, new=new, language=language) as (brain, wait):
            yield Operations.on(self.data, brain, note), wait
            if new:
                wait(brain.index_all())

    @contextmanager
    def learner(self, *, dry_run: bool, language: str | None) -> Iterator[tuple[Learn, "Wait"]]:
        """The way to learn one file's worth of messages, or to count what would become of them."""
        if dry_run:
            from bot.admin.operations import rehearse

            with self.open(new=True, language=language) as (brain, wait):
                yield functools.partial(rehearse, self.data, brain), wait
        else:
            with self.administer(new=True, language=language) as (admin, wait):
                yield functools.partial(admin.learn, self.name, language), wait

    async def blocked(self) -> tuple[str, ...]:
        """The words that moderators blocked in this brain, so that they hold in the shell too."""
        from bot.admin.operations import opened_control

        async with opened_control(self.data, write=False) as control:
            return await control.blocked(self.name)

    def missing(self) -> MynahError:
        guess = likely(self.name, brain_names(self.data))
        remedy = f"Did you mean `{guess}`?" if guess else "`mynah brains` lists those that exist."
        return MynahError(f"There is no brain called `{self.name}` in {self.data}. {remedy}")

    def _check(self, new: bool) -> None:
        check_name(self.name)
        if not new and self.name != DEFAULT_BRAIN and not self.exists:
            raise self.missing()


def find_data(config_path: Path | None, *, configured: bool = True) -> Path:
    """The data folder. With MYNAH_DATA it is found even while the configuration is half edited."""
    environ = load_environment(config_path, os.environ)
    if environ.get("MYNAH_DATA") or not configured:
        return data_folder(Config(), environ)
    return data_folder(load_config(config_path, environ, platforms=False), environ)


def brain_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command --brain and --config, which reach it as its `target` parameter."""

    @click.option("--brain", default=DEFAULT_BRAIN, metavar="NAME", help="Which brain; `mynah brains` lists them.")
    @config_option
    @functools.wraps(command)
    def with_target(brain: str, config_path: Path | None, **options: object) -> None:
        command(target=Target.find(brain, config_path), **options)

    return with_target
