"""Keeps a line near its label, such as `password`, although the label's own line was skipped, edited or erased.

The index finds for itself the lines near a label that it holds. The others are listed, beside the tombstones, where no
restore undoes it.
"""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec import json
from msgspec.structs import replace

from brain.index.indexer import Indexer
from brain.keys import message_key
from brain.learn.vicinity import Label, Vicinity
from brain.message import Message
from brain.storage.store import PAGE, Store
from brain.storage.tombstones import Tombstones
from brain.text.labels import AFTER, REACH
from brain.text.secrets import has_label, names_secret

_SETTING = "labels"


class LostLabels:
    """One brain's list of such lines. Every method that stores anything is called under the writer's lock."""

    def __init__(self, store: Store, indexer: Indexer, tombstones: Tombstones) -> None:
        self.live = Vicinity()
        self._store = store
        self._indexer = indexer
        self._tombstones = tombstones

    @property
    def unsaved(self) -> bool:
        return self.live.changed or bool(self.live.near)

    async def load(self) -> None:
        self._indexer.guard(await self._tombstones.near_labels())
        if not self.live.labels:
            self.live.adopt(json.decode(await self._store.setting(_SETTING) or "[]", type=list[Label]))
            self.live.changed = False

    async def save(self) -> None:
        """Before live lines are stored. The labels are saved too, or a restart would end their reach."""
        live = self.live
        await self.add(near := live.near[:])
        del live.near[: len(near)]
        if live.changed:
            labels = [replace(each, author="", own=0) for each in live.labels]
            live.changed = False
            await self._store.remember(_SETTING, json.encode(labels).decode())

    async def add(self, keys: Collection[int]) -> None:
        if keys:
            self._indexer.guard(keys)
            await self._tombstones.record_near_labels(keys)

    async def adjoin(self, earlier: Sequence[Message], later: Sequence[Message]) -> None:
        vicinity = Vicinity()
        _follow(vicinity, [replace(each, key=message_key(each)) for each in (*earlier[-AFTER:], *later[:AFTER])], None)
        await self.add(vicinity.near)

    async def before_deleting(self, keys: Sequence[int], replacements: Sequence[Message]) -> None:
        """A replacement goes to the end of the store, away from the labels near its row and the lines near its own."""
        near, labels = await reached_from(self._store, keys, replacements)
        if moved := {each.key or 0 for each in replacements}:
            rows = await self._store.rows_of(list(moved))
            near |= moved.intersection((await _replay(self._store, rows, None)).near)
        await self.add(near.difference(set(keys) - moved))
        self.live.adopt(labels)
        await self.save()


async def reached_from(
    store: Store, keys: Sequence[int], replacements: Iterable[Message] = ()
) -> tuple[set[int], list[Label]]:
    """The lines that the labels in these messages reach, and those labels whose reach is not over."""
    new = {each.key: each.text for each in replacements}
    labelled: dict[int, str] = {}
    for at in range(0, len(keys), PAGE):
        labelled |= await asyncio.to_thread(_labelled, await store.texts(keys[at : at + PAGE]), new)
    if not labelled:
        return set(), []
    credentials = await asyncio.to_thread(lambda: [key for key, text in labelled.items() if names_secret(text)])
    vicinity = await _replay(store, await store.rows_of(credentials), labelled)
    return {*vicinity.near, *await store.answers_to(list(labelled))}, vicinity.labels


def _labelled(texts: Iterable[tuple[int, str]], new: dict[int | None, str]) -> dict[int, str]:
    both = ((key, f"{text}\n{new[key]}" if key in new else text) for key, text in texts)
    return {key: text for key, text in both if has_label(text)}


async def _replay(store: Store, rows: Iterable[int], lost: dict[int, str] | None) -> Vicinity:
    vicinity = Vicinity()
    for window in _windows(rows):
        await asyncio.to_thread(_follow, vicinity, await store.said_in(window), lost)
    return vicinity


def _follow(vicinity: Vicinity, messages: Iterable[Message], lost: dict[int, str] | None) -> None:
    """As if these texts, by key, were lost; or with None, every one."""
    for each in messages:
        vicinity.follow(each)
        if text := each.text if lost is None else lost.get(each.key or 0):
            vicinity.lose(each, each.key or 0, text)


def _windows(rows: Iterable[int]) -> Iterator[range]:
    """The rows within reach of these, each once, a page at a time."""
    window = range(0)
    for row in sorted(rows):
        if row - REACH > window.stop or len(window) > PAGE:
            if window:
                yield window
            window = range(max(window.stop, row - REACH), row + REACH)
        else:
            window = range(window.start, row + REACH)
    if window:
        yield window
