"""Getting in and staying in, whatever the server and the people on it do."""

import asyncio
import random

import pytest

from adapters.irc import adapter
from adapters.irc.link import BACKLOG
from brain.message import MynahError
from tests.adapters.irc.doubles import LAB, scripted_server, until
from tests.irc_client import PASSWORD


async def test_it_logs_in_over_tls_to_a_channel_with_a_key(inspircd, start, visit):
    owner = await visit(inspircd, "mynah")
    await owner.register()
    await owner.quit()
    ana = await visit(inspircd, "ana", "#lab")
    ana.send("MODE #lab +Rk sesame")
    await ana.sync()
    secure = {"tls": True, "port": inspircd.tls_port, "ca_file": inspircd.ca_file}
    settings = inspircd.settings(**secure, account="mynah", password_env="P", channel_keys_env={"#Lab": "KEY"})
    with pytest.raises(MynahError, match="SASL login as mynah failed"):
        await start(settings, {"P": "wrong", "KEY": "sesame"}).running
    start(settings, {"P": PASSWORD, "KEY": "sesame"})
    await ana.sees_join()
    ana.send("WHOIS mynah")
    await ana.expect(" 330 ana mynah mynah ")


async def test_it_takes_another_nick_answers_to_both_and_regains_its_own(ngircd, start, visit):
    ana, holder = await visit(ngircd, "ana", "#lab"), await visit(ngircd, "mynah")
    bot = start(ngircd.settings())
    await ana.sees_join("mynah_")
    for name in ("mynah_", "mynah"):
        ana.say(f"{name}: hello")
        assert (await bot.heard()).addressed
    await holder.join("#lab")
    ana.say("mynah: hello")
    assert not (await bot.heard()).addressed
    await holder.quit()
    await ana.expect("^:mynah_!.* NICK :?mynah$")


async def test_it_comes_back_after_a_restart_but_not_where_it_was_kicked_or_invited(ngircd, lab, visit, eager, caplog):
    ana, bot = await lab(ngircd, channels=("#other", "#lab"))
    await ana.join("#party")
    await ana.join("#other")
    ana.send("KICK #lab mynah", "INVITE mynah #lab", "INVITE mynah #party")
    ana.say("hello", to="#other")
    other = (await bot.heard()).room
    assert await bot.adapter.send(LAB, "hello") is None
    await bot.adapter.send(other, "hello")
    await ana.reply()
    assert len([line for line in ana.lines if line.startswith(b":mynah!") and b" JOIN " in line]) == 1
    assert "kicked from #lab" in caplog.text

    ngircd.stop()
    ngircd.start()
    bo = await visit(ngircd, "bo", "#other")
    while not await bot.adapter.send(other, "back"):
        await asyncio.sleep(0.05)
    assert await bo.reply() == "back"
    bo.send("WHOIS mynah")
    assert (await bo.expect(" 319 bo mynah :(.*)"))[1].strip("@ ") == "#other"


async def test_a_refusal_ends_the_first_try_but_not_a_bot_that_has_been_in(start, eager):
    async with scripted_server() as (settings, accept):
        bot = start(settings)
        await accept(":irc.test 465 mynah :go away")
        with pytest.raises(MynahError, match="banned"):
            await bot.running
        bot = start(settings)
        (await accept()).send("ERROR :restarting")
        await accept(":irc.test 465 mynah :go away")
        (await accept()).send(":ana!a@h PRIVMSG #lab :welcome back")
        assert (await bot.heard()).message.text == "welcome back"


def test_waits_double_up_to_five_minutes_and_differ():
    rng = random.Random(0)
    for failures, most in ((0, 1), (1, 2), (5, 32), (10_000, 300)):
        waits = {adapter.backoff(failures, rng) for _ in range(20)}
        assert len(waits) == 20
        assert most / 2 <= min(waits) <= max(waits) <= most


