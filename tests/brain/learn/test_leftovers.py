"""The side doors by which forgotten text could stay, or come back."""

import asyncio
import dataclasses
from contextlib import nullcontext, suppress
from itertools import count
from pathlib import Path

import pytest
from msgspec.structs import replace

from brain.brain import Brain
from brain.message import Kind, Message, MynahError
from brain.request import Prompt, Reply, Selection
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


async def liked_reply(brain, text="a velvet wombatoid"):
    await brain.learn_all([SECRET, *chat("a wombat")])
    await bot_says(brain, text, sources=tuple(message.key for message in await stored(brain)))
    assert await brain.rate("#lab", "ana", True, "901")
    assert [message.text for message in await stored(brain) if message.kind is Kind.LIKED] == [text]


@pytest.mark.parametrize("answered", [False, True])
async def test_the_copy_of_a_liked_reply_goes_when_the_reply_is_deleted(brain, tmp_path, answered):
    await liked_reply(brain)
    if answered:
        await someone_answers(brain)
    await brain.save()
    assert await brain.count(Selection(discord_ids=("901",), channel="#other")) == 0
    assert await brain.forget(Selection(discord_ids=("901",))) == 1 + answered
    assert not await brain.rate("#lab", "bo", True)
    assert traces(tmp_path, "wombatoid") == []
    assert SECRET.text in await texts(brain)


async def test_an_edit_takes_a_liked_line_out_of_a_snapshot_and_an_export(brain, tmp_path):
    await liked_reply(brain, "a velvet quokkalith")
    export = await exported(brain)
    undo = await brain.reset()
    await brain.edit(edited := replace(SECRET, text="other words"))
    await brain.restore(undo.name)
    await brain.learn(edited)
    await brain.flush()
    await brain.learn_all(export)
    await brain.scrub()
    assert (await texts(brain), traces(tmp_path, "quokkalith")) == (["a wombat", "other words"], [])


@pytest.mark.parametrize("refusals", [3, 10**6])
async def test_a_forget_waits_for_a_cache_file_that_is_held_open_as_on_windows(brain, tmp_path, monkeypatch, refusals):
    await brain.learn_all([SECRET, *small_talk(2500)])
    unlink, tries = Path.unlink, count()

    def held_open(path, **options):
        if path.suffix == ".segment" and next(tries) < refusals:
            raise PermissionError
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", held_open)
        patch.setattr("brain.index.indexer._UNMAP_SECONDS", 0)
        patch.setattr("brain.index.indexer._UNMAP_TRIES", 5)
        with pytest.raises(MynahError, match="old bytes remain") if refusals > 3 else nullcontext():
            await brain.forget(Selection(author="cy"))
    assert bool(traces(tmp_path, "quokkalith")) == bool(await Brain.unscrubbed(tmp_path)) == (refusals > 3)
    await brain.scrub()
    assert traces(tmp_path, "quokkalith") == []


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


@pytest.mark.parametrize("edited", [False, True])
async def test_a_reply_whose_source_is_edited_while_it_is_being_sent_is_never_stored(brain, tmp_path, edited):
    await brain.learn_all([replace(SECRET, text="velvet quokkalith"), *chat("a wombat")])
    reply = await brain.reply(Prompt("velvet?", "markov", seed=1))
    sources = tuple(message.key for message in await stored(brain))
    reply = dataclasses.replace(reply, text="a velvet quokkalith wombat", sources=sources)
    if edited:
        await brain.edit(replace(SECRET, text="other words"))
    await brain.said(reply, Message(reply.text, "901", "#lab", "mynah", START + 9e5, discord=True))
    assert await brain.rate("#lab", "ana", True, "901") != edited
    await someone_answers(brain)
    await brain.scrub()
    assert bool(traces(tmp_path, "quokkalith")) != edited
