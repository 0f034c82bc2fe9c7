"""Brains of a few lines, and what the styles make of them."""

import numpy as np

from brain.message import Kind, Message
from brain.reply.candidate import Candidate
from brain.reply.context.neighbourhood import around
from brain.reply.markov.spelling import spell
from brain.reply.memory import Memory
from brain.reply.pipeline import compose
from brain.reply.styles.table import Style
from brain.request import Prompt


def prose(*texts):
    return [Message(text, kind=Kind.SCRIPT, answers=None) for text in texts]


def play(*turns):
    """Each turn is "Speaker: words", and answers the one before."""
    return [
        Message(text, str(n), author=speaker, answers=str(n - 1) if n else None, kind=Kind.SCRIPT)
        for n, (speaker, text) in enumerate(turn.split(": ", 1) for turn in turns)
    ]


def given(brain, text="", seed=1, **settings):
    """The scene and the neighbourhood that a style is given."""
    found = []
    compose(
        brain.index, Prompt(text, **settings), Style("", lambda *both: found.append(both) or ()), Memory(), seed, {}
    )
    return found[0]


def scene(brain, text="", **settings):
    return given(brain, text, **settings)[0]


def whole(brain):
    """A neighbourhood of every line."""
    return around(scene(brain), np.arange(brain.index.size))


def spelled(proposal):
    if isinstance(proposal, Candidate):
        return [proposal.text]
    paths = proposal.allowed()
    return [spell(paths.near, paths[number]) for number in range(len(paths))]


def proposed(style, brain, text="", **settings):
    """The texts of the style's first proposal that has any."""
    return next(filter(None, map(spelled, style.propose(*given(brain, text, **settings)))), [])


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
