"""The connection between the shell and a bot, on a socket file and on loopback."""

import asyncio
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
import pytest

from bot.admin.endpoint import listening
from bot.admin.protocol import Address, address_path
from bot.admin.remote import RemoteBot
from brain.message import Message, MynahError
from brain.request import Tally


@pytest.fixture(params=["socket", "loopback"])
def data(request):
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / ("data" if request.param == "socket" else "too long for a socket " * 6 + "data")


def address(data):
    return msgspec.json.decode(address_path(data).read_bytes(), type=Address)


def rewrite(data, **changes):
    address_path(data).write_bytes(msgspec.json.encode(msgspec.structs.replace(address(data), **changes)))


async def test_messages_arrive_exactly_as_they_were_read(data):
    sent = [
        Message(f"half a pair \ud83d {n}", answers=None if n % 2 else msgspec.UNSET, key=2**62 + n) for n in range(1234)
    ]
    arrived = []

    async def learn(brain: str, language: str | None, messages: AsyncIterator[list[Message]]):
        arrived.extend([message async for page in messages for message in page])
        return Tally(read=len(arrived))

    async with listening(data, [learn]):
        assert (address(data).port is None) == (data.name == "data" and sys.platform != "win32")
        assert await (await RemoteBot.find(data)).learn("lab", None, sent) == Tally(read=1234)
    assert arrived == sent
    assert await RemoteBot.find(data) is None


@pytest.mark.parametrize("secret", ["shell_secret", "bot_secret"])
async def test_nothing_is_asked_or_answered_without_both_secrets(data, secret):
    calls = []

    async def size(brain: str):
        calls.append(brain)
        return 7

    async with listening(data, [size]):
        assert await (await RemoteBot.find(data)).size("mine") == 7
        rewrite(data, **{secret: "0" * 64})
        assert await RemoteBot.find(data) is None
        with pytest.raises(MynahError):
            await RemoteBot(data, address(data)).size("theirs")
    assert calls == ["mine"]


async def test_a_bug_in_the_bot_is_reported_without_its_words(data):
    async def size(brain: str):
        raise KeyError("the velvet walrus")

    async with listening(data, [size]):
        with pytest.raises(MynahError, match=r"hit a bug \(KeyError\)") as raised:
            await (await RemoteBot.find(data)).size("lab")
    assert "walrus" not in str(raised.value)


async def test_a_bot_that_stops_half_way_says_so(data):
    begun = asyncio.Event()

    async def size(brain: str):
        begun.set()
        await asyncio.Event().wait()

    async with listening(data, [size]):
        asking = asyncio.create_task((await RemoteBot.find(data)).size("lab"))
        await begun.wait()
    with pytest.raises(MynahError, match="stopped before it had finished"):
        await asking


async def test_a_bot_of_another_version_is_not_talked_to(data):
    async with listening(data, []):
        rewrite(data, version=0)
        with pytest.raises(MynahError, match="Restart it"):
            await RemoteBot.find(data)
