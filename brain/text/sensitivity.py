"""Lines that give a way in or tell of a private matter, in words that no list has: "Netflix is sunflower now".

`scripts/fit_sensitivity.py` fits the model.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from brain.text.linear import best_score, load, spellings
from brain.text.tokens import plain_words, without_emphasis

WEIGHTS = Path(__file__).with_name("sensitivity.json")
_DIGIT = re.compile(r"\d")
_BREAK = re.compile(r"[.!?,;:…]+\s|[\n()。，！？\ufffc]| [-–—/]+ | (?:and|but|so|because|und|aber) ")
_SHORTEST_CLAUSE = 3  # words
_WINDOW = 16  # words
_PREFIXES = (4, 5, 6, 7)  # letters, which stand in for a stemmer of every language
_LITTLE = 3  # letters


def is_sensitive(text: str) -> bool:
    model = load(WEIGHTS)
    return best_score(parts(text), model.weights) > model.bar


def parts(text: str) -> Iterator[list[str]]:
    """The features of the whole, of each clause, and of each stretch of a long text, so that talk dilutes nothing."""
    text = _DIGIT.sub("0", without_emphasis(text))
    whole = plain_words(text)
    clauses = [words for words in map(plain_words, _BREAK.split(text)) if _SHORTEST_CLAUSE <= len(words) < len(whole)]
    starts = range(0, len(whole) - _WINDOW // 2, _WINDOW // 2) if len(whole) > _WINDOW else ()
    return map(_features, filter(None, (whole, *clauses, *(whole[at : at + _WINDOW] for at in starts))))


def _features(words: Sequence[str]) -> list[str]:
    found = [*words, *map(" ".join, pairwise(("^", *words, "$"))), *spellings(words)]
    found += [f"{size}{word[:size]}" for word in words if len(word) > _LITTLE for size in _PREFIXES]
    # A password may be any word, so the frame of a sentence says more than its nouns: "_ is _ now".
    frame = ["^", *(word if len(word) <= _LITTLE or word[0] == "0" else "_" for word in words), "$"]
    return found + ["=" + " ".join(frame[at : at + size]) for size in (3, 4) for at in range(len(frame) + 1 - size)]
