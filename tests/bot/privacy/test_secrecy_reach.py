"""A request for secrecy covers its author's last run of told lines, however late it comes and from wherever."""

import pytest

from adapters.contract import Direct, Heard, Person, Room
from adapters.discord.platform import DISCORD
from bot.times import DAY
from brain.brain import Brain
from brain.message import MynahError
from tests.adapters.platforms import Irc
from tests.bot.stage import ANA, BO, ELSEWHERE, GENERAL, IRC_BO, LAB, RANDOM, STAFF
from tests.discord_world import discord_world

NEWS, QUESTION, PLEA = "The hideaway is in Whitby.", "where is the hideaway?", "don't repeat that"
OLD, OLD_QUESTION = "Game night is on Thursday.", "when is game night?"
MORE = ("The mascot is a heron.", "The club has a boat.", "The boat is red.", "The quiz is on Monday.")
HINT, PROMISE = "pls dont let that get around the village", "I won't pass on"


async def in_private(stage, text, who=ANA, room=None):
    answers = []
    stage.now += 3
    await stage.happen(Direct(room or Room(DISCORD, "", "99", private=True), who.author, text, answers.append))
    return " ".join(answers)


@pytest.mark.parametrize("wait", [3, 9 * DAY])
@pytest.mark.parametrize(
    "plea",
    [
        *(PLEA, HINT, "don't tell anyone, ok?", "don't tell anyone about the cottage", "could you forget that?"),
        *("I'd rather you didn't disclose that", "I'm serious, don't repeat that"),
    ],
)
async def test_a_request_covers_the_whole_last_run_and_no_earlier_one_however_often_it_is_made(stage, plea, wait):
    await stage.ask(OLD, ANA)
    await stage.ask(NEWS, ANA, after=2 * DAY)
    for line in MORE:
        await stage.ask(line, ANA, after=600)
    await stage.restart()
    await stage.ask("what is my cat called?", ANA, after=wait)
    for _ in range(2):
        assert PROMISE in await stage.ask(plea, ANA)
        assert "Whitby" not in await stage.ask(QUESTION, BO)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


@pytest.mark.parametrize(
    "lines",
    [
        ["don't tell anyone but Olaf is quitting"],
        ["don't tell anyone, but I'm pregnant", PLEA],
        ["can you keep a secret?"],
        ["My cat is ill.", PLEA],
        ["the door code is 4821", PLEA],
    ],
)
async def test_a_request_about_something_new_leaves_an_old_fact(stage, lines):
    await stage.ask(OLD, ANA)
    stage.now += 2 * DAY
    for line in lines:
        await stage.ask(line, ANA)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


async def test_a_request_that_replies_to_a_line_leaves_a_later_run(stage):
    await stage.ask(NEWS, ANA)
    news = stage.past[GENERAL.channel][-1]
    await stage.ask(OLD, ANA, after=2 * DAY)
    await stage.ask(PLEA, ANA, after=2 * DAY, answers=news.id)
    assert "Whitby" not in await stage.ask(QUESTION, BO)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


@pytest.mark.parametrize(("first", "last"), [(GENERAL, STAFF), (STAFF, GENERAL)])
async def test_there_is_one_last_run_among_a_servers_brains(stage, first, last):
    await stage.listen(STAFF)
    await stage.ask(OLD, ANA, first)
    await stage.ask(NEWS, ANA, last, after=2 * DAY)
    await stage.ask(PLEA, ANA, after=2 * DAY)
    assert "Whitby" not in await stage.ask(QUESTION, BO, last)
    assert await stage.ask(OLD_QUESTION, BO, first) == OLD


async def test_there_is_one_last_run_among_a_persons_nicks(stage):
    first, second, third = (Person(f"irc.test/{nick}!di@home", nick) for nick in ("di", "di_", "di__"))
    await stage.ask(OLD, first, LAB)
    await stage.ask(NEWS, second, LAB, after=2 * DAY)
    await stage.ask(PLEA, third, LAB, after=2 * DAY)
    await stage.ask("hello", first, LAB)
    assert "Whitby" not in await stage.ask(QUESTION, IRC_BO, LAB)
    assert await stage.ask(OLD_QUESTION, IRC_BO, LAB) == OLD


async def test_a_hint_in_another_channel_gets_no_promise(stage):
    await stage.listen(RANDOM)
    await stage.ask(NEWS, ANA)
    assert PROMISE not in await stage.ask(HINT, ANA, RANDOM)


