import pytest

from brain.brain import Brain


@pytest.fixture
async def brain(tmp_path):
    async with await Brain.open(tmp_path) as opened:
        yield opened
