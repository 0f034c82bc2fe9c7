import pytest

from adapters.bridges import relayed


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<ana> hello", "ana"),
        ("[tea room] <@ana> hello", "ana"),
        ("[matrix] [lab] <Ana Silva>: hello", "Ana Silva"),
        ("**<a\u200bna\\_s>** hello", "ana_s"),
    ],
)
def test_a_relayed_line_gives_its_name_and_words(text, name):
    assert relayed(text) == (name, "hello")


@pytest.mark.parametrize(
    "text", ["<ana>", "< > hi", "so <ana> hi", "<@12> hi", "<#12> hi", "<:cat:12> hi", "<t:12> hi", "<https://a.b> hi"]
)
def test_other_brackets_are_not_names(text):
    assert relayed(text) is None
