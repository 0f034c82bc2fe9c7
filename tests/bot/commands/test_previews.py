"""An IRC operator may have come since a line was said, so a preview hides what no reply would give."""

import pytest

from adapters.contract import Person, Role
from tests.bot.stage import IRC_ANA, LAB

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")
IRC_OP = Person("irc.test/cy!c@away", "cy", Role.MODERATOR)


@pytest.mark.parametrize("search", ["diagnosed", "author:ana"])
async def test_a_personal_line_is_counted_but_not_shown(stage, search):
    await stage.ask("I was diagnosed with lupus", IRC_ANA, LAB)
    asked = await stage.command(f"forget {search}", IRC_OP, LAB)
    assert "Ana: (for its author alone)" in asked.text
    assert "lupus" not in asked.text
    assert "1 message" in asked.text


@pytest.mark.parametrize(("search", "shown"), [("Rita", "Rita wants ••• typed"), ("4821", "Rita wants 4821 typed")])
async def test_a_private_code_is_shown_only_to_one_who_typed_it(stage, search, shown):
    await stage.say("Rita wants 4821 typed", IRC_ANA, LAB)
    assert f"Ana: {shown}" in (await stage.command(f"forget {search}", IRC_OP, LAB)).text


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
