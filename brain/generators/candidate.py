"""The generator interface: a function from a Scene to candidates, its favourite first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from brain.index.lines import Lines
from brain.reply.scene import Scene
from brain.text.tokens import Trait

MAX_TOKENS = 45
"""No generator builds a longer reply than this."""


@dataclass(frozen=True)
class Candidate:
    text: str
    style: str
    sources: tuple[int, ...] = ()
    """Keys of the messages that it was made from."""
    evidence: dict[str, float] = field(default_factory=dict)
    """What only its maker knows, such as its splices, under the names in `brain.reply.features`."""
    pattern: str = ""


Generator = Callable[[Scene], list[Candidate]]


def sources_of(lines: Lines, positions: Sequence[int]) -> tuple[int, ...]:
    """The keys of the lines that these positions lie in, each once."""
    return tuple(dict.fromkeys(lines.about["key"][lines.line[list(positions)]].tolist()))


def spell_runs(lines: Lines, runs: Sequence[tuple[int, int]]) -> str:
    """The text of some runs of positions [start, end), with what a join between two messages needs."""
    text, previous = "", -1
    for start, end in runs:
        if end <= start:
            continue
        part = lines.spell(range(start, end))
        spaced = lines.tokens[start] & 1
        if previous >= 0:
            before = int(lines.traits[previous])
            wide = (before | lines.traits[start]) & Trait.WIDE.value
            if lines.form[previous + 1] == 0 and text[-1].isalnum():  # that message just stopped
                text += "。" if wide else "," if part[0].islower() else "."
            if before & Trait.STOP.value or lines.form[previous + 1] == 0 or lines.form[start - 1] == 0:
                spaced = not wide
            elif before & Trait.WORD.value and lines.traits[start] & Trait.WORD.value and not wide:
                spaced = True
        text += " " * bool(spaced and text) + part
        previous = end - 1
    return text
