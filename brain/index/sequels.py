"""Lines that go on from a secret: "Tom has cancer", and then "Tom starts on Monday"."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import Array, among
from brain.index.encoder import name_hash, person_hash
from brain.index.index import Index
from brain.index.subjects import is_under_request
from brain.message import Kind, Mark, Message
from brain.text.labels import is_delicate
from brain.text.language import Language
from brain.text.utterances import Person, Utterance, read

_OWN_LINES = 3
_NEAR = 20  # lines of anyone's


def is_sequel(index: Index, said: Utterance, person: int, line: int) -> bool:
    """Whether one of the last lines that its author told before this `line` was a private matter of the same person.

    "The next appointment" names nobody, so it is taken to go on from the very last line, if that has a listed word.
    """
    if said.announces or not said.subject:
        return False
    told, about = index.told
    own = told[(about["person"] == person) & (told < line) & (told >= line - _NEAR)]  # under any nick
    if said.somebody:
        return any(each.somebody == said.somebody and each.private for each in _sentences(index, own[-_OWN_LINES:]))
    last = _sentences(index, own[-1:]) if said.person is Person.NOBODY else []
    return any(is_delicate(each.text) and not each.announces for each in last)


def follows_secret(index: Index, message: Message, said: Sequence[Utterance]) -> bool:
    """Whether a live line is under a standing request; or is told, and a sequel or an answer to a private line.

    It may be in the index by now.
    """
    if is_under_request(index, message):
        return True
    if message.to != Mark.TOLD:
        return False
    if message.answers_key in index.guarded.confided and not any(each.announces for each in said):
        return True
    here = latest_in(index, message.channel)
    line = int(next(iter(here[index.about(here, "key") == message.key]), index.size + len(index.hidden_rows)))
    before = here[here < line][-1:]
    last, replies = _sentences(index, before), message.answers_key in index.about(before, "key").tolist()
    return any(
        is_sequel(index, each, person_hash(message.author), line) or any(_takes_up(each, one, replies) for one in last)
        for each in said
        if each.states
    )


def latest_in(index: Index, channel: str) -> Array:
    """What members have said there, among the brain's last few lines."""
    end = index.size + len(index.hidden_rows)
    near = np.arange(max(0, end - _NEAR), end)
    return near[(index.about(near, "channel") == name_hash(channel)) & index.of_kind(near, Kind.MEMBER)]


def _takes_up(said: Utterance, last: Utterance, replies: bool) -> bool:
    """Whether it answers a private question, or speaks of someone whose private matter has just come up."""
    person = said.somebody
    answers = replies or said.continues or (person and last.type == "name") or {*said.content} & {*last.content}
    is_about = (last.asks and answers) or (person and person in last.words)
    return bool(is_about) and not said.announces and last.private


def _sentences(index: Index, numbers: Array) -> list[Utterance]:
    lines = index.lines(numbers)
    return [each for at in range(len(lines)) for each in index.read(lines.text(at))]


def leans_back(text: str, language: Language) -> bool:
    """Whether it says something private of the line before it: "It's for his chemotherapy"."""
    return any(each.continues and each.states and is_delicate(each.text) for each in read(text, language)[:1])


def last_told(index: Index, message: Message) -> list[int]:
    """The key of what its author told just before it, if anything."""
    lines, about = index.told
    before = among(latest_in(index, message.channel), lines) & (about["key"] != message.key)
    before &= about["person"] == person_hash(message.author)
    return list(about["key"][before][-1:].tolist())
