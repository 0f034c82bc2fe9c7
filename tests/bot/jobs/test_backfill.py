import gzip
import io
import zipfile

from adapters.contract import Deleted, Upload
from adapters.discord.platform import DISCORD
from adapters.discord.settings import DiscordSettings
from adapters.irc.settings import IrcSettings
from bot.config.load import Config
from brain import jsonl
from tests.bot.stage import ANA, BO, GENERAL, IRC_ANA, LAB, MOD, RANDOM, STAFF, THREAD, restricted, staged


def fill(stage, count, room=GENERAL):
    return [stage.post(f"old line {number} of {room.channel}", (ANA, BO)[number % 2], room) for number in range(count)]


def upload(name, content):
    async def read():
        return content

    return Upload(name, len(content), read)


async def test_a_backfill_stays_responsive_stops_resumes_and_learns_nothing_twice(stage):
    await stage.say("heard live")
    fill(stage, 450)
    fill(stage, 20, THREAD)
    stage.known_threads = [THREAD]
    seen = []

    async def interrupt():
        seen.extend([await stage.tells("status", ANA), await stage.tells("backfill")])
        await stage.command("backfill cancel")

    stage.on_page = interrupt
    assert "stopped: 100 read" in await stage.tells("backfill")
    assert "backfill is running" in seen[0]
    assert "already running" in seen[1]
    stage.on_page = None
    await stage.restart()
    assert "done: 371 read, 370 learned" in await stage.tells("backfill")
    assert "done: 471 read, 0 learned" in await stage.tells("backfill")
    texts = (await stage.stored())["discord-1"]
    assert len(texts) == len(set(texts)) == 471


async def test_a_backfill_respects_opt_outs_and_never_brings_back_what_was_erased(stage):
    await stage.say("regretted words", BO)
    fill(stage, 4)
    await stage.confirmed("forget regretted", MOD)
    await stage.command("optout", ANA)
    await stage.survey(restricted(GENERAL))
    await stage.command("backfill", room=restricted(GENERAL))
    assert await stage.stored() == {"discord-1-bb": ["old line 1 of 10", "old line 3 of 10"]}


async def test_a_channel_that_turns_private_during_a_backfill_leaves_nothing_in_public(stage):
    fill(stage, 250)
    stage.on_page = lambda: stage.survey(restricted(GENERAL))
    await stage.command("backfill")
    assert {name: len(texts) for name, texts in (await stage.stored()).items()} == {"discord-1-bb": 250}


async def test_backfill_all_brings_back_a_channel_that_was_private_for_a_while_less_what_was_erased(stage):
    private = restricted(GENERAL)
    for text in ("said in public", "erased in public", "erased in private"):
        await stage.say(text)
    await stage.confirmed("forget erased in public", MOD)
    await stage.survey(private)
    await stage.say("said in private", room=private)
    await stage.confirmed("forget erased in private", MOD, private)
    await stage.command("import", room=private, file=upload("a.jsonl", b'{"text": "never in the history"}'))
    await stage.survey(GENERAL)
    assert "0 learned" in await stage.tells("backfill")
    assert "1 learned" in await stage.tells("backfill all")
    assert await stage.stored() == {
        "discord-1": ["said in public", "said in private"],
        "discord-1-bb": ["never in the history"],
    }


async def test_after_a_reset_a_backfill_starts_again_from_the_newest(stage):
    fill(stage, 250)
    stage.on_page = lambda: stage.confirmed("reset")
    assert "stopped" in await stage.tells("backfill")
    stage.on_page = None
    assert "250 learned" in await stage.tells("backfill")


async def test_a_backfill_needs_learning_to_be_on_and_a_history(stage):
    fill(stage, 3, RANDOM)
    assert "listen" in await stage.tells("backfill", room=RANDOM)
    assert "mynah import" in await stage.tells("backfill", room=LAB)
    assert await stage.stored() == {}


async def test_an_attached_file_is_learned_less_those_who_opted_out_and_goes_with_its_channel(stage):
    await stage.command("optout", IRC_ANA, LAB)
    lines = b'{"text": "from the attic", "author": "cy"}\n{"text": "keep me out", "author": "ANA"}\n'
    told = await stage.command("import", file=upload("../../old log.jsonl.gz", gzip.compress(lines)))
    assert "Learned 1 of 2 messages. Skipped: 1 opted out." in told.text
    assert list((stage.data / "uploads").iterdir()) == []
    assert await stage.stored() == {"discord-1": ["from the attic"]}
    await stage.happen(Deleted(DISCORD, "1", GENERAL.channel))
    assert await stage.stored() == {}


async def test_an_export_attached_in_another_channel_obeys_erasures_before_and_after(stage):
    said = [await stage.say(text) for text in ("erased before", "deleted after", "kept")]
    await stage.confirmed("forget erased before", MOD)
    told = await stage.command("import", room=STAFF, file=upload("a.jsonl", b"".join(map(jsonl.dump, said))))
    assert "1 erased" in told.text
    await stage.happen(Deleted(DISCORD, "1", GENERAL.channel, (said[1].id,)))
    assert await stage.stored() == {"discord-1": ["kept"], "discord-1-aa": ["kept"]}


async def test_an_attached_log_is_read_with_the_configured_bridges_and_nick(tmp_path):
    network = IrcSettings("irc.test", channels=("#lab",), nick="polly", bridges=("gw",))
    async with staged(tmp_path / "data", Config(discord=DiscordSettings(), irc=(network,))) as stage:
        await stage.command("import", file=upload("a.log", b"18:00 < gw> <ana> hello there\n18:01 < polly> squawk\n"))
        assert await stage.stored() == {"discord-1": ["hello there"]}


async def test_the_good_files_of_an_attached_archive_are_learned_and_the_others_named(stage):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.jsonl", '{"text": "before the fault"}\n' * 1500 + '{"text": ')
        archive.writestr("b.log", "18:00 < ana> a good line\n")
        archive.writestr("c.log", "18:00 | ana | no known layout\n" * 3)
    told = await stage.command("import", file=upload("logs.zip", packed.getvalue()))
    assert all(part in told.text for part in ("Learned 1 from 1 file", "logs.zip/a.jsonl", "logs.zip/c.log"))
    assert await stage.stored() == {"discord-1": ["a good line"]}


async def test_a_bad_attachment_gets_a_clear_error_and_changes_nothing(stage):
    told = await stage.command("import", file=upload("cat.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9))
    assert "cat.png" in told.whispers[0]
    assert "upload" not in told.whispers[0]
    assert "over 100 MB" in (await stage.command("import", file=Upload("big.txt", 10**9, None))).text
    assert "script" in (await stage.command("import", file=upload("a.txt", b"hello"), format="scirpt")).text
    assert await stage.stored() == {}
