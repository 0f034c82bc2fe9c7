"""A label such as `password` reaches the exchange that it starts, however Discord carries it."""

from contextlib import nullcontext

import pytest
import simcord
from simcord.backend.models.message import MessageSticker, Poll, PollAnswer

from tests.discord_world import discord_world, small_talk

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

SECRET = "Olga uses walnut"


async def pause(world):
    """More lines than a label reaches by nearness."""
    await world.chat(world.general, small_talk(7), speakers=(world.admin,))


async def tell(world, channel=None, **options):
    return await world.ana.send(channel or world.general, f"{world.me.mention} {SECRET}", **options)


async def through_the_bots_answer(world, question):
    await world.ask(question)
    answer = world.general.last_message
    await pause(world)
    await world.restart()
    await tell(world, reply_to=answer)


async def after_a_late_reply(world, question):
    asked = await world.bo.send(world.general, question)
    await pause(world)
    await world.ana.send(world.general, "hang on", reply_to=asked)
    await tell(world)


async def in_a_thread_opened_on_it(world, question):
    asked = await world.bo.send(world.general, question)
    await pause(world)
    thread = world.backend.create_thread(world.general.id, "question", world.ana.id, message_id=asked.id)
    await tell(world, simcord.ChannelHandle(world.env, world.guild, thread))


async def in_a_reply_to_the_secret(world, question):
    told = await tell(world)
    await pause(world)
    await world.bo.send(world.general, question, reply_to=told)


async def in_a_reply_to_the_bots_copy(world, question):
    await tell(world)
    assert "walnut" in await world.ask("what does Olga use?")
    copy = world.general.last_message
    await pause(world)
    await world.ana.send(world.general, question, reply_to=copy)


async def in_a_reply_to_the_bots_copy_after_a_restart(world, question):
    await tell(world)
    assert "walnut" in await world.ask("what does Olga use?")
    copy = world.general.last_message
    await pause(world)
    await world.restart()
    await world.bo.send(world.general, question, reply_to=copy)


async def after_a_late_reply_and_a_restart(world, question):
    asked = await world.bo.send(world.general, question)
    await pause(world)
    await world.ana.send(world.general, "hang on", reply_to=asked)
    await world.restart()
    await tell(world)


async def in_a_reply_after_a_restart(world, question):
    told = await tell(world)
    await pause(world)
    await world.restart()
    await world.bo.send(world.general, question, reply_to=told)


async def in_a_forward(world, question):
    elsewhere = world.guild.create_text_channel("elsewhere")
    await world.bo.forward(await world.bo.send(elsewhere, question), world.general)
    await tell(world)


async def in_an_embed(world, question):
    world.backend.create_message(world.general.id, world.bo.id, "", embeds=[{"type": "rich", "description": question}])
    await world.env.settle()
    await tell(world)


@pytest.mark.parametrize(
    "exchange",
    [
        *(through_the_bots_answer, after_a_late_reply, in_a_thread_opened_on_it),
        *(in_a_reply_to_the_secret, in_a_reply_to_the_bots_copy, in_a_reply_after_a_restart, in_a_forward, in_an_embed),
        *(in_a_reply_to_the_bots_copy_after_a_restart, after_a_late_reply_and_a_restart),
    ],
)
@pytest.mark.parametrize("subject", ["printer password", "best wood"])
async def test_a_label_guards_what_is_told_in_its_exchange(tmp_path, exchange, subject):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await exchange(world, f"what is the {subject}?")
        await pause(world)
        assert SECRET in await world.texts()
        assert ("walnut" in await world.ask("what does Olga use?")) == (subject == "best wood")


