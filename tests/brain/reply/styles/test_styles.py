"""What holds in every style."""

import random

import pytest

from brain.message import Message, MynahError
from brain.reply.styles import megahal
from brain.reply.styles.table import STYLE_TABLE
from brain.request import STYLES, Prompt, Selection
from brain.text.tokens import plain_words
from tests.brain.reply.styles.scenes import converse, has_run, proposed, prose
from tests.brain.talk import attempts, chat, exchanges, replies, sentence, small_talk

PAPERS = ["megahal", "goal", "fractal", "evolve", "template", "recall", "character"]
SECRET = "my spare key sits under the garden gate near the river"
each_style = pytest.mark.parametrize("style", PAPERS)


@pytest.fixture
async def grown(brain):
    """Too large for the starter brain to have a say."""
    short = (f"{word} {thing}" for word in ("what a", "no", "such a", "a fine") for thing in ("piano", "kite", "boat"))
    await brain.learn_all([*small_talk(1050), *chat(*short, channel="#short")])
    assert not brain.young
    return brain


def test_every_style_has_generators():
    assert set(STYLE_TABLE) == set(STYLES)


@each_style
async def test_answers_anything_and_the_same_for_the_same_seed(grown, style):
    for text in ("who painted the piano?", "xyzzy", "", "🙂", "?", "猫", '"(', "kite, " * 1000):
        first, second = [await grown.reply(Prompt(text, style, 7)) for _ in range(2)]
        assert first == second
        assert first.style in (style, "recall" if style == "evolve" else style) and not first.starter


@each_style
@pytest.mark.parametrize("lines", [("tick tock tick tock tick",), ("...", "?!"), ("a",), ("so @cy went", "hi @cy")])
async def test_copes_with_a_brain_of_next_to_nothing(brain, style, lines):
    await brain.learn_all(chat(*lines))
    said = await replies(brain, "tick a", 2, style=style)
    said += filter(None, await attempts(brain, "tick a", 2, style=style, voice="ana"))  # who may have nothing usable
    assert not any("@" in text or text == "tick tock tick tock tick" for text in said)
    assert await attempts(brain, "tick a", 2, style=style, required=("tock", "a")) == [None] * 2


@each_style
@pytest.mark.usefixtures("nothing_seems_sensitive")
async def test_gives_no_members_message_away_and_forgets_it_when_asked(grown, style):
    await grown.learn_all(exchanges(("where is the spare key?", SECRET)))
    found = await replies(grown, "where is the spare key?", 8, style=style)
    if style in ("megahal", "goal", "fractal"):  # the others need a whole piece of it, so they talk of something else
        assert any("key" in text for text in found)
    assert not any(has_run(text, "my spare key sits under the garden gate") for text in found)
    assert await grown.forget(Selection(text="spare")) == 2
    assert not any("sits" in text for text in await replies(grown, "where is the spare key?", 4, style=style))


@each_style
async def test_obeys_the_block_list_and_repeats_nothing(grown, style):
    found = [reply.text for reply in await converse(grown, *["the old piano"] * 8, style=style, blocked=("rain",))]
    assert len(set(found)) == 8
    assert not any("rain" in text for text in found)


@each_style
async def test_speaks_in_one_voice(grown, style):
    words = [f"{a} hoists {b} aloft" for a in ("jim", "the crew", "a gull") for b in ("the piano", "sails", "a kite")]
    await grown.learn_all(Message(text, author="pirate") for text in words)
    found = await replies(grown, "who painted the piano?", 5, style=style, voice="pirate")
    assert set(plain_words(" ".join(found))) <= set(plain_words(" ".join(words)))


@pytest.mark.parametrize("style", ["goal", "fractal", "auto"])
async def test_required_words_come_in_order_whether_or_not_they_ever_did(grown, style):
    rng = random.Random(1)
    for seed in range(12):
        required = tuple(rng.sample(sorted(set(sentence(rng).split())), 2 + seed % 2))
        words = iter(plain_words((await grown.reply(Prompt("hello", style, seed, required=required))).text))
        assert all(word in words for word in required)


@pytest.mark.parametrize("style", ["goal", "fractal"])
async def test_a_required_word_is_found_in_its_exact_form_and_any_case(grown, style):
    await grown.learn_all(prose("Two Pianos fell."))
    assert "Pianos" in (await grown.reply(Prompt("", style, 1, required=("PIANOS",)))).text
    assert await grown.reply(Prompt("", style, 1, required=("piano", "xyzzy"))) is None


async def test_too_many_required_words_are_refused(brain):
    await brain.learn_all(small_talk(5))
    with pytest.raises(MynahError, match="Require fewer"):
        await brain.reply(Prompt("hello", required=("the",) * 17))


async def test_megahal_grows_both_ways_from_the_most_surprising_word(brain):
    lines = ("we saw a walrus on the pier", "then they saw a ship", "it lay on the sand", "a ship is a ship")
    await brain.learn_all(prose(*lines))
    made = proposed(megahal, brain, "a ship or a walrus")
    assert "walrus" in made[0]
    assert "then they saw a walrus on the sand" in made
