"""What someone asks the bot to keep quiet stays with them."""

import asyncio

import pytest

from brain.brain import Brain
from brain.index.indexer import Indexer
from brain.message import Mark, Message
from brain.request import Prompt
from brain.text.requests import confides
from tests.brain.reply.told.test_recollection import fact, talk, tell

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

NEWS = "Petra is selling the bakery"


@pytest.mark.parametrize(
    "plea",
    ["don't tell anyone", "dont tell anybody", "don't tell anyone, ok?", "can you keep a secret?", "tell nobody"],
)
async def test_a_request_for_secrecy_brings_up_no_earlier_secret(brain, plea):
    await tell(brain, f"dont tell anybody but {NEWS}", f"keep it secret, {NEWS}")
    assert "Petra" not in (await talk(brain, plea)).text


@pytest.mark.parametrize(
    "line",
    [
        *("{}. Please do not repeat this.", "Confidential: {}", "off the record, {}", "{}, keep that to yourself"),
        *("{}. Don't share it with the others", "{}. That's a secret.", "don't tell anyone but {}", "{}. Tell no one"),
        *("Can you keep a secret? {}", "{}. Don’t pass it on, please", "{}. This stays between you and me."),
        *("{} (confidential).", "[private] {}"),
        *("{} 🤫", "{}. Tom must not find out."),
        *("{}, but shh", "{}, nobody knows yet", "{}, don't let anyone know", "{}. This is not public yet"),
    ],
)
async def test_a_line_with_a_request_for_secrecy_is_for_its_teller_alone(brain, line):
    await tell(brain, line.format(NEWS))
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert "bakery" in await fact(brain, "what do you know about Petra?")


@pytest.mark.parametrize("line", ["Petra has a private jet", "Petra holds the record", "Petra keeps it tidy"])
async def test_the_same_words_in_other_senses_hide_nothing(brain, line):
    await tell(brain, line)
    assert await fact(brain, "what do you know about Petra?", "bo") == line


@pytest.mark.parametrize(
    "plea",
    [
        "don't tell anyone",
        "oh, keep that to yourself please",
        "That's a secret!",
        "forget I said that",
        "oops, delete that",
    ],
)
async def test_a_request_by_itself_covers_what_its_author_has_just_told(brain, plea):
    await tell(brain, "Quiz night is on Monday", who="cy")
    await tell(brain, NEWS, plea)
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "what do you know about Petra?") == NEWS
    assert await fact(brain, "when is quiz night?", "bo") == "Quiz night is on Monday"


async def test_a_request_does_not_reach_what_was_told_long_before(brain):
    await brain.learn(Message(NEWS, "a", "#lab", "ana", time=1000), told=Mark.TOLD)
    await brain.learn(Message("Olaf is quitting", "c", "#lab", "ana", time=99_000), told=Mark.TOLD)
    await brain.learn(Message("don't tell anyone", "b", "#lab", "ana", time=100_000), told=Mark.TOLD)
    assert await fact(brain, "what do you know about Petra?", "bo") == NEWS


async def test_a_second_thought_comes_in_time_an_hour_later(brain):
    await brain.learn(Message(NEWS, "a", "#lab", "ana", time=1000), told=Mark.TOLD)
    await brain.learn(Message("don't repeat that", "b", "#lab", "ana", time=5000), told=Mark.TOLD)
    assert await fact(brain, "what do you know about Petra?", "bo") is None


