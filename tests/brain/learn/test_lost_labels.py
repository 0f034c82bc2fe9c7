"""A label such as `password` guards the lines around it, whatever becomes of its own line."""

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Message
from brain.reply.guards.codes import are_private
from brain.request import Selection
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
