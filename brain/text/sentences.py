"""Text as sentences and clauses of words, and what kind of question it asks."""

from collections.abc import Sequence
from itertools import pairwise

from brain.text.language import Language
from brain.text.tokens import Trait, fold, spaced_tokens, traits

_WORDLIKE = (Trait.WORD | Trait.UNSAYABLE).value
_LEAD_IN = 3  # words of a clause among which its question word may stand, as in "and since when"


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
        self.mark = kinds[-1] & (Trait.STOP | Trait.ASKS).value if kinds else 0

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


def question_in(text: str, language: Language) -> Words | None:
    """The question that a text ends in, by its mark. Chat often leaves that out, and then the opening word decides."""
    said = sentences(text, language)
    if not said or said[-1].mark == Trait.STOP.value:
        return None
    marked = [each for each in said if each.mark & Trait.ASKS.value]
    return marked[-1] if marked else said[-1] if said[-1].words[0] in language.asking else None


def is_open(question: Words, language: Language) -> bool:
    """Whether yes or no cannot answer it: the first word in it that opens a question is one such as "why"."""
    leads = (word for start, end in question.clauses for word in question.words[start : min(end, start + _LEAD_IN)])
    return (
        next((word for word in leads if word in language.asking | language.wondering), "").split("'")[0]
        in language.wondering
    )
