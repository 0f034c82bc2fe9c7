"""The SQLite files that are in the data folder when an installation moves to PostgreSQL."""

import asyncio
import shutil
from pathlib import Path

import pytest

from bot.admin import leftovers
from brain.brain import Brain
from brain.request import Selection
from tests.bot.cli.test_on_postgres import SAID, teach
from tests.shell import ROOT


@pytest.fixture
def hosted(mynah, monkeypatch, postgres_url):
    """Runs one command with the database's URL."""
    Path("config.toml").write_text("[discord]")

    def run(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setenv("MYNAH_DATABASE_URL", postgres_url)
            return mynah(*arguments, **options)

    return run


def files(mynah):
    return {path: path.read_bytes() for path in mynah.data.rglob("*.db")}


def move(mynah, hosted):
    assert mynah("backup", "create", "move.zip", "--yes").status == 0
    return restore(hosted)


def restore(hosted):
    result = hosted("backup", "restore", "move.zip", "--yes")
    assert result.status == 0, result.err
    return result.out + result.err


@pytest.mark.parametrize("erased", [False, True])
def test_a_start_takes_and_deletes_nothing_whatever_the_database_shares(mynah, hosted, postgres, postgres_url, erased):
    teach(mynah)
    mynah.teach("a private quokkalith", brain="private")
    hosted("import", "-", typed=mynah("export").out)
    if erased:
        assert "has SQLite brains" in hosted("forget", "--author", "ana", "--yes").err
    before = files(mynah)
    assert "has SQLite brains" in hosted("run").refusal
    assert files(mynah) == before and "quokkalith" not in postgres.dump(postgres_url)


def test_a_start_on_an_empty_database_keeps_a_brain_that_was_moved_aside(mynah, hosted):
    teach(mynah)
    mynah("save", "monday")
    folder = mynah.data / "brains/default"
    (folder / "snapshots/monday.db").unlink()
    (folder / "brain.db").rename(folder / "brain.db.damaged")
    assert "has SQLite brains" in hosted("run").refusal
    assert (folder / "brain.db.damaged").exists()


def test_a_move_leaves_and_names_the_operators_own_files(mynah, hosted):
    teach(mynah)
    teach(mynah, "second")
    mynah("save", "monday")
    copy = shutil.copy(mynah.data / "brains/default/brain.db", mynah.data / "brains/default/brain.db.old")
    assert f"{copy} is left" in move(mynah, hosted)
    assert sorted(mynah.data.glob("brains/**/*")) == [copy.parent, copy] and not files(mynah)
    assert "ok   Database" in hosted("doctor").out


CHANGES = {
    "a message": lambda mynah: mynah.teach("said later"),
    "a brain": lambda mynah: mynah.teach("said later", brain="second"),
    "a snapshot": lambda mynah: mynah("save", "monday"),
    "an erasure": lambda mynah: mynah("forget", "--author", "bo", "--yes"),
    "an opt-out": lambda mynah: mynah("chat", typed="/optout\n"),
    "a block": lambda mynah: mynah("chat", typed="/block wombat\n"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_after_any_change_all_stays_until_a_new_backup_moves_it(mynah, hosted, postgres, postgres_url, change):
    def everything(shell):
        exports = {name: shell("export", "--brain", name).out for name in shell("brains", "--json").json}
        return exports, "monday" in shell("snapshots").out, shell("chat", typed="/block\n").out

    teach(mynah, "another")
    teach(mynah)
    mynah("backup", "create", "move.zip")
    CHANGES[change](mynah)
    before = files(mynah)
    assert "The backup does not hold" in restore(hosted)
    assert files(mynah) == before and "said later" not in postgres.dump(postgres_url)
    expected = everything(mynah)
    assert "Deleted the SQLite files" in move(mynah, hosted)
    assert not files(mynah) and not (mynah.data / "brains").exists()
    assert everything(hosted) == expected
    assert ("You have opted out" in hosted("chat", typed="/mydata\n").out) == (change == "an opt-out")
    assert ("xylograph" in hosted("export").out) == (change != "an erasure")


def test_nothing_is_deleted_under_a_writer(mynah, hosted):
    teach(mynah, "another")
    teach(mynah)
    writer = mynah.start("chat")
    print("is the kettle hot?", file=writer.stdin, flush=True)
    assert writer.stdout.readline()
    assert "SQLite files are left" in move(mynah, hosted)
    assert mynah.finish(writer, "a late line\n").status == 0
    assert "a late line" in mynah.texts() and mynah.texts("another") == list(SAID.values())
    move(mynah, hosted)
    assert "a late line" in hosted("export").out and not files(mynah)


def test_a_line_that_arrives_after_the_first_comparison_is_kept(mynah, hosted, monkeypatch):
    async def then_import(storage):
        if storage.data == mynah.data:
            assert mynah.finish(mynah.start("import", "-", MYNAH_DATABASE_URL=""), "a late line\n").status == 0
        return await shared(storage)

    teach(mynah)
    shared = leftovers._shared
    monkeypatch.setattr(leftovers, "_shared", then_import)
    assert "The backup does not hold" in move(mynah, hosted)
    assert "a late line" in mynah.texts()


def test_a_damaged_snapshot_is_named_and_no_start_copies_anything(mynah, hosted):
    teach(mynah)
    mynah("save", "monday")
    snapshot = mynah.data / "brains/default/snapshots/monday.db"
    whole = snapshot.read_bytes()
    snapshot.write_bytes(whole[:4096] + b"x" * (len(whole) - 4096))
    before = files(mynah)
    assert str(snapshot) in move(mynah, hosted)
    assert "has SQLite brains" in hosted("run").refusal
    assert files(mynah) == before and hosted("snapshots", "--json").json == []
    snapshot.unlink()
    assert "Deleted the SQLite files" in restore(hosted)
    assert not files(mynah)


def test_a_data_folder_of_the_first_release_moves_whole(mynah, hosted):
    shutil.copytree(ROOT / "tests/upgrade/0.1.0/data", mynah.data)
    assert "Deleted the SQLite files" in move(mynah, hosted)
    assert not files(mynah) and hosted("stats", "--json").json["messages"]


def test_a_deleted_message_that_waits_for_the_scrub_does_not_hold_up_a_move(mynah, hosted, postgres, postgres_url):
    async def delete():
        async with await Brain.open(mynah.data) as brain:
            await brain.forget(Selection(author="bo"), scrub=False)

    teach(mynah)
    mynah("save", "monday")
    asyncio.run(delete())
    assert "Deleted the SQLite files" in move(mynah, hosted)
    assert not files(mynah) and "xylograph" not in postgres.dump(postgres_url)


def test_a_brain_made_after_the_move_brings_no_advice_that_would_empty_the_others(mynah, hosted):
    teach(mynah, "lab")
    assert "mynah backup create" in hosted("run").refusal
    move(mynah, hosted)
    mynah("chat", typed="said without the URL\n")
    refusal = hosted("run").refusal
    assert "`lab`" in refusal and "mynah backup create" not in refusal


def test_a_move_that_is_cut_short_among_the_deletions_is_finished_by_the_same_backup(mynah, hosted, monkeypatch):
    def interrupted(folder):
        remove(folder)
        raise PermissionError

    teach(mynah, "another")
    teach(mynah)
    remove = leftovers._remove_folder
    with monkeypatch.context() as patch:
        patch.setattr(leftovers, "_remove_folder", interrupted)
        said = move(mynah, hosted)
    assert "the same backup" in said and "mynah backup create" not in said
    assert "Deleted the SQLite files" in restore(hosted)
    assert not files(mynah) and all("xylograph" in hosted("export", "--brain", n).out for n in ("another", "default"))
