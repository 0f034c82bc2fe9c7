"""The shell beside a running bot, each a process of its own, with a real IRC server."""

import asyncio
import json
import os
import signal
import sys
import threading
from contextlib import nullcontext
from pathlib import Path

import pytest

from adapters.importers import RefusedError
from bot.admin.remote import RemoteBot
from brain.message import Message, MynahError
from tests.irc_servers import HOST, Miniircd

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither these signals nor mode bits")


def configure(server, channels=("#lab",), top="", more=""):
    network = f'host = "{HOST}"\nport = {server.port}\ntls = false\nchannels = {json.dumps(channels)}\n'
    Path("config.toml").write_text(f'{top}\n[[irc]]\n{network}brain = "lab"\n{more}')


def log(*records):
    return "".join(json.dumps({"author": author, "text": text}) + "\n" for author, text in records)


def long_log(lines):
    return [Message(f"line {n} is about topic{n % 97}", author=f"member{n % 50}") for n in range(lines)]


class Running:
    def __init__(self, mynah, server, ana):
        self.mynah, self.server, self.ana = mynah, server, ana

    async def start(self, **options):
        self.process = self.mynah.start("run", **options)
        await self.ana.sees_join()

    async def shell(self, line, typed=""):
        return await asyncio.to_thread(self.mynah.finish, self.mynah.start(*line.split()), typed)

    async def remote(self):
        return await RemoteBot.find(self.mynah.data)

    async def status(self):
        return json.loads((await self.shell("status --json")).out)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition(status := await self.status()):
                pass
        return status

    async def texts(self):
        if remote := await RemoteBot.find(Path(os.environ["MYNAH_DATA"])):
            await remote.flush()
        return [json.loads(line)["text"] for line in (await self.shell("export --brain lab")).out.splitlines()]

    async def ask(self, text, channel="#lab"):
        self.ana.say(f"mynah: {text}", channel)
        return await self.ana.reply()

    def quits(self):
        return [line for line in self.ana.lines if line.startswith(b":mynah!") and b" QUIT" in line]


@pytest.fixture
async def bot(mynah, ngircd, visit):
    configure(ngircd)
    running = Running(mynah, ngircd, await visit(ngircd, "ana", "#lab", "#new"))
    await running.start()
    return running


async def test_import_forget_reset_and_restore_say_the_same_as_without_a_bot(bot, tmp_path, monkeypatch):
    Path("a.jsonl").write_text(log(("bo", "the zorp eats apples"), ("cy", "my xylograph collection"), ("cy", "!cmd")))
    script = [
        *("import a.jsonl", "import a.jsonl --json", "save first", "forget --author cy", "forget --author cy --yes"),
        *("forget --author cy --yes", "reset --yes", "restore nothing --yes", "restore first --yes"),
    ]

    async def transcript():
        results = [await bot.shell(f"{line} --brain lab") for line in script]
        return [(each.status, each.out.partition("before-")[0], each.err) for each in results]

    beside = await transcript()
    assert [status for status, _, _ in beside] == [0, 0, 0, 1, 0, 0, 0, 1, 0]
    assert await bot.texts() == ["the zorp eats apples"]
    assert not [path for path in bot.mynah.data.rglob("*") if path.is_file() and b"xylograph" in path.read_bytes()]
    assert [(each["name"], each["messages"]) for each in (await bot.status())["brains"]] == [("lab", 1)]
    assert await bot.ask("what does the zorp eat?")
    monkeypatch.setenv("MYNAH_DATA", str(tmp_path / "alone"))
    assert await transcript() == beside


async def test_a_stalled_import_holds_up_no_reply_and_obeys_an_opt_out_made_meanwhile(bot):
    stalled, go_on = threading.Event(), threading.Event()

    def slowly():
        yield from long_log(2000)
        stalled.set()
        go_on.wait(60)
        yield Message("said long ago", author="ana")

    learning = asyncio.create_task((await bot.remote()).learn("lab", None, slowly()))
    await asyncio.to_thread(stalled.wait, 60)
    assert await bot.ask("are you still there?")
    bot.ana.say("!mynah optout")
    await bot.ana.expect("opted out")
    go_on.set()
    tally = await learning
    assert (tally.learned, +tally.skipped) == (2000, {"opted out": 1})


async def test_a_file_that_turns_out_bad_is_taken_out_of_the_running_brain(bot):
    def cut_short():
        yield from long_log(2000)
        raise RefusedError("The file is cut short.")

    assert await bot.ask("the kettle is on")
    with pytest.raises(RefusedError, match="cut short"):
        await (await bot.remote()).learn("lab", None, cut_short())
    assert await bot.texts() == ["the kettle is on"]


