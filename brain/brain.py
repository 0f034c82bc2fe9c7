"""The Brain class, through which everything else learns, replies and forgets."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Callable, Container, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from brain.index.index import Index
from brain.keys import message_key
from brain.live_chat import LiveChat
from brain.message import MAX_TEXT, Kind, Mark, Message, MynahError
from brain.reply.context.noni import associations
from brain.reply.context.surprise import surprises
from brain.reply.explanation import explain
from brain.reply.handover import GROWN, answer
from brain.reply.memory import Said
from brain.reply.veil import veil
from brain.request import STYLES, TOLD, Association, Gesture, Prompt, Reply, Selection, Snapshot, Stats, Surprise, Tally
from brain.storage.backend import Storage
from brain.storage.opening import as_storage
from brain.storage.store import Store
from brain.text.blocklist import Blocklist
from brain.text.cleaning import cut_spans, tidy
from brain.text.phrasebook import phrasebook_for
from brain.upwrite.structure import Structure

_EVERYTHING = Selection()


class Brain(LiveChat):
    """One store of messages, and the index over them. Safe to use from many tasks of one event loop."""

    @property
    def trouble(self) -> str | None:
        """Why it cannot write just now. It goes on answering, and keeps what it hears for a later try."""
        return self._writer.trouble

    @property
    def index(self) -> Index:
        return self._indexer.index

    @property
    def size(self) -> int:
        return (self._unindexed or self.index.size) + self._indexer.waiting + self._writer.buffered

    @property
    def buffered(self) -> int:
        return self._writer.buffered

    @property
    def young(self) -> bool:
        """The starter brain still does some of the answering."""
        return self.size < GROWN

    @property
    def memory(self) -> int:
        """Bytes, roughly: the index, SQLite's page cache, the conversations and what the UpWrite found."""
        arrays = self._indexer.memory + self._upwrite.memory
        return arrays + min(2_000_000, 200_000 + 150 * self.size) + 50_000 * len(self._memories)

    # Learning

    async def learn_all(
        self,
        messages: Iterable[Message] | AsyncIterator[list[Message]],
        *,
        blocked: Iterable[str] = (),
        dry_run: bool = False,
        index: bool = True,
        alone: bool = False,
    ) -> Tally:
        """Learn one file's worth, read in a worker thread. If reading fails, the brain is left as it was.

        Many files are learned far sooner without `index`, and with one `index_all` after the last. `alone` says that
        nobody waits for a reply meanwhile, so it may take longer steps.
        """
        if dry_run:
            return await self._bulk.learn(messages, self.index.language, Blocklist(blocked), dry_run=True)
        self._need_writer()
        with self._writer.long_job():
            tally = await self._bulk.learn(
                messages, self.index.language, Blocklist(blocked), dry_run=False, alone=alone
            )
            if index:
                await self.index_all()
        return tally

    async def index_all(self) -> None:
        """Make all that is stored searchable, and bring the index's cache up to date."""
        with self._writer.long_job():
            await self._indexer.catch_up()
            if self._write:
                await self._confidences.review()
            await self._indexer.tidy()

    async def flush(self, *, index: bool = False) -> None:
        """Write what is waiting. The index takes it in before the next reply, within half a second, or now if asked."""
        await (self._writer.flush() if index else self._writer.write())

    async def edit(self, message: Message, *, blocked: Iterable[str] = ()) -> None:
        """Replace a known message's text, or unlearn it if it would now be skipped. No restore brings the old back.

        With Mark.PERSONAL as its `told`, a line that was told goes back to its teller alone from now on.
        """
        async with self._changing():
            personal = await self._editor.edit(message, Blocklist(blocked) or None)
        if personal:
            await self._confidences.withhold([message_key(message)])
        await self.flush(index=True)
        await self._confidences.edited(message_key(message), message.edited)

    async def changed(self, messages: Sequence[Message]) -> list[Message]:
        """Those of these messages that the brain or a snapshot holds in other words, once they are cleaned."""
        await self._writer.catch_up()
        return await self._editor.changed(messages)

    # Talking

    async def reply(self, prompt: Prompt | str) -> Reply | None:
        """Answer without learning. None if it has nothing to say."""
        prompt = Prompt(prompt) if isinstance(prompt, str) else prompt
        if prompt.style not in STYLES:
            raise MynahError(f"There is no style {prompt.style[:20]!r}. Choose one of: {', '.join(STYLES)}.")
        text = cut_spans(_checked(prompt.text))
        text, _ = self._writer.intake.strip_address(text, prompt.channel or "", prompt.present)
        await self._writer.catch_up(replying=True)
        if not await self._is_loaded():
            return None
        memory = self._memories[prompt.channel]
        if prompt.channel is not None:
            memory = dataclasses.replace(memory, pieces=self._pieces)
        seed = self._rng.getrandbits(63) if prompt.seed is None else prompt.seed % 2**64
        structure = None
        if prompt.style == "upwrite" and not self._write:  # a reader waits, so that a seed repeats
            structure = await self._upwrite.ready()
        elif prompt.style in ("upwrite", "recall"):  # a running bot never does
            structure = self._upwrite.current()
        prompt = dataclasses.replace(prompt, text=text)
        revision = self._eraser.revision
        reply = await self._worker.run(answer, self.index, structure, prompt, memory, self._votes.weights, seed)
        self._save_pieces_soon()
        return reply and dataclasses.replace(reply, revision=revision)

    async def explain(self, reply: Reply, *, blocked: Iterable[str] = ()) -> Reply:
        """One of its replies with the keywords and associations, if it was made without being `explained`."""
        await self._writer.catch_up()
        return await self._worker.run(explain, self.index, reply, blocked)

    async def veiled(self, messages: Sequence[Message], sought: str = "") -> list[Message]:
        """For someone who may not have heard them. With `sought`, only those that still have that phrase."""
        await self._writer.catch_up()
        return await self._worker.run(veil, self.index, messages, sought)

    async def said(self, reply: Reply, message: Message) -> None:
        """Tell the brain that a reply was sent, as `message`, whose `answers` is the prompt's id."""
        prompt = self._writer.intake.key_of(message.answers, discord=message.discord) if message.answers else None
        # A reply may hold words of its prompt, so it is forgotten with that too, and never kept without it.
        sources = (*reply.sources, prompt or 0) if message.answers else reply.sources
        if reply.revision is not None and self._eraser.changed_since(reply.revision, sources):
            return  # it was on its way while a source was edited or erased
        message = replace(message, kind=Kind.BOT, from_bot=False, sources=sources, answers_key=prompt)
        if reply.style == TOLD:  # it may hold what somebody said of themselves
            message = replace(message, to=Mark.PERSONAL)
            if reply.sources and self._write and self._repository.owned:
                self._repeated.note(message.channel, reply.sources)
        if self._write and reply.gesture is not Gesture.REACTION:
            self._writer.add(message, None, ())
        self._memories[message.channel] = self._memories[message.channel].saying(Said(reply, message))

    async def follows_up(self, message: Message, reply_id: str, present: Container[str] = ()) -> float:
        """The chance, by the link model, that a message not yet learned answers this reply. 0 if it is for others."""
        cleaned = self._writer.intake.clean(message, None, present)
        if (
            isinstance(cleaned, str)
            or cleaned[1]
            or phrasebook_for(cleaned[0], self.index.language).room.search(cleaned[0])
        ):
            return 0
        await self._writer.catch_up(replying=True)
        question, chance = self._writer.intake.would_answer(replace(message, text=cleaned[0]))
        return chance if question and question.kind is Kind.BOT and question.id == reply_id else 0

    def recent(self, channel: str, message_id: str | None = None) -> Reply | None:
        said = self._memories[channel].find(message_id)
        return said.reply if said else None

    async def rate(self, channel: str, voter: str, liked: bool, message_id: str | None = None) -> bool:
        """One vote for each person and reply. A liked new sentence joins the brain. False: no such recent reply."""
        said = self._memories[channel].find(message_id)
        if said is None:
            return False
        async with self._changing():
            counted = await self._votes.cast(said, voter, liked)
        await self.flush(index=True)
        return counted

    # Forgetting

    async def count(self, selection: Selection) -> int:
        """How many messages `forget` would erase, counting those that only a snapshot still holds."""
        return len(await self.find(selection))

    async def undated(self, selection: Selection) -> int:
        """How many messages the selection's `since` or `until` leaves out because they have no time."""
        return 0 if selection.since is None and selection.until is None else await self._store.undated(selection)

    async def examples(self, keys: Iterable[int], limit: int = 5) -> list[Message]:
        """A few of the messages that `find` found, from early to late. They may be in a snapshot alone."""
        ordered = sorted(keys)
        chosen = ordered[:: max(1, len(ordered) // limit)][:limit]
        held = {each.key: each for each in reversed(await self._eraser.versions(chosen))}
        return sorted(held.values(), key=lambda each: each.time or 0)

    async def find(self, selection: Selection) -> set[int]:
        """The keys of the messages that `forget` would erase."""
        await self._writer.catch_up()
        with self._writer.long_job():
            return await self._eraser.find(selection)

    async def forget(self, selection: Selection, *, scrub: bool = True) -> int:
        """Erase for good. Without `scrub`, the bytes stay on disk until `scrub()` is next called."""
        async with self._changing():
            keys = await self._eraser.find(selection)
            self._writer.drop_own_lines()
            self._votes.close_on(selection.discord_ids or ())
            await self._eraser.erase(list(keys))
            if selection.author is not None and selection == Selection(author=selection.author):
                await self._votes.forget(selection.author)
                await self._confidences.forget(selection.author)
        if scrub:
            await self.scrub()
        return len(keys)

    async def scrub(self) -> None:
        self._need_writer()
        damaged = await self._eraser.prepare_scrub()
        async with self._changing():
            await self._eraser.scrub(damaged)

    @staticmethod
    async def erased(data: Storage | Path, name: str, keys: Sequence[int] | None = None) -> set[int]:
        """The keys, among these or all, that a brain has erased. It need not be open."""
        return await as_storage(data).repository(name).tombstones.erased(keys)

    @staticmethod
    async def unscrubbed(data: Storage | Path) -> list[str]:
        """The brains that are due a `scrub`."""
        return await as_storage(data).unscrubbed()

    async def move(self, selection: Selection, other: "Brain", *, for_good: bool = True) -> int:
        """Hand messages over to another brain. If `for_good`, no restore or import brings them back here."""
        await self.flush()
        async for page in self.messages(selection):
            erased = await self._tombstones.entries([message.key or 0 for message in page])
            async with other._changing():
                other._pieces.adopt(self._pieces, (message.key or 0 for message in page))
                await other._eraser.make_way(page, erased)
                await other._writer.insert(page)  # as stored: cleaning twice is not the same as once
        await other._save_pieces()
        await other.flush(index=True)
        async with self._changing():
            if for_good:
                await self._eraser.erase(keys := list(await self._eraser.find(selection)), moved=True)
            else:
                await self._eraser.discard(keys := await self._store.matches(selection))
        return len(keys)

    async def prune(self, *, before: float | None = None, keep: int | None = None) -> int:
        """Retention: drop messages from before a time, and the oldest past a count. They are not marked as erased."""
        async with self._changing():
            keys = await self._store.oldest(before, keep)
            await self._eraser.discard(keys)
            return len(keys)

    # Snapshots

    async def save(self, name: str | None = None, *, scheduled: bool = False) -> Snapshot:
        """Take a snapshot. A reader may, while another process writes."""
        await self._writer.catch_up()
        async with self._snapshots.locked():
            return await self._snapshots.take(name, scheduled=scheduled)

    async def snapshots(self) -> list[Snapshot]:
        return await self._snapshots.list()

    async def delete_snapshot(self, name: str) -> None:
        async with self._snapshots.locked():
            await self._snapshots.delete(name)

    async def reset(self) -> Snapshot:
        """Empty the brain. Returns the snapshot that undoes this."""
        return await self._replace(None)

    async def restore(self, name: str) -> Snapshot:
        """Go back to a snapshot, less what has been erased since. Returns the snapshot that undoes this."""
        return await self._replace(name)

    # Looking inside

    async def messages(self, selection: Selection = _EVERYTHING) -> AsyncIterator[list[Message]]:
        """Pages of stored messages, as an export shows them."""
        await self._writer.catch_up()
        erased = () if self._repository.owned else await self._eraser.unfinished()  # only a writer can finish those
        async for page in self._store.messages(selection):
            if kept := [each for each in page if each.key not in erased] if erased else page:
                yield kept

    async def saved(self, selection: Selection, take: Callable[[list[Message]], object]) -> None:
        """Hand these messages of each snapshot to `take`, a page at a time."""

        async def read(store: Store) -> Iterable[Message]:
            async for page in store.messages(selection):
                take(page)
            return ()

        await self._snapshots.ask(read)

    async def time_back(self, channel: str, until: float, count: int) -> float:
        """From when on neither the brain nor a snapshot holds more than `count` of a channel's lines before `until`."""

        async def ask(store: Store) -> list[float]:
            return [await store.time_back(channel, until, count)]

        return max([*await ask(self._store), *await self._snapshots.ask(ask)])

    async def stats(self) -> Stats:
        await self._writer.catch_up()
        index = self.index
        words, size = await asyncio.to_thread(index.vocabulary_size), await self._repository.size()
        with self._writer.long_job():
            figures, votes = await self._store.figures(), await self._store.tally()
        tokens = index.tokens - index.size
        return Stats(*figures, tokens, words, *votes, size, index.language.code, self._store.format)

    async def associations(self, word: str, limit: int = 20, *, blocked: Iterable[str] = ()) -> list[Association]:
        await self._writer.catch_up()
        return await self._worker.run(
            associations, self.index, _checked(word), limit, Blocklist(blocked, self.index.language.code)
        )

    async def surprise(self, text: str) -> list[Surprise]:
        await self._writer.catch_up()
        return await self._worker.run(surprises, self.index, _checked(text))

    async def structure(self) -> Structure:
        """The phrases, word classes and predictor that the UpWrite finds. The first call takes a few seconds."""
        await self._writer.catch_up()
        return await self._upwrite.ready()

    async def characters(self) -> list[str]:
        """The speakers of scripts, the most talkative first."""
        return await self._store.characters()


def _checked(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise MynahError(f"That text has {len(text):,} characters, and the limit is {MAX_TEXT:,}. Send less.")
    return tidy(text)
