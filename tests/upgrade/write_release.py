"""Write the data folder and the export that `test_upgrade.py` opens. Run it in a checkout of the release.

    PYTHONPATH=. python path/to/write_release.py FOLDER

It uses that release's own code and test helpers, so it is not expected to run against today's.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.bot.stage import ADMIN, ANA, BO, GENERAL, LAB, MOD, STAFF, staged

LOG = Path(__file__).with_name("#lab.log")


async def chat(data):
    async with staged(data) as stage:
        await stage.listen(GENERAL, STAFF)
        for number, thing in enumerate(["the old piano", "a green kite", "some warm bread", "a small boat"]):
            await stage.say(f"who painted {thing} in the rain?", ANA)
            await stage.say(f"{['my aunt', 'a sailor'][number % 2]} painted {thing} with great care", BO)
        regretted = await stage.say("the velvet walrus arrives tonight", BO)
        await stage.say("the rota is pinned in the kitchen", ANA, STAFF)
        await stage.command("save before-party")
        await stage.confirmed(f"forget id:{regretted.id}")
        assert await stage.ask("who painted the piano?", ANA)
        await stage.command("good", ANA)
        await stage.command("optout", BO)
        await stage.command("imitable on", ANA)
        for line in ("chance 2.5", "style goal", "block free gems", "ignore spambot"):
            await stage.command(line, MOD)
        await stage.command("speak off", MOD, LAB)
        await stage.confirmed("retention 100000", ADMIN)


def main(folder):
    data = folder / "data"
    asyncio.run(chat(data))

    def mynah(*arguments):
        environ = os.environ | {"MYNAH_DATA": str(data)}
        command = [sys.executable, "-m", "bot.cli", *arguments]
        return subprocess.run(command, env=environ, check=True, capture_output=True).stdout

    mynah("import", str(LOG))
    mynah("forget", "--text", "marmalade", "--yes")
    for brain in ("default", "discord-1"):
        (folder / f"{brain}.jsonl").write_bytes(mynah("export", "--brain", brain))
    for path in [*data.rglob("*.lock"), *data.rglob("cache")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
