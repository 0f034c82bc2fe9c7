"""Chat that is easy to misread: relayed, replayed, pasted, or from a phone."""

import pytest

from adapters.importers import Authors, Suspects
from brain.message import Kind, Message, MynahError
from tests.adapters.importers.samples import (
    RULE,
    export,
    exported,
    posted,
    read,
    save,
    sources,
    telegram,
    texts,
    when,
)


def said(folder, content, name="log.txt", **options):
    return [(message.speaker, message.text) for message in read(folder, content, name, **options)[1]]


def log(*lines):
    return "".join(f"18:{minute % 60:02} {line}\n" for minute, line in enumerate(lines))


RELAYED = log("< gw> [lab] <\x0304a\u200bna\x0f> glaze first", "< gw> <Bo Tran> then fire", "< gw> <ana> how hot")


def test_a_relay_is_recognised_and_its_notices_are_skipped(tmp_path):
    source, messages = read(tmp_path, RELAYED + "18:09 < gw> cy has joined\n18:10 < di> very hot\n")
    assert [(each.author, each.text) for each in messages] == [
        *(("ana", "glaze first"), ("Bo Tran", "then fire"), ("ana", "how hot"), ("di", "very hot"))
    ]
    assert source.skipped == {"notice of a bridge": 1}


def test_a_relay_is_remembered_for_a_day_on_which_it_says_one_line(tmp_path):
    save(tmp_path, RELAYED, "2024-03-09.log")
    save(tmp_path, log("< gw> <cy> cold again"), "2024-03-10.log")
    assert [each.author for source in sources(tmp_path) for each in source.messages()][-1] == "cy"


def test_a_configured_bridge_needs_no_evidence(tmp_path):
    one = log("< gw> <cy> cold again")
    assert said(tmp_path, one) == [("gw", "<cy> cold again")]
    assert said(tmp_path, one, authors=Authors(["GW!*@example.org"])) == [("cy", "cold again")]


@pytest.mark.parametrize(
    "content",
    [
        "18:00 < di> <ana> one\n18:00 < di> <bo> two\n18:00 < di> <cy> three\n",
        log("< ana> why", "< bo> how", "< di> <ana> the heat", "< di> <bo> slowly", "< di> <ana> yes"),
    ],
    ids=["a paste", "answers"],
)
def test_someone_who_quotes_is_no_relay(tmp_path, content):
    assert [author for author, _ in said(tmp_path, content)][-3:] == ["di"] * 3


def test_a_bridge_in_a_discord_export_gives_the_authors_of_live_chat(tmp_path):
    _, messages = read(tmp_path, export([exported(1, "robot", "**<Cy>** glaze first"), exported(2, "ana", "ok")]))
    assert (messages[0].author, messages[0].name, messages[0].text) == ("603/cy", "Cy", "glaze first")
    _, (hook,) = read(tmp_path, export([exported(1, "robot", "then fire")]), authors=Authors(["603"]))
    assert (hook.author, hook.text) == ("603/robot", "then fire")


def test_the_bot_itself_and_the_excluded_are_skipped_even_behind_a_relay(tmp_path):
    content = RELAYED + log("< Polly_> squawk", "< feed> news", "< mynah> a member here")
    assert said(tmp_path, content, authors=Authors(own=["polly"], excluded=["FEED", "ana"])) == [
        *(("Bo Tran", "then fire"), ("mynah", "a member here"))
    ]


def test_bots_are_suspected_by_nick_or_by_formula():
    suspects = Suspects()
    for n in range(30):
        for author, text in (("feed", f"[repo] commit {n}"), ("ana", f"I fired {n} pots"), ("quizbot", "next")):
            suspects.see(Message(text, author=author))
    assert set(suspects.names()) == {"feed", "quizbot"}


def test_a_mask_is_no_part_of_the_author(tmp_path):
    assert said(tmp_path, log("<ana!~a@2001:db8::1> glaze first")) == [("ana", "glaze first")]


def test_irssi_needs_no_space_after_its_time(tmp_path):
    assert said(tmp_path, "18:00:01< ana> one\n18:00:02<@bo> two\n") == [("ana", "one"), ("bo", "two")]


def test_playback_loses_its_stamps_and_its_repeats(tmp_path):
    content = (
        "23:40 < ana> glaze first\n00:20 <***> Buffer Playback...\n00:20 < ana> [23:40:05] glaze first\n"
        "00:20 < bo> [23:55:00] then fire\n00:20 <***> Playback Complete.\n"
        "00:21 < cy> hi\n00:22 < cy> [10:30] suits me\n"
    )
    _, messages = read(tmp_path, content, "2024-03-09.log")
    assert [each.text for each in messages] == ["glaze first", "then fire", "hi", "[10:30] suits me"]
    assert when(messages[1]) == "2024-03-09 23:55"


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_names_with_colons_are_chat_unless_something_shows_a_play(tmp_path, gap):
    talk = [("Ana", "glaze first"), ("Bo", "then fire"), ("xX_cy_Xx", "how hot"), ("Ana", "very"), ("Bo", "ok")]
    content = gap.join(f"{name}: {text}" for name, text in talk)
    _, messages = read(tmp_path, content)
    assert [(each.author, each.text, each.kind) for each in messages] == [(*each, Kind.MEMBER) for each in talk]
    assert read(tmp_path, f"ACT I{gap}{content}")[0].format == "script"


