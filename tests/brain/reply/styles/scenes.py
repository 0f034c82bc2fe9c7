"""Brains of a few lines, and what the generators make of them."""

import numpy as np

from brain.message import Kind, Message
from brain.reply.context.memory import Memory
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.request import Prompt


def prose(*texts):
    return [Message(text, kind=Kind.SCRIPT, answers=None) for text in texts]


def play(*turns):
    """Each turn is "Speaker: words", and answers the one before."""
    return [
        Message(text, str(n), author=speaker, answers=str(n - 1) if n else None, kind=Kind.SCRIPT)
        for n, (speaker, text) in enumerate(turn.split(": ", 1) for turn in turns)
    ]


def scene(brain, text="", seed=1, **settings):
    return Scene(brain.index, Prompt(text, **settings), Memory(), np.random.default_rng(seed))


def whole(brain):
    """Paths through every line."""
    found = scene(brain)
    return Paths(found, found.around(np.arange(brain.index.size)))


async def converse(brain, *texts, **settings):
    """Replies in one conversation, which remembers them."""
    found = []
    for turn, text in enumerate(texts):
        reply = await brain.reply(Prompt(text, seed=turn, channel="#talk", **settings))
        await brain.said(reply, Message(reply.text, f"bot{turn}", "#talk", "mynah"))
        found.append(reply)
    return found


def shares(counts):
    return {key: count / sum(counts.values()) for key, count in counts.items()}


def has_run(text, source, length=6):
    words = text.lower().split()
    return any(" ".join(words[at : at + length]) in source.lower() for at in range(len(words) - length + 1))
