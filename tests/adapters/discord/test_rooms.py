"""Two channels share an audience only if the same people can read them."""

import itertools
import random
from collections import defaultdict

import discord

from adapters.contract import Heard, Surveyed
from bot.privacy.readers import within
from tests.discord_world import discord_world


async def audiences(world, *channels):
    await world.env.settle()
    rooms = {room.channel: room.audience for room in world.listener.last(Surveyed).rooms}
    return [rooms[str(channel.id)] for channel in channels]


def grant_view(world, role, granted):
    permissions = discord.Permissions(view_channel=granted, send_messages=True, read_message_history=True)
    world.backend.edit_role(world.guild.id, role.id, {"permissions": permissions.value})


async def test_each_set_of_viewers_has_its_own_audience():
    async with discord_world() as world:
        staff, also_staff = world.restricted("a", world.mods), world.restricted("b", world.mods)
        with_ana, admins = world.restricted("c", world.mods, world.ana), world.restricted("d", world.admins)
        without_bo, adult = world.guild.create_text_channel("e"), world.guild.create_text_channel("f")
        world.set_overwrites(without_bo, {world.bo: False})
        world.age_gate(adult)
        public, first, second, *others = await audiences(
            world, world.general, staff, also_staff, with_ana, admins, without_bo, adult
        )
        assert public == "" and first == second and first.isalnum()
        assert len({public, first, *others}) == 6


async def test_overwrites_that_change_nobodys_view_change_no_audience():
    async with discord_world() as world:
        gods = world.guild.create_role("Gods", permissions=discord.Permissions(administrator=True))
        plain, padded = world.restricted("a", world.mods), world.restricted("b", world.mods, gods, world.guild.owner)
        read_only = world.guild.create_text_channel("news")
        world.set_overwrites(read_only, {world.guild.default_role: False}, "send_messages")
        world.set_overwrites(world.general, {world.mods: True, world.ana: True})
        first, second, *public = await audiences(world, plain, padded, read_only, world.general)
        assert first == second and public == ["", ""]


async def test_a_role_gated_server_shares_one_audience_that_outlasts_new_roles():
    async with discord_world() as world:
        members = world.guild.create_role("Members", permissions=discord.Permissions(view_channel=True))
        chat, welcome = world.guild.create_text_channel("chat"), world.guild.create_text_channel("welcome")
        world.set_overwrites(chat, {members: True})
        world.set_overwrites(welcome, {world.guild.default_role: True})
        staff = world.restricted("staff", world.mods)
        grant_view(world, world.guild.default_role, False)
        before = await audiences(world, world.general, chat, welcome, staff)
        assert before[0] == before[1] != "" and before[2] == "" and before[3] not in before[:3]

        grant_view(world, world.guild.create_role("Teal"), True)
        await world.restart()
        assert await audiences(world, world.general, chat, welcome, staff) == before


async def test_channels_that_the_bot_cannot_see_are_never_taken_for_each_other():
    async with discord_world() as world:
        hidden = [world.guild.create_text_channel("___hidden___") for _ in range(2)]
        for channel in hidden:
            world.set_overwrites(channel, {world.guild.default_role: False})
        assert len({"", *await audiences(world, *hidden, world.restricted("admins"))}) == 4


async def test_a_voice_channels_chat_is_for_those_who_may_connect():
    async with discord_world() as world:
        lounge, booth = world.guild.create_voice_channel("lounge"), world.guild.create_voice_channel("booth")
        world.set_overwrites(booth, {world.guild.default_role: False, world.mods: True}, "connect")
        assert [bool(audience) for audience in await audiences(world, lounge, booth)] == [False, True]


async def test_threads_and_posts_follow_their_parent_and_private_threads_are_private():
    async with discord_world() as world:
        forum = world.guild.create_forum_channel("forum")
        world.restrict(forum, world.ana)
        world.age_gate(world.general)
        for thread in (world.thread(forum), world.thread(world.general), world.thread(world.general, private=True)):
            await world.ana.send(thread, "hello")
        restricted, adult = await audiences(world, forum, world.general)
        assert [
            (heard.room.parent, heard.room.audience, heard.room.private) for heard in world.listener.all(Heard)
        ] == [
            (str(forum.id), restricted, False),
            (str(world.general.id), adult, False),
            (str(world.general.id), adult, True),
        ]
        assert restricted and adult


