"""Requests for secrecy: what their authors said just before and after one is kept for them alone."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from msgspec.structs import replace

from brain.index.arrays import Array
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.indexer import Indexer
from brain.index.segment import has_mark
from brain.learn.eraser import Eraser
from brain.learn.writer import Writer
from brain.message import IGNORED, Kind, Mark, Message
from brain.request import Selection
from brain.storage.snapshots import Snapshots
from brain.storage.store import Store
from brain.storage.tombstones import CONFIDED, Tombstones
from brain.text.language import Language
from brain.text.sequels import is_sequel, takes_up
from brain.text.tokens import plain_words
from brain.text.utterances import Person, Utterance, confides, read
from brain.threads import Worker

_LINES = 3  # how far a request reaches, each way
_NEAR = 20  # lines of anyone's
_SECONDS = 300
_HOUR = 3600
_DAY = 86_400
_NAMEABLE = 400  # of an author's told lines, the newest
_QUOTABLE = 5000  # of everyone's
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

    async def heard(self, message: Message, since: float) -> list[Message]:
        """`told` is Mark.TOLD if it was said to the bot. Its `sources` are lines that it points at.

        If it singles out no line, it is about its author's last run, unless that ended before `since`.
        """
        index, told = self._indexer.index, await self.told_by(message)
        said = await self._worker.run(read, message.text, index.language)
        meant = [*message.sources, *await self._worker.run(quoted_by, index, message)]
        if message.answers and (key := self._writer.intake.key_of(message.answers, discord=message.discord)):
            meant.append(key)
        own = await self._worker.run(_named_by, said, told)
        singled = own or (message.answers and await _talk(self._store, Selection(keys=tuple(meant))))
        if message.told == Mark.TOLD and not singled and _identity(message) not in self._done:
            run = _last_run(message, told)
            if run and (run[0].time or 0) >= since and await self._worker.run(_looks_back, said, index.language):
                own = run
        hearsay = await self._worker.run(_about_author, index, message, said)
        allowed = await self.allowed(message, meant) | await self.allowed(message, hearsay, surely=True)
        sources = (*allowed, *(each.key or 0 for each in own))
        pointing = replace(message, text="", quoted="", sources=sources)
        request = self._open[message.author, message.channel] = _Request(pointing, _reach(message))
        if request.reach.anywhere:
            self._asked[message.author] = _Request(pointing, request.reach)
        covered = await self._honour([request])
        saved = await self._snapshots.ask(lambda store: _covered_by(store, request))  # for a restore after a reset
        await self._tombstones.note(CONFIDED, saved)
        self._done[_identity(message)] = None
        return covered

    async def told_by(self, request: Message) -> list[Message]:
        """The latest statements that its author has made to the bot, other than itself, in order of time."""
        index = self._indexer.index
        about = index.told[1]
        keys = about["key"][about["author"] == name_hash(request.author)][-_NAMEABLE:].tolist()
        lines = await _talk(self._store, Selection(keys=tuple(keys), author=request.author))
        others = [each for each in lines if not request.time or each.time != request.time]
        return await self._worker.run(_stating, others, index.language)

    def has_heard(self, message: Message) -> bool:
        """A bot hands a request over as it arrives, and learns it later. What it replies to may come in between."""
        return not message.answers and _identity(message) in self._done

    async def after(self, message: Message) -> None:
        """For a live message that is stored, and may follow a request."""
        index = self._indexer.index
        # Small talk, and a move to another channel, use up the first and not the second.
        near = self._open.get((message.author, message.channel))
        asked = self._asked.get(message.author) if message.to == Mark.TOLD else None
        covered = [each for each in (near, asked) if each and each.reaches(message)]
        if covered or (message.to == Mark.TOLD and await self._worker.run(_follows_secret, index, message)):
            await self.withhold([message.key or 0])
        elif message.to == Mark.TOLD:  # the request may be from before a restart
            lines, about = index.told
            own = lines[(about["author"] == name_hash(message.author)) & has_mark(about, Mark.PERSONAL)]
            requests = await self._read(_requests_among(index, own[-_LATEST:]))
            recent = (each for each in requests if abs((message.time or 0) - (each.time or 0)) <= _SECONDS)
            await self._honour(list(map(_Request, recent)))

    async def review(self) -> None:
        """After an import or a restore, which may bring requests, or lines from before theirs."""
        index = self._indexer.index
        confided = (await self._tombstones.erasures(pending=False)).get(CONFIDED, ())
        requests = await self._worker.run(_requests_among, index, index.marked(Mark.PERSONAL)[0])
        await self._honour(list(map(_Request, await self._read(list(set(requests).difference(confided))))), confided)

    async def withhold(self, keys: Sequence[int]) -> None:
        """Keep these lines for their authors alone, for good."""
        await self._tombstones.note(CONFIDED, keys)
        await self._honour([], keys)

    async def allowed(self, request: Message, keys: Sequence[int], *, surely: bool = False) -> set[int]:
        """Of the lines that it points at: its author's own, and a few of other people's unless they are ignored."""
        if not keys:
            return set()
        lines = await self._eraser.versions(keys)
        others = {each.key or 0 for each in lines if each.kind is Kind.MEMBER and each.author != request.author}
        covered = self._of_others.setdefault((request.author, (request.edited or request.time or 0) // _DAY), set())
        # Without a reply, it may just happen to follow the bot's last answer.
        if not (request.answers or surely) or request.skip == IGNORED or len(covered | others) > _OF_OTHERS:
            return set(keys) - others
        covered |= others
        return set(keys)

    async def _honour(self, requests: Sequence[_Request], earlier: Sequence[int] = ()) -> list[Message]:
        if not (requests or earlier):
            return []
        async with self._writer.changing():
            keys = [key for request in requests for key in await _covered_by(self._store, request)]
            await self._tombstones.note(CONFIDED, keys)  # where no restore can undo it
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


def _stating(lines: list[Message], language: Language) -> list[Message]:
    return [line for line in lines if line.to == Mark.TOLD or any(each.states for each in read(line.text, language))]


def _looks_back(said: list[Utterance], language: Language) -> bool:
    """Whether a request is about something earlier. It may bring its own news, or ask "can you keep a secret?"."""
    rest = [part for each in said for part in read(each.book.confiding.remove(each.text).strip(" ,:"), language)]
    if not said or any(each.states and each.is_plain for each in rest):
        return False
    points = any(not each.book.pronouns.isdisjoint(each.words) for each in said)
    offers = any(each.asks and each.person is Person.BOT and not each.content for each in rest)
    return points or not (offers or any(each.states and each.person is Person.TELLER for each in rest))


def _named_by(said: list[Utterance], told: list[Message]) -> list[Message]:
    """The lines on its subject, as in "don't tell anyone about the party". One word may be filler."""
    subject = {word for each in said if each.confides for word in each.content}
    return [each for each in told if len(subject.intersection(plain_words(each.text))) >= max(1, len(subject) - 1)]


def _follows_secret(index: Index, message: Message) -> bool:
    """Decided once and for all, as the secret may be erased later."""
    lines, about = index.told
    own = (about["author"] == name_hash(message.author)) & (about["key"] != message.key) & (lines >= index.size - _NEAR)
    secret = lines[own][-_LINES:][has_mark(about[own][-_LINES:], Mark.PERSONAL)]
    end = index.size + len(index.hidden_rows)
    near = np.arange(max(0, end - _NEAR), end)
    here = (index.about(near, "channel") == name_hash(message.channel)) & (index.about(near, "key") != message.key)
    earlier, last = _sentences(index, secret), _sentences(index, near[here & index.of_kind(near, Kind.MEMBER)][-1:])
    stated = (each for each in read(message.text, index.language) if each.states)
    return any(is_sequel(each, earlier) or any(takes_up(each, other) for other in last) for each in stated)


def _sentences(index: Index, numbers: Array) -> list[Utterance]:
    lines = index.lines(numbers)
    return [each for at in range(len(lines)) for each in index.read(lines.text(at))]


def _about_author(index: Index, request: Message, said: list[Utterance]) -> list[int]:
    """The last told lines that name its author, and are on its subject or have just been repeated."""
    if request.told != Mark.TOLD or not (name := set(plain_words(request.name or request.author)[:1])):
        return []
    subject = {word for each in said for word in each.content} - name
    lines = index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
    words = ((key, set(plain_words(lines.text(at)))) for at, key in enumerate(lines.about["key"].tolist()))
    return [key for key, each in words if name <= each and (key in request.sources or subject & each)][-_LINES:]


def quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it replies to the bot's copy of. Little words, such as "I" and "you", may differ."""
    copy = set(plain_words(request.quoted)) - index.language.ignored - index.language.dialogue
    if not request.quotes_bot or len(copy) < 2:
        return []
    lines = index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
    return [key for at, key in enumerate(lines.about["key"].tolist()) if copy.issubset(plain_words(lines.text(at)))]


