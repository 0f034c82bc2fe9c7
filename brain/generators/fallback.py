"""What to say when nothing fits (Vrajitoru 2.1 and 3): one list for questions and another for statements."""

from brain.generators import recall
from brain.generators.anchors import background
from brain.generators.candidate import Candidate
from brain.generators.paths import Paths
from brain.reply.keywords import topical_rarity
from brain.reply.scene import Scene
from brain.text.tokens import Trait, fold

_MOST = 40


def propose(scene: Scene) -> list[Candidate]:
    """The operator's lines; then a character's own vaguest lines, which keep it in character; then the language's."""
    persona, language, style = scene.prompt.persona, scene.language, scene.prompt.style
    asks = is_question(scene)
    written = persona.question_fallbacks if asks else persona.statement_fallbacks
    stock = language.question_fallbacks if asks else language.statement_fallbacks

    def shuffled(texts: tuple[str, ...]) -> list[Candidate]:
        return [Candidate(texts[at], style) for at in scene.rng.permutation(len(texts))[:_MOST]]

    if scene.voice is None:
        return shuffled(written or stock) + _vague(scene, asks)
    return shuffled(written) + _vague(scene, asks) + shuffled(stock)


def is_question(scene: Scene) -> bool:
    """By its mark. Chat often leaves that out, and then the opening word decides."""
    lines = scene.asked.lines
    marks = lines.traits[lines.traits & Trait.STOP.value > 0]
    if len(marks) and lines.traits[-2] & Trait.STOP.value:
        return bool(marks[-1] & Trait.ASKS.value)
    return bool((marks & Trait.ASKS.value).any()) or fold(lines.spell([1])) in scene.language.asking


def _vague(scene: Scene, asks: bool) -> list[Candidate]:
    """Openings of lines that have next to no topic, and so can follow anything."""
    near = scene.around(background(scene))
    if not len(near.lines):
        return []
    paths = Paths(scene, near)
    pieces = recall.weigh(scene, paths, *recall.quotable(scene, paths))
    terms, lines = near.terms, near.lines
    topic = topical_rarity(scene.index, terms)[terms.at]
    scores = -pieces.flaws - 0.12 * paths.total(topic, pieces.starts, pieces.lasts)
    scores -= 0.15 * (lines.form[pieces.starts - 1] > 0)
    scores -= 0.15 * asks * (lines.traits[pieces.lasts] & Trait.ASKS.value > 0)  # a question wants an answer
    return recall.say(scene, paths, pieces, scores, scene.prompt.style)