async def test_a_survey_follows_each_change_of_audience_and_nothing_else():
    async with discord_world() as world:
        staff = world.restricted("staff", world.mods, world.admins)
        [before] = await audiences(world, staff)
        surveys = len(world.listener.all(Surveyed))
        world.backend.edit_channel(staff.id, {"topic": "new", "parent_id": world.guild.create_category("Staff").id})
        await world.env.settle()
        assert len(world.listener.all(Surveyed)) == surveys

        world.backend.delete_role(world.guild.id, world.mods.id)
        assert await audiences(world, staff) != [before]
        assert not world.listener.last(Surveyed).after_downtime

        async with world.downtime():
            world.restrict(world.general, world.admins)
        assert await audiences(world, world.general) == await audiences(world, staff)
        assert world.listener.last(Surveyed).after_downtime


async def test_equal_audiences_have_equal_readers_whatever_the_overwrites():
    rng = random.Random(4)
    async with discord_world() as world:
        roles = [world.guild.create_role(f"role{number}") for number in range(3)]
        holdings = [held for size in range(4) for held in itertools.combinations(roles, size)]
        people = [world.member(f"person{number}", *held) for number, held in enumerate(holdings)]
        channels = [world.guild.create_text_channel(f"channel{number}") for number in range(30)]
        targets = [world.guild.default_role, *roles, people[0], people[3]]
        for _ in range(10):
            for role in targets[:4]:
                grant_view(world, role, rng.random() < 0.5)
            for channel in channels:
                chosen = rng.sample(targets, rng.randint(0, 4))
                world.set_overwrites(channel, {world.me: True} | {target: rng.random() < 0.5 for target in chosen})

            readers = defaultdict(set)
            for channel, audience in zip(channels, await audiences(world, *channels), strict=True):
                granted = (world.backend.compute_permissions(world.guild.id, who.id, channel.id) for who in people)
                readers[audience].add(tuple(discord.Permissions(bits).view_channel for bits in granted))
            assert all(len(sets) == 1 for sets in readers.values())
            assert readers[""] <= {(True,) * len(people)}


async def test_readers_are_never_taken_for_fewer_than_they_are():
    rng = random.Random(5)
    async with discord_world() as world:
        roles = [world.guild.create_role(f"role{number}") for number in range(3)]
        holdings = [held for size in range(4) for held in itertools.combinations(roles, size)]
        people = [world.member(f"person{number}", *held) for number, held in enumerate(holdings)]
        channels = [world.guild.create_text_channel(f"channel{number}") for number in range(30)]
        reading = discord.Permissions(view_channel=True, read_message_history=True)
        targets, compared = [world.guild.default_role, *roles, people[0], people[3]], 0
        for _ in range(10):
            for role in targets[:4]:
                granted = discord.Permissions(view_channel=rng.random() < 0.6, read_message_history=rng.random() < 0.7)
                world.backend.edit_role(world.guild.id, role.id, {"permissions": granted.value})
            for channel in channels:
                rule = {target: rng.random() < 0.5 for target in rng.sample(targets, rng.randint(0, 3))}
                world.set_overwrites(channel, rule, rng.choice(["view_channel", "read_message_history"]))
            await world.env.settle()
            rooms = {int(room.channel): room for room in world.listener.last(Surveyed).rooms}
            readers = {
                rooms[channel.id]: {who.id for who in people if world.permissions(who, channel) >= reading}
                for channel in channels
            }
            for (first, some), (second, others) in itertools.permutations(readers.items(), 2):
                if within(first.readers, second.readers):
                    compared += some != others
                    assert some <= others
                assert first.audience != second.audience or some == others
        assert compared > 100
