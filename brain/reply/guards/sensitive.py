"""Stored lines that seem to give a way in or a private matter away, though no label shows it."""

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.index import Index
from brain.index.lines import Lines
from brain.message import Kind
from brain.reply.guards.requested import beside_requests
from brain.text.labels import REACH
from brain.text.secrets import names_secret
from brain.text.sensitivity import is_sensitive

BARE_ANSWER = 4  # tokens. "Sunflower" says nothing without "what is the Netflix now?"
_CONTEXT = 16  # tokens on each side of one that is used


def are_sensitive(index: Index, numbers: Array, lines: Lines, is_used: Array) -> Array:
    """For each of the lines with these sorted numbers, around its used positions. A play or prose has no secrets."""
    questions = np.where(np.diff(lines.starts) <= BARE_ANSWER + 1, lines.about["question"], 0)
    asked = _texts(index, np.sort(questions[questions != 0]), before=numbers[questions != 0])
    found = beside_requests(index, numbers)
    for at in where(~found & ~lines.of_kind(Kind.SCRIPT)).tolist():
        text, question = _excerpt(lines, at, is_used), asked.get(int(questions[at]))
        found[at] = is_sensitive(text) or bool(
            question and (names_secret(question) or is_sensitive(f"{question} {text}"))
        )
    return found


def _excerpt(lines: Lines, line: int, is_used: Array) -> str:
    """The whole of a short line. Reading all of a long one is slow, and would nearly always find something."""
    start, end = int(lines.starts[line]) + 1, int(lines.starts[line + 1])
    if end - start <= 2 * _CONTEXT:
        return lines.text(line)
    near = np.convolve(is_used[start:end], np.ones(2 * _CONTEXT + 1), "same") > 0
    return lines.spell((start + where(near)).tolist())


def _texts(index: Index, keys: Array, before: Array) -> dict[int, str]:
    """The end of each of these messages, if it came shortly before one of those lines."""
    if not len(keys):
        return {}
    nearby = distinct((before[:, None] - np.arange(REACH)).clip(0).ravel())
    lines = index.lines(nearby[among(keys, index.about(nearby, "key"))])
    ends = np.append(lines.form[1:] == 0, False)
    return {key: _excerpt(lines, at, ends) for at, key in enumerate(lines.about["key"].tolist())}
