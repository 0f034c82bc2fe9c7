"""A reply's steps, in order."""

from collections.abc import Iterator, Mapping

import numpy as np

from brain.index.arrays import Array, distinct
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.message import NoVoiceError
from brain.reply.candidate import Candidate
from brain.reply.context.neighbourhood import Neighbourhood, find_neighbourhood
from brain.reply.context.noni import associate
from brain.reply.context.query import ending, read_prompt
from brain.reply.context.retrieval import find_similar
from brain.reply.context.scene import Scene
from brain.reply.context.synonyms import reworded, synonyms
from brain.reply.explanation import with_explanation
from brain.reply.guards.codes import without_guesses
from brain.reply.guards.filters import Filters, Nearby
from brain.reply.memory import Memory
from brain.reply.rank.model import rank
from brain.reply.styles.table import Style, with_stand_ins
from brain.request import Prompt, Reply
from brain.upwrite.structure import Structure


def compose(
    index: Index,
    prompt: Prompt,
    style: Style,
    memory: Memory,
    seed: int,
    votes: Mapping[str, float],
    structure: Structure | None = None,
) -> Reply | None:
    """`prompt.text` is already clean. `votes` is what feedback adds to the ranker's weights."""
    text = reworded(index, prompt.text) if style.rewords else prompt.text
    whole, index = index, _focused(index, prompt, text)
    query = read_prompt(index, text, prompt.required, memory.texts)
    similar = find_similar(index, query.terms, [query.recent, synonyms(index, structure, query.terms)])
    associations = associate(index, similar)
    voice = find_voice(index, prompt.voice)
    scene = Scene(index, prompt, query, similar, associations, voice, structure, np.random.default_rng(seed))
    near = find_neighbourhood(scene)
    filters = Filters(whole, prompt, [said.reply for said in memory.said])
    for each in with_stand_ins(style):
        for candidate, source in _candidates(scene, near, each, votes):
            if not filters.fault(candidate, memory.pieces, Nearby(source.index, source.numbers, source.lines)):
                name = ("markov" if len(candidate.sources) > 1 else "recall") if each.mixed else each.name
                reply = Reply(
                    candidate.text, name, scores=candidate.scores, sources=candidate.sources, pattern=candidate.pattern
                )
                return with_explanation(reply, whole, scene)
    return None


def _focused(index: Index, prompt: Prompt, text: str) -> Index:
    """The part of a vast brain to draw on. A voice or a required word may be anywhere, and guards see all of it."""
    if not index.is_vast or prompt.voice is not None or prompt.required:
        return index
    return index.focused(distinct(encode([without_guesses(index, ending(text))], index.language).stems)[1:])


def _candidates(
    scene: Scene, near: Neighbourhood, style: Style, votes: Mapping[str, float]
) -> Iterator[tuple[Candidate, Neighbourhood]]:
    """What the style proposes, the best first, each with the lines that it was made from."""
    margin = style.novelty * scene.rng.random() if style.mixed and not scene.prompt.unprompted else 0.0
    for proposal in style.propose(scene, near):
        if isinstance(proposal, Candidate):
            yield proposal, near
        else:
            yield from ((each, proposal.near) for each in rank(scene, proposal, votes, style.ranked, margin))


def find_voice(index: Index, name: str | None) -> Array | None:
    """The numbers of an author's or a character's lines."""
    if name is None:
        return None
    for field in ("author", "speaker"):
        if len(lines := index.where(field, name_hash(name))):
            return lines
    raise NoVoiceError(f"This brain has no lines by {name[:40]}. Check the name, or import them first.")
