"""Caps one member's weight, so that a flood from one or two people barely changes what others are told."""

import numpy as np

from brain.index.arrays import Array, among, copies, distinct, look_up, numbered
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import CROWD
from brain.message import Kind
from brain.reply.context.keywords import stop_lists
from brain.text.utterances import read

_LINES_EACH = 3.0
_MANY, _FLOOD = 8, 15  # answers to much the same message
_MUCH_THE_SAME = 0.6  # similarity
_STAND_IN = 0.4  # of the best similarity, for another's answer to do instead
_NEARBY = 12  # lines on each side of an answer
_DUET = 6  # exchanges of one pair among those


def flooders(index: Index, questions: Array, similarity: Array, answers: Array, asked: Array) -> Array:
    """The members who would own the answer to a prompt, given the lines like it and their sorted answers.

    `asked` is the place of each answer's question. One answer of a flooder's would be enough to win, so no weight is
    small enough: for this prompt they are left out. A pair can still teach the answer to a question of their own.
    """
    close = (similarity[asked] >= _MUCH_THE_SAME) & index.of_kind(answers, Kind.MEMBER)
    if index.members <= 2 or not close.any():
        return np.empty(0, np.uint32)
    askers, authors = index.people(questions), index.people(answers)
    members, partners = authors[close], askers[asked[close]]
    counts = copies(members)
    duet, will_do = _in_duet(index, answers[close], members, partners), similarity >= _STAND_IN * similarity.max()
    answerers = distinct(authors[will_do[asked]])
    for drilled in (duet | (counts >= _MANY) | (copies(members.astype(np.uint64) << 32 | partners) > 1), duet):
        drillers = distinct(members[drilled])
        stand_ins = answerers[~among(drillers, answerers)]
        # Where most members greet the same friend every day, leaving them out would hand the answer to a passer-by.
        if len(drillers) and (len(drillers) <= 2 or len(stand_ins) > 2):
            others = similarity[~among(distinct(np.append(drillers, partners[drilled])), askers)].max(initial=0)
            said_by_others = others >= _STAND_IN and (len(stand_ins) or index.members >= CROWD)
            if said_by_others or (index.members > 3 and _is_small_talk(index, questions[similarity.argmax()])):
                return drillers
    many = distinct(members[counts >= _MANY])
    if not among(many, answerers).all():
        return many
    return distinct(members[(counts >= _FLOOD) & (index.members >= CROWD)])


def _in_duet(index: Index, answers: Array, members: Array, partners: Array) -> Array:
    """Whether each answer is one of a string that its author gave to the same partner."""
    around = answers[:, None] + np.arange(-_NEARBY, _NEARBY + 1)
    inside = (around >= 0) & (around < index.size + len(index.hidden_rows))
    around = np.where(inside, around, answers[:, None])
    first, places = numbered(around.ravel())
    lines = around.take(first)
    author, key, question = index.people(lines), index.about(lines, "key"), index.about(lines, "question")
    order, places = key.argsort(), places.reshape(around.shape)
    answered = look_up(key[order], author[order], question)
    return (inside & (author[places] == members[:, None]) & (answered[places] == partners[:, None])).sum(1) >= _DUET


def _is_small_talk(index: Index, line: int) -> bool:
    lines = index.lines(np.array([line]))
    topical = lines.is_word & ~np.logical_or(*stop_lists(index.language, lines.stems))
    return not topical.any() or all(each.small_talk for each in read(lines.text(0), index.language))


def fair_shares(index: Index, lines: Lines, weights: Array) -> Array:
    """A factor for each line's weight, by which all of a member's lines count for at most a few of their best.

    `weights` may have several rows, each weighed by itself.
    """
    if index.members <= 2:  # there is nobody to drown out
        return np.ones(weights.shape)
    rows = np.arange(0, weights.size, len(lines) or 1)[:, None]
    author, heaviest = (numbered(lines.people)[1] + rows).ravel(), np.zeros(weights.size)
    np.maximum.at(heaviest, author, weights.ravel())
    share = _LINES_EACH * heaviest / np.maximum(np.bincount(author, weights.ravel(), weights.size), 1e-300)
    return np.where(lines.of_kind(Kind.MEMBER), np.minimum(share, 1).take(author).reshape(weights.shape), 1)
