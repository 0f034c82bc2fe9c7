"""A number that is read out as a code is told from one that counts or dates something."""

import pytest

from brain.text.numerals import spells_code, with_codes_as


@pytest.mark.parametrize(
    ("text", "in_figures"),
    [
        ("try Four, eight, two!", "try 482!"),
        ("try forty-eight twenty one or twenty thirteen", "try 4821 or 2013"),
        ("it is four thousand eight hundred and twenty one", "it is 4821"),
        ("ring in oh one two", "ring in 012"),
        ("put in twelve thirty four fifty", "put in 123450"),
    ],
)
def test_a_code_is_found_however_it_is_grouped(text, in_figures):
    assert spells_code(text)
    assert with_codes_as(text) == in_figures


@pytest.mark.parametrize(
    "text",
    ["one or two", "twenty five people", "two hundred and fifty", "at eleven forty five", "in nineteen eighty four"],
)
def test_a_count_an_hour_and_a_year_are_none(text):
    assert not spells_code(text)
