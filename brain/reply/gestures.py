"""Answering without a plain line, where the community does: with an emoji reaction, or with an action."""

import re
from dataclasses import replace

import numpy as np

from brain.index.arrays import locate
from brain.index.index import Index
from brain.message import Mark
from brain.reply.context.query import read_prompt
from brain.reply.context.retrieval import find_similar
from brain.reply.memory import Memory
from brain.request import Gesture, Prompt, Reply
from brain.text.blocklist import Blocklist

_ALIKE = 0.45
_FEWEST_PEOPLE = 2
_ITALIC = re.compile(r"([*_])([^*_\s](?:[^*_]*[^*_\s])?)\1")


def reaction(index: Index, prompt: Prompt, memory: Memory) -> Reply | None:
    """The emoji that the most people gave to messages like this one. Never twice running."""
    numbers, about = index.marked(Mark.REACTION)
    if not len(numbers) or (memory.said and memory.said[-1].reply.gesture is Gesture.REACTION):
        return None
    query = read_prompt(index, prompt.text, (), ())
    if query.asks and not prompt.unprompted:  # a question that was put to it wants words
        return None
    similar = find_similar(index, query.terms, [])
    chosen = locate(np.sort(similar.lines.about["key"][similar.similarity >= _ALIKE]), about["question"]) >= 0
    lines = index.lines(numbers[chosen][-500:])
    people: dict[str, dict[int, int]] = {}
    for at, line in enumerate(lines.about):
        people.setdefault(lines.text(at), {})[int(line["author"])] = int(line["key"])
    blocklist = Blocklist(prompt.blocked, index.language.code)
    for emoji in sorted(people, key=lambda emoji: -len(people[emoji])):
        if len(people[emoji]) >= _FEWEST_PEOPLE and not blocklist.matches(emoji):
            sources = tuple(people[emoji].values())[-5:]
            return Reply(emoji, "recall", scores={"total": 0.0}, sources=sources, gesture=Gesture.REACTION)
    return None


def as_action(index: Index, reply: Reply) -> Reply:
    """The reply as an action, if it is all in italics or opens as one of its sources did that was a `/me`."""
    if italic := _ITALIC.fullmatch(reply.text):
        return replace(reply, text=italic[2], gesture=Gesture.ACTION)
    numbers, about = index.marked(Mark.ACTION)
    if not len(numbers):
        return reply
    lines = index.lines(numbers[np.isin(about["key"], reply.sources)])
    opening = reply.text.casefold().split()[:1]
    if any(lines.text(at).casefold().split()[:1] == opening for at in range(len(lines))):
        return replace(reply, gesture=Gesture.ACTION)
    return reply
