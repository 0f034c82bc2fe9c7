import io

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


def test_a_log_that_mixes_encodings_is_read_in_one_of_them_with_no_line_lost():
    text, _ = decode(b"plain\n" + FRENCH.encode() + RUSSIAN.encode("cp1251") * 5 + b"last\n")
    assert text.splitlines()[::7] == ["plain", "last"]
    assert RUSSIAN in text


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
