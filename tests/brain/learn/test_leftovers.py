"""The side doors by which forgotten text could stay, or come back."""

import asyncio
from contextlib import suppress

import pytest

from brain.brain import Brain
from brain.message import Kind, Message, MynahError
from brain.request import Reply, Selection
from tests.brain.talk import START, chat, counts, exported, small_talk, stored, texts, traces

SECRET = Message("the velvet quokkalith arrives", "900", "#den", "cy", START + 9e5, discord=True)


async def bot_says(brain, text, *, sources=(), answers=None, channel="#lab"):
    line = Message(text, "901", channel, "mynah", START + 9e5, answers, discord=True)
    await brain.said(Reply(text, "markov", sources=sources), line)


async def someone_answers(brain, channel="#lab"):
    await brain.learn(Message("how splendid", "902", channel, "bo", START + 9e5, "901", discord=True))


async def test_a_bot_line_is_not_kept_without_the_prompt_whose_words_it_may_hold(brain):
    await bot_says(brain, "a quokkalith, you say", answers="900")  # from someone who is not learned from
    await someone_answers(brain)
    assert await texts(brain) == ["how splendid"]


async def test_a_deleted_bot_line_is_not_kept_when_it_is_answered_later(brain):
    await bot_says(brain, "what a quokkalith")
    await brain.forget(Selection(discord_ids=("901",)))
    await someone_answers(brain)
    assert await texts(brain) == ["how splendid"]


async def test_a_bot_line_does_not_move_away_from_its_sources(brain, tmp_path):
    await brain.learn(SECRET)
    (source,) = await stored(brain)
    await bot_says(brain, "velvet quokkalith", sources=(source.key,), channel="#staff")
    await someone_answers(brain, "#staff")
    assert Kind.BOT in [message.kind for message in await stored(brain)]
    async with await Brain.open(tmp_path, "staff") as staff:
        await brain.move(Selection(channel="#staff"), staff)
        await brain.forget(Selection(author="cy"))
    assert traces(tmp_path, "quokkalith") == []


async def test_a_forgotten_question_gets_no_answers_from_the_link_window(brain):
    await brain.learn(Message("any blick?", "1", "#lab", "ana", START))
    await brain.forget(Selection(text="blick"))
    await brain.learn(Message("ana: zorp", "2", "#lab", "bo", START + 5))
    assert [(each.text, each.answers) for each in await stored(brain)] == [("zorp", None)]
    assert await brain.associations("blick") == []


async def test_what_retention_pruned_leaves_the_disk_with_the_next_scrub(brain, tmp_path):
    await brain.learn_all([SECRET, *small_talk(50, start=START + 1e6)])
    assert traces(tmp_path, "quokkalith")
    assert await brain.prune(keep=50) == 1
    assert await brain.forget(Selection(text="quokkalith")) == 0
    assert traces(tmp_path, "quokkalith") == []


async def test_an_id_means_one_message_though_a_snapshot_gave_it_to_another(brain):
    await brain.learn_all([Message("old", "0")])
    undo = await brain.reset()
    await brain.learn_all([Message("new", "0")])
    assert await brain.forget(Selection(id="0")) == 1
    await brain.restore(undo.name)
    assert await texts(brain) == ["old"]


async def test_a_damaged_snapshot_is_reported_and_does_not_stop_a_forget(brain, tmp_path):
    await brain.learn_all([SECRET, *chat("harmless")])
    for name in ("bad", "good"):
        await brain.save(name)
    bad = tmp_path / "brains/default/snapshots/bad.db"
    bad.write_bytes(bad.read_bytes()[:-100])
    with pytest.raises(MynahError, match=r"snapshot may still hold.*bad\.db"):
        await brain.forget(Selection(author="cy"))
    assert set(traces(tmp_path, "quokkalith")) <= {bad}
    await brain.restore("good")
    assert await texts(brain) == ["harmless"]


@pytest.mark.parametrize("job", [lambda brain: brain.forget(Selection(author="cy")), Brain.reset])
async def test_a_job_cancelled_just_as_it_commits_leaves_the_index_true(tmp_path, monkeypatch, job):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all([SECRET, *small_talk(2500)])
        assert traces(tmp_path, "quokkalith")
        connection = brain._store._db._connection
        commit = connection.commit

        async def commit_and_be_cancelled():
            monkeypatch.undo()
            await commit()
            raise asyncio.CancelledError

        monkeypatch.setattr(connection, "commit", commit_and_be_cancelled)
        with pytest.raises(asyncio.CancelledError):
            await job(brain)
        assert await brain.associations("quokkalith") == []
        assert brain.size == len(await stored(brain)) < 2501
        await brain.forget(Selection(author="cy"))
        assert traces(tmp_path, "quokkalith") == []
    async with await Brain.open(tmp_path) as brain, await Brain.open(tmp_path, "fresh") as fresh:
        await fresh.learn_all(await exported(brain))
        assert counts(brain.index) == counts(fresh.index)


async def test_cancelling_stops_a_long_statement(brain):
    database = brain._store._db
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    with suppress(TimeoutError):
        await asyncio.wait_for(database.rows(endless), 0.2)
    await brain.learn("still here")
    assert await texts(brain) == ["still here"]
