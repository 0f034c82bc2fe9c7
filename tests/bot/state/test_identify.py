"""Discord's limit on new sessions, across processes."""

import asyncio

import pytest

from bot.state.identify import SPACING_SECONDS, identify_gate
from brain.storage.opening import open_storage
from tests.discord_mock import until


@pytest.fixture
async def shared(postgres_url, tmp_path):
    async with await open_storage(tmp_path, postgres_url) as storage:
        yield storage, await storage.tombstones()


async def passing(gate, shards, concurrency):
    """The shards that the gate lets through at once."""
    tasks = {asyncio.create_task(gate(shard, concurrency)): shard for shard in shards}
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    done, waiting = await asyncio.wait(tasks, timeout=0.7)
    for task in waiting:
        task.cancel()
    return sorted(tasks[task] for task in done)


async def test_one_shard_of_each_bucket_goes_and_the_next_five_seconds_later(shared):
    storage, database = shared
    gate = identify_gate(storage, 8, lambda: 0)
    assert sorted(shard % 2 for shard in await passing(gate, range(8), 2)) == [0, 1]
    await database.rows(f"UPDATE identifies SET at = at - interval '{SPACING_SECONDS} seconds' WHERE bucket = 1")
    assert [shard % 2 for shard in await passing(gate, range(8), 2)] == [1]


async def test_while_the_database_is_away_shards_take_turns_by_the_clock(shared, postgres):
    storage, _ = shared
    postgres.stop()
    await until(lambda: storage.away)
    for now, shards in ((0, [0, 1]), (6, [2, 3]), (12.1, [0, 1])):
        assert await passing(identify_gate(storage, 4, lambda now=now: now), range(4), 2) == shards


async def test_a_turn_that_an_earlier_release_took_counts(shared):
    storage, database = shared
    await database.rows("CREATE TABLE identifies (bucket INTEGER PRIMARY KEY, at TIMESTAMPTZ NOT NULL)")
    await database.rows("INSERT INTO identifies VALUES (0, clock_timestamp())")
    assert [await storage.take_turn(bucket, 3600) for bucket in (0, 1, 1)] == [False, True, False]
