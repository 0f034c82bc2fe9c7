"""Short-term memory (Vrajitoru 3.1): what was said lately in one conversation."""

from dataclasses import dataclass, replace

from cachetools import LRUCache

from brain.message import Message
from brain.reply.guards.pieces import Pieces
from brain.request import Reply

_REPLIES = 30
_TEXTS = 3
_CHANNELS = 500


@dataclass(frozen=True)
class Said:
    reply: Reply
    message: Message
    """As it was sent, with its sources and its question's key."""


@dataclass(frozen=True)
class Memory:
    """Immutable, so that the thread that replies can read it while the conversation goes on."""

    said: tuple[Said, ...] = ()
    texts: tuple[str, ...] = ()
    """What people said last, oldest first."""
    pieces: Pieces | None = None
    """Shared by all of a brain's conversations, and changed by the thread that replies."""

    def hearing(self, text: str) -> "Memory":
        return Memory(self.said, (*self.texts, text)[-_TEXTS:], self.pieces)

    def saying(self, said: Said) -> "Memory":
        return replace(self, said=(*self.said, said)[-_REPLIES:])

    def without(self, keys: set[int]) -> "Memory":
        """After a forget. It is not worth knowing whose the texts were, so all of them go."""
        return Memory(tuple(each for each in self.said if keys.isdisjoint(each.message.sources)))

    def find(self, message_id: str | None) -> Said | None:
        """The reply that was sent with this id; with none, the last."""
        return next((each for each in reversed(self.said) if message_id in (None, each.message.id)), None)


class Memories:
    """The memory of each channel that has been active lately."""

    def __init__(self) -> None:
        self._channels: LRUCache[str, Memory] = LRUCache(_CHANNELS)

    def __len__(self) -> int:
        return len(self._channels)

    def __getitem__(self, channel: str | None) -> Memory:
        return Memory() if channel is None else self._channels.get(channel, Memory())

    def __setitem__(self, channel: str, memory: Memory) -> None:
        self._channels[channel] = memory

    def forget(self, keys: set[int]) -> None:
        for channel, memory in list(self._channels.items()):
            self._channels[channel] = memory.without(keys)
