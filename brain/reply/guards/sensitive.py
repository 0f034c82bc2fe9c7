"""Stored lines that seem to give a way in or a private matter away, though no label shows it."""

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.index import Index
from brain.message import Kind
from brain.text.labels import REACH
from brain.text.sensitivity import is_sensitive

_BARE_ANSWER = 4  # tokens. "Sunflower" says nothing without "what is the Netflix now?"


def are_sensitive(index: Index, numbers: Array) -> Array:
    """For each of these sorted lines. A play or prose has no secrets."""
    lines = index.lines(numbers)
    questions = np.where(np.diff(lines.starts) <= _BARE_ANSWER + 1, lines.about["question"], 0)
    asked = _texts(index, np.sort(questions[questions != 0]), before=numbers[questions != 0])
    found = np.zeros(len(numbers), bool)
    for at in where(~lines.of_kind(Kind.SCRIPT)).tolist():
        text, question = lines.text(at), asked.get(int(questions[at]))
        found[at] = is_sensitive(text) or (question is not None and is_sensitive(f"{question} {text}"))
    return found


def _texts(index: Index, keys: Array, before: Array) -> dict[int, str]:
    if not len(keys):
        return {}
    nearby = distinct((before[:, None] - np.arange(REACH)).clip(0).ravel())
    lines = index.lines(nearby[among(keys, index.about(nearby, "key"))])
    return {key: lines.text(at) for at, key in enumerate(lines.about["key"].tolist())}
