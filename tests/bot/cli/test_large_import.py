"""A large import uses a second process. Here every import counts as large, and its batches are small."""

import asyncio
import json
import random
from pathlib import Path

import pytest

from bot.cli import transfer
from bot.state.control import Control
from brain import threads
from brain.index import indexer
from brain.learn import bulk
from brain.learn.admission import pack, unpack
from brain.message import Message

WORDS = "the kettle tea café is on off who milk cup ana: bo, http://a.example/b !roll pw: ?".split()  # noqa: SIM905


@pytest.fixture
def helpers(monkeypatch):
    """Those that were started."""
    started = []

    class Noted(threads.Helper):
        def __init__(self, module):
            super().__init__(module)
            started.append(self)

    monkeypatch.setattr(threads, "Helper", Noted)
    monkeypatch.setattr(threads, "spare_core", lambda: True)
    monkeypatch.setattr(transfer, "HELPED_FROM", 0)
    monkeypatch.setattr(bulk, "_BATCH_ALONE", 300)
    monkeypatch.setattr(indexer, "_PAGE_ROWS", 100)
    monkeypatch.setattr(indexer, "_FULL", 9000)
    return started


def write_logs(sizes, end_of_second=""):
    rng = random.Random(7)
    Path("logs").mkdir()
    for day, size in enumerate(sizes):
        records = (
            {"text": " ".join(rng.choices(WORDS, k=6)), "author": rng.choice(["ana", "bo", "cy"]), "id": f"{day}-{n}"}
            | {"time": 1e9 + day * 86400 + n, "channel": "#lab"}
            | ({"answers": f"{day}-{rng.randrange(n)}"} if n % 50 == 9 else {})
            for n in range(size)
        )
        Path(f"logs/{day}.jsonl").write_text(
            "".join(f"{json.dumps(each)}\n" for each in records) + end_of_second * (day == 1)
        )


def outcome(mynah, brain):
    done = mynah("import", "logs", "--brain", brain, "--json")
    replies = mynah("reply", "--brain", brain, "--seed", 1, typed="tea?\nwho is on\nmilk\n").out
    assert len(replies.split()) > 3
    return done, mynah.export(brain), mynah("stats", "--brain", brain, "--json").json["tokens"], replies


@pytest.mark.parametrize("damage", ["", "{oops\n"])
def test_two_processes_learn_just_what_one_does(mynah, helpers, monkeypatch, damage):
    write_logs([1500, 2500, 3, 600, 40, 40, 40, 40, 1200], damage)
    two = outcome(mynah, "two")
    monkeypatch.setattr(threads, "spare_core", lambda: False)
    one = outcome(mynah, "one")
    assert len(helpers) == 1 and helpers[0]._process.returncode is not None
    assert two[:3] == one[:3] and (damage or two[3] == one[3])
    assert two[0].status == bool(damage) and sum(bool(each["answers"]) for each in two[1]) > 500
    assert any(each["id"].startswith("1-") for each in two[1]) != bool(damage)


def test_blocked_words_reach_the_second_process(mynah, helpers):
    async def block():
        control = await Control.open(mynah.data)
        control.blocks.put("default", "kettle", "default")
        await control.save()
        await control.close()

    asyncio.run(block())
    assert mynah.teach("the kettle is on", "the tea is off")["skipped"] == {"blocked": 1}
    assert helpers


def test_any_page_is_the_same_after_packing():
    page = [Message("half \ud83d a face"), Message("whole", time=1.5, answers=None, as_logged=Message("<a> whole"))]
    assert unpack(pack(page)) == page and unpack(pack(page[1:])) == page[1:]


def test_a_second_process_that_is_killed_leaves_nothing_of_its_file(mynah, helpers, monkeypatch):
    write_logs([2000])
    calls, send = [], threads.Helper._send

    def dying(self, request):
        calls.append(request)
        if len(calls) == 4:
            self._process.kill()
        return send(self, request)

    monkeypatch.setattr(threads.Helper, "_send", dying)
    assert "second process was stopped" in mynah("import", "logs").refusal
    assert mynah.texts() == []


def test_the_second_process_ends_when_the_first_has_gone():
    second = threads.Helper("brain.learn.helper")
    assert second.call(json.dumps, [1]).result() == "[1]"
    with pytest.raises(TypeError, match="not JSON serializable"):
        second.call(None, {1}).result()
    second._process.stdin.close()
    assert second._process.wait(20) is not None
    second.close()


def test_one_process_does_it_all_if_no_other_can_start(mynah, helpers, monkeypatch):
    monkeypatch.setattr("sys.executable", str(Path("missing").absolute()))
    assert mynah.teach("the kettle is on")["learned"] == 1
    assert not helpers


def test_a_page_of_long_messages_is_short():
    stream = iter([Message("word " * 1500)] * 3000)
    pages = list(iter(lambda: bulk._page(stream, 3000), []))
    assert sum(map(len, pages)) == 3000 and max(map(len, pages)) <= 100
