import pytest

from bot.times import describe_duration, parse_duration, parse_time
from brain.message import MynahError


@pytest.mark.parametrize(("text", "seconds"), [("90s", 90), ("1H30M", 5400), (" 2 days ", 172_800), ("1.5h", 5400)])
def test_durations_are_read_as_people_type_them(text, seconds):
    assert parse_duration(text) == parse_duration(describe_duration(seconds)) == seconds


@pytest.mark.parametrize("text", ["", "30", "-5m", "soon", "3 fortnights", "999y", "1e9s", "5m!"])
def test_anything_else_is_refused(text):
    with pytest.raises(MynahError):
        parse_duration(text)


@pytest.mark.parametrize(
    "text", ["1970-01-02", "1970-01-02t00:00z", "1970-01-02 00:00 UTC", "1970-01-02T01:00+01:00", "1h", "60 min ago"]
)
def test_a_time_is_a_date_in_utc_or_an_age(text):
    assert parse_time(text, now=90_000) == 86_400


def test_an_ambiguous_date_is_refused_with_an_example():
    with pytest.raises(MynahError, match="2024-03-09"):
        parse_time("03/09/2024", now=0)
