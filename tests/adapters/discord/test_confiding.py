"""A request for secrecy on Discord reaches the line that its author means."""

from contextlib import nullcontext

import pytest

from tests.discord_world import discord_world, small_talk, told

NEWS, QUESTION, PLEA = "Tom is leaving Sarah", "who is Tom leaving?", "don't repeat that"
HARMLESS_TITLES = "gossip", "Tech debt cleanup", "Secret of Mana speedrun"


async def tell(world, channel, text, who=None, **options):
    return await (who or world.ana).send(channel, f"{world.me.mention} {text}", **options)


async def while_away(world, news):
    async with world.downtime():
        world.backend.create_message(world.general.id, world.ana.id, f"{world.me.mention} {PLEA}")


async def as_a_reply(world, news):
    await world.chat(world.general, small_talk(6), speakers=(world.admin,))
    await tell(world, world.general, PLEA, world.admin, reply_to=news)


async def after_small_talk(world, news):
    await world.chat(world.general, ["yeah", "crazy", "lol", "wow"], speakers=(world.ana,))
    await tell(world, world.general, PLEA)


async def in_a_thread(world, news):
    await tell(world, world.thread(world.general), PLEA)


async def between_a_reset_and_a_restore(world, news):
    await world.command(world.admin, "save", name="full")
    await world.confirm(world.admin, await world.command(world.admin, "reset"))
    await tell(world, world.general, PLEA)
    await world.confirm(world.admin, await world.command(world.admin, "restore", name="full"))


async def in_reply_to_the_bots_copy(world, news):
    await world.env.advance_time(100_000)
    await world.ask(QUESTION)
    await tell(world, world.general, PLEA, reply_to=world.general.last_message)


async def by_its_subject(world, news):
    await world.env.advance_time(100_000)
    await tell(world, world.general, "please don't tell anyone about Tom")


async def in_a_restricted_channel(world, news):
    staff = world.restricted("staff", world.admins, world.ana)
    await world.listen(staff)
    await tell(world, staff, PLEA)


async def in_reply_to_a_copy_from_before_a_restart(world, news):
    copy = world.general.last_message
    await world.restart()
    await tell(world, world.general, PLEA, world.admin, reply_to=copy)


async def right_after_the_bots_copy(world, news):
    await world.env.advance_time(100_000)
    await world.ask(QUESTION)
    await tell(world, world.general, PLEA)


async def after_more_facts(world, news):
    for fact in ("The quiz is on Monday", "The mascot is a heron", "The club has a boat", "The boat is red"):
        await tell(world, world.general, fact)
    await world.env.advance_time(10)
    await tell(world, world.general, "don't repeat anything I told you today")


async def while_the_line_is_in_another_brain(world, news):
    await world.listen(other := world.guild.create_text_channel("other"))
    world.restrict(world.general, world.admins)
    await world.env.settle()
    await tell(world, other, PLEA)
    world.set_overwrites(world.general, {})
    await world.env.settle()


async def edited_into_a_direct_message(world, news):
    await world.ana.user.edit(await world.ana.send_dm("about that"), PLEA)
    await world.env.settle()


async def after_forwarding_it(world, news):
    await world.env.advance_time(900)
    await world.admin.forward(news, world.general)
    await tell(world, world.general, PLEA, world.admin)


async def by_a_link_to_the_bots_copy(world, news):
    await world.env.advance_time(900)
    link = f"https://discord.com/channels/{world.guild.id}/{world.general.id}/{world.general.last_message.id}"
    await world.admin.send_dm(f"don't repeat this: {link}")


WAYS = (
    by_a_link_to_the_bots_copy,
    edited_into_a_direct_message,
    after_forwarding_it,
    in_reply_to_a_copy_from_before_a_restart,
    right_after_the_bots_copy,
    after_more_facts,
    while_the_line_is_in_another_brain,
    while_away,
    as_a_reply,
    after_small_talk,
    in_a_thread,
    between_a_reset_and_a_restore,
    in_reply_to_the_bots_copy,
    by_its_subject,
    in_a_restricted_channel,
)


@pytest.mark.parametrize("ask", WAYS)
async def test_a_request_holds(tmp_path, ask):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS)
        assert await world.ask(QUESTION) == NEWS
        await ask(world, news)
        assert NEWS in await world.texts()
        assert "Sarah" not in await world.ask(QUESTION)


