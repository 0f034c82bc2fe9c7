"""A brain in PostgreSQL, among several processes and through outages."""

import asyncio
import shutil
from contextlib import AsyncExitStack, closing, suppress

import pytest

from brain.brain import Brain
from brain.index.indexer import Indexer
from brain.message import Message, MynahError
from brain.request import Selection
from brain.storage.folder import BusyError
from brain.storage.opening import open_storage
from brain.storage.sql import UnavailableError
from tests.brain.talk import counts, stored

TALK = [Message("tea or coffee?", "1", author="ana"), Message("coffee, always", "2", author="bo", answers="1")]


@pytest.fixture
async def machine(tmp_path, postgres_url):
    """Opens a brain as a process with a data folder and connections of its own."""
    storages = {}

    async def close(brain):
        with suppress(MynahError):
            await brain.close()

    async with AsyncExitStack() as stack:

        async def start(host, name="default", **options):
            if host not in storages:
                storages[host] = await stack.enter_async_context(await open_storage(tmp_path / host, postgres_url))
            stack.push_async_callback(close, brain := await Brain.open(storages[host], name, **options))
            return brain

        yield start


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


async def texts(brain):
    return [each.text for each in await stored(brain)]


async def test_a_new_process_keeps_what_it_hears_until_the_old_one_stops(machine):
    old = await machine("old")
    await old.learn_all(TALK)
    with pytest.raises(BusyError):
        await machine("new")
    new = await machine("new", if_busy="wait")
    await new.learn("heard by the new one")
    assert "Another Mynah process" in new.trouble
    await old.forget(Selection(author="bo"))
    await old.close()
    await until(lambda: not new.trouble)
    await new.learn(TALK[1])
    assert await texts(new) == ["tea or coffee?", "heard by the new one"]
    assert new.size == 2


async def test_chat_is_stored_while_the_index_is_built_and_closing_does_not_wait_for_that(machine, monkeypatch):
    first = await machine("first")
    await first.learn_all(TALK)
    await first.close()
    built, build = asyncio.Event(), Indexer._build

    async def slowly(*arguments):
        await built.wait()
        return await build(*arguments)

    monkeypatch.setattr(Indexer, "_build", slowly)
    stopped = await machine("second", if_busy="wait")
    await stopped.learn("heard before a stop")
    await stopped.close()
    brain = await machine("third", if_busy="wait")
    await brain.learn("heard early")
    replying = asyncio.create_task(brain.reply("some tea?"))
    await until(lambda: not brain.buffered)
    assert not replying.done()
    built.set()
    assert (await replying).text
    assert brain.size == 4


async def test_a_former_owner_cannot_write_even_before_it_notices(machine):
    old = await machine("old")
    await old.learn_all(TALK)
    await old._repository.storage.server.session_value("SELECT pg_advisory_unlock_all()")
    new = await machine("new")
    await old.learn("too late")
    for change in (old.flush, old.reset):
        with pytest.raises(BusyError):
            await change()
    assert len(await texts(new)) == len(TALK)


async def test_a_bot_lends_its_brain_and_then_knows_what_was_done_to_it(machine):
    bot = await machine("bot", if_busy="wait")
    await bot.learn("before")
    shell = await machine("shell", if_busy="borrow")
    await bot.learn("meanwhile")
    with pytest.raises(BusyError):
        await bot.flush()
    assert bot.trouble is None
    await shell.learn_all(TALK)
    await shell.close()
    await until(lambda: bot.index.size == 4)
    assert await texts(bot) == ["before", "tea or coffee?", "coffee, always", "meanwhile"]


@pytest.mark.parametrize("mode", ["fast", "immediate"])
async def test_it_answers_through_an_outage_confirms_no_erasure_and_catches_up(machine, postgres, mode):
    brain = await machine("bot", if_busy="wait")
    await brain.learn_all(TALK)
    await asyncio.to_thread(postgres.stop, mode)
    await until(lambda: brain.trouble)
    cold = await machine("bot", "cold", if_busy="wait")
    for each in (brain, cold):
        await each.learn("said in the dark")
    assert (await brain.reply("some tea?")).text
    assert await cold.reply("some tea?") is None
    for call in (brain.forget, brain.count):
        with pytest.raises(UnavailableError):
            await call(Selection(author="bo"))
    await asyncio.to_thread(postgres.start)
    await until(lambda: not brain.trouble and not cold.trouble)
    assert await texts(await machine("shell", write=False)) == [*(each.text for each in TALK), "said in the dark"]
    assert await texts(await machine("shell", "cold", write=False)) == ["said in the dark"]


