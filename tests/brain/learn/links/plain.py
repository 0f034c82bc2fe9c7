"""The link features worked out one message at a time, with lists and sets: the oracle for the numpy version."""

import math
import re
from dataclasses import dataclass, field
from itertools import pairwise

from brain.learn.links import WINDOW
from brain.learn.links.history import SILENCE
from brain.learn.links.words import MAX_LETTERS, STEM
from brain.message import Message

UNSPACED = "\u3040-\u9fff"


def encode(word):
    """A byte for each of the first eight letters."""
    codes = map(ord, word[:8])
    return bytes(c if c < 128 else 160 + c % 96 if 0x3040 <= c < 0xA000 else 128 + c % 32 for c in codes)


def words_of(text):
    """Each word's key, and whether it is long."""
    pattern = f"(?=([{UNSPACED}]{{2}}))|((?:(?![{UNSPACED}])[\\w\u0900-\u0963])+)"
    found = re.findall(pattern, text[:MAX_LETTERS].casefold())
    return [(encode(pair or word), bool(pair) or len(word) >= STEM) for pair, word in found]


def bit_of(key):
    return int.from_bytes(key[:STEM], "little") * 0x9E3779B97F4A7C15 % 2**64 >> 55


def first_word(text):
    return next((key for key, _ in words_of(text)), b"")


def nick_of(name):
    key = first_word(name.strip("_"))
    return key if len(key) > 1 else b""


def letters_of(key):
    return {letter % 32 for letter in key} - {0}


def since(lines, test):
    return next((place for place, line in enumerate(lines) if test(line)), WINDOW)


def minutes(later, earlier):
    return 0 if later.time is None or earlier.time is None else min(max((later.time - earlier.time) / 60, 0), 600)


def squash(values):
    return [round(math.log2(1 + value) * 8) / 8 for value in values]


@dataclass(eq=False)
class Line:
    message: Message
    time: float | None
    before: list = field(repr=False)  # since the last silence, nearest first

    def __post_init__(self):
        message = self.message
        self.author, self.nick = message.author or message.name, nick_of(message.speaker)
        self.mine = [line for line in self.before if line.author == self.author]
        self.others = [line for line in self.before if line.author != self.author]
        words = words_of(message.text)
        self.words, self.long = {bit_of(key) for key, _ in words}, {bit_of(key) for key, long in words if long}
        self.topic = self.long | (self.mine[0].long if self.mine else set())

        to = message.to.casefold()
        self.called = self.those(lambda line: to and line.message.speaker.casefold() == to)
        self.nearly = [] if self.called else self.resembling(nick_of(message.to), first_word(message.text))
        self.named = self.those(lambda line: line.nick in dict(words))
        chosen = (
            self.those(lambda line: line.message.id == message.answers)
            or self.called
            or (self.nearly if to else self.those(lambda line: line in self.nearly and line in self.named))
            or self.named
            or self.nearly
        )
        self.target = chosen[0].author if chosen else ""
        self.partner = next((line.target for line in self.mine if line.target), "")
        self.by_target = self.those(lambda line: self.target and line.author == self.target)
        self.by_partner = self.those(lambda line: self.partner and line.author == self.partner)

    def those(self, test):
        return [line for line in self.others if test(line)]

    def resembling(self, to, first):
        if not to:
            return self.those(lambda line: len(first) >= 4 and line.nick[:4] == first[:4])
        return (
            self.those(lambda line: line.nick == to)
            or self.those(lambda line: line.nick[:3] == to[:3])
            or self.those(lambda line: len(letters_of(to)) >= 4 and len(letters_of(to) ^ letters_of(line.nick)) <= 1)
        )

    def to_me(self, line):
        return bool(line.target) and line.target == self.author

    def candidates(self):
        to_me = self.those(self.to_me)
        chosen = self.by_target[:4] + [line for line in self.by_target if line in to_me][:1]
        if not self.called:
            chosen += self.others[:6] + to_me[:2] + self.by_partner[:2]
        return self.those(lambda line: line in chosen)

    def traits(self):
        text = self.message.text
        return [
            len(text) / 16,
            any(mark in text for mark in "?？؟"),
            text != text.rstrip("?？؟") and not set(text.rstrip("?？؟")) & set(".,!?。，！？؟"),
            "\ufffc" in text,
            *map(bool, (self.message.to, self.called, self.named, self.by_target)),
            bool(self.target) and self.target == self.partner,
            len(self.mine),
            since(self.before, lambda line: line in self.mine),
            since(self.before, self.to_me),
            since(self.before, lambda line: line in self.mine and line.target),
            minutes(self, self.mine[0]) if self.mine else 0,
            len(self.long),
            len(self.long & self.mine[0].long) if self.mine else 0,
        ]

    def pair(self, that):
        before, back = self.before, self.before.index(that)
        mine, theirs = set(self.mine), {line for line in before if line.author == that.author}
        addressed = {line for line in before if line.target}
        to_me, to_them = set(filter(self.to_me, before)), set(filter(that.to_me, before))
        me_to_them, them_to_me, bystanders = mine & to_them, theirs & to_me, set(before) - mine - theirs
        everyone = [mine, theirs, bystanders, to_me, to_them, me_to_them, them_to_me]
        turns = list(pairwise(before))
        return [
            back,
            minutes(self, that),
            *(that in lines for lines in (self.called, self.nearly, self.named, self.by_target, self.by_partner)),
            that.target == self.author,
            not that.target and that.partner == self.author,
            not that.target and that.partner not in ("", self.author),
            *(len(lines & set(before[:back])) for lines in (*everyone, mine & addressed, theirs & addressed)),
            *(since(before[back + 1 :], lines.__contains__) for lines in (mine, me_to_them, them_to_me)),
            *(since(before, lines.__contains__) for lines in (theirs, me_to_them, them_to_me)),
            *map(len, (theirs, to_them, me_to_them, them_to_me, bystanders & set(before[:8]))),
            sum(later in theirs and earlier in mine for later, earlier in turns),
            sum(later in mine and earlier in theirs for later, earlier in turns),
            len(self.words & that.words),
            len(self.words & that.fresh),
            len(self.long & that.long),
            len(self.long & that.topic),
            len(self.topic & that.topic),
        ]

    def channel(self):
        before, span = self.before, self.before[:16]
        return [
            len(before),
            self.time is None,
            minutes(self, span[-1]) * 4 / len(span),
            sum(bool(line.target) for line in before) * 8 / len(before),
            sum(line.changes for line in span) * 8 / len(span),
        ]


def plain_pairs(messages):
    """For each candidate pair: the message's place, the lines between the two, and the features without cues."""
    lines = []
    for place, message in enumerate(messages):
        last = lines[-1] if lines else None
        last_time = last and last.time
        time = last_time if message.time is None else message.time
        opens = last is None or (last_time is not None and abs(time - last_time) > SILENCE)
        line = Line(message, time, [] if opens else [last, *last.before][:WINDOW])
        line.fresh = line.words.difference(*(earlier.words for earlier in lines[-32:]))
        line.changes = line.author != (last.author if last else "")
        lines.append(line)
        for that in line.candidates():
            yield (
                place,
                line.before.index(that),
                squash(line.pair(that) + line.traits() + that.traits() + line.channel()),
            )
