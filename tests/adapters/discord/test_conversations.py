"""The real bot and brain on a simulated server: talking, and who may do what."""

import json

from adapters.discord.settings import DiscordSettings
from brain.brain import Brain
from tests.discord_world import discord_world, messages, small_talk, told

WALRUS = [
    "the walrus likes cold water",
    "a walrus sleeps on the ice",
    "my walrus likes fresh fish",
    "that walrus sleeps all day",
]


async def test_it_joins_silent_and_listen_posts_the_notice(tmp_path):
    async with discord_world(tmp_path) as world:
        world.show_everyone_every_command()
        assert await world.ask("hello there") is None
        assert "listen" in told(await world.command(world.ana, "status"))
        assert "Only admins" in told(await world.command(world.mod, "listen"))
        assert len(world.general.history(viewer=world.bo)) == 1 and not await world.everything()

        await world.listen()
        assert "/mynah optout" in world.general.history(viewer=world.bo)[-1].content
        assert await world.ask("hello there")


async def test_it_answers_a_mention_a_reply_or_its_name_and_nothing_else(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300))
        assert world.general.last_message.author.id != world.me.id
        for prompt in ("hey", "xylophrax", "🦜", ""):
            assert await world.ask(prompt), prompt
        assert world.reply_to(await world.ana.send(world.general, "bread?", reply_to=world.general.last_message))
        assert world.reply_to(await world.ana.send(world.general, f"any kites, {world.me.name}?"))
        assert not [text for text in await world.texts() if world.me.name.lower() in text.lower() or "<@" in text]


async def test_it_uses_a_word_just_taught_and_still_knows_it_after_a_restart(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300) + WALRUS)
        assert "walrus" in (await world.ask("walrus?")).lower()
        await world.restart()
        assert "walrus" in (await world.ask("tell me about the walrus")).lower()


async def test_the_starter_brain_answers_when_new_when_small_and_after_a_reset(tmp_path):
    async def starter_answers():
        return await world.ask("how are you?") and "starter" in told(await world.command(world.ana, "status"))

    async with discord_world(tmp_path) as world:
        await world.listen()
        assert await starter_answers()
        await world.chat(world.general, ["apples fall", "boats drift", "kites soar"])
        assert await starter_answers()
        await world.confirm(world.admin, await world.command(world.admin, "reset"))
        assert await starter_answers()


async def test_only_an_admin_saves_resets_and_restores(tmp_path):
    async with discord_world(tmp_path) as world:
        world.show_everyone_every_command()
        await world.listen()
        await world.chat(world.general, WALRUS)
        for who in (world.ana, world.mod):
            for name in ("save", "reset"):
                refused = await world.command(who, name)
                assert refused.ephemeral and "Only admins" in told(refused)
        assert "none" in told(await world.command(world.admin, "snapshots"))

        await world.command(world.admin, "save", name="before")
        asked = await world.command(world.admin, "reset")
        assert await world.texts() == WALRUS
        await world.confirm(world.admin, asked)
        assert await world.texts() == []
        await world.confirm(world.admin, await world.command(world.admin, "restore", name="before"))
        assert await world.texts() == WALRUS


async def test_a_reply_pings_nobody_and_shows_no_raw_id(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300))
        await world.chat(world.general, ["tell @everyone and <@2002> about lunch", f"lunch with {world.ana.mention}"])
        for _ in range(5):
            assert "@" not in await world.ask("what about lunch?")
        learned = await world.texts()
        assert any(text.startswith("tell ") for text in learned)
        assert not [text for text in learned if "2002" in text or str(world.ana.id) in text]


async def test_a_custom_emoji_stays_whole_and_a_link_is_not_learned(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300))
        await world.chat(
            world.general, ["nice <:BlobWave:3003> see https://example.org/A_b?x=1", "hi <:BlobWave:3003>"]
        )
        taught = (await world.texts())[-2]
        assert "<:BlobWave:3003>" in taught and "example" not in taught
        async with await Brain.open(tmp_path, f"discord-{world.guild.id}", write=False) as brain:
            assert "<:BlobWave:3003>" in [token.word for token in await brain.surprise(taught)]


async def test_answers_link_to_their_questions_and_never_across_channels(tmp_path):
    async with discord_world(tmp_path) as world:
        other, cy, di = world.guild.create_text_channel("other"), world.member("cy"), world.member("di")
        await world.listen()
        await world.listen(other)
        await world.ana.send(world.general, "best editor?")
        lunch = await world.bo.send(world.general, "lunch plans?")
        await world.mod.send(other, "it is raining")
        await cy.send(world.general, f"{world.ana.mention} vim")
        await di.send(world.general, "noodles", reply_to=lunch)
        await world.env.advance_time(6 * 3600)
        await world.ana.send(world.general, "good evening")

        stored = await world.stored()
        texts = {message.id: message.text for message in stored}
        links = {message.text: texts.get(message.answers) for message in stored}
        assert (links["vim"], links["noodles"]) == ("best editor?", "lunch plans?")
        assert links["it is raining"] is None and links["good evening"] is None


