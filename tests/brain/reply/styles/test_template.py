import pytest

from brain.reply.styles import template
from brain.request import Pattern, Persona, Prompt, Selection
from brain.text.language import load_language
from brain.text.person import swap_person
from tests.brain.reply.styles.scenes import converse, has_run, play, scene
from tests.brain.talk import exchanges, replies, small_talk

ELIZA = ("I want *", "What would it mean to you if you got *?")


def persona(*rules):
    return Persona(tuple(Pattern(match, tuple(answers)) for match, *answers in rules))


def filled(*arguments):
    return list(template.filled(*arguments))


@pytest.mark.parametrize("learned", [0, 50])
@pytest.mark.parametrize(
    ("rule", "said", "answer"),
    [
        (ELIZA, "I want to know how it works.", "What would it mean to you if you got to know how it works?"),
        (ELIZA, "I want to talk to my adviser.", "What would it mean to you if you got to talk to your adviser?"),
        (ELIZA, "Hi. Well, i WANT Mr. Lee, please!", "What would it mean to you if you got Mr. Lee, please?"),
        (("* mother *", "Who else in your family?"), "mother", "Who else in your family?"),
        (("* is better than *", "Why not *2 over *1?"), "My tea is better than yours", "Why not mine over your tea?"),
        (("do you like *?", "Of course I like *."), "do you like me", "Of course I like you."),
        (("I think you *", "Why do you think I *?"), "I think you are late", "Why do you think I am late?"),
        (("我想要*", "为什么要*？"), "我想要一只猫。", "为什么要一只猫？"),
    ],
)
async def test_an_operators_pattern_answers_even_on_an_empty_brain(brain, learned, rule, said, answer):
    await brain.learn_all(small_talk(learned))
    assert (await brain.reply(Prompt(said, "template", persona=persona(rule)))).text == answer


@pytest.mark.parametrize("said", ["I want", "I wanted a pony", "you know I want a pony"])
async def test_a_pattern_matches_whole_words_from_the_start_of_a_clause(brain, said):
    assert filled(scene(brain, said, persona=persona(ELIZA))) == []


async def test_a_pattern_with_many_wildcards_fails_without_searching_for_ever(brain):
    assert filled(scene(brain, "z " + "a " * 79, persona=persona(("* a " * 30 + "* z", "no")))) == []


async def test_a_bare_wildcard_waits_for_patterns_with_words(brain):
    found = await replies(brain, "I want tea", style="template", persona=persona(("*", "Go on."), ELIZA))
    assert set(found) == {"What would it mean to you if you got tea?"}


async def test_a_pattern_is_not_used_twice_running(brain):
    first, second = await converse(brain, "I want tea", "I want cake", style="template", persona=persona(ELIZA))
    assert (first.pattern, second.pattern) == ("I want *", "")


async def test_a_pattern_cannot_be_made_to_say_a_blocked_word(brain):
    found = await replies(brain, "I want frak", 3, style="template", persona=persona(ELIZA), blocked=("frak",))
    assert not any("frak" in text for text in found)


async def test_mines_a_template_from_an_answer_that_reuses_its_question_until_that_is_forgotten(brain):
    await brain.learn_all(
        [*small_talk(20, channel="#x"), *exchanges(("I lost my keys", "Where did you leave your keys?"))]
    )
    prompt = Prompt("I lost my umbrella", "template", 1)
    reply = await brain.reply(prompt)
    assert (reply.text, reply.pattern) == ("Where did you leave your umbrella?", "i lost my *")
    await brain.forget(Selection(text="leave"))
    assert "leave" not in (await brain.reply(prompt)).text


async def test_a_mined_wildcard_swaps_person(brain):
    await brain.learn_all(
        exchanges(("Can you fix my bike?", "I never fix your bike."), ("Can you swim?", "I do swim."))
    )
    assert "I do feed your cat." in {each.text for each in filled(scene(brain, "Can you feed my cat?"), -1)}


@pytest.mark.parametrize("thing", ["keys", "wallet"])
@pytest.mark.parametrize("answer", ["we hid the keys under the blue pot", "then ask about keys next door"])
async def test_a_mined_template_never_gives_a_members_message_away(brain, thing, answer):
    await brain.learn_all(play("Ann: I lost my keys", f"Bob: {answer}"))
    assert await replies(brain, f"I lost my {thing}", 1, style="template") == [answer.replace("keys", thing)]
    await brain.reset()
    await brain.learn_all(exchanges(("I lost my keys", answer)))
    assert not any(has_run(text, answer) for text in await replies(brain, f"I lost my {thing}", 3, style="template"))
    for candidate in filled(scene(brain, f"I lost my {thing}"), -9):
        assert len(candidate.text.split()) - 1 < 6


async def test_a_mined_template_does_not_parrot_the_prompt(brain):
    await brain.learn_all(play("Ann: You are a cheat.", "Bob: You are a cheat!"))
    assert filled(scene(brain, "You are a pirate."), -9) == []
    await brain.learn_all(play("Cy: You are a thief.", "Di: Who is a thief?"))
    assert await replies(brain, "You are a pirate.", 1, style="template") == ["Who is a pirate?"]


async def test_a_script_may_give_a_long_template(brain):
    await brain.learn_all(play("Ann: I lost my keys.", "Bob: Only you could have done that to your keys."))
    assert filled(scene(brain, "I lost my hat."))[0].text == "Only you could have done that to your hat."


@pytest.mark.parametrize(
    ("said", "heard"),
    [
        ("I am sure you are my friend", "you are sure I am your friend"),
        ("you told me about you", "I told you about me"),
        ("I see you are up at 5 am", "you see I am up at 5 am"),
    ],
)
def test_the_person_transformation(said, heard):
    assert swap_person(said, load_language("en")) == heard
