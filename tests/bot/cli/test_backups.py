"""`mynah backup`, on real data folders."""

import asyncio
import hashlib
import json
import os
import random
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from bot.admin.staging import staging
from bot.cli import backups
from bot.config.load import load_config, load_persona
from bot.state.control import Channel, Control
from brain.brain import Brain
from brain.message import Mark, Message
from brain.request import Prompt, Selection

SAID = {"ana": "the kettle is on", "bo": "my xylograph collection", "cy": "who wants a biscuit?"}


def control(data, use):
    async def run():
        opened = await Control.open(data)
        try:
            result = use(opened)
            await opened.save()
            return result
        finally:
            await opened.close()

    return asyncio.run(run())


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def holding(folder, word):
    return [path for path, content in files(folder).items() if word.encode() in content]


def teach(mynah, brain="default"):
    return mynah.teach(*({"author": author, "text": text} for author, text in SAID.items()), brain=brain)


def undo(mynah, result):
    assert result.status == 0, result.err
    return mynah(*shlex.split(result.out.partition("To undo: mynah ")[2].splitlines()[0]), "--yes")


@pytest.fixture
def backup(mynah):
    teach(mynah)
    mynah("save", "first")
    control(mynah.data, lambda it: it.channels.put("realm", "#lab", Channel(chance=0.25)))
    assert mynah("backup", "create", "all.zip").status == 0
    return Path("all.zip").absolute()


def move_house(mynah, monkeypatch, tmp_path):
    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path / "new")
    mynah.data = tmp_path / "new" / "data"
    monkeypatch.setenv("MYNAH_DATA", str(mynah.data))


def test_everything_comes_back_on_another_machine(mynah, monkeypatch, tmp_path):
    Path("mine.toml").write_text('[[patterns]]\nmatch = "hi"\nreplies = ["ho"]')
    Path("config.toml").write_text('data_dir = "old"\ncharacters = "mine.toml"\n[discord]\nbrain = "zwei"')
    Path(".env").write_text("DISCORD_TOKEN=very-secret")
    teach(mynah)
    mynah("import", "-", "--brain", "zwei", "--language", "de", typed='{"text": "die Katzen schlafen"}')
    mynah("save", "first")
    mynah("forget", "--author", "bo", "--yes")
    control(mynah.data, lambda it: (it.opt_out("di"), it.imitable.put("ana", "", True)))
    views = ("export", "export --brain zwei", "snapshots --json", "brains")
    before = [mynah(*view.split()).out for view in views]
    assert mynah("backup", "create", "all.zip").status == 0
    assert os.name == "nt" or Path("all.zip").stat().st_mode & 0o077 == 0
    with zipfile.ZipFile("all.zip") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"kettle" in content and b"xylograph" not in content and b"very-secret" not in content
    move_house(mynah, monkeypatch, tmp_path)
    assert mynah("backup", "restore", "../all.zip").status == 0
    assert all(before) and [mynah(*view.split()).out for view in views] == before
    assert mynah("stats", "--brain", "zwei", "--json").json["language"] == "de"
    assert teach(mynah)["skipped"] == {"already learned": 2, "erased": 1}
    assert control(mynah.data, lambda it: it.opted_out.get("di") and it.imitable.get("ana"))
    config = load_config(None, {})
    assert (config.data_dir, config.discord.brain) == (None, "zwei") and load_persona(config.characters).patterns
    assert os.name == "nt" or not [path for path in mynah.data.rglob("*") if path.stat().st_mode & 0o077]


def test_a_restore_keeps_later_erasures_and_opt_outs_and_puts_settings_back(mynah, backup):
    mynah("forget", "--author", "bo", "--yes")
    mynah.teach("said later")
    control(mynah.data, lambda it: (it.opt_out("cy", nick="Cy", network="net"), it.channels.drop("realm")))
    assert "--yes" in mynah("backup", "restore", backup).refusal
    assert "said later" in mynah.texts()
    assert mynah("backup", "restore", backup, "--yes").status == 0
    assert mynah.texts() == [SAID["ana"], SAID["cy"]]
    assert not holding(mynah.data, "xylograph")
    assert control(mynah.data, lambda it: it.opted_out.get("cy") and it.nicks.get("cy", "cy"))
    assert control(mynah.data, lambda it: it.channels.get("realm", "#lab").chance) == 0.25


def test_someone_who_left_after_their_messages_had_gone_does_not_come_back(mynah, backup):
    shutil.rmtree(mynah.data / "brains")
    control(mynah.data, lambda it: it.opt_out("bo"))
    mynah("backup", "restore", backup, "--yes")
    assert mynah.texts() == [SAID["ana"], SAID["cy"]] and not holding(mynah.data, "xylograph")


