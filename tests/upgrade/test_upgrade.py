"""What a release stored opens whole today. `write_release.py` wrote the files in `0.1.0/`; never write them again."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bot.stage import ADMIN, ANA, BO, GENERAL, LAB, STAFF, staged
from tests.shell import mynah  # noqa: F401

HERE = Path(__file__).parent
RELEASE = HERE / "0.1.0"


@pytest.fixture
def shell(mynah):  # noqa: F811
    shutil.copytree(RELEASE / "data", mynah.data)
    return mynah


def released_export(brain):
    return [json.loads(line) for line in (RELEASE / f"{brain}.jsonl").read_text("utf-8").splitlines()]


def assert_holds(records, brain):
    """A later export may have more fields, but none that the release wrote may differ."""
    released = released_export(brain)
    assert len(records) == len(released) > 5
    assert all(old.items() <= new.items() for old, new in zip(released, records, strict=True))


@pytest.mark.parametrize("brain", ["default", "discord-1"])
def test_every_message_is_there(shell, brain):
    assert_holds(shell.export(brain), brain)
    assert shell("reply", "--brain", brain, "--json", "the green kite?").json["sources"]


@pytest.mark.parametrize("brain", ["default", "discord-1"])
def test_an_export_imports_as_it_was(mynah, brain):  # noqa: F811
    assert mynah("import", RELEASE / f"{brain}.jsonl").status == 0
    assert_holds(mynah.export(), brain)


def test_a_log_is_not_learned_again_nor_its_erased_line(shell):
    report = shell("import", HERE / "#lab.log", "--json").json
    assert (report["learned"], report["skipped"]) == (0, {"already learned": 6, "erased": 1, "banner": 1})


def test_the_snapshot_restores_without_what_was_erased(shell):
    assert shell("restore", "before-party", "--brain", "discord-1", "--yes").status == 0
    assert shell.texts("discord-1") == [record["text"] for record in released_export("discord-1")[:8]]


def test_the_vote_is_counted(shell):
    stats = shell("stats", "--brain", "discord-1", "--json").json
    assert (stats["good"], stats["bad"]) == (1, 0)


async def test_settings_rules_and_the_opt_out_hold(shell):
    async with staged(shell.data) as stage:
        stage.now += 3600
        stage.ids = map(str, range(2000, 3000))
        status = await stage.tells("status", BO)
        for part in ("Learning: on", "2.5%", "Style: goal", "You have opted out", "100,000 messages"):
            assert part in status
        assert "speaking is off" in await stage.tells("status", ADMIN, LAB)
        assert "free gems" in await stage.tells("block")
        assert "no longer ignore" in await stage.tells("unignore spambot")
        assert (await stage.command("imitate ana")).answers

        await stage.say("the plums are ripe", BO, GENERAL)
        await stage.say("the pears are ripe", ANA, GENERAL)
        await stage.say("the rota has changed", ANA, STAFF)
        stored = await stage.stored()
    assert [text for text in stored["discord-1"] if "ripe" in text] == ["the pears are ripe"]
    assert stored["discord-1-aa"] == ["the rota is pinned in the kitchen", "the rota has changed"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
@pytest.mark.parametrize("write", [False, True])
@pytest.mark.parametrize("folder_mode", [0o555, 0o755])
def test_read_only_control_data_opens_with_its_blocks(tmp_path, write, folder_mode):
    file = Path(shutil.copy(Path(__file__).with_name("0.1.0") / "data/control.db", tmp_path))
    before = file.read_bytes()
    file.chmod(0o444)
    tmp_path.chmod(folder_mode)
    program = f"""
import asyncio, pathlib, sys
from bot.state.control import Control
async def main():
    control = await Control.open(pathlib.Path(sys.argv[1]), write={write})
    await control.close()
    print(await control.blocked("discord-1"))
asyncio.run(main())"""
    # Root may write anywhere, until it gives up that capability.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*powerless, sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert "free gems" in done.stdout, done.stderr
    assert file.read_bytes() == before