def _last_run(request: Message, told: list[Message]) -> list[Message]:
    """The last of these lines before a request, and those that led up to it with no long pause. The newest first."""
    run: list[Message] = []
    for each in reversed(told):
        if run and (run[-1].time or 0) - (each.time or 0) > _HOUR:
            break
        if 0 < (each.time or 0) < (request.time or 0) and (_reach(request).anywhere or _is_near(request, each)):
            run.append(each)
    return run


def _is_near(request: Message, line: Message) -> bool:
    return request.channel in (line.channel, line.parent) or line.channel == request.parent


async def _covered_by(store: Store, asked: _Request) -> list[int]:
    """The keys of the request, if it is stored, of its author's lines around it, and of those that it points at."""
    request, (back, on, anywhere) = asked.message, asked.reach
    since, until = (None, None) if request.time is None else (request.time - back, request.time + on)
    said = await _talk(store, Selection(author=request.author, since=since, until=until))
    covered = _around(request, [each for each in said if _is_near(request, each)], _LINES)
    if anywhere:
        told = [each for each in said if each.to in (Mark.TOLD, Mark.PERSONAL)]
        covered += _around(request, told, 0) + _last_run(request, told)
    if request.sources:
        covered += await _talk(store, Selection(keys=request.sources))
    return [each.key or 0 for each in covered]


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