def test_a_speaker_with_nothing_to_say_takes_nobodys_speech(tmp_path):
    content = "ANA:\nWho is it?\n\nBO:\n\nCY:\nThe post.\n\nOld neighbour:\nAnd me.\n\nANA:\nCome in.\n\nBO:\nDo.\n"
    assert said(tmp_path, content)[1:3] == [("CY", "The post."), ("Old neighbour", "And me.")]


def test_chat_from_discords_window_loses_its_furniture(tmp_path):
    content = (
        "Ana Silva — Yesterday at 6:01 PM\nglaze first (edited)\n[6:02 PM]\nthen fire\nImage\nMarch 10, 2024\n"
        "Dice\nAPP\n — Today at 9:00 AM\nyou rolled 4\nbo\nOP\n — heute um 18:01 Uhr\nthanks @Ana Silva\n"
    )
    assert said(tmp_path, content) == [
        *(("Ana Silva", "glaze first"), ("Ana Silva", "then fire"), ("bo", "thanks @Ana_Silva"))
    ]


def test_a_discord_export_keeps_no_surname_and_no_other_channels_name(tmp_path):
    mentions = [{"id": "9", "name": "cy", "nickname": "cy the potter"}]
    messages = [
        exported(1, "ana", "ask @cy the potter in #🔒staff-room or #general", mentions=mentions),
        exported(2, "bo", "cc @Night Shift about bug #12 in C#"),
    ]
    assert texts(tmp_path, export(messages, name="general")) == [
        *("ask @cy_the_potter in @channel or #general", "cc @Night_Shift about bug #12 in C#")
    ]


@pytest.mark.parametrize(
    "date", ["9\u200f/3\u200f/2024 6:01 م", "\u200f09/03/2024 18:01", "٩\u200f/٣\u200f/٢٠٢٤ ٦:٠١ م"]
)
def test_dates_with_direction_marks_are_read(tmp_path, date):
    _, (message,) = read(tmp_path, f"{RULE}\nGuild: Lab\nChannel: general\n{RULE}\n\n[{date}] ana\nglaze first\n")
    assert (message.text, when(message)) == ("glaze first", "2024-03-09 18:01")


def test_an_export_whose_headings_are_not_understood_is_refused(tmp_path):
    with pytest.raises(MynahError, match="line 6 does not fit"):
        read(tmp_path, f"{RULE}\nGuild: Lab\nChannel: general\n{RULE}\n\n[third moon] ana\nglaze first\n")


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("< u{n}> [06:00:{n:02}] words", "a time"),
        ("< u{n}> <v{n}> words", "angle brackets"),
        ("< feed> [repo] commit {n}", "'feed' is a bot"),
        ("< u{n}> <b>words</b>", "markup"),
    ],
)
def test_the_same_remnant_on_many_lines_stops_the_import_unless_the_format_is_named(tmp_path, line, seen):
    content = log(*["< ana> plain words"] * 2000, *(line.format(n=n % 60) for n in range(60) for _ in "ab"))
    if "<v" in line:  # each says too much else to be a relay
        content = log(*(each for n in range(60) for each in (line.format(n=n), f"< u{n}> mine")))
    with pytest.raises(MynahError, match=seen):
        read(tmp_path, content)
    assert len(texts(tmp_path, content, format="irssi")) >= 120


def test_speech_in_another_layout_far_down_a_log_is_not_skipped_as_events(tmp_path):
    with pytest.raises(MynahError, match=r"line 501 does not fit.*look like speech"):
        read(tmp_path, log(*["< ana> plain words"] * 500, *["ana: other words"] * 300))


ANDROID = """3/9/24, 6:00\u202fPM - Messages and calls are end-to-end encrypted. Tap to learn more.
3/9/24, 6:00\u202fPM - Ana changed the group name to "Lab: pots"
3/9/24, 6:01\u202fPM - Ana: glaze first
then fire <This message was edited>
3/9/24, 6:02\u202fPM - Bo: <Media omitted>
3/9/24, 6:02\u202fPM - Bo: IMG-20240309-WA0001.jpg (file attached)
3/9/24, 6:03\u202fPM - Bo: This message was deleted
3/9/24, 6:04\u202fPM - +1 (555) 010-0199: ask @15550100123 please
"""
IPHONE = """[09.03.24, 18:00:00] Lab: \u200eNachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.
[09.03.24, 18:01:00] ~\u202fAna: glaze first
then fire \u200e<Diese Nachricht wurde bearbeitet.>
\u200e[09.03.24, 18:02:00] Bo: \u200eBild weggelassen
[09.03.24, 18:03:00] Bo: \u200eDu hast die Gruppe erstellt.
[09.03.24, 18:04:00] \u202a+49\xa0155\xa05010\u2011199\u202c: ask @\u2068+49 155 5010123\u2069 please
"""


