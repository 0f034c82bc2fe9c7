import pytest

from brain.message import MynahError
from tests.adapters.importers.samples import IRC, TALK, read, texts, when


@pytest.mark.parametrize("format", [format for format in IRC if format != "irc-untimed"])
def test_every_client_gives_the_same_messages(tmp_path, format):
    source, messages = read(tmp_path, IRC[format], "#Lab/2024-03-09.log")
    assert [(message.author, message.text) for message in messages] == TALK
    assert [when(message) for message in messages] == [f"2024-03-09 18:0{n}" for n in (1, 2, 3)]
    assert {message.channel for message in messages} == {"#lab"}
    assert source.skipped.total() + 3 == len([line for line in IRC[format].split("\n") if line])


@pytest.mark.parametrize("format", IRC)
def test_a_log_that_has_grown_starts_with_the_same_messages(tmp_path, format):
    lines = IRC[format].splitlines(keepends=True)
    first = next(n for n, line in enumerate(lines) if "open?" in line)
    _, whole = read(tmp_path, IRC[format])
    for end in range(first + 1, len(lines)):
        _, part = read(tmp_path, "".join(lines[:end]))
        assert part == whole[: max(len(part), 1)]


@pytest.mark.parametrize(
    ("path", "channel", "day"),
    [
        ("libera/#lab/2024-03-09.log", "#lab", "2024-03-09"),
        ("ana_libera_#lab_20240309.log", "#lab", "2024-03-09"),
        ("2024/03/09/%23lab.txt", "#lab", "2024-03-09"),
        ("#lab/2024/03/09.log", "#lab", "2024-03-09"),
        ("irc.libera.##c++.weechatlog", "##c++", "2000-01-01"),
        ("#node.js.2024-03-09.log", "#node.js", "2024-03-09"),
        ("#lab.log.09Mar2024", "#lab", "2024-03-09"),
        ("backup-2019-05-05/chat.log", "", "2000-01-01"),
    ],
)
def test_the_path_gives_the_channel_and_the_date(tmp_path, path, channel, day):
    _, (message,) = read(tmp_path, "[18:01:00] <ana> hello", path)
    assert (message.channel, when(message)) == (channel, f"{day} 18:01")


def test_mirc_puts_the_network_after_the_channel(tmp_path):
    assert read(tmp_path, IRC["mirc"], "#lab.Libera.20240309.log")[1][0].channel == "#lab"


@pytest.mark.parametrize(
    ("log", "times"),
    [
        ("23:59 <a> x\n00:01 <a> x\n00:00 <a> x", ["2000-01-01 23:59", "2000-01-02 00:01", "2000-01-02 00:00"]),
        ("[11:59 PM] <a> x\n[12:01 AM] <a> x", ["2000-01-01 23:59", "2000-01-02 00:01"]),
        ("23:59 <a> x\n--- Day changed Mon Mar 11 2024\n00:01 <a> x", ["2000-01-01 23:59", "2024-03-11 00:01"]),
        ("--- Day changed Sun Oct 27 2024\n02:59 <a> x\n02:01 <a> x", ["2024-10-27 02:59", "2024-10-27 02:01"]),
        ("[00:00:00] --- Sat Mar  9 2024\n[00:01:00] <a> x", ["2024-03-09 00:01"]),
        (
            "**** BEGIN LOGGING AT Sun Dec 31 23:00:00 2023\nDec 31 23:59:00 <a>\tx\nJan 02 00:01:00 <a>\tx",
            ["2023-12-31 23:59", "2024-01-02 00:01"],
        ),
        (
            "**** BEGIN LOGGING AT Sun Dec 31 23:00:00 2023\ndéc. 31 23:59:00 <a>\tx\njanv. 02 00:01:00 <a>\tx",
            ["2023-12-31 23:59", "2024-01-02 00:01"],
        ),
    ],
)
def test_time_follows_midnights_banners_and_new_years(tmp_path, log, times):
    assert [when(message) for message in read(tmp_path, log)[1]] == times


def test_translated_events_are_not_taken_for_actions(tmp_path):
    log = """Mär 09 18:00:00 *\tSie sprechen jetzt in #lab
Mär 09 18:00:10 *\tbo (~bo@example.org) hat den Raum betreten
Mär 09 18:01:00 <bo>\tguten Tag
Mär 09 18:02:00 *\tbo heißt jetzt bo_
"""
    assert texts(tmp_path, log) == ["guten Tag"]


def test_words_that_look_like_events_are_still_somebodys(tmp_path):
    log = "[18:01:00] <ana> *** bo has quit\n[18:02:00] * bo has left the oven on\n[18:03:00] <cy> \1ACTION nods\1"
    assert texts(tmp_path, log) == ["*** bo has quit", "has left the oven on", "nods"]


def test_names_lose_their_mode_and_channel_and_keep_the_rest(tmp_path):
    _, messages = read(tmp_path, "18:01 <~@ana:#lab> x\n18:02 < [m] Bo Li > x\n18:03 <cy:example.org> x")
    assert [message.author for message in messages] == ["ana", "[m] Bo Li", "cy:example.org"]


def test_a_bar_continues_a_message_in_the_lounge(tmp_path):
    log = "[2024-03-09T18:01:00.000Z] <ana> it says:\n[2024-03-09T18:01:00.000Z] | no such file\n"
    assert texts(tmp_path, log) == ["it says:\nno such file"]


def test_what_a_crash_left_behind_is_skipped_and_counted(tmp_path):
    source, messages = read(tmp_path, IRC["irssi"] + "18:0\n" + "\0" * 4000 + IRC["irssi"])
    assert len(messages) == 6
    assert source.skipped["line that does not fit the format"] == 1


def test_a_log_that_changes_format_is_refused_at_that_line(tmp_path):
    with pytest.raises(MynahError, match=r"line 501 does not fit the irssi format.*\(18:01\) ana"):
        read(tmp_path, "18:01 <ana> hello\n" * 500 + "(18:01) ana: hello\n" * 500)


def test_the_wrong_format_is_refused(tmp_path):
    with pytest.raises(MynahError, match="line 1 does not fit the weechat format"):
        read(tmp_path, IRC["znc"], format="weechat")
