"""Requests for secrecy in words that no list has, such as "keep schtum". `scripts/fit_hints.py` fits the model."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from brain.text.linear import best_score, load, spellings
from brain.text.tokens import fold

WEIGHTS = Path(__file__).with_name("hints.json")
_BREAK = re.compile(r"[.!?,;:()\n…\ufffc]+| [-–—/]+ | (?=but |so |just )")
_WORD = re.compile(r"\w+|[☀-➿\U0001f300-\U0001faff]")
_UNSAID = str.maketrans("", "", "'’*_~")
_EDGE = 300  # characters at each end of a long text
_LONGEST = 30  # words
_STEM = 5  # letters
_GAP = 4  # words within which two count as a pair, as the "don't" and "out" of "don't put that out there"
_NEGATION = re.compile(r"(?:do|did|does|ca|wo|is|was|should|must)nt|not?|never|nobody|stop|nicht|nie\w*|kein\w*")


def hints_at_secrecy(text: str) -> bool:
    """For a line that was said to the bot. Of other talk, which is far more, it would take too much for a request."""
    model = load(WEIGHTS)
    return best_score(parts(text), model.weights) > model.bar


def parts(text: str) -> Iterator[list[str]]:
    """The features of the whole, and of each clause that has several words."""
    text = fold(text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}. {text[-_EDGE:]}").translate(_UNSAID)
    if 0 < len(whole := _WORD.findall(text)) <= _LONGEST:
        yield _features(whole)
    yield from (_features(words) for words in map(_WORD.findall, _BREAK.split(text)) if 1 < len(words) < len(whole))


def _features(words: Sequence[str]) -> list[str]:
    found, denied = [*words, *map(" ".join, pairwise(("^", *words, "$")))], False
    for word in words:
        found.append(f"{'-' if denied else '+'}{word[:_STEM]}")  # "tell them" and "don't ever tell them"
        denied = denied or _NEGATION.fullmatch(word) is not None
    found += [f"{word}~{other}" for at, word in enumerate(words, 1) for other in words[at : at + _GAP]]
    return found + spellings(words)
