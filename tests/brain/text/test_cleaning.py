import pytest

from brain.text.cleaning import cut_spans, is_command, tidy
from brain.text.tokens import HOLE
from tests.brain.talk import chat, texts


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


def test_tells_commands_from_paths_and_dots():
    assert all(map(is_command, ["!roll 2", ".seen ana", "/join #lab", "$price"]))
    assert not any(map(is_command, ["/etc/fstab is wrong", "...well", "$5 each", "!!!", "hello"]))


def test_takes_out_colours_and_control_characters():
    assert tidy("\x0304,01red\x0f \x02bold\x02 \x1b[31mansi\x00 \u202eflip\ud800") == "red bold ansi flip"


async def test_links_without_a_scheme_are_cut(brain):
    await brain.learn_all(chat("get discord.gift/abcd now", "join discord.gg/abcd today", "see my.shop/sale or t.me/x"))
    assert await texts(brain) == [f"get {HOLE} now", f"join {HOLE} today", f"see {HOLE} or {HOLE}"]


async def test_other_bots_commands_are_not_learned(brain):
    commands = [
        "t!daily",
        "m!play quiet piano",
        "-skip",
        "-play quiet piano",
        "+rank",
        ">help",
        "k.daily",
        "p!catch it",
    ]
    talk = ["-v shows more", "--help lists them", "- skip the intro", "+1", "hi!how are you", "wow!nice", "-ish"]
    talk += ["x!=y", "e.g. this", "-_-", "a.out is missing", "skip it", "-help is the flag"]
    tally = await brain.learn_all(chat(*commands, *talk))
    assert await texts(brain) == talk
    assert tally.skipped == {"command": len(commands)}
