"""Who may do what, and where answers go, on real servers."""

import asyncio
import re

import pytest

from adapters.contract import Role
from adapters.irc import commands
from tests.irc_client import PASSWORD
from tests.irc_servers import Inspircd


async def call(bot, client, text="!mynah reset", to="#lab"):
    client.say(text, to)
    return await bot.called()


async def question(bot, client):
    """Have the client asked to confirm. Returns what they must say, and a queue that gets each run of the action."""
    runs = asyncio.Queue()
    await (await call(bot, client)).responder.confirm("Sure?", runs.put)
    return re.search(r"confirm \d+", await client.notice("Sure"))[0], runs


@pytest.mark.parametrize("modules", ["cap ircv3_accounttag", "cap ircv3", "cap"], ids=["tag", "notify", "whox"])
async def test_an_admin_is_an_account_and_never_a_nick(tmp_path, modules, lab, visit):
    with Inspircd(tmp_path, modules=modules) as server:
        _, bot = await lab(server, admins=("Boss",))
        boss = await visit(server, "boss", "#lab")
        assert (await call(bot, boss)).person.role is Role.ANYONE
        await boss.register()
        person = (await call(bot, boss)).person
        assert (person.role, person.configured_admin) == (Role.ADMIN, True)
        assert person.author == ("127.0.0.1/boss!boss@127.0.0.1" if modules == "cap" else "127.0.0.1/boss")

        await boss.rename("chief")
        assert (await call(bot, boss)).person.role is Role.ADMIN
        boss.say("LOGOUT", to="NickServ")
        await boss.notice("logged out", sender="NickServ")
        assert (await call(bot, boss)).person.role is Role.ANYONE
        boss.say(f"IDENTIFY boss {PASSWORD}", to="NickServ")
        await boss.expect(" 900 ")
        await boss.rename("boss")
        assert (await call(bot, boss)).person.role is Role.ADMIN

        await boss.quit()
        stranger = await visit(server, "boss", "#lab")
        assert (await call(bot, stranger)).person.role is Role.ANYONE


async def test_without_accounts_only_a_full_mask_makes_an_admin(ngircd, lab, visit):
    _, bot = await lab(ngircd, admins=("bo", "cy[1]!~cy@127.0.0.1"))
    bo, cy = await visit(ngircd, "bo", "#lab"), await visit(ngircd, "CY[1]", "#lab", user="cy")
    lookalike = await visit(ngircd, "cy{1}", "#lab", user="cy")  # another person, since ngIRCd folds ASCII alone
    assert [(await call(bot, client)).person.role for client in (bo, cy, lookalike)] == [0, Role.ADMIN, 0]
    await cy.quit()
    stranger = await visit(ngircd, "cy[1]", "#lab", user="other")
    assert (await call(bot, stranger)).person.role is Role.ANYONE


async def test_an_operator_moderates_their_own_channel_alone(ngircd, lab):
    ana, bot = await lab(ngircd, channels=("#other", "#LAB"))
    await ana.join("#other")
    assert [(await call(bot, ana, to=to)).person.role for to in ("#lab", "#other", "mynah")] == [Role.MODERATOR, 0, 0]


async def test_public_answers_go_to_the_channel_and_the_rest_to_the_caller(miniircd, lab, visit):
    ana, bot = await lab(miniircd)
    bo = await visit(miniircd, "bo", "#lab")
    await (await call(bot, ana, "!mynah mydata")).responder.answer("secret one\nsecret two")
    assert [await ana.notice(), await ana.notice()] == ["secret one", "secret two"]
    said = await call(bot, ana, "!Mynah SAY what mynah knows")
    assert (said.arguments, said.present) == ({"topic": "what mynah knows"}, {"ana", "bo", "mynah"})
    await said.responder.whisper("secret three")
    assert await said.responder.answer("for all")
    assert await bo.reply() == "for all"
    assert b"secret" not in b"".join(bo.lines)


async def test_a_private_message_is_a_command_with_or_without_the_prefix(miniircd, lab, visit):
    _, bot = await lab(miniircd)
    outsider = await visit(miniircd, "cy")
    for text in ("mydata", "!mynah mydata"):
        called = await call(bot, outsider, text, to="mynah")
        assert (called.name, called.room.private) == ("mydata", True)
    outsider.say("mydada", to="mynah")
    assert await outsider.notice() == "There is no such command. Try !mynah mydata"


async def test_a_huge_file_is_cut_short_and_says_so_and_progress_does_not_flood(miniircd, lab):
    ana, bot = await lab(miniircd)
    responder = (await call(bot, ana)).responder
    for step in range(100):
        await responder.progress(f"step {step}")
    await responder.give("data.txt", b"a line of mine\n" * 100_000)
    await ana.notice("too long for IRC")
    assert len([line for line in ana.lines if b" NOTICE ana " in line]) == 1 + commands.PRIVATE_LINES


async def test_a_delayed_answer_never_reaches_whoever_took_the_nick(ngircd, lab, visit, monkeypatch):
    monkeypatch.setattr("adapters.irc.outbox.VOUCHED", 0.2)
    _, bot = await lab(ngircd)
    for nick, channels in (("bo", ["#lab"]), ("cy", [])):
        caller = await visit(ngircd, nick, *channels)
        responder = (await call(bot, caller, "mydata", to="mynah")).responder
        await asyncio.sleep(0.25)
        await responder.whisper("for the caller")
        await caller.notice("for the caller")
        await caller.quit()
        thief = await visit(ngircd, nick, *channels, user="thief")
        await asyncio.sleep(0.25)
        await responder.whisper("for the caller")
        await (await call(bot, thief, "mydata", to="mynah")).responder.whisper("for the thief")
        assert await thief.notice() == "for the thief"


async def test_a_confirmation_runs_once_and_for_the_asker_alone(ngircd, lab, visit):
    ana, bot = await lab(ngircd)
    bo = await visit(ngircd, "bo", "#lab")
    for prefix, to in (("", "#lab"), ("!mynah ", "#lab"), ("mynah: ", "#lab"), ("", "mynah")):
        words, runs = await question(bot, ana)
        bo.say(words)
        await bo.notice("nothing to confirm")
        assert runs.empty()
        ana.say(prefix + words, to)
        ana.say(prefix + words, to)
        await ana.notice("nothing to confirm")
        assert runs.qsize() == 1
    ana.say("confirm that it works")
    assert (await bot.heard()).message.text == "confirm that it works"


async def test_a_confirmation_lapses_with_time_and_with_the_role(ngircd, lab, monkeypatch):
    ana, bot = await lab(ngircd)
    words, runs = await question(bot, ana)
    ana.send("MODE #lab -o ana")
    ana.say(words)
    await ana.notice("lost the role")
    monkeypatch.setattr(commands, "CONFIRM_WITHIN", -1)
    words, late_runs = await question(bot, ana)
    ana.say(words)
    await ana.notice("run out")
    assert runs.empty()
    assert late_runs.empty()


async def test_a_named_person_is_their_author_even_after_leaving(inspircd, lab, visit):
    ana, bot = await lab(inspircd)
    bo = await visit(inspircd, "bo", "#lab")
    await bo.register()
    bo.say("spam")
    assert (await bot.heard()).message.author == "127.0.0.1/bo"
    await bo.quit()
    named = [(await call(bot, ana, f"!mynah ignore {nick}")).arguments["who"] for nick in ("BO", "Cy")]
    assert [person.author for person in named] == ["127.0.0.1/bo", "Cy"]
