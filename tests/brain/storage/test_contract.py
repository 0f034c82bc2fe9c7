"""What every store promises, on SQLite and on PostgreSQL."""

from itertools import product

import pytest
from msgspec.structs import replace

from brain.keys import digest, key_id
from brain.message import Kind, Message, MynahError
from brain.request import Selection
from brain.storage.folder import BusyError
from brain.storage.opening import as_storage
from brain.storage.rows import Cached
from brain.storage.snapshots import Snapshots
from brain.storage.store import PAGE
from brain.storage.tombstones import EVERY_VERSION

TALK = [
    Message("tea or coffee?", "a", "#Café", "ana", 10, key=1, name="Ána", server="s"),
    Message("Coffee, 100% \\ always", "b", "#lab", "b_o", 20, key=2, answers_key=1, confidence=0.5, to="ana"),
    Message("ÇAY lütfen", "c", "thread", "bxo", None, key=2**63 - 1, parent="#lab"),
    Message("tea, always", "d", "#lab", "mynah", 30, kind=Kind.BOT, key=4, sources=(1, 2)),
    Message("always tea", "e", "#lab", "my\0nah\uffff", 5, kind=Kind.LIKED, key=5, sources=(4,)),
]
CAY = TALK[2].key


@pytest.fixture
async def repository(storage):
    await (claimed := storage.repository("kitchen")).claim()
    yield claimed
    await claimed.release()


@pytest.fixture
async def store(storage, repository):
    """Beside another brain with the same keys, which nothing may touch."""
    await (neighbour := storage.repository("kitchen-2")).claim()
    async with await neighbour.open(write=True) as other, await repository.open(write=True) as opened:
        await other.insert([replace(each, text="tea next door", author="ana") for each in TALK])
        await other.vote(1, 1, True, {})
        before = await contents(other)
        await opened.insert(TALK)
        yield opened
        assert await contents(other) == before
    await neighbour.release()


async def contents(store):
    pages = [each async for page in store.messages(Selection()) for each in page]
    return pages, await store.votes(), await store.setting("language")


async def test_messages_come_back_as_they_went_in_and_only_once(store):
    assert (await store.insert(TALK))[0] == 0
    held, _, _ = await contents(store)
    assert [replace(each, answers=None, confidence=0) for each in held] == [
        replace(each, answers=None, confidence=0) for each in TALK
    ]
    assert (held[1].answers, held[1].confidence) == ("a", 0.5)
    assert await store.figures() == (5, 3, 3, 1)


@pytest.mark.parametrize(
    ("filters", "keys"),
    [
        ({"keys": (2, 99)}, [2]),
        ({"keys": ()}, []),
        ({"id": "c"}, [CAY]),
        ({"id": f"{2:016x}"}, [2]),
        ({"author": "ana"}, [1]),
        ({"author": "my\0nah\uffff"}, [5]),
        ({"speaker": "ÁNA"}, [1]),
        ({"speaker": "B_O"}, [2]),
        ({"channel": "#CAFÉ"}, [1]),
        ({"channel": "#LAB", "since": 20}, [2, 4]),
        ({"within": ("#lab",), "text": "çay"}, [CAY]),
        ({"outside": ("#lab",)}, [1]),
        ({"server": "s", "until": 10.5}, [1]),
        ({"text": "COFFEE"}, [1, 2]),
        ({"text": "coff"}, []),
        ({"text": "100% \\"}, [2]),
    ],
)
async def test_a_selection_finds_just_its_messages(store, filters, keys):
    assert sorted(await store.keys(Selection(**filters))) == keys
    assert [each.key async for page in store.messages(Selection(**filters)) for each in page] == keys


async def test_deleting_takes_what_was_made_from_a_message_and_its_cache_and_reuses_no_row(store):
    await store.add_cached(Cached("first", 1, 1, 7), 1)
    await store.add_cached(Cached("rest", 2, 5, 2**32 - 1), 4)
    await store.add_cached(Cached("wrong", 1, 5, 7), 4)
    assert [each.name for each in (await store.cached())[0]] == ["first", "rest"]
    await store.delete([2], then_insert=[replace(TALK[1], text="edited")])
    assert await store.cached() == ([Cached("first", 1, 1, 7)], 6)
    assert [(row[0], row[-1]) for row in await store.index_rows(1, 6, 10)] == [(3, "ÇAY lütfen"), (6, "edited")]
    assert await store.with_dependants([1]) == [1]


async def test_the_index_gets_just_the_rows_that_it_asks_for(store):
    await store.delete([CAY], then_insert=[replace(TALK[2], text='"çay"\n🍵')])
    rows = [
        (1, 1, 0, 0, 0, "ana", "Ána", "", "#Café", "tea or coffee?"),
        (2, 2, 1, 50, 0, "b_o", "b_o", "ana", "#lab", "Coffee, 100% \\ always"),
        (4, 4, 0, 0, 2, "mynah", "mynah", "", "#lab", "tea, always"),
        (5, 5, 0, 0, 3, TALK[4].author, TALK[4].author, "", "#lab", "always tea"),
        (6, CAY, 0, 0, 0, "bxo", "bxo", "", "thread", '"çay"\n🍵'),
    ]
    for after, last, limit in product(range(7), range(8), (1, 2, 9)):
        wanted = [row for row in rows if after < row[0] <= last][:limit]
        assert [*map(tuple, await store.index_rows(after, last, limit))] == wanted


