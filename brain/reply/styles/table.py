"""Which generators each style asks, and who chooses among their candidates."""

from dataclasses import dataclass

from brain.message import KINDS, Kind
from brain.reply.candidate import Generator
from brain.reply.context.scene import Scene
from brain.reply.styles import character, evolve, fallback, fractal, goal, markov, megahal, recall, template, upwrite


@dataclass(frozen=True)
class Style:
    generators: tuple[Generator, ...]
    ranked: bool
    """The ranker chooses. Otherwise the generator has its paper's own way, and its order stands."""
    reserves: tuple[Generator, ...] = ()
    """Slower generators, asked only when the others offer nothing good."""


STYLE_TABLE = {
    "auto": Style((markov.propose,), ranked=True, reserves=(goal.propose,)),
    "markov": Style((markov.propose,), ranked=True),
    "megahal": Style((megahal.propose,), ranked=False),
    "goal": Style((goal.propose,), ranked=True),
    "fractal": Style((fractal.propose,), ranked=True),
    "evolve": Style((evolve.propose,), ranked=False),
    "template": Style((template.propose, fallback.propose), ranked=False),
    "recall": Style((recall.propose,), ranked=False),
    "character": Style((character.propose,), ranked=False),
    "upwrite": Style((upwrite.propose,), ranked=True),
}


def style_for(scene: Scene) -> Style:
    """The style asked for, but `auto` hands over where one method alone suits the request."""
    if scene.prompt.style == "auto":
        if scene.prompt.required:
            return STYLE_TABLE["goal"]
        if (
            scene.voice is not None
            and (scene.index.about(scene.voice, "kind") == KINDS.index(Kind.SCRIPT)).mean() > 0.5
        ):
            return STYLE_TABLE["character"]
    return STYLE_TABLE[scene.prompt.style]
