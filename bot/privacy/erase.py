"""The one service that erases messages, for the shell, a moderator, a member, an edit or a deletion.

Each erasure is saved in the journal before it starts and taken out when it is done, so `finish` can complete whatever
a crash, a full disk or another writer cut short. The journal names messages by key, id or owner, never by their text.
It is also how an erasure reaches a brain that another process has: that one is told of the entry, and finishes it.
"""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Protocol

from msgspec import json

from bot.state.brain_names import is_restricted
from bot.state.control import Control
from brain.brain import Brain
from brain.message import Message, MynahError
from brain.request import Selection
from brain.storage.backend import Storage
from brain.storage.folder import BusyError

_EXAMPLES = 5
_EDIT = "edit-"
"""Starts the label of an edit, so that finishing one does not strike out a deletion of the same message."""


class Brains(Protocol):
    """The brains that this process may write to: the bot's pool, or the shell's."""

    @property
    def storage(self) -> Storage: ...

    def exists(self, name: str) -> bool: ...

    def use(self, name: str) -> AbstractAsyncContextManager[Brain]: ...

    def read(self, name: str) -> AbstractAsyncContextManager[Brain]: ...


@dataclass
class Outcome:
    erased: int = 0
    errors: list[Exception] = field(default_factory=list)
    """One for each erasure that failed, and so is still in the journal."""
    elsewhere: list[str] = field(default_factory=list)
    """The brains in which another process did it. `erased` does not count those."""


