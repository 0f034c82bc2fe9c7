"""An admin's first hour: many channels at once, and commands shown to those who may use them."""

from tests.discord_world import discord_world, small_talk, told


def notices(channel):
    return sum("/mynah optout" in message.content for message in channel.history())


async def test_all_public_channels_get_the_notice_once_and_are_backfilled(tmp_path):
    async with discord_world(tmp_path) as world:
        games, news = world.guild.create_text_channel("games"), world.guild.create_text_channel("news")
        staff = world.restricted("staff", world.admins)
        world.set_overwrites(news, {world.me: False}, "send_messages")
        for channel in (world.general, games, news, staff, world.thread(games)):
            await world.chat(channel, [f"said in {channel.name}"], heard=False)
        for _ in range(2):
            asked = await world.command(world.admin, "setup")
            await world.admin.click(asked.response, label="All public channels")
        report = "\n".join(message.content for message in world.general.history(viewer=world.admin))
        assert "in 2 channels" in report and "left out #news" in report and "3 learned" in report
        assert sorted(await world.everything()) == ["said in games", "said in general", "said in thread"]
        assert [notices(channel) for channel in (world.general, games, news, staff)] == [1, 1, 0, 0]
        assert await world.ask("hello", games)


async def test_picked_channels_are_listened_to_with_or_without_their_history(tmp_path):
    async with discord_world(tmp_path) as world:
        staff = world.restricted("staff", world.admins)
        await world.chat(staff, ["long ago"], heard=False)
        asked = await world.command(world.admin, "setup", history="no")
        assert "First choose" in told(await world.admin.click(asked.response, label="Use these"))
        await world.admin.select(asked.response, [staff])
        await world.admin.click(asked.response, label="Use these")
        await world.admin.send(staff, "just now")
        await world.ana.send(world.general, "not picked")
        assert await world.everything() == ["just now"] and await world.texts() == []


async def test_an_admin_who_is_demoted_before_picking_sets_up_nothing(tmp_path):
    async with discord_world(tmp_path) as world:
        asked = await world.command(world.admin, "setup")
        world.backend.remove_member_role(world.guild.id, world.admin.id, world.admins.id)
        await world.admin.click(asked.response, label="All public channels")
        assert "Only admins" in world.general.history(viewer=world.admin)[-1].content
        assert notices(world.general) == 0


async def test_each_person_is_shown_the_commands_that_they_may_use_and_no_others(tmp_path):
    async with discord_world(tmp_path) as world:
        signatures = [each for each in world.listener.signatures if not each.joins]
        for role, who in enumerate((world.ana, world.mod, world.admin)):
            offered = dict(reversed(name.split()) for name in who.available_commands(world.general))
            assert sorted(offered) == sorted(each.name for each in signatures if each.role <= role)
            for name in offered if role else ():
                assert told(await world.command(who, "help", command=name)).startswith(f"/{offered[name]} {name}")


async def test_people_can_imitate_themselves_without_letting_others(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(100), speakers=[world.ana])
        said = await world.command(world.ana, "imitate", who=world.ana)
        assert not said.ephemeral and set(told(said).lower().split()) & set(" ".join(small_talk(100)).split())
        assert "imitable on" in told(await world.command(world.bo, "imitate", who=world.ana))
