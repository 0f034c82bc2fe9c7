"""A request for secrecy covers its author's lines on the subject that it names, and the bot says what it covers."""

import pytest
from msgspec.structs import replace

from adapters.contract import Edited, Person, Room
from bot.times import DAY
from brain.brain import Brain
from brain.message import Mark
from tests.bot.privacy.test_secrecy_reach import OLD, OLD_QUESTION, in_private
from tests.bot.stage import ANA, BO, GENERAL, IRC_ANA, LAB, MOD, RANDOM, STAFF, restricted
from tests.discord_world import small_talk

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

PARTY, WHERE = "The party is at the boathouse.", "where is the party?"
NAMING = [
    "don't tell anyone about the party",
    "don't tell anyone about the surprise party for Tom until Friday",
    "please don't tell anyone where the party is",
    "keep the party to yourself",
    "don't tell anyone about the cake, his gift, or the party, ok?",
    "don't tell anyone about Dr. Lee's party",
    "don't tell anyone about the cake. And don't bring up the party. Game night is still on.",
    "stop telling people about the party",
    "forget about the party",
    "don't tell anyone about:\n- the cake\n- the party",
    "sag niemandem etwas über die Party",
]


async def kept_in(stage):
    await stage.restart()
    async with await Brain.open(stage.storage, "discord-1", write=False) as brain:
        return [each.text async for page in brain.messages() for each in page if each.to == Mark.PERSONAL]


@pytest.mark.parametrize("plea", NAMING)
async def test_it_covers_an_overheard_line_however_old(stage, plea):
    await stage.say(PARTY)
    await stage.say("The boat is red")
    await stage.ask(plea, ANA, after=9 * DAY)
    assert PARTY in await kept_in(stage)
    assert "The boat is red" not in await kept_in(stage)


