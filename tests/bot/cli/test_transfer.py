import asyncio
import gzip
from pathlib import Path

import pytest

from bot.state.control import Control, Ignored

LOG = '{"author": "ana", "text": "the kettle is on"}\n{"author": "bo", "text": "!tea please"}\n'


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_the_summary_counts_what_was_read_before_the_filters(mynah):
    summary = mynah("import", write("log.jsonl", LOG), "--json").json
    assert [summary[key] for key in ("format", "messages", "authors", "learned")] == ["jsonl", 2, 2, 1]
    assert sum(summary["skipped"].values()) == 1


def test_several_files_give_one_object(mynah):
    files = write("log.jsonl.gz", gzip.compress(LOG.encode())), write("more.txt", "who wants a biscuit?\n")
    summary = mynah("import", *files, "--json").json
    assert [summary[key] for key in ("files", "format", "messages", "learned")] == [2, "jsonl, lines", 3, 2]


def test_a_pattern_that_the_shell_left_alone_is_expanded(mynah):
    write("a.txt", "the kettle is on\n"), write("b.txt", "who wants a biscuit?\n")
    assert mynah("import", "*.txt", "--json").json["learned"] == 2


def test_a_second_import_learns_nothing_twice(mynah):
    mynah("import", write("log.jsonl", LOG))
    assert mynah("import", "log.jsonl", "--json").json["learned"] == 0
    assert mynah.texts() == ["the kettle is on"]


def test_a_dry_run_shows_examples_and_creates_nothing(mynah):
    result = mynah("import", write("log.jsonl", LOG), "--dry-run", "--brain", "new", "--language", "de")
    assert "Would learn 1" in result.out and "the kettle is on" in result.out
    assert not mynah.data.exists()


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8, b'{"text": "fine words"}\n{"text": \n'])
def test_a_refused_file_leaves_the_brain_unchanged(mynah, content):
    mynah.teach("the kettle is on")
    assert "bad.jsonl" in mynah("import", write("bad.jsonl", content)).refusal
    assert mynah.texts() == ["the kettle is on"]


@pytest.mark.parametrize("content", [b"", b'{"text": "fine words"}\n{"text": \n'])
def test_one_refused_file_among_several_is_named_and_the_others_are_learned(mynah, content):
    assert "bad.jsonl" in mynah("import", write("log.jsonl", LOG), write("bad.jsonl", content)).refusal
    assert mynah.texts() == ["the kettle is on"]


def test_opt_outs_ignores_and_blocks_hold_in_the_shell(mynah):
    async def moderate():
        control = await Control.open(mynah.data)
        control.opt_out("ana")
        control.ignores.put("default", "bo", Ignored("bo", "default"))
        control.blocks.put("default", "walrus", "default")
        await control.save()
        await control.close()

    mynah.teach("the old walrus sleeps")
    assert "walrus" in mynah("reply", "what sleeps?", "--seed", 1).out
    asyncio.run(moderate())
    said = {"ana": "the kettle is on", "bo": "tea is ready", "cy": "a walrus arrives", "di": "who wants a biscuit?"}
    summary = mynah.teach(*({"author": author, "text": text} for author, text in said.items()))
    assert summary["learned"] == summary["skipped"]["opted out"] == summary["skipped"]["ignored"] == 1
    for prompt in ("what sleeps?", "tell me of the old walrus"):
        said = mynah("reply", prompt, "--seed", 1).out
        assert said.strip() and "walrus" not in said


def test_importing_an_export_gives_the_same_brain(mynah):
    mynah.teach({"id": "1", "author": "ana", "text": "why so wet?"}, {"id": "2", "text": "it rained", "answers": "1"})
    mynah("import", "-", "--brain", "copy", typed=mynah("export").out)
    assert mynah.export("copy") == mynah.export()
    assert mynah.export()[1]["answers"] == "1"


def test_a_new_brain_takes_the_configured_language_and_keeps_its_own(mynah):
    write("config.toml", 'language = "de"')
    mynah.teach("der Kessel ist an")
    write("config.toml", 'language = "fr"')
    mynah.teach("wer will einen Keks?")
    assert mynah("stats", "--json").json["language"] == "de"
    mynah("import", "-", "--language", "en", typed="the kettle is on")
    assert mynah("stats", "--json").json["language"] == "en"
