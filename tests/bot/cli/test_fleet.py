"""`mynah run` on PostgreSQL, as processes of their own: hosts with no disk, deploys, and shards."""

import asyncio
import os
import shutil
import signal
import sys
import sysconfig
from pathlib import Path

import pytest

from benchmarks.fleet import Drill, rehearse
from tests.bot.cli.test_run import ana, config, shell, talk  # noqa: F401
from tests.discord_mock import mock_discord, until
from tests.fleet import Cable, fleet_on
from tests.postgres_server import PASSWORD
from tests.shell import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They signal processes, and read /proc")


@pytest.fixture
async def fleet(postgres_url, tmp_path):
    async with mock_discord() as mock, fleet_on(mock, postgres_url, tmp_path) as fleet:
        mock.limits["max_concurrency"] = 16
        yield fleet


async def test_under_honcho_a_bot_that_is_killed_and_loses_its_disk_knows_everything(
    mynah, miniircd, ana, visit, postgres, postgres_url, monkeypatch  # noqa: F811
):  # fmt: skip
    Path("Procfile").write_text((ROOT / "Procfile").read_text())
    monkeypatch.delenv("MYNAH_DATA")
    for name, value in {
        "DYNO": "worker.1",
        "DATABASE_URL": postgres_url,
        "MYNAH_CONFIG": f'database_env = "DATABASE_URL"\n{config(miniircd)}',
        "XDG_DATA_HOME": str(mynah.data),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
    }.items():
        monkeypatch.setenv(name, value)
    bo = await visit(miniircd, "bo", "#lab")

    honcho = mynah.start("start", command=(sys.executable, "-m", "honcho"))
    try:
        await talk(ana, "the walrus is called Herbert")
        bo.say("!mynah optout")
        await bo.expect("opted out")
        await until(lambda: "Herbert" in postgres.dump(postgres_url))
        os.kill((await shell(mynah, "status", "--json")).json["pid"], signal.SIGKILL)
        await ana.expect(r"^:mynah!\S+ QUIT")
    finally:
        honcho.terminate()
    logged = mynah.finish(honcho).out
    shutil.rmtree(mynah.data)

    honcho = mynah.start("start", command=(sys.executable, "-m", "honcho"))
    try:
        await ana.sees_join()
        bo.say("my secret is a quokkalith")
        ana.say("mynah: what is the walrus called?")
        await ana.expect(r"^:mynah!\S+ PRIVMSG .*Herbert")
    finally:
        honcho.terminate()
    logged += mynah.finish(honcho).out
    assert "quokkalith" not in postgres.dump(postgres_url)
    assert "Stopped." in logged and PASSWORD not in logged and "Traceback" not in logged
    assert not list(mynah.data.rglob("*.db"))


async def test_three_processes_outlast_a_kill_and_a_restart_of_the_database(postgres, postgres_url, tmp_path):
    drill = Drill(servers=9, rate=20, spell=1.5, outage=1, concurrency=16)
    report = await rehearse(drill, postgres, postgres_url, tmp_path)
    assert report.answered and len(report.faults) == 9
    assert {fault: number for fault, number in report.faults.items() if number} == {}


async def test_in_a_deploy_the_new_process_waits_for_the_old_and_then_takes_over(fleet, miniircd, ana):  # noqa: F811
    old = await fleet.start(config=config(miniircd))
    await talk(ana, "the walrus is called Herbert")
    new = await fleet.start(config=config(miniircd), MYNAH_DATA=old.environ["MYNAH_DATA"])
    await new.logs("Waiting for the process that has IRC")
    assert await old.stop() == 0
    await ana.sees_join()
    ana.say("mynah: what is the walrus called?")
    await ana.expect(r"^:mynah!\S+ PRIVMSG .*Herbert")


async def test_a_process_that_is_cut_off_answers_on_and_beside_its_replacement_nothing_is_answered_twice(
    fleet, miniircd, ana, postgres  # noqa: F811
):  # fmt: skip
    mock, cable = fleet.mock, Cable(postgres.port)
    bridge = mock.backend.make_user("bridge")
    mock.backend.add_member(mock.guild.id, bridge.id)
    both = f"{config(miniircd)}[discord]\nbridges = [{bridge.id}]"

    async def asked():
        question = mock.say(f"<@{mock.me.id}> what is the walrus called?")
        await until(lambda: mock.replies(question))
        return question

    async with await asyncio.start_server(cable.relay, "127.0.0.1") as proxy:
        url = fleet.url.replace(f":{postgres.port}/", f":{proxy.sockets[0].getsockname()[1]}/")
        old = await fleet.start(config=both, MYNAH_DATABASE_URL=url)
        await talk(ana, "the walrus is called Herbert")
        await old.logs("Connected to Discord")
        listen = mock.slash("listen")
        await until(lambda: listen.responded)
        await asked()
        cable.cut()
        await old.logs("connection to the database was lost")
        await asked()

        new = await fleet.start(config=both)
        await new.logs("Connected to Discord")
        await ana.expect(r"^:mynah_!\S+ JOIN")
        question = await asked()
        await until(lambda: mock.repeats)
        assert len(mock.replies(question)) == 1
        repeats = mock.repeats
        mock.say("<cy> !mynah privacy", who=bridge)
        await until(lambda: mock.repeats > repeats)
        assert sum(each.content.startswith("cy: ") for each in mock.backend.messages[mock.general.id].values()) == 1
        ana.say("!mynah chance 0")
        await ana.notice(sender="mynah_")
        ana.say("mynah: what is the walrus called?")
        await ana.expect(r"^:mynah!\S+ PRIVMSG")
        ana.say("mynah_: what is the walrus called?")
        await ana.expect(r"^:mynah_!\S+ PRIVMSG")

        cable.plugged = True
        assert await old.process.wait() == 1 and "took over" in old.log
        await ana.expect(r"^:mynah_!\S+ NICK :?mynah")
        assert len([line for line in ana.lines if line.startswith(b":mynah_!") and b" PRIVMSG " in line]) == 1
        assert not [line for line in ana.lines if line.startswith(b":mynah!") and b" NOTICE " in line]


