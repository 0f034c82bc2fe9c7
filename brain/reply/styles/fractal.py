"""The fractal model (Hutchens 4.1): fill each gap of a template with a word that was seen between its two ends.

The paper stops when every adjacent pair has been seen, and footnote 5 finds that this may never happen: between "the"
and "the" comes another "the". Here a gap has only as much room as it had in the sentence that made it. A word drawn
from a span leaves two narrower spans, and that sentence shows that both can be filled. So the recursion always ends,
within the length of the first span, and no sentence is abandoned half way.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from brain.index.arrays import Array, range_sums, spans
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import find_anchors
from brain.reply.markov.paths import BREAK, Paths

EDGE = 0
"""In a template: the start or end of a sentence."""
_ROOM = 9  # for a gap of the template itself, unless its ends were never seen so close
_BRIDGE = 5  # how far from each of two words to look for a third that links them
_MOST_SPANS = 4000  # for one pair of words
_PLANS = 3
_SENTENCES = 150
_MOST_GAPS = 500  # different pairs looked up for one reply


@dataclass(frozen=True, eq=False)
class _Gap:
    """Every span from one word to another within a sentence, narrowest first."""

    starts: list[int]
    widths: list[int]
    between: list[int]  # the running total of the words inside them


class Filler:
    """Places count along the sentences laid end to end, with an EDGE between each two."""

    def __init__(self, near: Neighbourhood, rng: np.random.Generator) -> None:
        self._rng = rng
        starts = near.sentences
        starts = starts[range_sums(~near.sayable, starts, near.last[starts] + 1) == 0]
        lengths = near.last[starts] - starts + 1
        self._positions = np.append(np.insert(spans(starts, lengths), lengths.cumsum() - lengths, BREAK), BREAK)
        self._words = near.lines.words[self._positions]
        edges = np.flatnonzero(self._words == EDGE)
        self._sentence_end = np.append(edges[1:].repeat(np.diff(edges)), edges[-1])
        self._order = self._words.argsort(kind="stable")
        self._sorted = self._words[self._order]
        self._word_list: list[int] = self._words.tolist()
        self.gaps: dict[tuple[int, int], _Gap] = {}

    def sentence(self, plan: tuple[int, ...]) -> list[int]:
        """A path through these words in which every adjacent pair has been seen; empty if a word is unknown."""
        if not all(len(self._places(word)) for word in plan):
            return []
        template = [EDGE]
        for word in (*plan, EDGE):
            if template[-1] != EDGE and word != EDGE and not self._is_near(template[-1], word):
                template.append(self._bridge(template[-1], word))
            template.append(word)
        places = [place for pair in pairwise(template) for place in self._fill(*pair, self._room(*pair))]
        return self._positions[places[:-1]].tolist()

    def between(self, left: int, right: int, room: int) -> tuple[int, int, int]:
        """Equation 9: draw from all the triples left, word, right that span at most `room`.

        Returns the word, and its distance from either end.
        """
        gap = self._gap(left, right)
        point = int(self._rng.random() * gap.between[bisect_right(gap.widths, room) - 1])
        span = bisect_right(gap.between, point)
        to_right = gap.between[span] - point
        to_left = gap.widths[span] - to_right
        return self._word_list[gap.starts[span] + to_left], to_left, to_right

    def _fill(self, left: int, right: int, room: int) -> list[int]:
        """The places of the words after `left`, up to and including `right`."""
        gap = self._gap(left, right)
        if seen := bisect_right(gap.widths, 1):
            return [gap.starts[int(self._rng.random() * seen)] + 1]
        word, to_left, to_right = self.between(left, right, room)
        return self._fill(left, word, to_left) + self._fill(word, right, to_right)

    def _gap(self, left: int, right: int) -> _Gap:
        if (left, right) not in self.gaps:
            starts, ends = self._places(left), self._places(right)
            low = ends.searchsorted(starts, side="right")
            counts = ends.searchsorted(self._sentence_end[starts], side="right") - low
            if counts.sum() > _MOST_SPANS:
                counts = np.minimum(counts, 1)  # the nearest of each is enough to keep every promise of room
            starts = starts.repeat(counts)
            widths = ends[spans(low, counts)] - starts
            order = widths.argsort(kind="stable")
            between = (widths[order] - 1).cumsum()
            self.gaps[left, right] = _Gap(starts[order].tolist(), widths[order].tolist(), between.tolist())
        return self.gaps[left, right]

    def _places(self, word: int) -> Array:
        low, high = self._sorted.searchsorted(word), self._sorted.searchsorted(word, side="right")
        return self._order[low:high]

    def _room(self, left: int, right: int) -> int:
        return max(_ROOM, self._gap(left, right).widths[0])

    def _is_near(self, left: int, right: int) -> bool:
        widths = self._gap(left, right).widths
        return bool(widths) and widths[0] <= 2 * _ROOM

    def _bridge(self, left: int, right: int) -> int:
        """A word seen soon after the one and soon before the other. Failing that, each gets its own sentence."""
        steps = np.arange(1, _BRIDGE + 1)
        starts, ends = self._places(left)[:, None], self._places(right)[:, None]
        after = (starts + steps)[starts + steps < self._sentence_end[starts]]
        before = np.maximum(ends - steps, 0)
        before = before[self._sentence_end[before] == self._sentence_end[ends]]
        shared = self._words[after][np.isin(self._words[after], self._words[before])]
        return int(self._rng.choice(shared)) if len(shared) else EDGE


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    near, plans = find_anchors(scene, near, _PLANS)
    if not plans:
        return
    filler = Filler(near, scene.rng)
    turns = (plans[turn % len(plans)] for turn in range(_SENTENCES) if len(filler.gaps) < _MOST_GAPS)
    paths = Paths.of(near, map(filler.sentence, turns))
    yield from paths.new_first()
