"""Every kind of erasure is in the journal before it starts, and is finished after an interruption."""

import asyncio
from contextlib import suppress

import pytest
from msgspec.structs import replace

from adapters.contract import Deleted, Edited
from adapters.discord.platform import DISCORD
from bot.privacy.erase import Erasure
from bot.state.control import Control
from brain.brain import Brain
from brain.message import MynahError
from brain.request import Selection
from brain.storage.folder import Folder
from brain.storage.spool import Spool
from tests.bot.stage import ANA, BO, GENERAL, MOD, STAFF
from tests.brain.learn.test_spool import on_disk, stalled

WAYS = {
    "forget": lambda stage, _: stage.confirmed("forget velvet walrus", MOD),
    "forgetme": lambda stage, _: stage.confirmed("forgetme", ANA),
    "edit": lambda stage, message: stage.happen(Edited(GENERAL, replace(message, text="other words"))),
    "delete": lambda stage, message: stage.happen(Deleted(DISCORD, "1", "10", (message.id,))),
}


async def journal_on_disk(data):
    control = await Control.open(data, write=False)
    await control.close()
    return list(control.journal)


@pytest.mark.parametrize("way", WAYS)
async def test_an_erasure_that_is_cut_short_at_its_start_is_finished_after_a_restart(stage, monkeypatch, way):
    message = await stage.say("the velvet walrus")
    await stage.say("something else", BO)
    seen = []

    async def cut_short(*_, **__):
        seen.extend(await journal_on_disk(stage.data))
        raise asyncio.CancelledError

    with monkeypatch.context() as patch, suppress(asyncio.CancelledError):
        patch.setattr(Brain, "forget", cut_short)
        patch.setattr(Brain, "edit", cut_short)
        await WAYS[way](stage, message)
    assert [name for name, _, _ in seen] == ["discord-1"]
    assert b"velvet" not in (stage.data / "control.db").read_bytes()
    await stage.say("a later velvet walrus", BO)
    await stage.restart()
    await stage.bot.upkeep()
    assert await stage.stored() == {"discord-1": ["something else", "a later velvet walrus"]}
    assert stage.on_disk("the velvet") == await journal_on_disk(stage.data) == []


async def test_a_finished_edit_has_left_the_journal_so_no_crash_erases_the_new_text(stage):
    await WAYS["edit"](stage, await stage.say("the velvet walrus"))
    assert await journal_on_disk(stage.data) == []
    assert await stage.stored() == {"discord-1": ["other words"]}


async def test_a_running_bot_finishes_what_another_process_left_in_the_journal(stage):
    await stage.say("the velvet walrus")
    shell = await Control.open(stage.data)
    async with Erasure(shell, None, None).journaled({"discord-1": Selection(author=ANA.author)}):
        await shell.close()
    await stage.bot.upkeep()
    assert stage.on_disk("velvet") == await journal_on_disk(stage.data) == []


async def test_a_moderators_forget_is_kept_for_a_brain_that_another_writer_holds(stage):
    await stage.listen(STAFF)
    await stage.say("the velvet walrus")
    await stage.say("a second velvet walrus", room=STAFF)
    await stage.say("something else", BO)
    await stage.restart()
    await stage.bot.close()
    async with await Brain.open(stage.data, "discord-1"):
        await stage.start()
        told = await stage.confirmed("forget velvet walrus")
        assert "will be finished" in told.text
        assert [name for name, _, _ in await journal_on_disk(stage.data)] == ["discord-1"]
        assert stage.on_disk("second velvet") == []
    await stage.restart()
    await stage.bot.upkeep()
    assert await stage.stored() == {"discord-1": ["something else"]}
    assert stage.on_disk("velvet") == []


async def test_keys_are_journaled_for_a_brain_that_cannot_be_read_and_a_text_is_not(stage):
    await stage.say("the velvet walrus")
    await stage.restart()
    path = stage.data / "brains/discord-1/brain.db"
    content, erasure = path.read_bytes(), stage.bot._services.erasure
    path.write_bytes(content[:5000])
    with pytest.raises(MynahError, match=r"damaged.*ask for the erasure again"):
        await erasure.erase_matches({"discord-1": Selection(text="velvet")})
    assert await journal_on_disk(stage.data) == []
    with pytest.raises(MynahError, match=r"damaged.*will be finished"):
        await erasure.erase_matches({"discord-1": Selection(discord_ids=(stage.past["10"][-1].id,))})
    path.write_bytes(content)
    await stage.bot.upkeep()
    assert stage.on_disk("velvet") == []


async def test_an_edit_after_a_reset_holds_after_a_restore(stage):
    message = await stage.say("the velvet walrus")
    await stage.say("something else", BO)
    await stage.command("save mine")
    await stage.confirmed("reset")
    await WAYS["edit"](stage, message)
    await stage.confirmed("restore mine")
    assert await stage.stored() == {"discord-1": ["something else"]}


async def test_forgetme_finds_a_message_that_a_crash_left_in_the_spool(stage):
    await stage.say("something else", BO)
    await stage.restart()
    await Spool(Folder(stage.data, "discord-1").spool).add([replace(stage.post("the velvet walrus"), key=7)])
    assert "Erased 1 message" in (await stage.confirmed("forgetme", ANA)).text
    assert stage.on_disk("velvet") == []


@pytest.mark.parametrize("way", ["edit", "delete"])
async def test_chat_reaches_the_disk_though_an_erasure_in_its_channel_waits_for_a_restore(stage, monkeypatch, way):
    message = await stage.say("the velvet walrus")
    await stage.command("save mine")
    async with stalled(monkeypatch, "replace_with", stage.confirmed("restore mine")):
        erasing = asyncio.create_task(WAYS[way](stage, message))
        await asyncio.sleep(0)
        await asyncio.wait_for(stage.say("heard meanwhile", BO), 20)
        await on_disk(stage.data, "heard meanwhile")
        assert not erasing.done()
    await erasing
    assert set((await stage.stored())["discord-1"]) - {"other words"} == {"heard meanwhile"}


async def test_nothing_is_said_from_a_brain_while_another_writer_keeps_an_erasure_waiting(stage):
    await stage.ask("The kingfisher nests by the weir", ANA)
    await stage.restart()
    async with await Brain.open(stage.data, "discord-1"):
        assert "weir" in await stage.ask("where does the kingfisher nest?", BO)
        assert "on record" in (await stage.confirmed("unsay kingfisher", ANA)).text
        assert not await stage.ask("where does the kingfisher nest?", BO)
    await stage.bot.upkeep()
    assert "weir" not in await stage.ask("where does the kingfisher nest?", BO)


async def test_a_page_that_was_fetched_before_an_edit_does_not_undo_it(stage):
    async def edit_once():
        if said in past:
            past[past.index(said)] = new = replace(said, text="never mind")
            await stage.happen(Edited(GENERAL, new))

    said = await stage.say("Tom is leaving Xanthe https://example.org/a")
    await stage.restart()
    for number in range(20):
        stage.post(f"missed {number}", BO)
    past = stage.past[GENERAL.channel]
    past[:0] = [replace(said, id=str(number), text=f"earlier {number}", author="102") for number in range(1, 200)]
    stage.on_page = edit_once
    await stage.survey(GENERAL, after_downtime=True)
    assert await stage.stored() == {"discord-1": ["never mind"]}
