"""A request for secrecy holds whatever becomes of its message, and reaches lines that only a snapshot has."""

import pytest

from bot.times import DAY
from brain.brain import Brain
from tests.bot.privacy.test_secrecy_reach import OLD, OLD_QUESTION, in_private
from tests.bot.privacy.test_secrecy_subjects import NAMING, PARTY, WHERE, kept_in
from tests.bot.stage import ANA, BO, STAFF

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
    await stage.say("hello all", ANA)
    assert "what you say later too" in await in_private(stage, NAMING[0])
    await stage.restart()
    await tell_both(stage)
    assert await is_kept_from_bo(stage)


async def test_a_stranger_is_promised_only_the_next_hour(stage):
    assert "within an hour" in await in_private(stage, NAMING[0])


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
    await stage.command("optin", ANA)
    await stage.ask(PARTY, ANA, after=2 * DAY)
    assert await stage.ask(WHERE, BO) == PARTY
