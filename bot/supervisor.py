"""`mynah run`: keeps the platforms connected, applies a changed configuration, and answers the shell."""

import asyncio
import logging
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from adapters.shards import Shards
from bot.admin import leftovers
from bot.admin.endpoint import listening
from bot.admin.health import LastError, PlatformStatus, Status, write_trouble
from bot.admin.staging import clear_abandoned
from bot.app import Bot
from bot.config.load import (
    Config,
    chosen_shards,
    database_url,
    load_config,
    load_environment,
    load_persona,
    secrets_in_use,
)
from bot.runtime.bot_lock import only_bot, process_folder
from bot.runtime.claims import Claim, Claims
from bot.runtime.log_setup import LatestError, start_logging
from bot.runtime.signals import event_loop, on_hangup
from bot.state.partition import served_part
from bot.wiring import Connection, Plan, check_platforms, claim_of, lasting_data_folder, plans
from bot.wording import counted
from brain.message import MynahError
from brain.request import Persona
from brain.storage.backend import Storage
from brain.storage.opening import open_storage
from brain.storage.sql import UnavailableError

log = logging.getLogger(__name__)

UPKEEP_SECONDS = 60
TRIAL_SECONDS = 30
"""How long a reload gives a platform to connect with new settings."""
DATABASE_TRIES = 30
SWITCH_SECONDS = 0.001


@dataclass(frozen=True)
class Setup:
    """All that the operator's files and the environment say at one moment, for this process."""

    config: Config
    environ: Mapping[str, str] = field(repr=False)
    persona: Persona
    data: Path
    url: str | None = field(repr=False)
    shards: Shards | None

    @classmethod
    def read(cls, config_path: Path | None, process_environ: Mapping[str, str], option: str | None = None) -> "Setup":
        """`option` is that of --shards."""
        environ = load_environment(config_path, process_environ)
        config = load_config(config_path, environ)
        check_platforms(config)
        url, shards = database_url(config, environ), chosen_shards(option, environ)
        persona, data = load_persona(config.characters), lasting_data_folder(config, environ)
        return cls(served_part(config, shards, shared=bool(url)), environ, persona, data, url, shards)

    @property
    def plans(self) -> list[Plan]:
        return plans(self.config, self.environ, self.shards)

    @property
    def claim(self) -> Claim:
        return claim_of(self.config, self.shards)

    @property
    def folder(self) -> Path:
        return process_folder(self.data, self.shards)


def run(config_path: Path | None, environ: Mapping[str, str], log_level: str, shards: str | None = None) -> None:
    """Serve every configured platform until a signal arrives, or until all of them have failed."""
    errors, secrets = LatestError(), set[str]()
    # A reply lets go of the interpreter's lock hundreds of times, and may wait this long each time, not 5 ms.
    sys.setswitchinterval(SWITCH_SECONDS)

    def read() -> Setup:
        return Setup.read(config_path, environ, shards)

    def hide_secrets(setup: Setup) -> None:
        secrets.update(secrets_in_use(setup.config, setup.environ))
        start_logging(log_level, secrets, errors)

    with suppress(KeyboardInterrupt), event_loop() as wait, ExitStack() as opened:
        setup = read()
        hide_secrets(setup)
        storage = wait(_reach(setup))
        opened.callback(lambda: wait(storage.close()))
        if problem := leftovers.warning(storage):
            raise MynahError(problem)
        claims = Claims(storage.peers, setup.claim)
        wait(claims.take())
        taken = f"Another bot is already running on {setup.data}. Stop it first, or give this one its own MYNAH_DATA."
        opened.enter_context(only_bot(setup.folder, taken))
        log.info("Storing in PostgreSQL. Caches: %s" if setup.url else "Data folder: %s", setup.data)
        if setup.shards:
            log.info("Shards: %s.%s", setup.shards, "" if setup.shards.first else " IRC is served with shard 0.")
        clear_abandoned(setup.data)
        bot = wait(Bot.open(storage, setup.config, shards=setup.shards, persona=setup.persona))
        opened.callback(lambda: wait(bot.close()))
        wait(bot.warm_up())
        wait(Supervisor(bot, setup, read, hide_secrets, errors, claims).serve())
    log.info("Stopped.")


