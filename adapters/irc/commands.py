"""Typed commands: who called, how answers get back to them, and `confirm CODE`."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from cachetools import FIFOCache

from adapters.contract import Called, Direct, Person, Responder, Room, Signature
from adapters.irc.hearing import Typed
from adapters.irc.people import People
from adapters.irc.platform import IRC
from adapters.irc.roster import User
from adapters.irc.session import Session
from adapters.irc.text import packed, pieces, plain
from adapters.typed import parse
from brain.message import MynahError

CONFIRM_WITHIN = 120.0
PRIVATE_LINES = 20
PUBLIC_LINES = 3
PROGRESS_EVERY = 30.0
LOOKUP_PATIENCE = 20.0
_UNPACKED_LINES = 4


@dataclass(frozen=True)
class _Question:
    room: Room
    person: Person
    action: Callable[[Responder], Awaitable[None]]
    public: bool
    expires: float


class Commands:
    """Turns typed commands into Called events, and holds the confirmations that are open."""

    def __init__(
        self,
        session: Session,
        people: People,
        say: Callable[[Room, str, int], Awaitable[str | None]],
        wake: Callable[[], None],
        rng: random.Random,
        now: Callable[[], float],
    ) -> None:
        """`say` speaks in a room, in at most so many lines. `wake` is called when the outbox has something new."""
        self.say, self.now = say, now
        self._session, self._people, self._wake, self._rng = session, people, wake, rng
        self._questions: FIFOCache[tuple[str, str], _Question] = FIFOCache(1000)

    async def run(
        self, typed: Typed, signatures: Sequence[Signature], call: Callable[[Called | Direct], Awaitable[None]]
    ) -> None:
        word, _, code = typed.text.partition(" ")
        try:
            if word.lower() == "confirm":
                await self._confirm(typed, code)
                return
            is_named = any(each.name == word.lower() for each in signatures)
            is_command = self._is_for_private(typed.text, signatures) if typed.room.private else is_named
            if not (is_command or typed.relayed or typed.muted):
                answers: list[str] = []
                author, was = self._people.author(typed.user), self._people.was(typed.user)
                await call(Direct(typed.room, author, typed.text, answers.append, was))
                if answers:
                    self.tell(typed.user, " ".join(answers))
                    return
            name, arguments = parse(typed.text, signatures, IRC.prefix, self._people.named)
            signature = next(signature for signature in signatures if signature.name == name)
            person = await self._identify(typed, typed.room, look_up=bool(signature.role))
            if typed.invitation and not person.configured_admin:
                return
            responder = _Responder(self, typed, person, signature.public)
            was = self._people.was(typed.user)
            await call(Called(typed.room, person, name, arguments, responder, present=typed.present, was=was))
        except MynahError as error:
            if typed.muted:
                return
            if typed.relayed:
                await self.say(typed.room, str(error), 1)
            elif not typed.invitation:
                self.tell(typed.user, str(error))

    def tell(self, user: User, text: str) -> None:
        """Send notices, within a limit. A long answer's lines are joined, so that it does not take minutes."""
        budget = self._session.budget("n" * 64)  # they may take a longer nick before it is sent
        parts = (piece for line in text.splitlines() for piece in pieces(plain(line), budget))
        lines = list(islice(parts, PRIVATE_LINES * budget))
        if len(lines) > _UNPACKED_LINES:
            lines = packed(lines, budget, " | ")
        if len(lines) > PRIVATE_LINES:
            lines[PRIVATE_LINES - 1 :] = ["The rest is too long for IRC. Whoever runs the bot can get it for you."]
        self._session.outbox.tell(user, lines, self.now())
        self._wake()

    def ask(self, room: Room, person: Person, action: Callable[[Responder], Awaitable[None]], public: bool) -> str:
        """Keep an action until its caller confirms, and return the code. It is no secret: it works for them alone."""
        code = str(self._rng.randrange(1000, 10_000))
        self._questions[person.author, code] = _Question(room, person, action, public, self.now() + CONFIRM_WITHIN)
        return code

    def _is_for_private(self, text: str, signatures: Sequence[Signature]) -> bool:
        """Whether it is a command that may have a use there. "forget that" and "say nothing" are not."""
        useful = [each for each in signatures if each.joins or not (each.role or each.public)]
        try:
            parse(text, useful, IRC.prefix, self._people.named)
        except MynahError:
            return False
        return True

    async def _confirm(self, typed: Typed, code: str) -> None:
        author = typed.relayed.author if typed.relayed else self._people.author(typed.user)
        question = self._questions.pop((author, code), None)
        if question is None or self.now() > question.expires:
            raise MynahError("You have nothing to confirm with that code, or it has run out. Give the command again.")
        person = await self._identify(typed, question.room, look_up=bool(question.person.role))
        if person.role < question.person.role:
            raise MynahError("You have lost the role that you had when you asked, so nothing was done.")
        await question.action(_Responder(self, replace(typed, room=question.room), person, question.public))

    async def _identify(self, typed: Typed, room: Room, *, look_up: bool) -> Person:
        if typed.relayed:
            return typed.relayed
        account = await self._account(typed.user) if look_up and self._people.needs_lookup else None
        return self._people.caller(typed.user, room.channel, account)

    async def _account(self, user: User) -> str | None:
        answer: asyncio.Queue[str | None] = asyncio.Queue()

        def take(holder: User | None) -> None:
            # An admin who takes the nick while the question is on its way must not lend the caller their account.
            # Outside the bot's channels that would go unseen, so there the whole mask must be the same.
            same = holder is user or (holder and not user.channels and holder.address == user.address)
            answer.put_nowait(holder.account if holder and same else None)

        self._session.look_up(user.nick, take)
        self._wake()
        try:
            return await asyncio.wait_for(answer.get(), LOOKUP_PATIENCE)
        except TimeoutError:
            raise MynahError("The server did not say who you are in time. Try again.") from None


class _Responder:
    """The Responder for one typed command."""

    def __init__(self, commands: Commands, typed: Typed, person: Person, public: bool) -> None:
        self._commands, self._typed, self._person, self._public = commands, typed, person, public
        self._progressed = float("-inf")

    async def answer(self, text: str) -> str:
        if (self._public or self._typed.relayed) and not (self._typed.room.private or self._typed.muted):
            return await self._commands.say(self._typed.room, text, PUBLIC_LINES) or ""
        await self.whisper(text)
        return ""

    async def whisper(self, text: str) -> None:
        if self._typed.muted:
            return
        if self._typed.relayed:  # a notice would reach the bridge, not the person
            await self._commands.say(self._typed.room, "That answer is private, so it cannot cross the bridge.", 1)
        else:
            self._commands.tell(self._typed.user, text)

    async def progress(self, text: str) -> None:
        # A line cannot be edited on IRC, so most updates are skipped.
        if self._commands.now() >= self._progressed + PROGRESS_EVERY and not self._typed.relayed:
            self._progressed = self._commands.now()
            await self.whisper(text)

    async def give(self, name: str, content: bytes) -> None:
        shown = content[:65_536].decode(errors="ignore")  # more than the notices can hold
        await self.whisper(f"{name}:\n{shown}")

    async def confirm(self, question: str, action: Callable[[Responder], Awaitable[None]]) -> None:
        if self._typed.muted:  # its code must not be one that the caller could give by chance
            return
        code = self._commands.ask(self._typed.room, self._person, action, self._public)
        tell = self.answer if self._typed.relayed else self.whisper
        await tell(f"{question} To go ahead, say within two minutes: confirm {code}")
