"""What the bot is told, as the people in a room see it."""

from unittest.mock import AsyncMock

import pytest
from msgspec.structs import replace

from adapters.contract import Edited, Heard, Person
from brain.brain import Brain
from brain.message import Mark
from brain.request import STYLES
from tests.bot.stage import ADMIN, ANA, BO, GENERAL, IRC_ANA, IRC_BO, LAB, MOD, RANDOM, STAFF

GAME_NIGHT = "Game night is on Thursday at the library."


async def test_a_told_fact_comes_back_whole_to_anyone_as_often_as_asked_and_after_a_restart(stage):
    assert "Thursday" not in await stage.ask(GAME_NIGHT, ANA)
    await stage.restart()
    for question in ("when is game night?", "where is game night", "tell me about game night", "game night?"):
        assert await stage.ask(question, BO) == GAME_NIGHT
    assert f"ana: {GAME_NIGHT}" in (await stage.command("why", MOD)).text


async def test_an_overheard_statement_does_not_come_back_whole(stage):
    await stage.say(GAME_NIGHT)
    assert GAME_NIGHT.lower()[:-1] not in (await stage.ask("when is game night?")).lower()


async def test_a_fact_about_its_teller_reaches_nobody_else_by_any_style_or_command(stage):
    for line in ("the cat is asleep", "what is the cat called?", "that is called luck"):
        await stage.say(line, ANA)
    await stage.ask("My cat is called Pickles.", ANA)
    assert await stage.ask("what is my cat called?", ANA) == "Your cat is called Pickles."
    await stage.command("good", BO)
    await stage.say("what a name", BO, answers=str(int(next(stage.ids)) - 2))
    await stage.command("imitable on", ANA)
    heard = []
    for style in STYLES:
        await stage.command(f"style {style}")
        stage.now += 100
        heard += [await stage.ask(each, BO) for each in ("what is my cat called?", "what is ana's cat called?", "cat")]
        heard += [await stage.tells(line, BO) for line in ("say cat", "imitate ana cat", "assoc cat", "assoc called")]
    assert sum("cat" in (each or "") for each in heard) > 10
    assert [each for each in heard if "pickles" in (each or "").lower()] == []


async def test_an_edit_keeps_a_fact_told_and_a_personal_one_personal(stage):
    for old, new in (
        ("My cat is called Pickles.", "My cat is called Olive."),
        ("The boat is red.", "My boat is blue."),
    ):
        await stage.ask(old, ANA)
        await stage.happen(Edited(GENERAL, replace(stage.past[GENERAL.channel][-1], text=new)))
    assert await stage.ask("what is my cat called?", ANA) == "Your cat is called Olive."
    assert await stage.ask("what colour is my boat?", ANA) == "Your boat is blue."
    assert "Olive" not in await stage.ask("tell me about the cat", BO)
    assert "blue" not in await stage.ask("tell me about the boat", BO)


@pytest.mark.parametrize(("line", "who"), [("forgetme", ANA), ("forget library", MOD), ("block library", MOD)])
async def test_erasing_and_blocking_cover_a_told_fact(stage, line, who):
    await stage.ask(GAME_NIGHT, ANA)
    assert await stage.ask("when is game night?") == GAME_NIGHT
    if (told := await stage.command(line, who)).action:
        await told.agree()
    assert "Thursday" not in await stage.ask("when is game night?")


async def test_an_ignored_members_facts_are_withheld_and_replace_nothing_until_they_are_heard_again(stage):
    await stage.ask(GAME_NIGHT, BO)
    await stage.ask("Game night is on Monday.", ANA)
    await stage.command("ignore ana")
    assert await stage.ask("when is game night?", BO) == GAME_NIGHT
    await stage.command("unignore ana")
    assert await stage.ask("when is game night?", BO) == "Game night is on Monday."


async def test_it_does_not_promise_to_remember_what_it_may_not_learn(stage):
    await stage.command("optout", ANA)
    assert "remember" not in await stage.ask("My cat is called Pickles.", ANA)
    assert "Pickles" not in await stage.ask("what is my cat called?", ANA)


