import re

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.bridges import relayed
from adapters.irc.casemapping import fold, fold_by
from adapters.irc.text import INVISIBLE, for_channel, pieces, plain, unaddress

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("sent", "seen"),
    [
        ("\x0304,12red\x03 and \x02bold\x0f", "red and bold"),
        ("\x03041984 was a year", "1984 was a year"),
        ("\x034, then", ", then"),
        ("\x04FF0000hex \x1ditalic\x1d", "hex italic"),
        ("one\rtwo\nthree\0four\x01five", "one two three four five"),
        ("quoted\x10rreturn", "quoted return"),
        ("👩\u200d🔬 نمی\u200cدانم", "👩\u200d🔬 نمی\u200cدانم"),
    ],
)
def test_styles_and_control_characters_go_and_words_stay(sent, seen):
    assert plain(sent) == seen


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("mynah: hello", ("hello", True)),
        ("Mynah,hello", ("hello", True)),
        ("@mynah hello", ("hello", True)),
        ("mynah: :) hello", (":) hello", True)),
        ("mynah?", ("", True)),
        ("how are you, MYNAH?", ("how are you?", False)),
        ("hey mynah, any news", ("hey any news", False)),
        ("mynahs are birds", None),
        ("mynah_: hello", None),
        ("mynah|away: hello", None),
        ("see example.org/mynah or #mynah or mynah.py", None),
        ("try !mynah help", None),
    ],
)
def test_the_bot_knows_its_name_from_words_that_hold_it(text, found):
    assert unaddress(text, "mynah") == found


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("<ana> hello", ("ana", "hello")),
        ("[discord] <@Ana Lee> a <b> c", ("Ana Lee", "a <b> c")),
        ("<3 you", None),
        ("ana has joined", None),
    ],
)
def test_a_relayed_line_is_split_into_name_and_words(text, found):
    assert relayed(text) == found


@pytest.mark.parametrize("text", ["ask Bo about it", "@bo!", "bo's", "[bo]", "bo-bo", "ask cy|away", "ask [m]"])
def test_a_nick_in_a_reply_reads_the_same_but_highlights_nobody(text):
    [line] = for_channel(text, {"bo", "cy|away", "[m]"}, 400, 1)
    assert not re.search(r"\bbo\b|cy\|away|\[m\]", line, re.IGNORECASE)
    assert line.replace(INVISIBLE, "") == text


def test_words_that_only_contain_a_nick_are_left_alone():
    assert for_channel("also metal", {"al"}, 400, 1) == ["also metal"]


def test_only_the_asker_is_highlighted():
    assert for_channel("ask bo", {"ana", "bo"}, 400, 1, "Ana") == [f"Ana: ask b{INVISIBLE}o"]
    assert for_channel("hi", {"bo"}, 400, 1, "!kick bo") == [f"{INVISIBLE}!kick b{INVISIBLE}o: hi"]


@pytest.mark.parametrize("text", ["!kick", ".quit", "/part", "  \x02!op", "@seen x", "a" * 390 + " !longcommand"])
def test_no_line_starts_like_a_command(text):
    assert for_channel(text, (), 400, 2)[-1].startswith(INVISIBLE)


@quick
@given(st.text(st.characters() | st.sampled_from("\r\n\0\x01\x03\x10 !bo\ud800"), max_size=600), st.text(max_size=40))
def test_any_text_fits_its_line_and_holds_no_control_character(text, to):
    for line in for_channel(text, {"bo"}, 300, 3, to):
        assert len(line.encode()) <= 300
        assert not re.search(r"[\x00-\x1f\x7f]|^[!./]", line)


@quick
@given(st.lists(st.sampled_from(["a", " ", "é", "e\u0301", "猫", "🇳🇿", "👨\u200d👩\u200d👧"])), st.integers(20, 60))
def test_cutting_loses_nothing_and_splits_no_character(characters, budget):
    cut = list(pieces("".join(characters).strip(), budget))
    assert all(len(piece.encode()) <= budget for piece in cut)
    kept = [character for piece in cut for character in regex.findall(r"\X", piece) if character != " "]
    assert kept == [character for character in characters if character != " "]


def test_a_character_longer_than_a_line_is_cut_all_the_same():
    text = "a" + "\u0301" * 500
    assert "".join(pieces(text, 100)) == text


@pytest.mark.parametrize(
    ("mapping", "folded"),
    [("ascii", "#a[\\^É"), ("strict-rfc1459", "#a{|^É"), ("rfc1459", "#a{|~É"), ("rfc8265", "#a[\\^é")],
)
def test_each_case_mapping_folds_its_own_way_and_all_agree_with_fold(mapping, folded):
    assert fold_by(mapping, "#A[\\^É") == folded
    assert fold(folded) == fold("#A[\\^É")
