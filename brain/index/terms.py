"""A small set of lines seen as bags of stems, with each stem's rarity in the whole brain."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index.arrays import Array, locate, look_up, numbered, where
from brain.index.index import Index
from brain.index.lines import Lines
from brain.text.tokens import Trait


@dataclass(frozen=True, eq=False)
class Weights:
    """A weight for each of some stems; any other weighs nothing."""

    stems: Array  # sorted hashes
    values: Array

    def of(self, stems: Array) -> Array:
        return look_up(self.stems, self.values, stems)

    @staticmethod
    def mixed(*parts: tuple["Weights", float]) -> "Weights":
        """The sum of several, each scaled so that its heaviest stem has the weight given."""
        values = [share * part.values / part.values.max(initial=1e-9) for part, share in parts]
        return Weights.summed(np.concatenate([part.stems for part, _ in parts]), np.concatenate(values))

    @staticmethod
    def summed(stems: Array, values: Array) -> "Weights":
        different, places = numbered(stems)
        return Weights(stems.take(different), np.bincount(places, values).astype(float))


class Terms:
    """The different stems of some lines, each with its document frequency and IDF."""

    def __init__(self, lines: Lines, index: Index) -> None:
        self.lines = lines
        forms, self.of_form = numbered(lines.forms.stems)
        self.stems = lines.forms.stems.take(forms)
        """Sorted hashes. A term is a place in this array; term 0 is the boundary."""
        self.frequency = index.frequency(self.stems)
        self.idf = np.log((index.size + 2) / (self.frequency + 1))
        self.idf[0] = 0
        self.is_word = lines.forms.traits.take(forms) & Trait.WORD.value > 0

    def weighed(self, weights: Weights) -> Array:
        """Each term's weight. It searches for the few weighted stems, where `Weights.of` would for every term."""
        found = np.zeros(len(self.stems) + 1)
        found[locate(self.stems, weights.stems)] = weights.values
        return found[:-1]

    def is_any_of(self, stems: Array) -> Array:
        """Whether each term is one of a few stems."""
        found = np.zeros(len(self.stems) + 1, bool)
        found[locate(self.stems, stems)] = True
        return found[:-1]

    def over(self, lines: Lines) -> "Terms":
        """The same terms in other lines that have the same forms."""
        other = copy(self)
        other.lines = lines
        for cached in ("at", "bags", "_uses"):
            vars(other).pop(cached, None)
        return other

    @cached_property
    def at(self) -> Array:
        """The term at each position."""
        return self.of_form.take(self.lines.form)

    @cached_property
    def bags(self) -> tuple[Array, Array]:
        """Lines and terms side by side: each term of each line once."""
        return self.lines.bags(np.where(self.of_form > 0, self.of_form, -1))[::-1]

    def total(self, values: Array) -> Array:
        """For each line, the sum of a value over its different terms."""
        line, term = self.bags
        return np.bincount(line, values.take(term), len(self.lines))

    def spell(self, term: int) -> str:
        """The commonest word with this stem in these lines."""
        forms = where(self.of_form == term)
        return self.lines.forms.spell(int(forms[self._uses[forms].argmax()]))

    @cached_property
    def _uses(self) -> Array:
        return np.bincount(self.lines.form, minlength=len(self.of_form))