@pytest.mark.parametrize("plea", NAMING)
async def test_it_covers_what_its_author_says_later(stage, plea):
    promise = await stage.ask(plea, ANA)
    assert "say later" in promise or "noch sagst" in promise
    await stage.restart()
    assert "nobody but you" in await stage.ask(PARTY, ANA, after=9 * DAY)
    await stage.say(overheard := "that party will have a band")
    await stage.ask(OLD, ANA, after=DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert overheard in await kept_in(stage)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


async def test_its_author_can_announce_the_subject_after_all(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(f"tell everyone: {PARTY}", ANA, after=DAY)
    assert await stage.ask(WHERE, BO) == PARTY


async def test_it_does_not_bind_what_others_say_later(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(PARTY, MOD, after=DAY)
    assert await stage.ask(WHERE, BO) == PARTY


@pytest.mark.parametrize(
    ("plea", "is_covered"),
    [
        (NAMING[2], True),
        ("don't tell anyone about the cake or the party. Love you!", True),
        ("don't tell anyone about the party boat", False),
        ("don't tell the party", False),
        ("don't tell anyone about the cake. See everyone at the party!", False),
        ("forget about the party, where is the game?", False),
    ],
)
async def test_it_covers_what_another_has_told_if_it_names_that(stage, plea, is_covered):
    await stage.ask(PARTY, ANA)
    await stage.ask(plea, MOD, after=DAY)
    assert ("boathouse" not in await stage.ask(WHERE, BO)) == is_covered


@pytest.mark.parametrize(
    "plea", ["don't repeat anything I tell you", "off the record from now on", "everything I say is secret"]
)
async def test_a_request_about_everything_has_no_end(stage, plea):
    await stage.ask(OLD, ANA)
    await stage.ask("The mascot is a heron.", ANA, after=9 * DAY)
    assert "tell me later" in await stage.ask(plea, ANA, after=9 * DAY)
    await stage.restart()
    await stage.ask(PARTY, ANA, after=9 * DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert "Thursday" not in await stage.ask(OLD_QUESTION, BO)


async def test_a_request_that_holds_a_password_promises_nothing_of_later_lines(stage):
    assert "can't cover later" in await stage.ask("don't tell anyone about the party, the door code is 4821", ANA)


async def test_a_bare_request_covers_all_that_its_author_has_just_said_there(stage):
    await stage.say(OLD)
    for line in (PARTY, "yeah", "really", "wild right", "anyway"):
        await stage.say(line, after=DAY if line == PARTY else 60)
    await stage.ask("don't repeat that", ANA)
    assert PARTY in await kept_in(stage)
    assert OLD not in await kept_in(stage)


@pytest.mark.parametrize("then", ["nothing", "restart", "move"])
async def test_a_line_that_was_confided_in_private_is_not_blurted_to_its_tellers_room(stage, then):
    await stage.ask(news := "Tom is selling the bakery.", ANA)
    assert await stage.ask("who is Tom?", ANA) == news
    await in_private(stage, "don't repeat that")
    room = restricted(GENERAL) if then == "move" else GENERAL
    await stage.survey(room)
    if then == "restart":
        await stage.restart()
    assert "bakery" not in await stage.ask("who is Tom?", ANA, room)
    assert await stage.ask("what do you know about Tom?", ANA, room) == news


@pytest.mark.parametrize(("plea", "between"), [("don't repeat that", 0), (NAMING[0], 250)])
async def test_a_backfill_carries_a_request_to_older_pages(stage, plea, between):
    stage.post(PARTY, told=Mark.TOLD)
    for line in small_talk(between):
        stage.post(line, MOD, after=DAY)
    stage.post(plea, told=Mark.TOLD)
    for line in small_talk(99):
        stage.post(line, MOD)
    await stage.command("backfill")
    assert PARTY in await kept_in(stage)


async def test_it_covers_a_line_that_is_edited_onto_its_subject(stage):
    await stage.ask(NAMING[0], ANA)
    await stage.ask(OLD, ANA, after=DAY)
    await stage.happen(Edited(GENERAL, replace(stage.past[GENERAL.channel][-1], text=PARTY)))
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert PARTY in await kept_in(stage)


@pytest.mark.parametrize(("named", "called"), [("@Tom", "@Tom"), ("@Tom", "Tom"), ("Tom", "@Tom")])
async def test_a_mention_is_the_same_subject_as_the_name(stage, named, called):
    await stage.ask(f"{called} is moving to Lisbon.", ANA)
    await stage.ask(OLD, ANA, after=2 * DAY)
    await stage.ask(f"don't tell anyone about {named}", ANA, after=2 * DAY)
    await stage.ask(f"{called} is buying a loft.", ANA, after=DAY)
    assert "Lisbon" not in await stage.ask("where is Tom moving?", BO)
    assert "loft" not in await stage.ask("what is Tom buying?", BO)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


async def test_a_line_that_has_the_subject_as_a_pronoun_is_not_given(stage):
    for line in ("Tom is the treasurer.", "He is moving to Lisbon."):
        await stage.ask(line, ANA)
    assert "Lisbon" in await stage.ask("who is moving to Lisbon?", BO)
    await stage.ask(OLD, ANA, after=2 * DAY)
    await stage.ask("don't tell anyone about Tom", ANA, after=2 * DAY)
    assert "moving" not in await stage.ask("who is moving to Lisbon?", BO)


async def test_a_vague_subject_does_not_take_the_place_of_the_last_run(stage):
    await stage.say("good stuff everyone")
    await stage.ask(PARTY, ANA)
    await stage.ask("don't tell anyone about this stuff", ANA, after=2 * DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)


@pytest.mark.parametrize(("first", "then"), [(GENERAL, STAFF), (STAFF, GENERAL), (STAFF, restricted(STAFF))])
async def test_it_holds_among_other_readers(stage, first, then):
    await stage.listen(STAFF)
    await stage.ask(NAMING[0], ANA, first)
    for line in (PARTY, OLD):
        await stage.ask(line, ANA, then, after=DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO, then)
    assert await stage.ask(OLD_QUESTION, BO, then) == OLD


@pytest.mark.parametrize("line", ["shh, from now on we use tabs", "can I message you privately about the party"])
async def test_a_casual_phrase_binds_no_later_line(stage, line):
    await stage.say(line)
    await stage.ask(PARTY, ANA, after=DAY)
    assert await stage.ask(WHERE, BO) == PARTY


async def test_a_line_for_everyone_is_free_straight_after_a_request_and_after_a_backfill(stage):
    await stage.ask(NAMING[0], ANA, told=Mark.TOLD)
    await stage.ask(f"tell everyone: {PARTY}", ANA, told=Mark.TOLD)
    await stage.ask(needs := "The party needs a band.", MOD, told=Mark.TOLD)
    await stage.command("backfill")
    assert await stage.ask(WHERE, BO) == PARTY
    assert await stage.ask("what does the party need?", BO) == needs


async def test_a_backfills_old_request_does_not_replace_one_that_waits(stage):
    stage.post("don't repeat that", told=Mark.TOLD)
    stage.now += 9 * DAY
    await in_private(stage, "don't tell anyone what I tell you next")
    await stage.command("backfill")
    await stage.listen(STAFF)
    await stage.ask(PARTY, ANA, STAFF)
    assert "boathouse" not in await stage.ask(WHERE, BO, STAFF)


async def test_a_request_in_private_covers_an_overheard_line_on_its_subject(stage):
    await stage.say(PARTY)
    assert "1 message" in await in_private(stage, NAMING[0])
    assert await kept_in(stage) == [PARTY]


async def test_say_tells_what_a_request_covers(stage):
    assert "say later" in await stage.tells(f"say {NAMING[0]}", ANA)


async def test_it_covers_what_others_have_just_said_back(stage):
    await stage.say("Tom is moving to Lisbon")
    for line in ("Tom is moving to Lisbon?!", "Lisbon?", "my bike is moving nicely today"):
        await stage.say(line, MOD if "?!" in line else BO)
    await stage.ask("don't repeat that", ANA)
    assert [each for each in await kept_in(stage) if "?" in each or "bike" in each] == [
        "Tom is moving to Lisbon?!",
        "Lisbon?",
    ]


async def test_a_member_keeps_in_what_has_just_been_told_of_them(stage):
    await stage.ask("Tom is moving to Lisbon.", ANA)
    await stage.ask("please don't tell anyone that", Person("106", "Tom"))
    assert "Lisbon" not in await stage.ask("where is Tom moving?", BO)


@pytest.mark.parametrize(
    ("plea", "silence", "is_covered"),
    [
        ("DO 👏 NOT 👏 REPEAT 👏 THAT", 600, True),
        ("don't repeat that", 3, False),
        ("don't tell anyone what ana said", 3, True),
        ("forget what ana just said", 3, True),
        ("don't repeat what bo said", 600, False),
    ],
)
async def test_a_bystanders_request_may_mean_the_line_just_before_it(stage, plea, silence, is_covered):
    await stage.say("my cat is on the roof", MOD)
    await stage.ask(PARTY, ANA, after=silence)
    await stage.ask(plea, MOD)
    assert ("boathouse" not in await stage.ask(WHERE, BO)) == is_covered


async def test_it_covers_an_older_line_that_is_backfilled_after_it(stage):
    stage.post(PARTY, room=RANDOM, told=Mark.TOLD)
    await stage.ask(NAMING[0], ANA, after=9 * DAY)
    await stage.listen(RANDOM)
    await stage.command("backfill", room=RANDOM)
    assert PARTY in await kept_in(stage)


async def test_it_outlasts_a_restore_to_before_it(stage):
    await stage.ask(OLD, ANA)
    await stage.command("save before")
    await stage.ask(NAMING[0], ANA, after=2 * DAY)
    await stage.confirmed("restore before")
    await stage.ask(PARTY, ANA, after=DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)


@pytest.mark.parametrize("privately", [False, True])
async def test_a_bare_request_covers_a_line_that_is_backfilled_after_it(stage, privately):
    stage.post(PARTY, room=RANDOM, told=Mark.TOLD)
    stage.now += 7200
    await (in_private(stage, "don't repeat that") if privately else stage.ask("don't repeat that", ANA))
    await stage.listen(RANDOM)
    await stage.command("backfill", room=RANDOM)
    assert PARTY in await kept_in(stage)


async def test_no_backfill_finds_what_was_said_before_a_forgetme(stage):
    stage.post(PARTY)
    stage.now += 60
    await stage.confirmed("forgetme", ANA)
    await stage.say("hello all", BO)
    await stage.command("optin", ANA)
    stage.post(OLD)
    await stage.command("backfill")
    assert await stage.stored() == {"discord-1": ["hello all", OLD]}


async def test_a_request_in_a_thread_covers_the_line_that_it_was_opened_on(stage):
    await stage.ask(PARTY, ANA)
    thread = Room(GENERAL.platform, GENERAL.server, stage.past[GENERAL.channel][-1].id, GENERAL.channel)
    await stage.say("please keep this between us", ANA, thread, after=DAY)
    assert "boathouse" not in await stage.ask(WHERE, BO)


@pytest.mark.parametrize("has_told", [False, True])
@pytest.mark.parametrize("plea", ["don't repeat that", "oops, wrong channel"])
async def test_a_bystander_may_mean_the_fact_that_the_bot_has_just_repeated(stage, has_told, plea):
    await stage.ask(PARTY, ANA)
    if has_told:
        await stage.ask(OLD, MOD, after=DAY)
    assert await stage.ask(WHERE, BO, after=60 if has_told else DAY) == PARTY
    await stage.ask(plea, MOD, after=600)
    assert (await stage.ask(WHERE, BO) == PARTY) == (has_told or "oops" in plea)


@pytest.mark.parametrize("way", ["quoting", "linking"])
async def test_a_request_may_quote_or_link_to_a_line(stage, way):
    await stage.ask(PARTY, ANA)
    link = f"https://discord.com/channels/1/10/{stage.past[GENERAL.channel][-1].id}"
    await stage.ask(OLD, MOD, after=2 * DAY)
    await stage.ask(
        f"> {PARTY}\ndon't repeat this" if way == "quoting" else f"don't repeat this: {link}", MOD, after=2 * DAY
    )
    assert "boathouse" not in await stage.ask(WHERE, BO)
    assert await stage.ask(OLD_QUESTION, BO) == OLD


async def test_erasing_a_replys_sources_takes_each_telling_of_its_fact(stage):
    for _ in range(2):
        await stage.ask(PARTY, ANA, after=2 * DAY)
    assert await stage.ask(WHERE, BO, after=2 * DAY) == PARTY
    await stage.confirmed("why")
    assert "boathouse" not in await stage.ask(WHERE, BO)


async def test_a_subject_is_found_in_the_middle_of_a_long_message(stage):
    await stage.say(
        f"Off the record. {'It was a long week. ' * 50}Don't tell anyone about the party. {'It was fun. ' * 50}"
    )
    assert "nobody but you" in await stage.ask(PARTY, ANA, after=9 * DAY)


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{limit}: {PARTY}"
            for limit in ("tell everyone except Bo", "only tell the mods", "mods only", "note to self")
        ),
        f"{PARTY} Only tell me.",
    ],
)
async def test_a_fact_for_some_is_given_to_no_others(stage, line):
    assert "won't pass on" in await stage.ask(line, ANA)
    assert "boathouse" not in await stage.ask(WHERE, BO)


@pytest.mark.parametrize(
    ("first", "second", "is_covered"),
    [
        ("don't tell anyone about the cake.", "or the party", True),
        ("don't repeat that", "same goes for the party", True),
        ("don't tell anyone", "about the party", True),
        ("please don't", "tell anyone about the party", True),
        ("don't tell anyone about the cake", "and when is the party?", False),
        ("don't tell anyone about the cake", "also good luck with the party", False),
    ],
)
async def test_a_request_may_go_on_in_the_next_message(stage, first, second, is_covered):
    for line in (first, second):
        await stage.ask(line, ANA)
    await stage.ask(PARTY, ANA, after=2 * DAY)
    assert (await stage.ask(WHERE, BO) != PARTY) == is_covered


async def test_a_subject_may_be_a_name_that_is_also_a_little_word(stage):
    await stage.ask("don't tell anyone about May", ANA)
    await stage.ask("The cake for May is at the boathouse.", ANA, after=2 * DAY)
    assert "boathouse" not in await stage.ask("where is the cake?", BO)


async def test_it_covers_an_echo_that_follows_it(stage):
    for line, who in (("Tom is moving to Lisbon", ANA), ("don't tell anyone", ANA), ("Lisbon?! wow", BO), ("hm", BO)):
        await stage.say(line, who)
    for line in ("Lisbon!", "moving?", "Tom?"):
        await stage.say(line, MOD)
    assert (await kept_in(stage))[2:] == ["Lisbon?! wow", "Lisbon!", "moving?"]


async def test_a_private_matter_that_is_edited_in_covers_its_sequel(stage):
    await stage.ask("Tom has news.", ANA)
    first = stage.past[GENERAL.channel][-1]
    await stage.ask(trip := "Tom is going to Lisbon.", ANA)
    assert await stage.ask("where is Tom going?", BO) == trip
    await stage.happen(Edited(GENERAL, replace(first, text="Tom has cancer.")))
    assert "Lisbon" not in await stage.ask("where is Tom going?", BO)


async def test_a_sequel_is_withheld_after_a_change_of_nick(stage):
    await stage.ask("Tom has cancer.", IRC_ANA, LAB)
    away = Person(IRC_ANA.author.replace("ana!", "ana_away!"), "ana_away")
    for line in ("The ward is in Lisbon.", "Tom is going to Lisbon."):
        await stage.ask(line, away, LAB)
    for asked in ("where is the ward?", "where is Tom going?"):
        assert "Lisbon" not in await stage.ask(asked, Person("irc.test/cy!c@far", "cy"), LAB)


@pytest.mark.parametrize("plea", ["keep the following to yourself", "don't repeat the next line"])
async def test_the_following_is_no_subject(stage, plea):
    assert "three that you tell me next" in await stage.ask(plea, ANA)


async def test_it_covers_an_old_line_that_is_edited_just_after_it(stage):
    await stage.ask("The band is at the boathouse.", ANA)
    old = stage.past[GENERAL.channel][-1]
    await stage.ask(OLD, ANA, after=3 * DAY)
    await stage.ask("keep this between us", ANA)
    await stage.happen(Edited(GENERAL, replace(old, text=PARTY, edited=stage.now + 5)))
    assert PARTY in await kept_in(stage)
