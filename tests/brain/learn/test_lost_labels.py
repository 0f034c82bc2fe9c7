"""A label such as `password` guards the lines around it, whatever becomes of its own line."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Message, MynahError
from brain.reply.guards.codes import are_private
from brain.request import Selection
from brain.storage.store import Store
from tests.brain.reply.told.test_recollection import fact, tell
from tests.brain.talk import attempts, replies, small_talk


def said(text, author="ana", number="", **fields):
    return Message(text, number, "#lab", author, discord=bool(number), **{"answers": None, **fields})


ASKED = said("whats the netflix password?", "bo", "1")
GIVEN = said("try sunflower", "ana", "2")
HARMLESS = said("we saw a kingfisher", "cy", "3")


async def learn(brain, lines):
    for line in lines:
        await brain.learn(line)
    await brain.flush()


async def is_guarded(brain):
    await brain.learn_all([*(said(f"filler {word}", "di") for word in "abcdef"), HARMLESS])
    stored = [each.text async for page in brain.messages() for each in page]
    assert any("sunflower" in text for text in stored)
    sunflower, kingfisher = are_private(brain.index, ["sunflower", "kingfisher"])
    assert not kingfisher
    return sunflower


LOSSES = {
    "deleted": lambda brain: brain.forget(Selection(discord_ids=("1",))),
    "its author forgotten": lambda brain: brain.forget(Selection(author="bo")),
    "its word forgotten": lambda brain: brain.forget(Selection(text="password")),
    "edited out": lambda brain: brain.edit(replace(ASKED, text="never mind")),
    "edited to be skipped": lambda brain: brain.edit(replace(ASKED, text="!help")),
    "pruned": lambda brain: brain.prune(keep=brain.size - 1),
}


@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
@pytest.mark.parametrize("answered", ["before", "after"])
async def test_a_lost_label_still_guards_its_answer(brain, lose, answered):
    await learn(brain, [ASKED, GIVEN] if answered == "before" else [ASKED])
    await lose(brain)
    await learn(brain, [GIVEN])
    assert await is_guarded(brain)


async def test_erasing_a_line_with_no_label_guards_nothing(brain):
    await learn(brain, [replace(ASKED, text="what should I plant?"), GIVEN])
    await brain.forget(Selection(author="bo"))
    assert not await is_guarded(brain)


UNLEARNED = {
    "a secret": said("the wifi password is sunflower", "bo"),
    "a command": said("!password", "bo"),
    "a bot's": said("Ask an admin for the password", "helper", from_bot=True),
    "refused": said("whats the password?", "bo", skip="opted out"),
    "a spoiler": said("so, ||the password||", "bo"),
}


@pytest.mark.parametrize("label", UNLEARNED.values(), ids=UNLEARNED)
@pytest.mark.parametrize("how", [learn, Brain.learn_all])
@pytest.mark.parametrize("order", [1, -1])
async def test_a_label_that_was_never_learned_guards_the_lines_around_it(brain, label, how, order):
    await how(brain, [label, said("ah", "cy"), GIVEN][::order])
    assert await is_guarded(brain)


@pytest.mark.parametrize("text", ["> whats the password\nsunflower", "wifi: sunflower"])
async def test_a_label_that_is_cut_out_guards_its_own_line(brain, text):
    await learn(brain, [said(text.replace("wifi", "hotspot"))])
    assert await is_guarded(brain)


async def test_a_lost_label_reaches_no_further_than_one_that_is_held(brain):
    await learn(brain, [UNLEARNED["a secret"], *(said(f"line {word}", "cy") for word in "abcde"), GIVEN])
    assert not await is_guarded(brain)


async def test_a_lost_label_reaches_a_late_answer(brain):
    await brain.pass_over(ASKED)
    await learn(brain, [*(said(f"line {word}", "cy") for word in "abcdefgh"), replace(GIVEN, answers="1")])
    assert await is_guarded(brain)


async def test_a_restart_ends_no_reach_and_frees_nothing(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.pass_over(ASKED)
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(small_talk(1100))
        await learn(brain, [GIVEN])
        assert await is_guarded(brain)
    async with await Brain.open(tmp_path, write=False) as brain:
        assert await replies(brain, "bird", 2, required=("kingfisher",))
        assert await attempts(brain, "try", 2, required=("sunflower",)) == [None] * 2
    assert not any(b"netflix" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize("reset", [False, True])
async def test_no_restore_frees_what_an_erased_label_guarded(brain, reset):
    await learn(brain, [ASKED, GIVEN])
    await brain.save("both")
    if reset:
        await brain.reset()
    await brain.forget(Selection(author="bo"))
    await brain.restore("both")
    assert await is_guarded(brain)


async def test_a_guarded_line_stays_so_in_another_brain(brain, tmp_path):
    await learn(brain, [UNLEARNED["a secret"], GIVEN])
    async with await Brain.open(tmp_path, "other") as other:
        await brain.move(Selection(channel="#lab"), other)
        assert await is_guarded(other)


async def test_an_edit_takes_no_line_away_from_its_label(brain):
    await learn(brain, [ASKED, replace(GIVEN, text="try sunflowr"), *small_talk(150)])
    await brain.edit(GIVEN)
    assert await is_guarded(brain)


async def test_talk_in_other_channels_does_not_part_a_line_from_its_label(brain):
    await learn(brain, [ASKED, *(replace(each, channel="#busy") for each in small_talk(40)), GIVEN])
    assert await is_guarded(brain)


async def test_a_told_line_near_an_erased_label_is_not_repeated(brain):
    await learn(brain, [ASKED])
    await tell(brain, "The word is sunflower", "Game night is on Thursday")
    await brain.forget(Selection(author="bo"))
    assert await fact(brain, "what is the word?", "cy") is None
    assert await fact(brain, "when is game night?", "cy") == "Game night is on Thursday"


@pytest.mark.parametrize("label", ["whats the passowrd", "pssword?", "how do I log into netflix", "🔑?", "the wi fi?"])
async def test_a_label_counts_as_people_type_it(brain, label):
    await learn(brain, [said(label, "bo"), GIVEN])
    assert await is_guarded(brain)


async def test_a_label_reaches_across_pages_of_history(brain):
    newer, older = [GIVEN, *small_talk(150)], [ASKED]
    await brain.learn_all(newer)
    await brain.adjoin(older, newer)
    await brain.learn_all(older)
    assert await is_guarded(brain)


async def test_old_labels_that_are_erased_end_no_newer_ones_reach(brain):
    old = [said(f"password {word}?", "old", time=1.0) for word in "abcdefghijkl"]
    await brain.learn_all([*old, *(replace(each, channel="#busy") for each in small_talk(150))])
    await brain.pass_over(ASKED)
    await brain.forget(Selection(author="old"))
    await learn(brain, [GIVEN])
    assert await is_guarded(brain)


async def test_an_old_label_that_is_erased_guards_no_new_line(brain):
    await brain.learn_all([ASKED, *(replace(each, channel="#busy") for each in small_talk(150))])
    await brain.forget(Selection(author="bo"))
    await learn(brain, [GIVEN])
    assert not await is_guarded(brain)


async def test_lesser_labels_push_out_no_credentials(brain):
    await brain.pass_over(ASKED)
    for number in range(20, 40):
        await brain.pass_over(said("exit code 1", "helper", str(number), from_bot=True))
    await learn(brain, [GIVEN])
    assert await is_guarded(brain)


async def test_an_erased_question_about_an_address_guards_a_later_answer(brain):
    await learn(brain, [replace(ASKED, text="which street?")])
    await brain.forget(Selection(author="bo"))
    await learn(brain, [replace(GIVEN, answers="1")])
    assert await is_guarded(brain)


async def test_a_label_that_overtakes_waiting_lines_still_reaches_those_after_it(brain):
    await brain.pass_over(replace(ASKED, time=1000.0))
    await learn(brain, [*(said(f"line {word}", "cy", time=999.0) for word in "abcdefg"), replace(GIVEN, time=1001.0)])
    assert await is_guarded(brain)


async def test_an_answer_that_is_heard_during_its_labels_erasure_is_guarded(brain, monkeypatch):
    await learn(brain, [ASKED])
    fingerprints = Store.fingerprints

    async def meanwhile(store, keys):
        await brain.learn(GIVEN)
        return await fingerprints(store, keys)

    monkeypatch.setattr(Store, "fingerprints", meanwhile)
    await brain.forget(Selection(author="bo"))
    await brain.flush()
    assert await is_guarded(brain)


async def test_an_erasure_on_a_full_disk_still_hides_the_label_and_guards_its_answer(brain, monkeypatch):
    await learn(brain, [ASKED, GIVEN])
    await brain.flush(index=True)

    async def full(*_):
        raise MynahError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "remember", full)
        with pytest.raises(MynahError):
            await brain.forget(Selection(author="bo"))
        assert brain.index.size == 1
    assert await is_guarded(brain)


async def test_a_label_with_a_broken_id_stops_no_writing(brain):
    await learn(brain, [replace(ASKED, id="\ud800", discord=False), GIVEN])
    assert await is_guarded(brain)


async def test_an_erased_label_leaves_neither_channel_nor_id_nor_time(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.pass_over(replace(ASKED, id="424242424242", channel="#clinic", time=1_800_001_234.5))
        await learn(brain, [replace(ASKED, channel="#clinic")])
        await brain.forget(Selection(channel="#clinic"))
    disk = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [each for each in (b"#clinic", b"424242424242", b"1800001234") if each in disk] == []


async def test_a_damaged_snapshot_stops_no_erasure_of_a_label(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await learn(brain, [ASKED, GIVEN])
        await brain.save("both")
        await brain.prune(keep=0)
        with closing(sqlite3.connect(next(tmp_path.rglob("both*")))) as file, file:
            file.execute("UPDATE messages SET kind = 99 WHERE author = 'ana'")
        assert await brain.forget(Selection(author="bo")) == 1
        assert await brain.snapshots() == []


async def test_a_line_that_a_crash_leaves_in_the_spool_stays_guarded(tmp_path):
    async with await Brain.open(tmp_path / "live") as brain, brain._writer.changing():
        await brain.pass_over(ASKED)
        await brain.learn(GIVEN)
        await brain._writer._spool_buffer()
        shutil.copytree(tmp_path / "live", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock"))
    async with await Brain.open(tmp_path / "crashed") as brain:
        assert await is_guarded(brain)


async def test_a_restore_that_is_cancelled_frees_nothing(brain):
    await learn(brain, [UNLEARNED["a secret"], GIVEN])
    with pytest.raises(asyncio.CancelledError):
        async with brain._indexer.rebuilding():
            raise asyncio.CancelledError
    assert await is_guarded(brain)


@pytest.mark.parametrize("answered", ["before", "after"])
async def test_a_lost_labels_reach_is_counted_in_lines_that_are_still_there(brain, answered):
    await learn(brain, [ASKED])
    await brain.learn_all([replace(each, channel="#spam") for each in small_talk(150)])
    await brain.forget(Selection(channel="#spam"))
    await learn(brain, [GIVEN] if answered == "before" else [])
    await brain.forget(Selection(author="bo"))
    await learn(brain, [GIVEN])
    assert await is_guarded(brain)


async def test_no_restore_frees_a_line_that_only_a_snapshot_held_when_its_label_was_erased(brain):
    await learn(brain, [GIVEN, ASKED])
    await brain.save("both")
    await brain.prune(keep=1)
    await brain.forget(Selection(author="bo"))
    await brain.restore("both")
    assert await is_guarded(brain)


@pytest.mark.parametrize(("to", "guarded"), [("bo", True), ("cy", False)])
async def test_a_line_that_is_addressed_to_a_labels_author_answers_it(brain, to, guarded):
    between = [said(f"meanwhile {word}", "di") for word in "abcdefgh"]
    await learn(brain, [replace(ASKED, server="1"), *between, replace(GIVEN, to=to)])
    assert await is_guarded(brain) == guarded
