import pytest

from adapters.contract import Person, Reacted
from adapters.irc.settings import IrcSettings
from bot.commands.forget_filters import parse_filters
from bot.config.load import Config
from brain.brain import Brain
from brain.message import Message, MynahError
from brain.request import Selection
from tests.bot.commands.test_table import PLAY
from tests.bot.jobs.test_backfill import upload
from tests.bot.stage import (
    ADMIN,
    ANA,
    BO,
    DEN,
    ELSEWHERE,
    GENERAL,
    IRC_ANA,
    LAB,
    MOD,
    OWNER,
    SHARED,
    STAFF,
    staged,
)


@pytest.mark.parametrize(
    ("line", "selection"),
    [
        ("author:ana since:30m some  phrase", Selection(speaker="ana", since=200, text="some phrase")),
        ("key Author: <@42> channel:<#7>", Selection(speaker="42", channel="7", text="key")),
        ("author:“Lady Bracknell” channel:here", Selection(speaker="Lady Bracknell", channel="#lab")),
        ("--id 41 --until=1970-01-02 --text don't", Selection(id="41", until=86400, text="don't")),
        ('"author: unknown" at 10:30', Selection(text="author: unknown at 10:30")),
    ],
)
def test_filters_are_read_from_one_line(line, selection):
    assert parse_filters(line, here="#lab", now=2000) == selection


@pytest.mark.parametrize("line", ["", '""', "author:", 'author:""', "autor:ana", "since:never", "id:1 id:2"])
def test_filters_that_would_erase_something_unmeant_are_refused(line):
    with pytest.raises(MynahError):
        parse_filters(line, here="#lab", now=0)


async def test_forget_counts_asks_erases_and_shows_the_text_to_the_caller_alone(stage, caplog):
    await stage.say("an old xylograph")
    await stage.say("a new xylograph", after=3600)
    await stage.say("the xylograph of bo", BO)
    told = await stage.command("forget author:ANA since:30m Xylograph", MOD)
    assert told.question == "Erase 1 message for good?"
    await told.agree()
    assert told.whispers == ["Among those that match:\nana: a new xylograph"]
    assert "xylograph" not in (" ".join(told.answers) + caplog.text).lower()
    assert stage.on_disk("a new xylograph") == []
    assert await stage.stored() == {"discord-1": ["an old xylograph", "the xylograph of bo"]}


async def test_forget_this_erases_the_message_that_it_was_used_on(stage):
    message, _ = await stage.say("this one"), await stage.say("not that one")
    await (await stage.command("forget", MOD, target=message.id)).agree()
    assert await stage.stored() == {"discord-1": ["not that one"]}


async def test_an_admins_forget_reaches_the_servers_restricted_brains(stage):
    await stage.listen(STAFF)
    await stage.say("spam in public")
    await stage.say("spam for staff", room=STAFF)
    assert "1 message " in (await stage.command("forget spam", MOD)).question
    await stage.confirmed("forget spam", ADMIN)
    assert await stage.stored() == {}


async def test_why_privately_shows_the_sources_and_offers_to_erase_them(stage):
    await stage.say("a quokka smiles")
    assert "smiles" in await stage.ask("tell me about the quokka")
    told = await stage.command("why", MOD)
    assert told.answers == []
    assert "ana: a quokka smiles" in told.whispers[0]
    assert "quokka" not in told.question
    await told.agree()
    assert "smiles" not in await stage.ask("quokka again")


async def test_in_a_shared_brain_why_and_forget_stay_in_the_callers_own_server_or_channel(tmp_path):
    async with staged(tmp_path, SHARED) as stage:
        await stage.listen(GENERAL, ELSEWHERE)
        await stage.say("a quokka smiles", room=ELSEWHERE)
        await stage.say("a wombat digs", IRC_ANA, DEN)
        assert "smiles" in await stage.ask("tell me about the quokka")
        why = await stage.command("why", MOD)
        assert "ana" not in why.text
        assert why.action is None
        for line in ("forget smiles", "forget wombat", "forget channel:#den", "forget channel:20"):
            assert "No message" in await stage.tells(line)
        for line in ("forget channel:#den", "forget channel:#den wombat", "forget channel:20"):
            assert "No message" in await stage.tells(line, ADMIN, LAB)
        for line in ("forget smiles", "forget wombat"):
            assert "No match" in (await stage.confirmed(line, ADMIN, LAB)).question
        assert "a quokka smiles" in await stage.tells("forget smiles", ADMIN, ELSEWHERE)
        assert "a wombat digs" in await stage.tells("forget wombat", MOD, DEN)


