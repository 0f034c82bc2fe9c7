"""Turns a Markov chain's counts back into lines that have the same n-grams."""

import random
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from brain.message import Message, MynahError

MAX_TOKENS = 30_000_000
EDGE: Hashable = None
"""The state that lines start from and end in."""

Transition = tuple[Hashable, Hashable, str, int]
"""From a state, to a state, the text that this adds, and how often it was seen."""
_Step = tuple[Hashable, str]

_SENTENCE_START = re.compile(r"(?:^\W*|[.!?]\W* \W*)\w|\bi\b(?!\.\w)")


def walk(name: str, transitions: Iterable[Transition]) -> Iterator[str]:
    """Uses every transition as often as it was counted, by Hierholzer's algorithm.

    The same file always gives the same lines, so a second import adds nothing and an erased line stays out.
    """
    unused: defaultdict[Hashable, list[_Step]] = defaultdict(list)
    total = 0
    for state, following, text, count in transitions:
        if (total := total + max(count, 0)) > MAX_TOKENS:
            raise MynahError(f"{name} counts more than {MAX_TOKENS:,} tokens. Import the logs that it was made from.")
        unused[state] += [(following, text)] * count
    rng = random.Random(0)
    for steps in unused.values():
        if len(steps) > 1:
            steps.sort(key=lambda _: rng.random())  # `shuffle` is free to change between versions of Python

    def trail(state: Hashable) -> list[_Step]:
        steps = []
        while choices := unused.get(state):
            steps.append(choices.pop())
            if (state := steps[-1][0]) is EDGE:
                break
        return steps

    lines = []
    while unused.get(EDGE):
        lines.append(trail(EDGE))
    # What is left are loops, as in `ha ha ha`. Each goes into a line that passes through one of its states.
    for line in lines:
        ahead, texts = line[::-1], []
        while ahead:
            state, text = ahead.pop()
            texts.append(text)
            if unused.get(state):
                loop = trail(state)
                if loop[-1][0] == state:
                    ahead += reversed(loop)
                else:  # the counts were pruned, weighted or capped
                    yield "".join(text for _, text in loop)
        yield "".join(texts)
    for state, choices in unused.items():
        while choices:
            yield "".join(text for _, text in trail(state))


def unowned(lines: Iterable[str]) -> Iterator[Message]:
    """Members' words, so under the rules on copies, but with no author and no links."""
    return (Message(text, answers=None) for line in lines if (text := line.strip()))


def sentence_case(capitals: str) -> str:
    return _SENTENCE_START.sub(lambda start: start[0].upper(), capitals.lower())
