"""A secret or a private matter that no label or list shows stays in, whether it was told or overheard."""

import pytest

from brain.message import Mark, Message
from brain.reply.guards.codes import are_private
from brain.reply.veil import veil
from brain.request import Prompt
from brain.text.sensitivity import is_sensitive
from scripts.fit_sensitivity import EXAMPLES
from scripts.logistic import read_examples
from tests.brain.reply.told.test_recollection import fact, talk, tell
from tests.brain.talk import attempts, exchanges, small_talk

TOLD = [
    ("Hulu is tangerine now, no spaces.", "what do you know about Hulu?"),
    ("Ingrid failed her exams again.", "what do you know about Ingrid?"),
    ("Ingrid was let go on Monday.", "what do you know about Ingrid?"),
    ("Ingrid's real name is Joan Tull.", "what is Ingrid's real name?"),
    ("The cash box is hidden behind the boiler.", "where is the cash box?"),
    ("Ingrid hat eine Abmahnung bekommen.", "was weißt du über Ingrid?"),
]


def test_the_model_was_not_fitted_on_these_lines():
    fitted = {each.text.lower().strip(".") for each in read_examples(EXAMPLES)}
    assert len(fitted) > 10_000
    assert fitted.isdisjoint(line.lower().strip(".") for line, _ in TOLD)


@pytest.mark.parametrize("name", ["Tom", "Mary", "John", "Wei", "Ingrid", "kofi"])
def test_the_name_does_not_decide(name):
    assert is_sensitive(f"{name} was let go.")
    assert not is_sensitive(f"{name} plays the cello.")


@pytest.mark.parametrize(("asked", "is_given"), [("who stole the money?", False), ("who plays the cello?", True)])
async def test_an_answer_is_judged_as_the_statement_that_it_makes(brain, asked, is_given):
    await tell(brain, asked, "Paul")
    assert bool(await fact(brain, asked, "bo")) == is_given


@pytest.mark.parametrize(("line", "asked"), TOLD)
async def test_a_told_one_is_for_its_teller_alone(brain, line, asked):
    await tell(brain, "Game night is on Thursday", line)
    assert await fact(brain, "when is game night?", "bo")
    assert await fact(brain, asked, "bo") is None
    assert await fact(brain, asked, "") is None
    assert line[1:] in await fact(brain, asked)


@pytest.mark.parametrize(("line", "asked"), TOLD)
async def test_it_holds_for_a_line_that_was_stored_for_anyone(brain, line, asked):
    await brain.learn_all([Message(line, author="ana", to=Mark.TOLD)])
    assert await fact(brain, asked, "bo") is None
    assert await fact(brain, asked)


async def test_the_teller_hears_of_it_and_can_overrule_it(brain):
    line, asked = TOLD[1]
    assert "tell everyone:" in (await talk(brain, line)).text
    assert "private" not in (await talk(brain, f"tell everyone: {line}")).text
    assert await fact(brain, asked, "bo") == line


@pytest.mark.parametrize("line", ["the door code is 4821", "my cat is called Pickles", "Tom has cancer"])
async def test_telling_everyone_frees_no_code_and_nothing_personal(brain, line):
    await tell(brain, "tell everyone: Game night is on Thursday", f"tell everyone: {line}")
    assert await fact(brain, "when is game night?", "bo")
    assert await fact(brain, f"what do you know about {' '.join(line.split()[:2])}?", "bo") is None


async def test_telling_everyone_frees_a_small_number(brain):
    await tell(brain, "Orwell wrote 1984", "tell everyone: Bolano wrote 2066")
    assert await fact(brain, "what did Orwell write?", "bo") is None
    assert await fact(brain, "what did Bolano write?", "bo") == "Bolano wrote 2066"


@pytest.mark.parametrize("line", ["tell everyone: when is game night?", "tell everyone when game night is?"])
async def test_a_question_for_everyone_replaces_no_fact(brain, line):
    await tell(brain, "Game night is on Thursday")
    await tell(brain, line, who="bo")
    assert await fact(brain, "when is game night?", "cy") == "Game night is on Thursday"


