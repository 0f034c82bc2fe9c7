"""One channel's recent talk, and the links from new messages into it."""

from collections import deque
from collections.abc import Container, Sequence

from msgspec import UNSET

from brain.message import Message

WINDOW = 64
"""How many messages back a link can reach."""
SILENCE = 1800
"""Seconds of silence that end a conversation."""


class Conversation:
    """Links the messages of one channel, which must be added in order."""

    def __init__(self) -> None:
        self._window: deque[Message] = deque(maxlen=WINDOW)

    @property
    def speakers(self) -> Container[str]:
        """The case-folded speakers in the window."""
        return {message.speaker.casefold() for message in self._window}

    def add(self, messages: Sequence[Message]) -> list[tuple[Message | None, float]]:
        """Return the earlier message that each one answers, or None, and the confidence."""
        links = []
        for message in messages:
            links.append(self._link(message) if message.answers is UNSET else (None, 1.0))
            self._window.append(message)
        return links

    def _link(self, message: Message) -> tuple[Message | None, float]:
        for earlier in reversed(self._window):
            if message.time is not None and earlier.time is not None and message.time - earlier.time > SILENCE:
                break
            own = bool(message.speaker) and earlier.speaker == message.speaker
            if not message.to:
                return (None, 1.0) if own else (earlier, 0.5)
            if not own and earlier.speaker.casefold() == message.to.casefold():
                return earlier, 0.8
        return None, 1.0