async def test_a_restricted_channel_hears_public_facts_and_keeps_its_own(stage):
    await stage.listen(STAFF, RANDOM)
    await stage.ask(GAME_NIGHT, ANA)
    await stage.ask("The book club is on Monday.", ANA, STAFF)
    assert [await stage.ask("when is game night?", BO, STAFF) for _ in range(2)] == [GAME_NIGHT] * 2
    assert "Monday" in await stage.ask("when is the book club?", BO, STAFF)
    assert "Monday" not in await stage.ask("when is the book club?", BO, RANDOM)


async def test_a_confidence_that_was_overheard_is_not_passed_on(stage):
    await stage.say("Petra is selling the bakery", BO)
    await stage.say("don't tell anyone but Olaf is quitting", ANA)
    await stage.command("style markov")
    said = [await stage.tells(f"say {topic}", BO) for topic in ("Olaf", "Petra") for _ in range(3)]
    assert any("bakery" in text for text in said) and not any("quitting" in text for text in said)


async def answers(stage, text, who=ANA, **fields):
    before = len(stage.sent)
    await stage.happen(
        Heard(GENERAL, stage.post(text, who, **fields), present=frozenset({"ana", "bo", "cy", "lena_92"}))
    )
    return stage.sent[-1][1] if len(stage.sent) > before else None


async def test_a_conversation_goes_on_without_the_bots_name(stage):
    await stage.ask("hello", ANA)
    for line in ("how are you?", "fine, thanks", "My dog is called Bruno.", "He eats carrots.", "do you like dogs?"):
        assert await answers(stage, line), line
    assert await answers(stage, "what does my dog eat?") == "He eats carrots."


async def test_a_follow_up_is_only_a_guess_so_it_is_repeated_to_nobody_else(stage):
    await stage.ask("hello", ANA)
    assert await answers(stage, GAME_NIGHT)
    assert await stage.ask("when is game night?", ANA) == GAME_NIGHT
    assert "Thursday" not in await stage.ask("when is game night?", BO)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("bo: how are you?", {}),
        ("how are you, bo?", {}),
        ("bo are you coming?", {}),
        ("hey bo what time is it", {}),
        ("zed are you coming?", {}),
        ("did you see that, zed?", {}),
        ("hi zed", {}),
        ("cy look at this", {}),
        ("lena look at this", {}),
        ("how is @bo today?", {}),
        ("anyone up for a game?", {}),
        ("!roll", {}),
        ("how are you?", {"who": BO}),
        ("how are you?", {"after": 200}),
        ("how are you?", {"answers": "1"}),
        ("waves", {"to": Mark.REACTION}),
    ],
)
async def test_a_line_for_somebody_else_or_a_late_one_is_no_follow_up(stage, text, options):
    assert await stage.ask("hello", ANA)
    assert await answers(stage, text, **options) is None


async def test_in_company_a_brief_question_is_a_follow_up_and_a_remark_is_not(stage):
    await stage.say("did you see the match", BO)
    assert await stage.ask("hello", ANA)
    assert await answers(stage, "how are you?")
    await stage.say("it was good", BO)
    assert await stage.ask("hello", ANA)
    assert await answers(stage, "the build is broken again") is None
    assert await stage.ask("hello", ANA, after=200)
    assert await answers(stage, "the build is broken again")


async def test_someone_who_has_moved_on_is_left_alone(stage):
    assert await stage.ask("hello", ANA)
    assert await answers(stage, "bo: lunch?") is None
    assert await answers(stage, "how are you?") is None


@pytest.mark.parametrize(("delay", "most"), [(0.1, 3), (4, 25)])
async def test_follow_ups_do_not_loop_with_a_bot_that_answers_everything(stage, delay, most):
    await stage.ask("hello", ANA)
    turns = 0
    while turns < 100 and await answers(stage, f"what about number {turns}?", after=delay):
        turns += 1
    assert 0 < turns <= most


HIDEAWAY, WHERE, PLEA = "The hideaway is in Whitby.", "where is the hideaway?", "don't repeat that"


