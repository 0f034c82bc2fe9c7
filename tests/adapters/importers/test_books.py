"""Plays and prose."""

import textwrap

import pytest

from brain.message import Kind, MynahError
from tests.adapters.importers.samples import read, texts

SPEECHES = [
    ("Ana", "Who left the kiln on? I ask for one reason: it is glowing."),
    ("Mr. Bo", "Not I."),
    ("Ana", "Then who?"),
    ("Mr. Bo", "Yes."),
]
PLAYS = {
    "colons": """ACT I

  ENTER ANA AND BO.

  ANA: Who left the kiln on? I ask for one
  reason: it is glowing.

  MR. BO [ASIDE.]: Not I.

  [HE HIDES THE MATCHES.]

  ANA: Then who?

  MR. BO: Yes.

  EXEUNT.
""",
    "no blank lines": """ANA: Who left the kiln on? I ask for one reason: it is glowing.
MR. BO (softly): Not I.
ANA: Then who?
MR. BO: Yes.
""",
    "full stops": """THE PERSONS OF THE PLAY

Ana.  A potter.

Mr. Bo.  Her lodger.

FIRST ACT

A workshop at night.  Everything is covered in clay.

Ana.  [Coming in with
Mr. Bo.  She is cross.]  Who left the kiln on?  I ask for _one_
reason: it is glowing.

Mr. Bo.  Not I.  [Hides the matches.]

Ana crosses to the window.

Ana.  Then who?

Mr. Bo.  Yes.

CURTAIN
""",
    "names alone": """SCENE I. A workshop.

Enter Ana and Bo.

ANA.
Who left the kiln on?

[_She sniffs._]

I ask for one reason: it is glowing.

MR. BO.
Not I.

ANA.
Then who?

MR. BO.
Yes.
""",
    "names in paragraphs": "".join(f"{name}\n\n{text}\n\n" for name, text in SPEECHES),
}


def book(text):
    return (
        "Title: The Kiln\n\nThis file may be copied freely.\n\n"
        f"*** START OF THE PROJECT GUTENBERG EBOOK THE KILN ***\n\nProduced by some volunteers.\n\n{text}\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE KILN ***\n\nDonations are welcome.\n"
    )


@pytest.mark.parametrize("wrap", [str, book])
@pytest.mark.parametrize("style", PLAYS)
def test_a_play_gives_its_speeches_and_nothing_else(tmp_path, style, wrap):
    source, messages = read(tmp_path, wrap(PLAYS[style]))
    assert source.format == "script"
    assert [(message.author.title(), message.text) for message in messages] == SPEECHES


def test_a_speech_answers_the_one_before_it_in_its_scene(tmp_path):
    _, messages = read(tmp_path, "ANA: One.\n\nBO: Two.\n\nSCENE 2\n\nANA AND BO: Three.\n")
    assert [(m.id, m.answers, m.author) for m in messages] == [("1", None, "ANA"), ("2", "1", "BO"), ("3", None, "ANA")]


def test_text_without_speeches_is_no_script(tmp_path):
    with pytest.raises(MynahError, match="does not fit a script"):
        read(tmp_path, "just some words\n", format="script")


SENTENCES = [
    "Mr. Finch had kept the lighthouse at St. Abbs for 3.5 years, and J. R. Wren had kept it before him.",
    '"Is the lamp lit?" asked the inspector.',
    "Nobody knew, and neither did I.",
    "The stairs were long, the oil was low, and the wind had been rising since noon!",
]


@pytest.mark.parametrize("wrap", [str, book])
@pytest.mark.parametrize("width", [45, 72, 1000])
def test_prose_gives_one_message_a_sentence(tmp_path, width, wrap):
    paragraph = textwrap.fill(" ".join(SENTENCES), width)
    source, messages = read(tmp_path, wrap(f"CHAPTER I.\n\n{paragraph}\n\n{paragraph}\n"))
    assert (source.format, [message.text for message in messages]) == ("prose", SENTENCES * 2)
    assert {(message.kind, message.answers) for message in messages} == {(Kind.SCRIPT, None)}


def test_a_long_quotation_leaves_no_lone_quotation_marks(tmp_path):
    assert texts(tmp_path, '"Come in. Sit down," she said.', format="prose") == ["Come in.", "Sit down, she said."]


def test_chinese_is_split_and_unwrapped_without_spaces(tmp_path):
    assert texts(tmp_path, "今天下\n雨了。你带伞了吗？", format="prose") == ["今天下雨了。", "你带伞了吗？"]


def test_a_title_at_the_end_of_a_line_never_ends_an_endless_paragraph(tmp_path):
    assert set(texts(tmp_path, "We met Mr.\n" + "Finch. We met Mr.\n" * 500 + "Finch.", format="prose")) == {
        "We met Mr. Finch."
    }
