"""The table of styles: what each proposes, and who chooses among its proposals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from brain.index.arrays import Array
from brain.index.index import Index
from brain.message import Kind
from brain.reply.candidate import Candidate
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.styles import auto, character, evolve, fractal, goal, markov, megahal, recall, template, upwrite
from brain.request import Prompt


@dataclass(frozen=True)
class Style:
    name: str
    """Empty where each reply goes by how it was made."""
    propose: Callable[[Scene, Neighbourhood], Iterable[Paths | Candidate]]
    """A later proposal is asked for only if nothing in the earlier ones may be said."""
    ranked: bool = True
    """The ranker chooses. Otherwise the style has its paper's own way, and its order stands."""
    rewords: bool = False
    """It looks for the language's synonyms of words that the brain has never met."""


STYLE_TABLE = {
    "auto": Style("", auto.propose),
    "markov": Style("markov", markov.propose),
    "megahal": Style("megahal", megahal.propose, ranked=False),
    "goal": Style("goal", goal.propose),
    "fractal": Style("fractal", fractal.propose),
    "evolve": Style("evolve", evolve.propose, ranked=False),
    "template": Style("template", template.propose, ranked=False),
    "recall": Style("recall", recall.propose, ranked=False, rewords=True),
    "character": Style("character", character.propose, ranked=False, rewords=True),
    "upwrite": Style("upwrite", upwrite.propose),
}
STOCK_ANSWERS = Style("recall", lambda _, near: [auto.stock_answers(near, near.numbers)])


def style_for(index: Index, prompt: Prompt, voice: Array | None) -> Style:
    """The style asked for, but `auto` hands over where one method alone suits the request."""
    if prompt.style == "auto" and prompt.required:
        return STYLE_TABLE["goal"]
    if prompt.style == "auto" and voice is not None and index.of_kind(voice, Kind.SCRIPT).mean() > 0.5:
        return STYLE_TABLE["character"]
    return STYLE_TABLE[prompt.style]
