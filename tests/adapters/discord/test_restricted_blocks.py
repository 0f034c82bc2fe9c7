"""A block from a restricted channel shows in nothing that the other moderators are told."""

import pytest

from bot.state.control import Control
from tests.adapters.discord.test_authority import with_side_channel
from tests.discord_world import told


async def office_blocks(world, phrase, *, older):
    office = world.restricted("office", world.admins)
    await world.listen(office)
    if not older:
        await world.command(world.admin, "block", office, text=phrase)
        return
    async with world.downtime():
        control, realm = await Control.open(world.data), f"discord-{world.guild.id}"
        control.blocks.put(realm, phrase, realm)
        control.block_origins.put(realm, phrase, frozenset({str(office.id)}))
        await control.save()
        await control.close()


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("guesser", ["sid", "mod"])
async def test_a_right_guess_is_answered_like_a_wrong_one_and_lifts_nothing(tmp_path, guesser, older):
    async with with_side_channel(tmp_path) as world:
        await office_blocks(world, "falcon", older=older)
        lists = (world.mod, world.general), (world.mod, world.side), (world.sid, world.side)

        async def answers(guess):
            said = []
            for name in ("unblock", "block", "unblock", "unblock"):
                said.append(told(await world.command(getattr(world, guesser), name, world.side, text=guess)))
                said += [told(await world.command(who, "block", channel)) for who, channel in lists]
            return [each.replace(guess, "it") for each in said]

        assert await answers("falcon") == await answers("eagle")
        await world.ana.send(world.general, "a falcon nests here")
        assert await world.texts() == []
        assert told(await world.command(world.admin, "block")) == "Blocked here: falcon"

        await world.command(world.admin, "unblock", text="falcon")
        await world.ana.send(world.general, "a falcon nests here")
        assert await world.texts() == ["a falcon nests here"]


async def test_opening_the_channel_does_not_show_what_was_blocked_in_it(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.listen(office := world.restricted("office", world.admins, world.mod))
        await world.command(world.admin, "block", office, text="falcon")
        assert told(await world.command(world.mod, "block")) == "Blocked here: falcon"
        world.set_overwrites(office, {})
        await world.env.settle()
        assert told(await world.command(world.mod, "block")) == "Blocked here: nothing"
        assert told(await world.command(world.admin, "block")) == "Blocked here: falcon"