@pytest.mark.parametrize(("channels", "count"), [(("#lab",), "2 messages"), (("#lab", "#den"), "1 message")])
async def test_a_moderator_can_erase_imported_lines_but_in_a_shared_brain_only_their_channels(
    tmp_path, channels, count
):
    async with await Brain.open(tmp_path, "lab") as brain:
        await brain.learn_all([Message(f"said in {name}", channel=name, author="cy") for name in ("#lab", "#old")])
    async with staged(tmp_path, Config(irc=(IrcSettings("irc.test", channels=channels, brain="lab"),))) as stage:
        assert count in (await stage.command("forget author:cy", MOD, LAB)).question


async def test_a_servers_own_brain_is_shared_once_an_irc_channel_is_given_it(tmp_path):
    async with staged(tmp_path, Config(irc=(IrcSettings("irc.test", channels=("#lab",), brain="discord-1"),))) as stage:
        await stage.say("said on irc", IRC_ANA, LAB)
        assert "shared" in await stage.tells("reset", ADMIN)
        assert "No message" in await stage.tells("forget said", ADMIN, STAFF)


async def test_only_configured_admins_may_reset_restore_or_prune_a_shared_brain(tmp_path):
    async with staged(tmp_path, SHARED) as stage:
        await stage.command("save kept")
        for line in ("reset", "restore kept", "retention 10"):
            assert "shared" in (await stage.command(line, ADMIN)).whispers[0]
            assert " lab" in (await stage.command(line, OWNER)).question
        assert "discord-1-aa" in (await stage.command("reset", ADMIN, STAFF)).question


async def test_a_snapshots_name_cannot_leave_its_folder(stage):
    assert "cannot be a name" in await stage.tells("save ../../escape")
    assert "no such snapshot" in await stage.tells("restore ../brain")


async def test_a_block_covers_old_and_new_text_in_the_whole_server_and_is_never_repeated(stage, prompts):
    await stage.listen(STAFF)
    await stage.say("a quokka grumbles")
    assert "grumbles" not in (await stage.tells("block GRUMBLES", MOD)).lower()
    await stage.say("everyone grumbles", room=STAFF)
    assert "grumbles" not in await stage.ask("tell me about the quokka")
    assert (await stage.command("block", MOD)).whispers == ["Blocked here: grumbles"]
    await stage.command("unblock grumbles", MOD)
    await stage.command("say", ANA)
    assert [prompt.blocked for prompt in prompts] == [("grumbles",), ()]
    assert list(await stage.stored()) == ["discord-1"]


async def test_an_ignored_person_is_unheard_in_that_channel_but_keeps_their_privacy_commands(stage):
    await stage.command("ignore ana", MOD, LAB)
    assert await stage.ask("hello", Person("irc.test/ana!new@host", "ANA"), LAB) is None
    assert "ignore you" in await stage.tells("say", IRC_ANA, LAB)
    assert "0 messages" in await stage.tells("mydata", IRC_ANA, LAB)
    assert await stage.ask("hello next door", IRC_ANA, DEN)
    await stage.command("unignore ana", MOD, LAB)
    assert await stage.ask("hello again", IRC_ANA, LAB)


async def test_a_channel_keeps_its_character_and_style_until_the_character_is_gone(stage, prompts):
    await stage.command("import", file=upload("play.jsonl", PLAY))
    assert "Algernon" in await stage.tells("character", MOD)
    await stage.command("character algernon", MOD)
    await stage.command("style markov", MOD)
    await stage.restart()
    assert "Style: markov, as Algernon" in await stage.tells("status", ANA)
    assert "cake" in await stage.ask("do you travel")
    await stage.confirmed("reset")
    await stage.say("kettles whistle loudly", Person("106", "Algernon"))
    assert await stage.ask("how are you today")
    assert [(prompt.style, prompt.voice) for prompt in prompts] == [("markov", "Algernon"), ("markov", None)]


async def test_good_and_a_thumb_count_once_for_each_person(stage):
    assert "nothing here lately" in await stage.tells("good", ANA)
    await stage.ask("hello")
    reply_id = str(int(next(stage.ids)) - 1)
    for _ in range(3):
        await stage.command("good", ANA)
    await stage.happen(Reacted(GENERAL, BO, reply_id, liked=False))
    async with await Brain.open(stage.storage, "discord-1", write=False) as brain:
        stats = await brain.stats()
    assert (stats.good, stats.bad) == (1, 1)
