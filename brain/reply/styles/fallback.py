"""What to say when nothing fits (Vrajitoru 2.1 and 3): one list for questions and another for statements."""

import numpy as np

from brain.index.encoder import encode
from brain.index.terms import Terms
from brain.reply.candidate import Candidate
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.styles import recall

_MOST = 40
_LINES_TO_TELL = 200
_FEWEST_WORDS = 4  # a shorter line, such as "We have.", leans on the one before it


def propose(scene: Scene) -> list[Candidate]:
    """The operator's lines; then a character's own vaguest lines, which keep it in character; then the language's."""
    persona, style = scene.prompt.persona, scene.prompt.style
    asks = recall.is_question(scene)
    written = persona.question_fallbacks if asks else persona.statement_fallbacks
    stock = stock_lines(scene)

    def shuffled(texts: tuple[str, ...]) -> list[Candidate]:
        return [Candidate(texts[at], style) for at in scene.rng.permutation(len(texts))[:_MOST]]

    said = {each.reply.text for each in scene.memory.said}
    lines = written or (stock if scene.voice is None else ())
    if len(set(lines) - said) > 1:
        return shuffled(lines)
    return shuffled(lines) + _vague(scene, asks) + shuffled(stock)


def stock_lines(scene: Scene) -> tuple[str, ...]:
    """The language's lines; none, if the brain is left set to a language whose words it has hardly ever heard."""
    stock = scene.language.question_fallbacks if recall.is_question(scene) else scene.language.statement_fallbacks
    if not stock or scene.index.size < _LINES_TO_TELL:
        return stock
    terms = Terms(encode(stock, scene.language), scene.index)
    return stock if np.median(terms.frequency[terms.is_word]) > scene.index.size / 2000 else ()


def _vague(scene: Scene, asks: bool) -> list[Candidate]:
    """Openings of lines that have next to no topic, and that followed a question or a statement as the prompt is."""
    index, numbers = scene.index, recall.repertoire(scene)
    near = scene.around(numbers)
    lines = near.lines
    if not len(lines):
        return []
    paths = Paths(scene, near)
    pieces = recall.weigh(scene, paths, *recall.quotable(scene, paths))
    earlier = index.lines(np.maximum(numbers - 1, 0))  # most lines answer the one before
    answered = np.isin(lines.about["question"], earlier.about["key"][earlier.asks])
    rarity = topical_rarity(index, near.terms)[near.terms.at]
    scores = (
        0.5 * pieces.match
        - pieces.flaws
        - 0.18 * paths.total(rarity**2 + 0.2 * (rarity > 0), pieces.starts, pieces.lasts)
    )
    scores -= 0.1 * (lines.form[pieces.starts - 1] > 0) + 0.08 * (answered[lines.line[pieces.starts]] != asks)
    scores -= 0.15 * (paths.total(paths.is_word, pieces.starts, pieces.lasts) < _FEWEST_WORDS)
    return recall.say(scene, paths, pieces, scores, scene.prompt.style)
