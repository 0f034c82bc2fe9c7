import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.index.encoder import Encoder, encode
from brain.storage.rows import Row
from brain.text.cleaning import tidy
from brain.text.language import LANGUAGES, load_language
from brain.text.tokens import _TOKEN, fold, split_chunk, tokenize


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don't panic, it’s fine!", ["Don't", "panic", ",", "it’s", "fine", "!"]),
        ("größer naïve नमस्ते", ["größer", "naïve", "नमस्ते"]),
        ("👨‍👩‍👧🇩🇪👍🏽", ["👨‍👩‍👧", "🇩🇪", "👍🏽"]),
        ("nice:) ;-P <3 ^_^", ["nice", ":)", ";-P", "<3", "^_^"]),
        ("hi<:BlobWave:3003><a:spin:7>", ["hi", "<:BlobWave:3003>", "<a:spin:7>"]),
        ("edit /etc/apt/sources.list.", ["edit", "/etc/apt/sources.list", "."]),
        (r"~/.bashrc C:\Games\x.exe", ["~/.bashrc", r"C:\Games\x.exe"]),
        ("v2.6.24-19 at 9:30, c++ --force", ["v2.6.24-19", "at", "9:30", ",", "c++", "--force"]),
        ("in stock.Come back", ["in", "stock", ".", "Come", "back"]),
        ("猫とMac。", ["猫", "と", "Mac", "。"]),
    ],
)
def test_splits_text_as_people_read_it(text, tokens):
    assert tokenize(text) == tokens


@pytest.mark.parametrize("signs", ["aaCDo3_1'/-.()\"`*,:;?!", "一猫龥ぁゖァヺ，、。！？…a"])
def test_the_quick_ways_to_split_a_chunk_agree_with_the_whole_pattern(signs):
    rng = random.Random(0)
    for _ in range(20_000):
        chunk = "".join(rng.choices(signs, k=rng.randint(1, 7)))
        assert split_chunk(chunk) == _TOKEN.findall(chunk)


def test_a_long_page_is_encoded_as_its_lines_are_one_by_one():
    rng, language = random.Random(0), load_language("en")
    pieces = ["a", "ab", "1234567", "12345678", "é", "猫", "\u3000", "\n", " ", " ", " ", "\x1f", "."]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 30))) for _ in range(1000)]
    encoder = Encoder(language)
    for _ in range(2):  # the second time, its chunks are known
        encoder.add([Row(0, 0, 0, 0, 0, "", "", "", "", text) for text in texts])
    lines = encoder.finish()
    assert [lines.text(n) for n in range(len(lines))] == [" ".join(text.split()) for text in texts] * 2


def test_matching_ignores_case_and_the_style_of_apostrophe():
    assert fold("STRASSE") == fold("Straße")
    assert fold("It’s") == fold("it's")


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.text() | st.text("ab.,:;)(/-'@<>3 猫\u200d\u0301👍"), max_size=4))
def test_any_text_comes_back_with_its_spelling_and_spacing(texts):
    texts = [tidy(text) for text in texts]
    lines = encode(texts, load_language("en"))
    assert [lines.text(n) for n in range(len(lines))] == [" ".join(text.split()) for text in texts]


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_language_loads_with_or_without_lists(code):
    assert encode(["running 猫"], load_language(code)).text(0) == "running 猫"
