"""The lines that a reply is made from, and what is known of each."""

from dataclasses import dataclass
from functools import cached_property

from brain.index.arrays import Array
from brain.index.lines import Lines
from brain.index.terms import Terms


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Answers to similar messages, stock answers that fit the prompt, and lines rich in target words."""

    terms: Terms
    question: Array  # [line] the place in `Scene.similar` of the message that it answered, or -1
    weight: Array  # [line] how much to draw on it
    sayable: Array  # [position] False at names, mentions and holes
    telling: Array  # [position] how much it gives away of a member's message. No long run may add up to 1
    support: Array  # [line] how like the prompt the message that it answered is, 0 to 1
    confidence: Array  # [line] that it did answer that message
    fit: Array  # [line] its cosine to the kind of answer that such prompts get
    topic: Array  # [line] how much of the keywords came up in the talk around it, 0 to 1
    other_merits: dict[str, Array]  # [line] features that only the ranker uses

    @property
    def lines(self) -> Lines:
        return self.terms.lines

    @cached_property
    def merits(self) -> dict[str, Array]:
        """What the ranker is told of each line that a candidate draws on."""
        named = {"support": self.support, "link_confidence": self.confidence, "line_fit": self.fit, "topic": self.topic}
        return named | self.other_merits

    def evidence(self, line: int) -> dict[str, float]:
        """For a candidate that comes from this one line."""
        found = {name: float(values[line]) for name, values in self.merits.items()}
        return found | {"weakest_support": found["support"], "weakest_fit": found["line_fit"], "main_share": 1.0}
