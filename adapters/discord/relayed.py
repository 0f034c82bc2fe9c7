"""People behind a bridge have no slash commands, so they type the ones that protect them: `!mynah optout`."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import count

from cachetools import FIFOCache

from adapters.contract import Called, Person, Responder, Room
from adapters.discord.responder import CONFIRM_SECONDS
from brain.message import Message

_TYPED = re.compile(r"[!/]mynah +(privacy|optout|optin|forgetme|confirm)", re.IGNORECASE)

Say = Callable[[Room, str, None, str], Awaitable[str | None]]
"""The adapter's `send`."""
_Action = Callable[[Responder], Awaitable[None]]


class Relayed:
    """Runs the typed commands of people behind a bridge, and holds their open confirmations."""

    def __init__(self, tell: Callable[[Called], Awaitable[None]], say: Say) -> None:
        self._tell, self._say = tell, say
        # By author: when it lapses, and what to do.
        self._questions: FIFOCache[str, tuple[float, _Action]] = FIFOCache(1000)

    async def obey(self, room: Room, message: Message) -> bool:
        """Run a relayed message if it is one of these commands. False if it is talk."""
        typed = _TYPED.fullmatch(message.text)
        if typed is None:
            return False
        name, now, person = typed[1].lower(), message.time or 0, Person(message.author, message.name)

        def ask(action: _Action) -> None:
            self._questions[person.author] = now + CONFIRM_SECONDS, action

        prompts = (f"{message.id}-{number}" for number in count())  # so each answer is posted once, by any process
        responder = _Responder(person, lambda text: self._say(room, text, None, next(prompts)), ask)
        if name != "confirm":
            await self._tell(Called(room, person, name, {}, responder))
        elif (question := self._questions.pop(person.author, None)) and question[0] >= now:
            await question[1](responder)
        return True


@dataclass(frozen=True)
class _Responder:
    """Only the channel crosses a bridge. None of these commands answers with anything private."""

    person: Person
    say: Callable[[str], Awaitable[str | None]]
    ask: Callable[[_Action], None]

    async def answer(self, text: str) -> str:
        return await self.say(f"{self.person.name}: {text.replace('/mynah ', '!mynah ')}") or ""

    async def whisper(self, text: str) -> None:
        await self.answer(text)

    progress = whisper

    async def give(self, name: str, content: bytes) -> None:
        await self.answer("That answer is private, so it cannot cross the bridge.")

    async def confirm(self, question: str, action: _Action) -> None:
        self.ask(action)
        await self.answer(f"{question} To go ahead, say within two minutes: !mynah confirm")
