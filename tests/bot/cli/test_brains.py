"""Forgetting and snapshots."""

import shlex

import pytest

from brain.brain import Brain
from brain.message import MynahError

SAID = [
    {
        "id": "1",
        "author": "Ana",
        "channel": "#lab",
        "time": "2024-03-09T10:00:00Z",
        "text": "the velvet walrus is here",
    },
    {"id": "2", "author": "bo", "channel": "#lab", "time": "2024-03-10T10:00:00Z", "text": "walruses like tea"},
    {"id": "3", "author": "Ana", "channel": "#pub", "time": "2024-03-11T10:00:00Z", "text": "the kettle is on"},
]


@pytest.fixture(autouse=True)
def taught(mynah):
    mynah.teach(*SAID)


def ids(mynah):
    return "".join(record["id"] for record in mynah.export())


@pytest.mark.parametrize(
    ("filters", "left"),
    [
        ("--id 2", "13"),
        ("--author ana", "2"),
        ("--text WALRUS", "23"),
        ("--author ana --channel #pub", "12"),
        ("--since 2024-03-10 --until 2024-03-11", "13"),
        ("--since 30m", "123"),
    ],
)
def test_forget_erases_what_matches_every_filter(mynah, filters, left):
    assert mynah("forget", *filters.split(), "--yes").status == 0
    assert ids(mynah) == left


@pytest.mark.parametrize(
    "filters",
    [[], ["--author", ""], ["--text", "tea", "--author", " "], ["--since", "soon"], ["--since=1d", "--until=2d"]],
)
def test_forget_refuses_a_missing_or_senseless_filter(mynah, filters):
    assert mynah("forget", *filters, "--yes").refusal
    assert ids(mynah) == "123"


def test_a_script_must_say_yes_and_is_told_the_count(mynah):
    refusal = mynah("forget", "--author", "ana", typed="y\n").refusal
    assert "2 messages" in refusal and "--yes" in refusal
    assert "`default`" in mynah("reset").refusal
    assert ids(mynah) == "123"


@pytest.mark.parametrize(("answer", "left"), [("y", "2"), ("n", "123"), ("", "123")])
def test_a_terminal_is_asked(mynah, answer, left):
    result = mynah("forget", "--author", "ana", typed=f"{answer}\n", terminal=True)
    assert "Erase 2 messages" in result.err
    assert ids(mynah) == left


def test_forgotten_text_has_left_the_disk_when_the_command_returns(mynah):
    mynah("save")
    assert [path for path in mynah.data.rglob("*") if path.is_file() and b"velvet" in path.read_bytes()]
    mynah("forget", "--text", "velvet", "--yes")
    assert not [path for path in mynah.data.rglob("*") if path.is_file() and b"velvet" in path.read_bytes()]


def test_a_forget_that_failed_is_finished_by_the_next_whatever_its_filters(mynah, monkeypatch):
    async def fail(*_, **__):
        raise MynahError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Brain, "forget", fail)
        assert "disk is full" in mynah("forget", "--author", "ana", "--yes").refusal
    assert ids(mynah) == "123"
    assert mynah("forget", "--text", "unsaid", "--yes").status == 0
    assert ids(mynah) == "2"


def test_a_snapshot_is_listed_restored_and_never_overwritten(mynah):
    assert mynah("save", "monday").status == 0
    mynah.teach({"id": "4", "text": "who wants a biscuit?"})
    assert mynah("save", "monday").refusal
    assert mynah("snapshots").out.startswith("monday ")
    assert "no snapshot called `mondy`" in mynah("restore", "mondy", "--yes").refusal
    mynah("restore", "monday", "--yes")
    assert ids(mynah) == "123"


def test_the_command_that_reset_prints_undoes_it(mynah):
    mynah.teach("who wants a biscuit?", brain="#pub")
    undo = mynah("reset", "--brain", "#pub", "--yes").out.partition("To undo: mynah ")[2]
    assert mynah.texts("#pub") == []
    mynah(*shlex.split(undo, comments=True), "--yes")
    assert mynah.texts("#pub") == ["who wants a biscuit?"]


def test_a_truncated_brain_is_refused_and_left_alone(mynah):
    path = mynah.data / "brains/default/brain.db"
    path.write_bytes(damaged := path.read_bytes()[:5000])
    for command in (["stats"], ["chat"], ["import", "-"], ["reset", "--yes"]):
        assert "damaged" in mynah(*command, typed="hello there\n").refusal
    assert path.read_bytes() == damaged
