"""The protocol with no socket: lines in, lines out."""

from base64 import b64decode

import msgspec
import pytest

from adapters.irc.line import Dropped, Refused
from adapters.irc.settings import IrcSettings
from brain.message import MynahError
from tests.adapters.irc.doubles import Script


def with_account(password="secret"):
    return Script({"PASSWORD": password}, account="mynah", password_env="PASSWORD")


def test_it_asks_only_for_what_is_offered_once_the_whole_offer_is_in():
    irc = Script()
    assert irc.play("CAP * LS * :batch echo-message") == []
    assert irc.play("CAP * LS :sasl=PLAIN server-time") == ["CAP REQ :batch server-time"]
    assert irc.play("CAP * NAK :batch server-time") == ["CAP END"]


@pytest.mark.parametrize(("length", "sizes"), [(5, [16]), (293, [400, 1]), (296, [400, 4])])
def test_a_sasl_password_goes_in_chunks_and_the_login_ends_only_on_success(length, sizes):
    irc = with_account("x" * length)
    assert irc.play("CAP * LS :sasl", "CAP * ACK :sasl") == ["CAP REQ :sasl", "AUTHENTICATE PLAIN"]
    chunks = [line.removeprefix("AUTHENTICATE ") for line in irc.play("AUTHENTICATE +")]
    assert list(map(len, chunks)) == sizes
    assert b64decode("".join(chunk for chunk in chunks if chunk != "+")) == b"\0mynah\0" + b"x" * length
    assert irc.play("903 mynah :done") == ["CAP END"]


@pytest.mark.parametrize(
    "lines",
    [
        ["CAP * LS :batch"],
        ["CAP * LS :sasl=EXTERNAL"],
        ["CAP * LS :sasl", "CAP * NAK :sasl"],
        ["001 mynah :a server that knows no CAP"],
    ],
)
def test_it_never_goes_on_unauthenticated(lines):
    irc = with_account()
    irc.play(*lines)
    assert irc.play("001 mynah :hello", "376 mynah :end", "318 mynah mynah :end") == ["WHOIS NickServ", "WHOIS mynah"]
    with pytest.raises(Dropped, match="no SASL login and has no NickServ"):
        irc.play("401 mynah NickServ :no such nick")
    assert not irc.session.ready


def test_a_password_that_sasl_refused_is_not_tried_elsewhere():
    irc = with_account()
    irc.play("CAP * LS :sasl", "CAP * ACK :sasl")
    with pytest.raises(Refused, match="SASL login as mynah failed"):
        irc.play("904 mynah :failed")
    assert irc.play() == []


def test_it_tries_other_nicks_and_in_the_end_says_why():
    irc = Script()
    assert irc.play("433 * mynah :in use") == ["NICK mynah_"]
    assert irc.play("433 * mynah_ :in use")[0].removeprefix("NICK mynah").isdigit()
    with pytest.raises(Refused, match=r"Erroneous.*Change `nick`"):
        irc.play(*["432 * mynah :Erroneous"] * 9)


def test_it_asks_again_for_its_nick_and_for_a_channel_that_was_full():
    irc = Script(channels=("#lab", "#full")).enter(nick="mynah_")
    irc.play("471 mynah_ #full :full")
    assert irc.play("PONG :alive", wait=120) == ["NICK mynah", "JOIN #full"]


def test_it_does_not_fight_services_for_a_nick_that_they_just_took():
    assert Script().enter().play(":mynah!m@h NICK Guest1") == []


def test_a_silent_server_is_pinged_and_then_given_up():
    irc = Script().enter()
    assert irc.play(wait=61) == ["PING :alive"]
    assert irc.play("PONG irc.test :alive", "PING :two words", wait=30) == ["PONG :two words"]
    assert irc.play(wait=100) == ["PING :alive"]
    with pytest.raises(Dropped, match="stopped answering"):
        irc.play(wait=30)