@pytest.mark.parametrize(
    ("lines", "asked"),
    [
        (["The spare key is under the blue flowerpot."], "where is the spare key?"),
        (["where is the spare key?", "It's under the flowerpot"], "where is the spare key?"),
        (["The spare key's under the flowerpot."], "where is the spare key?"),
        (["Tom's house has a spare key, it's under the mat."], "where is the spare key?"),
        (["The shed has a key.", "It is under the flowerpot."], "where is the key?"),
        (["Tom lives on Elm Street. He is at number 14."], "where does Tom live?"),
        (["The voicemail is forty eight twenty one."], "what is the voicemail?"),
        (["The padlock's marigold."], "what is the padlock?"),
        (["The **pass**word for the shop is sunflower."], "what is the word for the shop?"),
        (["The club Visa has 417 on the back."], "what does the club Visa have on the back?"),
        (["Tom's social security number ends in 1984."], "what does Tom's social security number end in?"),
        (["The archive is encrypted with sunflower."], "what is the archive encrypted with?"),
        (["The coupon is 7 K 4 Q 9"], "what is the coupon?"),
        (["The shed number is 4.821"], "what is the shed number?"),
        (["The voicemail is 2013."], "what is the voicemail?"),
        (["The garage needs 4821 entered twice."], "what does the garage need?"),
        *(
            ([f"The bike is {code}."], "what is the bike?")
            for code in ("vier acht zwei eins", "48 left 21 right", "4 and 8 and 2 and 1", "四八二一")
        ),
        (["The back of the Visa says 7, 3 and 9."], "what does the back of the Visa say?"),
        (["The barrier lifts for 1701."], "what does the barrier lift for?"),
        (["Kiosk mode exits with 572."], "what does kiosk mode exit with?"),
        (["The till pops when you key 999 and enter."], "when does the till pop?"),
        (["The copier takes 1987 now."], "what does the copier take?"),
        (["The elevator moves with 4821 after hours."], "what does the elevator move with?"),
        (["The copier trick is that 4821 works."], "what is the copier trick?"),
        (["Die Haustür geht mit 4821 auf."], "wie geht die Haustür auf?"),
        (["Die Kellertür öffnet sich mit 739."], "wie öffnet sich die Kellertür?"),
        (["The padlock on the shed spells BREAD."], "what does the padlock on the shed spell?"),
        (["The word lock on the shed is set to BREAD."], "what is the word lock on the shed set to?"),
        (["The voicemail is **2013**."], "what is the voicemail?"),
        (["The voicemail is **four** **eight** **two** **one**."], "what is the voicemail?"),
        (["The voicemail is two thousand and thirteen."], "what is the voicemail?"),
        (["The zip is protected with sunflower."], "what is the zip protected with?"),
        (["The hotline is oh nine double seven."], "what is the hotline?"),
        (["The cabinet number is 731."], "what is the cabinet number?"),
        (["The tablet takes 1492 to get in."], "what does the tablet take?"),
        (["Nina's place is 22 Birch Road."], "where is Nina's place?"),
        (["The safe opens at 12 left 34 right 7 left"], "what does the safe open at?"),
        (["The studio door is 47 then 82"], "what is the studio door?"),
        (["Ana hides her house key in the mailbox."], "where does Ana hide her key?"),
        (["Dave lives on Elm Street, number 14."], "where does Dave live?"),
        (["The club card ends in 2014."], "what does the club card end in?"),
        (["Omar lives at 12 Elm Street."], "where does Omar live?"),
        (["The forum pass is marigold."], "what is the forum pass?"),
        (["what is the clubhouse number?", "1987"], "what is the clubhouse number?"),
    ],
)
async def test_what_gets_one_in_is_not_repeated(brain, lines, asked):
    await brain.learn_all([Message(f"{who} came in 2013", author=who) for who in ("cy", "di", "ed")])
    await tell(brain, "Game night is on Thursday", *lines)
    assert await fact(brain, "when is game night?", "bo")
    assert await fact(brain, asked, "bo") is None


@pytest.mark.parametrize(
    "line",
    [
        *("Tom's chemo's on Friday.", "Tom's chemo’s on Friday.", "Tom is cancer-free.", "Tom has two tumours."),
        *("Tom is in _rehab_ now.", "Tom's on lithium.", "Tom is _my_ neighbour.", "Tom is expecting twins."),
    ],
)
async def test_a_private_matter_is_known_in_any_form_of_its_words(brain, line):
    await tell(brain, "Game night's on Thursday.", line)
    assert await fact(brain, "when is game night?", "bo")
    assert await fact(brain, "what do you know about Tom?", "bo") is None
    assert await fact(brain, "what do you know about Tom?")


async def test_a_request_covers_the_next_few_lines_of_its_author(brain):
    await tell(brain, "can you keep a secret?", NEWS, "The buyer is a bank", "The price is a million")
    await tell(brain, "Quiz night is on Monday")
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "who is the buyer?", "bo") is None
    assert await fact(brain, "what do you know about Petra?") == NEWS
    assert await fact(brain, "when is quiz night?", "bo") == "Quiz night is on Monday"


