"""Which lines of a stream a label such as `password` reaches, where the index could not tell.

Those are the lines near a label that the brain does not hold, and the exchange that any label starts.
"""

from collections import deque
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Self

from msgspec import Struct

from brain.keys import digest, discord_key
from brain.message import Kind, Mark, Message
from brain.text.labels import AFTER, BEFORE, OWN_AFTER, REACH
from brain.text.secrets import has_label, holds_secret, names_secret
from brain.text.tokens import plain_words

_SECONDS = 86_400  # after which a line is no sequel, however quiet its channel was
_WAIT = 60  # seconds by which a line that is passed over may overtake those that wait for their turn
_SHORTEST_SECRET = 4  # letters
_NAMING = 20  # lines within which one that is addressed to a label's author answers it
_MOST_LABELS, _MOST_CHANNELS = 20, 500

_channel_hash = lru_cache(_MOST_CHANNELS)(digest)


class Label(Struct):
    """One whose reach is not yet over. Its channel and id are hashes, as it outlasts their erasure."""

    channel: int
    key: int
    id: int
    time: float | None
    after: int = 0  # how many of its channel's lines it reaches
    own: int = 0  # and how many more of its author's
    author: str = ""
    lines: int = 0  # that have followed it
    name: str = ""  # its author's, casefolded
    credential: bool = False

    @classmethod
    def at(cls, message: Message, key: int, *, credential: bool) -> Self:
        """One that reaches only its answers."""
        name = message.speaker.casefold() if credential and message.kind is Kind.MEMBER else ""
        return cls(
            _channel_hash(message.channel), key, digest(message.id), message.time, name=name, credential=credential
        )

    def is_answered_by(self, message: Message) -> bool:
        if message.answers_key == self.key or (message.answers and digest(str(message.answers)) == self.id):
            return True
        return (
            bool(self.name) and message.to.casefold() == self.name and self.lines < _NAMING and self.is_close(message)
        )

    def reaches(self, message: Message) -> bool:
        """Counts the line against it."""
        if self.after and not self.lines and 0 < self._ahead_of(message) <= _WAIT:
            return True
        own = self.own > 0 and message.author == self.author
        self.own -= own
        answers = self.is_answered_by(message)
        self.lines += 1
        return answers or ((own or self.lines <= self.after) and self.is_close(message))

    def is_close(self, message: Message) -> bool:
        return abs(self._ahead_of(message)) <= _SECONDS

    def _ahead_of(self, message: Message) -> float:
        return 0 if self.time is None or message.time is None else self.time - message.time


class Vicinity:
    """Follows one stream, and collects the keys of the lines that such labels reach."""

    def __init__(self) -> None:
        self.near: list[int] = []
        """Whoever acts on it empties it."""
        self.changed = False
        """Whether `labels` reach other lines than when this was last cleared."""
        self._labels: dict[int, deque[Label]] = {}  # by channel
        self._latest: deque[Message] = deque(maxlen=REACH)

    @property
    def labels(self) -> list[Label]:
        return [label for labels in self._labels.values() for label in labels]

    def adopt(self, labels: Iterable[Label]) -> None:
        for label in labels:
            held = self._labels[label.channel] = self._labels.pop(label.channel, deque())
            if label not in held:
                held.append(label)
            if len(held) > _MOST_LABELS:  # the oldest goes, but one that reaches only answers goes first
                held.remove(min(held, key=lambda each: each.lines < each.after or each.own > 0))
            if len(self._labels) > _MOST_CHANNELS:
                del self._labels[next(iter(self._labels))]
            self.changed = True

    def keep_only(self, keys: Container[int]) -> None:
        """End the reach of every other label."""
        labels, self._labels = self.labels, {}
        self.adopt(label for label in labels if label.key in keys)

    def lose(self, message: Message, key: int, text: str) -> None:
        """The brain lacks this text of a message. A label other than a credential's reaches only the answers to it."""
        if not has_label(text):
            return
        label = self._start(message, key, text)
        if label.credential:
            label.after, label.own, label.author = AFTER, OWN_AFTER, message.author
            before = [each for each in self._latest if each.channel == message.channel and _is_talk(each)]
            is_held = bool(before) and before[-1].key == key
            before = [each for each in before[-BEFORE - is_held :] if label.is_close(each)]
            if holds_secret(text):  # it gives the secret itself, so an earlier line matters only if that did too
                words = {word for word in plain_words(text) if len(word) >= _SHORTEST_SECRET}
                before = [each for each in before if not words.isdisjoint(plain_words(each.text))]
            self.near += [each.key or 0 for each in before]
        self.adopt([label])

    def hold(self, message: Message) -> None:
        """A member's line that the brain holds, after `follow`. The index finds the lines around a label in it."""
        if _is_talk(message) and has_label(message.text):
            self.adopt([self._start(message, message.key or 0, message.text)])

    def follow(self, message: Message) -> None:
        """A line that the brain holds."""
        self._latest.append(message)
        if message.parent and (outer := self._labels.get(_channel_hash(message.parent))):
            thread = digest(message.channel)  # it has the id of the message that it was opened on
            if any(label.credential and label.id == thread for label in outer):
                self.near.append(message.key or 0)
        if not (labels := self._labels.get(_channel_hash(message.channel))) or message.to == Mark.REACTION:
            return
        answered = [label for label in labels if label.is_answered_by(message)]
        if _is_talk(message):
            if sum([label.reaches(message) for label in labels]):
                self.near.append(message.key or 0)
                self.changed = True
            if labels[0].lines >= REACH:
                labels.popleft()
        self._carry_on(message, answered)

    def _start(self, message: Message, key: int, text: str) -> Label:
        label = Label.at(message, key, credential=names_secret(text))
        if label.credential and message.answers:  # as in "is that the password?"
            meant = [each for each in self._latest if each.id == message.answers]
            self.near += [each.key or 0 for each in meant if _is_talk(each)]
            # The brain guards what a copy of a told line repeats, within its author's daily limit.
            made_up = [each for each in meant if each.kind is Kind.BOT and each.to != Mark.PERSONAL]
            self.near += [key for each in made_up for key in each.sources]
            if not meant and _answers_within_a_day(message):  # from before a restart, or other channels were busy
                self.near.append(discord_key(message.answers))
        return label

    def _carry_on(self, answer: Message, answered: list[Label]) -> None:
        """The bot's "I don't know" stands for the question, and a member's "hang on" comes before the secret."""
        credential = any(label.credential for label in answered)
        if answered and answer.kind is Kind.BOT:
            self.adopt([Label.at(answer, answer.key or 0, credential=credential)])
        elif credential:
            sequel = Label.at(answer, answer.key or 0, credential=False)
            sequel.own, sequel.author = OWN_AFTER, answer.author
            self.adopt([sequel])


def _answers_within_a_day(message: Message) -> bool:
    """Only Discord's ids tell their time: in milliseconds, above their lowest 22 bits."""
    own, other = message.id, str(message.answers)
    if not (message.discord and all(each.isdecimal() and len(each) < 21 for each in (own, other))):
        return False
    return (int(own) - int(other)) >> 22 <= 1000 * _SECONDS


def _is_talk(message: Message) -> bool:
    return message.kind is Kind.MEMBER and message.to != Mark.REACTION
