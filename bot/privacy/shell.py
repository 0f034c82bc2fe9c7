"""Erasing without a running bot: from a shell command that holds a brain."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass

from bot.privacy.erase import Erasure
from bot.state.brain_names import family
from bot.state.control import Control
from brain.brain import Brain
from brain.message import MynahError
from brain.storage.backend import Storage
from brain.storage.folder import BusyError

Warn = Callable[[str], None]


@asynccontextmanager
async def erasure_for(storage: Storage, brain: Brain, warn: Warn) -> AsyncIterator[Erasure]:
    """The erasure service for an open brain. It returns a brain's errors or raises them, and logs none."""
    try:
        control = await Control.open(storage)
    except MynahError as error:  # the brain's tombstones still outlive a crash
        warn(f"{error} Erasures that are noted only there have to wait.")
        control = await Control.unsaved()
    try:
        yield Erasure(control, _ShellBrains(storage, brain), report=lambda *_: None)
    finally:
        await control.close()


async def finish_erasures(storage: Storage, brain: Brain, warn: Warn) -> None:
    """Complete whatever was cut short in a brain that is open for writing. A failure does not stop the command."""
    problems: list[Exception] = []
    if await _journaled(storage, brain.name):
        async with erasure_for(storage, brain, warn) as erasure:
            outcome = await erasure.finish(brain.name)
        problems += outcome.errors
    try:
        if not problems and brain.name in await Brain.unscrubbed(storage):
            await brain.scrub()
    except MynahError as error:
        problems.append(error)
    if problems:
        warn(f"While finishing an earlier erasure in `{brain.name}`: {problems[0]}")


async def finish_erasures_if_free(storage: Storage, name: str, warn: Warn) -> None:
    """The same, for a command that does not hold the brain. If another writer does, the work is that one's."""
    if await _journaled(storage, name) or name in await Brain.unscrubbed(storage):
        with suppress(BusyError):
            async with await Brain.open(storage, name) as brain:
                await finish_erasures(storage, brain, warn)


async def _journaled(storage: Storage, name: str) -> bool:
    try:
        control = await Control.open(storage, write=False)
    except MynahError:  # reported by the commands that need the file
        return False
    await control.close()
    return any(map(control.journal.under, (name, *control.partners(name))))


@dataclass(frozen=True)
class _ShellBrains:
    """In place of the bot's pool: the brain that the shell holds, and any other for as long as it is needed."""

    storage: Storage
    held: Brain

    def exists(self, name: str) -> bool:
        return name == self.held.name or self.storage.has(name)

    @asynccontextmanager
    async def use(self, name: str) -> AsyncIterator[Brain]:
        held = name == self.held.name and self.held.writable
        async with nullcontext(self.held) if held else await Brain.open(self.storage, name) as brain:
            yield brain

    @asynccontextmanager
    async def read(self, name: str) -> AsyncIterator[Brain]:
        if name == self.held.name:
            yield self.held
            return
        try:
            brain = await Brain.open(self.storage, name)  # only a writer takes in what a crash left in the spool
        except BusyError:
            brain = await Brain.open(self.storage, name, write=False, indexed=False)
        async with brain:
            yield brain


def ignored_in(control: Control, brain: str) -> frozenset[str]:
    """The authors whom any realm of this brain ignores, so that it holds in the shell too."""
    return frozenset(author for realm, author, each in control.ignores if family(brain) in (realm, each.brain))
