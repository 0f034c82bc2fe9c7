"""Gives times to log lines that carry only part of one. Logs name no time zone, so they are read as UTC."""

import re
from calendar import timegm
from datetime import date, datetime, timedelta
from pathlib import PurePath

UNDATED = date(2000, 1, 1)
"""Where the clock starts in a log with no date. It is fixed, because keys are made from it, but it is never stored."""

_EPOCH = datetime(1970, 1, 1)

MONTHS = {name: n for n, name in enumerate("jan feb mar apr may jun jul aug sep oct nov dec".split(), 1)}  # noqa: SIM905
BANNER_DATE = re.compile(r"(?P<month>[^\W\d]{3})\w*\.? +(?P<day>\d\d?) +(?:[\d:]+ +)?(?P<year>\d{4})")
PATH_DATES = (
    # In the file's name; then spread over the last folders, as in 2013/01/05/#lab.txt or 2013/01/05.log.
    re.compile(r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>\d\d)[-_.]?(?P<day>\d\d)(?!\d)[^/]*$"),
    re.compile(r"(?P<day>\d\d)(?P<month>[A-Za-z]{3})(?P<year>\d{4})[^/]*$"),
    re.compile(r"/(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?:[./][^/]*)?$"),
)


def iso_seconds(text: str) -> float:
    """Raises ValueError unless the text is an ISO 8601 time."""
    return seconds(datetime.fromisoformat(text.strip()))


def seconds(moment: datetime) -> float:
    if not 1970 < moment.year < 9999:
        raise ValueError(f"the year {moment.year} is out of range")
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


class Clock:
    """Follows one log's date: from its path, from its banners, and past each midnight."""

    def __init__(self, path: PurePath) -> None:
        self._last = 0
        self._turn_to(UNDATED)
        self.dated = False
        self._label = ""
        for pattern in PATH_DATES:
            if not self.dated:
                self._set(pattern.search(path.as_posix()))

    def read_banner(self, line: str) -> None:
        self._set(BANNER_DATE.search(line[:200]))

    def read(self, stamp: dict[str, str]) -> float | None:
        """The time of a line, from the named groups of its stamp. Raises ValueError for an impossible one."""
        if "iso" in stamp:
            return iso_seconds(stamp["iso"])
        if "hour" not in stamp:
            return None
        hour = int(stamp["hour"])
        if half := stamp["half"]:
            hour = hour % 12 + 12 * (half in "pP")
        now = hour * 3600 + int(stamp["minute"]) * 60 + int(stamp["second"] or 0)
        if "day" in stamp:
            self._find_day(stamp["month"], stamp["day"])
        # Where the date is known, a step of an hour back is the end of summer time, not the next day.
        elif now < self._last - (7200 if self.dated else 120):
            self._turn_to(self._day + timedelta(1))
        self._last = now
        return self._midnight + now

    def _set(self, found: re.Match[str] | None) -> None:
        if found:
            month = int(found["month"]) if found["month"].isdecimal() else MONTHS.get(found["month"].lower(), 0)
            try:
                day = date(int(found["year"]), month, int(found["day"]))
            except ValueError:  # not a date after all, or a month in another language
                return
            if 1970 < day.year < 3000:
                self._turn_to(day)
                self.dated, self._label = True, ""

    def _find_day(self, month: str, day: str) -> None:
        """Moves to the next date with this day, and this month if its name is English."""
        if month + day != self._label:
            self._label = month + day
            number = MONTHS.get(month.lower())
            # A bouncer plays back lines from the days before, which are not a year ahead.
            dates = (self._day + timedelta(step) for step in range(-7 if self.dated else 0, 1500))
            self._turn_to(next((d for d in dates if d.day == int(day) and number in (None, d.month)), self._day))

    def _turn_to(self, day: date) -> None:
        if day.year > 9000:
            raise ValueError("the dates run out of range")
        self._day = day
        self._midnight = float(timegm(day.timetuple()))
        self._last = 0
