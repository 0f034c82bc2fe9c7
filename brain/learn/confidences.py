"""Requests for secrecy: what their authors said just before and after one is kept for them alone."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache
from msgspec.structs import replace

from brain.index.arrays import Array
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.indexer import Indexer
from brain.index.segment import has_mark
from brain.index.sequels import follows_secret
from brain.index.subjects import MOST_LINES, standing_requests, subject_of
from brain.learn.eraser import Eraser
from brain.learn.meant import echoes, hearsay, looks_back, overheard_on, quoted_by, statements, told_on
from brain.learn.writer import Writer
from brain.message import IGNORED, MARKS, Kind, Mark, Message
from brain.request import Selection
from brain.storage.snapshots import Snapshots
from brain.storage.store import Store
from brain.storage.tombstones import CONFIDED, STANDING, Tombstones
from brain.text.utterances import announces, confides, read
from brain.threads import Worker

_LINES = 3  # how far a request reaches, each way
_SECONDS = 300
_HOUR = 3600
_DAY = 86_400
_MOST_QUOTED = 3  # or a reply to two common words would guard every told line that has them
_LATEST = 10  # of an author's personal lines, among which a request may still hold
_MOST_OPEN = 1000
_OF_OTHERS = 5  # lines that one author's requests of one day may cover, as nothing frees them again


class _Reach(NamedTuple):
    back: int  # seconds
    on: int
    anywhere: bool
    """It also covers what its author tells the bot in other channels, or with small talk in between."""


_OF_THE_ROOM = _Reach(_SECONDS, _SECONDS, anywhere=False)
_HINTED = _Reach(_DAY, _SECONDS, anywhere=False)  # it may be no request at all
_OF_THE_BOT = _Reach(_DAY, _HOUR, anywhere=True)  # second thoughts come late


@dataclass
class _Request:
    """One that may still cover its author's next lines."""

    message: Message
    reach: _Reach = _OF_THE_ROOM
    left: int = _LINES

    def reaches(self, line: Message) -> bool:
        """Counts the line against it."""
        if not self.left or line.to == Mark.REACTION:
            return False
        later = (line.time or 0) - (self.message.time or 0)
        self.left -= later >= 0  # an earlier line may have waited for its turn
        return abs(later) <= self.reach.on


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
        self._store = store
        self._indexer = indexer
        self._writer = writer
        self._eraser = eraser
        self._tombstones = tombstones
        self._snapshots = snapshots
        self._worker = worker
        self._open: LRUCache[tuple[str, str], _Request] = LRUCache(_MOST_OPEN)  # by author and channel
        self._asked: LRUCache[str, _Request] = LRUCache(_MOST_OPEN)  # by author, if it reaches anywhere
        self._of_others: LRUCache[tuple[str, float], set[int]] = LRUCache(_MOST_OPEN)  # by author and day
        self._done: LRUCache[int, None] = LRUCache(_MOST_OPEN)

    async def load(self) -> None:
        noted = self._tombstones.noted
        self._indexer.guard(confided=await noted(CONFIDED), standing=await noted(STANDING))

    async def heard(self, message: Message, since: float) -> list[Message]:
        """`told` is Mark.TOLD if it was said to the bot. Its `sources` are lines that it points at.

        If it singles out no line, it is about its author's last run, unless that ended before `since`.
        """
        sources, reach = await self._meant(message, since), _reach(message)
        pointing = replace(message, text="", quoted="", sources=sources)
        request = self._open[message.author, message.channel] = _Request(pointing, reach)
        if reach.anywhere:
            self._asked[message.author] = _Request(pointing, reach)
        index, covered = self._indexer.index, await self._honour([request])
        await self.withhold(await self._worker.run(echoes, index, message, covered))
        await self._stand([each for each in covered if (each.id, each.time) == (message.id, message.time)])
        # For a restore after a reset.
        await self._note(await self._snapshots.ask(lambda store: _covered_by(store, request)))
        self._done[_identity(message)] = None
        return covered

    async def _meant(self, request: Message, since: float) -> tuple[int, ...]:
        """The keys of the lines that it points at or names, or else of its author's last run."""
        index, run = self._indexer.index, self._worker.run
        subject = await run(subject_of, request.text, index.language)
        told = await run(told_on, index, subject, request.author)
        own = told + await run(overheard_on, index, subject, request.author)
        pointed = (*request.sources, *await run(quoted_by, index, request))
        if request.answers and (key := self._writer.intake.key_of(request.answers, discord=request.discord)):
            pointed += (key,)
        # Without a reply, it may just happen to follow the bot's last answer.
        allowed = await self._allowed(request, pointed, of_others=bool(request.answers))
        if request.told != Mark.TOLD:
            return (*allowed, *own)
        replied_to = await _talk(self._store, Selection(keys=pointed)) if request.answers else []
        if not ((subject.named and told) or replied_to or _identity(request) in self._done):
            last = _last_run(request, await self.told_by(request), anywhere=_reach(request).anywhere)
            if last and (last[0].time or 0) >= since and await run(looks_back, request.text, index.language):
                own += [each.key or 0 for each in last]
        retold = await run(hearsay, index, request, subject)
        return (*allowed, *own, *await self._allowed(request, retold[-_OF_OTHERS:], of_others=True))

    async def labelled_by(self, label: Message) -> set[int]:
        """The told lines that a label such as `password` reaches, in reply to the bot's copy."""
        quoted = await self._worker.run(quoted_by, self._indexer.index, label)
        return await self._allowed(label, [*label.sources, *quoted[-_MOST_QUOTED:]], of_others=bool(label.answers))

    async def told_by(self, request: Message) -> list[Message]:
        """The latest statements that its author has made to the bot, other than itself, in order of time."""
        index = self._indexer.index
        keys = index.told_by(name_hash(request.author))[1]["key"][-MOST_LINES:].tolist()
        lines = await _talk(self._store, Selection(keys=tuple(keys), author=request.author))
        others = [each for each in lines if not request.time or each.time != request.time]
        return await self._worker.run(statements, others, index.language)

    def has_heard(self, message: Message) -> bool:
        """A bot hands a request over as it arrives, and learns it later. What it replies to may come in between."""
        return not message.answers and _identity(message) in self._done

    async def learned(self, request: Message) -> None:
        """For one that it `has_heard`, now that it is stored."""
        await self.withhold([request.key or 0])
        await self._stand([request])

    async def after(self, message: Message) -> None:
        """For a live message that is stored, and may follow a request."""
        index = self._indexer.index
        # Small talk, and a move to another channel, use up the first and not the second.
        near = self._open.get((message.author, message.channel))
        asked = self._asked.get(message.author) if message.to == Mark.TOLD else None
        covered = [each for each in (near, asked) if each and each.reaches(message)]
        if (covered and not announces(message.text)) or await self.follows_secret(message):
            await self.withhold([message.key or 0])
        elif message.to == Mark.TOLD:  # the request may be from before a restart
            lines, about = index.told_by(name_hash(message.author))
            own = lines[has_mark(about, Mark.PERSONAL)]
            requests = await self._read(_requests_among(index, own[-_LATEST:]))
            recent = (each for each in requests if abs((message.time or 0) - (each.time or 0)) <= _SECONDS)
            await self._honour(list(map(_Request, recent)))

    async def edited(self, key: int) -> None:
        """The new words may be on the subject of a request."""
        for message in await self._read([key]):
            if await self.follows_secret(message):
                await self.withhold([key])

    async def review(self) -> None:
        """After an import or a restore, which may bring requests, or lines from before theirs."""
        index = self._indexer.index
        confided = await self._tombstones.noted(CONFIDED)
        keys = await self._worker.run(_requests_among, index, index.marked(Mark.PERSONAL)[0])
        requests = await self._read(list(set(keys).difference(confided)))
        await self._honour([await self._worker.run(_with_own_lines, index, each) for each in requests], confided)
        await self._stand(requests)

    async def withhold(self, keys: Sequence[int]) -> None:
        """Keep these lines for their authors alone, for good."""
        await self._note(keys)
        await self._honour([], keys)

    async def follows_secret(self, message: Message) -> bool:
        """It is decided once and for all, as the secret may be erased later."""
        index = self._indexer.index
        if message.to != Mark.TOLD and (message.to in MARKS or not len(standing_requests(index, message.author))):
            return False
        return await self._worker.run(lambda: follows_secret(index, message, read(message.text, index.language)))

    async def _stand(self, requests: Sequence[Message]) -> None:
        """List those of these stored requests that hold for later lines."""
        for each in requests:
            if (await self._worker.run(subject_of, each.text, self._indexer.index.language)).stands:
                self._indexer.guard(standing=[each.key or 0])
                await self._tombstones.note(STANDING, [each.key or 0])

    async def _note(self, keys: Sequence[int]) -> None:
        """Where no restore can undo it."""
        if keys:
            self._indexer.guard(confided=keys)
            await self._tombstones.note(CONFIDED, keys)

    async def _allowed(self, request: Message, keys: Sequence[int], *, of_others: bool) -> set[int]:
        """Of the lines that it points at: its author's own, and a few of other people's unless they are ignored."""
        if not keys:
            return set()
        lines = await self._eraser.versions(keys)
        others = {each.key or 0 for each in lines if each.kind is Kind.MEMBER and each.author != request.author}
        covered = self._of_others.setdefault((request.author, (request.edited or request.time or 0) // _DAY), set())
        if not of_others or request.skip == IGNORED or len(covered | others) > _OF_OTHERS:
            return set(keys) - others
        covered |= others
        return set(keys)

    async def _honour(self, requests: Sequence[_Request], earlier: Sequence[int] = ()) -> list[Message]:
        if not (requests or earlier):
            return []
        async with self._writer.changing():
            keys = [key for request in requests for key in await _covered_by(self._store, request)]
            await self._note(keys)
            covered = await self._read([*keys, *earlier])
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


def _reach(request: Message) -> _Reach:
    """One with no text is handed over again, for another nick of its author."""
    if request.told != Mark.TOLD:
        return _OF_THE_ROOM
    return _HINTED if request.text and not confides(request.text) else _OF_THE_BOT


def _with_own_lines(index: Index, request: Message) -> _Request:
    subject = subject_of(request.text, index.language)
    own = told_on(index, subject, request.author) + overheard_on(index, subject, request.author)
    return _Request(replace(request, sources=tuple(own)))


def _last_run(request: Message, told: list[Message], *, anywhere: bool) -> list[Message]:
    """The last of these lines before a request, and those that led up to it with no long pause. The newest first."""
    run: list[Message] = []
    for each in reversed(told):
        if run and (run[-1].time or 0) - (each.time or 0) > _HOUR:
            break
        if 0 < (each.time or 0) < (request.time or 0) and (anywhere or _is_near(request, each)):
            run.append(each)
    return run


def _is_near(request: Message, line: Message) -> bool:
    return request.channel in (line.channel, line.parent) or line.channel == request.parent


async def _covered_by(store: Store, asked: _Request) -> list[int]:
    """The keys of the request, if it is stored, of its author's lines around it, and of those that it points at."""
    request, (back, on, anywhere) = asked.message, asked.reach
    since, until = (None, None) if request.time is None else (request.time - back, request.time + on)
    said = await _talk(store, Selection(author=request.author, since=since, until=until))
    near = [each for each in said if _is_near(request, each)]
    covered = _around(request, near, _LINES)
    if anywhere:
        told = [each for each in said if each.to in (Mark.TOLD, Mark.PERSONAL)]
        covered += _around(request, told, 0) + _last_run(request, told, anywhere=True)
        covered += [each for each in near if 0 < (request.time or 0) - (each.time or 0) <= _HOUR]
    if request.sources:
        covered += await _talk(store, Selection(keys=request.sources))
    return [each.key or 0 for each in covered if not _is_beyond(request, each)]


def _is_beyond(request: Message, line: Message) -> bool:
    """Whether it came later, and is somebody else's or was told for everyone. A backfill meets such lines."""
    is_later = (line.time or 0) > (request.edited or request.time or math.inf)
    return is_later and (line.author != request.author or announces(line.text))


async def _talk(store: Store, selection: Selection) -> list[Message]:
    """In order of time."""
    said = [each async for page in store.messages(selection) for each in page]
    said = [each for each in said if each.kind is Kind.MEMBER and each.to != Mark.REACTION]
    return sorted(said, key=lambda each: each.time or 0)


def _around(request: Message, said: list[Message], after: int) -> list[Message]:
    at = end = bisect_right(said, request.time or 0, key=lambda each: each.time or 0)
    for place, each in enumerate(said):  # a live one has no key yet
        if each.key == request.key or (request.key is None and each.id == request.id):
            at, end = place, place + 1
    return said[max(0, at - _LINES) : end + after]


def _requests_among(index: Index, numbers: Array) -> list[int]:
    lines = index.lines(numbers[index.of_kind(numbers, Kind.MEMBER)])
    return [key for at, key in enumerate(lines.about["key"].tolist()) if confides(lines.text(at), addressed=True)]
