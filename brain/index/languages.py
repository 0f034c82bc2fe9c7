"""The languages that a brain's lines are in, told apart by spectral clustering: their words seldom share a line."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, best, locate
from brain.index.lines import Lines
from brain.text.tokens import Trait

_STEMS = 400
_LINES = 15_000
_STEP = 3000  # lines at a time, to bound memory
_PARTS = 8
_APART = 0.85  # an eigenvalue. Words that never meet give 1, and mere topics about half of that
_MOST = 4
_FEWEST_LINES = 200
_SURE = 2.0  # natural log of the odds


@dataclass(frozen=True, eq=False)
class Languages:
    """A naive Bayes model. For lines that are all in one language, both arrays are empty."""

    stems: Array  # sorted hashes
    scores: Array  # [stem, language] the log of its share of that language's words, stored flat

    @staticmethod
    def empty() -> "Languages":
        return Languages(np.empty(0, np.int64), np.empty(0, np.float16))

    def foreign(self, prompt: Lines, lines: Lines) -> Array:
        """Whether each line is in another language than the prompt, if it is clear which that is."""
        if not len(self.stems) or np.diff(np.sort(asked := self._judge(prompt)[0]))[-1] < _SURE:
            return np.zeros(len(lines), bool)
        scores = self._judge(lines)
        return scores.max(axis=1) - scores[:, asked.argmax()] > _SURE / 2

    def _judge(self, lines: Lines) -> Array:
        term, line = lines.bags(locate(self.stems, lines.forms.stems))
        table = self.scores.reshape(len(self.stems), -1)[term]
        return np.stack([np.bincount(line, column, len(lines)) for column in table.T], axis=1)


def find_languages(lines: Lines, stems: Array, frequency: Array) -> Languages:
    """`stems` are those of the lines, sorted, and `frequency` is how many lines hold each."""
    if len(lines) < 2 * _FEWEST_LINES:
        return Languages.empty()
    of_form = np.where(lines.forms.traits & Trait.WORD.value, locate(stems, lines.forms.stems), -1)
    is_word = np.bincount(of_form[of_form >= 0], minlength=len(stems)) > 0
    common = np.sort(best(frequency * is_word, min(_STEMS, len(lines) // 10)))
    chosen = np.arange(0, len(lines), -(-len(lines) // _LINES))
    term, line = _bags(lines, locate(common, of_form), chosen)
    labels = _cluster(term, line, len(common), len(chosen))
    large = np.flatnonzero(np.bincount(labels[labels >= 0]) * len(lines) / len(chosen) >= _FEWEST_LINES)
    if len(large) < 2:
        return Languages.empty()
    term, line = _bags(lines, of_form, chosen)
    counts = np.stack([np.bincount(term[labels[line] == label], minlength=len(stems)) for label in large], axis=1)
    seen = counts.sum(axis=1) > 1
    shares = counts[seen] / counts.sum(axis=0)
    # No one word, such as a name, can settle the matter.
    return Languages(stems[seen], np.log(shares / shares.sum(axis=1, keepdims=True) + 0.05).astype(np.float16).ravel())


def _bags(lines: Lines, of_form: Array, chosen: Array) -> tuple[Array, Array]:
    """As `Lines.bags`, in parts. Long lines are all chosen, and at once they would need 60 MB."""
    step = -(-len(chosen) // _PARTS)
    parts = {at: lines.bags(of_form, chosen[at : at + step]) for at in range(0, len(chosen), step)}
    terms, numbers = zip(*((term, line + at) for at, (term, line) in parts.items()), strict=True)
    return np.concatenate(terms), np.concatenate(numbers)


def _cluster(term: Array, line: Array, terms: int, lines: int) -> Array:
    """Each line's language as a small number, or -1 if it has too few common words to tell."""
    together = np.zeros((terms, terms), np.float32)
    for first in range(0, lines, _STEP):
        holds, step = np.zeros((_STEP, terms), np.float32), slice(*line.searchsorted([first, first + _STEP]))
        holds[line[step] - first, term[step]] = 1
        together += holds.T @ holds
    np.fill_diagonal(together, 0)
    scale = 1 / np.sqrt(together.sum(axis=1) + 5)
    together = together * scale * scale[:, None]
    # Most brains have one language. Values alone, which are quicker to find, show that.
    if (np.linalg.eigvalsh(together) > _APART - 0.01).sum() < 2:
        return np.full(lines, -1)
    values, vectors = np.linalg.eigh(together)
    sizes, labels = np.bincount(line, minlength=lines), np.zeros(lines, np.intp)
    # The last vector says only how common each word is. Each of the others sets one group of words apart.
    for number, vector in enumerate(vectors.T[:-1][values[:-1] > _APART][::-1][:_MOST], 1):
        places = vector * scale
        far = places[np.abs(places).argmax()]
        labels[np.bincount(line, places[term], lines) / np.maximum(sizes, 1) / far > 0.5] = number
    return np.where(sizes > 1, labels, -1)
