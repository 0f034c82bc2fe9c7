import asyncio

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Message
from brain.request import Selection
from tests.brain.talk import START, chat, exported, replies, small_talk, stored, texts, traces

SECRET = Message("the velvet Quokkalith arrives", "900", "#den", "cy", START + 9e5, name="Cyrus", discord=True)


@pytest.mark.parametrize(
    "selection",
    [
        Selection(id="900"),
        Selection(discord_ids=("900",)),
        Selection(author="cy"),
        Selection(speaker="CYRUS"),
        Selection(text="VELVET quokkalith"),
        Selection(channel="#DEN"),
        Selection(since=START + 8e5),
    ],
)
async def test_a_forgotten_word_leaves_every_byte_of_the_folder(brain, tmp_path, selection):
    talk = small_talk(2500)
    await brain.learn_all([*talk[:1000], SECRET, *talk[1000:]])
    await brain.save("before")
    assert len(traces(tmp_path, "quokkalith")) >= 3  # the database, the cache and the snapshot
    assert any("okkal" in text for text in await replies(brain, "velvet quokkalith", 3))
    assert await brain.count(selection) == await brain.forget(selection) == 1
    assert traces(tmp_path, "quokkalith") == []
    assert not any("okkal" in text for text in await replies(brain, "velvet quokkalith", 3))


async def test_text_matches_whole_words_in_any_case_and_filters_combine(brain):
    await brain.learn_all(chat("a cat", "CAT's bowl", "category", "Straße frei", "100% _sure", "黑猫来了"))
    wanted = {"cat": 2, "STRASSE": 1, "%": 1, "_": 0, "猫": 1, "cat bowl": 0}
    assert {text: await brain.count(Selection(text=text)) for text in wanted} == wanted
    assert await brain.count(Selection(text="cat", speaker="bo")) == 1


async def test_neither_a_restore_nor_an_import_brings_it_back(brain):
    await brain.learn_all([SECRET, *chat("harmless")])
    export = await exported(brain)
    undo = await brain.reset()
    assert await brain.forget(Selection(author="cy")) == 1  # held by the snapshot alone
    await brain.restore(undo.name)
    for again in ([SECRET], export):
        assert (await brain.learn_all(again)).skipped["erased"] == 1
    assert await texts(brain) == ["harmless"]


async def test_a_link_to_a_forgotten_question_is_dropped(brain):
    await brain.learn_all(chat("first line", "any blick?", "zorp"))
    await brain.forget(Selection(text="blick"))
    assert [message.answers for message in await stored(brain)] == [None, None]


