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
    propose: Callable[[Scene, Neighbourhood], Iterable[Paths | Candidate]]
    """A later proposal is asked for only if nothing in the earlier ones may be said."""
    ranked: bool = True
    """The ranker chooses. Otherwise the style has its paper's own way, and its order stands."""
    rewords: bool = False
    """It looks for the language's synonyms of words that the brain has never met."""
    mixed: bool = False
    """It has several methods, and each reply is named for the one that made it."""
    only_walks: bool = False
    """The copy rule can leave it nothing to say, and then `markov` answers."""


STYLE_TABLE = {
    "auto": Style("auto", auto.propose, mixed=True),
    "markov": Style("markov", markov.propose),
    "megahal": Style("megahal", megahal.propose, ranked=False, only_walks=True),
    "goal": Style("goal", goal.propose, only_walks=True),
    "fractal": Style("fractal", fractal.propose, only_walks=True),
    "evolve": Style("evolve", evolve.propose, ranked=False),
    "template": Style("template", template.propose, ranked=False),
    "recall": Style("recall", recall.propose, ranked=False, rewords=True),
    "character": Style("character", character.propose, ranked=False, rewords=True),
    "upwrite": Style("upwrite", upwrite.propose, only_walks=True),
}
STOCK_ANSWERS = Style("recall", lambda _, near: [auto.stock_answers(near, near.numbers)])


def style_for(index: Index, prompt: Prompt, voice: Array | None) -> Style:
    """The style asked for, but `auto` hands over where one method alone suits the request."""
    if prompt.style == "auto" and prompt.required:
        return STYLE_TABLE["goal"]
    if prompt.style == "auto" and voice is not None and index.of_kind(voice, Kind.SCRIPT).mean() > 0.5:
        return STYLE_TABLE["character"]
    return STYLE_TABLE[prompt.style]
