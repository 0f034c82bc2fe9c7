"""Two bots on one database, each with a shard: what is asked of one holds in the other."""

import asyncio

import pytest
from msgspec.structs import replace

from adapters.contract import Edited, Joined, Room
from adapters.discord.platform import DISCORD
from adapters.shards import Shards
from bot.config.load import Config
from bot.state.control import Control, copy_control
from brain.brain import Brain
from brain.message import Message
from brain.storage.opening import open_storage
from brain.storage.sql import UnavailableError
from tests.bot.stage import ANA, BO, CONFIG, GENERAL, MOD, staged
from tests.discord_mock import until

FAR = Room(DISCORD, str(1 << 22), "30")
FAR_BRAIN = f"discord-{FAR.server}"


@pytest.fixture
async def near(tmp_path, postgres_url, caplog):
    async with staged(tmp_path / "near", url=postgres_url, shards=Shards.parse("0/2")) as stage:
        await stage.listen(GENERAL)
        yield stage
    assert 'File "' not in "\n".join(record.getMessage() for record in caplog.get_records("call"))


@pytest.fixture
async def far(tmp_path, postgres_url):
    config = Config(discord=CONFIG.discord)
    async with staged(tmp_path / "far", config, url=postgres_url, shards=Shards.parse("1/2")) as stage:
        await stage.listen(FAR)
        yield stage


def opted_out(stage):
    return stage.bot._state.control.has_opted_out(Message("", author=ANA.author))


async def both_hear_ana(near, far):
    await near.say("my quokkalith is green")
    await far.say("my quokkalith likes apples", room=FAR)
    await far.say("the kettle is on", BO, FAR)
    await far.bot.operations.flush()


async def outage(postgres, *stages):
    await asyncio.to_thread(postgres.stop)
    await until(lambda: all(stage.bot.away for stage in stages))


async def test_an_opt_out_and_an_opt_in_reach_the_other_process(near, far):
    await near.command("optout", ANA)
    await until(lambda: opted_out(far))
    await far.say("not to be learned", room=FAR)
    await far.command("optin", ANA, FAR)
    await until(lambda: not opted_out(near))
    await near.say("this one may be learned")
    await near.bot.operations.flush()
    assert await far.stored() == {"discord-1": ["this one may be learned"]}


async def test_a_name_too_long_to_store_is_refused_and_holds_up_no_opt_out(near, far):
    name = "".join(map(chr, range(0x4E00, 0x4E00 + 1500)))
    assert "too long" in await near.tells(f"ignore {name}", MOD)
    assert "cannot store" not in await near.tells("optout", ANA)
    await until(lambda: opted_out(far))


async def test_a_block_from_another_process_holds(near, far):
    control = await Control.open(near.storage)
    control.blocks.put(FAR_BRAIN, "free gems", FAR_BRAIN)
    await control.save()
    await control.close()
    await until(lambda: far.bot._state.control.blocks.under(FAR_BRAIN))
    await far.say("get your free gems here", room=FAR)
    await far.say("the kettle is on", room=FAR)
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on"]}


async def test_mydata_covers_the_other_processs_brains(near, far):
    await both_hear_ana(near, far)
    told = await near.command("mydata", ANA)
    assert "2 messages of yours" in told.text and b"likes apples" in told.files["mydata.jsonl"]
    assert FAR_BRAIN not in near.bot._state.pool.loaded


async def test_forgetme_is_confirmed_once_the_other_process_has_erased_too(near, far):
    await both_hear_ana(near, far)
    await far.command("save before", room=FAR)
    assert near.on_disk("quokkalith")
    assert "Erased 2 messages" in (await near.confirmed("forgetme", ANA)).text
    assert near.on_disk("quokkalith") == far.on_disk("quokkalith") == []
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on"]}


