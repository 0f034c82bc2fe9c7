"""People talk to the whole bot, with its real brain, on real servers."""

import asyncio
import re
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from adapters.irc.adapter import IrcAdapter
from bot.app import Bot
from bot.config.load import Config
from bot.wiring import serve
from brain.brain import Brain
from brain.message import Kind, Message
from tests.shell import mynah  # noqa: F401

LESSON = ["the zorp sleeps in my garden", "a zorp eats only apples", "my zorp sleeps all day", "I like the zorp"]


@asynccontextmanager
async def running(data, server, watcher, **changes):
    settings = server.settings(brain="lab", **changes)
    bot = await Bot.open(data, Config(irc=(settings,)))
    serving = asyncio.create_task(serve(bot, IrcAdapter(settings, {})))
    try:
        await watcher.sees_join(settings.nick)
        yield
        await command(watcher, "status", "", settings.nick)  # so it has read all that the watcher said
    finally:
        serving.cancel()
        await asyncio.wait([serving])
        await bot.close()


async def command(client, text, answer, nick="mynah"):
    await client.sync()
    client.say(f"!mynah {text}")
    return (await client.expect(rf"^:{nick}!\S+ (?:NOTICE|PRIVMSG) \S+ :(.*{answer}.*)"))[1]


async def confirm(client, text, answer):
    words = re.search(r"confirm \d+", await command(client, text, r"confirm \d"))[0]
    return await command(client, words, answer)


async def ask(client, text):
    client.say(f"mynah: {text}")
    return (await client.expect(rf"^:mynah!\S+ PRIVMSG #lab :(?:{client.nick}: )?(.*)"))[1]


async def learned(data):
    async with await Brain.open(data, "lab", write=False) as brain:
        return [each async for page in brain.messages() for each in page if each.kind is Kind.MEMBER]


async def texts(data):
    return [message.text for message in await learned(data)]


async def test_it_uses_a_word_just_taught_and_still_knows_it_after_a_restart(tmp_path, miniircd, visit):
    ana = await visit(miniircd, "ana", "#lab")
    async with running(tmp_path, miniircd, ana):
        for line in LESSON:
            ana.say(line)
        assert await ask(ana, "hello there")
        assert "zorp" in (await ask(ana, "what about zorp?")).lower()
    async with running(tmp_path, miniircd, ana):
        assert "zorp" in (await ask(ana, "tell me of zorp")).lower()
    assert await texts(tmp_path) == [*LESSON, "hello there", "what about zorp?", "tell me of zorp"]


async def test_an_admin_saves_and_resets_and_whoever_takes_their_nick_cannot(tmp_path, inspircd, visit):
    ana, boss = await visit(inspircd, "ana", "#lab"), await visit(inspircd, "boss", "#lab")
    await boss.register()
    async with running(tmp_path, inspircd, ana, admins=("boss",)):
        ana.say("before the reset")
        await command(ana, "save", "admins")  # she is the channel's operator, which is not enough
        await command(boss, "save first", "Saved lab as first")
        await confirm(boss, "reset", "restore")
        ana.say("after the reset")
        words = re.search(r"confirm \d+", await command(boss, "reset", r"confirm \d"))[0]
        await boss.quit()
        stranger = await visit(inspircd, "boss", "#lab")
        await command(stranger, words, "nothing to confirm")
        await command(stranger, "reset", "admins")
    assert await texts(tmp_path) == ["after the reset"]


async def test_a_member_sees_and_erases_their_data_by_private_message(tmp_path, ngircd, visit):
    ana, bo = await visit(ngircd, "ana", "#lab"), await visit(ngircd, "bo", "#lab")
    async with running(tmp_path, ngircd, ana):
        bo.say("my quokka is called Fred")
        await command(bo, "status", "")
        bo.say("mydata", to="mynah")
        await bo.notice("my quokka is called Fred")
        bo.say("forgetme", to="mynah")
        bo.say(re.search(r"confirm \d+", await bo.notice(r"confirm \d"))[0], to="mynah")
        await bo.notice("Erased 1 ")
        bo.say("this comes after opting out")
        await bo.sync()
        ana.say("mine stays")
    assert await texts(tmp_path) == ["mine stays"]


async def test_an_opt_out_follows_a_change_of_nick_until_optin(tmp_path, miniircd, visit):
    ana = await visit(miniircd, "ana", "#lab")
    async with running(tmp_path, miniircd, ana):
        await command(ana, "optout", "opted out")
        await ana.rename("ana_away")
        ana.say("still not for learning")
        await command(ana, "optin", "opted in")
        ana.say("welcome again")
    assert await texts(tmp_path) == ["welcome again"]