async def test_it_answers_while_the_network_swallows_everything_and_then_catches_up(
    tmp_path, postgres, postgres_url, monkeypatch
):
    monkeypatch.setattr("brain.storage.postgres._MISSED_PINGS", 2)
    flowing = asyncio.Event()
    flowing.set()

    async def pipe(reader, writer):
        with closing(writer), suppress(ConnectionError):
            while data := await reader.read(65536):
                await flowing.wait()
                writer.write(data)

    async def relay(reader, writer):
        its_reader, its_writer = await asyncio.open_connection("127.0.0.1", postgres.port)
        await asyncio.gather(pipe(reader, its_writer), pipe(its_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1") as proxy:
        url = postgres_url.replace(f":{postgres.port}/", f":{proxy.sockets[0].getsockname()[1]}/")
        async with await open_storage(tmp_path, url) as storage, await Brain.open(storage) as brain:
            await brain.learn_all(TALK)
            flowing.clear()
            await brain.learn("said in the dark")
            assert (await brain.reply("some tea?")).text
            await until(lambda: storage.away and brain.trouble)
            flowing.set()
            await until(lambda: not brain.trouble)
            assert len(await texts(brain)) == 3


async def test_the_index_follows_a_server_that_comes_back_without_its_last_commits(machine, postgres, postgres_url):
    brain, gone = await machine("bot", if_busy="wait"), await machine("bot", "gone")
    await gone.close()
    await brain.learn_all([*TALK, Message("my quokka is ill", "3", author="cy")])
    postgres.sql(
        """DELETE FROM mynah.all_messages WHERE row = 3; UPDATE mynah.stores SET last_row = 2;
           DELETE FROM mynah.stores WHERE brain = 'gone'""",
        postgres_url,
    )
    await asyncio.to_thread(postgres.stop)
    await brain.learn("a wombat came by")
    await asyncio.to_thread(postgres.start)
    await until(lambda: not brain.buffered and not brain._repository.storage.has("gone"))
    await brain.ready()
    await brain.flush(index=True)
    assert counts(brain.index) == counts((await machine("shell", write=False)).index)
    assert (await texts(brain))[-1] == "a wombat came by"


async def test_the_backlog_is_bounded_at_the_cost_of_the_busiest_brain(machine, postgres, monkeypatch):
    monkeypatch.setattr("brain.learn.writer._MAX_BACKLOG", 20)
    quiet, busy = await machine("bot", "quiet"), await machine("bot", "busy")
    await asyncio.to_thread(postgres.stop)
    for brain, count in ((quiet, 5), (busy, 40)):
        for number in range(count):
            await brain.learn(Message(f"line {number}", str(number), author=f"member{number}"))
        with pytest.raises(UnavailableError):
            await brain.flush()
    assert (quiet.buffered, busy.buffered) == (5, 15)


async def test_an_erasure_leaves_nothing_in_a_dump_or_in_another_machines_cache(
    machine, postgres, postgres_url, tmp_path, monkeypatch
):
    monkeypatch.setattr("brain.index.indexer._CACHE_FROM", 1)
    first = await machine("first")
    await first.learn_all([*TALK, Message("my quokka is ill", "3", author="wilhelmina")])
    await first.save()
    await first.close()
    assert "quokka" in postgres.dump(postgres_url)
    assert list(tmp_path.glob("first/cache/*/*"))
    assert await (await machine("second")).forget(Selection(author="wilhelmina")) == 1
    dump = postgres.dump(postgres_url)
    assert [word in dump for word in ("coffee", "quokka", "wilhelmina")] == [True, False, False]
    await until(lambda: not list(tmp_path.glob("first/cache/*/*")))


async def test_the_data_folder_may_vanish_at_any_time(machine, tmp_path, monkeypatch):
    monkeypatch.setattr("brain.index.indexer._CACHE_FROM", 1)
    brain = await machine("bot")
    await brain.learn_all(TALK)
    shutil.rmtree(tmp_path / "bot")
    await brain.learn_all([Message("more tea please", "3", author="cy")])
    assert await brain.forget(Selection(author="ana")) == 1
    await brain.close()
    shutil.rmtree(tmp_path / "bot")
    assert (await machine("bot")).size == 2