async def test_a_start_deletes_no_sqlite_brain_and_waits_until_they_are_moved(fleet, mynah, monkeypatch, postgres):
    await asyncio.to_thread(mynah.finish, mynah.start("import", "-"), "the kettle is on\nmy xylograph is old\n")
    await shell(mynah, "backup", "create", "move.zip")
    await asyncio.to_thread(mynah.finish, mynah.start("import", "-"), "said after the backup\n")
    await shell(mynah, "backup", "create", "again.zip")
    monkeypatch.setenv("MYNAH_DATABASE_URL", fleet.url)
    await shell(mynah, "backup", "restore", "move.zip")
    await shell(mynah, "forget", "--text", "xylograph", "--yes")
    Path("config.toml").write_text("[discord]")
    assert "has SQLite brains" in (await shell(mynah, "run")).refusal
    await shell(mynah, "backup", "restore", "again.zip", "--yes")
    machines = [await fleet.start(each, MYNAH_DATA=str(mynah.data)) for each in ("0/2", "1/2")]
    for machine in machines:
        await machine.logs("Connected to Discord")
    dump = postgres.dump(fleet.url)
    assert "after the backup" in dump and "xylograph" not in dump and not list(mynah.data.rglob("*.db"))


async def test_only_the_process_with_shard_0_serves_irc_and_two_may_share_a_data_folder(
    fleet, miniircd, ana, mynah  # noqa: F811
):  # fmt: skip
    shared = {"config": f"{config(miniircd)}[discord]", "MYNAH_DATA": str(mynah.data)}
    machines = [await fleet.start("1/2", **shared), await fleet.start(MYNAH_SHARDS="0/2", **shared)]
    await talk(ana, "hello")
    for machine in machines:
        await machine.logs("Connected to Discord")
    assert "--shards: 0/2, 1/2" in (await shell(mynah, "status")).refusal
    first, second = [(await shell(mynah, "status", "--json", "--shards", each)).json for each in ("0/2", "1/2")]
    assert [len(each["platforms"]) for each in (first, second)] == [2, 1]
    assert (second["shards"], second["database"]) == ("1/2", "connected")

    shutil.rmtree(mynah.data)
    await until(lambda: len(list(mynah.data.rglob("address.json"))) == 2)
    assert (await asyncio.wait_for(shell(mynah, "status", "--json", "--shards", "1/2"), 60)).json["healthy"]


@pytest.mark.parametrize(
    ("text", "shards", "database", "said"),
    [
        ("[discord]", "0/2", False, "need PostgreSQL"),
        ('[discord]\nbrain = "lab"', "1/2", True, "one process only"),
        (f'[discord]\n[[irc]]\nhost = "127.0.0.1"\nbrain = "discord-{1 << 22}"', "0/2", True, "process with shard 1"),
        ('[[irc]]\nhost = "127.0.0.1"', "0/2", True, "no [discord] table"),
        ("[discord]", "2/2", True, "the last is 1"),
    ],
)
def test_shards_that_cannot_work_are_refused(mynah, monkeypatch, postgres_url, text, shards, database, said):
    Path("config.toml").write_text(text)
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url if database else "")
    assert said in mynah("run", "--shards", shards).refusal
    monkeypatch.setenv("MYNAH_SHARDS", shards)
    assert said in mynah("doctor").out


def test_the_doctor_checks_the_database_and_never_shows_its_url(mynah, monkeypatch, postgres_url):
    Path("config.toml").write_text("[discord]")
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url)
    assert "ok   Database" in mynah("doctor").out
    monkeypatch.delenv("MYNAH_DATABASE_URL")
    mynah.teach("the kettle is on")
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url)
    assert "mynah backup restore" in mynah("doctor").out
    mynah.teach("the tea is ready")
    assert "has SQLite brains" in mynah("doctor").out and "has SQLite brains" in mynah("run").refusal
    monkeypatch.setenv("MYNAH_DATABASE_URL", postgres_url.replace(PASSWORD, "wrong-passw0rd"))
    shown = mynah("doctor").out + mynah("run").refusal
    assert shown.count("refused the login") == 2 and "passw0rd" not in shown
