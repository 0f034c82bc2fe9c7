"""How far a request for secrecy reaches among the lines around it."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from brain.message import TOLD_MARKS, Kind, Mark, Message
from brain.request import Selection
from brain.storage.store import Store
from brain.text.requests import announces, confides

_LINES = 3  # each way
NEAR_SECONDS = 300
HOUR = 3600
DAY = 86_400


class Reach(NamedTuple):
    back: int  # seconds
    on: int
    anywhere: bool
    """It also covers what its author tells the bot in other channels, or with small talk in between."""


_OF_THE_ROOM = Reach(HOUR, NEAR_SECONDS, anywhere=False)
_HINTED = Reach(DAY, NEAR_SECONDS, anywhere=False)  # it may be no request at all
_OF_THE_BOT = Reach(DAY, HOUR, anywhere=True)  # second thoughts come late


@dataclass
class Request:
    """One that may still cover its author's next lines."""

    message: Message
    reach: Reach = _OF_THE_ROOM
    left: int = _LINES

    def reaches(self, line: Message) -> bool:
        """Counts the line against it."""
        if not self.left or line.to == Mark.REACTION:
            return False
        later = (line.time or 0) - (self.message.time or 0)
        self.left -= later >= 0  # an earlier line may have waited for its turn
        return abs(later) <= self.reach.on


def reach_of(request: Message) -> Reach:
    """One with no text is handed over again, for another nick of its author."""
    if request.told != Mark.TOLD:
        return _OF_THE_ROOM
    return _HINTED if request.text and not confides(request.text) else _OF_THE_BOT


def last_run(request: Message, told: list[Message], *, anywhere: bool) -> list[Message]:
    """The last of these lines before a request, and those that led up to it with no long pause. The newest first."""
    run: list[Message] = []
    for each in reversed(told):
        if run and (run[-1].time or 0) - (each.time or 0) > HOUR:
            break
        if 0 < (each.time or 0) < (request.time or 0) and (anywhere or _is_near(request, each)):
            run.append(each)
    return run


def _is_near(request: Message, line: Message) -> bool:
    return request.channel in (line.channel, line.parent) or line.channel == request.parent


async def covered_by(store: Store, asked: Request) -> list[int]:
    """The keys of the request, if it is stored, of its author's lines around it, and of those that it points at."""
    request, (back, on, anywhere) = asked.message, asked.reach
    since, until = (None, None) if request.time is None else (request.time - back, request.time + on)
    said = await talk(store, Selection(author=request.author, since=since, until=until))
    near = [each for each in said if _is_near(request, each)]
    covered = _around(request, near, _LINES)
    if anywhere:
        told = [each for each in said if each.to in TOLD_MARKS]
        covered += _around(request, told, 0) + last_run(request, told, anywhere=True)
        covered += [each for each in near if 0 < (request.time or 0) - (each.time or 0) <= HOUR]
    if request.sources:
        covered += await talk(store, Selection(keys=request.sources))
    return [each.key or 0 for each in covered if not _is_beyond(request, each)]


def _is_beyond(request: Message, line: Message) -> bool:
    """Whether it came later, and is somebody else's or was told for everyone. A backfill meets such lines."""
    is_later = (line.time or 0) > (request.edited or request.time or math.inf)
    return is_later and (line.author != request.author or announces(line.text))


async def talk(store: Store, selection: Selection) -> list[Message]:
    """In order of time."""
    said = [each async for page in store.messages(selection) for each in page]
    said = [each for each in said if each.kind is Kind.MEMBER and each.to != Mark.REACTION]
    return sorted(said, key=lambda each: each.time or 0)


def _around(request: Message, said: list[Message], after: int) -> list[Message]:
    at = end = bisect_right(said, request.time or 0, key=lambda each: each.time or 0)
    for place, each in enumerate(said):  # a live one has no key yet
        if each.key == request.key or (request.key is None and each.id == request.id):
            at, end = place, place + 1
    return said[max(0, at - _LINES) : end + after]