async def test_a_routine_delete_is_silent_at_once_and_scrubbed_after_a_restart(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all([SECRET, *small_talk(2500)])
        await brain.save()
        assert any("okkal" in text for text in await replies(brain, "quokkalith", 3, style="megahal"))
        await brain.forget(Selection(discord_ids=("900",)), scrub=False)
        assert not any("okkal" in text for text in await replies(brain, "quokkalith", 3, style="megahal"))
    assert await Brain.unscrubbed(tmp_path) == ["default"]
    async with await Brain.open(tmp_path) as brain:
        await brain.scrub()
    assert (traces(tmp_path, "quokkalith"), await Brain.unscrubbed(tmp_path)) == ([], [])


async def test_an_edit_replaces_the_text_everywhere_and_keeps_its_answers(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn(SECRET)
        await brain.learn(Message("how exciting", "901", "#den", "di", START + 9e5, answers="900", discord=True))
        await brain.save("old")
        assert traces(tmp_path, "quokkalith")
        await brain.edit(replace(SECRET, text="the plush wombatoid arrives"))
        await brain.save("new")
        await brain.scrub()
        assert traces(tmp_path, "quokkalith") == []
        await brain.restore("new")
        assert {each.word for each in await brain.associations("wombatoid")} == {"how", "exciting"}
    async with await Brain.open(tmp_path) as brain:
        await brain.forget(Selection(discord_ids=("900",)))
    assert traces(tmp_path, "wombatoid") == []


@pytest.mark.parametrize("new", ["the plush wombatoid arrives", "my password is otter42", ""])
@pytest.mark.parametrize("lose_it", [Brain.reset, lambda brain: brain.prune(keep=1)])
async def test_an_edit_reaches_a_message_that_only_a_snapshot_holds(brain, tmp_path, lose_it, new):
    await brain.learn_all([SECRET, *chat("harmless", start=START + 1e6)])
    await brain.save("old")
    await lose_it(brain)
    edited = replace(SECRET, text=new)
    assert await brain.changed([SECRET]) == []
    assert await brain.changed([edited]) == [edited]
    await brain.edit(edited)
    assert await brain.changed([edited]) == []
    assert set(await texts(brain)) <= {"harmless"}
    await brain.restore("old")
    assert await texts(brain) == ["harmless"]
    await brain.scrub()
    assert traces(tmp_path, "quokkalith") == []


async def test_forgetting_a_word_that_was_edited_out_spares_the_new_text(brain, tmp_path):
    await brain.learn(SECRET)
    await brain.save()
    await brain.edit(replace(SECRET, text="the plush wombatoid arrives"))
    assert await brain.forget(Selection(text="quokkalith")) == 0
    assert (await texts(brain), traces(tmp_path, "quokkalith")) == (["the plush wombatoid arrives"], [])


async def test_an_edit_made_while_a_message_was_in_another_brain_holds_when_it_is_back(brain, tmp_path):
    await brain.learn(SECRET)
    await brain.save("old")
    async with await Brain.open(tmp_path, "staff") as staff:
        await brain.move(Selection(channel="#den"), staff)
        await staff.edit(replace(SECRET, text="the plush wombatoid arrives"))
        await staff.move(Selection(channel="#den"), brain)
    assert await texts(brain) == ["the plush wombatoid arrives"]
    await brain.restore("old")
    assert await texts(brain) == []


async def test_an_edit_that_adds_a_secret_unlearns_the_message(brain):
    await brain.learn(SECRET)
    assert await texts(brain) == [SECRET.text]
    await brain.edit(replace(SECRET, text="my password is otter42"))
    assert await texts(brain) == []


async def test_a_snapshot_taken_during_a_forget_does_not_escape_it(brain, tmp_path):
    await brain.learn_all([SECRET, *small_talk(500)])
    assert traces(tmp_path, "quokkalith")
    async with await Brain.open(tmp_path, write=False) as reader:
        await asyncio.gather(brain.forget(Selection(author="cy")), *(reader.save(f"s{n}") for n in range(4)))
    assert len(await brain.snapshots()) == 4
    assert traces(tmp_path, "quokkalith") == []


async def test_moved_messages_stay_moved_after_a_restore_and_can_move_back(brain, tmp_path):
    await brain.learn_all([SECRET, *chat("public talk")])
    await brain.save("before")
    async with await Brain.open(tmp_path, "staff") as staff:
        assert await brain.move(Selection(channel="#den"), staff) == 1
        await brain.restore("before")
        assert (await texts(brain), await texts(staff)) == (["public talk"], [SECRET.text])
        await staff.move(Selection(channel="#den"), brain)
        await brain.scrub()
        assert (await texts(brain), await texts(staff)) == (["public talk", SECRET.text], [])


async def test_a_move_leaves_each_text_as_it_was_learned(brain, tmp_path):
    await brain.learn_all(chat("hello", "ana: <cy> said so", "ana: > well"))
    before = await stored(brain)
    async with await Brain.open(tmp_path, "staff") as staff:
        await brain.move(Selection(channel="#lab"), staff)
        assert await stored(staff) == before
        assert staff.size == 3


async def test_a_line_near_a_lost_label_is_guarded_where_it_moves_and_calls_for_no_scrub_there(brain, tmp_path):
    await brain.learn_all(chat("what is the wifi password?", "purple otters"))
    await brain.forget(Selection(text="wifi"))
    async with await Brain.open(tmp_path, "staff") as staff:
        await brain.move(Selection(channel="#lab"), staff)
    async with await Brain.open(tmp_path, "staff") as staff:
        assert staff.index.guarded.near_labels.tolist() == [each.key for each in await stored(staff)] != []
    assert "staff" not in await Brain.unscrubbed(tmp_path)


async def test_a_move_does_not_bring_back_what_was_erased_here(brain, tmp_path):
    async with await Brain.open(tmp_path, "staff") as staff:
        await staff.learn_all([SECRET, replace(SECRET, id="901", text="harmless")])
        await staff.save("old")
        await staff.move(Selection(channel="#den"), brain, for_good=False)
        assert await brain.forget(Selection(text="quokkalith")) == 1
        await staff.restore("old")
        assert await staff.move(Selection(channel="#den"), brain, for_good=False) == 2
    assert await texts(brain) == ["harmless"]


async def test_retention_prunes_the_oldest_and_marks_nothing_as_erased(brain):
    messages = chat("one", "two", "three", "four")
    await brain.learn_all(messages[::-1])
    assert await brain.prune(before=START + 5) == 1
    assert await brain.prune(keep=2) == 1
    assert await texts(brain) == ["four", "three"]
    assert (await brain.learn_all(messages)).learned == 2