def test_an_erasure_that_was_only_in_the_journal_is_finished(mynah, backup):
    control(mynah.data, lambda it: it.journal.put("default", "label", Selection(author="bo")))
    mynah("backup", "restore", backup, "--yes")
    assert mynah.texts() == [SAID["ana"], SAID["cy"]] and not holding(mynah.data, "xylograph")


def test_consent_to_be_imitated_is_not_revived(mynah):
    teach(mynah)
    control(mynah.data, lambda it: it.imitable.put("ana", "", True))
    mynah("backup", "create", "all.zip")
    control(mynah.data, lambda it: it.imitable.drop("ana"))
    assert mynah("backup", "restore", "all.zip", "--yes").status == 0
    assert not control(mynah.data, lambda it: it.imitable.get("ana"))


def test_a_forgetme_in_the_backup_does_not_erase_what_was_said_after_opting_in_again(mynah):
    teach(mynah)
    control(mynah.data, lambda it: it.leaving.put("di", "", 1.0))
    mynah("backup", "create", "all.zip")
    control(mynah.data, lambda it: it.opt_in("di"))
    assert mynah("backup", "restore", "all.zip", "--yes").status == 0
    assert not control(mynah.data, lambda it: it.leaving.get("di"))


def test_a_restore_can_be_undone_and_forgetting_reaches_what_is_kept_for_that(mynah, backup):
    mynah.teach("said later", "a velvet walrus")
    mynah.teach("in a newer brain", brain="newer")
    control(mynah.data, lambda it: it.channels.put("realm", "#lab", Channel(chance=0.5)))
    restored = mynah("backup", "restore", backup, "--yes")
    assert "now empty: newer" in restored.out and mynah.texts("newer") == []
    assert holding(mynah.data, "velvet")
    mynah("forget", "--text", "velvet", "--yes")
    assert not holding(mynah.data, "velvet")
    undone = undo(mynah, restored)
    assert (mynah.texts(), mynah.texts("newer")) == ([*SAID.values(), "said later"], ["in a newer brain"])
    assert control(mynah.data, lambda it: it.channels.get("realm", "#lab").chance) == 0.5
    assert undo(mynah, undone).status == 0 and mynah.texts() == list(SAID.values())


def test_messages_that_moved_back_since_the_backup_survive_a_restore_and_its_undoing(mynah):
    async def move(source, target):
        async with await Brain.open(mynah.data, source) as giver, await Brain.open(mynah.data, target) as taker:
            await giver.learn(Message("the kettle is on", "77", "5", "ana", server="1", discord=True))
            assert await giver.move(Selection(channel="5"), taker) == 1

    asyncio.run(move("discord-1", "discord-1-bb"))
    mynah("backup", "create", "all.zip")
    asyncio.run(move("discord-1-bb", "discord-1"))
    assert undo(mynah, mynah("backup", "restore", "all.zip", "--yes")).status == 0
    assert (mynah.texts("discord-1"), mynah.texts("discord-1-bb")) == (["the kettle is on"], [])


@pytest.mark.parametrize("edited", [False, True])
def test_what_was_erased_after_moving_to_another_brain_does_not_come_back(mynah, edited):
    async def before():
        async with await Brain.open(mynah.data, "discord-1-bb") as brain:
            await brain.learn(Message("the kettle is on", "77", "5", "ana", server="1", discord=True))
            await brain.learn(Message("the door is open", "78", "5", "ana", server="1", discord=True))

    async def after():
        async with (
            await Brain.open(mynah.data, "discord-1-bb") as giver,
            await Brain.open(mynah.data, "discord-1") as taker,
        ):
            assert await giver.move(Selection(channel="5"), taker, for_good=False) == 2
            if edited:
                await taker.edit(Message("tea is ready", "77", "5", "ana", server="1", discord=True))
            else:
                assert await taker.forget(Selection(text="kettle")) == 1

    asyncio.run(before())
    mynah("backup", "create", "all.zip")
    asyncio.run(after())
    assert mynah("backup", "restore", "all.zip", "--yes").status == 0
    assert mynah.texts("discord-1-bb") == ["the door is open"]


def test_an_edit_that_was_taken_back_since_the_backup_survives_a_restore_and_its_undoing(mynah):
    async def write(*texts):
        async with await Brain.open(mynah.data, "discord-1") as brain:
            versions = [Message(text, "77", "5", "ana", server="1", discord=True) for text in texts]
            if not brain.size:
                await brain.learn(versions[0])
            await brain.edit(versions[-1])

    asyncio.run(write("the kettle is on", "tea is ready"))
    mynah("backup", "create", "all.zip")
    asyncio.run(write("the kettle is on"))
    restored = mynah("backup", "restore", "all.zip", "--yes")
    assert "tea is ready" not in mynah.texts("discord-1")
    assert undo(mynah, restored).status == 0
    assert mynah.texts("discord-1") == ["the kettle is on"]