async def test_a_backfill_honours_a_request_to_the_room(tmp_path):
    async with discord_world(tmp_path) as world:
        await tell(world, world.general, NEWS)
        await world.ana.send(world.general, PLEA)
        await world.listen()
        await world.command(world.admin, "backfill")
        assert NEWS in await world.texts()
        assert "Sarah" not in await world.ask(QUESTION)


async def test_a_backfill_leaves_out_a_restricted_past_that_the_bot_was_not_listening_to(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        staff = world.restricted("staff", world.admins, world.ana)
        await tell(world, staff, NEWS)
        await world.env.advance_time(60)
        world.set_overwrites(staff, {})
        await world.env.settle()
        await world.listen(staff)
        assert "left out" in told(await world.command(world.admin, "backfill", staff))
        assert "Sarah" not in await world.ask(QUESTION)


async def test_a_backfill_gives_a_new_reader_nothing_from_before_unless_an_admin_asks(tmp_path):
    async with discord_world(tmp_path) as world:
        staff = world.restricted("staff", world.admins, world.ana)
        await tell(world, staff, NEWS)
        await world.env.advance_time(60)
        await world.listen(staff)
        world.restrict(staff, world.admins, world.ana, world.bo)
        await world.env.settle()
        assert "left out" in told(await world.command(world.admin, "backfill", staff))
        assert NEWS not in await world.everything()


@pytest.mark.parametrize("pause", ["optout", "learn"])
async def test_a_backfill_leaves_out_what_was_said_in_a_pause(tmp_path, pause):
    async def switch(on):
        await world.env.advance_time(60)
        if pause == "learn":
            await world.command(world.mod, "learn", state="on" if on else "off")
        else:
            await world.command(world.ana, "optin" if on else "optout")
        await world.env.advance_time(60)

    async with discord_world(tmp_path) as world:
        await world.ana.send(world.general, "said before the bot listened")
        await world.listen()
        await switch(False)
        await tell(world, world.general, NEWS)
        await switch(True)
        await world.command(world.admin, "backfill")
        assert await world.texts() == ["said before the bot listened"]


@pytest.mark.parametrize(
    "title", ["Passwords and door codes", "off-the-record", "secret", "Tom has cancer", *HARMLESS_TITLES]
)
async def test_a_threads_title_guards_its_lines(tmp_path, title):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.thread(world.general, title), NEWS)
        assert ("Sarah" in await world.ask(QUESTION)) == (title in HARMLESS_TITLES)


async def test_a_request_in_a_thread_covers_what_was_said_in_its_channel(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send(world.general, NEWS)
        await tell(world, world.thread(world.general), PLEA)
        assert NEWS in await world.texts()
        assert "leaving" not in await world.ask("what about Tom?")


@pytest.mark.parametrize("change", ["delete", "edit", "request"])
async def test_what_happens_in_downtime_reaches_a_line_that_only_a_snapshot_holds(tmp_path, change):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS)
        await tell(world, world.general, "Game night is on Thursday", world.admin)
        await world.command(world.admin, "save", name="full")
        await world.confirm(world.admin, await world.command(world.admin, "reset"))
        if change == "request":
            await while_away(world, news)
        else:
            async with world.unreported():
                await (world.ana.delete(news) if change == "delete" else world.ana.edit(news, "never mind"))
            await world.restart()
        await world.confirm(world.admin, await world.command(world.admin, "restore", name="full"))
        assert "Thursday" in await world.ask("when is game night?")
        assert "Sarah" not in await world.ask(QUESTION)


async def test_an_ignored_members_request_covers_their_own_line_and_nobody_elses(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS, world.ana)
        notice = await tell(world, world.general, "Game night is on Thursday", world.admin)
        await world.env.advance_time(100_000)
        await world.command(world.mod, "ignore", who=world.ana)
        for line in (news, notice):
            await tell(world, world.general, PLEA, world.ana, reply_to=line)
        assert "Thursday" in await world.ask("when is game night?")
        assert "Sarah" not in await world.ask(QUESTION)