async def test_an_interrupted_import_is_kept_and_can_be_carried_on(bot):
    loop, remote = asyncio.get_running_loop(), await bot.remote()

    def interrupted():
        yield from long_log(3000)[:1500]
        loop.call_soon_threadsafe(learning.cancel)
        yield from long_log(3000)[1500:]

    learning = asyncio.create_task(remote.learn("lab", None, interrupted()))
    await asyncio.wait([learning])
    await bot.until(lambda status: status["brains"][0]["messages"] >= 1500)
    assert (await remote.learn("lab", None, long_log(3000))).skipped["already learned"] >= 1500
    assert len(await bot.texts()) == 3000


async def test_an_unknown_language_leaves_no_brain_behind(bot):
    assert "no language" in (await bot.shell("import - --brain new --language xx", log(("bo", "hello there")))).refusal
    assert (await bot.shell("brains")).out == ""


async def test_an_import_says_so_if_the_bot_stops_midway_and_can_be_carried_on(bot):
    def stopping():
        yield from long_log(3000)[:1500]
        bot.process.terminate()
        bot.process.wait()
        yield from long_log(3000)[1500:]

    with pytest.raises(MynahError, match="Run the same command again"):
        await (await bot.remote()).learn("lab", None, stopping())
    lines = log(*((each.author, each.text) for each in long_log(3000)))
    assert (await bot.shell("import - --brain lab", lines)).status == 0
    assert set(await bot.texts()) == {each.text for each in long_log(3000)}


async def test_an_import_changes_the_language_of_a_loaded_brain(bot):
    assert await bot.ask("guten Morgen")
    assert (await bot.shell("import - --brain lab --language de", log(("bo", "die Katzen schlafen")))).status == 0
    assert (await bot.shell("stats --brain lab --json")).json["language"] == "de"


@posix
@pytest.mark.parametrize("signalled", [False, True])
async def test_a_reload_adds_and_drops_channels_on_the_same_connection(bot, signalled):
    configure(bot.server, ["#new"])
    assert "mynah reload" in (await bot.shell("doctor")).out
    if signalled:
        bot.process.send_signal(signal.SIGHUP)
    else:
        assert "still connected" in (await bot.shell("reload")).out
    await bot.ana.sees_join(channel="#new")
    assert await bot.ask("a new room at last", "#new")
    status = await bot.until(lambda status: status["platforms"][0]["channels"] == ["#new"])
    assert status["healthy"] and not status["stale"] and not bot.quits()
    assert await bot.texts() == ["a new room at last"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"more": "chanels = 3"}, "chanels"),
        ({"more": "nick = "}, "not valid TOML"),
        ({"more": 'password_env = "UNSET_SECRET"'}, "is not set"),
        ({"top": 'characters = "missing.toml"'}, "missing.toml"),
    ],
)
async def test_a_bad_configuration_is_refused_and_the_old_one_kept(bot, change, cause):
    configure(bot.server, ["#new"], **change)
    refusal = (await bot.shell("reload")).refusal
    assert cause in refusal and "old configuration" in refusal
    status = await bot.status()
    assert status["healthy"] and status["platforms"][0]["channels"] == ["#lab"]
    assert cause in status["last_error"]["text"]
    assert await bot.ask("still here?") and not bot.quits()


@pytest.mark.parametrize("listening", [True, False])
async def test_settings_with_which_it_cannot_connect_are_taken_back(mynah, ngircd, visit, tmp_path, listening):
    configure(ngircd)
    bot = Running(mynah, ngircd, await visit(ngircd, "ana", "#lab"))
    impatient = "import sys, bot.cli, bot.supervisor; bot.supervisor.TRIAL_SECONDS = 3; sys.exit(bot.cli.main())"
    await bot.start(command=(sys.executable, "-c", impatient))
    locked = Miniircd(tmp_path, password="unknown")
    configure(locked)
    with locked if listening else nullcontext():
        assert "old configuration" in (await bot.shell("reload")).refusal
    await bot.until(lambda status: status["platforms"][0]["channels"] == ["#lab"])
    await bot.ana.sync()
    assert await bot.ask("back again?")


async def test_a_reload_that_another_network_spoils_leaves_and_joins_no_channel(bot, tmp_path):
    with Miniircd(tmp_path, password="unknown") as locked:
        configure(bot.server, ["#new"], more=f'[[irc]]\nhost = "{HOST}"\nport = {locked.port}\ntls = false')
        assert "old configuration" in (await bot.shell("reload")).refusal
    assert await bot.ask("still here?")
    moves = [line.split()[1] for line in bot.ana.lines if line.startswith(b":mynah!")]
    assert moves == [b"JOIN", b"PRIVMSG"]


async def test_a_reload_gives_a_channel_another_brain_and_language(bot):
    assert await bot.ask("the kettle is on")
    Path("config.toml").write_text('language = "de"' + Path("config.toml").read_text().replace('"lab"', '"zwei"'))
    assert (await bot.shell("reload")).status == 0
    assert await bot.ask("die Katzen schlafen")
    status = await bot.until(lambda status: all(each["messages"] for each in status["brains"]))
    assert [(each["name"], each["messages"]) for each in status["brains"]] == [("lab", 1), ("zwei", 1)]
    assert (await bot.shell("stats --brain zwei --json")).json["language"] == "de"