def test_an_undo_file_is_refused_in_another_data_folder_and_leaves_none(mynah, backup, monkeypatch, tmp_path):
    restored = mynah("backup", "restore", backup, "--yes")
    move_house(mynah, monkeypatch, tmp_path)
    assert "needs a snapshot" in undo(mynah, restored).refusal and list(Path().iterdir()) == []


def test_an_opt_out_made_while_the_question_waits_is_kept(mynah, backup, monkeypatch):
    monkeypatch.setattr(backups, "confirm", lambda *_: control(mynah.data, lambda it: it.opt_out("cy")))
    assert mynah("backup", "restore", backup).status == 0
    assert control(mynah.data, lambda it: it.opted_out.get("cy"))


def stopped_at(mynah, function, how, *arguments):
    """Run a command that ends on reaching a function of the backup module."""
    patch = f"import os, sys, bot.cli, bot.admin.backup as it; it.{function} = lambda *_: {how}"
    script = f"{patch}; sys.exit(bot.cli.main())"
    return mynah.finish(mynah.start(*map(str, arguments), command=(sys.executable, "-c", script)))


@pytest.mark.parametrize("function", ["_save_undo", "_install", "Replica.replace_with"])
def test_a_killed_restore_leaves_no_copy_that_forgetting_misses_and_can_be_run_again(mynah, backup, function):
    mynah.teach("said later")
    assert stopped_at(mynah, function, "os._exit(9)", "backup", "restore", backup, "--yes").status == 9
    assert mynah("forget", "--author", "bo", "--yes").status == 0
    assert not holding(mynah.data, "xylograph")
    restored = mynah("backup", "restore", backup, "--yes")
    assert mynah.texts() == [SAID["ana"], SAID["cy"]]
    assert undo(mynah, restored).status == 0 and "said later" in mynah.texts()


def test_an_interrupted_restore_names_the_way_back(mynah, backup):
    control(mynah.data, lambda it: it.channels.put("realm", "#lab", Channel(chance=0.5)))
    how = "__import__('signal').raise_signal(2)"
    result = stopped_at(mynah, "Replica.replace_with", how, "backup", "restore", backup, "--yes")
    assert result.status and "unfinished" in result.err
    assert mynah("backup", "restore", result.err.partition("back, restore ")[2].splitlines()[0], "--yes").status == 0
    assert control(mynah.data, lambda it: it.channels.get("realm", "#lab").chance) == 0.5


def test_the_next_backup_clears_what_a_killed_one_left_but_not_what_another_is_using(mynah, backup):
    whole = backup.read_bytes()
    with staging(Path()) as other:
        (other / "control.db").touch()
        assert stopped_at(mynah, "archive.pack", "os._exit(9)", "backup", "create", backup, "--yes").status == 9
        assert backup.read_bytes() == whole and len(list(Path().glob(".*"))) == 2
        assert mynah("backup", "create", "next.zip").status == 0
        assert [path.name for path in Path().glob(".*")] == [other.name]


def test_it_says_when_the_configuration_is_not_backed_up_or_not_put_back(mynah, backup):
    assert "--config" in mynah("backup", "create", "other.zip").err
    Path("config.toml").write_text("[discord]")
    assert mynah("backup", "create", "other.zip", "--yes").err == ""
    Path("config.toml").write_text("memory_mb = 99\n[discord]")
    assert "left as it is" in mynah("backup", "restore", "other.zip", "--yes").out
    assert load_config(None, {}).memory_mb == 99
    assert "There is no file lost.zip" in mynah("backup", "restore", "lost.zip").refusal


@pytest.mark.parametrize("name", ["control.db", "erased.db"])
def test_a_damaged_record_is_replaced_only_once_it_is_moved_away(mynah, backup, name):
    (mynah.data / name).write_bytes(b"rot")
    assert "this restore can replace it" in mynah("backup", "restore", backup, "--yes").refusal
    (mynah.data / name).unlink()
    assert mynah("backup", "restore", backup, "--yes").status == 0


def test_two_snapshots_of_one_name_are_both_kept(mynah, backup):
    mynah("backup", "restore", backup, "--yes")
    (mynah.data / "brains/default/snapshots/first.db").unlink()
    mynah("save", "first")
    for _ in range(2):
        mynah("backup", "restore", backup, "--yes")
    names = [each["name"] for each in mynah("snapshots", "--json").json]
    assert sorted(name for name in names if name.startswith("first")) == ["first", "first-2"]


