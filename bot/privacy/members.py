"""Finds and erases one member's messages in every brain, whichever process has it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse

from bot.privacy.erase import Erasure, Outcome
from bot.privacy.move_lock import MoveLock
from bot.state.shared import State
from bot.times import DAY
from brain.brain import Brain
from brain.message import MynahError
from brain.request import Selection
from brain.storage.sql import UnavailableError

_LEAVING_SECONDS = 7 * DAY
"""How long a `forgetme` stays posted, for a process that is cut off and still holds some of the member's lines."""
_PAUSES = (0.25, 0.25, 0.5, 1, 1, 2, 5, 10, 20)
"""Between the rounds that follow news of an erasure. Upkeep goes on from there, with one a minute."""


async def count_everywhere(state: State, author: str) -> dict[str, int | None]:
    """By brain, leaving out those that hold none. None stands for a brain that cannot be read."""
    unwritten = [name for name, brain in state.pool.brains.items() if brain.buffered]
    return await _count(state, author, {*unwritten, *await state.storage.holding(author)})


async def forget_everywhere(state: State, erasure: Erasure, moves: MoveLock, author: str) -> Outcome:
    """Erase a person's messages and votes from every brain and from the disk."""
    control, tends, selection = state.control, state.partition.tends, Selection(author=author)
    names, requested = set[str](), list[str]()
    with suppress(UnavailableError):  # the rest still goes on record, for when the database is back
        names.update(await state.storage.holding(author))
        requested += await Brain.with_requests_of(state.storage, author)
    control.leaving.put(author, "", state.clock())
    control.subjects.drop(author)
    holding = {*control.voted.under(author), *filter(state.pool.exists, requested), *filterfalse(tends, names)}
    # In the journal before the search, which a crash may cut short.
    async with erasure.journaled(dict.fromkeys(names | holding, selection)):
        await state.turns.drain()  # an import's last page too
        holding |= await _write_all(state)
        async with moves.erasing():
            holding.update(await _count(state, author, filter(tends, await state.storage.holding(author))))
            control.voted.drop(author)
            for name in names - holding:
                erasure.withdraw(name, selection)
            return await erasure.erase(dict.fromkeys(sorted(holding), selection), scrub=True)


class Requests:
    """Carries out the erasures that were asked of any process, as far as this one's brains go.

    Each round starts from what is stored, and keeps nothing for the next. So news only makes it sooner, and it does not
    matter which process wrote a line late, or why.
    """

    def __init__(self, state: State, erasure: Erasure, moves: MoveLock) -> None:
        self._moves = moves
        self._state = state
        self._erasure = erasure
        self._news = asyncio.Event()
        state.control.journal.on_news = state.control.leaving.on_news = self._news.set

    async def follow(self) -> None:
        """Act on news from other processes, until cancelled."""
        pauses = iter(_PAUSES if self._state.control.leaving.scopes else ())
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(next(pauses, None)):
                    await self._news.wait()
                self._news.clear()
                pauses = iter(_PAUSES)
            await self.catch_up()

    async def catch_up(self) -> None:
        with self._state.failures.contained("finish the erasures"):
            await self._finish()
            if not self._state.storage.away and await self._enter_strays():
                await self._finish()

    async def _finish(self) -> None:
        async with self._moves.erasing():
            await self._erasure.finish()

    async def _enter_strays(self) -> bool:
        """Put in the journal what is still stored of those who lately said `forgetme`. False if nothing is."""
        state, control, leaving = self._state, self._state.control, self._state.control.leaving
        await control.reload(leaving)
        if not leaving.scopes:
            return False
        await _write_all(state)
        strays = [each for each in await state.storage.strays(list(leaving.scopes)) if state.partition.tends(each[1])]
        if strays:  # they may have opted in meanwhile
            await control.reload(leaving)
        if not all(map(control.opted_out.get, leaving.scopes)):  # the news was missed
            await control.reload(control.opted_out, control.nicks)
        for author, name in strays:
            if leaving.get(author):
                self._erasure.enter(name, Selection(author=author))
        for author, _, since in leaving:
            if state.clock() - since > _LEAVING_SECONDS:
                leaving.drop(author)
        return bool(strays)


async def _write_all(state: State) -> set[str]:
    """Store what the brains have heard. Returns the brains in which that failed."""
    failed = set()

    async def write(brain: Brain) -> None:
        try:
            await brain.flush()
        except MynahError:
            failed.add(brain.name)

    await asyncio.gather(*map(write, state.pool.brains.values()))
    return failed


async def _count(state: State, author: str, names: Iterable[str]) -> dict[str, int | None]:
    counts: dict[str, int | None] = {}
    for name in sorted(names):
        counts[name] = None
        with state.failures.contained(f"read the brain {name}"):
            async with state.pool.peek(name) as brain:
                counts[name] = await brain.count(Selection(author=author))
    return {name: count for name, count in counts.items() if count != 0}
