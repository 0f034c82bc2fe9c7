"""A request for secrecy covers its author's lines on the subject that it names, and the bot says what it covers."""

import pytest
from msgspec.structs import replace

from adapters.contract import Edited
from bot.times import DAY
from brain.brain import Brain
from brain.message import Mark
from tests.bot.privacy.test_secrecy_reach import OLD, OLD_QUESTION, in_private
from tests.bot.stage import ANA, BO, GENERAL, MOD, restricted
from tests.discord_world import small_talk

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

PARTY, WHERE = "The party is at the boathouse.", "where is the party?"
NAMING = [
    "don't tell anyone about the party",
    "don't tell anyone about the surprise party for Tom until Friday",
    "please don't tell anyone where the party is",
    "keep the party to yourself",
    "sag niemandem etwas über die Party",
]


async def kept_in(stage):
    await stage.restart()
    async with await Brain.open(stage.storage, "discord-1", write=False) as brain:
        return [each.text async for page in brain.messages() for each in page if each.to == Mark.PERSONAL]


@pytest.mark.parametrize("plea", NAMING)
async def test_it_covers_an_overheard_line_however_old(stage, plea):
    await stage.say(PARTY)
    await stage.say("The boat is red")
    await stage.ask(plea, ANA, after=9 * DAY)
    assert PARTY in await kept_in(stage)
    assert "The boat is red" not in await kept_in(stage)


@pytest.mark.parametrize("plea", NAMING)
async def test_it_covers_what_its_author_says_later(stage, plea):
    promise = await stage.ask(plea, ANA)
    assert "say later" in promise or "noch sagst" in promise
    await stage.restart()
    assert "nobody but you" in await stage.ask(PARTY, ANA, after=9 * DAY)
    await stage.say(overheard := "that party will have a band")
    await stage.ask(OLD, ANA, after=DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert overheard in await kept_in(stage)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


async def test_its_author_can_announce_the_subject_after_all(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(f"tell everyone: {PARTY}", ANA, after=DAY)
    assert await stage.ask(WHERE, BO) == PARTY


async def test_it_does_not_bind_what_others_say_later(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(PARTY, MOD, after=DAY)
    assert await stage.ask(WHERE, BO) == PARTY


@pytest.mark.parametrize(
    ("plea", "is_covered"),
    [(NAMING[2], True), ("don't tell anyone about the party boat", False), ("don't tell the party", False)],
)
async def test_it_covers_what_another_has_told_if_it_names_that(stage, plea, is_covered):
    await stage.ask(PARTY, ANA)
    await stage.ask(plea, MOD, after=DAY)
    assert ("boathouse" not in await stage.ask(WHERE, BO)) == is_covered


async def test_a_told_line_on_the_subject_of_a_covered_one_is_covered(stage):
    await stage.ask("Tom is moving to Lisbon.", ANA)
    await in_private(stage, "don't repeat that")
    await stage.restart()
    await stage.ask("Tom rents a loft in Lisbon.", ANA, after=9 * DAY)
    await stage.ask("Tom plays the cello.", ANA, after=DAY)
    assert "Lisbon" not in await stage.ask("where does Tom rent a loft?", BO)
    assert "cello" in await stage.ask("what does Tom play?", BO)


@pytest.mark.parametrize("plea", ["don't repeat anything I tell you", "off the record from now on"])
async def test_a_request_about_everything_has_no_end(stage, plea):
    await stage.ask(OLD, ANA)
    await stage.ask("The mascot is a heron.", ANA, after=9 * DAY)
    assert "tell me later" in await stage.ask(plea, ANA, after=9 * DAY)
    await stage.restart()
    await stage.ask(PARTY, ANA, after=9 * DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert "Thursday" not in await stage.ask(OLD_QUESTION, BO)


async def test_a_request_that_is_not_stored_promises_nothing_of_later_lines(stage):
    assert "last few messages" in await stage.ask("don't tell anyone about the party, the door code is 4821", ANA)


async def test_a_bare_request_covers_all_that_its_author_has_just_said_there(stage):
    await stage.say(OLD)
    for line in (PARTY, "yeah", "really", "wild right", "anyway"):
        await stage.say(line, after=DAY if line == PARTY else 60)
    await stage.ask("don't repeat that", ANA)
    assert PARTY in await kept_in(stage)
    assert OLD not in await kept_in(stage)


@pytest.mark.parametrize("then", ["nothing", "restart", "move"])
async def test_a_line_that_was_confided_in_private_is_not_blurted_to_its_tellers_room(stage, then):
    await stage.ask(news := "Tom is selling the bakery.", ANA)
    assert await stage.ask("who is Tom?", ANA) == news
    await in_private(stage, "don't repeat that")
    room = restricted(GENERAL) if then == "move" else GENERAL
    await stage.survey(room)
    if then == "restart":
        await stage.restart()
    assert "bakery" not in await stage.ask("who is Tom?", ANA, room)
    assert await stage.ask("what do you know about Tom?", ANA, room) == news


@pytest.mark.parametrize(("plea", "between"), [("don't repeat that", 0), (NAMING[0], 250)])
async def test_a_backfill_carries_a_request_to_older_pages(stage, plea, between):
    stage.post(PARTY, told=Mark.TOLD)
    for line in small_talk(between):
        stage.post(line, MOD, after=DAY)
    stage.post(plea, told=Mark.TOLD)
    for line in small_talk(99):
        stage.post(line, MOD)
    await stage.command("backfill")
    assert PARTY in await kept_in(stage)


async def test_it_covers_a_line_that_is_edited_onto_its_subject(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(OLD, ANA, after=DAY)
    await stage.happen(Edited(GENERAL, replace(stage.past[GENERAL.channel][-1], text=PARTY)))
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert PARTY in await kept_in(stage)
