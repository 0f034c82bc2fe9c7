"""The recent messages of one channel as columns of numbers, and who in them is talking to whom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import UNSET

from brain.learn.links import addressing
from brain.learn.links.masks import ONE, WINDOW, Array, Masks, first_of, locate, matches, only, pack, windows
from brain.learn.links.words import SIGNATURE, Words
from brain.message import Message

SILENCE = 1800
"""Seconds without a message that end a conversation. No link crosses them."""


class Columns(NamedTuple):
    """One value for each of WINDOW old messages and then each new one, along the last axis."""

    time: Array  # the last known time, or NaN
    opens: Array  # it is the first message, or the first after a silence
    author: Array  # people are hashes, and 0 is nobody
    name: Array  # a hash of what its author is called
    nick: Array  # the key of that name's first word
    target: Array  # the person that it addresses
    partner: Array  # the person that its author addressed before it
    signatures: Array
    """Four: of its words that the 32 messages before it did not use; of all its words; of the long ones; and of its
    topic, which is those and the long words of its author's message before."""

    @classmethod
    def blank(cls) -> "Columns":
        person, signatures = np.zeros(WINDOW, np.uint32), np.zeros((4, SIGNATURE, WINDOW), np.uint64)
        time, opens, nick = np.full(WINDOW, np.nan), np.zeros(WINDOW, bool), np.zeros(WINDOW, np.uint64)
        return cls(time, opens, person, person, nick, person, person, signatures)

    def tail(self) -> "Columns":
        return Columns(*[column[..., -WINDOW:].copy() for column in self])


class Batch(NamedTuple):
    """New messages, each with masks of the messages before it that stand in some relation to it."""

    messages: Sequence[Message]
    columns: Columns
    words: Words
    starts: Array  # it is the first message of its channel
    my_last: Array  # the place in the columns of its author's message before, or else its own
    reach: Masks  # since the last silence; the rest are subsets of this
    mine: Masks  # by its author
    addressed: Masks  # addressed to anyone
    to_me: Masks  # addressed to its author
    called: Masks  # by the person in its `to`
    nearly: Masks  # failing that, by someone whose name is like its `to` or its first word
    named: Masks  # by someone whose name is in its text
    by_target: Masks
    by_partner: Masks


def append(old: Array, new: Array) -> Array:
    return np.concatenate((old, new), axis=-1)


def relate(
    past: Columns | None, recent: Sequence[Message], messages: Sequence[Message], others_from: Sequence[int] = ()
) -> Batch:
    """Add messages to the columns of the `recent` ones. A new channel begins at each place in `others_from`."""
    old = past or Columns.blank()
    starts = np.zeros(len(messages), bool)
    for place in (*others_from, 0) if past is None else others_from:
        starts[place] = True
    time, opens = _clock(old, messages, starts)
    opened = pack(windows(opens))
    reach = (opened ^ (opened - ONE)) * ~opens[WINDOW:]

    words, (authors, names, to), (nicks, to_nick) = addressing.read_texts(messages)
    author, name, nick = append(old.author, authors), append(old.name, names), append(old.nick, nicks)
    mine = matches(author, authors) & reach
    others = reach ^ mine
    called = _by(name, to, others)
    nearly = addressing.resembling(nick, to_nick, words.first, others ^ only(others, called))
    named = addressing.in_text(nick, words) & others

    chosen = _replied(recent, messages) & others
    if np.count_nonzero(called | nearly | named):
        chosen = first_of(chosen, called, only(nearly, to), nearly & named, named, nearly)
    targets = _at_latest(author, chosen)
    target = append(old.target, targets)
    addressed = pack(windows(target.astype(bool))) & reach
    partners = _at_latest(target, mine & addressed)

    my_last = locate(mine)
    signatures = _signatures(old, words, my_last, starts, others_from)
    columns = Columns(time, opens, author, name, nick, target, append(old.partner, partners), signatures)
    to_me = _by(target, authors, addressed)
    by_target = _by(author, targets, others)
    by_partner = _by(author, partners, others)
    masks = reach, mine, addressed, to_me, called, nearly, named, by_target, by_partner
    return Batch(messages, columns, words, starts, my_last, *masks)


def _by(column: Array, people: Array, among: Masks) -> Masks:
    """Those of `among` that have each message's person in the column. For a lone message there is mostly none."""
    among = only(among, people)
    return matches(column, people) & among if np.count_nonzero(among) else among


def _at_latest(column: Array, masks: Masks) -> Array:
    """The column's value for each mask's latest member, or 0."""
    return only(column[locate(masks)], masks) if np.count_nonzero(masks) else masks.astype(column.dtype)


def _clock(old: Columns, messages: Sequence[Message], starts: Array) -> tuple[Array, Array]:
    time = append(old.time, np.array([message.time for message in messages], float))
    known = np.isfinite(time)
    if np.count_nonzero(known) < len(time):
        known[WINDOW:] |= starts
        time = time[np.maximum.accumulate(np.arange(len(time)) * known)]
    # A long step backwards is another log of the same channel.
    return time, append(old.opens, starts | (np.abs(time[WINDOW:] - time[WINDOW - 1 : -1]) > SILENCE))


def _replied(recent: Sequence[Message], messages: Sequence[Message]) -> Masks:
    """The message that each one says it answers. Such a reply needs no guess, but it shows who is talking to whom."""
    masks = np.zeros(len(messages), np.uint64)
    if {message.answers for message in messages} - {None, UNSET}:
        places = {message.id: place for place, message in enumerate(recent, -len(recent))}
        for place, message in enumerate(messages):
            if message.answers and (back := place - 1 - places.get(message.answers, -2 * WINDOW)) < WINDOW:
                masks[place] = 1 << back
            places[message.id] = place
    return masks


def _signatures(old: Columns, words: Words, my_last: Array, starts: Array, others_from: Sequence[int]) -> Array:
    signatures = np.empty((4, SIGNATURE, WINDOW + words.texts), np.uint64)
    signatures[..., :WINDOW], new = old.signatures, signatures[..., WINDOW:]
    new[1:3] = words.signatures()
    lately = signatures[1, :, WINDOW - 32 : -1].T.copy()  # so that each step is one run of memory
    channel = append(np.zeros(32, np.intp), starts[:-1].cumsum())[:, None] if others_from else None
    for step in (1, 2, 4, 8, 16):  # doubles the run of messages in each union, up to 32
        earlier = lately[:-step]
        if channel is not None:
            earlier, channel = earlier * (channel[step:] == channel[:-step]), channel[step:]
        lately = lately[step:] | earlier
    if others_from:
        lately[starts] = 0
    new[0] = new[1] & ~lately.T
    new[3] = new[2] | signatures[2].take(my_last, axis=1)
    return signatures
