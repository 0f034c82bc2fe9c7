import pytest
from msgspec import UNSET

from brain.message import Message, MynahError
from tests.adapters.importers.samples import FILES, RULE, TEXTS, export, exported, packaged, read, save, texts, when


def test_an_export_keeps_ids_replies_and_threads(tmp_path):
    question = exported(1, "ana", "lunch?")
    answer = exported(2, "bo", "noodles", type="Reply", reference={"messageId": "1"})
    _, messages = read(tmp_path, export([question, answer], type="GuildPublicThread"))
    assert messages[0].answers is UNSET
    assert messages[1] == Message(
        "noodles", "2", "22", "502", 1710007320, "1", name="Bo", server="11", parent="33", discord=True
    )


def test_a_category_is_not_a_parent_channel(tmp_path):
    assert read(tmp_path, FILES["dce-json"])[1][0].parent == ""


def test_bots_notices_and_bare_attachments_are_counted_and_left_out(tmp_path):
    others = [
        exported(1, "robot", "beep"),
        exported(2, "ana", "Pinned a message.", type="ChannelPinnedMessage"),
        exported(3, "ana", ""),
    ]
    source, messages = read(tmp_path, export([*others, exported(4, "ana", "hello")]))
    assert [message.text for message in messages] == ["hello"]
    assert source.skipped == {"bot": 1, "system message": 1, "no text": 1}


def test_an_old_export_lacks_fields_and_numbers_its_types(tmp_path):
    old = {"id": "2", "type": "19", "timestamp": "2020-12-01T10:00:00+00:00", "content": "yes"}
    old |= {"author": {"id": "401", "name": "ana"}, "reference": {"messageId": "1"}}
    _, (message,) = read(tmp_path, export([old]))
    assert (message.name, message.answers) == ("ana", "1")


def test_raw_mentions_become_names(tmp_path):
    said = exported(1, "ana", "<@!502> and <@999>, ask <@&7>", mentions=[{"id": "502", "name": "bo"}])
    assert texts(tmp_path, export([said])) == ["@bo and @someone, ask @someone"]


def test_the_csv_of_2019_has_semicolons_and_no_ids(tmp_path):
    content = (
        "Author;Date;Content;Attachments;\n"
        '"ana#1234";"09-Mar-19 06:01 PM";"one; two\n\nthree";"";\n'
        '"bo#4321";"09-Mar-19 06:02 PM";"Pinned a message.";"";\n'
    )
    _, (message,) = read(tmp_path, content, "Lab - general [123456789012345678].csv")
    assert (message.text, message.author, message.name) == ("one; two\n\nthree", "ana#1234", "ana")
    assert (message.channel, when(message), message.discord) == ("123456789012345678", "2019-03-09 18:01", False)


def test_a_spreadsheets_title_and_blank_rows_change_nothing(tmp_path):
    untidy = "Our chat,,,\n\n" + FILES["dce-csv"].replace("\n", "\n,,,,,\n")
    assert read(tmp_path, untidy)[1] == read(tmp_path, FILES["dce-csv"])[1]


@pytest.mark.parametrize(
    "content", [FILES["dce-csv"].replace("401", "4.01E+17"), packaged("a").replace("1", '"1E+17"', 1)]
)
def test_ids_that_a_spreadsheet_rounded_are_refused(tmp_path, content):
    with pytest.raises(MynahError, match="Spreadsheets round long numbers"):
        read(tmp_path, content)


def text_export(body):
    return f"{RULE}\nGuild: Lab\nChannel: general\n{RULE}\n\n{body}"


def test_a_text_export_keeps_paragraphs_and_pastes_and_drops_blocks(tmp_path):
    body = """[09/03/2024 18:01] ana#1234 (pinned)
it broke:

[2024-03-09 17:59:01] ERROR disk

{Embed}
A title

Its second paragraph

{Reactions}
👍

[09/03/2024 18:02] bo


{Forwarded Message}
somebody else's words

[09/03/2024 18:03] bo
oh no
"""
    _, messages = read(tmp_path, text_export(body))
    assert [(message.name, message.text) for message in messages] == [
        ("ana", "it broke:\n\n[2024-03-09 17:59:01] ERROR disk"),
        ("bo", "oh no"),
    ]


@pytest.mark.parametrize(
    "date",
    [
        "09-Mar-24 06:01 PM",
        "3/9/2024 6:01\u202fPM",
        "09/03/2024, 18:01",
        "9/03/2024 6:01 pm",
        "09.03.2024 18:01",
        "9.3.2024 18.01",
        "2024-03-09 6:01 p.m.",
        "2024/03/09 18:01",
        "2024. 3. 9. 오후 6:01",
    ],
)
def test_dates_are_read_in_each_locale(tmp_path, date):
    _, (message,) = read(tmp_path, text_export(f"[{date}] ana\nhello\n"))
    assert when(message) == "2024-03-09 18:01"


def test_a_day_over_twelve_settles_which_number_is_the_month(tmp_path):
    _, messages = read(tmp_path, text_export("[03/09/2024 18:01] ana\none\n\n[03/13/2024 18:01] ana\ntwo\n"))
    assert [when(message) for message in messages] == ["2024-03-09 18:01", "2024-03-13 18:01"]


def test_a_data_package_gives_its_owners_messages_oldest_first(tmp_path):
    friends = '{"id": "502", "username": "bo"},' * 100_000
    save(tmp_path, f'{{"id": "401", "username": "ana", "relationships": [{friends} {{}}]}}', "Konto/user.json")
    save(tmp_path, '{"id": "22", "type": 0, "guild": {"id": "11"}}', "Nachrichten/c22/channel.json")
    _, messages = read(tmp_path, packaged("first <@502>", "", "last"), "Nachrichten/c22/messages.json")
    assert [message.text for message in messages] == ["first @someone", "last"]
    assert messages[1] == Message("last", "3", "22", "401", 1710007380, None, name="ana", server="11", discord=True)


def test_one_file_of_a_package_still_has_one_author(tmp_path):
    _, messages = read(tmp_path, FILES["discord-package-csv"])
    assert [(message.author, message.text) for message in messages] == [("package-owner", text) for text in TEXTS]
