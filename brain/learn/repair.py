"""Squares a file's messages with what the brain holds, or has erased, of the same lines under another reading."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from brain.index.arrays import among
from brain.index.index import Index
from brain.keys import digest, fingerprint, wording
from brain.message import Message
from brain.request import Selection
from brain.storage.store import Store
from brain.storage.tombstones import EVERY_VERSION, Tombstones


class Plan(NamedTuple):
    messages: list[Message]
    """To learn, less the erased. One that takes the place of a misreading has that one's key."""
    repaired: set[int]
    """Keys of those among them whose stored row is wrong."""
    removed: set[int]
    """Keys of stored misreadings that nothing takes the place of."""


class Repairs:
    """The state of one file. A repaired line keeps its stored key, so links, snapshots and erasures still find it."""

    def __init__(self, store: Store, tombstones: Tombstones, confided: Collection[str], *, empty: bool) -> None:
        """A brain that was `empty` when the file began holds no misreading of it.

        A second copy of one of its `confided` texts would be under no request for secrecy.
        """
        self._confided = confided
        self._empty = empty
        self._store = store
        self._tombstones = tombstones
        self._adopted: dict[int | None, int] = {}
        """The stored key, by the key that a message would have had."""
        self._taken: set[int] = set()

    async def plan(self, messages: list[Message], skipped: Sequence[Message]) -> Plan:
        """`messages` are admitted, with keys on their misreadings. `skipped` are the misreadings of those not."""
        if self._confided or await self._tombstones.any():
            messages = await self._not_erased(messages)
        if self._empty:
            return Plan(messages, set(), set())
        doubtful = [each for each in messages if each.misreadings or each.as_logged or each.undated]
        suspects = [*skipped, *(old for each in doubtful for old in each.misreadings)]
        held = await self._held([each.key or 0 for each in (*doubtful, *suspects)]) if doubtful or skipped else {}
        if not held and not self._adopted:
            return Plan(messages, set(), set())

        placed = [self._place(each, held) for each in messages]
        repaired = {each.key or 0 for each in placed if each.key in held and _is_wrong(held[each.key or 0], each)}
        removed = {old.key or 0 for old in suspects if _stands(old, held.get(old.key or 0))}
        return Plan(placed, repaired, removed - self._taken - {each.key or 0 for each in placed})

    def _place(self, message: Message, held: dict[int, Message]) -> Message:
        if message.answers_key in self._adopted:
            message = replace(message, answers_key=self._adopted[message.answers_key])
        if message.key not in held:
            for old in message.misreadings:
                row = held.get(key := old.key or 0)
                if row and key not in self._taken and (_stands(old, row) or not _differs(row, message)):
                    self._adopted[message.key] = key
                    self._taken.add(key)
                    return replace(message, key=key)
        return message

    async def _held(self, keys: list[int]) -> dict[int, Message]:
        stored = Selection(keys=tuple(key for key, _ in await self._store.versions(keys)))
        return {row.key or 0: row async for page in self._store.messages(stored) for row in page} if stored.keys else {}

    async def _not_erased(self, messages: list[Message]) -> list[Message]:
        """Less those erased under another reading or from another path. The writer checks their own keys."""
        marks = [_marks(each) for each in messages]
        erased = await self._tombstones.screen([key for each in marks for key, _ in each])
        copies = [not each.id and each.text in self._confided for each in messages]
        if not (erased or any(copies)):
            return messages
        hit = [is_copy or not erased.isdisjoint(each) for is_copy, each in zip(copies, marks, strict=True)]
        # The same words may have been said twice in a minute, and only one of them erased.
        held = await self._held([each.key or 0 for each, gone in zip(messages, hit, strict=True) if gone])
        return [each for each, gone in zip(messages, hit, strict=True) if not gone or each.key in held]


def confided_texts(index: Index) -> set[str]:
    """Those that are long enough to know again."""
    numbers, about = index.told
    lines = index.lines(numbers[among(index.guarded.confided, about["key"])])
    return set(filter(wording, map(lines.text, range(len(lines)))))


def _marks(message: Message) -> list[tuple[int, int]]:
    """The tombstones, besides its own, that keep a message out."""
    marks = [(old.key or 0, EVERY_VERSION) for old in message.misreadings]
    if message.discord and message.as_logged:
        marks.append((message.key or 0, digest(message.as_logged.text)))
    if not message.id and (mark := wording(message.text)):
        marks.append((mark, EVERY_VERSION))
    for each in () if message.id else (message, message.as_logged):  # an export, or a move, brings its keys
        if each and (mark := fingerprint(each)):
            marks += [(mark, EVERY_VERSION), (fingerprint(replace(each, time=None)) or 0, EVERY_VERSION)]
    return marks


def _stands(misreading: Message, row: Message | None) -> bool:
    """Whether the row is still as it was misread. Lines with no author or time share their keys across files."""
    return row is not None and row.author == misreading.author


def _is_wrong(row: Message, message: Message) -> bool:
    if message.discord and not (message.as_logged and message.as_logged.text == row.text):
        return False  # it has been edited since the export, or was heard live
    return _differs(row, message)


def _differs(row: Message, message: Message) -> bool:
    time = None if message.undated else message.time
    return (row.text, row.author, row.kind, row.time) != (message.text, message.author, message.kind, time)
