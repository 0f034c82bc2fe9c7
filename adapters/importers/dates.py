"""Reads the dates in Discord exports, which follow the exporter's version and its user's locale."""

import re
from collections.abc import Iterable
from datetime import datetime

from adapters.importers.clock import iso_seconds, seconds

NUMERIC = re.compile(r"\s*(\d\d?)([-/.]) ?(\d\d?)[-/.] ?\d\d")
# Words for the halves of the day in the locales that use a 12-hour clock.
MORNING = re.compile(r"\ba\. ?m\.|오전|上午|午前|π\.μ\.|ص", re.IGNORECASE)
AFTERNOON = re.compile(r"\bp\. ?m\.|오후|下午|午後|μ\.μ\.|م", re.IGNORECASE)


class Dates:
    """A parser for the dates of one export."""

    def __init__(self, samples: Iterable[str]) -> None:
        """The samples settle whether 06/09 is in June or in September."""
        found = [(match, text) for text in samples if (match := NUMERIC.match(text))]
        if any(int(match[1]) > 12 for match, _ in found):
            self._day_first = True
        elif any(int(match[3]) > 12 for match, _ in found):
            self._day_first = False
        else:
            self._day_first = not any(match[2] == "/" and text.endswith(("AM", "PM")) for match, text in found)
        self._last: tuple[str, float] | None = None

    def seconds(self, text: str) -> float:
        """Raises ValueError unless the text is a date."""
        if self._last is None or self._last[0] != text:
            try:
                self._last = text, iso_seconds(text)
            except ValueError:
                self._last = text, self._local(text)
        return self._last[1]

    def _local(self, text: str) -> float:
        from dateutil import parser

        unmarked = re.sub("[\u200e\u200f\u061c]", " ", re.sub("[\u200e\u200f\u061c]+(?=[-/.])", "", text[:80]))
        plain = " ".join(re.sub(r",|г\.| ч\.", " ", unmarked).split())
        plain = re.sub(r"^(\d+)\. ?(\d+)\. ?(\d+)\.?", r"\1/\2/\3", plain)
        plain = re.sub(r"(?<= )(\d\d?)(?:\.| h )(\d\d)$", r"\1:\2", plain)
        for half, pattern in (("AM", MORNING), ("PM", AFTERNOON)):
            if pattern.search(plain):
                plain = f"{pattern.sub(' ', plain)} {half}"
        day_first = self._day_first and not plain[:4].isdecimal()
        try:
            # The default keeps today's date out of it, and has a year that `seconds` refuses.
            return seconds(parser.parse(plain, default=datetime(1900, 1, 1), dayfirst=day_first, tzinfos=_offset))
        except ArithmeticError as error:
            raise ValueError(str(error)) from None


def _offset(name: str | None, offset: int | None) -> int:
    """A zone's name must not be read by this machine's own settings."""
    return offset or 0
