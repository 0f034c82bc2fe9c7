"""Requests for secrecy: what their authors said just before and after one is kept for them alone."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from cachetools import LRUCache
from msgspec.structs import replace

from brain.index.arrays import Array, among
from brain.index.encoder import name_hash, no_lines
from brain.index.index import Index
from brain.index.indexer import Indexer
from brain.index.segment import has_mark
from brain.index.sequels import follows_secret, last_told, leans_back
from brain.index.subjects import entries_for, entries_of, has_standing_request, under_requests
from brain.learn.eraser import Eraser
from brain.learn.hearsay import echoes, is_echo, secret_words
from brain.learn.meant import own_lines_on
from brain.learn.reach import NEAR_SECONDS, Request, covered_by, reach_of
from brain.learn.referents import Referents
from brain.learn.writer import Writer
from brain.message import IGNORED, MARKS, Kind, Mark, Message
from brain.request import Selection
from brain.storage.snapshots import Snapshots
from brain.storage.store import Store
from brain.storage.tombstones import CONFIDED, STANDING, Tombstones
from brain.text.labels import is_delicate
from brain.text.requests import announces, confides, subject_of
from brain.text.utterances import read
from brain.threads import Worker

_LATEST = 10  # of an author's personal lines, among which a request may still hold
_MOST_OPEN = 1000


class Confidences:
    """Gives stored messages the personal mark."""

    def __init__(
        self,
        store: Store,
        indexer: Indexer,
        writer: Writer,
        eraser: Eraser,
        tombstones: Tombstones,
        snapshots: Snapshots,
        worker: Worker,
    ) -> None:
        self.referents = Referents(store, indexer, writer, eraser, snapshots, worker)
        self._store = store
        self._indexer = indexer
        self._writer = writer
        self._eraser = eraser
        self._tombstones = tombstones
        self._snapshots = snapshots
        self._worker = worker
        self._open: LRUCache[tuple[str, str], Request] = LRUCache(_MOST_OPEN)  # by author and channel
        self._asked: LRUCache[str, Request] = LRUCache(_MOST_OPEN)  # by author, if it reaches anywhere
        self._just_covered: LRUCache[str, tuple[Request, set[int]]] = LRUCache(_MOST_OPEN)  # by channel
        self._done: LRUCache[int, None] = LRUCache(_MOST_OPEN)

    async def load(self) -> None:
        noted = self._tombstones.noted
        self._indexer.guard(confided=await noted(CONFIDED), standing=await noted(STANDING))

    async def heard(self, message: Message, linked: list[int], since: float) -> list[Message]:
        """`told` is Mark.TOLD if it was said to the bot. It may mean its `sources`, and does mean the `linked` keys.

        With a `skip`, it does not stand. If it singles out no line, it is about its author's last run, unless that
        ended before `since`.
        """
        subject = await self._worker.run(subject_of, message.text, self._indexer.index.language)
        if not message.skip:
            await self._stand(entries_for(message.author, subject, self._indexer.index.language))
        saved, reach = await self.referents.saved(message, subject), reach_of(message)
        sources = await self.referents.find(
            message, subject, saved, linked, math.inf if _identity(message) in self._done else since
        )
        pointing = replace(message, text="", quoted="", sources=sources)
        request = self._open[message.author, message.channel] = Request(pointing, reach)
        if reach.anywhere:
            self._asked[message.author] = Request(pointing, reach)
        index, covered = self._indexer.index, await self._honour([request])
        if message.skip != IGNORED:
            if secret := await self._worker.run(secret_words, message, covered, index.language):
                self._just_covered[message.channel] = Request(pointing), secret
            overheard, told = await self._worker.run(echoes, index, message.channel, secret, covered)
            await self.withhold([*overheard, *await self.referents.allowed(message, told, of_others=True)])
        in_snapshots = set(await self._snapshots.ask(lambda store: covered_by(store, request)))
        await self._note(list(in_snapshots))
        self._done[_identity(message)] = None
        return covered + [each for each in saved if each.key in in_snapshots]

    def has_heard(self, message: Message) -> bool:
        """A bot hands a request over as it arrives, and learns it later. What it replies to may come in between."""
        return not message.answers and _identity(message) in self._done

    async def after(self, message: Message) -> None:
        """For a live message that is stored, and may follow a request."""
        index = self._indexer.index
        if self._is_awaited(message) or await self._echoes(message) or await self.follows_secret(message):
            await self.withhold([message.key or 0])
        elif message.to == Mark.PERSONAL and await self._worker.run(leans_back, message.text, index.language):
            await self._writer.catch_up()
            await self.withhold(await self._worker.run(last_told, self._indexer.index, message))
        elif message.to == Mark.TOLD:  # the request may be from before a restart
            lines, about = index.told_by(name_hash(message.author))
            own = lines[has_mark(about, Mark.PERSONAL)]
            requests = await self._read(_requests_among(index, own[-_LATEST:]))
            recent = (each for each in requests if abs((message.time or 0) - (each.time or 0)) <= NEAR_SECONDS)
            await self._honour(list(map(Request, recent)))

    def _is_awaited(self, message: Message) -> bool:
        """Whether it is one of the next few lines after a request, and counts it as that."""
        # Small talk, and a move to another channel, use up the first and not the second.
        near = self._open.get((message.author, message.channel))
        asked = self._asked.get(message.author) if message.to == Mark.TOLD else None
        reaching = [each for each in (near, asked) if each and each.reaches(message)]
        return bool(reaching) and not announces(message.text)

    async def _echoes(self, message: Message) -> bool:
        """Whether it is overheard, and says back a line that a request has just covered."""
        request, secret = self._just_covered.get(message.channel, (None, ()))
        if not request or message.to in MARKS or (message.time or 0) - (request.message.time or 0) > NEAR_SECONDS:
            return False
        said = await self._worker.run(read, message.text, self._indexer.index.language)
        return is_echo(said, secret) and request.reaches(message)

    async def edited(self, key: int, time: float) -> None:
        """The new words may be under a request, or show what the lines around them were about."""
        for message in await self._read([key]):
            if self._is_awaited(replace(message, time=time)) or await self.follows_secret(message):
                await self.withhold([key])
            elif message.to == Mark.PERSONAL and is_delicate(message.text):
                await self._honour([Request(replace(message, sources=()))])

    async def review(self) -> None:
        """After an import or a restore, which may bring requests, or lines from before theirs."""
        index, run = self._indexer.index, self._worker.run
        personal, about = index.marked(Mark.PERSONAL)
        new = await run(_requests_among, index, personal[~among(index.guarded.confided, about["key"])])
        requests, entries = [], []
        for each in await self._read(new):
            subject = await run(subject_of, each.text, index.language)
            told, overheard = await run(own_lines_on, index, subject, each.author, no_lines())
            requests.append(Request(replace(each, sources=(*told, *overheard))))
            entries += entries_for(each.author, subject, index.language)
        await self._stand(entries)
        await self._honour(requests)
        await self._mark_freed()

    async def adopt(self, entries: Iterable[int]) -> None:
        """Those of standing requests that were made elsewhere."""
        if await self._stand(entries):
            self._writer.in_background(self._mark_freed)  # chat must not wait for a restore

    async def _mark_freed(self) -> None:
        await self._writer.flush()
        await self.withhold(await self._worker.run(_freed, self._indexer.index))

    async def forget(self, author: str) -> None:
        """Their standing requests show what they had secrets about."""
        if entries := entries_of(self._indexer.index, author):
            await self._tombstones.strike(STANDING, entries)
            self._indexer.lift_standing(entries)

    async def withhold(self, keys: Sequence[int]) -> None:
        """Keep these lines for their authors alone, for good."""
        await self._honour([], keys)

    async def follows_secret(self, message: Message) -> bool:
        """It is decided once and for all, as the secret may be erased later."""
        index = self._indexer.index
        if message.to in (Mark.PERSONAL, Mark.REACTION):
            return False
        if message.to != Mark.TOLD and not has_standing_request(index, message.author):
            return False
        return await self._worker.run(lambda: follows_secret(index, message, read(message.text, index.language)))

    async def _stand(self, entries: Iterable[int]) -> bool:
        """Returns whether any was new."""
        given = np.fromiter(entries, np.int64)
        if new := set(given[~among(self._indexer.index.guarded.standing, given)].tolist()):
            await self._tombstones.note(STANDING, new)
            self._indexer.guard(standing=new)
        return bool(new)

    async def _note(self, keys: Sequence[int]) -> None:
        """Where no restore can undo it."""
        if keys:
            self._indexer.guard(confided=keys)
            await self._tombstones.note(CONFIDED, keys)

    async def _honour(self, requests: Sequence[Request], named: Sequence[int] = ()) -> list[Message]:
        """Mark what these requests cover, and the lines with the `named` keys."""
        if not (requests or named):
            return []
        await self._note(named)  # at once, as a restore may hold up the rest
        async with self._writer.changing():
            keys = [key for request in requests for key in await covered_by(self._store, request)]
            await self._note(keys)
            covered = await self._read([*keys, *named])
            if personal := [replace(each, to=Mark.PERSONAL) for each in covered if each.to != Mark.PERSONAL]:
                await self._eraser.delete([each.key or 0 for each in personal], then_insert=personal)
        await self._writer.flush()
        return covered

    async def _read(self, keys: Sequence[int]) -> list[Message]:
        if not keys:
            return []
        return [each async for page in self._store.messages(Selection(keys=tuple(keys))) for each in page]


def _identity(request: Message) -> int:
    return hash((request.author, request.channel, request.id, request.time, request.text, request.told == Mark.TOLD))


def _freed(index: Index) -> list[int]:
    """The keys of lines that lack the personal mark, though a request covers them."""
    return [*index.about(index.having("key", index.guarded.confided), "key").tolist(), *under_requests(index)]


def _requests_among(index: Index, numbers: Array) -> list[int]:
    lines = index.lines(numbers[index.of_kind(numbers, Kind.MEMBER)])
    return [key for at, key in enumerate(lines.about["key"].tolist()) if confides(lines.text(at), addressed=True)]
