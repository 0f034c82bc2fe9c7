import asyncio
from unittest.mock import AsyncMock

import pytest
from msgspec.structs import replace

from adapters.contract import Deleted, Edited, Heard, Joined, Room
from adapters.discord.platform import DISCORD
from brain.brain import Brain
from tests.bot.stage import ANA, BO, ELSEWHERE, GENERAL, MOD, RANDOM, SHARED, STAFF, THREAD, restricted, staged


def deleted(*messages):
    return Deleted(DISCORD, messages[0].server, messages[0].channel, tuple(message.id for message in messages))


async def test_an_edit_then_a_restart_then_a_delete_leaves_neither_version(stage):
    message = await stage.say("meet at the lighthouse")
    await stage.happen(Edited(GENERAL, replace(message, text="meet at the windmill")))
    assert await stage.stored() == {"discord-1": ["meet at the windmill"]}
    await stage.happen(deleted(message))
    assert await stage.stored() == {}
    await stage.bot.upkeep()
    assert stage.on_disk("lighthouse") == stage.on_disk("windmill") == []


async def test_an_edit_and_a_delete_just_behind_their_messages_take_effect(stage):
    first, second = stage.post("frist"), stage.post("oops wrong channel")
    events = [Heard(GENERAL, first, True), Edited(GENERAL, replace(first, text="first")), Heard(GENERAL, second)]
    await asyncio.gather(*map(stage.happen, [*events, deleted(second)]))
    assert await stage.stored() == {"discord-1": ["first"]}


async def test_a_delete_that_overtakes_its_message_still_counts(stage):
    message = stage.post("reported out of order")
    await stage.happen(deleted(message))
    await stage.happen(Heard(GENERAL, message))
    assert await stage.stored() == {}


@pytest.mark.parametrize("command", ["optout", "unlisten"])
async def test_when_the_new_version_may_not_be_learned_a_real_edit_unlearns_and_a_mere_update_does_not(stage, command):
    kept, edited = await stage.say("bo: see   https://example.org now"), await stage.say("the old words")
    await (stage.command(command, ANA) if command == "optout" else stage.command(command))
    await stage.happen(Edited(GENERAL, kept))
    await stage.happen(Edited(GENERAL, replace(edited, text="the new words")))
    assert [text[:3] for text in (await stage.stored())["discord-1"]] == ["see"]


async def test_deleting_a_thread_then_a_channel_unlearns_just_those(stage):
    await stage.listen(RANDOM)
    other_thread = Room(DISCORD, "1", "14", parent="10")
    for room in (GENERAL, RANDOM, THREAD, other_thread):
        await stage.say(f"said in {room.channel}", room=room)
    await stage.happen(Deleted(DISCORD, "1", THREAD.channel))
    assert await stage.stored() == {"discord-1": ["said in 10", "said in 11", "said in 14"]}
    await stage.happen(Deleted(DISCORD, "1", GENERAL.channel))
    assert await stage.stored() == {"discord-1": ["said in 11"]}


async def test_removal_unlearns_a_server_from_shared_and_restricted_brains_and_it_rejoins_silent(tmp_path):
    async with staged(tmp_path, SHARED) as stage:
        await stage.listen(GENERAL, STAFF, ELSEWHERE)
        for room in (GENERAL, STAFF, ELSEWHERE):
            await stage.say(f"said in {room.channel}", room=room)
        await stage.happen(Deleted(DISCORD, "1"))
        assert await stage.ask("back again") is None
        assert await stage.stored() == {"lab": ["said in 20"]}


async def test_a_delete_reaches_the_brain_that_the_configuration_used_to_name(tmp_path):
    async with staged(tmp_path, SHARED) as stage:
        await stage.listen()
        message = await stage.say("said while sharing")
        stage.config = replace(SHARED, discord=replace(SHARED.discord, brain=None))
        await stage.restart()
        assert list((await stage.stored()).values()) == [["said while sharing"]]
        await stage.happen(deleted(message))
        assert await stage.stored() == {}


async def test_a_delete_that_cannot_be_carried_out_now_is_carried_out_later(stage):
    message = await stage.say("deleted during an import")
    await stage.restart()
    assert stage.on_disk("during an import")
    async with await Brain.open(stage.data, "discord-1"):
        await stage.happen(deleted(message))
    await stage.restart()
    await stage.bot.upkeep()
    assert stage.on_disk("during an import") == []


async def test_words_taken_back_while_they_wait_for_a_busy_brain_are_never_learned(stage):
    async with await Brain.open(stage.data, "discord-1"):
        first, second, _ = [await stage.say(text) for text in ("to be edited", "to be deleted", "to be kept")]
        await stage.happen(Edited(GENERAL, replace(first, text="other words")))
        await stage.happen(deleted(second))
    assert await stage.stored() == {"discord-1": ["to be kept"]}


