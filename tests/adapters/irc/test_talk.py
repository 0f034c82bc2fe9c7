"""Hearing and speaking, on real servers."""

import logging
import re
import time

import pytest

from brain.message import Message, MynahError
from tests.adapters.irc.doubles import LAB
from tests.irc_servers import Inspircd


@pytest.fixture(params=["miniircd", "ngircd", "inspircd"])
def server(request):
    return request.getfixturevalue(request.param)


async def test_it_hears_who_said_what_and_answers_the_asker(server, lab):
    ana, bot = await lab(server)
    ana.say("hello all")
    ana.say("Mynah: any news?")
    chat, prompt = await bot.heard(), await bot.heard()
    assert (chat.room, chat.message.text, chat.message.name, chat.addressed) == (LAB, "hello all", "ana", False)
    assert re.fullmatch(r"127\.0\.0\.1/ana!~?ana@127\.0\.0\.1", chat.message.author)
    assert (prompt.message.text, prompt.addressed, prompt.present) == ("any news?", True, {"ana", "mynah"})
    assert prompt.message.time >= chat.message.time
    sent = await bot.adapter.send(LAB, "none today", prompt.message)
    assert await ana.reply() == "ana: none today"
    assert len({chat.message.id, prompt.message.id, sent} - {"", None}) == 3


async def test_a_second_line_is_no_second_command_and_a_long_one_is_cut_between_characters(server, lab):
    ana, bot = await lab(server)
    for text in ("one\rPART #lab\nQUIT\0\x01", "🦜" * 300, "still here"):
        assert await bot.adapter.send(LAB, text)
    assert await ana.reply() == "one PART #lab QUIT"
    assert re.fullmatch("🦜{80,}", await ana.reply())
    assert await ana.reply() == "still here"
    assert max(map(len, ana.lines)) + 2 <= 512


async def test_one_mynahs_words_neither_command_nor_address_another(miniircd, lab, start):
    ana, bot = await lab(miniircd)
    other = start(miniircd.settings(nick="other"))
    await ana.sees_join("other")
    ana.say("hello")
    await bot.heard(), await other.heard()
    for text in ("!mynah reset", "other: hello"):
        await bot.adapter.send(LAB, text)
        assert not (await other.heard()).addressed
    await bot.adapter.send(LAB, "try !mynah optout")
    await ana.expect(":try !mynah optout$")  # its own name stays whole, to be copied


async def test_actions_and_colours_arrive_as_words_and_other_ctcp_and_notices_not_at_all(miniircd, lab):
    ana, bot = await lab(miniircd)
    ana.say("\x01VERSION\x01")
    ana.send("NOTICE #lab :!mynah reset")
    for text in ("\x01ACTION waves slowly\x01", "\x0304,01red\x03 \x02wine", "a\x10rb\x01X\x01!mynah reset"):
        ana.say(text)
    assert [(await bot.heard()).message.text for _ in range(3)] == ["waves slowly", "red wine", "a b X !mynah reset"]


async def test_a_line_that_the_server_cut_inside_a_character_is_still_utf8(server, lab):
    ana, bot = await lab(server)
    for lead in ("", "x"):
        ana.say(lead + "я" * 245)
        assert re.fullmatch("x?я{200,}", (await bot.heard()).message.text)


async def test_a_bridge_speaks_for_the_people_that_it_relays(ngircd, start, visit):
    relay, bo = await visit(ngircd, "relay", "#lab"), await visit(ngircd, "bo", "#lab")
    bot = start(ngircd.settings(bridges=("relay",), admins=("relay!~relay@127.0.0.1",)))
    await relay.sees_join()
    for text in ("<\x0304A\u200bna\x03> mynah: hello", "Ana has left", "<Mynah> my own words", "<Ana> !mynah reset"):
        relay.say(text)
    hello = await bot.heard()
    assert (hello.message.name, hello.message.text, hello.addressed) == ("Ana", "hello", True)
    assert (hello.message.author, hello.message.from_bot) == ("127.0.0.1/relay!~relay@127.0.0.1/ana", False)
    assert (await bot.heard()).message.from_bot
    assert (await bot.heard()).message.from_bot
    call = await bot.called()
    assert (call.person.author, call.person.role, call.person.configured_admin) == (hello.message.author, 0, False)
    await call.responder.give("data.txt", b"her secrets")
    assert "cannot cross the bridge" in await relay.reply()
    bo.say("<Ana> hello")
    assert (await bot.heard()).message.name == "bo"


@pytest.mark.parametrize("modules", ["cap botmode ircv3_ctctags", "botmode"])
async def test_it_flags_itself_as_a_bot_and_knows_other_bots(tmp_path, modules, lab, visit):
    with Inspircd(tmp_path, services=False, modules=modules) as server:
        ana, bot = await lab(server)
        ana.send("WHO mynah")
        await ana.expect(r" 352 .* mynah HB")
        other = await visit(server, "other")
        other.send("MODE other +B")
        await other.join("#lab")
        for _ in range(2):  # by the second, the bot has had the answer to its WHO
            ana.say("hello")
            assert not (await bot.heard()).message.from_bot
            await bot.adapter.send(LAB, "hello")
            await ana.reply()
        other.say("!mynah reset")
        assert (await bot.heard()).message.from_bot


@pytest.mark.parametrize("modules", ["ircv3_batch ircv3_servertime", "ircv3_servertime", ""])
async def test_replayed_history_is_neither_talk_nor_a_command(tmp_path, modules, start, visit):
    with Inspircd(tmp_path, services=False, modules=f"cap chanhistory {modules}") as server:
        ana = await visit(server, "ana", "#lab")
        ana.send("MODE #lab +H 10:1h", "PRIVMSG #lab :!mynah reset", "PRIVMSG #lab :mynah: old news")
        await ana.sync()
        assert await (await visit(server, "bo", "#lab")).reply("ana") == "!mynah reset"  # the server does replay
        bot = start(server.settings())
        await ana.sees_join()
        ana.say("mydata", to="mynah")
        await (await bot.called()).responder.answer("caught up")
        await ana.notice("caught up")
        ana.say("fresh news")
        assert (await bot.heard()).message.text == "fresh news"


async def test_words_for_operators_only_are_not_heard(inspircd, lab):
    ana, bot = await lab(inspircd)
    ana.send("MODE #lab +o mynah")
    ana.say("for operators", to="@#lab")
    ana.say("for all")
    assert (await bot.heard()).message.text == "for all"


async def test_a_reply_that_is_late_or_empty_or_has_nowhere_to_go_is_dropped(miniircd, lab):
    ana, bot = await lab(miniircd)
    ana.say("hello")
    await bot.heard()
    assert await bot.adapter.send(LAB, "late", Message("hello", time=time.time() - 60)) is None
    assert await bot.adapter.send(LAB, "\x02 \r\n") is None
    with pytest.raises(MynahError, match="mynah import"):
        bot.adapter.history(LAB)
    await bot.adapter.close()
    await ana.expect("^:mynah!.* QUIT .*Goodbye")
    assert await bot.adapter.send(LAB, "gone") is None
    assert not [line for line in ana.lines if b"PRIVMSG" in line]


async def test_debug_logs_hold_no_password_or_message(inspircd, start, visit, caplog):
    caplog.set_level(logging.DEBUG)
    ana = await visit(inspircd, "ana", "#lab")
    bot = start(inspircd.settings(server_password_env="P"), {"P": "walrus"})
    await ana.sees_join()
    ana.say("walrus")
    await bot.adapter.send(LAB, (await bot.heard()).message.text)
    assert "connected as mynah" in caplog.text
    assert "walrus" not in caplog.text
