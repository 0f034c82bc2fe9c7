"""Lessons for the link model: annotated channels, and the same talk recast as other kinds of channel.

The annotated data is one very busy, English, nick-addressing channel with times to the minute. Most channels are
none of these, so each recasting changes some of those habits and keeps the annotation.
"""

import json
import lzma
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from brain import jsonl
from brain.learn.intake import Intake
from brain.learn.links.pairs import BARE_QUESTION
from brain.message import Message
from brain.text.language import load_language


class Line(NamedTuple):
    message: Message
    gold: list[str] | None  # the ids that it answers; None if nobody annotated it


Channel = list[Line]


def read_channels(path: Path) -> list[Channel]:
    """Read annotated JSON Lines, cleaned as an import cleans them."""
    intake = Intake(load_language("en"))
    channels: defaultdict[str, Channel] = defaultdict(list)
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as records:
        for record in records:
            if message := intake.admit(jsonl.load(record), None):
                channels[message.channel].append(Line(message, json.loads(record).get("gold")))
    return list(channels.values())


def recast(channel: Channel, rng: Random) -> Iterator[Channel]:
    """The channel itself, and then its variations."""
    yield channel
    yield foreign(with_seconds(channel, rng), rng)
    yield with_seconds(channel, rng)
    for variation in (
        quiet(channel, rng),
        nameless(quiet(channel, rng), rng),
        nameless(quiet(channel, rng), rng),
        nameless(with_seconds(channel, rng), rng) if rng.random() < 0.5 else retimed(channel, None),
        nameless(waking(channel, rng), rng),
        dialogues(channel, rng),
        dialogues(channel, rng),
        transcript(channel, rng),
    ):
        variation = foreign(variation, rng) if rng.random() < 0.4 else variation
        yield to_the_minute(variation) if rng.random() < 0.25 else variation


def retimed(channel: Channel, times: list[float] | None) -> Channel:
    return [
        Line(replace(line.message, time=times[place] if times else None), line.gold)
        for place, line in enumerate(channel)
    ]


def with_seconds(channel: Channel, rng: Random) -> Channel:
    return retimed(channel, sorted((line.message.time or 0) + rng.randrange(60) for line in channel))


