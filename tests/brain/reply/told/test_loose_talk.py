"""Lines as people type them: run together, with words dropped, and with no marks."""

import pytest

from brain.message import Mark
from brain.request import Prompt
from brain.text.language import load_language
from brain.text.marks import mark_for
from brain.text.utterances import read
from tests.brain.reply.told.test_recollection import fact, talk, tell
from tests.brain.talk import small_talk


@pytest.mark.parametrize(
    "line",
    [
        *("Good day! I'm Ines, I joined this morning.", "I'm Ines, a friend of Omar's", "I'm Ines and I keep bees"),
        *("hey im ines", "I'm ines by the way", "Name's Ines.", "just passing through, names ines", "my names ines"),
        *("Hi. Nice place. You can call me Ines.", "everyone calls me Ines", "I'm Ines from Porto"),
        *("howdy, I'm Ines", "hello there im ines"),
    ],
)
async def test_an_introduction_is_greeted_and_the_name_comes_back_to_its_teller_alone(brain, line):
    assert "ines" in (await talk(brain, line)).text.lower()
    assert "ines" in (await fact(brain, "what's my name?")).lower()
    assert await fact(brain, "who is Ines?", "bo") is None
    assert "Mynah" in (await talk(brain, "what do I call you?")).text


@pytest.mark.parametrize(
    "line",
    [
        *("I'm tired", "hi im tired", "I'm Tired.", "im famished btw", "im cooking", "I'm Dutch", "I'M FURIOUS"),
        *("I'm indoors", "im back", "I'm Omar's sister", "im vegan btw", "names are hard", "im sorry", "im 40"),
    ],
)
async def test_a_state_is_no_name(brain, line):
    assert "meet" not in (await talk(brain, line)).text
    assert await fact(brain, "what is my name?") is None


async def test_a_guess_at_a_name_is_given_as_a_report_and_replaces_nothing(brain):
    await tell(brain, "im ines", "im zen")
    assert await fact(brain, "what is my name?") == "You told me that you're ines"
    await tell(brain, "I'm Agnes.", "im zen btw")
    assert await fact(brain, "what is my name?") == "Your name is Agnes."
    await tell(brain, "No, my name is Inez.")
    assert await fact(brain, "what is my name?") == "Your name is Inez."


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("My parrot Kiwi bit the postman.", "what is my parrot called?", "Your parrot Kiwi bit the postman."),
        ("I went out with my brother Anton.", "what's my brother's name?", "You went out with your brother Anton."),
        ("im 31 and i collect stamps", "how old am i", "You're 31"),
        ("im 31 and i collect stamps", "what do i collect, be honest", "You collect stamps"),
        ("I keep bees.", "one more thing what do i keep", "You keep bees."),
        ("My name is Ines.", "you remember my name?", "Your name is Ines."),
        ("My name is Ines.", "what's my name, do you know?", "Your name is Ines."),
        ("my ferret pickles is asleep", "whats my ferret called", "You told me that your ferret pickles is asleep"),
        ("My name is Ines.", "do you still know my name dude", "Your name is Ines."),
        ("We live in Ghent.", "where do I live?", "We live in Ghent."),
        (
            "I have to go visit the bank on Friday",
            "when do I visit the bank?",
            "You have to go visit the bank on Friday",
        ),
        ("My boat leaks.", "how old is my boat?", "You told me that your boat leaks."),
        ("Mein Boot ist undicht.", "wie heißt mein Boot?", "Du hast mir erzählt: dein Boot ist undicht."),
    ],
)
async def test_a_fact_in_passing_is_found_for_its_teller_alone(brain, told, asked, answer):
    await tell(brain, told)
    assert await fact(brain, asked) == answer
    assert await fact(brain, asked, "bo") is None


async def test_two_facts_that_name_one_pet_both_hold(brain):
    await tell(brain, "My dog Bruno eats apples.", "My dog Bruno hates baths.")
    assert await fact(brain, "what does my dog eat?") == "Your dog Bruno eats apples."