async def _reach(setup: Setup) -> Storage:
    """A database that starts along with the bot, or is restarting, gets a while to come up."""
    for tries in range(DATABASE_TRIES):
        try:
            return await open_storage(setup.data, setup.url)
        except UnavailableError as error:
            if not tries:
                log.warning("%s Trying again.", error)
            await asyncio.sleep(1)
    return await open_storage(setup.data, setup.url)


async def keep_tidy(bot: Bot) -> None:
    while True:
        try:
            await bot.upkeep()
        except Exception:
            log.exception("Upkeep failed, and will be tried again.")
        await asyncio.sleep(UPKEEP_SECONDS)


class Supervisor:
    """One Connection for each platform of the configuration in force."""

    def __init__(
        self,
        bot: Bot,
        setup: Setup,
        read: Callable[[], Setup],
        hide_secrets: Callable[[Setup], None],
        errors: LatestError,
        claims: Claims,
    ) -> None:
        self._claims = claims
        self._bot = bot
        self._setup = setup
        self._read = read
        self._hide_secrets = hide_secrets
        self._errors = errors
        self._started = time.time()
        self._connections: dict[str, Connection] = {}
        self._ended: asyncio.Queue[Connection] = asyncio.Queue()
        self._reloading = asyncio.Lock()
        self._hung_up = asyncio.Event()

    async def serve(self) -> None:
        """Serve until cancelled. A platform that cannot go on is logged and left, and the last to fail raises."""
        brains = self._bot.operations
        changes = (brains.learn, brains.search, brains.forget, brains.size, brains.snapshots, brains.replace)
        methods = (*changes, brains.flush, self.status, self.reload)
        chores = [asyncio.create_task(keep_tidy(self._bot)), asyncio.create_task(self._reload_on_signal())]
        # The bot stops as soon as one of these raises.
        watches = [asyncio.create_task(self._claims.keep())]
        try:
            with on_hangup(self._hung_up.set):
                await self._connect(self._setup)
                async with listening(self._setup.folder, methods):
                    watches.append(asyncio.create_task(self._watch()))
                    await asyncio.gather(*watches)
        finally:
            chores += watches
            for task in chores:
                task.cancel()
            await asyncio.gather(
                *chores, *(each.close() for each in self._connections.values()), return_exceptions=True
            )

    async def reload(self) -> list[str]:
        """Apply the configuration as it is now, and say what that did. Raises MynahError with the old one in force."""
        async with self._reloading:
            try:
                report = await self._change_to(await asyncio.to_thread(self._read))
            except MynahError as error:
                log.error("The new configuration was refused, and the old one is kept. %s", error)
                raise MynahError(f"{error} The bot keeps its old configuration.") from None
            finally:
                await self._claims.narrow(self._setup.claim)
            log.info("%s", " ".join(report))
            return report

    async def status(self) -> Status:
        bot, brains = self._bot, await self._bot.operations.brains()
        if away := bot.away:  # which is then all that ails the brains
            troubles = [f"The database is away, with a backlog of {counted(bot.queues.unwritten, 'message')}. {away}"]
        else:
            folder = await asyncio.to_thread(write_trouble, self._setup.data)
            troubles = list(filter(None, [folder, bot.trouble, *(brain.trouble for brain in brains)]))
        unwritable = tuple(dict.fromkeys(troubles))
        try:
            stale = await asyncio.to_thread(self._read) != self._setup
        except MynahError:
            stale = True
        platforms = tuple(
            PlatformStatus(name, now.connected, now.channels, now.queued, now.problems, now.last_error)
            for name, now in ((name, connection.health()) for name, connection in self._connections.items())
        )
        problems = (*(f"{each.name} is not connected." for each in platforms if not each.connected), *unwritable)
        return Status(
            healthy=not problems,
            running=True,
            problems=problems,
            write_problems=unwritable,
            stale=stale,
            shards=str(self._setup.shards) if self._setup.shards else None,
            database=self._setup.url and ("away" if away else "connected"),
            pid=os.getpid(),
            started=self._started,
            platforms=platforms,
            brains=tuple(brains),
            queues=replace(bot.queues, unsent=sum(each.queued for each in platforms)),
            last_error=LastError(*self._errors.latest) if self._errors.latest else None,
        )

    async def _watch(self) -> None:
        while True:
            ended = await self._ended.get()
            async with self._reloading:  # which may yet replace it
                if ended.failure and ended in self._connections.values():
                    if self._ended.empty() and self._is_lost(self._setup):
                        raise MynahError(f"{ended.plan.name}: {ended.failure}")
                    log.error("%s has stopped: %s", ended.plan.name, ended.failure)

    async def _reload_on_signal(self) -> None:
        while await self._hung_up.wait():
            self._hung_up.clear()
            try:
                with suppress(MynahError):  # it is in the log
                    await self.reload()
            except Exception:
                log.exception("Reloading hit a bug.")

    async def _change_to(self, new: Setup) -> list[str]:
        old, wanted = self._setup, {plan.name: plan for plan in new.plans}
        if new.data != old.data:
            raise MynahError(f"The data folder cannot change to {new.data} while the bot runs. Restart it for that.")
        if (new.url, new.shards) != (old.url, old.shards):
            raise MynahError("The database and the shards cannot change while the bot runs. Restart it for that.")
        # A platform that is down already gets another try, but staying down does not count against the rest.
        down = {name for name, each in self._connections.items() if not each.health().connected}
        for name, plan in wanted.items():
            try:
                await asyncio.to_thread(plan.check)
            except MynahError as error:
                if name not in down or str(error) != self._connections[name].failure:
                    raise MynahError(f"{name}: {error}") from None
        await self._bot.check(new.config)
        await self._claims.widen(new.claim)
        self._hide_secrets(new)
        try:
            started = await self._connect(new)
            await _settled(started)
            for each in started:
                if not (health := each.health()).connected and (each.plan.name not in down or self._is_lost(new)):
                    cause = health.last_error or f"There was no connection within {TRIAL_SECONDS} seconds."
                    raise MynahError(f"{each.plan.name}: {cause}")
        except MynahError:
            await self._connect(old)
            self._adopt(old)
            await self._keep_only(old)
            raise
        self._setup = new
        # Only now, so that a refused configuration has sent no talk to another brain, and has left no channel.
        self._bot.configure(new.config, new.persona)
        self._adopt(new)
        report = [f"{name}: left." for name in await self._keep_only(new)]
        if new.config.language:
            await self._bot.use_language(new.config.language)
        for name, connection in self._connections.items():
            health = connection.health()
            state = "connected anew." if connection in started else "still connected."
            report.append(f"{name}: {state if health.connected else f'not connected. {health.last_error}'.strip()}")
        return ["The configuration has not changed." if new == old else "Reloaded the configuration.", *report]

    async def _connect(self, setup: Setup) -> list[Connection]:
        """Start a connection for each of its platforms that has none that fits, and return those."""
        started = []
        for plan in setup.plans:
            if current := self._connections.get(plan.name):
                if current.fits(plan):
                    continue
                await current.close()
            started.append(self._start(Connection(self._bot, self._claims, plan)))
        return started

    def _adopt(self, setup: Setup) -> None:
        for plan in setup.plans:
            self._connections[plan.name].adopt(plan)

    def _is_lost(self, setup: Setup) -> bool:
        """Whether every one of its platforms has stopped for good, which would end the bot."""
        return all(self._connections[plan.name].failure for plan in setup.plans)

    def _start(self, connection: Connection) -> Connection:
        self._connections[connection.plan.name] = connection
        connection.task.add_done_callback(lambda _: self._ended.put_nowait(connection))
        return connection

    async def _keep_only(self, setup: Setup) -> list[str]:
        names = sorted(self._connections.keys() - {plan.name for plan in setup.plans})
        await asyncio.gather(*(self._connections.pop(name).close() for name in names))
        return names


async def _settled(connections: list[Connection]) -> None:
    """Wait until each has connected or given up, or the time is over."""
    deadline = time.monotonic() + TRIAL_SECONDS
    while time.monotonic() < deadline and not all(each.task.done() or each.health().connected for each in connections):
        await asyncio.sleep(0.05)
