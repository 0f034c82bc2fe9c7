"""DownWrite (Hutchens, section 5.4): from a highest-level form back to lowest-level symbols, in five ways."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from brain.text.tokens import Trait
from brain.upwrite.predictor import Predictor
from brain.upwrite.structure import Structure, unstemmed

WAYS = ("most_probable", "least_probable", "longest", "shortest", "random")
CHOICES = 4
"""How many spellings of a symbol are tried before the original is kept."""


class Spelling(NamedTuple):
    symbols: tuple[int, ...]
    cost: float
    """Lower is better, by the measure of one of the ways."""


class Speller:
    """The best few lowest-level spellings of any symbol. A cost is a sum over letters and over choices in classes."""

    def __init__(
        self, predictor: Predictor, letter_cost: Callable[[int], float], choice_cost: Callable[[float], float]
    ) -> None:
        self._predictor, self._letter_cost, self._choice_cost = predictor, letter_cost, choice_cost

    def spell(self, symbol: int) -> list[Spelling]:
        if not (made := self._predictor.parts(symbol)):
            return [Spelling((symbol,), self._letter_cost(symbol))]
        level, merge = made
        parts = [self.spell(part) for part in level.pairs[merge].tolist()]
        if level.uses is None:
            found = [Spelling(a.symbols + b.symbols, a.cost + b.cost) for a, b in product(*parts)]
        else:
            costs = map(self._choice_cost, level.choice_bits()[merge].tolist())
            found = [Spelling(s.symbols, s.cost + cost) for part, cost in zip(parts, costs, strict=True) for s in part]
        return sorted(found, key=lambda spelling: spelling.cost)[:CHOICES]


def downwrite(
    structure: Structure, text: str, rng: np.random.Generator, allowed: Callable[[str], bool] = lambda _: True
) -> dict[str, str]:
    """The text rewritten in each of the WAYS. Every result UpWrites to the same highest-level form as the text."""
    predictor, vocabulary = structure.predictor, structure.vocabulary
    line = unstemmed(text)
    symbols = structure.symbols(line.words)
    top, starts = predictor.upwrite(symbols)
    places = [range(start, end) for start, end in pairwise(starts[1:].tolist())]
    original = [symbols[each].tolist() for each in places]
    typed = [line.forms.spell(form) for form in line.form.tolist()]

    def spell(parts: list[list[int]]) -> str:
        pieces = []
        for part, old, where in zip(parts, original, places, strict=True):
            for offset, symbol in enumerate(part):
                at = where[min(offset, len(old) - 1)]
                same = offset < len(old) and symbol == old[offset]
                word = typed[at] if same else vocabulary.spell(symbol)
                if not same and (at == 1 or line.traits[at - 1] & Trait.STOP) and not offset and typed[at][0].isupper():
                    word = word[0].upper() + word[1:]
                as_typed = same or (not offset and line.traits[at] & vocabulary.traits[symbol] & Trait.WORD)
                pieces.append(" " * int(line.tokens[at] & 1 if as_typed else structure.spaced[symbol]) + word)
        return "".join(pieces).strip()

    exempt = set() if allowed(text) else set(text.split())  # the caller's own words may stay, but bring in no more

    def acceptable(parts: list[list[int]]) -> bool:
        # Read back from the finished text, where two tokens without a space between them may have become one.
        spelled = spell(parts)
        screened = " ".join(word for word in spelled.split() if word not in exempt)
        return np.array_equal(structure.upwrite(spelled), top) and allowed(screened)

    def letters(symbol: int) -> int:
        return len(vocabulary.spell(symbol)) + int(structure.spaced[symbol]) if symbol < predictor.base else 0

    spellers = (
        Speller(predictor, lambda _: 0, lambda bits: bits),
        Speller(predictor, lambda _: 0, lambda bits: -bits),
        Speller(predictor, lambda symbol: -letters(symbol), lambda _: 0),
        Speller(predictor, letters, lambda _: 0),
        Speller(predictor, lambda _: 0, lambda _: rng.normal()),
    )
    return {
        way: spell(_respell(original, [speller.spell(symbol) for symbol in top[1:-1].tolist()], acceptable))
        for way, speller in zip(WAYS, spellers, strict=True)
    }


def _respell(
    original: list[list[int]], spellings: list[list[Spelling]], acceptable: Callable[[list[list[int]]], bool]
) -> list[list[int]]:
    """Give each part its best spelling that keeps the form: a new word can make a phrase with its neighbour.

    Such clashes are rare, so whole stretches are tried at once and halved where they fail.
    """
    parts = original
    waiting = [(0, len(parts), 0)]
    while waiting:
        start, end, choice = waiting.pop()
        trial = [*parts[:start], *(list(each[choice].symbols) for each in spellings[start:end]), *parts[end:]]
        if trial == parts or acceptable(trial):
            parts = trial
        elif end - start > 1:
            waiting += [((start + end) // 2, end, 0), (start, (start + end) // 2, 0)]
        elif choice + 1 < len(spellings[start]):
            waiting.append((start, end, choice + 1))
    return parts
