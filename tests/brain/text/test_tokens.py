import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.index.encoder import encode
from brain.text.cleaning import tidy
from brain.text.language import LANGUAGES, load_language
from brain.text.tokens import fold, tokenize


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
