"""When a fact is better left unsaid. A reply is heard by the whole room, even one that is for its teller alone."""

from brain.index.index import Index
from brain.reply.told.facts import Fact
from brain.reply.told.questions import Question
from brain.text.labels import is_delicate
from brain.text.utterances import Person


def would_blurt(index: Index, question: Question, fact: Fact, *, is_answer: bool) -> bool:
    """Whether it is a secret of the asker's that they have not plainly asked for: "where is Tom?"."""
    if is_answer and _is_pointed(question, fact):
        return False
    return fact.sensitive or is_delicate(fact.text) or fact.key in index.listed.confided


def _is_pointed(question: Question, fact: Fact) -> bool:
    asked, named = question.asked, len(question.found_in(fact.terms))
    if question.refers or not named:
        return False
    if asked.person is Person.TELLER and asked.type in ("", "name"):
        return True
    return named > 1 or (asked.asks and asked.request) or asked.type in fact.types - {"name"}
