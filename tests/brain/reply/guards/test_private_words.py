"""Passwords and confidences that no pattern finds are stored, and never said or shown."""

import pytest
from msgspec.structs import replace

from brain.message import Kind, Mark, Message
from brain.reply.context.query import read_prompt
from brain.reply.guards.codes import are_private
from brain.request import Pattern, Persona, Prompt
from tests.brain.reply.told.test_recollection import fact, talk, tell
from tests.brain.talk import attempts, replies, small_talk, texts

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")


def said(text, author="ana", **fields):
    return Message(text, channel="#lab", author=author, **{"answers": None, **fields})


FAR = "the password we settled on after all that arguing last week ended up being heronnest"
TALKS = {
    "a label in disguise": [said("anyone know the p@ssword?", "bo"), said("try heronnest")],
    "a label with dollar signs": [said("anyone know the pa$$word?", "bo"), said("try heronnest")],
    "a label with a star": [said("anyone know the p*ssword?", "bo"), said("try heronnest")],
    "far from its label": [said(FAR)],
    "in the next line": [said("here comes the wifi password"), said("lol", "bo"), said("it was heronnest all along")],
    "in its author's next line, behind a shared gateway": [
        said("here comes the wifi password", "irc.test/ana!web@host"),
        *(said(f"so {word}", "irc.test/bo!web@host") for word in ("good", "late", "cold", "slow", "true", "long")),
        said("it was heronnest all along", "irc.test/ana!web@host"),
    ],
    "in the line before": [said("type heronnest there"), said("that gets you past the login")],
    "in a late answer": [
        said("anyone know the wifi?", "bo", id="asked"),
        *small_talk(30),
        said("try heronnest", answers="asked"),
    ],
    "in answer to a personal line": [
        said("what was my password again?", "bo", id="asked", to=Mark.PERSONAL),
        said("try heronnest", answers="asked"),
    ],
    "beside a lock": [said("the padlock wants heronnest from you")],
    "in an address": [said("number 14, heronnest road")],
    "said back": [said(FAR, id="planted"), *(said(f"heronnest, {who}", who, answers="planted") for who in "xyz")],
    "guessed at": [said(FAR), *small_talk(30), *(said(f"heronnest {word}", "mal") for word in "abcdefg")],
}


@pytest.mark.parametrize("lines", TALKS.values(), ids=TALKS)
async def test_a_rare_word_near_a_label_is_never_said(brain, lines):
    await brain.learn_all([said("we saw a kingfisher there"), *small_talk(1100), *lines])
    assert any("heronnest" in text for text in await texts(brain))
    assert await replies(brain, "bird", 2, required=("kingfisher",))
    assert await attempts(brain, "try", 2, required=("heronnest",)) == [None] * 2


@pytest.mark.parametrize(
    "password",
    ["Sun$hine", "otter&heron", "otterden#", "Otter!Den", "BlueFalcon", "otter_den", "xkqzvbtr", "pink-horse-staple"],
)
async def test_what_looks_like_no_word_is_never_said_until_it_is_common(brain, password):
    await brain.learn_all([*small_talk(1100), said(f"just type {password} in the box")])
    assert are_private(brain.index, [f"type {password} in", "just type in the box"]) == [True, False]
    assert not any(password[:5] in text for text in await replies(brain, "type what in the box?", style="markov"))
    await brain.learn_all([said(f"{who} likes {password} in games", who) for who in ("bo", "cy")])
    assert are_private(brain.index, [f"type {password} in"]) == [False]


async def test_a_passphrase_of_common_words_is_not_said(brain):
    common = [said(f"a {word} for {who}", who) for word in ("purple", "monkey") for who in ("bo", "cy", "di")]
    await brain.learn_all([*common, *small_talk(30), said("for the login you want, as ever, purple monkey I think")])
    assert are_private(brain.index, ["purple monkey", "purple", "monkey"]) == [True, False, False]


async def test_a_single_authors_word_that_is_mostly_far_from_labels_may_be_said(brain):
    lines = [f"the garden {word}" for word in ("grows", "floods", "blooms", "rests", "has a padlock on its hatch")]
    await brain.learn_all([said(text) for text in lines])
    assert are_private(brain.index, ["garden", "hatch"]) == [False, True]


async def test_a_book_has_no_secrets(brain):
    await brain.learn_all([Message("The password, said he, was long ago heronnest to all.", kind=Kind.SCRIPT)])
    assert are_private(brain.index, ["heronnest"]) == [False]


async def test_overheard_news_of_an_illness_names_nobody(brain):
    await brain.learn_all([*small_talk(1100), said("Marta has leukemia")])
    assert not any("Marta" in text or "leukemia" in text for text in await replies(brain, "how is Marta?"))


