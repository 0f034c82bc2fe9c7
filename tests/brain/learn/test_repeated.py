"""The told line that was last repeated is remembered for so many channels as docs/privacy.md says."""

import asyncio

from brain.message import Message
from brain.request import TOLD, Reply


async def test_only_the_latest_hundred_channels_are_remembered(brain):
    for number in range(101):
        await brain.said(
            Reply("It is on Friday.", TOLD, sources=(7,)), Message("It is on Friday.", channel=f"#{number}")
        )
    await asyncio.sleep(0)  # so that the flush queues behind them
    await brain.flush()
    assert [await brain._repeated.last(channel) for channel in ("#0", "#1", "#100")] == [(), (7,), (7,)]
