import asyncio
from dataclasses import replace

from adapters.contract import Heard, Person, Room
from adapters.discord.platform import DISCORD
from bot.state.rate_limits import Limits
from brain.brain import Brain
from tests.bot.stage import ADMIN, ANA, BO, DEN, GENERAL, IRC_ANA, LAB, MOD, RANDOM, STAFF, THREAD, staged


async def test_on_discord_it_joins_silent_and_deaf(stage):
    assert await stage.ask("anybody home", room=RANDOM) is None
    assert "listen" in await stage.tells("status", ANA, RANDOM)
    assert await stage.stored() == {}


async def test_it_learns_what_it_hears_and_answers_only_when_addressed(stage):
    await stage.say("the walrus likes toast")
    assert stage.sent == []
    assert await stage.ask("hello there")
    assert await stage.stored() == {"discord-1": ["the walrus likes toast", "hello there"]}


async def test_each_irc_channel_has_its_own_brain_and_unlisted_ones_have_none(stage):
    for room in (LAB, DEN, replace(LAB, channel="#forced")):
        await stage.say(f"news from {room.channel[1:]}", IRC_ANA, room)
    assert await stage.stored() == {"irc-irc.test-#lab": ["news from lab"], "irc-irc.test-#den": ["news from den"]}


async def test_a_staff_channel_a_direct_message_and_a_private_thread_are_not_learned(stage):
    await stage.say("the rota is secret", room=STAFF)
    assert await stage.ask("just between us", room=Room(DISCORD, "", "77", private=True)) is None
    assert await stage.ask("whispering in here", room=replace(THREAD, private=True))
    assert await stage.stored() == {}


async def test_threads_follow_their_channel(stage):
    await stage.say("learned in a thread", room=THREAD)
    await stage.command("learn off", MOD, THREAD)
    await stage.say("not learned any more")
    assert await stage.stored() == {"discord-1": ["learned in a thread"]}


async def test_a_word_taught_a_moment_before_is_in_the_reply(stage):
    taught, asked = stage.post("a quokka smiles"), stage.post("tell me about the quokka", BO)
    await asyncio.gather(stage.happen(Heard(GENERAL, taught)), stage.happen(Heard(GENERAL, asked, addressed=True)))
    assert "smiles" in stage.sent[0][1]


async def test_the_prompt_is_learned_only_after_it_is_answered(stage):
    assert "flibber" not in await stage.ask("flibber jabber")
    assert "flibber jabber" in await stage.ask("what about flibber then")


async def test_the_starter_brain_answers_a_new_a_reset_and_a_tiny_brain_and_status_says_so(stage):
    assert await stage.ask("hello")
    await stage.confirmed("reset")
    assert await stage.ask("how are you")
    for line in ("alpha", "bravo charlie", "delta"):
        await stage.say(line)
    assert await stage.ask("do you like music")
    assert "starter brain" in await stage.tells("status", ANA)


async def test_a_message_delivered_twice_is_answered_and_learned_once(stage):
    event = Heard(GENERAL, stage.post("hello"), addressed=True)
    await stage.happen(event)
    await stage.happen(event)
    assert len(stage.sent) == 1
    assert await stage.stored() == {"discord-1": ["hello"]}


async def test_bots_are_neither_answered_nor_learned(stage):
    assert await stage.ask("beep boop", from_bot=True) is None
    assert await stage.stored() == {}


async def test_quiet_ends_by_itself_lasts_over_a_restart_and_keeps_learning(stage):
    await stage.command("quiet 30m", MOD)
    await stage.restart()
    assert await stage.ask("are you there") is None
    assert "quiet for another 29m" in await stage.tells("status", ANA)
    stage.now += 1800
    assert await stage.ask("and now")
    assert (await stage.stored())["discord-1"] == ["are you there", "and now"]


async def test_with_speaking_off_status_says_why_it_is_silent(stage):
    await stage.command("speak off", MOD)
    assert await stage.ask("hello") is None
    assert "speaking is off" in await stage.tells("status", ANA)
    assert "speaking is off" in await stage.tells("say", ANA)


async def test_only_an_admin_can_start_learning_in_a_channel(stage):
    assert "admin must" in await stage.tells("learn on", MOD, RANDOM)
    await stage.say("too early", room=RANDOM)
    assert "optout" in await stage.tells("learn on", ADMIN, RANDOM)
    await stage.say("just right", room=RANDOM)
    await stage.command("unlisten", room=RANDOM)
    await stage.command("learn on", MOD, RANDOM)
    await stage.say("too late", room=RANDOM)
    assert await stage.stored() == {"discord-1": ["just right"]}


async def test_it_tries_unprompted_remarks_at_the_chance_set(stage, prompts):
    await stage.command("chance 12,5%", MOD)
    for number in range(200):
        await stage.say(f"line number {number}")
    assert 12 <= len(prompts) <= 40
    assert all(prompt.unprompted for prompt in prompts)