async def test_a_label_does_not_reach_a_line_of_long_ago_by_replying_to_it(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        told = await tell(world)
        await pause(world)
        await world.env.advance_time(90_000)
        await world.restart()
        await world.bo.send(world.general, "what is the printer password?", reply_to=told)
        await pause(world)
        assert "walnut" in await world.ask("what does Olga use?")


async def test_a_forward_is_neither_learned_nor_answered(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        elsewhere = world.guild.create_text_channel("elsewhere")
        await world.ask("hello")
        before = await world.texts()
        forward = await world.bo.forward(await world.bo.send(elsewhere, "the heron is back"), world.general)
        assert await world.texts() == before
        assert world.general.last_message.id == forward.id


def file(world, name, **more):
    stored = world.backend.store_attachments(world.general.id, [(name, b"picture")])
    return {"attachments": [stored[0] | more]}


ENCLOSURES = {
    "file name": lambda world, words: file(world, f"{words.replace(' ', '-')}.png"),
    "joined file name": lambda world, words: file(world, f"SPOILER_{words.title().replace(' ', '')}2.png"),
    "description": lambda world, words: file(world, "image.png", description=words),
    "sticker": lambda world, words: {"stickers": [MessageSticker(1, words, 1, world.guild.id)]},
    "poll": lambda world, words: {"poll": Poll("Which?", [PollAnswer(1, words)], "2030-01-01T00:00:00+00:00")},
    "field": lambda world, words: {"embeds": [{"type": "rich", "fields": [{"name": "Topic", "value": words}]}]},
    "footer": lambda world, words: {"embeds": [{"description": "and so on " * 200, "footer": {"text": words}}]},
}


@pytest.mark.parametrize(
    ("kind", "text", "opted_out"),
    [*((kind, "", False) for kind in ENCLOSURES), ("file name", "here you go", False), ("file name", "look", True)],
)
@pytest.mark.parametrize("subject", ["printer password", "best wood"])
async def test_a_label_in_what_a_message_encloses_guards_the_lines_on_both_sides(
    tmp_path, kind, text, opted_out, subject
):
    async with discord_world(tmp_path) as world:
        await world.listen()
        if opted_out:
            await world.command(world.mod, "optout")
        await tell(world)
        world.backend.create_message(world.general.id, world.mod.id, text, **ENCLOSURES[kind](world, subject))
        await world.ana.send(world.general, f"{world.me.mention} Piet plays bassoon")
        await pause(world)
        assert (text in await world.texts()) == bool(text and not opted_out)
        assert "printer" not in " ".join(await world.texts())
        assert ("walnut" in await world.ask("what does Olga use?")) == (subject == "best wood")
        assert ("bassoon" in await world.ask("what does Piet play?")) == (subject == "best wood")


@pytest.mark.parametrize(
    ("name", "where", "away"),
    [
        ("passwords", "channel", False),
        ("confidential", "thread", False),
        ("wifi-password", "thread", True),
        ("off-the-record", "channel", True),
        ("woodwork", "channel", False),
    ],
)
async def test_a_new_name_guards_the_lines_before_it(tmp_path, name, where, away):
    async with discord_world(tmp_path) as world:
        await world.listen()
        renamed = world.thread(world.general) if where == "thread" else world.guild.create_text_channel("shed")
        await world.listen(renamed)
        await tell(world, renamed)
        await world.chat(renamed, small_talk(20))
        async with world.downtime() if away else nullcontext():
            world.backend.edit_channel(renamed.id, {"name": name})
        assert SECRET in await world.texts()
        assert ("walnut" in await world.ask("what does Olga use?")) == (name == "woodwork")


async def test_a_new_name_reaches_no_further_than_a_hundred_lines_of_its_own_channel(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world)
        await world.chat(world.general, small_talk(100))
        await world.ana.send(world.thread(world.general), f"{world.me.mention} Piet plays bassoon")
        for name in ("passwords", "general"):
            world.backend.edit_channel(world.general.id, {"name": name})
            await world.restart()
        assert "walnut" in await world.ask("what does Olga use?")
        assert "bassoon" in await world.ask("what does Piet play?")


@pytest.mark.parametrize("words", ["password", "don't repeat that"])
@pytest.mark.parametrize(
    ("how", "silenced"), [("own post", 0), ("copy", 5), ("restart", 5), ("optout", 5), ("ignore", 0)]
)
async def test_replies_silence_few_of_other_peoples_facts(tmp_path, words, how, silenced):
    facts = {"Olga": "bassoon", "Piet": "cello", "Nora": "chess", "Sven": "tennis", "Lars": "piano", "Mira": "rugby"}
    async with discord_world(tmp_path) as world:
        await world.listen()
        for name, game in facts.items():
            await world.ask(f"{name} plays {game}", who=world.ana)
        await pause(world)
        await world.env.advance_time(30 * 86_400)
        copies = []
        for name, game in facts.items():
            await world.env.advance_time(20)
            if how == "own post":
                await world.bo.send(world.general, f"{name} plays {game}")
            else:
                assert game in await world.ask(f"what does {name} play?", who=world.mod)
            copies.append(world.general.last_message)
        await pause(world)
        if how == "restart":
            await world.restart()
        elif how == "optout":
            await world.command(world.bo, "optout")
        elif how == "ignore":
            await world.command(world.mod, "ignore", who=world.bo)
        for copy in copies:
            await world.env.advance_time(20)
            await world.bo.send(world.general, f"{world.me.mention} {words}", reply_to=copy)
        await pause(world)
        for name, game in facts.items():
            await world.env.advance_time(20)
            silenced -= game not in await world.ask(f"what does {name} play?", who=world.mod)
        assert silenced == 0
