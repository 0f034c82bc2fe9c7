"""`mynah run` as a process of its own, against a real IRC server."""

import asyncio
import os
import signal
import sys
import sysconfig
from pathlib import Path

import pytest

from bot.wiring import Connection, Plan
from brain.message import MynahError
from tests.irc_servers import HOST
from tests.shell import ROOT

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")


def config(server):
    return f'[[irc]]\nhost = "{HOST}"\nport = {server.port}\ntls = false\nchannels = ["#lab"]\nbrain = "lab"\n'


@pytest.fixture
async def ana(miniircd, visit):
    return await visit(miniircd, "ana", "#lab")


async def talk(ana, text):
    await ana.sees_join()
    ana.say(f"mynah: {text}")
    assert await ana.reply()


async def shell(mynah, *arguments, typed=""):
    return await asyncio.to_thread(mynah.finish, mynah.start(*arguments), typed)


@posix
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_makes_it_say_goodbye_and_keep_what_it_heard(mynah, miniircd, ana, number):
    Path("config.toml").write_text(config(miniircd))
    bot = mynah.start("run", "--verbose")
    await talk(ana, "the velvet walrus arrives tonight")
    bot.send_signal(number)
    await ana.expect(r"^:mynah!\S+ QUIT")
    result = mynah.finish(bot)
    assert result.status == 0
    assert "walrus" not in result.err + result.out and "Traceback" not in result.err
    assert "velvet walrus" in (await shell(mynah, "export", "--brain", "lab")).out


async def test_beside_a_running_bot_the_shell_reads_but_no_second_bot_starts(mynah, miniircd, ana):
    Path("config.toml").write_text(config(miniircd))
    mynah.start("run")
    await talk(ana, "the kettle is on")
    for command in ("export", "stats", "reply kettle", "save now", "snapshots", "inspect surprise kettle"):
        result = await shell(mynah, *command.split(), "--brain", "lab")
        assert result.status == 0, result.err
    assert "in use" in (await shell(mynah, "chat", "--brain", "lab")).refusal
    assert "already running" in (await shell(mynah, "run")).refusal


async def test_irc_goes_on_when_discord_cannot_start(mynah, miniircd, ana):
    bot = mynah.start("run", MYNAH_CONFIG=config(miniircd) + "[discord]")
    await talk(ana, "hello")
    bot.terminate()
    assert "Discord has stopped: DISCORD_TOKEN is not set" in mynah.finish(bot).err


@posix
async def test_the_procfile_runs_under_honcho(mynah, miniircd, ana):
    Path("config.toml").write_text(config(miniircd))
    Path("Procfile").write_text((ROOT / "Procfile").read_text())
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    honcho = mynah.start("start", command=(sys.executable, "-m", "honcho"), PATH=path)
    try:
        await talk(ana, "the kettle is on")
    finally:
        honcho.terminate()  # only honcho knows the bot's process, so it must not be killed outright
    await ana.expect(r"^:mynah!\S+ QUIT")
    assert "Stopped." in mynah.finish(honcho).out


@pytest.mark.parametrize(
    ("text", "said"), [(None, "mynah init"), ('language = "en"', "no platform"), ("[discord]", "DISCORD_TOKEN")]
)
def test_with_nothing_to_serve_it_says_why(mynah, text, said):
    if text:
        Path("config.toml").write_text(text)
    assert said in mynah("run").refusal


def test_a_host_that_erases_its_disk_needs_a_data_folder_set_on_purpose(mynah, monkeypatch):
    monkeypatch.setenv("DYNO", "worker.1")
    monkeypatch.delenv("MYNAH_DATA")
    Path("config.toml").write_text("[discord]")
    assert "Mount a volume" in mynah("run").refusal
    Path("config.toml").write_text('data_dir = "volume"\n[discord]')
    assert "DISCORD_TOKEN" in mynah("run").refusal


async def test_an_adapter_that_crashes_is_started_again_until_it_gives_a_reason(monkeypatch):
    failures = [KeyError("bug"), KeyError("bug"), MynahError("The token is wrong.")]

    class Failing:
        async def run(self, listener):
            raise failures.pop(0)

        async def close(self):
            pass

    monkeypatch.setattr("bot.wiring.RESTART_SECONDS", (0,))
    connection = Connection(None, None, Plan("Discord", None, {}, None, lambda bot, claims: Failing(), None))
    await connection.task
    assert connection.health().problems == ("The token is wrong.",)
