import pytest

from brain.text.blocklist import Blocklist
from brain.text.cleaning import cut_spans, holds_secret, is_command, tidy
from brain.text.tokens import HOLE


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("see https://example.org/A_b?x=1 now", "see _ now"),
        ("try www.example.org or example.com/a", "try _ or _"),
        ("[the docs](https://example.org/x) help", "_ help"),
        ("ping 192.0.2.7:80 or 2001:db8::1", "ping _ or _"),
        ("run ```\nrm -rf\n``` twice", "run _ twice"),
        ("he ||dies|| at the end", "he _ at the end"),
        ("> you said this\nI did", "_\nI did"),
        ("<ana> a pasted line", "_"),
        ("edit xorg.conf on 2.6.24 with std::vec at 10:30:15", "edit xorg.conf on 2.6.24 with std::vec at 10:30:15"),
    ],
)
def test_cuts_out_what_is_not_talk(text, kept):
    assert cut_spans(text).replace(HOLE, "_") == kept


@pytest.mark.parametrize(
    "text",
    [
        "write to ana@example.org",
        "call +44 20 7946 0000",
        "it's (555) 010-4477",
        "ruf 030 1234567 an",
        "my password is hunter2",
        "the password for the wifi is otter42",
        "API_KEY=abc",
        "msg nickserv identify swordfish",
        "use aB3dE5fG7hI9jK1lM3nO5pQ7",
        "d41d8cd98f00b204e9800998ecf8427e",
    ],
)
def test_sees_secrets(text):
    assert holds_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "it asks for a password when I boot",
        "install linux-image-2.6.24-19-generic",
        "that was 2024-03-09 at 18:01, for 1,250,000",
        "nice <:BlobWave2Big:123456789012345678>",
        "call getElementsByTagName_v2 first",
    ],
)
def test_leaves_ordinary_talk_alone(text):
    assert not holds_secret(text)


def test_tells_commands_from_paths_and_dots():
    assert all(map(is_command, ["!roll 2", ".seen ana", "/join #lab", "$price"]))
    assert not any(map(is_command, ["/etc/fstab is wrong", "...well", "$5 each", "!!!", "hello"]))


def test_takes_out_colours_and_control_characters():
    assert tidy("\x0304,01red\x0f \x02bold\x02 \x1b[31mansi\x00 \u202eflip\ud800") == "red bold ansi flip"


@pytest.mark.parametrize("text", ["a Bad Word!", "badword", "b a d w o r d", "bаd w0rd", "ｂａｄ-wörd", "b@d_word"])
def test_a_block_sees_through_case_spacing_and_look_alikes(text):
    assert Blocklist(["bad word"]).matches(text)


def test_a_block_takes_whole_words_only():
    assert not Blocklist(["ass"]).matches("a classy assessment")
    assert Blocklist(["🍆"]).matches("so🍆")
