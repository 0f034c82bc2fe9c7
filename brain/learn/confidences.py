"""Requests for secrecy: what their authors said just before and after one is kept for them alone."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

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
from brain.text.tokens import plain_words
from brain.text.utterances import confides, read
from brain.threads import Worker

_LINES = 3  # how far a request reaches, each way
_SECONDS = 300
_DAY = 86_400
_TO_THE_BOT = _DAY, 3600  # seconds back and on: second thoughts come late
_NAMEABLE = 200  # of an author's told lines, the newest
_QUOTABLE = 5000  # of everyone's
_LATEST = 10  # of an author's personal lines, among which a request may still hold
_MOST_OPEN = 1000
_OF_OTHERS = 5  # lines that one author's requests of one day may cover, as nothing frees them again


@dataclass
class _Open:
    """A request that is still to cover its author's next lines."""

    request: Message
    left: int = _LINES

    def reaches(self, message: Message) -> bool:
        """Counts the line against it."""
        if not self.left or message.to == Mark.REACTION:
            return False
        later = (message.time or 0) - (self.request.time or 0)
        self.left -= later >= 0  # an earlier line may have waited for its turn
        return abs(later) <= _reach(self.request)[1]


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
        self._open: LRUCache[tuple[str, str], _Open] = LRUCache(_MOST_OPEN)  # by author and channel
        self._asked: LRUCache[str, _Open] = LRUCache(_MOST_OPEN)  # by author, if said to the bot
        self._of_others: LRUCache[tuple[str, float], set[int]] = LRUCache(_MOST_OPEN)  # by author and day

    async def heard(self, request: Message) -> None:
        """`request.told` is Mark.TOLD if it was said to the bot. Its `sources` are lines that it points at."""
        meant = [*request.sources, *await self._worker.run(_quoted_by, self._indexer.index, request)]
        if request.answers and (key := self._writer.intake.key_of(request.answers, discord=request.discord)):
            meant.append(key)
        named = await self._worker.run(_named_by, self._indexer.index, request)
        request = replace(request, text="", quoted="", sources=(*await self._allowed(request, meant), *named))
        self._open[request.author, request.channel] = _Open(request)
        if request.told == Mark.TOLD:
            self._asked[request.author] = _Open(request)
        await self._honour([request])
        saved = await self._snapshots.ask(lambda store: _covered_by(store, request))  # for a restore after a reset
        await self._tombstones.note(CONFIDED, saved)

    async def after(self, message: Message) -> None:
        """For a live message that is stored, and may follow a request."""
        index = self._indexer.index
        # Small talk, and a move to another channel, use up the first and not the second.
        near = self._open.get((message.author, message.channel))
        asked = self._asked.get(message.author) if message.to == Mark.TOLD else None
        if reaching := [each.request for each in (near, asked) if each and each.reaches(message)]:
            await self._honour([replace(reaching[0], sources=(message.key or 0,))])
        elif message.to == Mark.TOLD:
            lines, about = index.told
            own = lines[(about["author"] == name_hash(message.author)) & has_mark(about, Mark.PERSONAL)]
            requests = await self._read(_requests_among(index, own[-_LATEST:]))
            await self._honour([each for each in requests if abs((message.time or 0) - (each.time or 0)) <= _SECONDS])

    async def review(self) -> None:
        """After an import or a restore, which may bring requests, or lines from before theirs."""
        index = self._indexer.index
        confided = (await self._tombstones.erasures(pending=False)).get(CONFIDED, ())
        requests = await self._worker.run(_requests_among, index, index.marked(Mark.PERSONAL)[0])
        await self._honour(await self._read(list(set(requests).difference(confided))), confided)

    async def _allowed(self, request: Message, keys: Sequence[int]) -> set[int]:
        """Of the lines that it points at: its author's own, and a few of other people's unless they are ignored."""
        if not keys:
            return set()
        await self._writer.catch_up()
        lines = await self._eraser.versions(keys)
        others = {each.key or 0 for each in lines if each.kind is Kind.MEMBER and each.author != request.author}
        covered = self._of_others.setdefault((request.author, (request.time or 0) // _DAY), set())
        # Without a reply, it may just happen to follow the bot's last answer.
        if not request.answers or request.skip == IGNORED or len(covered | others) > _OF_OTHERS:
            return set(keys) - others
        covered |= others
        return set(keys)

    async def _honour(self, requests: Sequence[Message], earlier: Sequence[int] = ()) -> None:
        if not (requests or earlier):
            return
        async with self._writer.changing():
            keys = [key for request in requests for key in await _covered_by(self._store, request)]
            await self._tombstones.note(CONFIDED, keys)  # where no restore can undo it
            covered = await self._read([*keys, *earlier])
            if personal := [replace(each, to=Mark.PERSONAL) for each in covered if each.to != Mark.PERSONAL]:
                await self._eraser.delete([each.key or 0 for each in personal], then_insert=personal)
        await self._writer.flush()

    async def _read(self, keys: Sequence[int]) -> list[Message]:
        if not keys:
            return []
        return [each async for page in self._store.messages(Selection(keys=tuple(keys))) for each in page]


def _reach(request: Message) -> tuple[int, int]:
    return _TO_THE_BOT if request.told == Mark.TOLD else (_SECONDS, _SECONDS)


def _named_by(index: Index, request: Message) -> list[int]:
    """Its author's told lines on its subject, as in "don't tell anyone about the party". One word may be filler."""
    subject = {word for each in read(request.text, index.language) if each.confides for word in each.content}
    if not subject:
        return []
    numbers, about = index.marked(Mark.TOLD)
    lines = index.lines(numbers[about["author"] == name_hash(request.author)][-_NAMEABLE:])
    words = (plain_words(lines.text(at)) for at in range(len(lines)))
    keys, needed = lines.about["key"].tolist(), max(1, len(subject) - 1)
    return [key for key, held in zip(keys, words, strict=True) if len(subject.intersection(held)) >= needed]


def _quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it replies to a copy of. The bot turns "I" and "you" round, so little words do not count."""
    if not request.quoted:
        return []
    lines = index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
    little = index.language.ignored | index.language.dialogue
    copy = set(plain_words(request.quoted)) - little
    alike = (at for at in range(len(lines)) if len(copy) > 1 and copy.issubset(plain_words(lines.text(at))))
    return [int(lines.about["key"][at]) for at in alike]


async def _covered_by(store: Store, request: Message) -> list[int]:
    """The keys of the request, if it is stored, of its author's lines around it, and of those that it points at."""
    direct = request.told == Mark.TOLD
    back, on = _reach(request)
    since, until = (None, None) if request.time is None else (request.time - back, request.time + on)
    said = await _talk(store, Selection(author=request.author, since=since, until=until))
    here = [each for each in said if request.channel in (each.channel, each.parent) or each.channel == request.parent]
    covered = _around(request, here, _LINES)
    if direct:  # small talk in between, or a move to a thread, does not change what it is about
        told = [each for each in said if each.to in (Mark.TOLD, Mark.PERSONAL)]
        covered += _around(request, told, 0)
        covered += [each for each in told if request.time and 0 < request.time - (each.time or 0) <= _SECONDS]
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
    return [key for at, key in enumerate(lines.about["key"].tolist()) if confides(lines.text(at))]