def test_a_login_that_never_ends_is_given_up():
    with pytest.raises(Dropped, match="did not finish"):
        Script().play("NOTICE * :wait", wait=61)


def test_operators_are_followed_through_modes_with_and_without_arguments():
    irc = Script().enter("~ana @+bo %cy di", "PREFIX=(qaohv)~&@%+ CHANMODES=beI,k,fl,imnt")

    def operators():
        return {user.nick for user in irc.roster.channels["#lab"].members if irc.roster.is_operator(user, "#lab")}

    assert operators() == {"ana", "bo"}
    irc.play(":x MODE #lab +kfm-lo+o cy cy bo di", ":di!d@h NICK dee")
    assert operators() == {"ana", "dee"}
    irc.play(":ana!a@h PART #lab", ":ana!a@h JOIN #lab")
    assert operators() == {"dee"}


def test_the_people_present_are_listed_anew_only_when_they_change():
    irc = Script().enter("Ana bo cy")
    channel = irc.roster.channels["#lab"]
    before = channel.present
    irc.play(":Ana!a@h PRIVMSG #lab :hello")
    assert channel.present is before
    irc.play(":bo!b@h QUIT", ":Ana!a@h KICK #lab cy", ":Ana!a@h NICK Di")
    assert channel.present == {"mynah", "di"}


def test_history_is_known_by_its_batch_or_by_the_servers_own_clock():
    irc = Script()
    irc.play("@time=2001-01-01T10:00:00.000Z 001 mynah :hello", "376 mynah :end")
    irc.play("@time=2001-01-01T10:05:00.000Z :mynah!m@h JOIN #lab", "BATCH +old chathistory #lab")
    assert not irc.hear("@batch=old :ana!a@h PRIVMSG #lab :hello")
    assert not irc.hear("@time=2001-01-01T10:04:59.000Z :ana!a@h PRIVMSG #lab :hello")
    assert not irc.hear("@time=2001-01-01T09:00:00.000Z :ana!a@h PRIVMSG mynah :forgetme")
    assert irc.hear("@time=2001-01-01T10:05:01.000Z :ana!a@h PRIVMSG #lab :hello")
    assert irc.hear("@time=soon :ana!a@h PRIVMSG #lab :hello")


def test_a_replayed_mode_makes_no_operator_but_a_netsplit_is_real():
    irc = Script().enter("ana bo")
    irc.play("BATCH +old chathistory #lab", "@batch=old :x MODE #lab +o ana", "BATCH -old")
    irc.play("BATCH +split netsplit a b", "@batch=split :bo!b@h QUIT :a b", "BATCH -split")
    assert not irc.roster.is_operator(irc.roster.find("ana"), "#lab")
    assert irc.roster.find("bo") is None


def test_a_password_without_an_account_is_the_servers():
    assert "PASS :two words" in Script({"P": "two words"}, password_env="P").session.login.opening()
    assert with_account().session.login.opening() == ["CAP LS 302"]


@pytest.mark.parametrize("secrets", [{}, {"hunter2": ""}, {"hunter2": "hunter2\rQUIT"}, {"hunter2": "hunter2" * 99}])
def test_a_missing_or_unsendable_secret_is_refused_and_not_shown(secrets):
    with pytest.raises(MynahError, match="password_env") as raised:
        Script(secrets, account="mynah", password_env="hunter2")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"host": "irc.test:6697"}, "the port goes in `port`"),
        ({"host": "ircs://irc.test"}, "name alone"),
        ({"nick": "my bot"}, "`nick`"),
        ({"channels": ["#lab", "lab"]}, "entry 2"),
        ({"channels": ["#lab key"]}, "channel_keys_env"),
        ({"channels": ["#a,#b"]}, "one channel"),
        ({"account": "mynah"}, "password_env"),
        ({"admins": ["ana!*@*"]}, "full mask"),
        ({"admins": ["ana@host"]}, "full mask"),
    ],
)
def test_settings_that_cannot_work_are_named(table, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert({"host": "irc.test"} | table, IrcSettings)
