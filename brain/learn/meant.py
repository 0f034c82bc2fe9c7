"""Which lines a request for secrecy names or quotes."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import where
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.index.subjects import MOST_OVERHEARD, are_on
from brain.message import Kind, Mark, Message
from brain.text.language import Language
from brain.text.requests import Subject, confides
from brain.text.tokens import plain_words
from brain.text.utterances import read

_QUOTABLE = 5000  # of everyone's told lines, the newest
TOLD_MARKS = Mark.TOLD, Mark.PERSONAL


def statements(lines: list[Message], language: Language) -> list[Message]:
    return [line for line in lines if line.to == Mark.TOLD or any(each.states for each in read(line.text, language))]


def own_lines_on(
    index: Index, subject: Subject, author: str, saved: Sequence[Message] = ()
) -> tuple[list[int], list[int]]:
    """The keys of its author's told lines on a request's subject, and of their overheard ones.

    `saved` are more of their lines, which the index lacks.
    """
    if not (subject.words or subject.sweeping):
        return [], []
    numbers = np.union1d(index.where("author", name_hash(author)), index.told_by(name_hash(author))[0])
    held = index.lines(numbers[index.of_kind(numbers, Kind.MEMBER)])
    loose = encode([each.text for each in saved], index.language)
    told, overheard = [], []
    for lines, keys, is_told in (
        (held, held.about["key"], has_mark(held.about, *TOLD_MARKS)),
        (loose, np.array([each.key for each in saved]), np.array([each.to in TOLD_MARKS for each in saved], bool)),
    ):
        found = are_on(subject, lines, is_told, index.language)
        told += [int(keys[at]) for at in where(found & is_told).tolist() if not confides(lines.text(at))]
        overheard += keys[found & ~is_told][-MOST_OVERHEARD:].tolist()
    return told, overheard


def quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it replies to the bot's copy of. Little words, such as "I" and "you", may differ."""
    copy = set(plain_words(request.quoted)) - index.language.ignored - index.language.dialogue
    if not request.quotes_bot or len(copy) < 2:
        return []
    lines = everyones_told(index)
    return [key for at, key in enumerate(lines.about["key"].tolist()) if copy.issubset(plain_words(lines.text(at)))]


def everyones_told(index: Index) -> Lines:
    return index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
