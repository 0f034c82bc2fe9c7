"""When a fact is better left unsaid. A reply is heard by the whole room, even one that is for its teller alone."""

from collections.abc import Sequence

from brain.index.index import Index
from brain.reply.told.facts import Fact
from brain.reply.told.questions import Question
from brain.text.labels import is_delicate
from brain.text.sequels import is_sequel
from brain.text.utterances import Person, confides

_OWN_LINES = 3  # each way, as far as a request for secrecy reaches
_NEAR = 20  # lines of anyone's


def would_blurt(index: Index, question: Question, fact: Fact, *, is_answer: bool) -> bool:
    """Whether it is a secret of the asker's that they have not plainly asked for: "where is Tom?"."""
    if is_answer and _is_pointed(question, fact):
        return False
    if fact.sensitive or is_delicate(fact.text):
        return True
    nearby = _own_lines(index, fact, _OWN_LINES, _OWN_LINES, index.size + len(index.hidden_rows))
    return any(confides(text, addressed=True) for text in nearby)


def goes_on_from_secret(index: Index, fact: Fact) -> bool:
    """Such a line is marked personal when it is heard live, but not when it is imported."""
    return is_sequel(
        fact.first, (each for text in _own_lines(index, fact, _OWN_LINES, -1, _NEAR) for each in index.read(text))
    )


def _is_pointed(question: Question, fact: Fact) -> bool:
    asked, named = question.asked, len(question.found_in(fact.terms))
    if question.refers or not named:
        return False
    if asked.person is Person.TELLER and asked.type in ("", "name"):
        return True
    return named > 1 or (asked.asks and asked.request) or asked.type in fact.types - {"name"}


def _own_lines(index: Index, fact: Fact, back: int, on: int, within: int) -> Sequence[str]:
    """The texts of a stretch of its teller's told lines around it."""
    told, about = index.told
    own = told[(about["author"] == fact.author) & (abs(told - fact.line) <= within)]
    at = int(own.searchsorted(fact.line))
    lines = index.lines(own[max(0, at - back) : at + on + 1])
    return [lines.text(each) for each in range(len(lines))]
