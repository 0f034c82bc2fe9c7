"""The generator interface: a function from a Scene to candidates, its favourite first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from brain.index.lines import Lines
from brain.reply.context.scene import Scene
from brain.text.tokens import Trait

MAX_TOKENS = 45
"""No generator builds a longer reply than this."""
_WIDE, _STOP, _WORD = Trait.WIDE.value, Trait.STOP.value, Trait.WORD.value


@dataclass(frozen=True)
class Candidate:
    text: str
    style: str
    sources: tuple[int, ...] = ()
    """Keys of the messages that it was made from."""
    evidence: dict[str, float] = field(default_factory=dict)
    """What only its maker knows, such as its splices, under the names in `brain.reply.rank.features`."""
    pattern: str = ""


Generator = Callable[[Scene], list[Candidate]]


def sources_of(lines: Lines, positions: Sequence[int]) -> tuple[int, ...]:
    """The keys of the lines that these positions lie in, each once."""
    return tuple(dict.fromkeys(lines.about["key"][lines.line[list(positions)]].tolist()))


def spell_runs(lines: Lines, runs: Sequence[tuple[int, int]]) -> str:
    """The text of some runs of positions [start, end), with what a join between two messages needs."""
    text, previous = "", -1
    for start, end in runs:
        part = lines.spell(range(start, end))
        text += _joint(lines, previous, start, text, part) + part if text else part
        previous = end - 1
    return text


def _joint(lines: Lines, previous: int, start: int, text: str, part: str) -> str:
    before, after = int(lines.traits[previous]), int(lines.traits[start])
    wide = (before | after) & _WIDE
    stopped = lines.tokens[previous + 1] == 0
    if stopped and text[-1].isalnum():  # that message ended with no mark
        return "。" if wide else ", " if part[0].islower() else ". "
    if stopped or before & _STOP or lines.tokens[start - 1] == 0:
        return "" if wide else " "
    return " " if lines.tokens[start] & 1 or (before & after & _WORD and not wide) else ""
