import pytest

from adapters.contract import Person, Role, Room
from adapters.irc.platform import IRC
from bot.commands import COMMANDS, reference
from tests.bot.jobs.test_backfill import upload
from tests.bot.stage import ANA, GENERAL, IRC_ANA, LAB, RANDOM

PLAY = b"""{"text": "I never travel without cake.", "author": "Algernon", "kind": "script"}"""
ROLES = {
    Role.ANYONE: "help say status privacy optout optin unsay forgetme mydata good bad assoc imitate imitable",
    Role.MODERATOR: "quiet chance learn speak style character ignore unignore block unblock forget why",
    Role.ADMIN: "setup listen unlisten backfill import filter retention save snapshots restore reset join part",
}
PREPARE = {"imitate": "imitable on", "unblock": "block free gems", "restore": "save before-party"}
PRIVATE = ("why", "mydata")
WHISPERING = (*PRIVATE, "forget", "unsay")


def test_every_command_has_its_promised_name_and_role():
    promised = {name: role for role, names in ROLES.items() for name in names.split()}
    assert {name: command.signature.role for name, command in COMMANDS.items()} == promised


def test_the_reference_page_is_up_to_date():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "Run: python -m bot.commands.reference"


# Those that join and leave channels are tried on a real IRC server.
@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if not command.signature.joins])
async def test_the_example_works_for_its_role(stage, name):
    caller = Person(ANA.author, ANA.name, COMMANDS[name].signature.role)
    await stage.command("import", file=upload("play.jsonl", PLAY))
    await stage.say("the shed needs paint", ANA)  # her question below is personal, so it cannot be imitated
    assert await stage.ask("where is my spare key", ANA)
    if name in PREPARE:
        await stage.command(PREPARE[name], caller)
    if name == "import":
        told = await stage.command(name, caller, file=upload("log.txt", b"one line\nand another\n"))
    elif name == "setup":
        told = await stage.command(name, caller, picked=(("#random", RANDOM),), history="yes")
    else:
        told = await stage.command(COMMANDS[name].example, caller)
    if told.action:
        await told.agree()
    # An error is whispered.
    assert (bool(told.whispers), bool(told.answers or told.progressed)) == (name in WHISPERING, name not in PRIVATE)
    assert COMMANDS[name].example in await stage.tells(f"help {name}", ANA)


async def test_one_role_too_low_is_refused(stage):
    for name, command in COMMANDS.items():
        if role := command.signature.role:
            stage.now += 10
            told = await stage.command(
                name, Person("9", "eve", Role(role - 1)), LAB if command.signature.joins else GENERAL, unused=""
            )
            assert told.text.strip().startswith("Only ")


async def test_in_a_direct_message_only_personal_commands_work(stage):
    direct = Room(IRC, "irc.test", "ana", private=True)
    for name, command in COMMANDS.items():
        told = await stage.command(name, Person(IRC_ANA.author, "ana", Role.ADMIN), direct, state="off")
        assert ("in the channel" in told.text or "Discord only" in told.text) != command.personal


async def test_a_flood_of_commands_gets_one_warning_and_optout_still_works(stage):
    texts = [await stage.tells("help", ANA) for _ in range(40)]
    assert sum(map(bool, texts)) == 21
    assert "too many" in texts[20]
    assert "opted out" in await stage.tells("optout", ANA)