@pytest.mark.parametrize(
    ("line", "question", "secret"),
    [
        ("bike padlock 391", "what is the bike padlock?", "391"),
        ("The suitcase takes 3 9 1", "what does the suitcase take?", "9"),
        ("The shed is three nine one", "what is the shed?", "nine"),
        ("The login for the printer in the hall remains heronnest", "what is the printer login?", "heronnest"),
        ("The netflix account uses fernbucket", "what does the netflix account use?", "fernbucket"),
        ("The gate takes 2019", "what does the gate take?", "2019"),
        ("The printer wants badgerwaffle", "what does the printer want?", "badger"),
        ("The router uses Badgerwaffle", "what does the router use?", "Badger"),
        ("The router wants Sun$hine", "what does the router want?", "hine"),
        ("The pass for the cellar is heronnest", "what is the cellar pass?", "heronnest"),
    ],
)
async def test_a_told_password_or_short_code_is_not_repeated(brain, line, question, secret):
    await tell(brain, line)
    assert secret not in (await brain.reply(Prompt(question, seed=1, teller="bo"))).text


async def test_an_answer_to_a_question_about_a_password_is_not_repeated(brain):
    await talk(brain, "what is the wifi password?")
    await talk(brain, "it is Heronnest")
    assert await fact(brain, "what is the wifi password?") is None


@pytest.mark.parametrize(
    "line",
    [
        "The hall is room 214",
        "The hall hosts minecraft",
        "The hall key is with Anouk",
        "The hall was built by Krzysztof McDonald",
    ],
)
async def test_a_told_name_or_small_number_is_no_code(brain, line):
    await tell(brain, line)
    assert await fact(brain, "what do you know about the hall?", "bo") == line


@pytest.mark.parametrize(
    "line", ["The biopsy came back malignant", "The biopsy came back malignant. Do not repeat that."]
)
async def test_a_personal_line_that_was_stored_as_public_is_for_its_teller_alone(brain, line):
    await brain.learn_all([said(line, to=Mark.TOLD)])
    assert await fact(brain, "what do you know about the biopsy?", "bo") is None
    assert "malignant" in await fact(brain, "what do you know about the biopsy?")
    assert await attempts(brain, "biopsy", 2, style="markov", required=("malignant",)) == [None] * 2


ENGLISH = [said(f"and that is what you have with it, {who}", who) for who in ("bo", "cy", "di")]


@pytest.mark.parametrize("password", ["marmotpickle", "Wobbleferry", "steve/tinselgoat", "739"])
async def test_a_made_up_word_or_a_short_code_needs_no_label(brain, password):
    await brain.learn_all([*ENGLISH, said(f"just type {password} there"), said("we saw kingfishers there")])
    assert are_private(brain.index, [password, "kingfishers"]) == [True, False]
    assert not any(password[-6:] in text for text in await replies(brain, "just type", style="markov"))


async def test_a_made_up_word_is_said_to_whoever_asks_about_it(brain):
    await brain.learn_all([*ENGLISH, *small_talk(1100), said("we played zorblat with the cousins")])
    assert any("zorblat" in text for text in await replies(brain, "zorblat", style="markov"))


async def test_words_of_another_language_are_not_taken_for_made_up_ones(brain):
    await brain.learn_all([said("mañana comemos naranjas"), said("quiero manzanas", "bo"), said("vale", "cy")])
    assert are_private(brain.index, ["naranjas", "manzanas"]) == [False, False]


async def test_repeating_a_password_does_not_push_its_label_out_of_sight(brain):
    guesses = [said(f"marmalade {each.text}", "mal") for each in small_talk(90)]
    await brain.learn_all([said(FAR.replace("heronnest", "marmalade")), *small_talk(30, 1), *guesses])
    assert are_private(brain.index, ["marmalade"]) == [True]


async def test_talk_in_other_channels_does_not_part_a_password_from_its_label(brain):
    elsewhere = [Message(each.text, channel="#other", author="zed") for each in small_talk(30)]
    label, secret = said("here comes the wifi password"), said("it was marmalade all along")
    await brain.learn_all([label, *elsewhere, secret, Message("we saw a kingfisher", channel="#other", author="bo")])
    assert are_private(brain.index, ["marmalade", "kingfisher"]) == [True, False]


async def test_everyday_use_frees_a_word_that_looks_like_none_but_no_code(brain):
    await brain.learn_all([said(f"{each.text} on YouTube at 4821") for each in small_talk(150)])
    assert are_private(brain.index, ["YouTube", "4821"]) == [False, True]


