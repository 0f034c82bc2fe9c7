import asyncio

import pytest
from msgspec.structs import replace

from brain import jsonl
from brain.brain import Brain
from brain.message import MAX_TEXT, Kind, Message, MynahError
from brain.request import Prompt, Selection
from tests.brain.talk import START, chat, counts, exported, replies, small_talk, stored, texts


def links(messages):
    by_id = {message.id: message.text for message in messages}
    return {message.text: by_id.get(message.answers) for message in messages}


async def test_skips_bots_commands_and_secrets_and_says_why(brain):
    messages = [
        *chat("!roll 2d6", "mail ana@example.org", "x" * (MAX_TEXT + 1), " ", "fine"),
        Message("hi", from_bot=True),
    ]
    tally = await brain.learn_all(messages)
    assert await texts(brain) == ["fine"]
    assert tally.skipped == {"command": 1, "secret": 1, "too long": 1, "empty": 1, "bot": 1}


async def test_a_name_that_cannot_be_stored_does_not_hold_up_the_messages_around_it(brain):
    for message in (Message("before"), Message("odd", author="\udce9"), Message("after")):
        await brain.learn(message)
    assert (await texts(brain), brain.trouble) == (["before", "after"], None)


async def test_addressing_and_colours_are_not_learned(brain):
    await brain.learn_all(
        chat("hello there", "ana, try rebooting", "Cy: \x034red\x03 wire", "well, maybe", "note: hot")
    )
    assert await texts(brain) == ["hello there", "try rebooting", "red wire", "well, maybe", "note: hot"]


async def test_links_follow_replies_and_addressing_and_stay_in_their_channel(brain):
    lines = [
        Message("best editor?", "1", "#a", "Ana", START),
        Message("lunch plans?", "2", "#a", "Bo", START + 5),
        Message("other room", "3", "#b", "Eve", START + 6),
        Message("Ana: vim", "4", "#a", "Cy", START + 10),
        Message("noodles", "5", "#a", "Di", START + 15, answers="2"),
        Message("good morning", "6", "#a", "Bo", START + 90_000),
    ]
    for line in lines:
        await brain.learn(line)
    found = links(await stored(brain))
    assert (found["vim"], found["noodles"]) == ("best editor?", "lunch plans?")
    assert found["other room"] is found["good morning"] is None
    assert (await brain.associations("editor"))[0].word == "vim"


async def test_the_bots_line_is_kept_only_once_someone_answers_it(brain):
    await brain.learn_all(small_talk(50))
    for number, channel in enumerate(("#answered", "#ignored")):
        reply = await brain.reply("the piano")
        await brain.said(reply, Message(reply.text, f"b{number}", channel, "mynah", START, answers=None))
    await brain.learn(Message("how splendid", "h", "#answered", "ana", START + 5, to="mynah"))
    (own,) = [message for message in await stored(brain) if message.kind is Kind.BOT]
    assert links(await stored(brain))["how splendid"] == own.text

    await brain.forget(Selection(keys=own.sources[:1]))
    assert not [message for message in await stored(brain) if message.kind is Kind.BOT]


async def test_a_flood_counts_once_and_never_dominates(brain):
    await brain.learn_all(small_talk(300))
    flood = [Message("claim free gems today", str(n), "#lab", f"u{n % 40}", START + 4000 + n) for n in range(800)]
    assert (await brain.learn_all(flood)).learned == 1
    assert (await brain.learn_all(flood)).learned == 0
    assert not any("gems" in text for text in await replies(brain, "what did the baker paint?"))


async def test_files_whose_ids_collide_are_learned_whole_and_a_grown_file_adds_its_new_lines(brain):
    first, second = ([replace(m, id=str(n)) for n, m in enumerate(small_talk(30, seed))] for seed in (1, 2))
    assert (await brain.learn_all(first[:20])).learned == 20
    assert (await brain.learn_all(second)).learned == 30
    assert (await brain.learn_all(first)).learned == 10
    ids = [message.id for message in await stored(brain)]
    assert len(set(ids)) == 60
    assert ids[:20] == [str(n) for n in range(20)]


async def test_a_line_repeated_in_a_file_is_learned_each_time_but_only_once_for_the_file(brain):
    lines = [Message(text) for text in ("yes", "is it?", "yes")]
    assert [(await brain.learn_all(lines)).learned for _ in range(2)] == [3, 0]


async def test_an_export_gives_the_same_brain_and_adds_nothing_to_its_own(brain, tmp_path):
    await brain.learn_all(
        [*small_talk(40), *chat("bo: cy: note: two names", "see https://example.org ok", channel="#b")]
    )
    async with await Brain.open(tmp_path, "copy") as copy:
        await copy.learn_all(await exported(brain))
        assert await stored(copy) == await stored(brain)
        assert copy.size == 42
        assert counts(copy.index) == counts(brain.index)
    assert (await brain.learn_all(await exported(brain))).learned == 0


async def test_a_file_that_fails_halfway_leaves_the_brain_as_it_was(brain):
    def broken():
        yield from small_talk(2500, channel="#new")
        raise MynahError("line 2501 is malformed")

    await brain.learn_all(chat("already here"))
    with pytest.raises(MynahError, match="malformed"):
        await brain.learn_all(broken())
    assert await texts(brain) == ["already here"]
    assert (await brain.learn_all(small_talk(2500, channel="#new"))).learned > 2400


async def test_a_dry_run_stores_nothing(brain):
    tally = await brain.learn_all(chat("ana: one", "two"), dry_run=True)
    assert (tally.learned, tally.examples, await texts(brain)) == (2, ["one", "two"], [])


async def test_many_tasks_at_once_add_up(brain):
    async def talk(number):
        for message in small_talk(11, number, channel=f"#{number}"):
            await brain.learn(message)
            assert await brain.reply(Prompt(message.text, channel=message.channel))
        await brain.save(f"after-{number}")
        return await brain.forget(Selection(channel=f"#{number}", speaker="ana"))

    assert await asyncio.gather(*map(talk, range(6))) == [6] * 6
    assert (await brain.stats()).messages == brain.size == 6 * 5


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{", "truncated"), ("[]", "object"), ('{"id": 1}', "text"), ('{"text": "a", "time": "noon"}', "time")],
)
def test_a_bad_json_line_names_its_fault(line, cause):
    with pytest.raises(ValueError, match=cause):
        jsonl.load(line)


async def test_a_flushed_message_is_stored_and_counts_in_the_next_reply(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        for text in ("the quokka naps", "the wombat digs"):
            await brain.learn(Message(text, author="ana"))
            await brain.flush()
        async with await Brain.open(tmp_path, write=False) as reader:
            assert reader.size == brain.size == 2
        assert "wombat" in (await brain.reply(Prompt("wombat?", required=("wombat",), seed=1))).text
        assert brain.size == brain.index.size == 2


async def test_a_message_that_is_forgotten_before_it_is_indexed_no_longer_counts(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn(Message("the quokka naps", author="ana"))
        await brain.learn(Message("the wombat digs", author="bo"))
        await brain.flush()
        assert await brain.forget(Selection(author="bo"), scrub=False) == brain.size == 1
