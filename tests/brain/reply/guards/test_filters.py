import pytest

from brain.index.index import Index
from brain.message import Message
from brain.reply.candidate import Candidate
from brain.reply.guards.filters import Filters
from brain.request import STYLES, Prompt, Reply
from brain.text.language import load_language
from tests.brain.talk import attempts, chat, exchanges, replies, small_talk, texts

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")


def fault(text, prompt="the kite", earlier=()):
    filters = Filters(Index(load_language("en")), Prompt(prompt), [Reply(each, "markov") for each in earlier])
    return filters.fault(Candidate(text, sources=(1,)))


@pytest.mark.parametrize(
    ("prompt", "is_open"),
    [
        ("how do I install it?", True),
        ("what's that", True),
        ("It broke. And since when are you here? xd", True),
        ("ok, so why?", True),
        ("do you know what it is?", False),
        ("is it red?", False),
        ("Why not. It works.", False),
    ],
)
def test_no_yes_or_no_to_an_open_question(prompt, is_open):
    assert (fault("Yes, gladly.", prompt) is not None) == is_open
    assert (fault("Oh well, yes.", prompt) is not None) == is_open
    assert fault("Gladly.", prompt) is None


@pytest.mark.parametrize(("text", "allowed"), [("Can anyone help me with grub", False), ("I can help you", True)])
def test_no_reply_in_the_askers_role(text, allowed):
    assert (fault(text) is None) == allowed


@pytest.mark.parametrize(
    "text", ["*hugs the dog", "the dog warmly*", "she said 'hiya", "hiya!' today", "a “b", "**bold* x", "a) b (c"]
)
def test_half_a_pair_is_refused(text):
    assert fault(text) == "malformed"


@pytest.mark.parametrize(
    "text",
    ["*hugs the dog*", "she said 'hiya!' today", "it's **so** good", "2 * 3 is 6", "the dogs' dinner :)", '("a")'],
)
def test_whole_pairs_and_lone_signs_pass(text):
    assert fault(text) is None


async def test_no_reply_has_half_of_an_action_or_a_quotation(brain):
    lines = ("she said 'hiya!' this morning", "*hugs the small dog warmly*", "the small dog said so", "this morning")
    await brain.learn_all(chat(*lines))
    said = [text for prompt in ("hiya", "the dog", "hugs", "warmly") for text in await replies(brain, prompt, 8)]
    assert any("dog" in text for text in said)
    assert all(text.count("*") % 2 == text.count("'") % 2 == 0 for text in said)


@pytest.mark.parametrize(
    ("text", "again"),
    [
        ("It is on the shelf!", True),
        ("Well. it is on the shelf", True),
        ("I think it is on the shelf now", True),
        ("on the shelf", True),
        ("Sure. Go on.", True),
        ("sure thing", False),
        ("it is on the floor", False),
    ],
)
def test_no_sentence_comes_back_whole_or_as_a_part(text, again):
    assert (fault(text, earlier=["Sure. It is on the shelf."]) is not None) == again


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("code", ["4821", "Sunshine2024", "x9k2"])
async def test_a_code_that_one_member_used_is_never_said_or_shown(brain, style, code):
    await brain.learn_all([*small_talk(1100), *exchanges(("how to open the shed?", f"try {code} there"))])
    found = [await brain.reply(Prompt("how to open the shed?", style, seed)) for seed in range(5)]
    shown = [word for reply in found for word in (reply.text, *reply.associations)]
    shown += [each.word for each in await brain.associations("shed")]
    assert "try" in shown and code.lower() not in " ".join(shown).lower()
    assert await attempts(brain, "the shed", 2, required=(code,)) == [None] * 2


@pytest.mark.parametrize(
    "code",
    ["hunter#42", "482 913 771", "6 2 9 2", "12, 34, 56", "48 - 29", "482+913", "Xy7$kQ2!mZ9", "４８２９", "٤٨٢٩"],
)
async def test_no_part_of_a_code_in_several_tokens_or_other_digits_is_said(brain, code):
    await brain.learn_all([*small_talk(1100), *exchanges(("how to open the shed?", f"use {code}"))])
    assert f"use {code}" in await texts(brain)
    for style in ("auto", "recall"):
        assert not any(map(str.isdecimal, "".join(await replies(brain, "how to open the shed?", 5, style=style))))
    await brain.learn_all([Message(f"oh, {code}", author=name, channel=name) for name in ("cy", "di")])
    assert any(code in text for text in await replies(brain, "how to open the shed?", 5, style="recall"))
