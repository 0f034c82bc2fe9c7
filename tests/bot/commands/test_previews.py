"""An IRC operator may have come since a line was said, so a preview hides what no reply would give."""

import pytest

from adapters.contract import Person, Role
from bot.commands import forgetting
from brain.brain import Brain
from brain.message import Kind, Message
from brain.request import Selection
from tests.bot.stage import IRC_ANA, IRC_BO, LAB, MOD

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")
IRC_OP = Person("irc.test/cy!c@away", "cy", Role.MODERATOR)


async def learn(stage, *messages):
    async with stage.bot._state.pool.use(stage.bot._state.router.route(LAB).brain) as brain:
        await brain.learn_all(messages)


async def held(stage, phrase):
    """Snapshots and the bot's own lines included."""
    async with stage.bot._state.pool.read(stage.bot._state.router.route(LAB).brain) as brain:
        return await brain.count(Selection(text=phrase))


async def seen(stage, search):
    return (await stage.confirmed(f"forget {search}", IRC_OP, LAB)).text


async def test_a_personal_line_is_counted_by_its_author_but_not_shown(stage):
    await stage.ask("I was diagnosed with lupus", IRC_ANA, LAB)
    asked = await stage.command("forget author:ana", IRC_OP, LAB)
    assert "Ana: (for its author alone)" in asked.text
    assert "lupus" not in asked.text
    assert "1 message" in asked.text


async def test_a_private_code_is_not_shown(stage):
    await stage.say("Rita wants 4821 typed", IRC_ANA, LAB)
    assert "Ana: Rita wants ••• typed" in await stage.tells("forget Rita", IRC_OP, LAB)


@pytest.mark.parametrize("filters", ["", "author:ana since:1h "])
@pytest.mark.parametrize(
    ("lines", "right", "wrong"),
    [
        (["who has the laptop password", "it was all up to you"], "all up to you", "all up to me"),
        (["the password is for its owner alone"], "alone", "together"),  # as in what stands for a withheld line
        (["Rita wants 4821 typed"], "4821", "4822"),
        (["Rita wants 482 913 typed"], "wants 482", "wants 483"),
        (["Rita wants four eight two one typed"], "wants four", "wants five"),
    ],
)
async def test_a_right_guess_is_answered_as_a_wrong_one_but_erases(stage, filters, lines, right, wrong):
    for line in lines:
        await stage.say(line, IRC_ANA, LAB)
    missed = await seen(stage, filters + wrong)
    assert await held(stage, right) == 1
    assert await seen(stage, filters + right) == missed
    assert await held(stage, right) == 0


async def test_a_personal_line_adds_nothing_to_the_count_of_others(stage):
    await stage.say("I was out walking", IRC_BO, LAB)
    alone = await seen(stage, "I was")
    await stage.ask("I was diagnosed with lupus", IRC_ANA, LAB)
    await stage.say("I was out walking", IRC_BO, LAB)
    assert await seen(stage, "I was") == alone
    assert "1 message, and any hidden" in alone
    assert await held(stage, "I was") == 0


@pytest.mark.parametrize("kind", [Kind.BOT, Kind.LIKED])
async def test_a_line_of_the_bot_confirms_no_guess(stage, kind):
    await learn(stage, Message("it was all up to you", channel="#lab", kind=kind))
    assert await held(stage, "up to you") == 1
    assert await seen(stage, "up to me") == await seen(stage, "up to you")
    assert await held(stage, "up to you") == 0


async def test_a_line_in_a_snapshot_confirms_no_guess(stage):
    await stage.say("who has the laptop password", IRC_ANA, LAB)
    await stage.say("it was all up to you", IRC_ANA, LAB)
    await stage.confirmed("reset", Person("irc.test/di", "di", Role.ADMIN), LAB)
    assert await held(stage, "up to you") == 1
    assert await seen(stage, "up to me") == await seen(stage, "up to you")
    assert await held(stage, "up to you") == 0


