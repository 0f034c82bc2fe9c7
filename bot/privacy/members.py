"""Finds and erases one member's messages in every brain."""

from contextlib import suppress

from bot.privacy.erase import Erasure, Outcome
from bot.state.shared import State
from brain.message import MynahError
from brain.request import Selection
from brain.storage.folder import brain_names


async def count_everywhere(state: State, author: str) -> dict[str, int | None]:
    """By brain, leaving out those that hold none. None stands for a brain that cannot be read."""
    counts: dict[str, int | None] = {}
    for name in brain_names(state.pool.data):
        counts[name] = None
        with state.failures.contained(f"read the brain {name}"):
            async with state.pool.peek(name) as brain:
                counts[name] = await brain.count(Selection(author=author))
    return {name: count for name, count in counts.items() if count != 0}


async def forget_everywhere(state: State, erasure: Erasure, author: str) -> Outcome:
    """Erase a person's messages and votes from every brain and from the disk."""
    selection, names = Selection(author=author), brain_names(state.pool.data)
    async with erasure.journaled(dict.fromkeys(names, selection)):  # before the search, which a crash may cut short
        await state.turns.drain()
        for brain in state.pool.brains.values():
            with suppress(MynahError):  # the search reports it
                await brain.flush()  # an import's last page may still be on its way to the store
        holding = {*await count_everywhere(state, author), *state.control.voted.under(author)}
        state.control.voted.drop(author)
        for name in set(names) - holding:
            erasure.withdraw(name, selection)
        return await erasure.erase(dict.fromkeys(sorted(holding), selection), scrub=True)
