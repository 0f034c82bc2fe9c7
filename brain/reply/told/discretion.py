"""When a fact is better left unsaid. A reply is heard by the whole room, even one that is for its teller alone."""

import numpy as np

from brain.index.index import Index
from brain.index.sequels import is_sequel
from brain.reply.guards.requested import beside_requests
from brain.reply.told.facts import Fact
from brain.reply.told.questions import Question
from brain.text.labels import is_delicate
from brain.text.utterances import Person


def is_secret(index: Index, fact: Fact) -> bool:
    """Whether it is for its teller alone, whatever its mark. An import does not mark a sequel."""
    return fact.sensitive or _is_surely_secret(index, fact)


def would_blurt(index: Index, prompt: str, question: Question, fact: Fact, *, is_answer: bool) -> bool:
    """Whether it is a secret of the asker's that they have not plainly asked for: "where is Tom?"."""
    asked = question.asked
    is_sure = _is_surely_secret(index, fact)
    if not (is_sure or fact.sensitive):
        return False
    is_loose = asked.book.prying.search(prompt) or (asked.person is Person.TELLER and asked.book.advice.search(prompt))
    if is_loose or not (is_answer and _is_pointed(question, fact)):
        return True
    return is_sure and not _is_asked_for(question, fact)


def _is_asked_for(question: Question, fact: Fact) -> bool:
    """Asking where Dave is going is no wish to have the room told that it is to rehab."""
    asked, named = question.asked, question.found_in(fact.terms)
    if asked.request:
        return bool(question.found_in(fact.subject or fact.terms))
    # One word is enough only if it is the very thing that is said of them: "what am I allergic to?".
    predicate = fact.meanings.keys([] if fact.subject else [*fact.first.content[:1], *fact.first.implied])
    is_enough = len(named) > 1 or bool(question.found_in(predicate))
    return asked.person is Person.TELLER and {*question.needed} <= {*named} and is_enough


def _is_surely_secret(index: Index, fact: Fact) -> bool:
    """By more than the model's guess."""
    if fact.key in index.guarded.confided or is_delicate(fact.text):
        return True
    line = np.array([fact.line])
    is_requested = not fact.first.announces and beside_requests(index, line)[0]
    return bool(is_requested) or is_sequel(index, fact.first, int(index.people(line)[0]), fact.line)


def _is_pointed(question: Question, fact: Fact) -> bool:
    asked, named = question.asked, len(question.found_in(fact.terms))
    if question.refers or not named:
        return False
    if asked.person is Person.TELLER and asked.type in ("", "name"):
        return True
    return named > 1 or (asked.asks and asked.request) or asked.type in fact.types - {"name"}