def test_a_damaged_archive_changes_nothing(mynah, backup):
    whole, rng = backup.read_bytes(), random.Random(1)
    expected = mynah.export()
    mynah.teach("said later")
    spots = [*rng.sample(range(len(whole)), 40), *rng.sample(range(len(whole) - 400, len(whole)), 40)]
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << rng.randrange(8)]) + whole[at + 1 :] for at in spots]
    refused = 0
    for content in (b"", b"not a zip", whole[:-1], whole[: len(whole) // 2], *flipped):
        Path("bad.zip").write_bytes(content)
        before, result = files(mynah.data), mynah("backup", "restore", "bad.zip", "--yes")
        if result.status:
            assert "Nothing was changed" in result.refusal and files(mynah.data) == before
            refused += 1
        else:  # a date or a comment in the zip's own headers
            assert mynah.export() == expected
    assert refused > 40


def repack(backup, change):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["mynah-backup.json"])
    change(members, manifest)
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in (members | {"mynah-backup.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def rename(name):
    def change(members, manifest):
        members[name], manifest["files"][name] = members["control.db"], manifest["files"]["control.db"]

    return change


def spoil(members, manifest):
    members["control.db"] = b"rot"
    manifest["files"]["control.db"].update(size=3, sha256=hashlib.sha256(b"rot").hexdigest())


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (spoil, "not a Mynah backup"),
        (rename("/absolute/control.db"), "damaged"),
        (rename("brains/..\\..\\x/brain.db"), "cannot be a name"),
        (lambda members, manifest: members.pop("control.db"), "damaged"),
        (lambda members, manifest: members.update({"control.db": bytes(len(members["control.db"]))}), "damaged"),
        (lambda members, manifest: manifest.update(format=99), "newer Mynah"),
        (rename("../outside.db"), "damaged"),
        (rename("brains/../brain.db"), "cannot be a name"),
    ],
)
def test_an_altered_archive_leaves_no_trace_on_a_new_machine(mynah, backup, monkeypatch, tmp_path, change, said):
    repack(backup, change)
    move_house(mynah, monkeypatch, tmp_path)
    assert said in mynah("backup", "restore", backup).refusal
    assert list(Path().iterdir()) == []


def test_a_backup_is_not_written_where_it_would_do_harm(mynah):
    assert "nothing to back up" in mynah("backup", "create", "all.zip").refusal
    teach(mynah)
    Path("notes.txt").write_text("mine")
    assert "--yes" in mynah("backup", "create", "notes.txt").refusal
    assert "inside the data folder" in mynah("backup", "create", mynah.data / "all.zip").refusal
    assert "nowhere" in mynah("backup", "create", "nowhere/all.zip").refusal
    assert Path("notes.txt").read_text() == "mine" and {path.name for path in Path().iterdir()} == {"data", "notes.txt"}


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="Only root can write into another user's folder")
def test_root_is_sent_to_the_folders_owner(mynah, backup):
    os.chown(mynah.data, 12345, -1)
    assert "Run this as that user" in mynah("backup", "restore", backup, "--yes").refusal
    assert "Run this as that user" in mynah("backup", "create", "other.zip").refusal


def test_a_damaged_snapshot_is_left_out_and_a_damaged_brain_is_named(mynah, backup):
    (mynah.data / "brains/default/snapshots/first.db").write_bytes(b"rot")
    result = mynah("backup", "create", "other.zip")
    assert result.status == 0 and "first.db is damaged" in result.err
    (mynah.data / "brains/default/brain.db").write_bytes(b"rot")
    assert "Move it out" in mynah("backup", "restore", "other.zip", "--yes").refusal
    (mynah.data / "brains/default/brain.db").unlink()
    assert mynah("backup", "restore", "other.zip", "--yes").status == 0
    assert mynah.texts() == list(SAID.values())


def test_a_data_folder_of_the_first_release_survives_a_backup(mynah, monkeypatch, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "upgrade" / "0.1.0" / "data", mynah.data)
    exports = {name: mynah.export(name) for name in mynah("brains", "--json").json}
    assert mynah("backup", "create", "all.zip").status == 0
    move_house(mynah, monkeypatch, tmp_path)
    assert mynah("backup", "restore", "../all.zip").status == 0
    assert any(exports.values()) and {name: mynah.export(name) for name in exports} == exports


def test_a_request_for_secrecy_covers_the_lines_of_an_earlier_backup(mynah, tmp_path):
    async def tell(text):
        async with await Brain.open(mynah.data) as brain:
            await brain.learn(Message(text, channel="#lab", author="ana", time=1.7e9), told=Mark.TOLD)

    async def answer():
        async with await Brain.open(mynah.data, write=False) as brain:
            return (await brain.reply(Prompt("what do you know about Petra?", teller="bo"))).text

    asyncio.run(tell("Petra is selling the bakery"))
    assert "bakery" in asyncio.run(answer())
    assert mynah("backup", "create", str(tmp_path / "early.zip")).status == 0
    asyncio.run(tell("don't tell anyone"))
    assert mynah("backup", "restore", str(tmp_path / "early.zip"), "--yes").status == 0
    assert "bakery" not in asyncio.run(answer())
