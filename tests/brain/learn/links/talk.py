"""Talk for the link tests: written out by hand, or random."""

from random import Random

from msgspec import UNSET

from brain.learn.links import Conversation
from brain.message import Kind, Message


def talk(*lines, gap=10, **fields):
    """Lines are "ana some text", "cy>ana addressed text", or a number of seconds to wait. Ids count from 0."""
    messages, time = [], 1.7e9
    for line in lines:
        if isinstance(line, int):
            time += line
            continue
        time += gap or 0
        who, text = line.split(" ", 1)
        author, _, to = who.partition(">")
        moment = None if gap is None else time
        messages.append(Message(text, id=str(len(messages)), author=author, to=to, time=moment, **fields))
    return messages


def links(messages):
    """The number of the line that each one answers, or None."""
    return [question and int(question.id) for question, _ in Conversation().add(messages)]


PEOPLE = ["ana", "Ana|away", "bo", "Margaret", "marge", "_Eve_", "x", "user_1001", "user_1002", "小明", "Ольга", ""]
CALLED = [*PEOPLE, "ANA", "marg", "mragaret", "eve", "nobody"]
WORDS = [
    *("the", "a", "why", "thanks", "anyone", "you", "printer", "printers", "partition", "Straße", "STRASSE", "naïve"),
    *("?", ",", "\ufffc", "\0", "\ud800", "🙂"),
    *("今日は猫と遊んだ", "猫", "打印机？", "abc漢字def", "नमस्ते", "привет"),
    *CALLED,
]


def random_talk(seed, length):
    """Every awkward thing at once: silences, missing and backward times, odd names, replies, and long texts."""
    rng, time, messages = Random(seed), 0.0, []
    for place in range(length):
        time += rng.choices((0, 3, 45, 700, -20, 1801, -9000), (30, 60, 30, 5, 2, 0.5, 0.2))[0]
        words = [rng.choice([*WORDS, f"w{rng.randrange(10**5)}"]) for _ in range(rng.choice((0, 1, 3, 8, 8, 90)))]
        messages.append(
            Message(
                " ".join(words),
                id=str(place),
                author=rng.choice(PEOPLE),
                name=rng.choice(PEOPLE) if rng.random() < 0.05 else "",
                to=rng.choice(CALLED) if rng.random() < 0.3 else "",
                time=None if rng.random() < 0.05 else time,
                answers=rng.choices((UNSET, None, str(place - rng.randrange(80))), (8, 1, 1))[0],
                kind=rng.choices(list(Kind), (20, 1, 1, 1))[0],
            )
        )
    return messages
