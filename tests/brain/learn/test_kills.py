"""A few of the kills that benchmarks/kills.py makes by the hundred."""

import asyncio
import shutil

import pytest

from benchmarks.kills import kill, prepare


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    data = tmp_path_factory.mktemp("original")
    asyncio.run(prepare(data))
    return data


@pytest.mark.parametrize("job", ["import", "forget", "snapshot", "restore", "learn"])
async def test_a_killed_writer_leaves_a_brain_that_keeps_its_promises(original, tmp_path, job):
    await kill(job, shutil.copytree(original, tmp_path / "data"), 0.5 if job == "learn" else 0.15)
