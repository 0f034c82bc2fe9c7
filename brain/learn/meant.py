"""Which lines a request for secrecy names or quotes."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import where
from brain.index.encoder import Encoder, name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.index.subjects import MOST_OVERHEARD, are_on
from brain.message import TOLD_MARKS, Kind, Mark, Message
from brain.storage.rows import Row
from brain.text.language import Language
from brain.text.requests import Subject, confides, links_in, quotation_in
from brain.text.tokens import plain_words
from brain.text.utterances import read

_QUOTABLE = 5000  # of everyone's told lines, the newest


def statements(lines: list[Message], language: Language) -> list[Message]:
    return [line for line in lines if line.to == Mark.TOLD or any(each.states for each in read(line.text, language))]


def as_lines(messages: Sequence[Message], language: Language) -> Lines:
    """Members' stored messages that the index lacks."""
    encoder = Encoder(language)
    encoder.add([Row(0, each.key or 0, 0, 0, 0, each.author, "", each.to, "", each.text) for each in messages])
    return encoder.finish()


def own_lines_on(index: Index, subject: Subject, author: str, saved: Lines) -> tuple[list[int], list[int]]:
    """The keys of its author's told lines on a request's subject, and of their overheard ones."""
    if not (subject.words or subject.sweeping):
        return [], []
    numbers = np.union1d(index.where("author", name_hash(author)), index.told_by(name_hash(author))[0])
    told, overheard = [], []
    for lines in (saved, index.lines(numbers[index.of_kind(numbers, Kind.MEMBER)])):
        keys, is_told = lines.about["key"], has_mark(lines.about, *TOLD_MARKS)
        found = are_on(subject, lines, is_told, index.language) & (lines.about["author"] == name_hash(author))
        told += [int(keys[at]) for at in where(found & is_told).tolist() if not confides(lines.text(at))]
        overheard += keys[found & ~is_told][-MOST_OVERHEARD:].tolist()
    return told, overheard


def linked_by(request: Message) -> list[tuple[str, str]]:
    """The channel and the id of each Discord message that it links to."""
    return [(channel, each) for _, channel, each in links_in(_with_shown(request))]


def quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it quotes, or replies to the bot's copy of. Little words, such as "I", may differ."""
    quoted = request.quoted if request.quotes_bot else quotation_in(_with_shown(request))
    copy = set(plain_words(quoted)) - index.language.ignored - index.language.dialogue
    if len(copy) < 2:
        return []
    lines = everyones_told(index)
    return [key for at, key in enumerate(lines.about["key"].tolist()) if copy.issubset(plain_words(lines.text(at)))]


def _with_shown(request: Message) -> str:
    """In one that replies to nothing, `quoted` is its author's message just before."""
    return request.text if request.answers else f"{request.text}\n{request.quoted}"


def everyones_told(index: Index) -> Lines:
    return index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
