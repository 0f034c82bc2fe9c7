"""The connections to PostgreSQL: locks, notifications, outages, migrations, TLS, and keeping the URL secret."""

import asyncio
import traceback
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
import trustme

from brain.message import MynahError
from brain.storage.opening import open_storage
from brain.storage.postgres import POOL_SIZE
from brain.storage.sql import LISTED, Format, UnavailableError
from tests.postgres_server import PASSWORD, USER, PostgresServer

TABLE = ("CREATE TABLE notes (number BIGINT PRIMARY KEY, text TEXT)",)
NOTES = Format("notebook", 1, (TABLE,), (TABLE,))


@pytest.fixture
async def process(tmp_path, postgres_url):
    """Opens the storage once more, as another process would."""
    async with AsyncExitStack() as stack:

        async def start():
            return await stack.enter_async_context(await open_storage(tmp_path, postgres_url))

        yield start


async def test_the_same_statements_run_on_both_databases(storage):
    async with await storage.connect("notes.db", NOTES) as notes:
        texts = ["why?", "a\0b", "\uffff0", "'; --", "😀"]
        await notes.many("INSERT INTO notes VALUES (?, ?)", list(enumerate(texts)))
        assert await notes.rows("SELECT * FROM notes ORDER BY 1") == list(enumerate(texts))
        assert await notes.numbers(f"SELECT number FROM notes WHERE text IN {LISTED}", [["😀", "x"]]) == [4]
        assert await notes.numbers(f"SELECT number FROM notes WHERE number NOT IN {LISTED}", [(0, 1, 2, 3)]) == [4]
        assert await notes.numbers(f"SELECT value FROM {LISTED} AS listed", [[2**63 - 1]]) == [2**63 - 1]
        with pytest.raises(KeyError):
            async with notes.transaction():
                await notes.rows("DELETE FROM notes")
                raise KeyError
        assert await notes.value("SELECT count(*) FROM notes") == len(texts)


async def test_a_lock_has_one_holder_among_processes_and_among_tasks(process):
    old, new = await process(), await process()
    held, rival = old.server.lock("x"), new.server.lock("x")
    assert await held.try_acquire()
    assert not await rival.try_acquire()
    assert not await old.server.lock("x").try_acquire()
    waiting = asyncio.create_task(rival.acquire())
    await old.close()
    await waiting
    assert (held.held, rival.held) == (False, True)


async def test_a_session_that_the_driver_aborts_in_silence_is_replaced(process):
    server, back = (await process()).server, asyncio.Event()
    await server.listen("news", lambda _: back.set())
    server._session._protocol.abort()  # as when the server's notice of a shutdown arrives between two statements
    await asyncio.wait_for(back.wait(), 60)
    assert await server.session_value("SELECT 1") == 1


async def test_pooled_connections_that_the_driver_aborts_in_silence_do_not_use_up_the_pool(process):
    storage = await process()
    async with asyncio.timeout(20):
        for _ in range(POOL_SIZE + 1):
            async with storage.server.connection() as connection:
                connection._protocol.abort()
        assert await storage.holding("ana") == []


async def test_shared_locks_keep_out_only_an_exclusive_one(process):
    one, two = (await process()).server, (await process()).server
    shared = [server.lock("x", shared=True) for server in (one, one, two)]
    assert [await lock.try_acquire() for lock in shared] == [True] * 3
    for lock in shared:
        assert not await one.lock("x").try_acquire()
        await lock.release()
    assert await one.lock("x").try_acquire()


async def test_a_cancelled_try_leaves_the_lock_free(process):
    one, two = (await process()).server, (await process()).server
    trying = asyncio.create_task(one.lock("x").try_acquire())
    await asyncio.sleep(0)
    trying.cancel()
    await asyncio.sleep(0.1)
    await two.lock("x").acquire()


