import io
import random

import pytest

from adapters.decoding import BLOCK, Decoder, read_text
from brain.message import MynahError

FRENCH = "Le café était fermé, alors nous sommes allés à la bibliothèque près de l’école.\n"
RUSSIAN = "Вчера вечером мы долго говорили о том, почему сервер снова не работает.\n"
JAPANESE = "昨日の夜はサーバーがまた動かなくなったので、みんなで長い間話していました。\n"


def decode(data, encoding=None):
    decoder = Decoder(io.BytesIO(data).read, encoding)
    return "".join(decoder), decoder.encoding


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_configuration_reads_the_same_however_notepad_saved_it(tmp_path, encoding):
    path = tmp_path / "config.toml"
    path.write_bytes('[[irc]]\r\nnick = "mynah"\r\nchannels = ["#café"]\r\n'.encode(encoding))
    assert read_text(path) == '[[irc]]\nnick = "mynah"\nchannels = ["#café"]\n'


@pytest.mark.parametrize(
    ("text", "encoding"), [(FRENCH, "cp1252"), (RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r"), (JAPANESE, "cp932")]
)
def test_code_pages_are_recognised_and_named(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_a_megabyte_of_ascii_does_not_decide_what_follows(encoding):
    text = "plain words\n" * 100_000 + RUSSIAN
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize(("new", "old"), [(1, 3), (200, 2)])
def test_a_log_that_mixes_a_code_page_with_utf_8_is_read_in_both(new, old):
    assert decode(FRENCH.encode() * new + FRENCH.encode("cp1252") * old) == (FRENCH * (new + old), "cp1252")


@pytest.mark.parametrize("good", ["un café ici\n", RUSSIAN, JAPANESE])
@pytest.mark.parametrize("bad", [b"a \xff b\n", RUSSIAN.encode("koi8-r"), JAPANESE.encode("cp932")])
def test_a_line_of_utf_8_is_kept_however_many_others_are_not(good, bad):
    assert decode(bad * 40 + good.encode() + bad * 40)[0].split("\n")[40] == good[:-1]


def test_a_log_that_changed_to_utf_8_is_read_in_both_encodings():
    text, encoding = decode(RUSSIAN.encode("cp1251") * 20_000 + b"plain\n" * BLOCK + RUSSIAN.encode() * 20_000)
    assert (text.count(RUSSIAN), encoding) == (40_000, "cp1251")


@pytest.mark.parametrize("encoding", ["cp932", "utf-16"])
def test_wide_characters_stay_whole_across_blocks(encoding):
    text = "x" + JAPANESE * 20_000
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize("line", [FRENCH, RUSSIAN, JAPANESE, "one é only\n"])
@pytest.mark.parametrize("lines", [2, 30, 9000])
def test_a_bad_byte_spoils_its_own_line_and_no_other(line, lines):
    rng = random.Random(lines)
    for _ in range(5):
        data, bad = [line.encode()] * lines, rng.randrange(lines)
        at = rng.randrange(len(data[bad]))
        data[bad] = data[bad][:at] + rng.choice([b"\xff", b"\x80", b"\xe2\x80", b"\xc3"]) + data[bad][at:]
        read = decode(b"".join(data))[0].split("\n")[:-1]
        assert read[:bad] + read[bad + 1 :] == [line[:-1]] * (lines - 1)


def test_the_zeros_that_a_crash_leaves_do_not_let_a_bad_byte_decide():
    assert decode(b"\0\0\x9c\n" + FRENCH.encode() * 50)[0].partition("\n")[2] == FRENCH * 50


def test_a_character_that_was_cut_short_becomes_one_replacement():
    assert decode(FRENCH.encode() + b"cut \xe2\x80\n") == (f"{FRENCH}cut \ufffd\n", "utf-8")


def test_a_short_chinese_line_that_is_also_utf_8_goes_with_its_file():
    text = "谢谢大家，昨天晚上服务器又不能用了，我们讨论了很长时间。\n" * 30 + "谢谢\n"
    assert decode(text.encode("gb18030")) == (text, "gb18030")


def test_one_word_that_looks_like_cut_utf_8_does_not_tip_a_log_with_curly_quotes():
    text = "I don’t think it’s ready\n" * 50 + "my fiancé’s here\n"
    assert decode(text.encode("cp1252")) == (text, "cp1252")


def test_one_early_word_does_not_settle_the_code_page_of_what_follows():
    text = "да\n" + "plain words\n" * 100_000 + RUSSIAN * 500
    assert decode(text.encode("cp1251"))[0].count(RUSSIAN) == 500


def test_utf_16_with_no_zero_byte_is_known_by_its_mark():
    assert decode("你好今天天气怎么样".encode("utf-16")) == ("你好今天天气怎么样", "utf-16")


def test_a_bad_byte_in_one_very_long_line_leaves_its_other_characters():
    line = FRENCH.strip() * 20_000
    assert decode(line.encode() + b"\xff" + line.encode())[0] == f"{line}\ufffd{line}"


def test_a_stray_byte_spoils_nothing_else_once_the_encoding_is_named():
    data = "привет".encode()[:-1] + b"\n" + FRENCH.encode()
    assert decode(data, "utf-8") == (f"приве\ufffd\n{FRENCH}", "utf-8")


@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("unit", ["猫🙂", "é猫 ", "a\r\n"])
def test_nothing_breaks_where_one_block_meets_the_next(shift, unit):
    text = "x" * shift + unit * BLOCK
    assert decode(text.encode())[0] == text.replace("\r\n", "\n")


def test_a_named_encoding_overrides_the_guess():
    assert decode("é".encode(), "latin1") == ("Ã©", "iso8859-1")


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(MynahError, match=f"no encoding '{name}'"):
        decode(b"hello", name)


def test_lines_that_were_cut_short_keep_their_other_characters():
    cut = RUSSIAN.encode()[:41] + b"\n"
    assert decode((RUSSIAN.encode() + cut) * 3) == (f"{RUSSIAN}{cut.decode(errors='replace')}" * 3, "utf-8")


def test_a_rare_line_of_utf_8_is_kept_though_the_others_have_the_letters_of_its_garbling():
    old, new = "NÃO sei se você já está na 2ª reunião, irmão, é às três\n" * 50, "e você?\n"
    assert decode(old.encode("cp1252") + new.encode()) == (old + new, "cp1252")
