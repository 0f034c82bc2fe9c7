import asyncio
import re
from dataclasses import replace

import pytest

from adapters.contract import Person, Reacted
from brain.brain import Brain
from brain.request import Pattern, Persona
from tests.bot.stage import ANA, BO, DEN, ELSEWHERE, GENERAL, IRC_ANA, IRC_BO, LAB, MOD, STAFF, staged


async def test_an_opt_out_covers_every_server_and_lasts_until_optin(stage):
    await stage.listen(ELSEWHERE)
    await stage.command("optout", ANA)
    await stage.restart()
    assert await stage.ask("answered but not learned", ANA, ELSEWHERE)
    await stage.command("optin", ANA)
    await stage.say("learned again")
    assert await stage.stored() == {"discord-1": ["learned again"]}


async def test_a_message_just_behind_an_opt_out_is_not_learned(stage):
    await asyncio.gather(stage.say("before"), stage.command("optout", ANA), stage.say("after"))
    assert await stage.stored() == {"discord-1": ["before"]}


async def test_on_irc_an_opt_out_covers_the_nick_but_taking_a_nick_gives_no_power_over_its_owner(stage):
    await stage.say("my own words", IRC_ANA, LAB)
    await stage.command("optout", IRC_ANA, LAB)
    stranger = Person("irc.test/ana!x@cafe", "ana")
    assert "stays opted out" in await stage.tells("optin", stranger, LAB)
    await stage.say("from another host", stranger, DEN)
    assert (await stage.command("mydata", stranger, LAB)).files == {}
    await stage.confirmed("forgetme", stranger, LAB)
    await stage.say("someone else", IRC_BO, LAB)
    assert await stage.stored() == {"irc-irc.test-#lab": ["my own words", "someone else"]}


async def test_words_that_may_not_be_learned_do_not_get_in_through_a_reply_that_repeats_them(tmp_path):
    persona = Persona(patterns=(Pattern("i need *", ("why need *",)), Pattern("my password is *", ("why *",))))
    async with staged(tmp_path, persona=persona) as stage:
        await stage.listen()
        await stage.command("style template")
        await stage.command("optout", ANA)
        for who, text in ((ANA, "i need a xylograph"), (BO, "my password is xylograph")):
            assert "xylograph" in await stage.ask(text, who)
            await stage.say(f"good question {who.name}", MOD, answers=str(int(next(stage.ids)) - 1))
    assert stage.on_disk("good question")
    assert stage.on_disk("xylograph") == []


async def test_a_commands_topic_does_not_get_in_through_a_reply_that_repeats_it(tmp_path):
    async with staged(tmp_path, persona=Persona(patterns=(Pattern("i need *", ("why need *",)),))) as stage:
        await stage.listen()
        await stage.command("style template")
        assert "xylograph" in await stage.tells("say i need a xylograph", ANA)
        await stage.say("good question", BO, answers=str(int(next(stage.ids)) - 1))
        assert "Style: template" in await stage.tells("why")
    assert stage.on_disk("good question")
    assert stage.on_disk("xylograph") == []


async def votes(stage):
    async with await Brain.open(stage.storage, "discord-1", write=False) as brain:
        return (await brain.stats()).good


@pytest.mark.parametrize(("command", "who"), [("learn off", MOD), ("optout", ANA)])
async def test_feedback_is_not_stored_where_or_from_whom_nothing_is_learned(stage, command, who):
    assert await stage.ask("hello")
    reply_id = str(int(next(stage.ids)) - 1)
    await stage.command(command, who)
    await stage.happen(Reacted(GENERAL, ANA, reply_id, liked=True))
    assert "includes feedback" in await stage.tells("good", ANA)
    assert await votes(stage) == 0


async def test_forgetme_erases_the_votes_of_someone_who_never_spoke(stage):
    await stage.ask("hello")
    await stage.command("good", ANA)
    await stage.restart()
    assert await votes(stage) == 1
    await stage.confirmed("forgetme", ANA)
    assert await votes(stage) == 0


async def test_mydata_in_private_waits_for_what_was_said_just_before(stage):
    private = replace(LAB, channel="ana", private=True)
    *_, told = await asyncio.gather(
        stage.ask("hello", IRC_BO, LAB),
        stage.say("a moment ago", IRC_ANA, LAB),
        stage.command("mydata", IRC_ANA, private),
    )
    assert told.files == {"Page 1 of 1": b"#lab a moment ago"}


async def test_on_irc_mydata_gives_everything_page_by_page(stage):
    said = [f"line {number} {'of some length ' * 4}ends" for number in range(100)]
    for text in said:
        await stage.say(text, IRC_ANA, LAB)
    seen, onward = [], ["mydata"]
    while onward:
        [(title, page)] = (await stage.command(onward[0], IRC_ANA, LAB)).files.items()
        seen += page.decode().splitlines()
        onward = re.findall(r"mydata \d+", title)
    assert title == "Page 3 of 3"
    assert seen == [f"#lab {text}" for text in reversed(said)]
    assert "number of a page" in await stage.tells("mydata all", IRC_ANA, LAB)


