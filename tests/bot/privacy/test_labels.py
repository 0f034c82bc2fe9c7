"""The whole bot guards the answer to a question about a password, although it never learns the question."""

import pytest

from adapters.contract import Deleted, Person
from bot.privacy import secrecy_requests
from brain.brain import Brain
from brain.keys import message_key
from brain.reply.guards.codes import are_private
from brain.storage.tombstones import NEAR_LABEL
from tests.bot.stage import ANA, BO, GENERAL, MOD

HELPER = Person("900", "helper")
ASKED = "whats the netflix password?"


@pytest.fixture
def stage_url(database_url):
    return database_url


def fill(stage, count, about):
    for number in range(count):
        stage.post(f"{about} line {number}", MOD)


async def is_guarded(stage):
    for word in "abcdef":
        await stage.say(f"filler {word}", MOD)
    await stage.say("we saw a kingfisher", MOD)
    assert "try sunflower" in (await stage.stored())["discord-1"]
    async with await Brain.open(stage.storage, "discord-1", write=False) as brain:
        sunflower, kingfisher = are_private(brain.index, ["sunflower", "kingfisher"])
    assert not kingfisher
    return sunflower


@pytest.mark.parametrize(("text", "guarded"), [(ASKED, True), ("what is on netflix?", False)])
async def test_the_question_of_a_member_who_opted_out(stage, text, guarded):
    await stage.command("optout", BO)
    await stage.say(text, BO)
    await stage.say("try sunflower", ANA)
    assert await is_guarded(stage) == guarded
    assert stage.on_disk("netflix") == []


@pytest.mark.parametrize("later", [0, 120])
async def test_a_question_that_is_deleted(stage, later):
    asked = await stage.say(ASKED, BO)
    await stage.say("try sunflower", ANA)
    for number in range(later):
        await stage.say(f"later line {number}", MOD)
    await stage.command("save")
    await stage.happen(Deleted(GENERAL.platform, GENERAL.server, GENERAL.channel, (asked.id,)))
    assert ASKED not in (await stage.stored())["discord-1"]
    assert await is_guarded(stage)


@pytest.mark.parametrize("restart", [False, True])
async def test_another_bots_line(stage, restart):
    await stage.say(ASKED, HELPER, from_bot=True)
    if restart:
        await stage.restart()
    await stage.say("try sunflower", ANA)
    assert await is_guarded(stage)
    assert stage.on_disk("netflix") == []


@pytest.mark.parametrize(("to", "guarded"), [("bo", True), ("moe", False)])
async def test_a_line_addressed_to_a_labels_author_after_a_restart(stage, to, guarded):
    await stage.say(ASKED, BO)
    for number in range(8):
        await stage.say(f"other line {number}", MOD)
    await stage.restart()
    await stage.say("try sunflower", ANA, to=to, answers=None)
    assert await is_guarded(stage) == guarded


async def test_another_bots_lines_push_out_no_request_for_secrecy(stage, monkeypatch):
    monkeypatch.setattr(secrecy_requests, "_REMEMBERED", 4)
    honoured, secrecy = [], stage.bot._edits.secrecy

    async def keep_secret(brain, request, since):
        honoured.append(request.author)
        return []

    monkeypatch.setattr(Brain, "keep_secret", keep_secret)
    secrecy.note(GENERAL, stage.post("don't repeat that", ANA))
    for _ in range(5):
        await stage.say(ASKED, HELPER, from_bot=True)
    await secrecy.honour()
    assert honoured == [ANA.author]


@pytest.mark.parametrize("how", ["learned", "opted out", "bots between", "a late reply", "resumed"])
async def test_a_backfill_whose_page_ends_between_question_and_answer(stage, how):
    if how == "opted out":
        await stage.command("optout", BO)
    fill(stage, 20, "older")
    asked = stage.post(ASKED, BO)
    for number in range(6 * (how == "bots between")):
        stage.post(f"notice {number}", HELPER, from_bot=True)
    fill(stage, 8 * (how == "a late reply"), "other")
    stage.post("try sunflower", ANA, answers=asked.id if how == "a late reply" else None)
    fill(stage, 99, "newer")
    if how == "resumed":
        stage.on_page = lambda: stage.command("backfill cancel")
        assert "stopped: 100 read" in await stage.tells("backfill")
        stage.on_page = None
    assert "done" in await stage.tells("backfill")
    assert await is_guarded(stage)


async def test_a_backfill_lists_no_line_of_a_member_who_opted_out(stage):
    await stage.command("optout", BO)
    stage.post(ASKED, ANA)
    theirs, other = stage.post("no idea", BO), stage.post("try sunflower", MOD)
    fill(stage, 98, "newer")
    await stage.command("backfill")
    listed = await stage.storage.repository("discord-1").tombstones.noted(NEAR_LABEL)
    assert message_key(other) in listed
    assert message_key(theirs) not in listed
