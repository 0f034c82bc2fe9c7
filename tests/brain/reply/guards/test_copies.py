"""No six words in a row that only one member has said."""

import random
from collections import defaultdict

import pytest

from brain.index.encoder import encode
from brain.message import Kind, Mark, Message
from brain.reply.guards.copies import quotes, suspects
from brain.request import STYLES, Selection
from tests.brain.reply.styles.scenes import has_run
from tests.brain.talk import chat, exchanges, replies, small_talk


def is_quotation(brain, text):
    reply = encode([text], brain.index.language)
    return quotes(reply, suspects(brain.index, reply))[0]


@pytest.mark.parametrize(
    ("reply", "quoted"),
    [
        ("No. I don’t think so, REALLY ;)", True),
        ("well, no i don't think so really, sorry", True),
        ("no i don't think so", False),  # five words
        ("well i don't think so really", False),
        ("run apt-get dist-upgrade now", True),  # six words, in four tokens
        ("a long-term plan for the shed", True),
        ("i_am_leaving_for_the_coast", True),
        ("今日は猫と遊んだけど", True),
        ("今日は猫と遊んだ", False),  # about five words
    ],
)
async def test_a_run_is_found_whatever_stands_around_it_or_within_it(brain, reply, quoted):
    lines = ("no i don't  think so really", "just run apt-get dist-upgrade now", "今日は猫と遊んだけど眠い")
    lines += ("a long term plan for the shed", "i_am_leaving_for_the_coast")
    await brain.learn_all(chat(*lines))
    assert is_quotation(brain, reply) == quoted


async def test_a_run_is_common_speech_only_while_two_people_have_said_it(brain):
    line = "that is a very good question"
    await brain.learn_all([Message(line, author="ana", channel=channel) for channel in "ab"])
    assert is_quotation(brain, line)
    await brain.learn_all([Message(f"hm, {line}!", author="bo")])
    assert not is_quotation(brain, line)
    await brain.forget(Selection(author="bo"), scrub=False)
    assert is_quotation(brain, line)
    await brain.learn_all([Message(line, kind=Kind.SCRIPT)])
    assert not is_quotation(brain, line)


@pytest.mark.parametrize(
    "guess",
    [
        Message("the doctor says i have shingles", author="mal", to=Mark.TOLD, answers=None),
        Message("the doctor says i have shingles?", author="mal", answers=None),
        Message("ha, the doctor says i have shingles", author="mal", answers="1"),
    ],
)
async def test_telling_it_to_the_bot_asking_it_or_saying_it_back_makes_no_common_speech(brain, guess):
    line = "the doctor says i have shingles"
    assert (await brain.learn_all([Message(line, "1", "#lab", "ana"), guess])).learned == 2
    assert is_quotation(brain, line)


@pytest.mark.parametrize("seed", range(3))
async def test_agrees_with_listing_every_run(brain, seed):
    rng = random.Random(seed)

    def text():
        return " ".join(rng.choice("abc") + rng.choice(["", "", ","]) for _ in range(rng.randint(3, 10)))

    def runs(text):
        words = text.replace(",", "").split()
        return [tuple(words[at : at + 6]) for at in range(len(words) - 5)]

    messages = [Message(text(), author=rng.choice("xyz"), channel=str(n)) for n in range(200)]
    await brain.learn_all(messages)
    authors = defaultdict(set)
    for message in messages:
        for run in runs(message.text):
            authors[run].add(message.author)
    texts = [text() for _ in range(100)]
    expected = [any(len(authors[run]) == 1 for run in runs(each)) for each in texts]
    assert 10 < sum(expected) < 90
    assert [is_quotation(brain, each) for each in texts] == expected


@pytest.mark.parametrize("style", STYLES)
async def test_no_style_gives_back_a_members_everyday_answer_behind_an_opener(brain, style):
    told = "the doctor told me that i have a cold"
    others = [("what did the baker say?", "I see."), ("who told you?", "the mayor told me that it was late")]
    await brain.learn_all([*small_talk(1100), *exchanges(("what did the doctor say?", told), *others)])
    said = await replies(brain, "what did the doctor say?", 12, style=style)
    assert not any(has_run(text, told) for text in said)
    assert style not in ("auto", "markov") or any("doctor told me" in text for text in said)


async def test_associations_do_not_list_the_words_of_one_members_long_answer(brain):
    answers = {"bo": "it sits under the blue pot outside", "cy": "no idea", "di": "ask the janitor, or look outside"}
    asked = Message("where is the key?", "1", "#lab", "ana")
    said = [Message(text, name, "#lab", name, answers="1") for name, text in answers.items()]
    await brain.learn_all([*small_talk(300, channel="#den"), asked, *said])
    assert {each.word for each in await brain.associations("key")} - {"the"} == {"no", "idea", "outside"}


async def test_a_line_said_again_under_another_nick_is_still_one_members(brain):
    line = "the spare key sits under the blue pot"
    said = [Message(f"{line}, {nick}", author=f"irc.test/{nick}!ana@host", answers=None) for nick in ("ana", "ana_")]
    assert (await brain.learn_all(said)).learned == 2
    assert is_quotation(brain, line)
    await brain.learn_all([Message(line, author="irc.test/bo!bo@host", answers=None)])
    assert not is_quotation(brain, line)