async def test_mydata_is_private_and_covers_every_brain(stage):
    await stage.listen(ELSEWHERE, STAFF)
    await stage.say("not hers", BO)
    await stage.say("said elsewhere", room=ELSEWHERE)
    await stage.say("said to staff", room=STAFF)
    await stage.restart()
    told = await stage.command("mydata", ANA)
    assert (told.answers, told.whispers) == ([], ["I hold 2 messages of yours."])
    assert [b"said" in line for line in told.files["mydata.jsonl"].splitlines()] == [True, True]


async def test_forgetme_asks_then_clears_every_brain_and_the_disk(stage):
    await stage.listen(ELSEWHERE)
    await stage.say("my xylograph collection", room=ELSEWHERE)
    await stage.say("another xylograph of mine")
    await stage.say("unrelated", BO)
    await stage.command("save")
    told = await stage.command("forgetme", ANA)
    assert "2 messages" in told.question
    assert stage.on_disk("xylograph")
    await told.agree()
    assert stage.on_disk("xylograph") == []
    assert await stage.stored() == {"discord-1": ["unrelated"]}


async def test_a_restore_undoes_neither_forgetme_nor_its_opt_out(stage):
    await stage.say("hers")
    await stage.say("his", BO)
    undo = (await stage.confirmed("reset")).answers[0].split("/mynah ")[1]
    await stage.confirmed("forgetme", ANA)
    await stage.confirmed(undo)
    await stage.say("hers again")
    assert await stage.stored() == {"discord-1": ["his"]}


@pytest.mark.parametrize("stage_url", [None], ids=["sqlite"])
async def test_forgetme_owns_up_to_a_brain_that_it_cannot_write_and_finishes_after_a_restart(stage):
    await stage.say("my xylograph collection")
    await stage.restart()
    async with await Brain.open(stage.storage, "discord-1"):
        assert "keep trying" in (await stage.confirmed("forgetme", ANA)).text
    await stage.restart()
    await stage.bot.upkeep()
    assert stage.on_disk("xylograph") == []


async def test_forgetme_that_a_stop_cut_short_is_finished_at_the_next_start(stage, monkeypatch):
    await stage.say("my xylograph collection")
    assert await stage.stored() == {"discord-1": ["my xylograph collection"]}
    told = await stage.command("forgetme", ANA)

    async def stop(*_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(Brain, "count", stop)
        await told.agree()
    await stage.restart()
    await stage.bot.upkeep()
    assert stage.on_disk("xylograph") == []


async def test_a_restricted_channel_imitates_from_the_public_brain(stage):
    await stage.listen(STAFF)
    await stage.say("the meeting ran long", BO, STAFF)
    await stage.say("badgers whistle", ANA)
    assert "whistle" in await stage.tells("imitate ana badgers", ANA, STAFF)


async def test_imitating_a_member_whose_lines_are_all_withheld_shows_no_id(stage):
    await stage.ask("my cat is called Biscuit", ANA)
    assert "nothing to say" in await stage.tells("imitate ana", ANA)


async def test_only_a_member_who_agreed_can_be_imitated(stage):
    await stage.say("kettles whistle loudly")
    await stage.say("badgers dig", BO)
    assert "imitable on" in (await stage.command("imitate ana", BO)).whispers[0]
    await stage.command("imitable on", ANA)
    assert "whistle" in (await stage.command("imitate ana badgers", BO)).answers[0]
    assert "no such character" in await stage.tells("character ana")
    await stage.command("optout", ANA)
    assert (await stage.command("imitate ana", BO)).answers == []


async def test_listen_posts_the_notice_but_not_in_a_private_thread(stage):
    assert "reuse pieces" in await stage.tells("listen")
    assert "never learn" in (await stage.command("listen", room=replace(STAFF, parent="12", private=True))).whispers[0]


async def test_unsay_erases_the_callers_last_message_from_the_brain_and_its_snapshots(stage):
    for text, who in (("the kettle is on", ANA), ("Tom is leaving Xanthe", ANA), ("what a surprise", BO)):
        await stage.say(text, who)
    await stage.command("save")
    asked = await stage.command("unsay", ANA)
    assert "Xanthe" in asked.text
    assert stage.on_disk("Xanthe")
    await asked.agree()
    assert await stage.stored() == {"discord-1": ["the kettle is on", "what a surprise"]}
    assert stage.on_disk("Xanthe") == []


async def test_unsay_finds_words_in_every_brain_and_only_in_the_callers_messages(stage):
    await stage.listen(ELSEWHERE)
    await stage.say("the heron came back", ANA)
    await stage.say("a heron again", ANA, ELSEWHERE)
    await stage.say("my heron is prettier", BO)
    await stage.say("no birds today", ANA)
    asked = await stage.command("unsay heron", ANA)
    assert "2 messages" in asked.text
    assert "prettier" not in asked.text
    await asked.agree()
    assert [texts for texts in (await stage.stored()).values() if texts] == [["my heron is prettier", "no birds today"]]
    assert "no message of yours with those words" in await stage.tells("unsay prettier", ANA)
    assert "no message of yours." in await stage.tells("unsay", MOD)


async def test_unsay_finds_a_message_that_only_a_snapshot_has(stage):
    await stage.say("the kettle is on", BO)
    await stage.say("Tom is leaving Xanthe", ANA)
    await stage.command("save full")
    await stage.confirmed("reset")
    asked = await stage.command("unsay", ANA)
    assert "Xanthe" in asked.text
    await asked.agree()
    await stage.confirmed("restore full")
    assert await stage.stored() == {"discord-1": ["the kettle is on"]}
