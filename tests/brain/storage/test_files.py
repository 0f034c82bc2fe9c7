"""A brain's files: refusing the wrong ones, snapshots, and a disk that fills up."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from brain.brain import Brain
from brain.message import MynahError
from brain.storage.folder import BusyError
from brain.storage.sql import Format
from brain.storage.sqlite import connect
from tests.brain.talk import THINGS, chat, replies, small_talk, texts, traces


def cut_short(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 8192 * 4096])


def cut_inside_a_page(path):
    path.write_bytes(path.read_bytes()[:-100])


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def another_programs(path):
    path.unlink()
    run_sql(path, "CREATE TABLE notes (text)")


@pytest.mark.parametrize("write", [True, False])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (cut_short, "damaged"),
        (cut_inside_a_page, "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"not a database!\n" * 256), "damaged"),
        (another_programs, "not a Mynah brain"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer Mynah"),
    ],
)
async def test_an_unreadable_brain_is_refused_and_left_alone(tmp_path, spoil, cause, write):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(small_talk(300))
    path = tmp_path / "brains/default/brain.db"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(MynahError, match=cause):
        await Brain.open(tmp_path, write=write)
    assert path.read_bytes() == before


async def test_a_damaged_brain_is_mended_as_its_error_says(tmp_path):
    data = tmp_path / "data"
    async with await Brain.open(data, language="de") as brain:
        await brain.learn_all(chat("guten Morgen"))
        await brain.save("good")
        await brain.learn_all([*small_talk(2500), *chat("quokkalith", channel="#b")])
    path = data / "brains/default/brain.db"
    cut_short(path)
    with pytest.raises(MynahError, match="Move it out of the data folder, then restore a snapshot"):
        await Brain.open(data)
    path.rename(tmp_path / "damaged.db")
    async with await Brain.open(data) as brain:
        assert traces(data, "quokkalith") == []  # the old cache went with it
        await brain.restore("good")
        assert (await texts(brain), brain.index.language.code) == (["guten Morgen"], "de")


async def test_readers_answer_from_a_brain_whose_cache_is_gone_and_write_nothing(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(small_talk(2500))
        before = await replies(brain, "the piano", 2)
    assert set(" ".join(before).split()) & set(" ".join(THINGS).split()) - {"the", "a"}  # not the starter brain
    shutil.rmtree(cache := tmp_path / "brains/default/cache")
    async with await Brain.open(tmp_path, write=False) as reader:
        assert await replies(reader, "the piano", 2) == before
    assert not cache.exists()


async def test_a_second_writer_is_refused_and_a_reader_is_not(brain, tmp_path):
    await brain.learn_all(chat("hello there"))
    with pytest.raises(BusyError):
        await Brain.open(tmp_path)
    async with await Brain.open(tmp_path, write=False) as reader:
        assert await texts(reader) == ["hello there"]
        with pytest.raises(MynahError, match="reading only"):
            await reader.reset()


async def test_reading_a_new_brain_creates_nothing(tmp_path):
    async with await Brain.open(tmp_path, write=False) as reader:
        assert (await reader.reply("hello")).starter
    assert list(tmp_path.iterdir()) == []


async def test_migrations_run_in_order_and_a_failed_one_changes_nothing(tmp_path):
    first, second = ("CREATE TABLE t (a)", "INSERT INTO t VALUES (1)"), ("ALTER TABLE t ADD b DEFAULT 2",)
    await (await connect(tmp_path / "x.db", Format("file", 7, (first,)))).close()
    with pytest.raises(sqlite3.OperationalError):
        await connect(tmp_path / "x.db", Format("file", 7, (first, ("DELETE FROM t", "nonsense"))))
    async with await connect(tmp_path / "x.db", Format("file", 7, (first, second))) as database:
        assert await database.rows("SELECT * FROM t, pragma_user_version") == [(1, 2, 2)]


@pytest.mark.parametrize("name", ["../up", "a/b", "a\\b", "", ".hidden", "end.", "NUL", "x" * 101, "line\n"])
async def test_names_cannot_leave_the_data_folder(brain, tmp_path, name):
    for attempt in (Brain.open(tmp_path, name), brain.save(name), brain.restore(name)):
        with pytest.raises(MynahError, match="cannot be a name"):
            await attempt


async def test_reset_and_restore_can_be_undone_and_save_overwrites_nothing(brain):
    await brain.learn_all(chat("first"))
    await brain.save("one")
    with pytest.raises(MynahError, match="already"):
        await brain.save("one")
    await brain.learn_all(chat("second"))
    undo_restore = await brain.restore("one")
    undo_reset = await brain.reset()
    assert await texts(brain) == []
    await brain.restore(undo_reset.name)
    assert await texts(brain) == ["first"]
    await brain.restore(undo_restore.name)
    assert await texts(brain) == ["first", "second"]


async def test_only_scheduled_snapshots_rotate(tmp_path):
    async with await Brain.open(tmp_path, clock=iter(range(10**9, 10**9 + 99)).__next__) as brain:
        await brain.save("mine")
        taken = [await brain.save(scheduled=True) for _ in range(5)]
        assert [each.name for each in await brain.snapshots()] == ["mine", *(each.name for each in taken[2:])]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
async def test_files_are_for_their_owner_alone(tmp_path):
    async with await Brain.open(tmp_path / "data") as brain:
        await brain.learn_all(small_talk(2500))
        await brain.save()
        assert {"default", "cache", "snapshots"} <= {path.parent.name for path in tmp_path.rglob("*") if path.is_file()}
        assert [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077] == []


async def test_on_a_full_disk_it_keeps_answering_and_loses_nothing(brain):
    await brain.learn_all(small_talk(50))
    database = brain._store._db  # SQLite's own way of running out of room
    await database.rows("PRAGMA max_page_count = 1")
    for message in small_talk(200, channel="#later"):
        await brain.learn(message)
    assert await brain.reply("the piano")
    assert "disk is full" in brain.trouble
    with pytest.raises(MynahError, match="disk is full"):
        await brain.learn_all(small_talk(200, channel="#file"))

    await database.rows("PRAGMA max_page_count = 100000")
    await brain.flush()
    assert (brain.trouble, len(await texts(brain))) == (None, 250)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
async def test_a_read_only_folder_can_be_read_and_refuses_a_writer(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(chat("hello there"))
    for path in tmp_path.rglob("*"):
        path.chmod(0o555)
    # Root may write anywhere, until it gives up that capability.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def mynah(*arguments):
        command = [*powerless, sys.executable, "-m", "bot.cli", *arguments]
        return subprocess.run(command, env={**os.environ, "MYNAH_DATA": str(tmp_path)}, capture_output=True, text=True)

    assert "hello there" in mynah("export").stdout
    refused = mynah("reset", "--yes")
    assert refused.returncode == 1
    assert "permissions" in refused.stderr


async def test_a_text_that_is_no_longer_utf8_is_reported_as_damage(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn("a velvet wombat")
    (path,) = tmp_path.rglob("brain.db")
    path.write_bytes(path.read_bytes().replace(b"velvet", b"vel\xffet"))
    with pytest.raises(MynahError, match="damaged"):
        await Brain.open(tmp_path)
