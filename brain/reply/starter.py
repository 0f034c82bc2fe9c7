"""The read-only brain that talks until the real one can: the small talk in the chatterbot-corpus package (BSD)."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import yaml

from brain.index.encoder import Encoder
from brain.index.index import Index
from brain.index.segment import build_segment
from brain.message import KINDS, Kind
from brain.storage.rows import Row
from brain.text.cleaning import cut_spans, tidy
from brain.text.language import load_language

# The rest of the package is reference matter: code, trivia, history, politics and technical support.
_TOPICS = ("ai", "botprofile", "conversations", "emotion", "food", "greetings", "health", "humor", "psychology")
_LONGEST = 200


@cache
def starter_index(code: str) -> Index:
    """Built once for each language, and shared by every brain. English stands in for a language that has none."""
    language = load_language(code)
    spec = find_spec("chatterbot_corpus")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "data" / (language.starter or "english")
    rows: list[Row] = []
    for path in sorted(folder.glob("*.yml")):
        if path.stem.lower().startswith((*_TOPICS, "conversation", "greeting")):
            for dialogue in _dialogues(path):
                for turn, text in enumerate(dialogue):
                    number = len(rows) + 1
                    question = number - 1 if turn else 0
                    rows.append(Row(number, number, question, 100, KINDS.index(Kind.SCRIPT), "", "", "", "", text))
    encoder = Encoder(language)
    encoder.add(rows)
    return Index(language, [build_segment(encoder.finish(), 1, len(rows))])


def _dialogues(path: Path) -> list[list[str]]:
    # The base loader reads "yes" and "42" as text, and runs no code.
    loaded = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    return [
        [cut_spans(tidy(turn)) for turn in dialogue]
        for dialogue in loaded["conversations"]
        if isinstance(dialogue, list) and all(isinstance(turn, str) and 0 < len(turn) <= _LONGEST for turn in dialogue)
    ]