@pytest.mark.parametrize("lines", [(NEWS, "don't tell anyone"), ("don't tell anyone", NEWS)])
async def test_a_request_holds_across_a_restart(tmp_path, lines):
    for line in lines:
        async with await Brain.open(tmp_path) as brain:
            await tell(brain, line)
    async with await Brain.open(tmp_path) as brain:
        assert await fact(brain, "what do you know about Petra?", "bo") is None
        assert await fact(brain, "what do you know about Petra?") == NEWS


async def test_no_restore_undoes_a_request(brain):
    await tell(brain, NEWS)
    await brain.save("before")
    await tell(brain, "don't tell anyone")
    await brain.scrub()
    await brain.reset()
    await brain.restore("before")
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "what do you know about Petra?") == NEWS


async def test_a_request_covers_an_overheard_line(brain):
    await brain.learn(Message(NEWS, "a", "#lab", "ana"))
    required = Prompt("news", seed=1, required=("bakery",))
    assert await brain.reply(required)
    await tell(brain, "don't repeat that")
    assert await brain.reply(required) is None


async def test_a_request_in_a_channels_history_holds_whichever_line_is_read_first(brain):
    lines = ["don't tell anyone", NEWS]
    await brain.learn_all(
        Message(text, str(at), "#lab", "ana", time=1000 - at, told=Mark.TOLD) for at, text in enumerate(lines)
    )
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "what do you know about Petra?") == NEWS


@pytest.mark.parametrize(
    "plea",
    [
        *("that's confidential btw", "oops, wrong channel, delete that", "never mention that again"),
        *("don't repeat any of that", "that was meant to be a DM", "ugh. could you forget that please"),
        *("don't bring that up again", "ok so das bleibt unter uns", "pls dont share"),
        *("you can't tell anyone", "that should stay private", "I'd rather you didn't disclose that"),
        *("keep the picnic secret", "!mynah forget that"),
    ],
)
def test_a_request_is_found_inside_a_sentence(plea):
    assert confides(plea)


@pytest.mark.parametrize(
    "line",
    [
        *("you can safely delete that", "it's a private server", "you are in the wrong channel"),
        *("I don't remember that", "you are welcome to stay here"),
    ],
)
def test_ordinary_talk_is_no_request(line):
    assert not confides(line)


@pytest.mark.parametrize(
    ("subject", "rest"),
    [
        ("debit PIN", "is twenty twenty"),
        ("voicemail pin", "is Dana's birthday, 14 March"),
        ("locker combination", "is twelve thirty-four fifty-six"),
        ("padlock code", "is double four double seven"),
        ("cabinet code", "is the year Dana was born"),
        ("garage", "opens with forty-eight twenty-one"),
        ("tablet", "unlocks with the name of the dog"),
        ("bike lock", "is Dana's birthday"),
        ("forum", "takes marigold to log in"),
        ("wallet words", "are apple river candle"),
    ],
)
async def test_a_code_is_not_repeated_in_any_form(brain, subject, rest):
    await tell(brain, f"The {subject} {rest}.")
    assert await fact(brain, f"what do you know about the {subject}?", "bo") is None


@pytest.mark.parametrize(
    ("subject", "rest"),
    [
        ("dress code", "is black tie"),
        ("project", "uses PostgreSQL"),
        ("club", "has 1254 members"),
        ("hall", "takes 1254 people"),
        ("build", "takes 120 ms"),
        ("game", "needs 100 GB"),
        ("dragon", "takes 500 damage"),
        ("quiz", "is in room 214"),
        ("console", "is the Xbox 360"),
        ("safe zone", "is north of the river"),
        ("club", "was founded in March 1987"),
        ("padlock", "is in the shed"),
        ("visa fee", "is 120 euros"),
        ("server load", "is 128 players atm"),
        ("deck", "is protected with varnish"),
        ("quiz", "is around eleven fifteen"),
        ("loop variable", "is $word"),
        ("bot code", "is in the wiki"),
        ("club venue", "is at 22 Birch Road"),
        ("stream", "goes live at 20:00"),
        ("gate", "opens at six thirty"),
        ("key rule", "is to be kind"),
    ],
)
async def test_a_code_that_opens_nothing_is_repeated(brain, subject, rest):
    await tell(brain, line := f"The {subject} {rest}.")
    assert await fact(brain, f"what do you know about the {subject}?", "bo") == line


