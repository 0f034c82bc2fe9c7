"""Eliza's wildcards (Vrajitoru 2.1): match words in any case, and fill a reply with I and you swapped."""

import re
from collections.abc import Sequence
from itertools import pairwise

from brain.text.language import Language
from brain.text.person import swap_person
from brain.text.tokens import Trait, fold, spaced_tokens, tokenize, traits

_WORDLIKE = (Trait.WORD | Trait.UNSAYABLE).value
_WILDCARD = re.compile(r"\*([1-9](?!\w))?")


class Words:
    """The words of a sentence, which can still give back any stretch of it as it was typed."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tokens
        kinds = [traits(token.strip()) for token in tokens]
        self.places = [at for at, kind in enumerate(kinds) if kind & _WORDLIKE]
        self.words = [fold(tokens[at].strip()) for at in self.places]
        openings = [n for n, at in enumerate(self.places) if n == 0 or kinds[at - 1] & Trait.PAUSE.value]
        self.clauses = list(pairwise((*openings, len(self.words))))
        """Each as [start, end) in `words`."""

    def text(self, start: int, end: int) -> str:
        return "".join(self.tokens[self.places[start] : self.places[end - 1] + 1]).strip() if end > start else ""


def sentences(text: str, language: Language) -> list[Words]:
    found: list[list[str]] = [[]]
    for token in spaced_tokens(text):
        previous = fold(found[-1][-1].strip()) if found[-1] else ""
        found[-1].append(token)
        if traits(token.strip()) & Trait.STOP.value and previous not in language.abbreviations:
            found.append([])
    return [sentence for sentence in map(Words, found) if sentence.words]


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