async def test_forgetme_reaches_a_line_that_the_other_process_had_yet_to_write(near, far):
    question = await near.command("forgetme", ANA)
    await far.say("the kettle is on", BO, FAR)
    async with far.bot._state.pool.use(FAR_BRAIN) as brain, brain._changing():  # which holds up writing
        await far.say("my quokkalith likes apples", room=FAR)
        await question.agree()
    await far.bot.operations.flush()
    await until(lambda: not far.on_disk("quokkalith"))
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on"]}


async def test_a_line_that_a_third_process_stores_after_forgetme_is_erased_too(near, far, postgres_url, tmp_path):
    """As when one that was cut off and replaced writes its backlog on its way out."""
    await near.confirmed("forgetme", ANA)
    await asyncio.sleep(0.5)
    async with await open_storage(tmp_path, postgres_url) as storage, await Brain.open(storage, FAR_BRAIN) as brain:
        await brain.learn_all([Message("my quokkalith is late", author=ANA.author), Message("the kettle is on")])
    await far.bot.upkeep()
    await until(lambda: not far.on_disk("quokkalith"), 20)
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on"]}


async def test_forgetme_reaches_the_backlog_of_a_brain_that_is_being_unloaded(near, far):
    await far.say("the kettle is on", BO, FAR)
    pool = far.bot._state.pool
    async with pool.use(FAR_BRAIN) as brain:
        pass
    async with brain._changing():  # which holds up writing
        await far.say("my quokkalith likes apples", room=FAR)
        far.now += 3600
        pool.trim()
        await near.confirmed("forgetme", ANA)
        await until(lambda: opted_out(far))
        await asyncio.sleep(0.5)
    await pool.rest()
    await until(lambda: not far.on_disk("quokkalith"), 20)
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on"]}


async def test_a_process_that_hears_nothing_of_a_forgetme_finds_it_in_its_upkeep(near, far):
    far.storage.server._listeners["mynah_control"].clear()
    await near.confirmed("forgetme", ANA)
    await far.say("my quokkalith likes apples", room=FAR)
    await far.bot.operations.flush()
    assert far.on_disk("quokkalith")
    await far.bot.upkeep()
    assert opted_out(far) and not far.on_disk("quokkalith")


async def test_a_forgetme_whose_search_fails_is_finished_though_the_connection_was_never_lost(near, monkeypatch):
    async def refused(author):
        raise UnavailableError("The database allows no more connections.")

    await near.say("my quokkalith is green")
    question = await near.command("forgetme", ANA)
    with monkeypatch.context() as patch:
        patch.setattr(near.storage, "holding", refused)
        assert "NOT erased" in (await question.agree()).text
    assert near.on_disk("quokkalith")
    await near.bot.upkeep()
    assert not near.on_disk("quokkalith")


async def test_forgetme_reaches_the_half_made_snapshot_of_a_killed_process(near, postgres, postgres_url):
    await near.say("my quokkalith is green")
    await near.command("save monday")
    postgres.sql(
        """UPDATE mynah.stores SET snapshot = '.draft', time = NULL WHERE snapshot = 'monday';
           DELETE FROM mynah.all_messages WHERE store IN (SELECT id FROM mynah.stores WHERE snapshot = '')""",
        postgres_url,
    )
    await near.restart()
    assert near.on_disk("quokkalith")
    await near.confirmed("forgetme", ANA)
    await near.bot.upkeep()
    assert not near.on_disk("quokkalith")


async def test_what_is_said_after_opting_in_again_is_kept(near, far):
    await near.confirmed("forgetme", ANA)
    await until(lambda: opted_out(far))
    await near.command("optin", ANA)
    await until(lambda: not opted_out(far))
    await far.say("my quokkalith is back", room=FAR)
    await far.bot.upkeep()
    assert await far.stored() == {FAR_BRAIN: ["my quokkalith is back"]}


