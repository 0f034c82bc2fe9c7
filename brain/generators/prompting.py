"""When the brain has nothing good to say, it takes up the prompt's subject and asks for more: "Hiking? Tell me more."

People do the same, and the answer is something to learn from.
"""

import numpy as np

from brain.generators import fallback
from brain.generators.candidate import Candidate
from brain.reply.keywords import on_list, topical_rarity
from brain.reply.names import unsayable
from brain.reply.scene import Scene
from brain.text.tokens import Trait

_LONGEST_SUBJECT = 2


def propose(scene: Scene, positions: range) -> list[Candidate]:
    subject = scene.asked.lines.spell(positions)
    lines = fallback.stock_lines(scene)
    opening = subject.capitalize() if subject.islower() and subject.replace(" ", "").isalpha() else subject
    return [
        Candidate(f"{opening}? {lines[at]}", "template", pattern=lines[at]) for at in scene.rng.permutation(len(lines))
    ]


def find_subject(scene: Scene) -> range:
    """The likeliest noun phrase: rare words that follow a word such as "the" or "about", and end a phrase."""
    asked, language = scene.asked, scene.language
    lines = asked.lines
    rarity = topical_rarity(scene.index, asked)[asked.at] * ~unsayable(scene.index, asked)[lines.form]
    changes = np.flatnonzero(np.diff(rarity > 0, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    introduced = on_list(language, language.before_subjects, lines.stems[starts - 1])
    closes = lines.traits[ends] & Trait.WORD.value == 0
    merit = (
        (rarity[ends - 1] + 0.2 * closes + 0.1 * ends / len(rarity)) * introduced * (ends - starts <= _LONGEST_SUBJECT)
    )
    return range(starts[merit.argmax()], ends[merit.argmax()]) if merit.any() else range(0)
