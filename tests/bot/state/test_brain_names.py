from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.discord.platform import DISCORD
from adapters.irc.platform import IRC
from bot.state.brain_names import family, realm_name, restricted_name
from brain.storage.folder import check_name


def test_ordinary_names_are_plain():
    assert realm_name(IRC, "IRC.Example.org", "#lab") == "irc-irc.example.org-#lab"
    assert realm_name(DISCORD, "1234", "10") == family(restricted_name(DISCORD, "1234", "9f")) == "discord-1234"


def test_names_that_lose_something_stay_apart_even_where_file_names_ignore_case():
    channels = ["#a/b", "#a_b", "#a|b", "#ü", "#Ü", "#a.", "#a_", "#" + "x" * 200, "#" + "x" * 201, "#../../up"]
    assert len({check_name(realm_name(IRC, "::1", channel)).casefold() for channel in channels}) == len(channels)


@settings(derandomize=True)
@given(st.text(), st.text())
def test_any_host_and_channel_give_a_safe_name(host, channel):
    assert check_name(realm_name(IRC, host, channel))