async def test_a_condition_stays_with_its_statement(brain):
    await tell(brain, "If the ferry is cancelled, I sleep in Dover.")
    assert await fact(brain, "tell me about Dover") == "If the ferry is cancelled, you sleep in Dover."


async def test_a_personal_question_that_runs_on_keeps_its_statement_private(brain):
    await tell(brain, "Gregor is in hospital what should i do")
    assert await fact(brain, "where is Gregor?")
    assert await fact(brain, "where is Gregor?", "bo") is None


@pytest.mark.parametrize(
    ("line", "mark"),
    [
        *(
            (line, Mark.PERSONAL)
            for line in (
                *("could you remember that my lawyer is Gregor?", "should I mention my asthma at work?"),
                *("Off sick with shingles since Monday", "Recently evicted from the flat", "Allergic to bee stings"),
                *(
                    "Taking insulin twice a day",
                    "dunno whether Gregor is cheating",
                    "Don't tell Bo, the gift is a kite.",
                ),
            )
        ),
        *(
            (line, Mark.TOLD)
            for line in (
                *(
                    "Gregor sang the anthem.",
                    "Otters eat clams.",
                    "Parking costs two euros.",
                    "On Friday Omar cooks soup.",
                ),
                "can you remember that the quiz is on Monday?",
            )
        ),
        ("can you tell me when the quiz starts?", ""),
    ],
)
def test_a_question_about_its_asker_and_a_statement_with_no_subject_are_personal(line, mark):
    assert mark_for(read(line, load_language("en"))) == mark


async def test_asking_again_and_again_does_not_crowd_out_the_answer(brain):
    await tell(brain, "My cat is called Soot.", *["what is the name of my cat?"] * 60)
    assert await fact(brain, "what is the name of my cat?") == "Your cat is called Soot."


@pytest.mark.parametrize("size", [0, 1100])
@pytest.mark.parametrize(
    ("said", "fitting"),
    [
        *(
            (line, ("bye", "see you", "take care"))
            for line in ("bye biscuit", "alright later dude", "Cheers, pal. Take care.", "I have to go walk the dog")
        ),
        ("night buddy", ("night", "sleep")),
        ("have you got a name", ("mynah",)),
        ("hello hello :D who are you", ("mynah",)),
        ("will you forget this if I ask?", ("forget",)),
        ("the weather or the train?", ("first", "second", "weather", "train")),
        ("cake or pie", ("first", "second")),
        ("should I knit or crochet?", ("first", "second")),
    ],
)
async def test_goodbyes_and_questions_are_seen_through_lead_ins_and_names(brain, size, said, fitting):
    await brain.learn_all(small_talk(size))
    for seed in range(4):
        reply = await brain.reply(Prompt(said, seed=seed, teller="ana"))
        assert any(words in reply.text.lower() for words in fitting)


async def test_another_repeats_the_last_request(brain):
    await tell(brain, "Quokkas are marsupials.", "Quokkas eat leaves.")
    jokes = [await talk(brain, line) for line in ("tell me a joke", "heh. one more", "another one please")]
    assert len({each.text for each in jokes}) == 3
    assert all(any(word in each.text for word in ("joke", "road", "comic", "bird")) for each in jokes)
    facts = {(await talk(brain, line)).text for line in ("tell me about quokkas", "what else?")}
    assert facts == {"Quokkas are marsupials.", "Quokkas eat leaves."}


@pytest.mark.parametrize(
    ("remark", "asked"),
    [
        ("I'll treat that as a compliment.", "what do I treat?"),
        ("I already mentioned it", "what do you know about me?"),
        ("its not a riddle its basic zoology", "what about zoology?"),
    ],
)
async def test_a_remark_on_the_conversation_is_not_given_back(brain, remark, asked):
    await tell(brain, "Quokkas are marsupials.", remark)
    assert await fact(brain, "what are quokkas?") == "Quokkas are marsupials."
    assert await fact(brain, asked) is None


async def test_not_knowing_never_claims_that_nobody_said(brain):
    for asked in ("where was I born?", "who is the mayor?", "why is the sky green?"):
        for _ in range(5):
            assert "told" not in (await talk(brain, asked)).text