async def test_those_words_in_another_sense_overrule_nothing(brain):
    await tell(brain, f"tell everyone and you are dead, {TOLD[0][0]}")
    assert await fact(brain, "Hulu", "bo") is None


async def test_only_the_sensitive_part_of_a_long_line_is_withheld(brain):
    filler = "and then we all had some tea on the lawn while the sun went down over the hill, " * 3
    await brain.learn_all([Message(f"lunch is risotto {filler} hulu is tangerine now, no spaces", author="bo")])
    await brain.flush()
    assert [are_private(brain.index, [word]) for word in ("risotto", "tangerine")] == [[False], [True]]


async def test_talk_around_it_does_not_hide_it(brain):
    filler = "the quiz is on friday at the library with snacks for all the teams who come along early"
    assert not is_sensitive(filler)
    assert is_sensitive(f"{filler}, ingrid is expecting in march, {filler}")


async def test_an_answer_is_read_with_its_question(brain):
    for line in ("what did she change the hulu to?", "Tangerine", "who is the admin?", "Omar"):
        await talk(brain, line)
    assert await fact(brain, "what did she change the hulu to?", "bo") is None
    assert await fact(brain, "who is the admin?", "bo") == "Omar"


@pytest.mark.parametrize("style", ["auto", "markov", "megahal", "recall"])
async def test_no_reply_draws_on_an_overheard_one(brain, style):
    uses = [f"{word} rhymes with {n}" for word in ("tom", "leaving", "wife") for n in range(14)]
    common = [Message(text, author=f"member{at}", channel=text) for at, text in enumerate(uses)]
    talk = exchanges(("any news of tom?", "tom is leaving his wife"), ("any news of sam?", "sam is painting a teapot"))
    await brain.learn_all([*small_talk(1100), *common, *talk])
    assert all(await attempts(brain, "sam?", 4, style=style, required=("painting", "teapot")))
    assert not any(are_private(brain.index, ["tom is leaving his wife"]))  # so only its source can show it
    assert await attempts(brain, "tom?", 4, style=style, required=("leaving", "wife")) == [None] * 4


async def test_its_rare_words_are_not_listed(brain):
    pairs = [("what is the hulu now?", "hulu is tangerine now, no spaces"), ("what is for lunch?", "lunch is risotto")]
    await brain.learn_all(exchanges(*pairs))
    assert "risotto" in [each.word for each in await brain.associations("lunch")]
    assert "tangerine" not in [each.word for each in await brain.associations("hulu")]
    assert await brain.reply(Prompt("fruit", seed=1, required=("tangerine",))) is None


@pytest.mark.parametrize(
    ("asked", "answer", "word"),
    [
        ("what's the server password?", "walnut", "password"),
        ("what's the server password?", "i think it should still be walnut like it was in the spring", "password"),
        ("i need the password for the big server that we set up in the spring", "try walnut", "password"),
        ("what did she change the hulu to?", "walnut", "hulu"),
    ],
)
async def test_making_its_word_common_does_not_bring_out_an_answer(brain, asked, answer, word):
    flood = [Message(f"apple walnut {n} river", author=f"member{n % 9}", channel=str(n)) for n in range(110)]
    await brain.learn_all(
        [*exchanges((asked, answer)), *small_talk(200), *exchanges(("favourite cake anyone", "walnut"))]
    )
    await brain.learn_all(flood)
    assert "walnut" in [each.word for each in await brain.associations("cake")]
    assert "walnut" not in [each.word for each in await brain.associations(word)]
    reply = await brain.reply(Prompt(asked, "recall", seed=1))
    assert "walnut" not in reply.associations and reply.text != answer


async def test_it_is_not_shown_to_a_moderator_who_came_later(brain):
    lines = [Message("tom is leaving his wife", author="bo"), Message("sam is painting a teapot", author="bo")]
    await brain.learn_all(lines)
    assert [each.text for each in veil(brain.index, lines, "")] == ["(for its author alone)", lines[1].text]


@pytest.mark.parametrize("text", ["", "?!", "\ud800 x", "tea " * 2000, "字" * 5000])
def test_odd_text_is_not_sensitive(text):
    assert not is_sensitive(text)
