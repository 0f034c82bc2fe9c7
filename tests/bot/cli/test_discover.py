import sys
from pathlib import Path

import pytest

from brain.upwrite.downwrite import WAYS
from tests.brain.upwrite.test_segmentation import jumbled
from tests.brain.upwrite.texts import COLOURS, sentences


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_segment_prints_the_lines_of_a_file_with_spaces_however_it_was_saved(mynah, encoding, newline):
    lines = [*jumbled(600), "", "she sold my kite"]
    Path("run-on.txt").write_text("\n".join(lines).replace(" ", "") + "\n", encoding, newline=newline)
    printed = mynah("upwrite", "segment", "run-on.txt").out.splitlines()
    assert len(printed) == len(lines) and printed[-2:] == lines[-2:]


def test_segment_takes_an_empty_file_and_refuses_a_missing_or_binary_one(mynah):
    assert mynah("upwrite", "segment", "-").out == ""
    assert "No such file" in mynah("upwrite", "segment", "missing.txt").refusal
    Path("packed.gz").write_bytes(bytes(range(256)))
    assert "not plain text" in mynah("upwrite", "segment", "packed.gz").refusal


def test_shows_phrases_classes_downwrites_and_babble(mynah):
    mynah.teach(*sentences(400))
    assert mynah("upwrite", "phrases", "--limit", 1).out == "ice cream\n"
    assert set(mynah("upwrite", "classes", "RED", "--json").json[:4]) == set(COLOURS) - {"red"}
    ways = mynah("upwrite", "downwrite", "she sold my blue kite", "--json").json
    assert tuple(ways) == WAYS and len(ways["shortest"]) < len(ways["longest"])
    babble = mynah("upwrite", "babble", "--seed", 1, "--json").json
    assert len(babble) == 5 and babble == mynah("upwrite", "babble", "--seed", 1, "--json").json


def test_an_empty_brain_gives_empty_lists_and_says_why(mynah):
    assert mynah("upwrite", "phrases", "--json").json == []
    assert mynah("upwrite", "babble", "--json").json == []
    result = mynah("upwrite", "classes", "zebra")
    assert (result.status, result.out) == (0, "") and "often enough" in result.err


def test_downwrite_refuses_an_oversized_text(mynah):
    assert "shorter" in mynah("upwrite", "downwrite", "a " * 5000).refusal


def test_report_writes_a_private_page_even_for_an_empty_brain(mynah):
    assert mynah("report", "brain.html").status == 0
    assert "This brain is empty" in Path("brain.html").read_text("utf-8")
    assert sys.platform == "win32" or Path("brain.html").stat().st_mode & 0o077 == 0


def test_report_overwrites_no_other_kind_of_file(mynah):
    Path("notes.txt").write_text("mine")
    assert ".html" in mynah("report", "notes.txt").refusal
    assert Path("notes.txt").read_text() == "mine"
    assert "no folder" in mynah("report", "nowhere/brain.html").refusal
