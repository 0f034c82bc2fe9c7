"""What was edited or deleted while the bot was away is found in the end, however old it is."""

import asyncio

import pytest
from msgspec.structs import replace

from bot.privacy import reconcile
from bot.times import DAY, HOUR
from brain.storage.store import Store
from tests.bot.stage import ANA, GENERAL, THREAD


@pytest.fixture
def stage_url(database_url):
    return database_url


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    monkeypatch.setattr(reconcile, "WINDOW_MESSAGES", 5)
    monkeypatch.setattr(reconcile, "_MAX_PAGES", 2)


async def months_of_talk(stage):
    return [await stage.say(f"line {number}", after=8 * DAY) for number in range(14)]


async def reconnect(stage):
    await stage.restart()
    await stage.survey(GENERAL, after_downtime=True)


async def sweep(stage):
    for _ in range(30):
        if not await stage.bot._downtime.sweep():
            return (await stage.stored()).get("discord-1", [])
    pytest.fail("The sweep does not end.")


async def test_old_edits_and_deletions_are_found_in_threads_and_beyond_unheard_talk(stage):
    stage.known_threads = [THREAD]
    await stage.say("in an old thread", room=THREAD)
    first, second = await stage.say("regretted"), await stage.say("teh typo")
    for number in range(450):
        stage.post(f"unheard {number}")
    said = await months_of_talk(stage)
    stage.past["13"].clear()
    stage.past["10"][1] = replace(second, text="the typo", edited=True)
    for gone in (first, *said[::3]):
        stage.past["10"].remove(gone)
    await reconnect(stage)
    assert await sweep(stage) == [*(each.text for each in said if each not in said[::3]), "the typo"]


async def test_it_runs_by_itself(stage, monkeypatch):
    monkeypatch.setattr(reconcile, "_SWEEP_SECONDS", 0.01)
    said = await months_of_talk(stage)
    del stage.past["10"][0]
    await reconnect(stage)
    async with asyncio.timeout(20):
        while stage.bot._state.control.sweeps.scopes:
            await asyncio.sleep(0.01)
    assert await sweep(stage) == [each.text for each in said[1:]]


async def test_restarts_neither_keep_it_from_the_oldest_nor_hide_what_it_had_passed(stage):
    said = await months_of_talk(stage)
    del stage.past["10"][0]
    for step in range(4):
        await reconnect(stage)
        await stage.bot._downtime.sweep()
        if step == 0:
            stage.past["10"].remove(said[-3])
    assert "line 0" not in (await stage.stored())["discord-1"]
    await stage.survey(GENERAL, after_downtime=True)
    assert said[-3].text not in await sweep(stage)


async def test_what_only_a_snapshot_holds_is_checked_too(stage):
    said = await months_of_talk(stage)
    await stage.command("save before")
    await stage.confirmed("reset")
    del stage.past["10"][0]
    await reconnect(stage)
    await sweep(stage)
    await stage.confirmed("restore before")
    assert await sweep(stage) == [each.text for each in said[1:]]


async def test_history_that_cannot_be_read_is_tried_again_in_an_hour(stage):
    said = await months_of_talk(stage)
    stage.past["10"] = None
    await reconnect(stage)
    assert [await stage.bot._downtime.sweep() for _ in range(2)] == [True, False]
    stage.past["10"] = said[1:]
    stage.now += HOUR
    assert len(await sweep(stage)) == len(said) - 1


async def test_a_message_that_reads_differently_but_was_never_edited_stays(stage):
    said = await stage.say("ask @olga about it")
    await stage.command("optout", ANA)
    stage.past["10"] = [replace(said, text="ask @olga_b about it")]
    await reconnect(stage)
    assert await sweep(stage) == [said.text]


@pytest.mark.parametrize("away", [False, True])
async def test_other_names_in_an_edited_message_count_only_if_the_edit_was_missed(stage, away):
    said = await stage.say("ask @olga in #shed about https://example.org/boat")
    await months_of_talk(stage)
    await stage.command("optout", ANA)
    renamed = said.text.replace("olga", "olga_b").replace("shed", "work-shop")
    stage.past["10"][0] = replace(said, text=renamed, edited=(stage.now if away else said.time) + 60)
    await reconnect(stage)
    assert [each[:18] for each in await sweep(stage) if "ask" in each] == ([] if away else ["ask @olga in #shed"])


async def test_a_step_reads_only_the_messages_that_it_checks(stage, monkeypatch):
    async def counted(store, selection):
        async for page in messages(store, selection):
            sizes.append(len(page))
            yield page

    await months_of_talk(stage)
    await stage.command("save before")
    await reconnect(stage)
    messages, sizes = Store.messages, []
    monkeypatch.setattr(Store, "messages", counted)
    while await stage.bot._downtime.sweep():
        pass
    assert max(sizes) == reconcile.WINDOW_MESSAGES