async def test_a_page_of_mydata_is_never_cut_short(tmp_path, miniircd, visit):
    ana = await visit(miniircd, "ana", "#lab")
    async with running(tmp_path, miniircd, ana):
        for number in range(40):  # each just too long to share a notice with the next
            ana.say(f"line{number} {'word ' * 30}end")
        await command(ana, "mydata", "next: !mynah mydata 2")
        await command(ana, "mydata 2", "Page 2")
        await command(ana, "status", "Learning")  # so that the page's later notices have come
    pages = b"\n".join(ana.lines).decode()
    assert all(f"line{number} " in pages for number in range(10, 40))
    assert "too long" not in pages


async def test_no_nick_colon_action_or_colour_is_learned_and_a_bridge_is_not_the_author(tmp_path, miniircd, visit):
    bo, relay = await visit(miniircd, "bo", "#lab"), await visit(miniircd, "relay", "#lab")
    await visit(miniircd, "Ana", "#lab")
    async with running(tmp_path, miniircd, bo, bridges=("relay",)):
        relay.say("<cy> hello")
        await relay.sync()
        for line in ("Ana: try rebooting", "\x01ACTION waves slowly\x01", "\x0304red\x03 \x02wine\x0f"):
            bo.say(line)
        bo.send(b"PRIVMSG #lab :caf\xe9")
    assert [(each.name, each.text) for each in await learned(tmp_path)] == [
        ("cy", "hello"),
        *(("bo", text) for text in ("try rebooting", "waves slowly", "red wine", "café")),
    ]


async def test_a_reply_highlights_no_bystander(tmp_path, miniircd, visit):
    ana = await visit(miniircd, "ana", "#lab")
    async with running(tmp_path, miniircd, ana):
        for line in ("ask Bo about lunch", "Bo likes lunch", "lunch with Bo today", "lunch is at noon", "I like lunch"):
            ana.say(line)
        await visit(miniircd, "Bo", "#lab")
        said = " ".join([await ask(ana, f"lunch at {number}?") for number in range(6)])
        assert "lunch" in said
        assert not re.search(r"\bbo\b", said, re.IGNORECASE)


async def test_text_from_discord_comes_out_as_one_harmless_line(tmp_path, ngircd, visit):
    async with await Brain.open(tmp_path, "lab") as brain:
        await brain.learn_all([Message("zorp says\nPART #lab", "1", discord=True), Message("blick " + "🦜" * 300, "2")])
    ana = await visit(ngircd, "ana", "#lab")
    async with running(tmp_path, ngircd, ana):
        answers = [await ask(ana, word) for word in ("zorp", "blick", "PART")]
        assert all(answer.isprintable() for answer in answers)
        assert "PART #lab" in " ".join(answers)
        said = [line for line in ana.lines if line.startswith(b":mynah!")]
    assert [line.split()[1] for line in said] == [b"JOIN", b"PRIVMSG", b"PRIVMSG", b"PRIVMSG"]
    assert all(len(line) <= 510 and line.decode() for line in said)


async def test_an_exchange_between_two_unflagged_bots_ends_by_itself(tmp_path, miniircd, visit):
    ana, other = await visit(miniircd, "ana", "#lab"), await visit(miniircd, "other", "#lab")
    async with running(tmp_path, miniircd, ana):
        # The other bot answers whatever addresses it, as Mynah does.
        for _ in range(30):
            other.say("mynah: !echo and what then?")
            reply = await other.reply()
            assert reply.removeprefix("other: ")[0] not in "!./"
            if not reply.startswith("other: "):
                break
        else:
            pytest.fail("The two bots are still talking")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to send")
async def test_mynah_run_says_goodbye_on_sigterm_and_keeps_the_last_line(mynah, ngircd, visit):  # noqa: F811
    table = f'[[irc]]\nhost = "127.0.0.1"\nport = {ngircd.port}\ntls = false\nchannels = ["#lab"]\nbrain = "lab"\n'
    Path("config.toml").write_text(table)
    ana = await visit(ngircd, "ana", "#lab")
    process = mynah.start("run")
    await ana.sees_join()
    for line in LESSON:
        ana.say(line)
    assert "zorp" in (await ask(ana, "what about zorp?")).lower()
    ana.say("famous last words")
    await ana.sync()
    process.send_signal(signal.SIGTERM)
    await ana.expect("^:mynah!.* QUIT .*Goodbye")
    result = await asyncio.to_thread(mynah.finish, process)
    assert result.status == 0, result.err
    assert "zorp" not in result.err
    assert await texts(mynah.data) == [*LESSON, "what about zorp?", "famous last words"]
