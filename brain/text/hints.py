"""Requests for secrecy in words that no list has, such as "keep schtum". A linear model finds them.

`python -m scripts.fit_hints` fits its weights, which are kept by hash and so hold no words.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import sqrt
from pathlib import Path
from zlib import crc32

import msgspec

from brain.text.tokens import fold

BUCKETS = 1 << 15
PADDING = 15  # features that a line is taken to have beyond its own, so that one odd word is no request
WEIGHTS = Path(__file__).with_name("hints.json")
_BREAK = re.compile(r"[.!?,;:()\n…\ufffc]+| [-–—/]+ | (?=but |so |just )")
_WORD = re.compile(r"\w+|[☀-➿\U0001f300-\U0001faff]")
_UNSAID = str.maketrans("", "", "'’*_~")
_EDGE = 300  # characters at each end of a long text
_LONGEST = 30  # words
_SPELLING = 4  # letters in a run. Such runs see through typos and inflections
_STEM = 5  # letters
_GAP = 4  # words within which two count as a pair, as the "don't" and "out" of "don't put that out there"
_NEGATION = re.compile(r"(?:do|did|does|ca|wo|is|was|should|must)nt|not?|never|nobody|stop|nicht|nie\w*|kein\w*")


class Model(msgspec.Struct):
    credit: str
    bar: float
    weights: list[int]


def hints_at_secrecy(text: str) -> bool:
    """For a line that was said to the bot. Of other talk, which is far more, it would take too much for a request."""
    return score(text, _model().weights) > _model().bar


def score(text: str, weights: Sequence[float]) -> float:
    """That of the text or of its likeliest clause."""
    weight = weights.__getitem__
    scores = (sum(map(weight, found)) / sqrt(len(found) + PADDING) for found in map(features, parts(text)))
    return max(scores, default=0)


def parts(text: str) -> Iterator[list[str]]:
    """The words of the whole, and of each clause that has several."""
    text = fold(text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}. {text[-_EDGE:]}").translate(_UNSAID)
    if 0 < len(whole := _WORD.findall(text)) <= _LONGEST:
        yield whole
    yield from (words for words in map(_WORD.findall, _BREAK.split(text)) if 1 < len(words) < len(whole))


def features(words: Sequence[str]) -> set[int]:
    found, denied = [*words, *map(" ".join, pairwise(("^", *words, "$")))], False
    for word in words:
        found.append(f"{'-' if denied else '+'}{word[:_STEM]}")  # "tell them" and "don't ever tell them"
        denied = denied or _NEGATION.fullmatch(word) is not None
    found += [f"{word}~{other}" for at, word in enumerate(words, 1) for other in words[at : at + _GAP]]
    marked = [f"<{word}>" for word in words]
    found += [f"{word[at : at + _SPELLING]}#" for word in marked for at in range(len(word) + 1 - _SPELLING)]
    return {each % BUCKETS for each in map(crc32, "\n".join(found).encode(errors="replace").split(b"\n"))}


@cache
def _model() -> Model:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Model)