class Erasure:
    """Erases from brains, and keeps the journal of what has not been erased yet. Selections go by brain."""

    def __init__(
        self,
        control: Control,
        brains: Brains,
        report: Callable[[str, Exception], None],
        tends: Callable[[str], bool] = lambda brain: True,
    ) -> None:
        """`tends` says which brains are this process's to erase from."""
        self._tends = tends
        self._control = control
        self._journal = control.journal
        self._brains = brains
        self._report = report
        self._under_way: Counter[tuple[str, str]] = Counter()

    async def erase(self, selections: Mapping[str, Selection], *, scrub: bool) -> Outcome:
        """Erase by key, id, author, channel or server. Without `scrub`, the bytes go with the next hourly one."""
        outcome = Outcome()
        theirs: dict[str, BusyError | None] = {}
        async with self.journaled(selections):
            for name, each in selections.items():
                if not self._tends(name):
                    theirs[name] = None
                elif busy := await self._carry_out(name, _label(each), each, outcome, scrub=scrub):
                    theirs[name] = busy
            for name in await self._see_through({name: selections[name] for name in theirs}, outcome, scrub=scrub):
                late = self._control.trouble or f"The process that has the brain {name} has not erased from it yet."
                self._fail(name, theirs[name] or BusyError(late), outcome)
        # Repeating an erasure by id does no harm, so a deletion's entry can leave the disk with the next save.
        if scrub or any(selection.discord_ids is None for selection in selections.values()):
            await self._save()
        return outcome

    async def preview(self, name: str, search: Selection) -> tuple[int, list[Message]]:
        """How many messages `erase_matches` would erase for one brain, and a few of them."""
        count, examples = 0, []
        for each, narrowed in (await self._following(name, search)).items():
            async with self._brains.read(each) as brain:
                keys = await brain.find(narrowed)
                count += len(keys)
                examples += await brain.examples(keys)
        return count, examples[:_EXAMPLES]

    async def erase_matches(self, searches: Mapping[str, Selection]) -> int:
        """Erase what a person's filters match now, and return the count. Raises the first error.

        The journal gets the keys. The filters may quote the text, and on a later try would match other messages.
        """
        selections: dict[str, Selection] = {}
        found: defaultdict[str, set[int]] = defaultdict(set)
        unsearched: list[MynahError] = []
        for asked, search in searches.items():
            for name, narrowed in (await self._following(asked, search)).items():
                try:
                    async with self._brains.read(name) as brain:  # which works where writing does not
                        keys = await brain.find(narrowed)
                    if keys or name == asked:
                        found[name] |= keys
                except MynahError as error:
                    if search.text is None and (search.keys is not None or search.discord_ids is not None):
                        # It quotes nothing, and can never match more than it does now.
                        selections.setdefault(name, searches.get(name, narrowed))
                    else:
                        unsearched.append(error)
        selections = {name: Selection(keys=tuple(keys)) for name, keys in found.items()} | selections
        outcome = await self.erase(selections, scrub=True)
        if unsearched:
            raise MynahError(f"{unsearched[0]} That brain could not be searched, so ask for the erasure again then.")
        for failure in outcome.errors:
            raise MynahError(f"{failure} {self._outlook()}") if isinstance(failure, MynahError) else failure
        return outcome.erased + sum(len(found[name]) for name in outcome.elsewhere)

    async def replace(self, name: str, messages: Sequence[Message], blocked: Iterable[str]) -> None:
        """Put new versions in place of the old. If that is cut short, `finish` erases the messages altogether."""
        selection = Selection(discord_ids=tuple(message.id for message in messages))
        async with self.journaled({name: selection}, _EDIT):
            async with self._brains.use(name) as brain:
                for message in messages:
                    await brain.edit(message, blocked=blocked)
            self._journal.drop(name, _EDIT + _label(selection))
        await self._save()

    async def finish(self, brain: str | None = None) -> Outcome:
        """Complete what is left in the journal, for all brains, or for one and those that its messages move to."""
        with suppress(MynahError):  # what is known here can still be finished
            await self._control.reload(self._journal)  # the shell and the bot both write to it
        outcome = Outcome()
        names = (
            set(filter(self._tends, self._journal.scopes)) if brain is None else {brain, *self._control.partners(brain)}
        )
        for name, label, selection in self._journal:
            due = name in names and (name, label) not in self._under_way and self._journal.get(name, label)
            if due and (busy := await self._carry_out(name, label, selection, outcome, scrub=True)):
                outcome.errors.append(busy)
        await self._save()
        return outcome

    @asynccontextmanager
    async def journaled(self, selections: Mapping[str, Selection], kind: str = "") -> AsyncIterator[None]:
        """Save erasures in the journal, and keep `finish` off them until the block ends."""
        entries = Counter((name, kind + _label(selection)) for name, selection in selections.items())
        for name, label in entries:
            self._journal.put(name, label, selections[name])
        self._under_way += entries
        try:
            await self._save()
            yield
        finally:
            self._under_way -= entries

    def enter(self, name: str, selection: Selection) -> None:
        """Put an erasure in the journal, for `finish`."""
        self._journal.put(name, _label(selection), selection)

    def withdraw(self, name: str, selection: Selection) -> None:
        """Take out an entry for a brain that turned out to hold nothing of it."""
        self._journal.drop(name, _label(selection))

    async def _following(self, name: str, search: Selection) -> dict[str, Selection]:
        """A search of one brain, and of those that its messages have moved to, from where they could come back."""
        searches = {name: search}
        for other, channels in self._control.partners(name).items():
            if search.keys is not None:  # they may have moved either way since they were found
                searches[other] = replace(search, within=channels)
            elif is_restricted(other):  # a message that moves there leaves a tombstone behind
                left = tuple(await Brain.erased(self._brains.storage, name))
                searches[other] = replace(search, within=channels, keys=left)
        return {each: search for each, search in searches.items() if each == name or self._brains.exists(each)}

    async def _see_through(self, theirs: Mapping[str, Selection], outcome: Outcome, *, scrub: bool) -> list[str]:
        """Wait for the erasures that are other processes' to do, and do those for which none is running.

        Returns the brains that are still not done.
        """
        labels = {name: _label(selection) for name, selection in theirs.items()}

        def unfinished() -> list[str]:
            return [name for name, label in labels.items() if self._journal.get(name, label)]

        for seconds in self._brains.storage.peers.patience:
            if self._control.trouble or not unfinished():  # nobody hears of an entry that is not saved
                break
            await self._control.until(lambda: not unfinished(), seconds)
            for name in unfinished():
                if self._journal.get(name, labels[name]) and not await self._carry_out(
                    name, labels[name], theirs[name], outcome, scrub=scrub
                ):
                    del labels[name]
        outcome.elsewhere += labels.keys() - unfinished()
        return unfinished()

    async def _carry_out(
        self, name: str, label: str, selection: Selection, outcome: Outcome, *, scrub: bool
    ) -> BusyError | None:
        """Returns the refusal if another process has the brain. Any other failure goes into the outcome."""
        try:
            if self._brains.exists(name):
                async with self._brains.use(name) as brain:
                    outcome.erased += await brain.forget(selection, scrub=scrub)
            self._journal.drop(name, label)
        except BusyError as error:
            return error
        except Exception as error:
            self._fail(name, error, outcome)
        return None

    def _fail(self, name: str, error: Exception, outcome: Outcome) -> None:
        self._report(f"erase from the brain {name} yet", error)
        outcome.errors.append(error)

    def _outlook(self) -> str:
        """What becomes of an erasure that failed."""
        if self._control.trouble or not self._control.lasting:
            return "The erasure is not finished and could not be put on record, so ask for it again after that."
        return (
            "The erasure is on record, and will be finished after that: "
            "by the running bot, or else by the next command that writes to this brain."
        )

    async def _save(self) -> None:
        """A journal that cannot be written must not stop the erasing. Its entries are kept for the next save."""
        try:
            await self._control.save()
        except MynahError as error:
            self._report("save the control data", error)


def _label(selection: Selection) -> str:
    return blake2b(json.encode(selection), digest_size=8).hexdigest()