async def test_forgetme_erases_from_the_brains_of_a_process_that_is_down_and_lets_go_of_them(near, far):
    await both_hear_ana(near, far)
    await far.stop()
    assert "Erased 2 messages" in (await near.confirmed("forgetme", ANA)).text
    assert near.on_disk("quokkalith") == []
    await until(lambda: FAR_BRAIN not in near.bot._state.pool.loaded)
    await near.bot._state.pool.rest()
    await far.start()
    await far.say("my quokkalith is back", room=FAR)
    await far.say("the tea is ready", BO, FAR)
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on", "the tea is ready"]}
    assert far.on_disk("quokkalith") == []


async def test_a_process_finishes_what_was_left_for_it_before_it_starts(near, far, monkeypatch):
    await both_hear_ana(near, far)
    await far.stop()
    monkeypatch.setattr(near.storage.peers, "patience", ())
    assert "will keep trying" in (await near.confirmed("forgetme", ANA)).text
    assert near.on_disk("quokkalith")
    await far.start()
    assert far.on_disk("quokkalith") == []


async def test_without_the_database_it_answers_confirms_no_erasure_and_catches_up(near, far, postgres):
    await both_hear_ana(near, far)
    question = await near.command("forgetme", ANA)
    await outage(postgres, near, far)
    await far.say("my quokkalith is hungry", room=FAR)
    await far.say("the tea is ready", BO, FAR)
    assert "backlog of 2 messages" in await far.tells("status", MOD, FAR)
    assert await far.ask("is the kettle on", room=FAR)
    assert "cannot reach my database" in await far.tells("mydata", BO, FAR)
    answer = (await question.agree()).answers[-1]
    assert "NOT erased" in answer and "Erased" not in answer
    await asyncio.to_thread(postgres.start)
    await until(lambda: opted_out(far) and far.on_disk("tea is ready") and not far.on_disk("quokkalith"))
    await until(lambda: not near.on_disk("quokkalith"))
    assert await far.stored() == {FAR_BRAIN: ["the kettle is on", "the tea is ready", "is the kettle on"]}


async def test_what_was_deleted_in_a_downtime_is_unlearned_even_if_the_database_is_away_at_first(near, postgres):
    deleted = await near.say("my quokkalith is green")
    await near.say("the kettle is on", BO)
    await near.restart()
    near.past[GENERAL.channel].remove(deleted)
    await outage(postgres, near)
    connecting = asyncio.create_task(near.survey(GENERAL, after_downtime=True))
    await asyncio.to_thread(postgres.start)
    await connecting
    assert await near.stored() == {"discord-1": ["the kettle is on"]}


async def test_words_taken_back_while_another_process_has_the_brain_are_not_kept(near, postgres_url, tmp_path):
    async with await open_storage(tmp_path, postgres_url) as storage, await Brain.open(storage, "discord-1"):
        first, _ = await near.say("my quokkalith is green"), await near.say("the kettle is on", BO)
        near.storage.peers.patience = ()
        await near.happen(Edited(GENERAL, replace(first, text="other words")))
    await near.bot.upkeep()
    assert await near.stored() == {"discord-1": ["the kettle is on"]}


async def test_a_shards_list_of_servers_says_nothing_of_another_shards(near, far):
    await both_hear_ana(near, far)
    await far.happen(Joined(DISCORD, frozenset({FAR.server}), account="500"))
    await near.restart()
    await near.happen(Joined(DISCORD, frozenset({GENERAL.server}), account="500"))
    assert set(await near.stored()) == {"discord-1", FAR_BRAIN}
    assert FAR.server not in near.bot._state.control.places.scopes


async def test_the_control_data_moves_between_the_databases_whole(near, far, tmp_path):
    await near.command("optout", ANA)
    await far.command("block nul\0here", MOD, FAR)
    await copy_control(near.storage, tmp_path / "files")
    await near.storage.server.session_value("DELETE FROM records")
    await copy_control(tmp_path / "files", near.storage)
    await far.restart()
    assert opted_out(far) and await far.bot._state.control.blocked(FAR_BRAIN)
