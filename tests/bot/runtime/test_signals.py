import asyncio
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bot.runtime.signals import event_loop

STUCK = """
import asyncio, signal, threading
import bot.runtime.signals
bot.runtime.signals.GRACE_SECONDS = 0.1

async def work():
    asyncio.get_running_loop().call_soon(signal.raise_signal, signal.SIGTERM)
    await asyncio.to_thread(threading.Event().wait)

with bot.runtime.signals.event_loop() as wait:
    wait(work())
"""


def test_a_signal_cancels_the_work_and_a_second_does_not_spoil_the_flush():
    async def work():
        signal.raise_signal(signal.SIGTERM)
        await asyncio.Event().wait()

    async def flush():
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(0)
        return "flushed"

    with event_loop() as wait:
        with pytest.raises(KeyboardInterrupt):
            wait(work())
        assert wait(flush()) == "flushed"


def test_a_thread_that_never_ends_does_not_keep_the_process():
    done = subprocess.run([sys.executable, "-c", STUCK], cwd=Path(__file__).parents[3], timeout=60)
    assert done.returncode == 128 + signal.SIGTERM
