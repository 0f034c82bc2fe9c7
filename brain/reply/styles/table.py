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
    novelty: float = 0.0
    """For a style that mixes new sentences with stock answers: the largest margin that it grants the new ones."""
    stand_in: str = ""
    """The style that answers when the copy rule leaves this one nothing to say."""

    @property
    def mixed(self) -> bool:
        return self.novelty > 0


STYLE_TABLE = {
    "auto": Style("auto", auto.propose, novelty=auto.NOVELTY),
    "markov": Style("markov", markov.propose),
    "megahal": Style("megahal", megahal.propose, ranked=False, stand_in="markov"),
    "goal": Style("goal", goal.propose, stand_in="markov"),
    "fractal": Style("fractal", fractal.propose, stand_in="goal"),
    "evolve": Style("evolve", evolve.propose, ranked=False, stand_in="recall"),
    "template": Style("template", template.propose, ranked=False),
    "recall": Style("recall", recall.propose, ranked=False, rewords=True),
    "character": Style("character", character.propose, ranked=False, rewords=True),
    "upwrite": Style("upwrite", upwrite.propose, stand_in="markov"),
}
STOCK_ANSWERS = Style("recall", lambda _, near: [recall.quotable(near)])


def style_for(index: Index, prompt: Prompt, voice: Array | None) -> Style:
    """The style asked for, but `auto` hands over where one method alone suits the request."""
    if prompt.style == "auto" and prompt.required:
        return STYLE_TABLE["goal"]
    if prompt.style == "auto" and voice is not None and index.of_kind(voice, Kind.SCRIPT).mean() > 0.5:
        return STYLE_TABLE["character"]
    return STYLE_TABLE[prompt.style]


def with_stand_ins(style: Style) -> list[Style]:
    return [style, *with_stand_ins(STYLE_TABLE[style.stand_in])] if style.stand_in else [style]
