from adapters.irc.outbox import PEOPLE, PER_CHANNEL, PER_PERSON, Outbox
from adapters.irc.pace import Pace
from adapters.irc.roster import User
from tests.adapters.irc.doubles import Script


def paced():
    return Outbox(Pace(1), "WHO {}".format)


def member(nick):
    return User(nick, channels={"#lab"})


def drain(outbox, seconds):
    return [line for second in range(seconds) for line in outbox.due(second)]


def test_a_burst_goes_at_once_and_the_rest_at_a_line_a_second():
    outbox = paced()
    for number in range(8):
        outbox.say(f"#{number}", "hello", 0, bool)
    assert [len(outbox.due(now)) for now in (0, 0.5, 1, 2, 3, 4)] == [5, 0, 1, 1, 1, 0]


def test_a_long_private_answer_delays_no_reply():
    outbox = paced()
    outbox.tell(member("ana"), ["line"] * 20, 0)
    drain(outbox, 3)
    outbox.say("#lab", "hello", 2, bool)
    assert outbox.due(2) == ["PRIVMSG #lab :hello"]


def test_busy_channels_starve_neither_each_other_nor_notices():
    outbox, sent = paced(), []
    outbox.tell(member("ana"), ["long"] * 20, 0)
    outbox.tell(member("bo"), ["short"], 0)
    for second in range(8):
        for channel in ("#busy", "#busy", "#busy", "#calm"):
            outbox.say(channel, "hello", second, bool)
        sent += outbox.due(second)
    assert {"PRIVMSG #calm :hello", "NOTICE bo :short"} <= set(sent)


def test_replies_that_are_crowded_out_or_stale_are_dropped_and_say_so():
    outbox, outcomes = paced(), []
    for _ in range(PER_CHANNEL + 2):
        outbox.say("#lab", "hello", 0, outcomes.append)
    assert outcomes == [False] * 2
    assert outbox.due(16) == []
    assert outcomes == [False] * (PER_CHANNEL + 2)


def test_private_answers_are_bounded_per_person_and_in_all():
    outbox, ana = Outbox(Pace(1000), str), member("ana")
    for _ in range(100):
        outbox.tell(ana, ["line"] * 10, 0)
    assert outbox.waiting == PER_PERSON
    outbox = Outbox(Pace(1000), str)
    for number in range(100):
        outbox.tell(member(f"n{number}"), ["line"] * 2, 5)
    outbox.tell(ana, ["done"], 5)
    assert outbox.waiting < PEOPLE * 2
    assert "NOTICE ana :done" in outbox.due(5)


def test_a_delayed_notice_follows_a_rename_and_never_reaches_the_nicks_next_holder():
    irc = Script().enter("ana bo")
    for nick in ("ana", "bo"):
        irc.session.outbox.tell(irc.roster.find(nick), [f"for {nick}"], irc.now)
    changes = ":ana!a@h NICK away", ":bo!b@h QUIT", ":ana!x@h JOIN #lab", ":bo!b@h JOIN #lab"
    assert irc.play(*changes, wait=5) == ["NOTICE away :for ana"]


def test_notices_wait_while_a_quit_might_be_unread():
    outbox = paced()
    outbox.tell(member("ana"), ["line"], 0)
    assert outbox.due(0, caught_up=False) == []
    assert outbox.due(0) == ["NOTICE ana :line"]


def test_someone_out_of_sight_is_looked_up_before_each_delayed_notice():
    irc = Script().enter()
    irc.session.outbox.tell(irc.hear(":cy!c@home PRIVMSG mynah :mydata"), ["one"], irc.now)
    assert irc.play() == ["NOTICE cy :one"]
    for host, sent in (("home", ["NOTICE cy :two"]), ("elsewhere", [])):
        irc.session.outbox.tell(irc.hear(":cy!c@home PRIVMSG mynah :mydata"), ["two"], irc.now)
        assert irc.play(wait=5) == ["WHO cy"]
        assert irc.play(f"352 mynah * c {host} irc.test cy H :0 Cy", "315 mynah cy :end") == sent
    assert irc.play(wait=5) == []
