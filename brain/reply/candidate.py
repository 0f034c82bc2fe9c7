"""A possible reply, spelled out."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Candidate:
    text: str
    sources: tuple[int, ...] = ()
    """Keys of the messages that it was made from. None for a line that the operator or the language file wrote."""
    pattern: str = ""
    scores: dict[str, float] = field(default_factory=lambda: {"total": 0.0})
    """The ranker's total, and how each feature differs from its rivals' mean."""