async def test_english_spelling_is_not_asked_of_other_languages(brain):
    words = ["eigenlijk", "altijd", "selbstverständlich", "geschwindigkeitsbegrenzung", "bezwzględny", "Angstschweiß"]
    await brain.learn_all([said(f"zo {word}") for word in (*words, "BlueFalcon", "xkqzvbtr")])
    assert are_private(brain.index, words) == [False] * len(words)
    assert are_private(brain.index, ["BlueFalcon", "xkqzvbtr"]) == [True, True]


@pytest.mark.parametrize(
    ("written", "line"),
    [
        ("Please file it on GitHub.", "is it on GitHub?"),
        ("Ask the moderators about parking.", "whats the code for parking"),
        ("We open at 100 Main Street.", "100 percent"),
    ],
)
async def test_no_member_makes_a_secret_of_a_word_that_the_operator_wrote(brain, written, line):
    await brain.learn_all([*small_talk(1100), said(line)])
    for persona in (Persona((Pattern("help *", (written,)),), 1), Persona(statement_fallbacks=(written,))):
        assert await replies(brain, "help me please", 2, style="template", persona=persona) == [written] * 2


async def test_a_pattern_does_not_repeat_a_password_from_its_wildcard(brain):
    await brain.learn_all([*small_talk(1100), said(FAR)])
    persona = Persona((Pattern("help *", ("Try * later.",)),), 1)
    assert await replies(brain, "help kites", 1, style="template", persona=persona) == ["Try kites later."]
    assert "heronnest" not in (await replies(brain, "help heronnest", 1, style="template", persona=persona))[0]


@pytest.mark.parametrize("style", ["auto", "markov"])
@pytest.mark.parametrize(
    ("lines", "guess"),
    [
        ([said("whats the netflix password?", "bo"), said("tangerine")], "tangerine"),
        ([said("try BlueFalcon")], "BlueFalcon"),
        ([said("My hamster is called Waffles.", to=Mark.PERSONAL)], "waffles"),
    ],
)
async def test_a_right_guess_at_a_private_word_is_no_keyword_and_finds_no_answers(brain, lines, guess, style):
    planted = replace(lines[-1], id="planted")
    answer = said("thanks neighbour", "bo", answers="planted")
    await brain.learn_all([*small_talk(1100), *lines[:-1], planted, answer])
    assert any(guess.lower() in text.lower() for text in await texts(brain))
    right, wrong = (read_prompt(brain.index, f"baker {word}", (), ()) for word in (guess, "papaya"))
    assert right.keywords.words == wrong.keywords.words == ("baker",)
    assert sorted(right.terms.frequency) == sorted(wrong.terms.frequency)
    assert (await brain.reply(Prompt(f"baker {guess}", style, seed=1))).keywords == ("baker",)
    assert await brain.associations(guess) == []


async def test_a_reply_lists_no_more_of_one_members_long_answer_than_assoc_does(brain):
    long = said("i kissed daniel while laura was dancing and then her brother drove me home", answers="asked")
    short = said("just tired", "cy", answers="asked")
    await brain.learn_all([*small_talk(1100), said("why so gloomy?", "bo", id="asked"), long, short])
    listed = {word for seed in range(5) for word in (await brain.reply(Prompt("gloomy", seed=seed))).associations}
    assert "tired" in listed and listed.isdisjoint(long.text.split())


@pytest.mark.parametrize(
    "line",
    [
        *("Jonas takes sertraline", "Jonas is on diazepam", "Jonas tried to kill himself", "Jonas is trans"),
        *("Jonas makes 85k a year", "Jonas has an eating disorder", "Jonas lost his job", "Jonas owes Tom $900"),
    ],
)
async def test_a_private_matter_of_someone_else_is_for_its_teller_alone(brain, line):
    await tell(brain, line)
    assert await fact(brain, "what do you know about Jonas?", "bo") is None
    assert "Jonas" in await fact(brain, "what do you know about Jonas?")


@pytest.mark.parametrize("line", ["Jonas takes the bus", "Jonas makes 3 cakes", "Jonas leaves in April"])
async def test_everyday_news_of_someone_else_comes_back(brain, line):
    await tell(brain, line)
    assert await fact(brain, "what do you know about Jonas?", "bo") == line


async def test_the_answer_to_a_security_question_is_not_repeated(brain):
    await tell(brain, "The security answer is Whiskers.")
    assert await fact(brain, "what is the security answer?", "bo") is None


@pytest.mark.parametrize(("line", "private"), [("密码你知道吗", True), ("史密斯你知道吗", False)])
async def test_a_chinese_label_takes_both_of_its_characters(brain, line, private):
    await brain.learn_all([said(line, "bo"), said("向日葵")])
    assert are_private(brain.index, ["向日葵"]) == [private]