async def test_a_line_that_another_process_may_answer_is_only_learned(stage, prompts):
    await stage.command("chance 100", MOD)
    await stage.happen(Heard(GENERAL, stage.post("the walrus likes toast", ANA, GENERAL), muted=True))
    assert not prompts and await stage.stored() == {"discord-1": ["the walrus likes toast"]}


async def test_tries_that_come_to_nothing_leave_a_persons_replies_untouched(stage, prompts):
    await stage.command("chance 100", MOD)
    for number in range(30):
        await stage.say(f"pasted{number}", after=0)
    assert (len(prompts), stage.sent) == (Limits().unprompted.burst, [])
    assert await stage.ask("hello", ANA, after=0)


async def test_a_loop_with_a_bot_that_waits_for_its_name_ends_by_itself(stage):
    text = "hello"
    for _ in range(13):
        text = await stage.ask(text, after=10)
        assert not text.startswith(("!", ".", "/"))
        if stage.sent[-1][2] is None:
            return
    raise AssertionError("every reply addressed the other bot")


async def test_a_loop_with_a_bot_that_answers_everything_at_once_ends_by_itself(stage):
    send = stage.send

    async def paced(*arguments):
        stage.now += 2  # flood control makes the loop slower than any limit on rate
        return await send(*arguments)

    stage.send, text = paced, "hello"
    while text and len(stage.sent) < 40:
        text = await stage.ask(text, after=0.1)
    assert text is None
    assert "rest" in await stage.tells("status", BO)
    assert await stage.ask("others are still answered", ANA)


async def test_a_long_brisk_conversation_gets_every_reply(stage):
    for number in range(120):
        assert await stage.ask(f"and what about number {number}", after=2)


async def test_a_flood_of_prompts_is_learned_but_mostly_unanswered(stage):
    flood = [Heard(GENERAL, stage.post(f"question {number}", after=0), addressed=True) for number in range(80)]
    await asyncio.gather(*map(stage.happen, flood))
    assert len(stage.sent) == Limits().person.burst
    assert "faster" in await stage.tells("status", ANA)
    assert len((await stage.stored())["discord-1"]) == 80


async def test_a_crowd_is_held_to_the_channels_limit(stage, prompts):
    for number in range(60):
        await stage.ask("hello", Person(str(number), f"raider{number}"), after=0)
    assert len(stage.sent) == len(prompts) == Limits().channel.burst


async def test_a_prompt_that_waited_too_long_is_learned_but_not_answered(stage):
    waiting = asyncio.create_task(stage.ask("anyone there"))
    await asyncio.sleep(0)
    stage.now += 31
    assert await waiting is None
    assert await stage.stored() == {"discord-1": ["anyone there"]}
    assert await stage.ask("anyone there now")


async def test_a_queue_is_bounded_and_spares_other_channels(tmp_path, caplog):
    async with staged(tmp_path, limits=Limits(channel_queue=5)) as stage:
        flood = [stage.say(f"line {number}", IRC_ANA, LAB) for number in range(20)]
        await asyncio.gather(*flood, stage.say("all calm", IRC_ANA, DEN))
        assert [len(texts) for texts in (await stage.stored()).values()] == [1, 5]
    assert caplog.text.count("dropped") == 1


async def test_a_slow_platform_does_not_hold_up_learning(stage):
    sending, release = asyncio.Event(), asyncio.Event()

    async def stuck(*_):
        sending.set()
        await release.wait()

    stage.send = stuck
    asking = asyncio.create_task(stage.ask("hello"))
    await sending.wait()
    await stage.say("life goes on")
    assert "2 messages" in await stage.tells("status")
    release.set()
    await asking


async def test_a_failed_reply_loses_no_message_and_logs_none_of_its_text(tmp_path, caplog, monkeypatch):
    async def broken(_, prompt):
        raise KeyError(prompt.text)

    async with staged(tmp_path) as stage:
        with monkeypatch.context() as patch:
            patch.setattr(Brain, "reply", broken)
            assert await stage.ask("a private matter", IRC_ANA, LAB) is None
        assert await stage.ask("hello again", IRC_ANA, LAB)
        assert await stage.stored() == {"irc-irc.test-#lab": ["a private matter", "hello again"]}
    assert "KeyError" in caplog.text
    assert "private matter" not in caplog.text


async def test_while_another_program_holds_the_brain_it_answers_says_so_and_learns_later(stage):
    async with await Brain.open(stage.data, "discord-1"):
        assert await stage.ask("said during an import")
        assert "cannot write" in await stage.tells("status", ANA)
    await stage.bot.upkeep()
    assert "cannot write" not in await stage.tells("status", ANA)
    assert await stage.stored() == {"discord-1": ["said during an import"]}


async def test_a_damaged_brain_silences_its_own_server_alone_and_is_left_untouched(stage):
    await stage.say("soon to be damaged")
    await stage.restart()
    path = stage.data / "brains" / "discord-1" / "brain.db"
    path.write_bytes(b"not a database")
    assert await stage.ask("hello") is None
    status = await stage.tells("status", ANA)
    assert "damaged" in status
    assert str(stage.data) not in status
    assert await stage.ask("hello", IRC_ANA, LAB)
    assert path.read_bytes() == b"not a database"
