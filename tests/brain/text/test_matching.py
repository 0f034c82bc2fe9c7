"""`forget` and `block` agree on what is the same word."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from brain.request import Selection
from brain.text.blocklist import Blocklist
from brain.text.matching import Phrase
from tests.brain.talk import chat, texts

CASES = [
    (
        "zorblat",
        [
            "_zorblat_",
            "a __Zorblat__",
            "❤️zorblat",
            "ｚｏｒｂｌａｔ",
            "𝐳𝐨𝐫𝐛𝐥𝐚𝐭 x",
            "zorblat™",
            "Zorblat's",
            "zorblat이 왔다",
        ],
        ["zorblats", "unzorblat"],
    ),
    ("istanbul", ["İstanbul", "İSTANBUL'da kaldım"], ["istanbullu"]),
    ("ısparta", ["ISPARTA", "Isparta güzel"], ["sparta"]),
    ("Straße", ["STRASSE"], ["strassen"]),
    ("민수", ["민수가 왔다", "민수에게는 비밀", "민수야", "민수랑 놀자"], ["민수동", "국민수당"]),
    ("전문", ["전문을 읽어"], ["전문가"]),
    ("سلمان", ["قلت لسلمان"], ["مسلمان"]),
    ("猫", ["今日は猫と遊んだ"], ["犬と遊んだ"]),
    ("❤️", ["love ❤️", "so❤"], ["sunny ☀️", "hot ❤️‍🔥"]),
    ("🇺🇸", ["from 🇺🇸"], ["from 🇦🇺🇸🇪"]),
    ("1️⃣", ["pick 1️⃣"], ["pick 1", "pick 2️⃣"]),
    (":D", ["yay :D", "yay:D"], ["I'd go", "plan D", "see :Dog: there", "oh no D:"]),
    ("D:", ["oh no D:"], ["I'd go", "plan D", "yay :D"]),
    (":3", ["cute :3"], ["at 10:30", "won 2:3", "all 3"]),
    (":/", ["hm :/"], ["in C:/Games"]),
    ("<3", ["you <3"], ["under <30", "all 3"]),
    ("+1", ["big +1"], ["just 1"]),
    (":smile:", ["so :smile:"], ["a smile"]),
    ("c++", ["in C++"], ["in C", "in c#"]),
    ("nice 🍆", ["Nice 🍆!"], ["nice day"]),
]


async def left_after_forgetting(brain, phrase, said):
    tally = await brain.learn_all(chat(*said))
    assert tally.learned == len(said)
    await brain.forget(Selection(text=phrase))
    return await texts(brain)


@pytest.mark.parametrize(("phrase", "same", "other"), CASES)
async def test_forget_erases_the_same_word_and_no_other(brain, phrase, same, other):
    assert await left_after_forgetting(brain, phrase, [*same, *other]) == other


@pytest.mark.parametrize(("phrase", "same", "other"), CASES)
async def test_block_sees_the_same_word_and_no_other(brain, phrase, same, other):
    await brain.learn_all(chat(*same, *other), blocked=[phrase])
    assert await texts(brain) == other


@pytest.mark.parametrize(
    ("phrase", "other"), [("don", "I don't"), ("d", "I'd go"), ("resume", "my résumé"), ("case", "in snake_case")]
)
async def test_forget_takes_no_part_of_a_word_nor_a_look_alike(brain, phrase, other):
    assert await left_after_forgetting(brain, phrase, [other, f"a {phrase}"]) == [other]


@pytest.mark.parametrize(
    ("typed", "other"),
    [
        ("bo: try rebooting", ["cy: try rebooting", "bo: try rebooting twice", "try rebooting"]),
        ("@bo thanks", ["cy: thanks", "bo: sure"]),
        ("bo: well, that is odd", ["that is odd"]),
        ("see https://example.org/a", ["see you", "did you see https://example.org/b today"]),
        ("bo: the notes at https://example.org/a are old", ["the notes are old"]),
        ("bo: https://example.org/a", ["cy: https://example.org/b", "bo: hello"]),
        ("he ||dies|| at the end", ["he laughs at the end"]),
    ],
)
async def test_a_message_pasted_as_it_was_typed_matches_it_alone(brain, typed, other):
    await brain.learn_all(chat(*other, channel="#den"))
    before = await texts(brain)
    assert len(before) == len(other)
    assert await left_after_forgetting(brain, typed, [typed]) == before


async def test_a_link_alone_erases_no_message_with_another(brain):
    assert len(await left_after_forgetting(brain, "https://example.org/a", ["bo: https://example.org/b"])) == 1


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=12).map(str.strip))
def test_any_phrase_is_found_in_a_text_that_holds_it(phrase):
    assume(Blocklist([phrase]))
    assert Phrase(phrase).within(f"so {phrase} then")
    assert Blocklist([phrase]).lists(f"so {phrase} then")
