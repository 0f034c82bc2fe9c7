"""Times and durations as people type them."""

import re
from datetime import UTC, datetime

from brain.message import MynahError

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {
    spelling: seconds
    for seconds, spellings in {
        1: "s sec secs second seconds",
        MINUTE: "m min mins minute minutes",
        HOUR: "h hr hrs hour hours",
        DAY: "d day days",
        7 * DAY: "w week weeks",
        30 * DAY: "mo month months",
        365 * DAY: "y year years",
    }.items()
    for spelling in spellings.split()
}
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*")
_LONGEST = 100 * 365 * DAY


def parse_duration(text: str) -> float:
    """Seconds in `30m`, `1h30m` or `2 days`."""
    text = text.strip().lower()
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(unit not in _UNITS for _, unit in parts):
        raise MynahError("That is not a duration. Give a number and a unit, such as 90s, 30m, 2h, 7d or 1y.")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in parts)
    if seconds > _LONGEST:
        raise MynahError("That duration is too long. The most is 100y.")
    return seconds


def parse_time(text: str, now: float) -> float:
    """Seconds since the epoch for an ISO date (UTC unless it says otherwise), or for an age such as `30m`."""
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text.upper().removesuffix("UTC").rstrip())
    except ValueError:
        try:
            return now - parse_duration(text.lower().removesuffix("ago"))
        except MynahError:
            raise MynahError(
                "That is not a time. Give a date such as 2024-03-09 or 2024-03-09T18:00, or an age such as 30m or 7d."
            ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def describe_duration(seconds: float) -> str:
    """A duration in its largest two units, such as `1h 30m`."""
    left = max(1, round(seconds))
    parts = []
    for unit in "dhms":
        count, left = divmod(left, _UNITS[unit])
        if count:
            parts.append(f"{count}{unit}")
    return " ".join(parts[:2])
