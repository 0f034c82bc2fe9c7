"""Eliza's wildcards (Vrajitoru 2.1): match words in any case, and fill a reply with I and you swapped."""

import re
from collections.abc import Sequence

from brain.text.language import Language
from brain.text.person import swap_person
from brain.text.sentences import Words
from brain.text.tokens import spaced_tokens, tokenize

_WILDCARD = re.compile(r"\*([1-9](?!\w))?")


def literals(pattern: str) -> list[list[str]]:
    """The words before, between and after the wildcards."""
    return [Words(spaced_tokens(part)).words for part in pattern.split("*")]


def match(parts: list[list[str]], sentence: Words, start: int) -> list[str] | None:
    """What each wildcard stands for, if the pattern covers the sentence from this word on.

    Each wildcard takes as little as it can. That never misses a match, so nothing is tried twice.
    """
    words = sentence.words
    at = start + len(parts[0])
    if words[start:at] != parts[0]:
        return None
    found = []
    for number, part in enumerate(parts[1:], 2):
        latest = len(words) - len(part)
        places = range(max(at, latest) if number == len(parts) else at, latest + 1)
        place = next((place for place in places if words[place : place + len(part)] == part), None)
        if place is None:
            return None
        found.append(sentence.text(at, place))
        at = place + len(part)
    return found if at == len(words) else None


def fill(template: str, spans: Sequence[str], language: Language) -> str | None:
    """Each `*` takes the next span, and `*2` the second. None if one of those is empty or missing."""
    text, *rest = _WILDCARD.split(template)
    for turn, (number, following) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        place = int(number) - 1 if number else turn
        if place >= len(spans) or not spans[place]:
            return None
        text += swap_person(spans[place], language, before="".join(tokenize(text)[-1:])) + following
    return text
