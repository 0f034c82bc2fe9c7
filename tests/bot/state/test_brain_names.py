from hypothesis import given, settings
from hypothesis import strategies as st

from bot.state.brain_names import discord_brain, family, irc_brain
from brain.storage.folder import check_name


def test_ordinary_names_are_plain():
    assert irc_brain("IRC.Example.org", "#lab") == "irc-irc.example.org-#lab"
    assert discord_brain("1234") == family(discord_brain("1234", "9f")) == "discord-1234"


def test_names_that_lose_something_stay_apart_even_where_file_names_ignore_case():
    channels = ["#a/b", "#a_b", "#a|b", "#ü", "#Ü", "#a.", "#a_", "#" + "x" * 200, "#" + "x" * 201, "#../../up"]
    assert len({check_name(irc_brain("::1", channel)).casefold() for channel in channels}) == len(channels)


@settings(derandomize=True)
@given(st.text(), st.text())
def test_any_host_and_channel_give_a_safe_name(host, channel):
    assert check_name(irc_brain(host, channel))
