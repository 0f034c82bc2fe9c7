"""What holds for every format: recognition, untidy files, refusals and damage."""

import random
from pathlib import Path

import pytest

from adapters.importers import FORMATS
from adapters.importers.document import MAX_LINE
from brain.message import Kind, MynahError
from tests.adapters.importers.samples import FILES, TEXTS, read, texts

SAVED = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "web page": lambda text: text.replace(" ", "\xa0").encode(),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("format", FILES)
def test_each_format_is_recognised_however_it_was_saved(tmp_path, format, how):
    source, messages = read(tmp_path, SAVED[how](FILES[format]))
    assert (source.format, [message.text for message in messages]) == (format, TEXTS)
    assert {message.kind for message in messages} == {
        Kind.SCRIPT if format in ("script", "megahal-trn") else Kind.MEMBER
    }


def test_the_manual_lists_every_format():
    manual = (Path(__file__).parents[3] / "docs" / "import.md").read_text(encoding="utf-8")
    assert [format for format in FORMATS if f"| `{format}` |" not in manual] == []


@pytest.mark.parametrize(
    "line",
    [
        "(18:01:02) ana: hello there",
        "[18:01] ana: hello there",
        "[18:01:02] ana| hello there",
        "18:01 ana: hello there",
        "2024/03/09 18:01 | ana | hello there",
        "09.03.24, 18:01 | Ana: hello there",
        "1710007262 ana hello there",
        "Mar 9, 2024 6:01 PM Ana hello there",
        "Ana (18:01): hello there",
    ],
)
def test_an_unknown_log_is_refused_with_its_first_line(tmp_path, line):
    with pytest.raises(MynahError, match="line 2 does not fit") as refusal:
        read(tmp_path, "\n" + f"{line}\n" * 5)
    assert line in str(refusal.value)
    assert texts(tmp_path, line, format="lines") == [line]


def test_a_log_far_below_plain_lines_is_refused_too(tmp_path):
    with pytest.raises(MynahError, match="line 20001 does not fit"):
        read(tmp_path, "some plain words\n" * 20_000 + "(18:01) ana: hello\n" * 30)


def test_chat_that_mentions_times_and_names_is_still_lines(tmp_path):
    chat = ["Ana: try rebooting", "10:30 suits me", "#lab is quiet today", "OK. See you", "[citation needed]", "bye"]
    source, messages = read(tmp_path, "\n".join(chat))
    assert (source.format, [message.text for message in messages]) == ("lines", chat)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(b"", "is empty", id="empty"),
        pytest.param(b"\xef\xbb\xbf \r\n", "is empty", id="blank"),
        pytest.param(random.Random(1).randbytes(5000), "is binary", id="random"),
        pytest.param(bytes(5000), "is binary", id="zeros"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "is binary", id="image"),
        pytest.param("<!DOCTYPE html>\n<p>hello</p>", "web page", id="html"),
        pytest.param('{"text": "one"}\n{"text": "tw', "line 2 is not a message", id="cut jsonl"),
        pytest.param('{"text": "one"}\n\n{"words": "two"}', "line 3 is not a message", id="no text"),
        pytest.param('{"name": "settings"}', "does not fit a Discord export or JSON Lines", id="other json"),
        pytest.param(FILES["dce-json"][:-30], "cut short", id="cut json"),
        pytest.param('[{"message": "one"}, {"message": []}]', "message 2 is malformed", id="wrong type"),
        pytest.param(FILES["dce-csv"][:-14], "line 4 is not a CSV row", id="cut csv"),
        pytest.param("one\n" + "a " * MAX_LINE, "line 2 is longer than 1,000,000", id="long line"),
        pytest.param('[{"message": "one"}, {"message": "' + "a" * 5_000_000, "over 4,000,000", id="long item"),
        pytest.param("[" * 200_000, "nested more than 64", id="deep"),
        pytest.param('[{"message": "a"},' + " " * 200_000 + "[" * 99, "nested more than 64", id="deep later"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(MynahError, match=cause):
        read(tmp_path, content)


def test_brackets_inside_strings_are_not_nesting(tmp_path):
    rng = random.Random(2)
    pieces = ["".join(rng.choices(["[", "{", '\\"', "\\\\"], k=30_000)) for _ in range(12)]
    content = "[" + ",".join(f'{{"message": "{piece}"}}' for piece in pieces) + "]"
    assert [len(text) for text in texts(tmp_path, content, format="markov-discord-json")] == [30_000] * 12


def test_a_refusal_sends_no_control_characters_to_the_terminal(tmp_path):
    with pytest.raises(MynahError) as refusal:
        read(tmp_path, "(18:01) ana: \x1b]0;title\x07\n" * 5)
    assert str(refusal.value).isprintable()


def test_an_unknown_format_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(MynahError, match=r"no format 'irsii'.*irssi"):
        read(tmp_path, "hello", format="irsii")


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 6)):
        at = rng.randrange(len(data) + 1)
        noise = [b"", rng.randbytes(2), bytes([rng.choice(b'0123456789[]{}"\\,;:<>*\t\n ')]), b"9" * 30, b"\\ud800"]
        data[at : at + rng.choice([0, 1, 1, 9])] = rng.choice([*noise, data[rng.randrange(at + 1) : at]])
    return bytes(data)


@pytest.mark.parametrize("format", FILES)
def test_a_damaged_file_gives_sound_messages_or_a_clear_error(tmp_path, format):
    rng = random.Random(format)
    readable = 0
    for _ in range(90):
        content = damaged(FILES[format].encode(), rng)
        try:
            _, messages = read(tmp_path, content, format=rng.choice([None, format, rng.choice(FORMATS)]))
        except MynahError as error:
            assert "log.txt" in str(error)
            continue
        readable += 1
        for message in messages:
            assert f"{message.text}{message.author}".encode()
            assert message.time is None or message.time >= 0
    assert readable