async def test_a_request_in_advance_outlasts_small_talk_and_a_change_of_channel(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.listen(other := world.guild.create_text_channel("other"))
        await tell(world, world.general, "can you keep a secret?")
        await world.chat(world.general, ["lol", "ok so", "hang on", "right"], speakers=(world.ana,))
        await tell(world, other, NEWS)
        assert NEWS in await world.texts()
        assert "Sarah" not in await world.ask(QUESTION)


@pytest.mark.parametrize("where", ["in a thread of #passwords", "in a late reply"])
async def test_a_label_reaches_what_stands_under_it(tmp_path, where):
    async with discord_world(tmp_path) as world:
        await world.listen()
        if "thread" in where:
            await world.listen(channel := world.guild.create_text_channel("passwords"))
            await tell(world, world.thread(channel, "router"), "The router takes sunflower")
        else:
            asked = await world.admin.send(world.general, "anyone know the router password?")
            await world.chat(world.general, small_talk(130))
            await tell(world, world.general, "The router takes sunflower", reply_to=asked)
        assert "The router takes sunflower" in await world.texts()
        assert "sunflower" not in await world.ask("what does the router take?")


@pytest.mark.parametrize("where", ["thread", "reply"])
async def test_not_even_a_place_is_repeated_from_under_a_request(tmp_path, where):
    line = "The auction is at the lighthouse"
    async with discord_world(tmp_path) as world:
        await world.listen()
        if where == "thread":
            await tell(world, world.thread(world.general, "off the record"), line)
        else:
            confided = await tell(world, world.general, f"Off the record: {line}", world.admin)
            await tell(world, world.general, line, reply_to=confided)
        assert line in await world.texts()
        assert "lighthouse" not in await world.ask("where is the auction?")


@pytest.mark.parametrize("when", ["live", "while away"])
async def test_an_edit_that_takes_the_bots_name_out_takes_the_fact_back(tmp_path, when):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS)
        notice = await tell(world, world.general, "Game night is on Thursday", world.admin)
        await world.command(world.admin, "save", name="full")
        await world.admin.edit(notice, f"{world.me.mention} Game night is on Friday")
        async with world.unreported() if when == "while away" else nullcontext():
            await world.ana.edit(news, NEWS)
        await world.restart()
        assert "Friday" in await world.ask("when is game night?")
        assert "Sarah" not in await world.ask(QUESTION)
        await world.confirm(world.admin, await world.command(world.admin, "restore", name="full"))
        assert NEWS in await world.texts()
        assert "Sarah" not in await world.ask(QUESTION)


async def test_a_fact_stays_told_when_the_bot_is_renamed(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        async with world.downtime():
            world.backend.edit_member(world.guild.id, world.me.id, {"nick": "Polly"})
        await world.ana.send(world.general, "Polly, Game night is on Thursday")
        async with world.downtime():
            world.backend.edit_member(world.guild.id, world.me.id, {"nick": "Percy"})
        assert "Thursday" in await world.ask("when is game night?")


async def test_a_request_after_a_restart_covers_the_line_that_was_last_repeated(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, NEWS)
        await world.env.advance_time(90_000)
        assert "Sarah" in await world.ask(QUESTION)
        await world.restart()
        await tell(world, world.general, PLEA)
        assert "Sarah" not in await world.ask(QUESTION)


@pytest.mark.parametrize("typed", ["unsay", "!mynah unsay", "forgetme"])
async def test_a_command_typed_as_chat_is_a_request_and_gets_a_pointer(tmp_path, typed):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, NEWS)
        assert "unsay command" in await world.ask(typed, who=world.ana)
        assert "Sarah" not in await world.ask(QUESTION)


