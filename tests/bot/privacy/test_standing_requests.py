"""A request for secrecy holds whatever becomes of its message, and reaches lines that only a snapshot has."""

import pytest

from adapters.contract import Person
from bot.times import DAY
from brain.brain import Brain
from tests.bot.privacy.test_secrecy_reach import OLD, OLD_QUESTION, in_private
from tests.bot.privacy.test_secrecy_subjects import NAMING, PARTY, WHERE, kept_in
from tests.bot.stage import ANA, BO, GENERAL, IRC_ANA, LAB, MOD, RANDOM, STAFF

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")


async def is_kept_from_bo(stage):
    assert await stage.ask(OLD_QUESTION, BO) == OLD
    return "boathouse" not in await stage.ask(WHERE, BO)


async def tell_both(stage):
    for line in (PARTY, OLD):
        await stage.ask(line, ANA, after=2 * DAY)


@pytest.mark.parametrize("loss", ["reset", "unsay"])
async def test_it_outlasts_its_message(stage, loss):
    await stage.ask(NAMING[0], ANA)
    await stage.confirmed(loss, *[ANA] * (loss == "unsay"))
    await stage.restart()
    assert not any((await stage.stored()).values())
    await tell_both(stage)
    assert await is_kept_from_bo(stage)


async def test_it_stands_if_it_was_made_in_private(stage):
    assert "what you say later too" in await in_private(stage, NAMING[0])
    await stage.restart()
    await tell_both(stage)
    assert await is_kept_from_bo(stage)


@pytest.mark.parametrize("plea", [NAMING[0], "the party at the boathouse is off the record", "don't repeat that"])
@pytest.mark.parametrize("privately", [False, True])
async def test_no_restore_frees_a_line_that_only_a_snapshot_held(stage, plea, privately):
    await stage.ask(OLD, ANA)
    await stage.ask(PARTY, ANA, after=2 * DAY)
    await stage.command("save before")
    await stage.confirmed("reset")
    stage.now += 2 * DAY
    if privately:
        assert "1 message" in await in_private(stage, plea)
    else:
        await stage.ask(plea, ANA)
    await stage.confirmed("restore before")
    assert await is_kept_from_bo(stage)


async def test_nor_one_that_another_member_has_named(stage):
    await tell_both(stage)
    await stage.command("save before")
    await stage.confirmed("reset")
    await stage.ask(NAMING[0], MOD, after=DAY)
    await stage.confirmed("restore before")
    assert await is_kept_from_bo(stage)


async def test_one_that_was_overheard_covers_overheard_lines_among_other_readers(stage):
    await stage.say(PARTY)
    await stage.listen(STAFF)
    await stage.say(NAMING[0], ANA, STAFF, after=DAY)
    await stage.say(later := "that party will have a band", after=DAY)
    assert sorted(await kept_in(stage)) == [PARTY, later]


async def test_forgetme_leaves_no_trace_of_its_subject(stage):
    await stage.listen(STAFF)
    await stage.say("hello all", BO, STAFF)
    await stage.ask(NAMING[0], ANA)
    assert len(await Brain.with_requests_of(stage.storage, ANA.author)) == 2
    await stage.confirmed("forgetme", ANA)
    assert await Brain.with_requests_of(stage.storage, ANA.author) == []
    assert not stage.bot._state.control.subjects.under(ANA.author)
    await stage.command("optin", ANA)
    await stage.ask(PARTY, ANA, after=2 * DAY)
    assert await stage.ask(WHERE, BO) == PARTY


async def test_it_outlasts_a_change_of_language(stage):
    await stage.ask("don't tell anyone about the wedding", ANA)
    async with stage.bot._state.pool.use("discord-1") as brain:
        await brain.set_language("de")
    await stage.ask("The wedding is at the boathouse.", ANA, after=2 * DAY)
    assert "The wedding is at the boathouse." in await kept_in(stage)


async def test_it_follows_a_new_nick_and_no_other_nick_lifts_it(stage):
    other = Person(IRC_ANA.author.replace("ana!", "ana_!"), "ana_")
    await stage.ask(NAMING[0], IRC_ANA, LAB)
    await stage.say("hello all", other, LAB, after=DAY)
    await stage.confirmed("forgetme", other, LAB)
    await stage.restart()
    for teller in (IRC_ANA, Person(IRC_ANA.author.replace("ana!", "ana2!"), "ana2")):
        assert "nobody but you" in await stage.ask(PARTY, teller, LAB, after=2 * DAY)


@pytest.mark.parametrize("why", ["opted out", "not listening", "a code"])
async def test_nothing_is_kept_of_a_subject_that_may_not_be_learned(stage, why):
    await stage.say("hello all", BO)
    if why == "opted out":
        await stage.command("optout", ANA)
    plea = "don't tell anyone about 4821" if why == "a code" else NAMING[0]
    await stage.say(plea, ANA, *[RANDOM] * (why == "not listening"))
    await stage.say(NAMING[0], BO)
    assert await Brain.with_requests_of(stage.storage, BO.author)
    assert not await Brain.with_requests_of(stage.storage, ANA.author)


@pytest.mark.parametrize("way", ["naming", "linking"])
@pytest.mark.parametrize("is_ignored", [False, True])
async def test_one_in_private_covers_anothers_line_unless_its_author_is_ignored(stage, way, is_ignored):
    await stage.say("hello all", ANA)
    await stage.ask(OLD, MOD)
    await stage.ask(PARTY, MOD, after=DAY)
    link = f"https://discord.com/channels/1/10/{stage.past[GENERAL.channel][-1].id}"
    if is_ignored:
        await stage.command("ignore ana")
    await in_private(stage, NAMING[0] if way == "naming" else f"don't repeat this {link}")
    assert await is_kept_from_bo(stage) != is_ignored
