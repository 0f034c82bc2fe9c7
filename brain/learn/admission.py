"""The part of an import that needs no store, and so can be done in another process."""

from collections import Counter
from typing import NamedTuple

from msgspec import msgpack

from brain.learn.intake import Intake
from brain.message import Message
from brain.text.blocklist import Blocklist
from brain.text.language import Language, load_language

Page = list[Message] | bytes
"""Messages, which are packed if they cross between processes."""

_DECODE = msgpack.Decoder(list[Message]).decode


class Batch(NamedTuple):
    read: int
    admitted: Page
    disowned: list[Message]
    skipped: Counter[str]
    near_labels: list[int]


class Admission:
    """Admits and links one file's messages, a page at a time."""

    def __init__(self, language: Language, blocklist: Blocklist) -> None:
        self._intake = Intake(language)
        self._blocklist = blocklist or None

    def take(self, page: list[Message]) -> Batch:
        intake = self._intake
        admitted = intake.link(intake.admit_page(page, self._blocklist))
        batch = Batch(len(page), admitted, [*intake.disowned], intake.skipped, intake.vicinity.near)
        intake.disowned.clear()
        intake.skipped, intake.vicinity.near = Counter(), []
        return batch

    def packed(self, page: Page) -> Batch:
        batch = self.take(unpack(page))
        return batch._replace(admitted=pack(unpack(batch.admitted)))


def warm_up() -> None:
    """Load the link model and compile the patterns that nearly any file's first page needs."""
    line = Message("1234567? a password? see example.com <3", channel="a", author="a")
    Admission(load_language("en"), Blocklist()).take([line])


def pack(messages: list[Message]) -> Page:
    """Three times as quick as pickle, which is left with the pages that hold half a surrogate pair."""
    try:
        return msgpack.encode(messages)
    except UnicodeEncodeError:
        return messages


def unpack(page: Page) -> list[Message]:
    return _DECODE(page) if isinstance(page, bytes) else page