@pytest.mark.parametrize("plea", [PLEA, HINT])
@pytest.mark.parametrize("room", [GENERAL, STAFF])
async def test_a_request_in_private_counts_where_its_author_last_told_something(stage, room, plea):
    await stage.listen(STAFF, ELSEWHERE)
    await stage.ask(OLD, ANA, ELSEWHERE)
    await stage.ask(NEWS, ANA, room)
    await stage.restart()
    stage.now += 2 * DAY
    assert "covers no message" in await in_private(stage, plea, BO)
    assert f'{PROMISE} 1 message of yours, up to "{NEWS}"' in await in_private(stage, plea)
    assert "Whitby" not in await stage.ask(QUESTION, BO, room)
    assert await stage.ask(OLD_QUESTION, BO, ELSEWHERE) == OLD


async def test_a_query_shows_nothing_of_another_nick_at_the_same_host(stage):
    ana, eve = (Person(f"irc.test/{nick}!web@gateway", nick) for nick in ("ana", "eve"))
    await stage.ask(NEWS, ana, LAB)
    query = Room(LAB.platform, LAB.server, "eve", private=True)
    assert "covers no message" in await in_private(stage, PLEA, eve, query)


async def test_a_request_in_private_that_fails_or_is_one_too_many_gets_no_promise(stage, monkeypatch):
    async def refuse(*_):
        raise MynahError("Another process has this brain.")

    await stage.ask(NEWS, ANA)
    monkeypatch.setattr(Brain, "keep_secret", refuse)
    answers = [await in_private(stage, PLEA) for _ in range(7)]
    assert all("NOT" in each for each in answers) and "in a minute" in answers[-1]


async def test_a_direct_message_on_discord_is_a_request_and_is_not_stored(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ask(NEWS, who=world.ana)
        await world.ana.send_dm("hello")
        sent = await world.ana.send_dm(f"oh, {PLEA}")
        assert any([PROMISE in each.content async for each in sent.channel.history()])
        assert await world.everything() == [NEWS]
        assert "Whitby" not in await world.ask(QUESTION)


@pytest.mark.parametrize(
    "plea", [PLEA, "forget I said that", "say nothing of that to anyone", f"\x01ACTION begs: {PLEA}\x01"]
)
async def test_a_query_on_irc_is_a_request_unless_it_is_a_command(tmp_path, plea):
    async with Irc.open(tmp_path) as here:
        await here.address(NEWS)
        await here.sees()
        await here.tap.next(Heard)
        here._client.say(plea, "mynah")
        assert f'{PROMISE} 1 message of yours, up to "{NEWS}"' in await here.sees()
        here._client.say("unsay", "mynah")
        assert PROMISE not in await here.sees()


@pytest.mark.parametrize("where", [STAFF, RANDOM, None])
async def test_a_request_covers_what_is_told_next_to_a_brain_that_was_not_there_yet(stage, where):
    await stage.listen(STAFF)
    plea = "don't tell anyone what I tell you next"
    await (stage.ask(plea, ANA, where) if where else in_private(stage, plea))
    for line in (NEWS, *MORE):
        await stage.ask(line, ANA)
    assert "Whitby" not in await stage.ask(QUESTION, BO)
    assert await stage.ask("when is the quiz?", BO) == MORE[-1]


async def test_a_request_counts_as_the_topic_of_say(stage):
    await stage.ask(OLD, ANA)
    await stage.ask(NEWS, ANA, after=2 * DAY)
    assert await stage.ask(QUESTION, BO) == NEWS
    await stage.command("say don't tell anyone", ANA)
    assert "Whitby" not in await stage.ask(QUESTION, BO)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


@pytest.mark.parametrize("plea", ["this is off the record", "please don't repeat what I tell you next", HINT])
@pytest.mark.parametrize("where", ["in private", "elsewhere"])
async def test_a_request_for_the_next_lines_outlasts_a_restart_and_is_then_dropped(stage, where, plea):
    await stage.listen(RANDOM)
    await (in_private(stage, plea) if where == "in private" else stage.ask(plea, ANA, RANDOM))
    await stage.restart()
    await stage.ask(NEWS, ANA)
    assert ("Whitby" in await stage.ask(QUESTION, BO)) == (plea == HINT and where == "elsewhere")
    stage.now += 2 * DAY
    await stage.bot._edits.secrecy.honour()
    assert not list(stage.bot._state.control.requests)


async def test_a_request_after_ircs_prefix_counts(tmp_path):
    async with Irc.open(tmp_path) as here:
        await here.address(NEWS)
        await here.sees()
        await here.tap.next(Heard)
        here._client.say(f"!mynah {PLEA}")
        assert f'{PROMISE} 1 message of yours, up to "{NEWS}"' in await here.sees()
