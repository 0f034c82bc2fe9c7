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
import gc
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.output import note
from bot.config.errors import likely
from bot.config.load import Config, config_text, data_folder, database_url, load_config, load_environment
from brain.message import Message, MynahError
from brain.request import Tally
from brain.storage.folder import BusyError, check_name

if TYPE_CHECKING:
    from bot.admin.protocol import Administration
    from bot.runtime.signals import Wait
    from brain.brain import Brain
    from brain.lifecycle import IfBusy
    from brain.storage.backend import Storage
    from brain.threads import Worker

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


@dataclass
class Target:
    """The brain that a command was pointed at."""

    data: Path
    name: str
    config: Config
    url: str | None = field(default=None, repr=False)
    worker: "Worker | None" = None
    _connection: tuple["Storage", "Wait"] | None = None

    @classmethod
    def find(cls, name: str, config_path: Path | None) -> "Target":
        environ = load_environment(config_path, os.environ)
        config = load_config(config_path, environ, platforms=False)
        return cls(data_folder(config, environ), name, config, database_url(config, environ))

    @contextmanager
    def connected(self) -> Iterator[tuple["Storage", "Wait"]]:
        """An inner block shares the outer one's connections."""
        if self._connection:
            yield self._connection
            return
        with connected(self.data, self.url) as self._connection:
            try:
                yield self._connection
            finally:
                self._connection = None

    @property
    def storage(self) -> "Storage":
        """While it is connected or open."""
        assert self._connection
        return self._connection[0]

    @property
    def exists(self) -> bool:
        with self.connected() as (storage, _):
            return self.name in storage.names(self.name)

    @contextmanager
    def open(
        self,
        *,
        write: bool = False,
        new: bool = False,
        language: str | None = None,
        if_busy: "IfBusy" = "fail",
        indexed: bool = True,
    ) -> Iterator[tuple["Brain", "Wait"]]:
        """Open the brain in this process. Reading works beside a running bot. Pass `new` if it need not exist yet."""
        with importing():
            from brain.brain import Brain

        with self.connected() as (storage, wait):
            self.check(new)
            if write and not self.exists:
                language = language or self.config.language
            opening = Brain.open(
                storage, self.name, write=write, language=language, if_busy=if_busy, indexed=indexed, worker=self.worker
            )
            try:
                brain = wait(opening)
            except BusyError:
                raise BusyError(
                    f"The brain `{self.name}` is in use by a running bot or another mynah command. Stop that first."
                ) from None
            try:
                if write:
                    from bot.privacy.shell import finish_erasures

                    wait(finish_erasures(storage, brain, note))
                yield brain, wait
            finally:
                wait(brain.close())

    @contextmanager
    def administer(
        self, *, new: bool = False, language: str | None = None, erasing: bool = False
    ) -> Iterator[tuple["Administration", "Wait"]]:
        """The way to change the brain: through the bot if one is running here, and otherwise in this process.

        A bot on another machine lends the brain meanwhile. For `erasing` it keeps it, and is sent what to erase.
        """
        from bot.admin.remote import RemoteBot
        from bot.admin.staging import clear_abandoned

        clear_abandoned(self.data)
        with self.connected() as (storage, wait):
            if bot := wait(RemoteBot.find(self.data)):
                self.check(new)
                yield bot, wait
                return
            from bot.admin.operations import Operations
            from bot.privacy.shell import finish_erasures_if_free

            if searching := erasing and not storage.peers.alone:
                wait(finish_erasures_if_free(storage, self.name, note))
            with self.open(write=not searching, new=new, language=language, if_busy="borrow", indexed=False) as (
                brain,
                _,
            ):
                yield Operations.on(storage, brain, note), wait
                if new:
                    wait(brain.index_all())

    @contextmanager
    def learner(self, *, dry_run: bool, language: str | None) -> Iterator[tuple[Learn, "Wait"]]:
        """The way to learn one file's worth of messages, or to count what would become of them."""
        if dry_run:
            from bot.admin.operations import rehearse

            with self.open(new=True, language=language) as (brain, wait):
                yield functools.partial(rehearse, self.storage, brain), wait
        else:
            with self.administer(new=True, language=language) as (admin, wait):
                yield functools.partial(admin.learn, self.name, language), wait

    async def blocked(self) -> tuple[str, ...]:
        """The words that moderators blocked in this brain, so that they hold in the shell too."""
        return (await self.rules())[0]

    async def rules(self) -> tuple[tuple[str, ...], frozenset[str]]:
        """Those words, and the authors whom they ignore."""
        from bot.admin.operations import opened_control
        from bot.privacy.shell import ignored_in

        async with opened_control(self.storage, write=False) as control:
            return await control.blocked(self.name), ignored_in(control, self.name)

    def missing(self) -> MynahError:
        with self.connected() as (storage, _):
            guess = likely(self.name, storage.names())
        remedy = f"Did you mean `{guess}`?" if guess else "`mynah brains` lists those that exist."
        return MynahError(f"There is no brain called `{self.name}` in {storage.where}. {remedy}")

    def check(self, new: bool = False) -> None:
        """Raise if the name is bad, or if the brain is missing and may not be `new`."""
        check_name(self.name)
        if not new and self.name != DEFAULT_BRAIN and not self.exists:
            raise self.missing()


@contextmanager
def importing() -> Iterator[None]:
    """Around large imports. They make many objects and no garbage, and searching them takes a tenth of a start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # which puts them all in the generation that is searched least
        gc.enable()


@contextmanager
def connected(data: Path, url: str | None) -> Iterator[tuple["Storage", "Wait"]]:
    with importing():
        from bot.runtime.signals import event_loop
        from brain.storage.opening import open_storage

    with event_loop() as wait:
        storage = wait(open_storage(data, url))
        try:
            yield storage, wait
        finally:
            wait(storage.close())


def find_url(config_path: Path | None, *, configured: bool = True) -> str | None:
    """The database's URL. A configuration that cannot be read is passed over, unless it may name a database."""
    environ = load_environment(config_path, os.environ)
    try:
        config = load_config(config_path, environ, platforms=False) if configured else Config()
    except MynahError:
        found = None
        with suppress(MynahError):
            found = config_text(config_path, environ)
        if found and "database_env" in found[1]:
            raise
        config = Config()
    return database_url(config, environ)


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
