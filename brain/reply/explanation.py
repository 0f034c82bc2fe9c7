"""The keywords and associations of a reply. Screening them is slow and few are looked at, so it can wait."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice

import numpy as np

from brain.index.arrays import Array
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms
from brain.reply.context.noni import steering, strongest
from brain.reply.context.scene import Scene
from brain.reply.guards.codes import are_private
from brain.request import Reply
from brain.text.blocklist import Blocklist
from brain.text.tokens import fold

_ASSOCIATIONS_SHOWN = 8


@dataclass(frozen=True, eq=False, repr=False)
class _Grounds:
    """What an explanation is made from. The answers are only pointed at, so an erased one is in none."""

    keywords: Sequence[str]
    rows: Array  # [answer] sorted
    weights: Array  # [answer]


def with_explanation(reply: Reply, whole: Index, scene: Scene) -> Reply:
    """With its words if the prompt asks for them, and otherwise with what `explain` needs."""
    found, keywords = scene.associations, scene.query.keywords.words
    if scene.prompt.explained:
        answers = found.answers.terms
        return _listing(reply, whole, keywords, answers, answers.weighed(found.words), scene.prompt.blocked)
    rows = found.answers.terms.lines.about["row"].copy()
    return replace(reply, grounds=_Grounds(keywords, rows, found.weights.astype(np.float32)))


def explain(index: Index, reply: Reply, blocked: Iterable[str]) -> Reply:
    """Fill in the words of a reply that was made without them, by what the brain holds now."""
    if not isinstance(grounds := reply.grounds, _Grounds):
        return reply
    if reply.starter:
        from brain.reply.starter import starter_index

        index = starter_index(index.language.code)
    answers = Terms(index.lines(index.having("row", grounds.rows)), index)
    weights = grounds.weights[grounds.rows.searchsorted(answers.lines.about["row"])].astype(float)
    # No guard knows a word whose lines have been erased since.
    heard = [each for each in grounds.keywords if len(index.holding(encode([each], index.language).stems[1:-1]))]
    return _listing(reply, index, heard, answers, steering(index, answers, weights), blocked)


def _listing(
    reply: Reply, index: Index, asked: Sequence[str], answers: Terms, values: Array, blocked: Iterable[str]
) -> Reply:
    """With the keywords and the associations that may be shown."""
    blocklist = Blocklist(blocked, index.language.code)
    answered = [word for _, word in islice(strongest(index, answers, values), _ASSOCIATIONS_SHOWN)]
    listed = [*asked, *answered]
    private = set(compress(listed, are_private(index, listed)))
    keywords, associations = (
        tuple(fold(word) for word in words if word not in private and not blocklist.matches(word))
        for words in (asked, answered)
    )
    return replace(reply, keywords=keywords, associations=associations)
