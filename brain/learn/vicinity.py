"""Which lines of a stream stand near a label, such as `password`, whose own line the brain does not hold."""

from collections import deque
from collections.abc import Iterable

from msgspec import Struct

from brain.message import Kind, Mark, Message
from brain.text.labels import AFTER, BEFORE, OWN_AFTER, REACH
from brain.text.secrets import has_label, holds_secret, names_secret
from brain.text.tokens import plain_words

_SECONDS = 86_400  # after which a line is no sequel, however quiet its channel was
_SHORTEST_SECRET = 4  # letters
_MOST_LABELS, _MOST_CHANNELS = 10, 500


class Label(Struct):
    """One whose reach is not yet over. It holds no text."""

    channel: str
    key: int
    id: str
    time: float | None
    after: int = 0  # how many of its channel's lines it reaches
    own: int = 0  # and how many more of its author's
    author: str = ""
    lines: int = 0  # that have followed it

    def reaches(self, message: Message) -> bool:
        """Counts the line against it."""
        own = self.own > 0 and message.author == self.author
        self.own -= own
        self.lines += 1
        answers = message.answers_key == self.key or (self.id != "" and message.answers == self.id)
        return answers or ((own or self.lines <= self.after) and self.is_close(message))

    def is_close(self, message: Message) -> bool:
        return self.time is None or message.time is None or abs(message.time - self.time) <= _SECONDS


class Vicinity:
    """Follows one stream, and collects the keys of the lines that such labels reach."""

    def __init__(self) -> None:
        self.near: list[int] = []
        """Whoever acts on it empties it."""
        self.changed = False
        """Whether `labels` reach other lines than when this was last cleared."""
        self._labels: dict[str, deque[Label]] = {}  # by channel
        self._latest: deque[Message] = deque(maxlen=REACH)

    @property
    def labels(self) -> list[Label]:
        return [label for labels in self._labels.values() for label in labels]

    def adopt(self, labels: Iterable[Label]) -> None:
        for label in labels:
            held = self._labels[label.channel] = self._labels.pop(label.channel, deque())
            held.append(label)
            if len(held) > _MOST_LABELS:
                held.popleft()
            if len(self._labels) > _MOST_CHANNELS:
                del self._labels[next(iter(self._labels))]
            self.changed = True

    def lose(self, message: Message, key: int, text: str) -> None:
        """The brain lacks this text of a message. A label other than a credential's reaches only the answers to it."""
        if names_secret(text):
            label = Label(message.channel, key, message.id, message.time, AFTER, OWN_AFTER, message.author)
            before = [each for each in self._latest if each.channel == message.channel and _is_talk(each)]
            is_held = bool(before) and before[-1].key == key
            before = [each for each in before[-BEFORE - is_held :] if label.is_close(each)]
            if holds_secret(text):  # it gives the secret itself, so an earlier line matters only if that did too
                words = {word for word in plain_words(text) if len(word) >= _SHORTEST_SECRET}
                before = [each for each in before if not words.isdisjoint(plain_words(each.text))]
            self.near += [each.key or 0 for each in before]
            self.adopt([label])
        elif has_label(text):
            self.adopt([Label(message.channel, key, message.id, message.time)])

    def follow(self, message: Message) -> None:
        """A line that the brain holds."""
        self._latest.append(message)
        if (labels := self._labels.get(message.channel)) and _is_talk(message):
            if sum([label.reaches(message) for label in labels]):
                self.near.append(message.key or 0)
                self.changed = True
            if labels[0].lines >= REACH:
                labels.popleft()


def _is_talk(message: Message) -> bool:
    return message.kind is Kind.MEMBER and message.to != Mark.REACTION