@pytest.mark.parametrize("content", [ANDROID, IPHONE], ids=["android", "iphone"])
def test_whatsapp_gives_what_people_typed_and_no_phone_number(tmp_path, content):
    _, messages = read(tmp_path, content)
    assert [(each.author, each.text, when(each)) for each in messages] == [
        ("Ana", "glaze first\nthen fire", "2024-03-09 18:01"),
        ("unnamed-1", "ask @someone please", "2024-03-09 18:04"),
    ]


def test_telegram_gives_text_names_and_replies(tmp_path):
    parts = ["ask ", {"type": "mention_name", "text": "Cy Tran"}, {"type": "spoiler", "text": "the twist"}]
    messages = [
        {"id": 1, "type": "service", "date": "2024-03-09T19:00:00", "action": "invite_members", "text": ""},
        posted(2, "ana", "glaze first"),
        posted(3, "bo", "", photo="(File not included.)"),
        posted(4, "bo", "breaking news", forwarded_from=None),
        posted(5, "bo", parts, reply_to_message_id=2) | {"from": "+1 555 010 0199"},
    ]
    _, (first, second) = read(tmp_path, telegram(messages))
    assert (first.author, first.name, when(first)) == ("telegram/user401", "ana", "2024-03-09 18:01")
    assert (second.text, second.name, second.answers) == ("ask @Cy_Tran```the twist```", "", "2")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("09/03/2024, 18:01 - Ana: I added salt\n09/03/2024, 18:02 - Bo: good\n", "Only groups"),
        (telegram([posted(1, "ana", "hello")], "personal_chat"), "Only groups"),
        ('{"about": "Data from Telegram", "chats": {"list": []}}', "whole Telegram account"),
        (telegram([posted(1, "ana", "hello")] * 3)[:-40], "cut short"),
    ],
    ids=["two people", "personal chat", "account", "cut"],
)
def test_what_is_not_one_whole_group_is_refused(tmp_path, content, cause):
    with pytest.raises(MynahError, match=cause):
        read(tmp_path, content)


def test_a_bridge_that_writes_names_in_another_way_stops_the_import(tmp_path):
    with pytest.raises(MynahError, match="from the bridge 'gw'"):
        read(tmp_path, log(*["< gw> (ana) hello"] * 30), authors=Authors(["gw"]))


def test_a_terminals_colours_hide_no_name(tmp_path):
    content = "\x1b[32mAna\x1b[0m: glaze first\nBo: then fire\nAna: very hot\n"
    assert said(tmp_path, content)[0] == ("Ana", "glaze first")


def test_a_bridges_mask_may_have_wildcards_but_never_fits_everyone(tmp_path):
    content = log("< gw[m]1> <cy> cold again", "< bo> so it is")
    authors = Authors(["gw[m]*!*@example.org", "*!*@example.org"])
    assert said(tmp_path, content, authors=authors) == [("cy", "cold again"), ("bo", "so it is")]


@pytest.mark.parametrize(
    ("names", "more", "kind"),
    [
        (("JD", "MK"), "", Kind.MEMBER),
        (("Ana", "Bo"), "Enter the room number\n", Kind.MEMBER),
        (("Ana", "Bo"), "Cast and crew\n", Kind.MEMBER),
        (("Ana", "Bo"), "Enter BO with a tray.\n", Kind.SCRIPT),
    ],
)
def test_initials_and_stray_words_of_the_stage_make_no_play(tmp_path, names, more, kind):
    talk = "{}: how do I get in\n{}: open the app\n".format(*names)
    assert {each.kind for each in read(tmp_path, talk + more + talk * 2)[1]} == {kind}


def test_a_dash_in_pasted_chat_is_a_heading_only_with_a_name_and_a_day(tmp_path):
    content = "ana — 6:01 PM\nthe firing — at 6:30\nbring wood\nBo Li\n — \nToday at 6:04 PM\nwill do\n"
    assert said(tmp_path, content) == [("ana", "the firing — at 6:30"), ("ana", "bring wood"), ("Bo Li", "will do")]


def test_a_novels_dialogue_is_no_markup_but_a_list_is(tmp_path):
    assert len(texts(tmp_path, "- Tu viens demain ?\n- Non, dit-il.\nElle sortit.\n" * 30, "a.txt")) == 90
    with pytest.raises(MynahError, match="markup"):
        read(tmp_path, "things\n" + "- glaze\n- wood\n" * 30, "b.txt")


def test_whatsapp_keeps_captions_and_words_that_only_look_like_media(tmp_path):
    typed = ["I like node.js (mostly)", "it costs 3.50 (roughly)", "<3 you all :>"]
    sent = ["IMG-20240309-WA0002.jpg (Datei angehängt)\nmy kiln", "plan.pdf (file attached)\nplan.pdf"]
    content = ANDROID + "".join(f"3/9/24, 6:05 PM - Bo: {text}\n" for text in typed + sent)
    assert texts(tmp_path, content)[2:] == [*typed, "my kiln"]
