"""Answers that may give what was asked for, such as a password. However common their words are, the link is secret."""

import numpy as np

from brain.index.arrays import Array, numbered, where
from brain.index.index import Index
from brain.reply.guards.labelled import has_credential
from brain.reply.guards.sensitive import BARE_ANSWER, are_sensitive

_SHORT_ANSWER = 7  # tokens
_SHORT_QUESTION = 12  # a longer one is mostly about some trouble with a password
_READ = 6  # bare answers, as reading is slow. The oldest, so that newer ones crowd none out


def give_away(index: Index, answers: Array, questions: Array, close: Array) -> Array:
    """For each of some sorted lines, with the line that it answers, and whether that is `close` to the prompt."""
    if not len(answers):
        return np.zeros(0, bool)
    first, question = numbered(questions)
    asked, lengths = index.lines(questions[first]), index.lengths(answers)
    asks_for_it = asked.asks & (asked.lengths <= _SHORT_QUESTION)
    found: Array = has_credential(index, asked)[question] & (asks_for_it[question] | (lengths <= _SHORT_ANSWER))
    found[found] = ~index.lines(answers[found]).asks  # "which wifi chip is it?"
    if len(bare := where(close & ~found & (lengths <= BARE_ANSWER) & asked.asks[question])[:_READ]):
        lines = index.lines(answers[bare])
        found[bare] = are_sensitive(index, answers[bare], lines, lines.form > 0)
    return found