async def test_the_count_of_undated_lines_confirms_no_guess(stage):
    await learn(stage, Message("Rita wants 4821 typed", channel="#lab", author="ana"))
    missed = await seen(stage, "since:1h 4822")
    assert "1 message with no date" in missed
    assert await seen(stage, "since:1h 4821") == missed


@pytest.mark.parametrize("search", ["cheap watches", "buy cheap watches at https://example.org/now"])
async def test_spam_is_shown_and_counted(stage, search):
    for word in ("today", "now", "friends", "please"):
        await stage.say(f"buy cheap watches at https://example.org/now {word}", IRC_BO, LAB)
    told = await stage.confirmed(f"forget {search}", IRC_OP, LAB)
    assert told.whispers[0].count("bo: buy cheap watches") == 3
    assert told.question == "Erase 4 messages, and any hidden ones that match, for good?"
    assert told.answers == ["Erased 4 messages, and any hidden ones that match."]


@pytest.mark.parametrize(("spam", "count"), [(99, "99 messages"), (100, "100 or more"), (600, "100 or more")])
async def test_a_hidden_line_takes_no_place_in_a_long_count(stage, spam, count):
    texts = ["who has the password for it", *(f"hello {n}" for n in range(6))]
    texts += (f"buy it now, {n // 50} for {n % 50}" for n in range(spam))
    await learn(stage, *(Message(text, str(n), "#lab", "bo", n) for n, text in enumerate(texts)))
    assert f"Erased {count}" in await seen(stage, "it")
    assert await held(stage, "it") == 0


async def test_only_the_oldest_of_many_hidden_matches_are_screened(stage, monkeypatch):
    screened, veiled = [], Brain.veiled

    def noted(brain, messages, sought):
        screened.extend(each.time for each in messages)
        return veiled(brain, messages, sought)

    monkeypatch.setattr(Brain, "veiled", noted)
    monkeypatch.setattr(forgetting, "_MOST_SCREENED", 25)
    await learn(stage, *(Message(f"who has the password for toast {n}", str(n), "#lab", "bo", n) for n in range(60)))
    assert await seen(stage, "jam") == await seen(stage, "toast")
    assert screened == list(range(25))
    assert await held(stage, "toast") == 0


async def test_a_moderator_who_reads_the_history_gets_the_exact_count(stage):
    await stage.say("Rita wants 4821 typed")
    assert "No message that I hold matches" in await stage.tells("forget 4822", MOD)
    told = await stage.confirmed("forget 4821", MOD)
    assert told.whispers == ["Among those that match:\nana: Rita wants 4821 typed"]
    assert (told.question, told.answers) == ("Erase 1 message for good?", ["Erased 1 message."])


async def test_a_line_near_a_label_is_not_shown_though_its_words_are_common(stage):
    await stage.say("who has the laptop password", IRC_ANA, LAB)
    await stage.say("it was all up to you", IRC_ANA, LAB)
    asked = await stage.command("forget author:ana", IRC_OP, LAB)
    assert "2 messages" in asked.text and "up to you" not in asked.text


async def test_a_code_in_words_is_not_shown(stage):
    await stage.say("Rita wants four eight two one typed", IRC_ANA, LAB)
    assert "Ana: Rita wants ••• typed" in (await stage.command("forget Rita", IRC_OP, LAB)).text


async def test_a_blocked_code_is_listed_to_an_admin_alone(stage):
    await stage.say("Rita wants otter42 typed", IRC_ANA, LAB)
    admin = Person("irc.test/di", "di", Role.ADMIN)
    await stage.command("block otter42, free gem*, never9heard", admin, LAB)
    listed = (await stage.command("block", IRC_OP, LAB)).whispers
    assert listed == ["Blocked here: free gem*, •••, •••\nWhat may be a password is shown only to an admin."]
    assert (await stage.command("block", admin, LAB)).whispers == ["Blocked here: free gem*, never9heard, otter42"]
    await stage.command("unblock otter42, never9heard", IRC_OP, LAB)
    assert (await stage.command("block", IRC_OP, LAB)).whispers == ["Blocked here: free gem*"]
