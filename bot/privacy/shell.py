"""Erasing without a running bot: from a shell command that holds a brain."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.privacy.erase import Erasure
from bot.state.control import Control
from brain.brain import Brain
from brain.message import MynahError
from brain.storage.folder import BusyError, brain_names

Warn = Callable[[str], None]


@asynccontextmanager
async def erasure_for(data: Path, brain: Brain, warn: Warn) -> AsyncIterator[Erasure]:
    """The erasure service for an open brain. It returns a brain's errors or raises them, and logs none."""
    try:
        control = await Control.open(data)
    except MynahError as error:  # the brain's tombstones still outlive a crash
        warn(f"{error} Erasures that are noted only there have to wait.")
        control = await Control.unsaved()
    try:
        yield Erasure(control, _ShellBrains(data, brain), report=lambda *_: None)
    finally:
        await control.close()


async def finish_erasures(data: Path, brain: Brain, warn: Warn) -> None:
    """Complete whatever was cut short in a brain that is open for writing. A failure does not stop the command."""
    problems: list[Exception] = []
    if await _journaled(data, brain.name):
        async with erasure_for(data, brain, warn) as erasure:
            outcome = await erasure.finish(brain.name)
        problems += outcome.errors
    try:
        if not problems and brain.name in await Brain.unscrubbed(data):
            await brain.scrub()
    except MynahError as error:
        problems.append(error)
    if problems:
        warn(f"While finishing an earlier erasure in `{brain.name}`: {problems[0]}")


async def finish_erasures_if_free(data: Path, name: str, warn: Warn) -> None:
    """The same, for a command that does not hold the brain. If another writer does, the work is that one's."""
    if await _journaled(data, name) or name in await Brain.unscrubbed(data):
        with suppress(BusyError):
            async with await Brain.open(data, name) as brain:
                await finish_erasures(data, brain, warn)


async def _journaled(data: Path, name: str) -> bool:
    try:
        control = await Control.open(data, write=False)
    except MynahError:  # reported by the commands that need the file
        return False
    await control.close()
    return any(map(control.journal.under, (name, *control.partners(name))))


@dataclass(frozen=True)
class _ShellBrains:
    """In place of the bot's pool: the brain that the shell holds, and any other for as long as it is needed."""

    data: Path
    held: Brain

    def exists(self, name: str) -> bool:
        return name == self.held.name or name in brain_names(self.data)

    @asynccontextmanager
    async def use(self, name: str) -> AsyncIterator[Brain]:
        async with nullcontext(self.held) if name == self.held.name else await Brain.open(self.data, name) as brain:
            yield brain

    read = use
