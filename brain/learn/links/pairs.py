"""Picks the few earlier messages that a message might answer, and describes each such pair in numbers.

In a pair, "I" wrote the message and "they" wrote the candidate. Any change here needs new weights: see docs/links.md.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brain.learn.links.history import Batch, append
from brain.learn.links.masks import ONE, WINDOW, Array, Masks, latest, members, only, pack, since, windows

STEP = 8
"""Features are multiples of 1 / STEP."""

BARE_QUESTION = re.compile("[^.,!?。，！？؟]*+[?？؟]+")
"""A question and nothing else, unlike `Fine, and you?`."""

Rows = Sequence[Array]
"""Features, in blocks of (features, messages or pairs). Blocks are joined far sooner than single rows."""

_ONE, _STEP = np.array(1, np.float32), np.array(STEP, np.float32)
_ZERO, _MINUTE, _MOST_MINUTES = np.array(0.0), np.array(60.0), np.array(600.0)
_LAST_8, _LAST_16 = np.array(0xFF, np.uint64), np.array(0xFFFF, np.uint64)


class Pairs(NamedTuple):
    """Candidate links, ordered by message and then nearest first."""

    message: Array  # an index into the batch
    back: Array  # how many messages lie between the two
    features: Array  # (features, pairs)


def candidates(batch: Batch) -> Masks:
    """The last lines of whoever it addresses. Unless that is certain, also its author's talk and the last few lines."""
    masks = batch.by_target, batch.by_target & batch.to_me, batch.reach ^ batch.mine, batch.to_me, batch.by_partner
    theirs, theirs_to_me, nearby, to_me, partners = latest(masks, (4, 1, 6, 2, 2))
    return theirs | theirs_to_me | (nearby | to_me | partners) * np.logical_not(batch.called)


def traits(old: Array | None, batch: Batch, cues: Array) -> Array:
    """Describe each new message by itself, after the `old` ones: (traits, messages). Both ends of a pair use them."""
    time, long, my_last = batch.columns.time, batch.columns.signatures[2], batch.my_last
    texts = [message.text for message in batch.messages]
    asks = ["?" in text or "？" in text or "؟" in text for text in texts]
    bare = [asked and BARE_QUESTION.fullmatch(text) is not None for asked, text in zip(asks, texts, strict=True)]
    holes = ["\ufffc" in text for text in texts]  # stands for a link or code
    addressed = [message.to != "" for message in batch.messages]
    own = long[:, WINDOW:]
    repeated = only(own & long.take(my_last, axis=1), batch.mine)
    new = _squash(
        np.array([[len(text) / 16 for text in texts], asks, bare, holes, addressed], np.float32),
        np.array([batch.called, batch.named, batch.by_target, batch.by_target & batch.by_partner], bool),
        np.bitwise_count(batch.mine)[None],
        since(np.array([batch.mine, batch.to_me, batch.mine & batch.addressed])),
        _minutes(time[WINDOW:] - time[my_last])[None],
        _bits(np.array([own, repeated])),
        cues,
    )
    return append(np.zeros((len(new), WINDOW), np.float32) if old is None else old, new)


def describe(batch: Batch, traits: Array, wanted: Masks) -> Pairs:
    """Pair each new message with those in its `wanted` mask."""
    message, back = members(wanted)
    this = message + WINDOW
    that, bit = this + ~back, ONE << back.view(np.uint64)
    features = (
        _squash(
            back[None],
            *_place(batch, message, bit, this, that),
            *_turns(batch, message, bit, that),
            *_shared_words(batch, this, that),
        ),
        traits.take(this, axis=1),
        traits.take(that, axis=1),
        _squash(*_channel(batch)).take(message, axis=1),
    )
    return Pairs(message, back, np.concatenate(features))


def _place(batch: Batch, message: Array, bit: Masks, this: Array, that: Array) -> Rows:
    """How long ago the candidate was, whether I address them, and whether they address me. `bit` is its own mask."""
    columns = batch.columns
    masks = np.array([batch.called, batch.nearly, batch.named, batch.by_target, batch.by_partner])
    me, target, partner = columns.author[this], columns.target[that], columns.partner[that]
    to_nobody, mine = np.logical_not(target), partner == me
    return [
        _minutes(columns.time[this] - columns.time[that])[None],
        (masks.take(message, axis=1) & bit).astype(bool),
        np.array([target == me, to_nobody & mine, to_nobody & ~mine & partner.astype(bool)]),
    ]


def _turns(batch: Batch, message: Array, bit: Masks, that: Array) -> Rows:
    """Whose turn it is: what the two of us, and everyone else, have said around the candidate."""
    them, after = batch.columns.author[that][:, None], bit - ONE
    reach, mine, to_me, addressed = (mask[message] for mask in (batch.reach, batch.mine, batch.to_me, batch.addressed))
    theirs = pack(windows(batch.columns.author).take(message, axis=0) == them) & reach
    to_them = pack(windows(batch.columns.target).take(message, axis=0) == them) & addressed
    me_to_them, them_to_me, bystanders = mine & to_them, theirs & to_me, reach & ~(mine | theirs)

    everyone = np.array(
        [mine, theirs, bystanders, to_me, to_them, me_to_them, them_to_me, mine & addressed, theirs & addressed]
    )
    lasts = np.array([mine, me_to_them, them_to_me, theirs, me_to_them, them_to_me])
    lasts[:3] >>= np.bitwise_count(after | bit)  # before the candidate
    alternation = [mine >> ONE & theirs, theirs >> ONE & mine]
    return [
        np.bitwise_count(everyone & after),  # after the candidate
        since(lasts),
        np.bitwise_count([theirs, to_them, me_to_them, them_to_me, bystanders & _LAST_8, *alternation]),
    ]


def _shared_words(batch: Batch, this: Array, that: Array) -> Rows:
    """A shared word counts for more if it is long, or was new to the channel when they used it."""
    mine, theirs = batch.columns.signatures[1:].take(this, axis=2), batch.columns.signatures.take(that, axis=2)
    fresh, long_and_topic = _bits(mine[:2] & theirs[::3])
    mine &= theirs[1:]
    words, long, topic = _bits(mine)
    return [np.array([words, fresh, long, long_and_topic, topic])]


def _channel(batch: Batch) -> Rows:
    """How busy the channel is, how often its people use names, and how often the speaker changes."""
    time, author = batch.columns.time, batch.columns.author
    previous = append(author[:1], author[:-1])
    previous[WINDOW:][batch.starts] = 0
    lately, changes = batch.reach & _LAST_16, pack(windows(author != previous))
    counts = np.bitwise_count(np.array([batch.reach, lately, batch.addressed, changes & lately]))
    divisors = np.maximum(counts[:2].astype(float), 1.0)
    return [
        counts[:1],
        np.isnan(time[None, WINDOW:]),
        _minutes(time[WINDOW:] - time[np.arange(WINDOW, len(time)) - counts[1]]) * 4.0 / divisors[1:],
        counts[2:] / divisors * 8.0,
    ]


def _minutes(seconds: Array) -> Array:
    return np.fmin(np.fmax(seconds / _MINUTE, _ZERO), _MOST_MINUTES)  # fmax turns an unknown time into 0


def _bits(signatures: Array) -> Array:
    return np.add.reduce(np.bitwise_count(signatures), -2, np.uint16)


def _squash(*rows: Array) -> Array:
    """Put counts on a log scale, where one more matters most when there are few."""
    features = np.concatenate(rows, dtype=np.float32)
    features += _ONE
    np.log2(features, out=features)
    features *= _STEP
    np.rint(features, out=features)
    features /= _STEP
    return features