async def test_bad_bytes_and_an_emoji_split_over_two_reads_are_understood(start):
    async with scripted_server() as (settings, accept):
        bot = start(settings)
        server = await accept()
        server.write(b":ana!a@h PRIVMSG #lab :caf\xe9\r\n:ana!a@h PRIVMSG #lab :\xf0\x9f")
        assert (await bot.heard()).message.text == "café"
        server.write(b"\xa6\x9c\n")
        assert (await bot.heard()).message.text == "🦜"


async def test_no_blank_broken_or_endless_line_costs_the_connection(start):
    commands = ["QUIT", "NICK", "PING", "JOIN", "KICK", "MODE", "PRIVMSG", "CAP", "BATCH", "005", "315", "353", "474"]
    words = ["#lab", "cy", "mynah_", "*", "+o", "-", ":", "PREFIX=(", "CHANMODES=", "LS", "DEL", "\x01", "@"]
    rng = random.Random(0)
    noise = [f":cy!c@h {rng.choice(commands)} {' '.join(rng.choices(words, k=rng.randrange(5)))}" for _ in range(2000)]
    async with scripted_server() as (settings, accept):
        bot = start(settings)
        server = await accept()
        server.send("", " ", ":", "@", "@a=b", ":bo!b@h QUIT", ":ana!a@h PRIVMSG #lab :" + "x" * 2_000_000, *noise)
        server.send(":ana!a@h PRIVMSG #lab :still there?")
        while (message := (await bot.heard()).message).name != "ana":
            pass
        assert message.text == "still there?"


async def test_a_failing_bot_stops_nothing(miniircd, lab):
    ana, bot = await lab(miniircd)
    record = bot.handle

    async def handle(adapter, event):
        await record(adapter, event)
        raise RuntimeError

    bot.handle = handle
    for text in ("one", "two"):
        ana.say(text)
        assert (await bot.heard()).message.text == text


async def test_a_slow_bot_is_handed_a_bounded_number_of_messages_and_loses_none(start):
    total, free = BACKLOG * 10, asyncio.Event()
    async with scripted_server() as (settings, accept):
        bot = start(settings)
        record = bot.handle

        async def handle(adapter, event):
            await record(adapter, event)
            await free.wait()

        bot.handle = handle
        server = await accept()
        server.send(*(f":ana!a@h PRIVMSG #lab :{number}" for number in range(total)), "ERROR :closing")
        heard = [await bot.heard() for _ in range(adapter.IN_HAND)]
        await asyncio.sleep(0.1)
        assert bot.events.empty()
        free.set()
        heard += [await bot.heard() for _ in range(total - adapter.IN_HAND)]
        assert [event.message.text for event in heard] == list(map(str, range(total)))


@pytest.mark.parametrize("cut_off", [False, True])
async def test_a_bot_that_is_cut_off_beside_its_replacement_obeys_in_silence(miniircd, start, visit, cut_off):
    ana = await visit(miniircd, "ana", "#lab")
    bot = start(miniircd.settings(), cut_off=lambda: cut_off)
    await ana.sees_join()

    async def muted(text):
        ana.say(text)
        return (await bot.heard()).muted

    assert not await muted("a fine day")
    twin = await visit(miniircd, "mynah_", "#lab")
    assert await muted("a fine day") == cut_off
    assert await muted("mynah_: hello") and not await muted("mynah: hello")
    for line in ("!mynah nonsense", "confirm 1234"):
        ana.say(line)
    for line in ("!mynah say", "!mynah mydata", "mynah: !mynah say"):
        ana.say(line)
        await (await bot.called()).responder.answer(f"heard {line}")
    await ana.expect("heard mynah: ")
    if not cut_off:
        await until(lambda: any(b"heard !mynah mydata" in line for line in ana.lines))
    said = [line for line in ana.lines if line.startswith(b":mynah!") and b" JOIN " not in line]
    assert len(said) == (1 if cut_off else 5)
    await twin.quit()
    await ana.expect("^:mynah_!.* QUIT")
    assert not await muted("a fine day")
