"""Told statements that go on from a private one: "Tom has cancer", and then "Tom starts on Monday"."""

from collections.abc import Iterable

import numpy as np

from brain.index.arrays import Array
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.message import Kind, Message
from brain.text.utterances import Utterance

_OWN_LINES = 3
_NEAR = 20  # lines of anyone's


def is_sequel(index: Index, said: Utterance, author: int, line: int) -> bool:
    """Whether one of the last lines that its author told before this `line` was a private matter of the same person."""
    if said.announces or not (person := _person_of(said)):
        return False
    told, about = index.told
    own = told[(about["author"] == author) & (told < line) & (told >= line - _NEAR)]
    return any(_person_of(each) == person and each.private for each in _sentences(index, own[-_OWN_LINES:]))


def follows_secret(index: Index, message: Message, said: Iterable[Utterance]) -> bool:
    """Whether a live line is a sequel, or takes up the line before it. It may be in the index by now."""
    end = index.size + len(index.hidden_rows)
    near = np.arange(max(0, end - _NEAR), end)
    line = int(next(iter(near[index.about(near, "key") == message.key]), end))
    here = near[(index.about(near, "channel") == name_hash(message.channel)) & index.of_kind(near, Kind.MEMBER)]
    last = _sentences(index, here[here < line][-1:])
    return any(
        is_sequel(index, each, name_hash(message.author), line) or any(_takes_up(each, other) for other in last)
        for each in said
        if each.states
    )


def _takes_up(said: Utterance, last: Utterance) -> bool:
    """Whether it answers a private question, or speaks of someone whose private matter has just come up."""
    is_about = last.asks or (bool(person := _person_of(said)) and person in last.words)
    return is_about and not said.announces and last.private


def _sentences(index: Index, numbers: Array) -> list[Utterance]:
    lines = index.lines(numbers)
    return [each for at in range(len(lines)) for each in index.read(lines.text(at))]


def _person_of(said: Utterance) -> str:
    """A subject with no article is mostly a name."""
    return said.subject[0].removesuffix("'s") if said.subject and said.subject[0] == said.words[0] else ""
