"""Joining, parting, kicks and reloads, with the whole bot on real servers."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from adapters.contract import Health
from adapters.irc.adapter import IrcAdapter
from adapters.irc.channel_list import ChannelList, Unsaved
from adapters.irc.doctor import diagnose
from adapters.membership import Membership
from bot.app import Bot
from bot.config.load import Config
from bot.state.control import Control
from bot.wiring import serve
from tests.adapters.irc.doubles import LAB, Script, until
from tests.irc_servers import HOST, Inspircd, free_port

ADMINS = ("ana!~ana@127.0.0.1",)


@asynccontextmanager
async def running(data, settings):
    bot = await Bot.open(data, Config(irc=(settings,)))
    adapter = IrcAdapter(settings, {}, memberships=bot.memberships(HOST))
    serving = asyncio.create_task(serve(bot, adapter))
    try:
        await until(lambda: adapter.health().connected)
        yield adapter
    finally:
        serving.cancel()
        await asyncio.wait([serving])
        await bot.close()


async def order(client, text, to="mynah"):
    await client.sync()
    client.say(text, to)
    return await client.notice()


async def whereabouts(client):
    """The channels that the server has the bot in, once the bot has dealt with all before."""
    await order(client, "status")
    client.send("WHOIS mynah")
    found = await client.expect(r" 319 \S+ mynah :(.*)| 318 ")
    return {name.lstrip("@") for name in (found[1] or "").split()}


async def test_an_admins_join_and_part_last_across_restarts(tmp_path, ngircd, visit):
    ana, bo = await visit(ngircd, "ana", "#lab", "#new"), await visit(ngircd, "bo", "#lab")
    settings = ngircd.settings(admins=ADMINS)
    async with running(tmp_path, settings):
        for text in ("join #new", "part #lab"):
            assert (await order(bo, text)).startswith("Only the admins")
        assert "I am in #new. I learn there" in await order(ana, "join #New")
        await until(lambda: any(b"PRIVMSG #new :Your choices: !mynah unsay" in line for line in ana.lines))
        assert any(b"PRIVMSG #new :I now learn" in line and b"direct messages." in line for line in ana.lines)
        assert "Say which channel" in await order(ana, "part")
        assert "leaving #lab" in await order(ana, "!mynah part", to="#lab")
        assert await whereabouts(ana) == {"#new"}
    async with running(tmp_path, settings) as adapter:
        assert await whereabouts(ana) == {"#new"}
        assert adapter.health() == Health(True, ("#New",))
        ana.say("mynah: hello there", to="#new")
        assert await ana.reply()
        assert "Learning: on" in await order(ana, "!mynah status", to="#new")
        assert "I am in #lab" in await order(ana, "join #lab")
        await order(ana, "part #NEW")
    async with running(tmp_path, settings):
        assert await whereabouts(ana) == {"#lab"}


async def test_a_join_that_cannot_work_says_why_and_is_not_kept(tmp_path, ngircd, visit):
    ana = await visit(ngircd, "ana", "#closed")
    ana.send("MODE #closed +i")
    async with running(tmp_path, ngircd.settings(admins=ADMINS)) as adapter:
        for name in ("0", "lab", "#a,#b"):
            assert "not a channel's name" in await order(ana, f"join {name}")
        assert "I cannot join #closed. It is invite-only" in await order(ana, "join #closed")
        assert "not one of my channels, which are: #lab." in await order(ana, "part #closed")
        assert adapter.health().problems == ()
        ana.send("INVITE mynah #closed")
        await ana.sees_join(channel="#closed")


async def test_a_kick_lasts_until_an_admin_invites_it_back(tmp_path, ngircd, visit):
    ana, bo = await visit(ngircd, "ana", "#lab"), await visit(ngircd, "bo", "#lab")
    ana.send("MODE #lab +o bo")
    settings = ngircd.settings(admins=ADMINS)
    async with running(tmp_path, settings) as adapter:
        await bo.sees_join()
        bo.say("!mynah learn off")
        await bo.reply()
        bo.send("KICK #lab mynah")
        await until(lambda: adapter.health().problems)
    control = await Control.open(tmp_path, write=False)
    await control.close()
    assert "was kicked from #lab" in (await diagnose(settings, {}, control.memberships.under(HOST)))[0]
    async with running(tmp_path, settings) as adapter:
        bo.send("INVITE mynah #lab")
        assert adapter.fits(settings, {})
        adapter.reconfigure(settings, {})
        assert await whereabouts(bo) == set()
        assert "was kicked from #lab" in adapter.health().problems[0]
        ana.send("INVITE mynah #lab")
        await ana.notice("I am in #lab. Learning is off there")
    async with running(tmp_path, settings) as adapter:
        assert await whereabouts(ana) == {"#lab"}
        assert adapter.health().problems == ()


@pytest.mark.parametrize("modules", ["cap ircv3_accounttag", "cap"], ids=["tag", "whox"])
async def test_an_invitation_counts_by_its_senders_account(tmp_path, modules, visit):
    with Inspircd(tmp_path, modules=modules) as server:
        boss = await visit(server, "boss", "#lab")
        async with running(tmp_path / "data", server.settings(admins=("boss",))):
            await boss.sees_join()
            boss.send("KICK #lab mynah", "INVITE mynah #lab")
            assert await whereabouts(boss) == set()
            await boss.register()
            boss.send("INVITE mynah #lab")
            await boss.sees_join()


async def test_a_reload_changes_channels_keys_and_admins_on_the_same_connection(ngircd, lab):
    ana, bot = await lab(ngircd, channels=("#lab", "#old"))
    await ana.join("#old")
    await ana.join("#new")
    ana.send("MODE #new +k sesame")
    await ana.sync()
    settings = ngircd.settings(channels=("#lab", "#new"), channel_keys_env={"#new": "KEY"}, admins=ADMINS)
    assert bot.adapter.fits(settings, {"KEY": "sesame"})
    bot.adapter.reconfigure(settings, {"KEY": "sesame"})
    await ana.expect(r"^:mynah!\S+ PART :?#old")
    await ana.sees_join(channel="#new")
    ana.say("!mynah reset", to="#new")
    assert (await bot.called()).person.configured_admin
    assert bot.adapter.health() == Health(True, ("#lab", "#new"))

    for changes in ({"port": free_port()}, {"nick": "other"}, {"server_password_env": "P"}):
        assert not bot.adapter.fits(ngircd.settings(channels=(), **changes), {"P": "secret"})
    assert await bot.adapter.send(LAB, "still here")
    assert await ana.reply() == "still here"
    assert not [line for line in ana.lines if b" QUIT " in line]


async def test_health_says_why_the_connection_is_down(ngircd, lab):
    _, bot = await lab(ngircd)
    ngircd.stop()
    await until(lambda: bot.adapter.health().last_error)
    assert not bot.adapter.health().connected


def test_a_change_of_mind_while_the_server_lags_is_no_kick():
    irc = Script().enter()
    channels, joins = irc.session.channels, irc.session.joins
    for change in (channels.part, channels.join):
        change("#lab")
        joins.update()
    assert irc.play() == ["PART #lab"]
    assert irc.play(":mynah!m@h PART #lab") == ["JOIN #lab"]
    channels.part("#lab")
    joins.update()
    assert irc.play(":mynah!m@h JOIN #lab") == ["PART #lab"]
    assert channels.kicked == []


def test_being_muted_is_a_problem_until_the_modes_change():
    irc = Script().enter()
    irc.play("404 mynah #lab :cannot send")
    assert "cannot speak" in irc.session.joins.problems["#lab"]
    irc.play(":ana!a@h MODE #lab +v mynah")
    assert not irc.session.joins.problems


def test_taking_a_channel_off_the_list_forgets_what_happened_there():
    store = Unsaved({"#lab": Membership(absence="kicked"), "#new": Membership(added=True)})
    channels = ChannelList(["#Lab"], store)
    assert channels.wanted == ["#new"]
    channels.configure(["#new"])
    channels.configure(["#lab"])
    assert channels.wanted == ["#lab"]