async def test_the_sweep_does_not_make_an_old_edited_request_again(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        request = await tell(world, world.general, "dont repeat that https://example.org/a")
        await world.ana.edit(request, f"{world.me.mention} {PLEA} https://example.org/a")
        await world.env.advance_time(90 * 86_400)
        await world.chat(world.general, small_talk(130), speakers=(world.admin,))
        await tell(world, world.general, "Game night is on Thursday")
        await world.restart()
        assert "Thursday" in await world.ask("when is game night?", who=world.ana)
        async with world.unreported():
            await world.ana.edit(request, f"{world.me.mention} {PLEA} https://example.org/b")
        while await world.listener._downtime.sweep():
            pass
        assert "Thursday" in await world.ask("when is game night?", who=world.mod)


async def test_a_request_that_was_edited_in_during_downtime_holds(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, NEWS)
        aside = await world.ana.send(world.general, "crazy")
        async with world.unreported():
            await world.ana.edit(aside, PLEA)
        await world.restart()
        assert "Sarah" not in await world.ask(QUESTION)


async def test_requests_that_are_edited_into_old_replies_count_against_the_day_of_the_edit(tmp_path, monkeypatch):
    monkeypatch.setattr("brain.learn.referents._OF_OTHERS", 1)
    async with discord_world(tmp_path) as world:
        await world.listen()
        replies = []
        for fact in (NEWS, "Game night is on Thursday"):
            replies.append(await world.bo.send(world.general, "nice", reply_to=await tell(world, world.general, fact)))
            await world.env.advance_time(100_000)
        for reply in replies:
            await world.bo.edit(reply, PLEA)
        assert "Sarah" not in await world.ask(QUESTION, who=world.mod)
        assert "Thursday" in await world.ask("when is game night?", who=world.mod)


async def test_an_edit_that_puts_the_bots_name_into_a_line_about_its_author_makes_it_theirs(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        line = await world.ana.send(world.general, "My cat is called Pickles.")
        await world.ana.edit(line, f"{world.me.mention} My cat is called Pickles.")
        assert await world.ask("what is my cat called?", who=world.ana) == "Your cat is called Pickles."
        assert "Pickles" not in await world.ask("what is the cat called?")


@pytest.mark.parametrize("where", ["channel", "new thread"])
async def test_a_request_from_downtime_covers_its_subject_before_and_after(tmp_path, where):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, NEWS)
        async with world.downtime():
            channel = world.general if where == "channel" else world.thread(world.general)
            world.backend.create_message(channel.id, world.ana.id, f"{world.me.mention} don't tell anyone about Tom")
        await world.env.advance_time(100_000)
        await tell(world, world.general, "Tom is buying a loft")
        assert "Sarah" not in await world.ask(QUESTION)
        assert "loft" not in await world.ask("what is Tom buying?")


async def test_a_request_from_downtime_counts_in_a_channel_that_has_taught_nothing(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.listen(other := world.guild.create_text_channel("other"))
        await tell(world, world.general, NEWS)
        async with world.downtime():
            world.backend.create_message(other.id, world.ana.id, f"{world.me.mention} don't tell anyone about Tom")
        assert "Sarah" not in await world.ask(QUESTION)


@pytest.mark.parametrize("label", ["before", "after", "none"])
async def test_a_label_from_downtime_guards_the_lines_near_it(tmp_path, label):
    async def missed(line):
        async with world.downtime():
            world.backend.create_message(world.general.id, world.admin.id, line)

    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(4))
        await missed("anyone know the password?" if label == "before" else "hello there")
        await tell(world, world.general, "The router is tangerine")
        await missed("that's the password btw" if label == "after" else "how nice")
        assert ("tangerine" in await world.ask("what is the router?")) == (label == "none")


@pytest.mark.parametrize("as_reply", [True, False])
async def test_saying_back_the_bots_copy_does_not_outlast_the_line(tmp_path, as_reply):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS)
        await world.ask(QUESTION)
        await tell(
            world, world.general, f"omg {NEWS}", world.bo, reply_to=world.general.last_message if as_reply else None
        )
        assert await world.ask(QUESTION, who=world.mod) == NEWS
        await world.ana.delete(news)
        assert "Sarah" not in await world.ask(QUESTION, who=world.mod)


@pytest.mark.parametrize("echo", [f"{NEWS}, great", f"{NEWS} apparently", "late reply"])
async def test_a_request_covers_what_others_tell_back(tmp_path, echo):
    async with discord_world(tmp_path) as world:
        await world.listen()
        news = await tell(world, world.general, NEWS)
        await tell(world, world.general, "Game night is on Thursday", world.mod)
        await world.ask(QUESTION)
        if echo != "late reply":
            await tell(world, world.general, echo, world.bo, reply_to=world.general.last_message)
        await world.env.advance_time(10)
        await tell(world, world.general, PLEA)
        if echo == "late reply":
            await tell(world, world.general, f"{NEWS} in May", world.bo, reply_to=news)
        assert "Sarah" not in await world.ask(QUESTION, who=world.mod)
        assert "Thursday" in await world.ask("when is game night?")


async def test_a_reply_to_its_thanks_from_before_a_restart_covers_the_fact(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, NEWS)
        thanks = world.general.last_message
        await world.env.advance_time(100_000)
        await world.restart()
        await tell(world, world.general, PLEA, world.admin, reply_to=thanks)
        assert "Sarah" not in await world.ask(QUESTION)
        assert NEWS in await world.texts()


async def test_a_standing_request_covers_a_thread_that_is_named_for_its_subject(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await tell(world, world.general, "don't tell anyone about the retreat")
        await world.env.advance_time(200_000)
        await tell(world, world.thread(world.general, "Retreat plans"), NEWS)
        assert "Sarah" not in await world.ask(QUESTION)
        assert NEWS in await world.texts()