async def test_a_restricted_channel_leaves_no_trace_in_a_public_one(stage):
    await stage.listen(STAFF)
    for _ in range(3):
        question = await stage.say("what about the walrus", BO, STAFF)
        await stage.say("the velvet walrus arrives tonight", room=STAFF, answers=question.id)
    seen = [await stage.ask("what about the walrus"), await stage.tells("assoc walrus", ANA)]
    seen += [await stage.tells("why", MOD), await stage.tells("say walrus", ANA)]
    assert "velvet" not in " ".join(seen)
    assert "No message" in await stage.tells("forget velvet", MOD)
    assert "velvet" in await stage.tells("assoc walrus", ANA, STAFF)


async def test_a_channel_that_turns_private_takes_its_messages_along_until_it_is_public_again(stage):
    await stage.listen(RANDOM)
    for room in (GENERAL, THREAD, RANDOM):
        await stage.say(f"said in {room.channel}", room=room)
    await stage.command("save before")
    await stage.survey(restricted(GENERAL), RANDOM)
    await stage.confirmed("restore before", room=RANDOM)
    assert await stage.stored() == {"discord-1": ["said in 11"], "discord-1-bb": ["said in 10", "said in 13"]}
    await stage.survey(GENERAL, RANDOM)
    assert await stage.stored() == {"discord-1": ["said in 11", "said in 10", "said in 13"]}


async def test_messages_follow_a_channel_from_one_audience_to_the_next_and_a_delete_finds_them(stage):
    message, _ = await stage.say("first said in public", room=THREAD), await stage.say("second said in public")
    await stage.survey(restricted(GENERAL, "bb"))
    await stage.say("heard before any survey", room=restricted(GENERAL, "cc"))
    await stage.survey(GENERAL)
    await stage.happen(deleted(message))
    assert await stage.stored() == {"discord-1": ["second said in public"], "discord-1-cc": ["heard before any survey"]}


async def test_a_brain_that_could_not_give_up_a_private_channel_is_silent_until_it_has(stage):
    await stage.listen(RANDOM)
    await stage.say("the velvet walrus")
    async with await Brain.open(stage.data, "discord-1-bb"):
        await stage.survey(restricted(GENERAL), RANDOM)
        assert await stage.ask("hello", room=RANDOM) is None
        assert "turned private" in await stage.tells("status", ANA, RANDOM)
    await stage.bot.upkeep()
    assert "velvet" not in await stage.ask("walrus", room=RANDOM)


async def test_a_move_that_a_crash_cut_short_is_finished_at_the_next_start(stage):
    await stage.say("the velvet walrus")
    async with await Brain.open(stage.data, "discord-1-bb"):
        await stage.survey(restricted(GENERAL))
    await stage.restart()
    await stage.survey(restricted(GENERAL), after_downtime=True)
    assert await stage.stored() == {"discord-1-bb": ["the velvet walrus"]}


async def test_edits_and_deletions_during_a_long_downtime_are_found(stage):
    await stage.listen(RANDOM)
    _, edited, _, kept = [await stage.say(text) for text in ("oldest", "teh typo", "regretted", "bo: kept as it is")]
    await stage.say("newest")
    await stage.say("in a thread that goes", room=THREAD)
    await stage.say("in a channel that goes", room=RANDOM)
    await stage.restart()
    stage.past["10"] = [replace(edited, text="the typo", edited=True), kept]
    stage.now += 30 * 86400
    for number in range(3500):
        stage.post(f"unheard {number}")
    await stage.survey(GENERAL, after_downtime=True)
    assert await stage.stored() == {"discord-1": ["kept as it is", "the typo"]}


async def test_each_page_of_history_is_fetched_once_after_downtime(stage):
    said = [await stage.say(f"line {number}") for number in range(250)]
    await stage.restart()
    stage.past["10"].remove(said[20])
    stage.on_page = fetched = AsyncMock()
    await stage.survey(GENERAL, after_downtime=True)
    assert (await stage.stored())["discord-1"] == [each.text for each in said if each is not said[20]]
    assert fetched.await_count == 2  # it is called on asking for a next page, and there are three


async def test_history_that_may_not_be_read_is_not_taken_for_deletion(stage):
    await stage.say("still here")
    stage.past["10"] = None
    await stage.survey(GENERAL, after_downtime=True)
    assert await stage.stored() == {"discord-1": ["still here"]}


async def test_connecting_leaves_old_messages_to_the_sweep_and_those_heard_meanwhile_alone(stage):
    await stage.say("long ago")
    stage.past["10"].clear()
    for number in range(150):
        await stage.say(f"lately {number}", after=9 * 86400 if number == 0 else 3)
    stage.on_page = lambda: stage.say("heard meanwhile")
    await stage.survey(GENERAL, after_downtime=True)
    assert len((await stage.stored())["discord-1"]) == 152


async def test_removal_during_downtime_unlearns_but_another_bots_token_does_not(stage):
    await stage.happen(Joined(DISCORD, frozenset({"1"}), account="500"))
    await stage.say("years of talk")
    await stage.restart()
    await stage.happen(Joined(DISCORD, frozenset(), account="600"))
    assert await stage.stored() == {"discord-1": ["years of talk"]}
    await stage.happen(Joined(DISCORD, frozenset(), account="500"))
    assert await stage.stored() == {}
