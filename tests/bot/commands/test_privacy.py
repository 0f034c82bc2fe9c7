import asyncio
from dataclasses import replace

import pytest

from adapters.contract import Person
from brain.brain import Brain
from brain.request import Pattern, Persona
from tests.bot.stage import ANA, BO, DEN, ELSEWHERE, IRC_ANA, IRC_BO, LAB, MOD, STAFF, staged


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


async def test_forgetme_owns_up_to_a_brain_that_it_cannot_write_and_finishes_after_a_restart(stage):
    await stage.say("my xylograph collection")
    await stage.restart()
    async with await Brain.open(stage.data, "discord-1"):
        assert "keep trying" in (await stage.confirmed("forgetme", ANA)).text
    await stage.restart()
    await stage.bot.upkeep()
    assert stage.on_disk("xylograph") == []


async def test_forgetme_that_a_stop_cut_short_is_finished_at_the_next_start(stage, monkeypatch):
    await stage.say("my xylograph collection")
    told = await stage.command("forgetme", ANA)

    async def stop(*_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(Brain, "count", stop)
        await told.agree()
    await stage.restart()
    await stage.bot.upkeep()
    assert stage.on_disk("xylograph") == []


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
