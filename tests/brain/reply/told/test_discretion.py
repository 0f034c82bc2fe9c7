"""A secret is not blurted out to its teller's room, and what goes on from one stays with it."""

import pytest

from brain.message import Mark, Message
from brain.request import Selection
from tests.brain.reply.told.test_recollection import fact, talk, tell

LOOSE = ["will you tell anyone about Tom?", "where is Tom?", "how is Tom?", "who is Tom?", "Tom", "what do you know?"]
LOOSE += ["don't tell me about Tom here", "what do you know about the bakery exams?"]
LOOSE += ["does anyone know about Tom?", "did you tell anyone what Tom is selling?", "does Bo know what Tom failed?"]


@pytest.mark.parametrize("asked", LOOSE)
@pytest.mark.parametrize(
    "lines",
    [
        ["Tom was diagnosed with cancer."],
        ["Tom failed his exams again."],
        ["Tom is selling the bakery. Don't tell anyone."],
        ["Tom is selling the bakery.", "don't tell anyone"],
    ],
)
async def test_a_secret_comes_back_only_when_its_teller_asks_for_it(brain, lines, asked):
    await tell(brain, *lines)
    assert await fact(brain, asked) is None
    assert await fact(brain, "what do you know about Tom?")


@pytest.mark.parametrize(
    ("line", "loose", "pointed"),
    [
        ("I was diagnosed with lupus last week.", "what should I do next week?", "what was I diagnosed with?"),
        ("I owe the bank 40k in debts.", "which bank should I use?", "what do I owe the bank?"),
        ("My sister has cancer.", "who is my sister?", "does my sister have cancer?"),
        ("I am divorcing my wife.", "what does my wife like?", "who am I divorcing?"),
        ("My wife is leaving me.", "what do you know about me?", "is my wife leaving?"),
        ("My spare key is under the gnome.", "what is a gnome?", "where is my spare key?"),
        ("I am allergic to peanuts and on insulin.", "what are peanuts?", "what am I allergic to?"),
    ],
)
async def test_so_does_one_about_its_teller(brain, line, loose, pointed):
    await tell(brain, line)
    assert await fact(brain, loose) is None
    assert await fact(brain, pointed)


async def test_a_harmless_fact_needs_no_pointed_question(brain):
    await tell(brain, "Tom is the treasurer.")
    assert await fact(brain, "Tom") == await fact(brain, "who is Tom?") == "Tom is the treasurer."


async def test_what_is_told_next_of_the_same_person_is_private_too(brain):
    await tell(brain, "Tom plays the cello.", "Tom has cancer.", "Tom starts on Monday.", "Omar starts on Friday.")
    assert await fact(brain, "when does Tom start?", "bo") is None
    assert await fact(brain, "when does Tom start?") is None
    assert await fact(brain, "tell me when Tom starts")
    assert await fact(brain, "when does Omar start?", "bo")
    assert await fact(brain, "what does Tom play?", "bo")


async def test_it_stays_private_when_the_first_line_is_erased(brain):
    for line in ("Tom has cancer.", "Tom starts on Monday.", "Omar starts on Friday."):
        await talk(brain, line)
    await brain.forget(Selection(text="cancer"))
    assert await fact(brain, "when does Tom start?", "bo") is None
    assert await fact(brain, "when does Omar start?", "bo")


async def test_it_is_private_in_an_import_too(brain):
    lines = ("Tom has cancer.", "Tom starts on Monday.", "Omar starts on Friday.")
    await brain.learn_all([Message(line, author="ana", told=Mark.TOLD) for line in lines])
    assert await fact(brain, "when does Tom start?", "bo") is None
    assert await fact(brain, "when does Omar start?", "bo")


@pytest.mark.parametrize(
    "title", ["confidential, general", "top-secret", "NDA stuff", "secret santa, general", "🔒│santas"]
)
async def test_a_thread_may_be_classified_by_its_name(brain, title):
    await brain.learn(Message("Game night is on Thursday", "1", "7", "ana", title=title), told=Mark.TOLD)
    assert bool(await fact(brain, "when is game night?", "bo")) == ("santa" in title)


@pytest.mark.parametrize(
    ("before", "is_private"),
    [
        *((line, True) for line in ("why was Tom arrested?", "Tom was arrested yesterday", "who is pregnant?")),
        *((line, False) for line in ("how did Tom get here?", "Sam was arrested yesterday")),
    ],
)
async def test_a_told_line_that_takes_up_a_private_one_is_private(brain, before, is_private):
    await brain.learn(Message(before, "first", "#lab", "cy"))
    await talk(brain, "Tom took a bike from the station.")
    assert (await fact(brain, "what do you know about Tom?", "bo") is None) == is_private
    assert await fact(brain, "what do you know about Tom?")