async def test_messages_and_their_sources_are_stored_together_or_not_at_all(store):
    before = await contents(store)
    with pytest.raises((OverflowError, MynahError)):
        await store.insert([Message("more tea", key=6), Message("tea again", key=7, sources=(2**70,))])
    assert await contents(store) == before
    assert (await store.insert([Message("more tea", key=6)]))[0] == 1


async def test_the_oldest_are_those_with_no_time_and_then_the_earliest(store):
    assert sorted(await store.oldest(None, 3)) == [5, CAY]
    assert sorted(await store.oldest(11, 5)) == [1, 5]
    assert await store.undated(Selection(channel="#lab", since=1)) == 1


async def test_a_channel_is_found_in_any_spelling_and_no_other_with_it(store):
    channels = ["#café", "#CAFÉ", "#cafè", "#c_fé", "#Café"]
    await store.insert([Message("hello", channel=each, key=10 + at) for at, each in enumerate(channels)])
    for spelling in ("#café", "#Café", "#CaFÉ"):
        assert sorted(await store.keys(Selection(channel=spelling))) == [1, 10, 11, 14]
    assert await store.keys(Selection(channel="#c_fé")) == [13]
    assert await store.keys(Selection(channel="#Café", text="coffee")) == [1]


@pytest.mark.parametrize("count", [3, PAGE + 3])
async def test_a_selected_message_shows_its_key_if_an_earlier_one_has_its_id(store, count):
    ids = ["a", *map(str, range(count - 2)), "b"]
    await store.insert([Message("hello", each, author="cy", key=10 + at) for at, each in enumerate(ids)])
    shown = [each.id async for page in store.messages(Selection(author="cy")) for each in page]
    assert shown == [key_id(10), *ids[1:-1], key_id(9 + count)]


async def test_a_person_has_one_vote_on_a_reply(store):
    for voter, liked in ((1, True), (2, True), (1, False), (3, True)):
        await store.vote(voter, 9, liked, {"length": voter})
    assert await store.votes() == [(2, True, {"length": 2}), (1, False, {"length": 1}), (3, True, {"length": 3})]
    assert (await store.tally(), await store.is_liked(9)) == ((2, 1), True)
    await store.delete_votes(3)
    assert not await store.is_liked(9)


async def test_a_store_goes_to_a_file_and_back_whole(store, tmp_path):
    await store.insert([Message(f"line {number}", key=number) for number in range(10, PAGE + 20)])
    await store.vote(2, 9, True, {"length": 1})
    await store.vote(1, 9, False, {})
    await store.remember("language", "de")
    before = await contents(store)
    async with await as_storage(tmp_path / "copy").repository("copy").open(write=True) as copy:
        await copy.replace_with(store)
        await store.replace_with(None)
        assert await store.size() == 0
        await store.replace_with(copy)
    assert await contents(store) == before


async def test_a_snapshot_keeps_what_is_deleted_but_not_what_is_erased(storage, repository, store):
    snapshots = Snapshots(repository, lambda: 1000.0)
    async with snapshots.locked():
        taken = await snapshots.take("monday")
        await store.replace_with(None)
        assert "kitchen" in await storage.holding("b_o")
        await repository.tombstones.record([2])
        await snapshots.purge(await repository.tombstones.erasures(pending=True))
        async with snapshots.prepared("monday") as source:
            await store.replace_with(source)
    assert [(each.name, each.time) for each in await snapshots.list()] == [("monday", 1000)]
    assert taken.bytes > 0
    assert sorted(await store.keys(Selection())) == [1, CAY]
    assert sorted(await snapshots.ask(lambda each: each.keys(Selection()))) == [1, CAY]


async def test_a_restore_leaves_out_what_is_erased_before_any_scrub(repository, store):
    snapshots = Snapshots(repository, lambda: 1000.0)
    async with snapshots.locked():
        await snapshots.take("monday")
        await repository.tombstones.record([2])
        async with snapshots.prepared("monday") as source:
            await store.replace_with(source)
    assert sorted(await store.keys(Selection())) == [1, CAY]


async def test_tombstones_are_pending_until_scrubbed_and_only_a_final_one_cannot_be_lifted(storage, repository):
    tombstones = repository.tombstones
    await tombstones.record([1, 2, 2], final=[1])
    await tombstones.record_entries([(4, digest("old"))])
    assert await storage.unscrubbed() == ["kitchen"]
    await tombstones.scrubbed(await tombstones.erasures(pending=True))
    await tombstones.lift(TALK[:2])
    assert await storage.unscrubbed() == []
    assert await tombstones.screen([2, 4]) == {(4, digest("old"))}
    assert (await tombstones.erasures(pending=False))[EVERY_VERSION] == [1]
    assert await storage.repository("other").tombstones.erased() == set()


async def test_a_brain_has_one_owner_and_is_listed(storage, repository, store):
    with pytest.raises(BusyError):
        await storage.repository("kitchen").claim()
    assert storage.names() == ["kitchen", "kitchen-2"]
    assert (storage.names("kitchen-"), storage.has("kitchen"), storage.has("hall")) == (["kitchen-2"], True, False)