async def test_a_restart_takes_the_locks_and_then_all_works_again(process, postgres):
    storage = await process()
    notes, server = await storage.connect("", NOTES), storage.server
    heard, lock = asyncio.Queue(), server.lock("x")
    await server.listen("news", heard.put_nowait)
    await lock.acquire()
    await asyncio.to_thread(postgres.stop)
    await lock.lost()
    assert storage.away
    with pytest.raises(UnavailableError):
        await notes.rows("SELECT 1")
    await asyncio.to_thread(postgres.start)
    assert await heard.get() is None  # news may have been missed
    await notes.rows("SELECT pg_notify('news', ?)", ["hello"])
    assert (await heard.get(), storage.away, await lock.try_acquire()) == ("hello", None, True)


async def test_a_process_has_four_connections_however_busy(process, postgres):
    notes = await (await process()).connect("", NOTES)
    await asyncio.gather(*(notes.rows("SELECT pg_sleep(0.01)") for _ in range(50)))
    assert postgres.sql(f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{USER}'") == "4"


async def test_migrations_run_once_and_whole_and_a_newer_schema_is_refused(process):
    await asyncio.gather(*[(await process()).connect("", NOTES) for _ in range(3)])
    adding = "ALTER TABLE notes ADD colour TEXT"
    with pytest.raises(MynahError, match="refused a statement"):
        await (await process()).connect("", replace(NOTES, postgres=(TABLE, (adding, "nonsense"))))
    notes = await (await process()).connect("", replace(NOTES, postgres=(TABLE, (adding,))))
    assert await notes.rows("SELECT colour FROM notes") == []
    with pytest.raises(MynahError, match="newer Mynah"):
        await (await process()).connect("", NOTES)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (PASSWORD, PASSWORD + "x", "refused the login"),
        (PASSWORD, PASSWORD + "#x", "not valid"),
        (PASSWORD, PASSWORD + "@x", "not valid"),
        (PASSWORD, "1/x", "not valid"),
        ("/aviary", "x/aviary", "not valid"),
        ("/aviary", "/aviary9", "no database"),
        ("postgresql:", "mysql:", "not valid"),
        ("?", "?sslmode=require", "does not offer TLS"),
        ("?", "?sslmode=verify-full", "needs sslrootcert"),
        ("?", "?sslmode=always", "sslmode is unknown"),
        ("?", "?channel_binding=require", "cannot honour"),
        ("?", "?aviary=1", "options in its URL"),
        ("?", "?aviary", "not valid"),
    ],
)
async def test_a_bad_url_is_explained_and_never_shown(tmp_path, postgres_url, old, new, reason):
    with pytest.raises(MynahError, match=reason) as caught:
        await open_storage(tmp_path, f"{postgres_url}?".replace(old, new))
    shown = "".join(traceback.format_exception(caught.value))
    assert [part for part in (PASSWORD, USER, "127.0.0.1", "aviary") if part in shown] == []


@pytest.mark.usefixtures("postgres")
async def test_tls_settings_are_honoured(tmp_path, monkeypatch):
    server, authority = PostgresServer(), trustme.CA()
    try:
        pem = server.add_file("both.pem", authority.issue_cert("localhost").private_key_and_cert_chain_pem.bytes())
        server.configure(ssl="on", ssl_cert_file=pem, ssl_key_file=pem)
        server.stop()
        server.start()
        by_address = server.new_database()
        by_name = by_address.replace("127.0.0.1", "localhost")
        authority.cert_pem.write_to_path(ours := tmp_path / "ours.pem")
        trustme.CA().cert_pem.write_to_path(theirs := tmp_path / "theirs.pem")

        async def encrypted(url):
            async with await open_storage(tmp_path, url) as storage:
                return await storage.server.session_value("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")

        assert await encrypted(f"{by_address}?connect_timeout=5")
        assert not await encrypted(f"{by_address}?sslmode=disable")
        assert await encrypted(f"{by_name}?sslmode=verify-full&sslrootcert={ours}")
        for url in (
            f"{by_address}?sslmode=verify-full&sslrootcert={ours}",
            f"{by_name}?sslmode=verify-ca&sslrootcert={theirs}",
            f"{by_name}?sslrootcert=system",
        ):
            with pytest.raises(MynahError, match="not trusted"):
                await encrypted(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(ours))
        assert await encrypted(f"{by_name}?sslrootcert=system")
    finally:
        server.close()