@pytest.mark.parametrize(
    "line", ["The charity run is for cancer research.", "The bank holiday is on Monday.", "Secret Santa is on Friday."]
)
async def test_a_fact_is_not_withheld_without_a_word_to_its_teller(brain, line):
    is_warned = "nobody but you" in (await talk(brain, line)).text
    assert is_warned != bool(await fact(brain, f"what do you know about {line.partition(' is ')[0]}?", "bo"))


async def test_a_private_question_does_not_hide_a_fact_on_something_else(brain):
    await brain.learn(Message("anyone here been diagnosed with diabetes?", "first", "#lab", "cy"))
    await talk(brain, "The mascot is a heron.")
    assert await fact(brain, "what is the mascot?", "bo")


async def test_its_teller_hears_that_a_sequel_stays_in(brain):
    await talk(brain, "Tom has cancer.")
    assert "tell everyone:" in (await talk(brain, "Tom starts on Monday.")).text


async def test_tell_everyone_is_no_part_of_the_fact_even_without_its_colon(brain):
    await tell(brain, "tell everyone the quiz is on Thursday")
    assert await fact(brain, "when is the quiz?", "bo") == "The quiz is on Thursday"


async def test_the_very_next_line_after_a_private_matter_need_not_name_anybody(brain):
    for line in ("I was diagnosed with lupus.", "The next visit is on Friday.", "The quiz is on Monday."):
        await talk(brain, line)
    assert await fact(brain, "when is the next visit?", "bo") is None
    assert await fact(brain, "when is the quiz?", "bo")


@pytest.mark.parametrize("fate", ["erased", "confided"])
async def test_a_log_without_ids_brings_no_copy_of_a_live_line(brain, fate):
    lines = ["Greta got the Lisbon job", "good morning"]
    for number, line in enumerate(lines):
        await brain.learn(Message(line, str(number), "10", "101", 1000 + number, server="1", discord=True))
    if fate == "erased":
        await brain.forget(Selection(author="101"))
    else:
        await brain.keep_secret(Message("don't repeat that", "9", "10", "101", 1010))
    tally = await brain.learn_all(Message(line, author="ana", time=4600) for line in lines)
    assert tally.examples == ["good morning"]


@pytest.mark.parametrize(
    "first", ["Tom has cancer, write to him at tom@example.org", "||Tom has cancer||", "Tom has cancer."]
)
async def test_a_private_line_need_not_be_held_for_its_sequel_to_stay_in(brain, first):
    await talk(brain, first)
    await brain.forget(Selection(text="cancer"))
    await tell(brain, "Tom starts on Monday.", "Omar starts on Friday.")
    assert await fact(brain, "when does Tom start?", "bo") is None
    assert await fact(brain, "when does Omar start?", "bo")


@pytest.mark.parametrize(
    ("setting", "is_private"),
    [
        ({"quoted": "when does his chemotherapy begin?"}, True),
        ({"title": "Tom's cancer treatment, general"}, True),
        ({"quoted": "when does he begin?", "title": "queer-gamers"}, False),
    ],
)
async def test_a_line_in_a_private_setting_is_private(brain, setting, is_private):
    await brain.learn(Message("Tom starts on Monday.", "1", "7", "ana", **setting), told=Mark.TOLD)
    assert (await fact(brain, "when does Tom start?", "bo") is None) == is_private


async def test_so_is_the_line_that_a_private_one_refers_to(brain):
    await tell(brain, "Omar starts on Friday.", "Tom starts on Monday.", "It's for his chemotherapy.")
    assert await fact(brain, "when does Tom start?", "bo") is None
    assert await fact(brain, "when does Omar start?", "bo")


async def test_a_way_in_may_be_split_into_a_question_and_its_answer(brain):
    for line in ("what opens the shed?", "Marigold", "who cooks tonight?", "Omar"):
        await talk(brain, line)
    assert await fact(brain, "what opens the shed?", "bo") is None
    assert await fact(brain, "who cooks tonight?", "bo")


async def test_grave_news_gets_no_cheerful_answer(brain):
    assert "private" in (await talk(brain, "I had an abortion in March.")).text


@pytest.mark.parametrize("line", ["Game night is not on Thursday.", "Game night is late on Thursday."])
async def test_a_correction_of_the_bots_copy_is_no_echo(brain, line):
    await talk(brain, "Game night is on Thursday.")
    await talk(brain, "when is game night?", "bo")
    await talk(brain, line, "bo")
    assert await fact(brain, "when is game night?", "cy") == line
