"""Small invented conversations, and ways to look at what a brain holds."""

import random
from collections import Counter

import numpy as np

from brain import jsonl
from brain.message import Message
from brain.request import Prompt

START = 1_700_000_000.0
SUBJECTS = ["the cat", "my aunt", "our teacher", "a sailor", "the baker", "this robot", "your friend", "the mayor"]
VERBS = ["likes", "painted", "is selling", "forgot about", "wants to borrow", "talks about", "found", "repaired"]
THINGS = ["the old piano", "a green kite", "some warm bread", "the garden gate", "a small boat", "the red bicycle"]
ENDINGS = ["every morning", "in the rain", "near the river", "after lunch", "for no reason", "with great care"]


def sentence(rng):
    return " ".join(rng.choice(part) for part in (SUBJECTS, VERBS, THINGS, ENDINGS))


def chat(*texts, channel="#lab", start=START):
    """Two people taking turns."""
    return [
        Message(text, f"{channel}{start}/{n}", channel, ("ana", "bo")[n % 2], start + 10 * n)
        for n, text in enumerate(texts)
    ]


def small_talk(count, seed=0, **where):
    rng = random.Random(seed)
    return chat(*(sentence(rng) for _ in range(count)), **where)


def exchanges(*pairs):
    """Questions with their answers, an hour apart."""
    return [message for n, pair in enumerate(pairs) for message in chat(*pair, start=START + 3600 * n)]


async def stored(brain):
    return [message async for page in brain.messages() for message in page]


async def texts(brain):
    return [message.text for message in await stored(brain)]


async def exported(brain):
    """Through the file format and back."""
    return [jsonl.load(jsonl.dump(message)) for message in await stored(brain)]


async def attempts(brain, text, count=20, **settings):
    """What the brain says for each seed, with None for a silence."""
    found = [await brain.reply(Prompt(text, seed=seed, **settings)) for seed in range(count)]
    return [reply and reply.text for reply in found]


async def replies(brain, text, count=20, **settings):
    """What the brain says for each seed. A silence fails the test, since it would pass any check of the words."""
    found = await attempts(brain, text, count, **settings)
    assert found and all(found), f"silent for some seeds of {text[:60]!r}: {found}"
    return found


def counts(index):
    """Every word, n-gram and association count in an index, read from its tables."""
    found = Counter()
    for segment in index.segments:
        stems = segment.postings.stems
        words = [*segment.lines.words.tolist(), 0]
        for at in np.asarray(segment.trigrams.places).tolist():
            found["trigram", words[at], words[at + 1], words[at + 1] and words[at + 2]] += 1
        for stem, count in zip(stems.tolist(), segment.frequency(stems).tolist(), strict=True):
            found["stem", stem] += count
    for kind, stem, *_ in list(+found):
        if kind == "stem":
            answers, _ = index.answers(index.about(index.holding(np.array([stem])), "key"))
            lines = index.lines(np.sort(answers))
            for line, answer_stem in set(zip(lines.line.tolist(), lines.stems.tolist(), strict=True)):
                if answer_stem:
                    found["association", stem, answer_stem] += int(lines.about["confidence"][line])
    return +found


def traces(folder, word):
    """The files that hold a word anywhere in their bytes."""
    return [path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]
