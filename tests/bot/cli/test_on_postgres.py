"""The shell's commands with MYNAH_DATABASE_URL set, and backups between the two databases."""

import json
import shlex
import shutil

import pytest

from tests.postgres_server import PASSWORD

SAID = {"ana": "the kettle is on", "bo": "my xylograph collection", "cy": "who wants a biscuit?"}


@pytest.fixture
def hosted(mynah, monkeypatch, postgres_url):
    """Each command finds an empty data folder, as on a host with no disk."""
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url)

    def run(*arguments, **options):
        shutil.rmtree(mynah.data, ignore_errors=True)
        result = mynah(*arguments, **options)
        assert result.status == 0, result.err
        return result

    return run


def teach(mynah, brain="default"):
    mynah.teach(*({"author": author, "text": text} for author, text in SAID.items()), brain=brain)


def texts(shell):
    return [json.loads(line)["text"] for line in shell("export").out.splitlines()]


def test_the_commands_on_a_brain_need_no_data_folder(mynah, hosted, postgres, postgres_url, tmp_path):
    teach(mynah)
    assert hosted("brains", "--json").json == ["default"]
    assert hosted("stats", "--json").json["messages"] == 3
    assert hosted("reply", "is the kettle on?").out.strip()
    assert hosted("chat", typed="the biscuit tin is empty\n").out.strip()
    hosted("save", "monday")
    hosted("reset", "--yes")
    assert texts(hosted) == []
    assert "Erased 1 message" in hosted("forget", "--text", "XYLOGRAPH", "--yes").out
    hosted("restore", "monday", "--yes")
    assert texts(hosted) == [SAID["ana"], SAID["cy"], "the biscuit tin is empty"]
    assert len(hosted("snapshots", "--json").json) == 3
    assert len(hosted("snapshots", "--delete", "monday", "--yes", "--json").json) == 2
    assert "no snapshot called monday" in mynah("snapshots", "--delete", "monday", "--yes").refusal
    assert hosted("inspect", "surprise", "kettle", "--json").json
    assert "xylograph" not in postgres.dump(postgres_url)
    assert list(tmp_path.rglob("*.db")) == []
    assert "Did you mean `default`" in mynah("stats", "--brain", "defualt").refusal


def test_a_bot_elsewhere_erases_for_the_shell_and_lends_it_the_brain(mynah, hosted, postgres, postgres_url, tmp_path):
    teach(mynah)
    bot = mynah.start("chat", MYNAH_DATA=str(tmp_path / "elsewhere"))
    print("is the kettle hot?", file=bot.stdin, flush=True)
    assert bot.stdout.readline()
    assert "Erased 1 message" in hosted("forget", "--author", "bo", "--yes").out
    assert "xylograph" not in postgres.dump(postgres_url)
    hosted("reset", "--yes")
    mynah.teach({"author": "di", "text": "a wombat ate my sandwich"}, {"author": "ed", "text": "poor you"})
    assert mynah.finish(bot, "what did it eat?\n").status == 0
    assert texts(hosted) == ["a wombat ate my sandwich", "poor you", "what did it eat?"]


def test_a_backup_moves_everything_to_postgres_and_back(mynah, monkeypatch, postgres_url, tmp_path):
    def everything():
        names = mynah("brains", "--json").json
        saved = [(each["name"], round(each["time"], 3)) for each in mynah("snapshots", "--json").json]
        return saved, {name: mynah("export", "--brain", name).out for name in names}

    teach(mynah)
    teach(mynah, "second")
    mynah("save", "monday")
    mynah("forget", "--author", "bo", "--yes")
    assert mynah("chat", typed="/block biscuit\n").status == 0
    before = everything()
    for folder, url in (("hosted", postgres_url), ("home", "")):
        assert mynah("backup", "create", f"{folder}.zip").status == 0
        monkeypatch.setenv("MYNAH_DATA", str(tmp_path / folder))
        monkeypatch.setenv("MYNAH_DATABASE_URL", url)
        assert "Restored 2 brains" in mynah("backup", "restore", f"{folder}.zip").out
        assert bool(list((tmp_path / folder).rglob("*.db"))) != bool(url)
        teach(mynah)  # what was erased stays out
        assert everything() == before
        assert "biscuit" in mynah("chat", typed="/block\n").out


def test_a_restore_over_the_database_keeps_later_erasures_and_can_be_undone(mynah, hosted):
    teach(mynah)
    hosted("backup", "create", "old.zip")
    hosted("forget", "--author", "bo", "--yes")
    mynah.teach({"author": "di", "text": "said later"})
    undo = hosted("backup", "restore", "old.zip", "--yes").out.partition("To undo: mynah ")[2].splitlines()[0]
    assert texts(mynah) == [SAID["ana"], SAID["cy"]]
    hosted(*shlex.split(undo), "--yes")
    assert texts(hosted) == [SAID["ana"], SAID["cy"], "said later"]


def test_moving_in_place_leaves_no_file_with_text_behind_either_way(mynah, monkeypatch, postgres_url):
    monkeypatch.setattr("brain.index.indexer._CACHE_FROM", 1)
    teach(mynah)
    mynah("save", "monday")
    for url, author, word in ((postgres_url, "bo", b"xylograph"), ("", "cy", b"biscuit")):
        assert mynah("backup", "create", f"{author}.zip").status == 0
        monkeypatch.setenv("MYNAH_DATABASE_URL", url)
        assert mynah("backup", "restore", f"{author}.zip").status == 0
        assert bool(list(mynah.data.rglob("*.db"))) != bool(url)
        assert [each["name"] for each in mynah("snapshots", "--json").json] == ["monday"]
        assert "Erased 1 message" in mynah("forget", "--author", author, "--yes").out
        assert not [path for path in mynah.data.rglob("*") if path.is_file() and word in path.read_bytes()]
        assert mynah("chat").status == 0
        assert list(mynah.data.rglob("*.segment"))


def test_restoring_from_a_machine_with_brains_of_its_own_leaves_them_alone(mynah, monkeypatch, postgres, postgres_url):
    teach(mynah)
    mynah("backup", "create", "theirs.zip")
    shutil.rmtree(mynah.data)
    mynah.teach("my own quokkalith")
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url)
    assert mynah("backup", "restore", "theirs.zip").status == 0
    assert "quokkalith" not in postgres.dump(postgres_url)
    monkeypatch.delenv("MYNAH_DATABASE_URL")
    assert mynah.texts() == ["my own quokkalith"]


def test_a_database_that_is_away_is_named_without_its_url(mynah, hosted, postgres):
    postgres.stop()
    for command in (["stats"], ["forget", "--author", "bo", "--yes"], ["backup", "create", "x.zip"]):
        refusal = mynah(*command).refusal
        assert "database cannot be reached" in refusal
        assert PASSWORD not in refusal
