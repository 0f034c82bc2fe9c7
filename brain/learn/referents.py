"""Finds the stored lines that a request for secrecy refers to, and limits how many may be other people's."""

from collections.abc import Sequence

from cachetools import LRUCache

from brain.index.encoder import name_hash
from brain.index.indexer import Indexer
from brain.learn.eraser import Eraser
from brain.learn.hearsay import hearsay, just_told
from brain.learn.meant import as_lines, own_lines_on, quoted_by, statements
from brain.learn.reach import DAY, HOUR, NEAR_SECONDS, last_run, reach_of, talk
from brain.learn.writer import Writer
from brain.message import IGNORED, TOLD_MARKS, Kind, Mark, Message
from brain.request import Selection
from brain.storage.snapshots import Snapshots
from brain.storage.store import Store
from brain.text.requests import Subject, confides, looks_back, points
from brain.threads import Worker

_MOST_QUOTED = 3  # or a reply to two common words would guard every told line that has them
_MOST_TOLD = 400  # of an author's lines, among which their last run is sought
_MOST_SAVED = 10_000  # lines that one snapshot alone holds
_PROMPTLY = 30  # seconds between a line and the bot's answer to it
_OF_OTHERS = 5  # lines that one author's requests of one day may cover, as nothing frees them again
_MOST_AUTHORS = 1000


class Referents:
    """It marks nothing."""

    def __init__(
        self, store: Store, indexer: Indexer, writer: Writer, eraser: Eraser, snapshots: Snapshots, worker: Worker
    ) -> None:
        self._store = store
        self._indexer = indexer
        self._writer = writer
        self._eraser = eraser
        self._snapshots = snapshots
        self._worker = worker
        self._of_others: LRUCache[tuple[str, float], set[int]] = LRUCache(_MOST_AUTHORS)  # by author and day

    async def saved(self, request: Message, subject: Subject) -> list[Message]:
        """The lines that it may mean, of those that only a snapshot holds."""
        saved = await self._only_saved(Selection(author=request.author)) if request.text else []
        if subject.words and request.told == Mark.TOLD:
            saved += [each for each in await self._only_saved(Selection(to=Mark.TOLD)) if each.author != request.author]
        return saved

    async def find(
        self, request: Message, subject: Subject, saved: list[Message], linked: list[int], since: float
    ) -> tuple[int, ...]:
        """The keys of the lines that it points at or names, or else of its author's last run."""
        index, run = self._indexer.index, self._worker.run
        saved_lines = await run(as_lines, saved, index.language)
        told, overheard = await run(own_lines_on, index, subject, request.author, saved_lines)
        own, shown = told + overheard, linked + await self._shown_by(request)
        allowed = await self.allowed(request, shown, of_others=True)
        # Without a reply, it may just happen to follow the bot's last answer, or to be in a thread.
        allowed |= await self.allowed(request, request.sources, of_others=bool(request.answers))
        if request.told != Mark.TOLD:
            return (*allowed, *own)
        replied_to = await talk(self._store, Selection(keys=(*shown, *(request.sources if request.answers else ()))))
        if not ((subject.named and told) or replied_to) and await run(looks_back, request.text, index.language):
            own += await self._latest_meant(request, subject, saved, since)
        lately = Selection(channel=request.channel, since=(request.time or 0) - NEAR_SECONDS, until=request.time)
        retold = await run(hearsay, index, request, subject, saved_lines)
        retold += await run(just_told, request, subject, await talk(self._store, lately), index.language)
        return (*allowed, *own, *await self.allowed(request, retold[-_OF_OTHERS:], of_others=True))

    async def _latest_meant(self, request: Message, subject: Subject, saved: list[Message], since: float) -> list[int]:
        """For a bare "that": its author's last run; and if that is not fresh, the line that the bot last repeated."""
        last = last_run(request, await self.told_by(request, saved), anywhere=reach_of(request).anywhere)
        ended = (last[0].time or 0) if last else 0
        keys = [each.key or 0 for each in last] if ended >= since else []
        is_bare = not subject.words and confides(request.text) and points(request.text)
        if is_bare and (request.time or 0) - max(ended, since) > HOUR:
            keys += await self.allowed(request, request.sources, of_others=True)
        return keys

    async def _shown_by(self, request: Message) -> list[int]:
        """The keys of the lines that it replies to or quotes."""
        keys = await self._worker.run(quoted_by, self._indexer.index, request)
        if request.quotes_bot and request.quoted_at and not (keys or request.sources):  # a "Got it." before a restart
            at = request.quoted_at
            prompts = Selection(channel=request.channel, since=at - _PROMPTLY, until=at + 0.001, to=Mark.TOLD)
            keys += [each.key or 0 for each in await talk(self._store, prompts)][-1:]
        if request.answers and (key := self._writer.intake.key_of(request.answers, discord=request.discord)):
            keys.append(key)
        return keys

    async def _only_saved(self, selection: Selection) -> list[Message]:
        """Those of these lines that a restore would bring back."""
        seen = set(await self._store.keys(selection)) if await self._snapshots.list() else set()

        async def unseen(store: Store) -> list[Message]:
            seen.update(keys := set(await store.keys(selection)) - seen)
            return await talk(store, Selection(keys=tuple(sorted(keys)[-_MOST_SAVED:])))  # keys follow the calendar

        return list(await self._snapshots.ask(unseen))

    async def labelled_by(self, label: Message) -> set[int]:
        """The told lines that a label such as `password` reaches, in reply to the bot's copy."""
        quoted = await self._worker.run(quoted_by, self._indexer.index, label)
        return await self.allowed(label, [*label.sources, *quoted[-_MOST_QUOTED:]], of_others=bool(label.answers))

    async def told_by(self, request: Message, saved: list[Message] | None = None) -> list[Message]:
        """The latest statements that its author has made to the bot, other than itself, in order of time."""
        index = self._indexer.index
        keys = index.told_by(name_hash(request.author))[1]["key"][-_MOST_TOLD:].tolist()
        lines = await talk(self._store, Selection(keys=tuple(keys), author=request.author))
        saved = await self._only_saved(Selection(author=request.author)) if saved is None else saved
        lines += [each for each in saved if each.author == request.author]
        others = [each for each in lines if each.to in TOLD_MARKS and (not request.time or each.time != request.time)]
        others.sort(key=lambda each: each.time or 0)
        return await self._worker.run(statements, others[-_MOST_TOLD:], index.language)

    async def allowed(self, request: Message, keys: Sequence[int], *, of_others: bool) -> set[int]:
        """Of the lines that it points at: its author's own, and a few of other people's unless they are ignored."""
        if not keys:
            return set()
        lines = await self._eraser.versions(keys)
        others = {each.key or 0 for each in lines if each.kind is Kind.MEMBER and each.author != request.author}
        covered = self._of_others.setdefault((request.author, (request.edited or request.time or 0) // DAY), set())
        if not of_others or request.skip == IGNORED or len(covered | others) > _OF_OTHERS:
            return set(keys) - others
        covered |= others
        return set(keys)
