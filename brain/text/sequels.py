"""Statements that go on from a private one: "Tom has cancer", and then "Tom starts on Monday"."""

from collections.abc import Iterable

from brain.text.labels import is_delicate
from brain.text.sensitivity import is_sensitive
from brain.text.utterances import Utterance
from brain.text.whereabouts import shows_way_in


def is_sequel(said: Utterance, earlier: Iterable[Utterance]) -> bool:
    """Whether one of its teller's `earlier` statements was a private matter of the same person."""
    if said.announces or not (person := _person_of(said)):
        return False
    same = (each.text for each in earlier if _person_of(each) == person and not each.announces)
    return any(is_delicate(text) or is_sensitive(text) for text in same)


def takes_up(said: Utterance, last: Utterance) -> bool:
    """Whether it answers a private question, or speaks of someone whose private matter has just come up."""
    is_about = last.asks or (bool(person := _person_of(said)) and person in last.words)
    if said.announces or last.announces or not is_about:
        return False
    return is_delicate(last.text) or is_sensitive(last.text) or shows_way_in(last.text, last.book)


def _person_of(said: Utterance) -> str:
    """A subject with no article is mostly a name."""
    return said.subject[0].removesuffix("'s") if said.subject and said.subject[0] == said.words[0] else ""
