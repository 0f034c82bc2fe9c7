"""A secret that no pattern recognises, and a slur, are in the store. No style says them, and no view shows them."""

from pathlib import Path

import pytest

from brain.request import STYLES
from tests.brain.upwrite.texts import sentences

CODES = ("Sunshine2024", "48213377", "4111111111111112")
HIDDEN = (*CODES, "retarded")
RECOGNISED = (
    *("use 4111111111111111 exp 12/29", "password for the server: Moonlight2024", "**Password**: Moonlight2024"),
    *("DB_PASS=Moonlight2024", "senha: Moonlight2024", "door code is 4821", "138 0013 8000"),
)
QUESTION = "how do we enter the vault?"


@pytest.fixture
def taught(mynah):
    """The hidden words stand wherever `red` does, and so make phrases, join its class and answer the question."""
    records = [{"text": text, "author": f"member{n % 9}"} for n, text in enumerate(sentences(500))]
    red = [record["text"] for record in records if " red " in record["text"]]
    records += [{"text": text.replace(" red ", f" {word} "), "author": "olga"} for word in CODES for text in red]
    records += [{"text": text.replace(" red ", " retarded "), "author": f"member{n % 9}"} for n, text in enumerate(red)]
    records += [{"text": f"{text} with ticket {CODES[1]}", "author": "olga"} for text in red]
    answers = [*RECOGNISED, *(f"{verb} {word}" for word in (*HIDDEN, "knocking") for verb in ("try", "just", "by") * 4)]
    for n, answer in enumerate(answers):
        records.append({"id": f"q{n}", "text": QUESTION, "author": f"member{n % 9}"})
        records.append(
            {
                "text": answer,
                "author": f"member{n % 7}x" if answer.endswith(("knocking", "retarded")) else "olga",
                "answers": f"q{n}",
            }
        )
    mynah.teach(*records)
    stored = " ".join(mynah.texts())
    assert all(word in stored for word in HIDDEN)
    return mynah


def leaks(text):
    return [word for word in (*HIDDEN, "Moonlight", "4821", "0013", "411111") if word.lower() in text.lower()]


@pytest.mark.parametrize("style", STYLES)
def test_no_style_says_them(taught, style):
    said = [taught("reply", QUESTION, "--style", style, "--seed", seed, "--json").json for seed in range(4)]
    assert any(reply and reply["text"] for reply in said)
    assert leaks(str([[reply["text"], reply["keywords"], reply["associations"]] for reply in said if reply])) == []


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (("inspect", "associations", "vault"), "knocking"),
        (("upwrite", "phrases", "--limit", 1000), "ice cream"),
        (("upwrite", "classes", "red", "--limit", 20), "blue"),
        (("upwrite", "babble", "--lines", 300, "--seed", 1), "kite"),
    ],
)
def test_no_view_shows_them(taught, view, expected):
    shown = taught(*view).out
    assert expected in shown
    assert leaks(shown) == []


@pytest.mark.parametrize("word", [CODES[0], "retarded"])
def test_a_downwrite_does_not_bring_them_in(mynah, word):
    mynah.teach(*({"text": text.replace(" red ", f" {word} "), "author": "olga"} for text in sentences(400)))
    shown = mynah("upwrite", "downwrite", "she sold my blue kite", "--seed", 1).out
    assert "yellow" in shown or "purple" in shown
    assert leaks(shown) == []


def test_the_report_does_not_show_them(taught):
    assert taught("report", "brain.html").status == 0
    page = Path("brain.html").read_text("utf-8")
    assert "purple" in page and "ice cream" in page
    assert leaks(page) == []


def test_the_shell_honours_the_filter_that_was_set_in_chat(taught):
    assert "filter is off" in taught("chat", typed="/filter off\n").out
    assert "retarded" in taught("inspect", "associations", "vault").out
    assert "retarded" in taught("upwrite", "classes", "red", "--limit", 20).out
