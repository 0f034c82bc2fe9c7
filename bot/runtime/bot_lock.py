"""One bot to a data folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brain.message import MynahError
from brain.storage.folder import file_errors, make_private


@contextmanager
def only_bot(data: Path, refusal: str) -> Iterator[None]:
    """Hold the data folder against any other bot. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    make_private(data)
    lock = FileLock(data / "bot.lock", mode=0o600, blocking=False)
    with file_errors(data):
        try:
            lock.acquire()
        except Timeout:
            raise MynahError(refusal) from None
    try:
        yield
    finally:
        lock.release()
