"""Patterns and templates (Vrajitoru 2.1): the operator's own first, then those mined from what was learned."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from brain.reply.candidate import Candidate
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.patterns import mining, wildcards
from brain.reply.styles import fallback
from brain.request import Pattern
from brain.text.sentences import Words, sentences
from brain.text.tokens import spaced_tokens

_MOST_WRITTEN = 20
_EACH = 4  # replies offered from one pattern


def propose(scene: Scene, _: Neighbourhood) -> Iterator[Paths | Candidate]:
    yield from filled(scene)
    yield from fallback.propose(scene)


def filled(scene: Scene, least: float = 0.03) -> Iterator[Candidate]:
    """`least` is the lowest score at which a mined template is offered."""
    said = sentences(scene.query.text, scene.index.language)[::-1]  # people answer the last one most
    yield from islice(_written(scene, said), _MOST_WRITTEN)
    yield from mining.mine(scene, said, least)


def _written(scene: Scene, said: list[Words]) -> Iterator[Candidate]:
    """The patterns that match, in a random order as in the paper, but one with no words of its own comes last."""
    whole = Words(spaced_tokens(scene.query.text))
    present = set(whole.words)
    rules = [rule for rule in _parsed(scene.prompt.persona.patterns) if rule[2] <= present]
    shuffled = [rules[at] for at in scene.rng.permutation(len(rules))[: 5 * _MOST_WRITTEN]]
    openings = [(sentence, start) for sentence in (*said, whole) for start, _ in sentence.clauses]
    for pattern, parts, _ in sorted(shuffled, key=lambda rule: not rule[2]):
        matches = (wildcards.match(parts, sentence, start) for sentence, start in openings)
        if (spans := next((each for each in matches if each is not None), None)) is not None:
            for at in scene.rng.permutation(len(pattern.replies))[:_EACH]:
                if text := wildcards.fill(pattern.replies[at], spans, scene.index.language):
                    yield Candidate(text, pattern=pattern.match)


@lru_cache(maxsize=2)
def _parsed(patterns: tuple[Pattern, ...]) -> list[tuple[Pattern, list[list[str]], frozenset[str]]]:
    """Each pattern with its literal parts, and the words that a prompt must have to match it."""
    parsed = [(pattern, wildcards.literals(pattern.match)) for pattern in patterns]
    return [(pattern, parts, frozenset(word for part in parts for word in part)) for pattern, parts in parsed]
