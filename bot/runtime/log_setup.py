"""The process's own log, on standard error, with no message text and no secret in it."""

import logging
import re
import traceback
from collections.abc import Iterable
from typing import Any

from adapters.terminal import printable
from brain.message import MynahError

OUR_PACKAGES = ("adapters", "bot", "brain")


class DiscreetFormatter(logging.Formatter):
    """A log formatter that leaves out secrets, and the parts of an error that may quote a message."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        # Blanking a very short one would garble every line, and show by the gaps what it is.
        self._secrets = sorted((secret for secret in secrets if len(secret) >= 6), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler's, with the exception's text in it
        if record.name == "asyncio":
            # Below its first line, and after a callback's name, come the values that a failed task was given.
            record = logging.makeLogRecord(
                vars(record) | {"msg": re.split(r"[\n(]", record.getMessage())[0], "args": ()}
            )
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[secret]")
        return "\n".join(map(printable, line.split("\n")))

    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. An exception's own text often quotes its input."""
        kind, error, frames = ei
        said = f": {error}" if isinstance(error, MynahError) else ""
        if isinstance(error, OSError) and error.strerror:
            said = f": {error.strerror}"
        return "".join(traceback.format_tb(frames)) + getattr(kind, "__name__", "") + said


class LatestError(logging.Handler):
    """Remembers the time and first line of the last warning or error, with its secrets blanked as in the log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.latest: tuple[float, str] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        self.latest = record.created, self.format(record).partition("\n")[0].partition(f" {record.levelname} ")[2]


def start_logging(level: str, secrets: Iterable[str] = (), *others: logging.Handler) -> None:
    """Log Mynah's own doings from `level` up.

    Libraries stay at WARNING whatever the level: below that, irc and discord.py log raw traffic, passwords included,
    and aiosqlite logs the values in its statements.
    """
    handlers, formatter = [logging.StreamHandler(), *others], DiscreetFormatter(secrets)
    for handler in handlers:
        handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(level)
