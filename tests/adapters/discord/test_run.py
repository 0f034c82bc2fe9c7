"""`mynah run` as a process of its own, against a gateway and web API on loopback."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from tests.discord_mock import IDENTIFY, LAUNCHER, RESUME, TOKEN, until
from tests.discord_world import small_talk

ROOT = Path(__file__).parents[3]


@asynccontextmanager
async def mynah_run(mock, folder):
    (folder / "config.toml").write_text("[discord]\n")
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "MYNAH_DATA": str(folder / "data"), "DISCORD_TOKEN": TOKEN}
    environment.pop("MYNAH_CONFIG", None)
    log = folder / "log"
    with log.open("wb") as output:
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", LAUNCHER, mock.address, "run", cwd=folder, env=environment, stderr=output
        )
    try:
        yield process, log
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
        print(log.read_text())


async def test_it_talks_through_a_dropped_connection_and_a_rate_limit_and_stops_cleanly(mock, tmp_path):
    async with mynah_run(mock, tmp_path) as (process, log):
        await until(lambda: "Connected to Discord" in log.read_text())
        listen = mock.slash("listen")
        await until(lambda: listen.responded)
        for line in [*small_talk(300), "the walrus likes cold water", "a walrus sleeps on the ice"]:
            mock.say(line)

        mock.drop()
        mock.failures.append(("POST", "/messages", 429))
        question = mock.say(f"<@{mock.me.id}> walrus?")
        [reply] = await until(lambda: mock.replies(question))
        assert "walrus" in reply.lower()
        assert mock.handshakes == [IDENTIFY, RESUME] and not mock.failures

        process.terminate()
        assert await process.wait() == 0 or sys.platform == "win32"
        written = log.read_text()
        assert "oauth2/authorize" in written
        assert not [word for word in ("walrus", TOKEN, "Traceback", "Unclosed") if word in written]


async def test_a_missing_intent_is_one_clear_error(mock, tmp_path):
    mock.application["flags"] = 0
    async with mynah_run(mock, tmp_path) as (process, log):
        assert await process.wait() == 1
        assert "Message Content Intent" in log.read_text() and "Traceback" not in log.read_text()
    assert mock.handshakes == [IDENTIFY]