async def test_a_bridge_named_in_the_configuration_speaks_for_people(tmp_path):
    async with discord_world(tmp_path) as world:
        bridge = world.guild.add_member(world.env.create_user("bridge", bot=True))
        await world.listen()
        await bridge.send(world.general, "<ana> too early")
        world.settings = DiscordSettings(bridges=(bridge.id,))
        await world.restart()
        await bridge.send(world.general, "<ana> hello")
        assert [(message.speaker, message.text) for message in await world.stored()] == [("ana", "hello")]


async def test_someone_behind_a_bridge_can_opt_out_and_be_forgotten(tmp_path):
    async with discord_world(tmp_path) as world:
        bridge = world.guild.add_member(world.env.create_user("bridge", bot=True))
        world.settings = DiscordSettings(bridges=(bridge.id,))
        await world.restart()
        await world.listen()

        async def relay(line):
            return world.reply_to(await bridge.send(world.general, line))

        for line in ("<cy> said before", "<di> mine stays"):
            await relay(line)
        assert "!mynah forgetme" in await relay("<cy> !mynah optout")
        await relay("<cy> said after")
        assert "!mynah confirm" in await relay("<cy> !mynah forgetme")
        assert await relay("<di> !mynah confirm") is None
        assert await world.texts() == ["said before", "mine stays"]
        assert "Erased 1 message" in await relay("<cy> !mynah confirm")
        assert await world.texts() == ["mine stays"]


async def test_the_menus_explain_a_reply_and_erase_a_message_for_moderators_alone(tmp_path):
    async with discord_world(tmp_path) as world:
        world.show_everyone_every_command()
        await world.listen()
        await world.chat(world.general, small_talk(300) + WALRUS)
        await world.ask("walrus?")
        reply = world.general.last_message
        assert "Only moderators" in told(await world.ana.context_menu(world.general, "Why?", reply))
        why = await world.mod.context_menu(world.general, "Why?", reply)
        assert any(line in told(why) for line in WALRUS) and all(message.ephemeral for message in messages(why))

        regret = await world.ana.send(world.general, "I dislike my job")
        await world.confirm(world.mod, await world.mod.context_menu(world.general, "Forget this", regret))
        assert "I dislike my job" not in await world.texts()


async def test_thumbs_count_as_feedback(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300))
        for who, thumb in ((world.ana, "👍"), (world.mod, "👎")):
            await world.ask("bread?")
            await who.react(world.general.last_message, thumb)
        async with await Brain.open(tmp_path, f"discord-{world.guild.id}", write=False) as brain:
            stats = await brain.stats()
        assert (stats.good, stats.bad) == (1, 1)


async def test_members_get_their_own_data_privately_also_in_a_direct_message(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, WALRUS)
        for result in (await world.command(world.ana, "mydata"), await world.ana.user.slash("mynah mydata")):
            assert "I hold 2 messages" in told(result)
            lines = (await messages(result)[-1].attachments[0].read()).splitlines()
            assert [json.loads(line)["text"] for line in lines] == WALRUS[::2]
            assert all(message.ephemeral for message in messages(result))


async def test_an_attached_file_is_learned_once_and_a_bad_one_changes_nothing(tmp_path):
    async with discord_world(tmp_path) as world:
        log = "".join(json.dumps({"author": "cy", "text": line}) + "\n" for line in WALRUS).encode()
        assert "Learned 4 of 4" in told(await world.command(world.admin, "import", file=("old.jsonl", log)))
        assert "Learned 0 of 4" in told(await world.command(world.admin, "import", file=("old.jsonl", log)))
        assert "cat.png" in told(await world.command(world.admin, "import", file=("cat.png", b"\x89PNG\0\0\0" * 99)))
        assert await world.texts() == WALRUS


async def test_a_server_can_talk_from_other_text_with_learning_off(tmp_path):
    async with discord_world(tmp_path) as world:
        book = "\n".join(small_talk(300) + WALRUS).encode()
        await world.command(world.admin, "import", file=("book.txt", book), format="lines")
        await world.command(world.admin, "speak", state="on")
        assert "walrus" in (await world.ask("walrus?")).lower()
        await world.ana.send(world.general, "fine words", reply_to=world.general.last_message)
        assert len(await world.texts()) == 304


async def test_every_command_is_offered_within_discords_limits(tmp_path):
    def characters(node):
        own = sum(len(node.get(key) or "") for key in ("name", "description", "value"))
        return own + sum(map(characters, [*node.get("options", ()), *node.get("choices", ())]))

    async with discord_world(tmp_path) as world:
        groups = [each for each in world.backend.commands[None].values() if each.get("options")]
        assert len(groups) == 3 and max(len(each["options"]) for each in groups) <= 25
        assert max(map(characters, world.backend.commands[None].values())) <= 8000
        assert max(len(argument.choices) for each in world.listener.signatures for argument in each.arguments) <= 25
