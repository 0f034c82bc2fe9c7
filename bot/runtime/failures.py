"""Keeps one failure from stopping anything else, and keeps what people said out of the log."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cachetools import TTLCache

from bot.times import MINUTE
from brain.message import MynahError

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 10 * MINUTE
_REMEMBERED = 1000


class Failures:
    """Logs errors without message text, and without repeating itself."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._logged: TTLCache[str, None] = TTLCache(_REMEMBERED, _REPEAT_SECONDS, clock)

    @contextmanager
    def contained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.report(doing, error)

    def report(self, doing: str, error: Exception) -> None:
        """Log a failure, unless the same one was logged lately."""
        if isinstance(error, MynahError):
            cause = str(error)
        else:  # its own words may quote a message, so give its type and place alone
            cause = f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__)).rstrip()}"
        line = f"Could not {doing}: {cause}"
        if line not in self._logged:
            self._logged[line] = None
            log.error("%s", line)
