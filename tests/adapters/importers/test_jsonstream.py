import json
import random
from pathlib import PurePath

import pytest
from msgspec import Struct

from adapters.importers.document import Document
from adapters.importers.files import File
from adapters.importers.jsonstream import records
from brain.message import MynahError


class Item(Struct):
    text: str


def read(text, key, size, monkeypatch):
    monkeypatch.setattr("adapters.importers.document.HEAD", 1)
    blocks = (text[at : at + size] for at in range(0, len(text), size))
    return [item.text for item in records(Document(File("x", PurePath("x"), 0, None, None), blocks, None), key, Item)]


@pytest.mark.parametrize("key", ["", "messages"])
@pytest.mark.parametrize("size", [1, 7, 100, 10_000])
def test_the_items_are_the_same_wherever_the_blocks_end(key, size, monkeypatch):
    rng = random.Random(size)
    for count in (0, 1, 12):
        texts = ["".join(rng.choices([*'"\\[]{},é😀 ', '"messages":[', r"\ud83d"], k=5)) for _ in range(count)]
        items = [{"inner": {"messages": [{"text": "no"}]}, "text": text, "more": [[], {}]} for text in texts]
        others = [{"text": "no"}] * 3
        whole = {"before": others, "guild": {"messages": others}, key: items, "after": others} if key else items
        text = json.dumps(whole, indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)
        assert read(text, key, size, monkeypatch) == texts
        with pytest.raises(MynahError, match="cut short"):
            read(text[: rng.randrange(len(text))], key, size, monkeypatch)


def test_half_a_surrogate_pair_spoils_one_character(monkeypatch):
    text = r'[{"text": "a\ud83d b"}, {"text": "\ude00 \ud83d\ude00 \\ud83d"}]'
    assert read(text, "", 100, monkeypatch) == ["a? b", "? 😀 \\ud83d"]


def test_a_malformed_message_is_named_by_its_number(monkeypatch):
    text = json.dumps({"messages": [{"text": "fine"}] * 40 + [{"text": 3}, {"text": "fine"}]})
    with pytest.raises(MynahError, match=r"message 41 is malformed.*\$\.text"):
        read(text, "messages", 100, monkeypatch)
