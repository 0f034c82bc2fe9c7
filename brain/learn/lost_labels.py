"""Keeps a line near its label, such as `password`, although the label's own line was skipped, edited or erased.

The index finds for itself the lines near a label that it holds. The others are listed, beside the tombstones, where no
restore undoes it.
"""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import DecodeError, json
from msgspec.structs import replace

from brain.index.indexer import Indexer
from brain.keys import message_key
from brain.learn.vicinity import Label, Vicinity
from brain.message import MAX_TEXT, Kind, Mark, Message
from brain.request import Selection
from brain.storage.store import ENDLESS, PAGE, Store
from brain.storage.tombstones import NEAR_LABEL, Tombstones
from brain.text.labels import REACH
from brain.text.secrets import has_label, names_secret

_SETTING = "labels"
_HOUR = 3600


class LostLabels:
    """One brain's list of such lines. Every method that stores anything is called under the writer's lock."""

    def __init__(
        self, store: Store, indexer: Indexer, tombstones: Tombstones, unstored: Callable[[], Sequence[Message]]
    ) -> None:
        """`unstored` gives the live lines that wait for the writer."""
        self.live = Vicinity()
        self._unstored = unstored
        self._store = store
        self._indexer = indexer
        self._tombstones = tombstones

    @property
    def unsaved(self) -> bool:
        return self.live.changed or bool(self.live.near)

    async def load(self) -> None:
        self._indexer.guard(near_labels=await self._tombstones.noted(NEAR_LABEL))
        if not self.live.labels:
            saved = await self._store.setting(_SETTING) or "[]"
            with suppress(DecodeError):  # no reason to keep a brain shut
                labels = await self._with_authors(json.decode(saved, type=list[Label]))
                changed = self.live.changed
                self.live.adopt(labels)
                self.live.changed = changed

    async def _with_authors(self, labels: list[Label]) -> list[Label]:
        """A saved label does not say whose it is, but its line does, if the brain holds that."""
        keys = tuple(each.key for each in labels if each.own or each.credential)
        pages = [page async for page in self._store.messages(Selection(keys=keys))] if keys else []
        lines = {each.key: each for page in pages for each in page}
        for label in labels:
            if line := lines.get(label.key):
                label.author, label.name = line.author, Label.at(line, label.key, credential=label.credential).name
            else:
                label.own = 0
        return labels

    async def save(self) -> None:
        """Before live lines are stored. The labels are saved too, or a restart would end their reach."""
        live = self.live
        await self.add(near := live.near[:])
        del live.near[: len(near)]
        if live.changed:
            # Neither an author nor an exact time, which would show whose line it was.
            labels = [
                replace(each, author="", name="", time=each.time and each.time // _HOUR * _HOUR) for each in live.labels
            ]
            live.changed = False
            try:
                await self._store.remember(_SETTING, json.encode(labels).decode())
            except BaseException:
                live.changed = True
                raise

    async def add(self, keys: Collection[int]) -> None:
        if keys:
            self._indexer.guard(near_labels=keys)
            await self._tombstones.note(NEAR_LABEL, keys)

    async def latest(self, channel: str) -> list[Message]:
        """The last lines of a channel or thread, as far as a label reaches."""
        latest: list[Message] = []
        async for page in self._store.messages(Selection(channel=channel)):
            talk = (each for each in page if each.kind is Kind.MEMBER and each.to != Mark.REACTION)
            latest += (each for each in talk if each.channel == channel)
            latest = sorted(latest, key=lambda each: each.time or 0)[-REACH:]
        return latest

    async def adjoin(self, earlier: Sequence[Message], later: Sequence[Message]) -> None:
        await self.add(await asyncio.to_thread(_across, earlier, later))

    async def before_deleting(self, keys: Sequence[int], replacements: Sequence[Message]) -> None:
        """It guards in memory, and `save` must follow.

        A replacement goes to the end of the store, away from the labels near its row and the lines near its own.
        """
        vicinity, near = await reached_from(self._store, keys, replacements), set[int]()
        if moved := {each.key or 0 for each in replacements}:
            reach = await self._store.around(await self._store.rows_of(list(moved)), REACH)
            near = moved.intersection((await _replay(self._store, reach.values(), None)).near)
        for each in self._unstored():
            vicinity.follow(each)
        if near := near.union(vicinity.near).difference(set(keys) - moved):
            self._indexer.guard(near_labels=near)
            self.live.near += near
        self.live.adopt(vicinity.labels)


async def labels_among(store: Store, keys: Sequence[int], replacements: Iterable[Message] = ()) -> dict[int, str]:
    """The texts of those that have a label, each with the text that replaces it."""
    new = {each.key: each.text for each in replacements}
    labelled: dict[int, str] = {}
    for at in range(0, len(keys), PAGE):
        labelled |= await asyncio.to_thread(_labelled, await store.texts(keys[at : at + PAGE]), new)
    return labelled


async def reached_from(store: Store, keys: Sequence[int], replacements: Iterable[Message] = ()) -> Vicinity:
    """As it would stand at the end of the store, had the labels in these messages been lost."""
    labelled = await labels_among(store, keys, replacements)
    if not (rows := await store.rows_of(list(labelled)) if labelled else []):
        return Vicinity()
    credentials = await asyncio.to_thread(lambda: [key for key, text in labelled.items() if names_secret(text)])
    reach = await store.around(rows, REACH)
    latest = [row for row, near in reach.items() if near.stop == ENDLESS]
    vicinity = await _replay(store, [reach[row] for row in (*await store.rows_of(credentials), *latest)], labelled)
    vicinity.near += await store.answers_to(list(labelled), range(reach[min(reach)].start, reach[max(reach)].stop))
    vicinity.keep_only(await store.keys_in(range(min(latest), ENDLESS)) if latest else ())
    return vicinity


def _across(earlier: Sequence[Message], later: Sequence[Message]) -> set[int]:
    """The lines of each run that a label in the other reaches."""
    runs = [
        [replace(each.in_full(), key=message_key(each)) for each in run] for run in (earlier[-REACH:], later[:REACH])
    ]
    near: set[int] = set()
    for labelled, reached in (runs, runs[::-1]):
        vicinity = Vicinity()
        _follow(vicinity, runs[0] + runs[1], {each.key or 0: each.text[:MAX_TEXT] for each in labelled})
        near.update({each.key or 0 for each in reached}.intersection(vicinity.near))
    return near


def _labelled(texts: Iterable[tuple[int, str]], new: dict[int | None, str]) -> dict[int, str]:
    both = ((key, f"{text}\n{new[key]}" if key in new else text) for key, text in texts)
    return {key: text for key, text in both if has_label(text)}


async def _replay(store: Store, reaches: Iterable[range], lost: dict[int, str] | None) -> Vicinity:
    vicinity = Vicinity()
    for window in _windows(reaches):
        await asyncio.to_thread(_follow, vicinity, await store.said_in(window), lost)
    return vicinity


def _follow(vicinity: Vicinity, messages: Iterable[Message], lost: dict[int, str] | None) -> None:
    """As if these texts, by key, were lost; or with None, every one."""
    for each in messages:
        if not (each.skip or each.from_bot):
            vicinity.follow(each)
        if text := each.text if lost is None else lost.get(each.key or 0):
            vicinity.lose(each, each.key or 0, text)


def _windows(reaches: Iterable[range]) -> Iterator[range]:
    """These rows, each once, a page at a time."""
    window = range(0)
    for rows in sorted(reaches, key=lambda each: (each.start, each.stop)):
        if rows.start > window.stop or len(window) > PAGE:
            if window:
                yield window
            window = range(max(window.stop, rows.start), rows.stop)
        else:
            window = range(window.start, rows.stop)
    if window:
        yield window