async def test_a_second_network_comes_and_goes_without_touching_the_first(bot, miniircd, visit):
    bo = await visit(miniircd, "bo", "#far")
    configure(bot.server, more=f'[[irc]]\nhost = "{HOST}"\nport = {miniircd.port}\ntls = false\nchannels = ["#far"]')
    assert (await bot.shell("reload")).status == 0
    await bo.sees_join(channel="#far")
    configure(bot.server)
    assert "left" in (await bot.shell("reload")).out
    await bo.expect(r"^:mynah!\S+ QUIT")
    assert await bot.ask("still here?") and not bot.quits()


async def test_status_shows_what_it_serves_and_fails_while_it_is_cut_off(bot):
    assert await bot.ask("the kettle is on")
    await bot.until(lambda status: status["brains"][0]["messages"])
    result = await bot.shell("status")
    assert result.status == 0
    for line in (f"IRC {HOST}: connected", "in #lab", "Brain lab: 1 message", "Queues:", "Last error: none"):
        assert line in result.out
    bot.server.stop()
    status = await bot.until(lambda status: not status["healthy"])
    assert status["running"] and status["last_error"] and status["platforms"][0]["last_error"]
    assert "not connected" in (await bot.shell("status")).refusal


async def test_status_finds_the_bot_while_its_configuration_has_a_mistake(mynah, ngircd, visit, monkeypatch):
    monkeypatch.delenv("MYNAH_DATA")
    configure(ngircd, top='data_dir = "data"')
    bot = Running(mynah, ngircd, await visit(ngircd, "ana", "#lab"))
    await bot.start()
    configure(ngircd, top='data_dir = "data"', more="nick = ")
    assert "not valid TOML" in (await bot.shell("reload")).refusal
    result = await bot.shell("status")
    assert result.status == 0 and "in #lab" in result.out and "mynah reload" in result.out
    bot.process.terminate()
    mynah.finish(bot.process)
    assert "not valid TOML" in (await bot.shell("status")).refusal


async def test_status_fails_while_a_brain_cannot_be_written_and_recovers(bot):
    chat = bot.mynah.start("chat", "--brain", "lab")
    print("hello there", file=chat.stdin, flush=True)
    assert await asyncio.to_thread(chat.stdout.readline)
    assert await bot.ask("the kettle is on")
    assert "writing to the brain lab" in (await bot.shell("status")).refusal
    bot.mynah.finish(chat)
    assert (await bot.shell("status")).status == 0


async def test_after_a_kill_the_shell_works_alone_and_the_bot_starts_again(bot):
    bot.process.kill()
    bot.process.wait()
    result = await bot.shell("status --json")
    assert result.status == 1 and json.loads(result.out)["running"] is False
    assert "No bot is running" in (await bot.shell("reload")).refusal
    assert (await bot.shell("import - --brain lab", log(("bo", "tea is ready")))).status == 0
    await bot.start()
    assert (await bot.shell("status")).status == 0


async def test_doctor_asks_the_bot_and_so_learns_of_a_kick(bot):
    assert (await bot.shell("doctor")).status == 0
    bot.ana.send("KICK #lab mynah :out")
    await bot.until(lambda status: status["platforms"][0]["problems"])
    result = await bot.shell("status")
    assert result.status == 0 and "problem: was kicked from #lab" in result.out
    result = await bot.shell("doctor")
    assert result.status == 1 and f"FIX  IRC {HOST}" in result.out and "kick" in result.out
    assert len([line for line in bot.ana.lines if b" JOIN " in line and not line.startswith(b":ana!")]) == 1


async def test_a_backup_beside_the_bot_holds_what_was_just_said(bot, tmp_path, monkeypatch):
    assert await bot.ask("the kettle is on")
    assert (await bot.shell("backup create all.zip")).status == 0
    assert "Stop it first" in (await bot.shell("backup restore all.zip --yes")).refusal
    monkeypatch.setenv("MYNAH_DATA", str(tmp_path / "elsewhere"))
    assert (await bot.shell("backup restore all.zip")).status == 0
    assert await bot.texts() == ["the kettle is on"]


@posix
async def test_the_way_in_is_its_owners_alone_and_goes_with_the_bot(bot):
    folder = bot.mynah.data / "run"
    paths = [folder, *folder.iterdir()]
    assert len(paths) > 1 and all(
        path.stat().st_mode & 0o077 == 0 and path.stat().st_uid == os.getuid() for path in paths
    )
    bot.process.terminate()
    assert bot.mynah.finish(bot.process).status == 0
    assert not list(folder.iterdir())