@pytest.mark.parametrize(
    ("command", "who", "plea"),
    [
        ("status", ADMIN, f"the door code is 4821, {PLEA}"),
        ("status", ADMIN, "la " * 3000 + PLEA),
        ("status", ADMIN, "*don’t*  repeat that"),
        ("optout", ANA, PLEA),
        ("learn off", ADMIN, PLEA),
        ("ignore ana", ADMIN, PLEA),
        ("block kites", ADMIN, f"kites! {PLEA}"),
    ],
    ids=["secret", "too long", "emphasis", "optout", "learn off", "ignored", "blocked"],
)
async def test_a_request_for_secrecy_holds_whatever_becomes_of_its_message(stage, command, who, plea):
    await stage.ask(HIDEAWAY, ANA)
    assert await stage.ask(WHERE, BO) == HIDEAWAY
    await stage.command(command, who)
    await stage.say(plea, ANA)
    await stage.command("unignore ana")
    assert "Whitby" not in await stage.ask(WHERE, BO)
    await stage.restart()
    assert "Whitby" not in await stage.ask(WHERE, BO)


async def test_a_request_that_is_not_stored_covers_the_next_three_statements(stage):
    await stage.ask("off the record, his email is tom@example.org", ANA)
    for line in ("hello", "nice day", "lol", HIDEAWAY, "The mascot is a heron.", "The boat is red.", GAME_NIGHT):
        await stage.ask(line, ANA)
    assert "Whitby" not in await stage.ask(WHERE, BO)
    assert await stage.ask("when is game night?", BO) == GAME_NIGHT


async def test_a_request_may_be_edited_into_a_later_message(stage):
    await stage.ask(HIDEAWAY, ANA)
    later = await stage.say("ok", ANA)
    await stage.happen(Edited(GENERAL, replace(later, text=PLEA)))
    assert "Whitby" not in await stage.ask(WHERE, BO)


@pytest.mark.parametrize("lines", [(HIDEAWAY, PLEA), (PLEA, HIDEAWAY)])
async def test_a_request_follows_a_change_of_nick(stage, lines):
    renamed = Person("irc.test/ana_!a@home", "ana_")
    await stage.ask(lines[0], IRC_ANA, LAB)
    await stage.happen(Heard(LAB, stage.post("back again", renamed, LAB), was=IRC_ANA))
    await stage.ask(lines[1], renamed, LAB)
    assert "Whitby" not in await stage.ask(WHERE, IRC_BO, LAB)


async def test_a_request_holds_after_coming_back_under_another_nick(stage):
    first, second = (Person(f"irc.test/{nick}!di@home", nick) for nick in ("di", "di_"))
    await stage.ask(HIDEAWAY, first, LAB)
    assert "Whitby" in await stage.ask(WHERE, IRC_BO, LAB)
    await stage.ask(PLEA, second, LAB)
    assert "Whitby" not in await stage.ask(WHERE, IRC_BO, LAB)


@pytest.mark.parametrize(
    ("label", "who", "value"),
    [
        ("anyone know the wifi password?", MOD, "sunflower"),
        ("The kiosk has a new password.", ANA, "porcupine"),
        ("what's the door code?", MOD, "417"),
        ("the wifi password is swordfish", ANA, "lavender"),
        ("the door code is 4821", MOD, "417"),
        ("whats the pass", MOD, "marigold"),
    ],
)
async def test_a_told_line_near_a_label_is_not_repeated(stage, label, who, value):
    await stage.ask(GAME_NIGHT, BO)
    await stage.say(label, who)
    await stage.ask(f"The upstairs one is {value}.", ANA)
    assert value not in await stage.ask("what is the upstairs one?", BO)
    assert await stage.ask("when is game night?", BO) == GAME_NIGHT


async def test_two_nicks_that_take_turns_do_not_repeat_a_request(stage, monkeypatch):
    first, second = (Person(f"irc.test/{nick}!di@home", nick) for nick in ("di", "di_"))
    await stage.ask(PLEA, first, LAB)
    await stage.ask("hello", second, LAB)
    monkeypatch.setattr(Brain, "keep_secret", keep_secret := AsyncMock())
    for who in (first, second, first):
        await stage.happen(Heard(LAB, stage.post("nice weather", who, LAB)))
    keep_secret.assert_not_called()
