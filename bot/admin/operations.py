"""What `import`, `forget`, `restore` and `reset` do, in whichever process holds the brain."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from cachetools import TTLCache
from msgspec.structs import replace

from bot.admin.protocol import Matches, Replaced
from bot.privacy.erase import Erasure
from bot.privacy.shell import Warn, erasure_for
from bot.state.control import Control
from brain.brain import Brain
from brain.message import Message, MynahError
from brain.request import Selection, Snapshot, Tally
from brain.storage.backend import Storage
from brain.text.language import load_language

Messages = Iterable[Message] | AsyncIterator[list[Message]]
_Rules = tuple[Callable[[Message], str | None], tuple[str, ...]]  # who is refused, and what is blocked


class Operations:
    """The Administration of the brains that this process can write to. Each operation borrows what it needs."""

    def __init__(
        self,
        brain: Callable[[str], AbstractAsyncContextManager[Brain]],
        control: Callable[[], AbstractAsyncContextManager[Control]],
        erasure: Callable[[], AbstractAsyncContextManager[Erasure]],
        *,
        alone: bool = False,
    ) -> None:
        self._alone = alone
        self._brain = brain
        self._control = control
        self._erasure = erasure
        # The shell must open the control data to read them, which takes longer than learning a day's log.
        self._rules: TTLCache[str, _Rules] = TTLCache(1, ttl=1 if alone else 0)

    @classmethod
    def on(cls, storage: Storage, brain: Brain, warn: Warn) -> "Operations":
        """For the one brain that the shell has open, when no bot is running. The shell indexes what is learned."""
        erasure = partial(erasure_for, storage, brain, warn)
        return cls(lambda _: nullcontext(brain), partial(opened_control, storage), erasure, alone=True)

    async def learn(self, name: str, language: str | None, messages: Messages) -> Tally:
        if language:
            load_language(language)  # an unknown one must not leave a new brain behind
        refusal, blocked = await self._rules_of(name)
        async with self._brain(name) as brain:
            if language:
                await brain.set_language(language)
            screened = _screened(messages, refusal)
            return await brain.learn_all(screened, blocked=blocked, index=not self._alone, alone=self._alone)

    async def _rules_of(self, name: str) -> _Rules:
        if not (rules := self._rules.get(name)):
            async with self._control() as control:
                rules = self._rules[name] = await control.refusals(name), await control.blocked(name)
        return rules

    async def search(self, name: str, selection: Selection) -> Matches:
        async with self._erasure() as erasure:
            count, examples = await erasure.preview(name, selection)
        async with self._brain(name) as brain:
            return Matches(count, examples, await brain.undated(selection))

    async def forget(self, name: str, selection: Selection) -> int:
        async with self._erasure() as erasure:
            return await erasure.erase_matches({name: selection})

    async def size(self, name: str) -> int:
        async with self._brain(name) as brain:
            return brain.size

    async def snapshots(self, name: str) -> list[Snapshot]:
        async with self._brain(name) as brain:
            return await brain.snapshots()

    async def replace(self, name: str, snapshot: str | None) -> Replaced:
        with suppress(MynahError):  # damaged control data must not stand in the way of a restore
            async with self._control() as control:
                for channel in channels_of(control, name):  # what a backfill has read may no longer be in the brain
                    control.cursors.drop(channel)
                await control.save()
        async with self._brain(name) as brain:
            undo = await (brain.reset() if snapshot is None else brain.restore(snapshot))
            return Replaced(undo, brain.size)


async def rehearse(storage: Storage, brain: Brain, messages: Messages) -> Tally:
    """What `learn` would do. It changes nothing, so a reader is enough."""
    async with opened_control(storage, write=False) as control:
        screened = _screened(messages, await control.refusals(brain.name))
        return await brain.learn_all(screened, blocked=await control.blocked(brain.name), dry_run=True)


@asynccontextmanager
async def opened_control(storage: Storage | Path, *, write: bool = True) -> AsyncIterator[Control]:
    control = await Control.open(storage, write=write)
    try:
        yield control
    finally:
        await control.close()


def channels_of(control: Control, brain: str) -> set[str]:
    return {place.parent or channel for _, channel, place in control.places if brain in place.brains}


def _screened(messages: Messages, refusal: Callable[[Message], str | None]) -> Messages:
    """Refused messages are marked and not dropped, so that the brain counts them."""

    def screen(message: Message) -> Message:
        return replace(message, skip=reason) if not message.skip and (reason := refusal(message)) else message

    async def pages(source: AsyncIterator[list[Message]]) -> AsyncIterator[list[Message]]:
        async for page in source:
            yield list(map(screen, page))

    return pages(messages) if isinstance(messages, AsyncIterator) else map(screen, messages)
