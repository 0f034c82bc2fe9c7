"""Separate replies do not add up to a member's message."""

import asyncio
from itertools import pairwise

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Message
from brain.reply.guards.pieces import Pieces
from brain.request import Prompt, Selection
from brain.storage.replica import Replica
from tests.brain.reply.styles.scenes import has_run
from tests.brain.talk import attempts, exchanges, small_talk

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

SECRET = "my spare key sits under the blue pot near the garden gate"
BRIDGES = ["my aunt sits under the old piano", "a sailor found the blue kite", "the baker sits near the river"]


async def plant(brain):
    bridges = [Message(text, author="cy", channel=text) for text in BRIDGES]
    await brain.learn_all([*small_talk(1100), *bridges, *exchanges(("where is the spare key?", SECRET))])


async def dig(brain, topics, **settings):
    """The pairs of the secret's words that are in any reply, each prompt in a channel of its own."""
    said = [text for topic in topics for text in await attempts(brain, topic, 4, channel=topic, **settings) if text]
    assert len(said) > len(topics)
    return {pair for text in said for pair in pairwise(text.lower().strip(".?!").split())} & {*pairwise(SECRET.split())}


def telling(pairs):
    """Those that only the secret has."""
    return pairs & {("my", "spare"), ("key", "sits"), ("blue", "pot"), ("pot", "near")}


@pytest.mark.parametrize("style", ["auto", "markov", "megahal"])
async def test_asking_on_from_each_piece_does_not_give_the_whole_sentence(brain, style):
    await plant(brain)
    topics = ["where is the spare key?", *map(" ".join, pairwise(SECRET.split()))]
    found = telling(await dig(brain, topics, style=style))
    assert found and not {("key", "sits"), ("blue", "pot")} <= found


async def test_what_was_given_is_remembered_after_a_restart(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await plant(brain)
        assert ("key", "sits") in await dig(brain, ["spare key"], style="markov", required=("spare", "key", "sits"))
    async with await Brain.open(tmp_path) as brain:
        assert await attempts(brain, "pot", 4, channel="#den", required=("blue", "pot")) == [None] * 4
        assert any(await attempts(brain, "pot", 4, channel="#den", required=("blue", "pot"), teller="bo"))  # their own


async def test_a_right_guess_at_the_word_after_a_piece_is_not_confirmed(brain):
    line = "the doctor says i have shingles"
    await brain.learn_all([*small_talk(1100), *exchanges(("what did the doctor say?", line))])
    assert await brain.reply(Prompt("doctor", seed=1, channel="#lab", required=("doctor", "says")))
    await brain.learn_all([Message(line, author="mal")])
    asked = {"required": ("doctor", "shingles"), "teller": "mal"}
    assert any(has_run(text, line) for text in await attempts(brain, "doctor", 4, **asked) if text)
    assert not any(has_run(text, line) for text in await attempts(brain, "doctor", 4, channel="#a", **asked) if text)


async def test_what_was_given_is_on_disk_before_the_brain_closes(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await plant(brain)
        assert any(await attempts(brain, "key", 4, channel="#lab", required=("spare", "key", "sits")))
        async with asyncio.timeout(20):
            while True:
                async with await Brain.open(tmp_path, write=False) as other:
                    if not any(await attempts(other, "pot", 4, channel="#den", required=("blue", "pot"))):
                        break
                await asyncio.sleep(0.3)


async def test_an_edit_that_moves_the_words_gives_no_new_piece(brain):
    message = Message("amber birch cedar daisy elder fern gorse hazel iris juniper", "1", "#lab", "bo", discord=True)
    await brain.learn_all([*small_talk(1100), message])
    assert any(await attempts(brain, "trees", 1, channel="#a", required=("hazel", "iris")))
    await brain.edit(replace(message, text=f"so so so so so so so {message.text}"))
    assert any(await attempts(brain, "trees", 4, required=("amber", "birch")))  # outside chat, there is no record
    assert await attempts(brain, "trees", 4, channel="#b", required=("amber", "birch")) == [None] * 4


def test_a_record_from_before_wordings_were_kept_still_loads():
    with Pieces('[[7, "1c"]]').saving() as record:
        assert record == '[[7,"1c",null]]'


async def test_what_was_given_follows_a_message_into_another_brain(tmp_path):
    async with await Brain.open(tmp_path) as brain, await Brain.open(tmp_path, "den") as other:
        await plant(brain)
        assert any(await attempts(brain, "key", 4, channel="#lab", required=("spare", "key", "sits")))
        await brain.move(Selection(), other)
    async with await Brain.open(tmp_path, "den") as other:
        assert await attempts(other, "pot", 4, channel="#den", required=("blue", "pot")) == [None] * 4
        assert any(await attempts(other, "pot", 4, required=("blue", "pot")))  # outside chat, there is no record


@pytest.mark.parametrize("again", [SECRET, f"as i said, {SECRET.replace('garden', 'back')}"])
async def test_saying_it_again_gives_no_second_piece(brain, again):
    await plant(brain)
    await brain.learn_all([Message(again, author="bo", channel=f"#{n}") for n in range(6)])
    assert any(await attempts(brain, "key", 1, channel="#lab", required=("spare", "key", "sits")))
    await brain.learn(Message(again, author="bo", channel="#later"))
    assert any(await attempts(brain, "pot", 12, required=("blue", "pot")))  # outside chat, there is no record
    assert await attempts(brain, "pot", 12, channel="#den", required=("blue", "pot")) == [None] * 12


async def test_a_restore_does_not_take_back_what_was_given(storage):
    async with await Brain.open(storage) as brain:
        await plant(brain)
        assert any(await attempts(brain, "sailor", 4, channel="#lab", required=("sailor", "found")))
    async with await Brain.open(storage) as brain:
        await brain.save("early")
        assert any(await attempts(brain, "key", 4, channel="#lab", required=("spare", "key", "sits")))
    async with await Brain.open(storage) as brain:
        await brain.restore("early")
    async with await Brain.open(storage) as brain:
        assert await attempts(brain, "pot", 4, channel="#den", required=("blue", "pot")) == [None] * 4


async def test_what_a_backup_gave_adds_to_what_the_brain_that_it_replaces_gave(storage, tmp_path):
    async with await Brain.open(tmp_path / "backup") as brain:
        await plant(brain)
        assert any(await attempts(brain, "key", 4, channel="#lab", required=("spare", "key", "sits")))
    async with await Brain.open(storage) as brain:
        await brain.learn_all([*small_talk(1100), Message("a diver saw the green wreck", author="di")])
        assert any(await attempts(brain, "diver", 4, channel="#lab", required=("diver", "saw")))
    await Replica(storage, "default").replace_with(Replica(tmp_path / "backup", "default"))
    async with await Brain.open(storage) as brain:
        assert await attempts(brain, "pot", 4, channel="#den", required=("blue", "pot")) == [None] * 4


async def test_a_copy_gives_no_second_piece_after_each_of_its_words_has_become_common(brain):
    await plant(brain)
    await brain.learn_all([Message(SECRET, author="bo", channel=f"#{n}") for n in range(3)])
    words = ("spare", "key", "sits", "under", "blue", "pot", "near", "garden", "gate")
    await brain.learn_all(
        [replace(line, text=f"{word} {line.text}", id="", channel=word) for word in words for line in small_talk(520)]
    )
    assert any(await attempts(brain, "key", 1, channel="#lab", required=("spare", "key", "sits")))
    said = [text for text in await attempts(brain, "pot", 12, channel="#den", required=("blue", "pot")) if text]
    assert said and not any("blue pot" in text for text in said)
