"""What a brain does with live chat: it learns each line, and honours labels and requests for secrecy."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from brain.index.subjects import entries_for, entry_range
from brain.keys import discord_key
from brain.learn.hearsay import says_back
from brain.learn.intake import is_guarding_title, is_private_title
from brain.learn.meant import linked_by
from brain.lifecycle import Lifecycle
from brain.message import MAX_TEXT, Mark, Message
from brain.request import TOLD
from brain.storage.backend import Storage
from brain.storage.opening import as_storage
from brain.storage.tombstones import STANDING
from brain.text.blocklist import Blocklist
from brain.text.language import load_language
from brain.text.phrasebook import phrasebook_for
from brain.text.requests import confides, subject_of
from brain.text.secrets import names_secret


class LiveChat(Lifecycle):
    """The part of a `Brain` that takes one message at a time."""

    async def learn(
        self,
        message: Message | str,
        *,
        present: Container[str] = (),
        blocked: Iterable[str] = (),
        told: Mark | None = None,
    ) -> None:
        """Learn a live message. It counts in the very next reply, and is on disk within a second.

        If it was said to the bot, `told` is Mark.TOLD; or Mark.PERSONAL, to keep any fact in it for its teller.
        """
        self._need_writer()
        message = Message(message) if isinstance(message, str) else message
        await self._guard_quoted(message)
        confiding = told is not None and confides(message.text, addressed=True)
        if told is Mark.TOLD and not confiding and self._says_back(message):
            told = Mark.PERSONAL  # or it would outlast the line that it repeats
        message = self._writer.intake.told(message, told, present, confiding) if told else message
        if heard := self._writer.add(message, Blocklist(blocked) if blocked else None, present):
            if heard.to != Mark.REACTION:
                self._memories[heard.channel] = self._memories[heard.channel].hearing(heard.text)
            await self._writer.backpressure()
        if not (told and confiding):
            if heard:
                await self._confidences.after(heard)
        elif not self._confidences.has_heard(request := replace(message, told=told)):
            await self.keep_secret(request)
        elif heard:
            await self._confidences.withhold([heard.key or 0])

    def _says_back(self, message: Message) -> bool:
        """Whether it only repeats the bot's copy of a told line."""
        said = self._memories[message.channel].find(message.answers or None)
        copy = said.reply.text if said and said.reply.style == TOLD and said.reply.sources else ""
        return says_back(message.text, message.quoted if message.quotes_bot else copy, self._indexer.index.language)

    async def pass_over(self, message: Message) -> None:
        """Learn nothing of a live message. If it speaks of a password or the like, the lines near it are guarded."""
        self._need_writer()
        await self._guard_quoted(message)
        self._writer.pass_over(message)

    async def _guard_quoted(self, message: Message) -> None:
        """For "that's the password!" in reply to the bot's copy of a told line, however long ago that was made."""
        said = self._memories[message.channel].find(message.answers) if message.answers else None
        told = (said.reply.sources or said.message.sources) if said and said.reply.style == TOLD else ()
        if (told or message.quotes_bot) and names_secret(message.text[:MAX_TEXT]):
            await self.ready()
            await self._writer.catch_up()
            self._lost_labels.live.near += await self._confidences.referents.labelled_by(replace(message, sources=told))

    async def adjoin(self, earlier: Sequence[Message], later: Sequence[Message]) -> None:
        """For two runs of lines that followed each other, and are learned apart. A label in one reaches the other."""
        async with self._changing():
            await self._lost_labels.adjoin(earlier, later)

    @staticmethod
    def is_guarding_title(name: str) -> bool:
        return is_guarding_title(name) or is_private_title(name)

    async def guard_latest(self, channel: str) -> None:
        """For a channel or thread that has just got such a title. Not all its lines, as nothing frees them again."""
        await self._writer.catch_up()
        latest = await self._lost_labels.latest(channel)
        async with self._changing():
            await self._lost_labels.add([each.key or 0 for each in latest])
        if told := [each.key or 0 for each in latest if each.to == Mark.TOLD]:
            await self._confidences.withhold(told)

    async def keep_secret(self, request: Message, since: float = 0) -> list[Message]:
        """Keep what its author says around a request for them alone, and return it. The request need not be learned.

        `since` is when they last told the bot something, if that may have been elsewhere.
        """
        self._need_writer()
        await self.ready()  # the lines that it names are sought in the index
        await self._writer.catch_up()
        # It may point at the bot's copy of a line, or reply to its "Got it." Without a reply, that is its last answer.
        said = self._memories[request.channel].find(request.answers or None)
        is_meant = said and said.reply.style == TOLD and (request.answers or request.told == Mark.TOLD)
        told = (said.reply.sources or (said.message.sources if request.answers else ())) if said and is_meant else ()
        if said is None and request.told == Mark.TOLD and not request.answers:
            told = await self._repeated.last(request.channel)
        if request.discord and request.parent:  # a thread has the id of its first message
            told = (*told, *self._lines_in(request.parent, request.channel))
        linked = [key for place in linked_by(request) for key in self._lines_in(*place)]
        return await self._confidences.heard(replace(request, sources=told), linked, since)

    def _lines_in(self, channel: str, discord_id: str) -> tuple[int, ...]:
        """The key of a message; or if it is the bot's recent copy of a told line, of that."""
        said = self._memories[channel].find(discord_id)
        return said.reply.sources if said and said.reply.style == TOLD else (discord_key(discord_id),)

    @staticmethod
    def standing_entries(request: Message) -> list[int]:
        """Hashes that are all a brain needs of a request that holds for its author's later lines. Empty for another."""
        language = phrasebook_for(request.text, load_language("en")).language
        return sorted(set(entries_for(request.author, subject_of(request.text, language), language)))

    async def adopt_requests(self, entries: Iterable[int]) -> None:
        """The requests with these `standing_entries` hold here too."""
        self._need_writer()
        await self._confidences.adopt(entries)

    @staticmethod
    async def with_requests_of(data: Storage | Path, author: str) -> list[str]:
        """The brains in which a request of theirs stands."""
        return await as_storage(data).noting(STANDING, entry_range(author))

    async def told_by(self, request: Message) -> list[Message]:
        """The latest statements that the author of a request made to the bot, in order of time."""
        await self.ready()
        await self._writer.catch_up()
        return await self._confidences.referents.told_by(request)
