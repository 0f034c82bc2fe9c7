"""A damaged snapshot or a wrong clock holds up nothing else."""

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Message, MynahError
from brain.request import Selection
from tests.brain.talk import START, counts, small_talk, stored, texts, traces

PAGE = 4096
YEAR = 365 * 86400


def zeroed(page):
    return lambda content: content[: page * PAGE] + bytes(PAGE) + content[(page + 1) * PAGE :]


DAMAGE = [
    *map(zeroed, (0, 1, 2, 7, 12)),
    lambda content: content[:-100],
    lambda content: b"",
    lambda content: content.replace(b"velvet", b"vel\xffet"),
    lambda content: content.replace(b"addressee", b"addressed"),
    lambda content: content.replace(b"CREATE TABLE", b"CRE\xffTE TABLE"),
]


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_snapshot_is_named_and_holds_up_no_erasure(brain, tmp_path, caplog, damage):
    await brain.learn_all([Message("the velvet quokkalith", "900", author="cy"), *small_talk(400)])
    for name in ("bad", "good"):
        await brain.save(name)
    bad = tmp_path / "brains/default/snapshots/bad.db"
    bad.write_bytes(damage(bad.read_bytes()))

    with pytest.raises(MynahError, match=r"snapshot bad is damaged.*delete .*bad\.db"):
        await brain.restore("bad")
    assert (len(await texts(brain)), len(await brain.snapshots())) == (401, 2)

    assert await brain.forget(Selection(text="quokkalith")) == 1
    assert (traces(tmp_path, "quokkalith"), await Brain.unscrubbed(tmp_path)) == ([], [])
    assert f"Deleted the damaged snapshot {bad}" in caplog.text
    await brain.restore("good")
    assert len(await texts(brain)) == 400
    assert await brain.forget(Selection(author="ana")) == 200


@pytest.mark.parametrize("error", [YEAR, -YEAR])
async def test_snapshots_taken_by_a_wrong_clock_rotate_away(tmp_path, error):
    times = [START + day * 86400 + (error if day < 3 else 0) for day in range(6)]
    async with await Brain.open(tmp_path, clock=iter(times).__next__) as brain:
        for _ in times:
            await brain.save(scheduled=True)
        assert [each.time for each in await brain.snapshots()] == times[3:]


async def test_a_restore_keeps_the_cache_of_what_the_snapshot_shares_with_the_brain(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(small_talk(2500))
        before, cached = await stored(brain), set(tmp_path.rglob("*.segment"))
        await brain.save("then")
        await brain.learn(Message("the velvet quokkalith", "9000", author="cy"))
        undo = await brain.restore("then")
        assert set(tmp_path.rglob("*.segment")) == cached != set()
        assert (await stored(brain), brain.size) == (before, len(before))
        await brain.restore(undo.name)
        assert await texts(brain) == [*(each.text for each in before), "the velvet quokkalith"]


async def test_a_snapshot_of_another_brain_with_the_same_row_numbers_is_restored_whole(tmp_path):
    async with await Brain.open(tmp_path, "one") as one, await Brain.open(tmp_path, "other") as other:
        talk = small_talk(2500)
        await one.learn_all(talk)
        await other.learn_all([*talk[:99], replace(talk[99], text="the velvet quokkalith"), *talk[100:]])
        await other.save("theirs")
        (tmp_path / "brains/other/snapshots").rename(tmp_path / "brains/one/snapshots")
        await one.restore("theirs")
        assert await stored(one) == await stored(other)
        assert counts(one.index) == counts(other.index)
