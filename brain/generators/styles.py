"""Which generators each style asks, and who chooses among their candidates."""

from dataclasses import dataclass

from brain.generators import graft, markov, upwrite
from brain.generators.candidate import Generator


@dataclass(frozen=True)
class Style:
    generators: tuple[Generator, ...]
    ranked: bool
    """The ranker chooses. Otherwise the generator has its paper's own way, and its order stands."""


STYLE_TABLE = {
    "auto": Style((markov.propose, graft.propose), ranked=True),
    "markov": Style((markov.propose,), ranked=True),
    "upwrite": Style((upwrite.propose,), ranked=True),
}
