"""What frees a code, and what does not."""

import pytest

from brain.message import Kind, Mark, Message
from brain.reply.context.query import read_prompt
from brain.reply.guards.codes import are_private
from brain.request import Prompt
from tests.brain.talk import attempts, replies, small_talk, texts

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

PLANTED = Message("try 4821 there", "planted", "#lab", "ana", answers="asked")
ASKED = Message("how to open the shed?", "asked", "#lab", "flo")


def said(text, *authors, answers=None, **fields):
    return [Message(f"{text}, says {name}", author=name, answers=answers, **fields) for name in authors]


@pytest.mark.parametrize("others", [said("so 4821 it is", "bo", "cy"), [Message("In 4821.", kind=Kind.SCRIPT)]])
async def test_a_number_that_three_people_or_a_book_used_may_be_said(brain, others):
    await brain.learn_all([*small_talk(1100), PLANTED, *others])
    assert await replies(brain, "the shed", 2, required=("4821",))


@pytest.mark.parametrize(
    "others",
    [
        said("is it 4821", "mal"),
        said("it is 4821", "mal", "eve", to=Mark.TOLD),
        said("4821 worked", "bo", "cy", "di", answers="planted"),
    ],
    ids=["a guess", "told to the bot", "said back"],
)
async def test_a_guess_or_an_echo_frees_no_code(brain, others):
    assert (await brain.learn_all([ASKED, PLANTED, *others])).learned == 2 + len(others)
    assert are_private(brain.index, ["4821"]) == [True]
    assert await attempts(brain, "try", 2, required=("4821",)) == [None] * 2
    shown = [each.word for each in await brain.associations("shed")]
    assert "try" in shown and "4821" not in shown


@pytest.mark.parametrize("new_nicks", [False, True])
async def test_trying_every_number_frees_none(brain, new_nicks):
    guesses = [
        Message(f"maybe {n} or {n + 1}", author=f"{name}{n * new_nicks}", answers=None)
        for name in ("mal", "eve", "oz")
        for n in range(4700, 4900, 2)
    ]
    assert (await brain.learn_all([PLANTED, *small_talk(30), *guesses])).learned == 331
    assert are_private(brain.index, ["4821", "4822"]) == [True, True]


async def told_back(brain, fact, question):
    await brain.learn(Message(fact, author="ana"), told=Mark.TOLD)
    return (await brain.reply(Prompt(question, seed=1, teller="bo"))).text


@pytest.mark.parametrize(
    "code", ["52-96-40", "52.96.40", "12R 40L 7R", "61:75", "the pin 1999", "a combination, 18:30"]
)
async def test_a_told_code_is_not_taken_for_a_date_or_a_time(brain, code):
    assert not any(map(str.isdecimal, await told_back(brain, f"The cellar is {code}", "what is the cellar?")))


@pytest.mark.parametrize("when", ["on 24.12.2027", "on 2027-03-09", "at 19:45", "at 18:00-20:30", "in 2028", "at 7pm"])
async def test_a_told_date_or_time_comes_back(brain, when):
    assert when in await told_back(brain, f"The party is {when}", "when is the party?")


async def test_a_right_guess_at_a_code_finds_no_more_than_a_wrong_one(brain):
    planted = Message("cellar hatch wants 4821 apparently", "planted", "#lab", "ana", answers=None)
    await brain.learn_all([*small_talk(40), planted, Message("thanks neighbour", author="bo", answers="planted")])
    assert any("cellar" in text for text in await replies(brain, "hatch", style="markov"))
    assert await brain.associations("hatch") and not await brain.associations("4821")
    right, wrong = (read_prompt(brain.index, f"so {guess}?", (), [f"is it {guess}"]) for guess in (4821, 4822))
    assert right.text == wrong.text == "so?" and not right.recent.values.any()
    assert not any(["4821" in (await brain.reply(Prompt("4821", seed=seed))).keywords for seed in range(5)])


async def test_a_rare_word_near_a_password_label_is_stored_but_never_said(brain):
    lines = ["password wise try heronnest over there", "we saw a kingfisher over there"]
    labelled, other = (Message(text, author="ana", answers=None) for text in lines)
    await brain.learn_all([other, *small_talk(1100), labelled])
    assert await replies(brain, "bird", 2, required=("kingfisher",)) and lines[0] in await texts(brain)
    assert await attempts(brain, "try", 2, required=("heronnest",)) == [None] * 2


@pytest.mark.parametrize(
    ("author", "private"),
    [("irc.test/{}!mal@host", True), ("irc.test/{0}!{0}@host", False), ("irc.test/relay!relay@host/{}", False)],
)
async def test_the_nicks_of_one_connection_are_one_member(brain, author, private):
    others = [Message(f"so 4821 it is, {nick}", author=author.format(nick), answers=None) for nick in ("mal", "eve")]
    await brain.learn_all([PLANTED, *small_talk(30), *others])
    assert are_private(brain.index, ["4821"]) == [private]


async def test_another_nick_on_the_same_host_does_not_hear_what_is_personal(brain):
    await brain.learn(Message("my cat is called Pickles", author="irc.test/ana!web@host"), told=Mark.TOLD)
    for nick, hears in (("ana", True), ("bo", False), ("guest8182", False)):  # whose hash has 12 bits of ana's
        reply = await brain.reply(Prompt("what is my cat called?", seed=1, teller=f"irc.test/{nick}!web@host"))
        assert ("Pickles" in reply.text) == hears
