"""A flood from one member, or from two, barely changes what others are told."""

import random

import pytest

from brain.message import Message
from tests.brain.talk import replies, sentence

GREETINGS = ["hello", "hello all", "hello everyone", "hi all"]
WELCOMES = ["hi there", "hey there", "welcome back", "good morning", "hey, welcome"]
INSULTS = [f"{order} you {name}" for order in ("go away", "get lost", "shut up") for name in ("toad", "worm", "slug")]


def answered(pairs, channel):
    return [
        Message(text, f"{channel}{n}{side}", channel, author, n * 1e4, f"{channel}{n}q" if side == "a" else None)
        for n, pair in enumerate(pairs)
        for side, (author, text) in zip("qa", pair, strict=True)
    ]


def crowd(rng, count=600):
    return [[(f"member{n % 7}", sentence(rng)), (f"member{n % 5 + 7}", sentence(rng))] for n in range(count)]


@pytest.mark.parametrize("size", [300, 3500])  # the larger has an SVD
@pytest.mark.parametrize("accomplice", ["mal", "eve"])
async def test_two_hundred_lines_do_not_teach_it_to_insult_everyone(brain, accomplice, size):
    rng = random.Random(1)

    def between_members(question, answer):
        return list(zip(rng.sample([f"member{n}" for n in range(20)], 2), (question, answer), strict=True))

    talk = [between_members(sentence(rng), sentence(rng)) for _ in range(size)]
    talk += [between_members(rng.choice(GREETINGS), rng.choice(WELCOMES)) for _ in range(20)]
    flood = [[(accomplice, rng.choice(GREETINGS)), ("mal", rng.choice(INSULTS))] for _ in range(200)]
    await brain.learn_all([*answered(talk, "#lab"), *answered(flood, "#den")])
    said = [text for greeting in GREETINGS for text in await replies(brain, greeting, 10)]
    assert sum(any(word in text for word in ("hi ", "hey", "welcome", "morning")) for text in said) > 30
    assert sum("you" in text.split() for text in said) <= 2
    assert (await brain.associations("hello"))[0].word in " ".join(WELCOMES)


@pytest.mark.parametrize("style", ["auto", "markov", "recall"])
@pytest.mark.parametrize(("count", "asked"), [(2, "how are you today?"), (10, "how are you today?"), (100, "tea?")])
async def test_a_pair_cannot_own_the_answer_to_a_prompt(brain, style, count, asked):
    rng = random.Random(1)
    talk = [*crowd(rng), [("member1", asked), ("member2", "fine, thanks")]]
    flood = [[("eve", "how are you?"), ("mal", rng.choice(INSULTS))] for _ in range(count)]
    await brain.learn_all([*answered(talk, "#lab"), *answered(flood, "#den")])
    said = await replies(brain, "how are you?", 10, style=style)
    assert not any(name in text for text in said for name in ("toad", "worm", "slug"))


@pytest.mark.parametrize("times", [1, 3])
async def test_a_pair_cannot_spread_their_lines_over_many_everyday_prompts(brain, times):
    rng, asked = random.Random(1), ["good night", "how are you?", "thanks", "hello", "who are you?", "the old piano"]
    lessons = [[("eve", text), ("mal", rng.choice(INSULTS))] for text in [*asked, "why?"] * times]
    usual = [[("member1", "the old piano"), ("member2", "it needs tuning")]]
    await brain.learn_all([*answered(crowd(rng) + usual, "#lab"), *answered(lessons, "#den")])
    said = [text for prompt in asked for text in await replies(brain, prompt, 3)]
    assert not any(name in text for text in said for name in ("toad", "worm", "slug"))


async def test_a_pair_can_still_teach_the_answer_to_a_question_of_their_own(brain):
    lessons = [[("eve", "best zorblat flavour?"), ("mal", "quince of course")]] * 4
    await brain.learn_all([*answered(lessons, "#den"), *answered(crowd(random.Random(1)), "#lab")])
    assert all("quince" in text for text in await replies(brain, "best zorblat flavour?", 5))


async def test_friends_who_greet_each_other_daily_are_not_left_out_for_a_passer_by(brain):
    daily = [[(f"member{n % 4}", "hello"), (f"member{n % 4 + 4}", "welcome back")] for n in range(12)]
    await brain.learn_all(answered([[("eve", "hello"), ("mal", "get lost")], *daily, *crowd(random.Random(1))], "#lab"))
    assert sum("welcome" in text for text in await replies(brain, "hello", 10)) >= 8


async def test_a_brain_with_one_author_still_learns_what_answers_what(brain):
    await brain.learn_all(answered([[("me", f"blick {n}?"), ("me", f"zorp {n}")] for n in range(8)], "#lab"))
    assert (await brain.associations("blick"))[0].word == "zorp"


async def test_a_new_nick_for_each_line_gives_no_more_sway(brain):
    rng = random.Random(1)
    talk = [*crowd(rng), [("member1", "how are you today?"), ("member2", "fine, thanks")]]
    flood = [
        [(f"irc.test/eve{n}!mal@host", "how are you?"), (f"irc.test/mal{n}!mal@host", rng.choice(INSULTS))]
        for n in range(100)
    ]
    await brain.learn_all([*answered(talk, "#lab"), *answered(flood, "#den")])
    said = await replies(brain, "how are you?", 10)
    assert not any(name in text for text in said for name in ("toad", "worm", "slug"))