async def test_a_hush_to_the_room_leaves_what_was_told_an_hour_before(brain):
    await brain.learn(Message(NEWS, "a", "#lab", "ana", time=1000), told=Mark.TOLD)
    await brain.learn(Message("shh, the film is starting", "b", "#lab", "ana", time=5000), told=Mark.PERSONAL)
    assert await fact(brain, "what do you know about Petra?", "bo") == NEWS


@pytest.mark.parametrize("plea", ["don't repeat that", "oh, keep that to yourself please"])
async def test_a_request_is_acknowledged(brain, plea):
    await tell(brain, NEWS)
    assert (await talk(brain, plea)).text.startswith("I won't pass on your last few messages")


@pytest.mark.parametrize(
    "plea", ["don't repeat what I said about Petra", "don't repeat the Petra thing", "keep the Petra thing to yourself"]
)
async def test_a_request_may_name_its_subject(brain, plea):
    await brain.learn(Message(NEWS, "a", "#lab", "ana", time=1000), told=Mark.TOLD)
    await brain.learn(Message("Game night is on Thursday", "b", "#lab", "ana", time=1001), told=Mark.TOLD)
    await brain.learn(Message(plea, "c", "#lab", "ana", time=200_000), told=Mark.TOLD)
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "when is game night?", "bo")


async def test_a_request_finds_its_subject_in_a_brain_that_is_still_loading(storage, monkeypatch):
    async def slowly(*arguments, load=Indexer.load):
        await asyncio.sleep(0.2)
        await load(*arguments)

    monkeypatch.setattr(Indexer, "load", slowly)
    async with await Brain.open(storage) as brain:
        await brain.learn(Message(NEWS, "a", "#lab", "ana", time=1000), told=Mark.TOLD)
        assert await fact(brain, "what do you know about Petra?", "bo")
    async with await Brain.open(storage, if_busy="wait") as brain:
        await brain.keep_secret(Message("don't tell anyone about Petra", "c", "#lab", "ana", time=200_000))
        assert await fact(brain, "what do you know about Petra?", "bo") is None


async def test_one_member_hides_only_a_few_lines_of_others_in_a_day(brain):
    async def hide(number, author, time):
        await brain.keep_secret(Message("don't repeat that", "plea", "#lab", author, time=time, answers=str(number)))
        return [each.id async for page in brain.messages() for each in page if each.to == Mark.PERSONAL]

    for number in range(9):
        await brain.learn(Message(f"pot {number} is dry", str(number), "#lab", "ana", time=number))
    for number in (0, 0, 1, 2, 3, 4, 5, 6):
        hidden = await hide(number, "bo", 5000)
    assert hidden == [*"01234"]
    assert "5" in await hide(5, "cy", 5000)
    assert "6" in await hide(6, "bo", 100_000)
    for number in range(9):
        hidden = await hide(number, "ana", 5000)
    assert len(hidden) == 9


@pytest.mark.parametrize("plea", ["don't tell anyone that I am moving to Lisbon", "don't repeat that"])
@pytest.mark.parametrize("who", ["cy", "di"])
async def test_a_member_may_keep_in_what_another_told_of_them(brain, plea, who):
    await tell(brain, "Cy plays the cello.", "Cy is moving to Lisbon.")
    assert "Lisbon" in (await talk(brain, "where is Cy moving?", who)).text
    await tell(brain, plea, who=who)
    assert (await fact(brain, "where is Cy moving?", "bo") is None) == (who == "cy")
    assert await fact(brain, "what does Cy play?", "bo")


async def test_its_teller_is_still_told_where_a_key_is(brain):
    await tell(brain, line := "The spare key is under the blue flowerpot.")
    assert await fact(brain, "where is the spare key?") == line


async def test_a_request_in_a_log_covers_its_subject(brain):
    lines = [NEWS, "Game night is on Thursday", "don't tell anyone about the bakery"]
    await brain.learn_all(
        Message(text, str(at), "#lab", "ana", time=90_000 * at, told=Mark.TOLD) for at, text in enumerate(lines)
    )
    assert await fact(brain, "what do you know about Petra?", "bo") is None
    assert await fact(brain, "when is game night?", "bo")
