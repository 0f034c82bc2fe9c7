"""The keys of one stream's messages: giving them out, and finding them again by id."""

from collections import deque

from msgspec import msgpack

from brain.keys import message_key
from brain.message import Message

_PAGE = 5000  # ids


class Keys:
    """Gives keys to messages, counting those that are the same in every respect."""

    def __init__(self) -> None:
        self._repeats: dict[int, int] = {}
        self._moment: float | None = None

    def next(self, message: Message) -> int:
        key = message_key(message)
        if message.key is not None or (message.discord and message.id):
            return key
        if message.time != self._moment:
            self._moment = message.time
            if len(self._repeats) > 50_000:  # repeats share their time, so older ones cannot come again
                self._repeats.clear()
        repeat = self._repeats.get(key, 0)
        self._repeats[key] = repeat + 1
        return message_key(message, repeat) if repeat else key


class Ids:
    """The keys of at least the last `remembered` messages. Most are never asked for, so they stay packed until then."""

    def __init__(self, remembered: int) -> None:
        self._size = min(remembered, _PAGE)
        self._latest: dict[str, int] = {}
        self._older: deque[dict[str, int] | bytes] = deque(maxlen=2 * remembered // self._size - 1)

    def add(self, message_id: str, key: int) -> None:
        if len(self._latest) >= self._size:
            self._older.appendleft(msgpack.encode(self._latest))
            self._latest = {}
        self._latest[message_id] = key

    def key(self, message_id: str) -> int | None:
        if message_id in self._latest:
            return self._latest[message_id]
        for age in range(len(self._older)):
            if isinstance(page := self._older[age], bytes):
                page = self._older[age] = msgpack.decode(page, type=dict[str, int])
            if message_id in page:
                return page[message_id]
        return None