def to_the_minute(channel: Channel) -> Channel:
    return retimed(channel, [line.message.time // 60 * 60 for line in channel if line.message.time is not None])


def foreign(channel: Channel, rng: Random) -> Channel:
    """Swap the letters around, so that no cue word is left."""
    letters = "".join(rng.sample(string.ascii_lowercase, 26))
    cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
    lines = []
    for message, gold in channel:
        text, author, to = (field.translate(cipher) for field in (message.text, message.author, message.to))
        lines.append(Line(replace(message, text=text, author=author, to=to), gold))
    return lines


def threads(channel: Channel) -> list[Channel]:
    """Group the annotated lines: each goes with its question, or else with its author's line just before."""
    found: list[Channel] = []
    by_id: dict[str, Channel] = {}
    by_author: dict[str, Channel] = {}
    for line in channel:
        if line.gold is None:
            continue
        thread = by_id.get(line.gold[-1]) if line.gold else by_author.get(line.message.author)
        if thread is None:
            found.append(thread := [])
        thread.append(line)
        by_id[line.message.id] = by_author[line.message.author] = thread
    return found


def slowed(thread: Channel, start: float, slower: float, rng: Random) -> Channel:
    moments = [start]
    for before, after in pairwise(line.message.time or 0 for line in thread):
        moments.append(moments[-1] + 1 + round((after - before) * slower * rng.lognormvariate(0, 0.5)))
    return retimed(thread, moments)


def quiet(channel: Channel, rng: Random) -> Channel:
    """Pull the threads apart in time and slow them down, so that few run at once and answers take minutes."""
    apart, slower = 60 * 2 ** rng.uniform(0, 5), 2 ** rng.uniform(-1.5, 3)
    lines: Channel = []
    start = 0.0
    for thread in threads(with_seconds(channel, rng)):
        lines += slowed(thread, start, slower, rng)
        length = (lines[-1].message.time or 0) - start
        start += round(length * rng.uniform(0.3, 1) + rng.expovariate(1 / apart))
    return sorted(lines, key=lambda line: line.message.time or 0)


def waking(channel: Channel, rng: Random) -> Channel:
    """Start a few threads together after each silence, when there is no history to go by."""
    lines: Channel = []
    found = [thread for thread in threads(with_seconds(channel, rng)) if len(thread) > 1]
    for _ in range(len(found)):
        start, slower = (lines[-1].message.time or 0) + 36000 if lines else 0, 2 ** rng.uniform(-3, 3)
        together: Channel = []
        for thread in rng.sample(found, min(len(found), rng.choice((1, 2, 3)))):
            together += slowed(thread, start + round(rng.uniform(0, 40) * slower), slower, rng)
        lines += sorted(together, key=lambda line: line.message.time or 0)[:10]
    return lines


def nameless(channel: Channel, rng: Random) -> Channel:
    """Take out most or all names, as on Discord, where some answers use the reply button instead."""
    kept, buttons = rng.choice((0, 0, 0.1, 0.3)), rng.choice((0, 0, 0.3))
    names = {line.message.author.casefold() for line in channel}
    lines = []
    for message, gold in channel:
        if rng.random() >= kept:
            if gold and message.to and rng.random() < buttons:
                message, gold = replace(message, answers=gold[-1]), None
            message = replace(message, text=_without(names, message.text), to="")
        lines.append(Line(message, gold))
    return lines


def _without(names: set[str], text: str) -> str:
    return re.sub(r"([^\s:,.!?]+)[:,]? ?", lambda word: "" if word[1].casefold() in names else word[0], text)


def _texts(channel: Channel) -> list[str]:
    names = {line.message.author.casefold() for line in channel}
    return [_without(names, line.message.text) for line in channel]


def dialogues(channel: Channel, rng: Random) -> Channel:
    """Make up talks between two people, one after another, in which each turn answers the one before."""
    texts = _texts(channel)
    greetings = [text for text in texts if re.match(r"(?i)(hi|hello|hey)\b.{0,8}$", text)]
    questions = list(filter(BARE_QUESTION.fullmatch, texts))
    people = [f"p{number}" for number in range(rng.choice((2, 2, 6, 40)))]
    pause, longest = rng.choice((36000, 36000, 600, 200)), rng.choice((2, 4, 16, 16))
    lines: Channel = []
    time = 0
    while len(lines) < len(channel) // 2:
        turns = [" ".join(rng.choices(texts, k=rng.choice((1, 1, 2)))) for _ in range(rng.randint(2, longest))]
        if greetings and rng.random() < 0.15:
            turns[:0] = rng.choices(greetings, k=2)
        elif questions and rng.random() < 0.1:
            turns[:2] = rng.choices(questions, k=2)
        pair, pace = rng.sample(people, 2), min(2 ** rng.uniform(0, 8.5), pause / 10)
        time += pause
        for turn, text in enumerate(turns):
            time += round(pace * rng.uniform(0.3, 1.5))
            # A bare question straight after an opening one is mostly a new subject.
            aside = turn == 1 and all(map(BARE_QUESTION.fullmatch, turns[:2])) and rng.random() < 0.95
            message = Message(text, id=str(len(lines)), author=pair[turn % 2], time=time)
            lines.append(Line(message, [str(len(lines) - 1)] if turn and not aside else []))
    return lines


def transcript(channel: Channel, rng: Random) -> Channel:
    """Make up a talk without times, in which a few people take turns and each answers the one before."""
    people = "ABCDEF"[: rng.choice((2, 3, 6))]
    authors = list("AB")
    lines: Channel = []
    for place, text in enumerate(rng.choices(_texts(channel), k=len(channel) // 6)):
        authors.append(authors[-2] if rng.random() < 0.6 else rng.choice(people.replace(authors[-1], "")))
        lines.append(Line(Message(text, id=str(place), author=authors[-1]), [str(place - 1)]))
    return lines
