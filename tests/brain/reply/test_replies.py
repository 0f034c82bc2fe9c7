import math
import random
from collections import Counter
from itertools import pairwise

import pytest

from brain.brain import Brain
from brain.message import MAX_TEXT, Kind, Message, MynahError
from brain.request import STYLES, Pattern, Persona, Prompt, Selection
from tests.brain.talk import START, attempts, chat, exchanges, replies, small_talk, stored


async def say(brain, text, number=0, seed=1):
    """Have the brain reply in #lab, and tell it that the reply was sent."""
    reply = await brain.reply(Prompt(text, channel="#lab", seed=seed))
    await brain.said(reply, Message(reply.text, f"sent{number}", "#lab", "mynah", START, answers=None))
    return reply


async def test_learns_which_invented_word_answers_which(brain):
    rng = random.Random(1)
    filler = ["mib", "tak", "lun", "vosh", "rell", "gup", "snee", "darf", "plo", "wix"]
    pairs = [
        (" ".join([*rng.sample(filler, 2), question]) + "?", " ".join([answer, *rng.sample(filler, 2)]))
        for question, answer in [("blick", "zorp"), ("frum", "quell"), ("dax", "neem")] * 10
    ]
    await brain.learn_all(exchanges(*pairs))
    first = (await brain.associations("BLICK"))[0]
    assert (first.word, first.count) == ("zorp", 10)
    assert all("zorp" in text for text in await replies(brain, "wug blick fep?"))


async def test_associations_rank_by_mutual_information_and_not_by_count(brain):
    pairs = [("blick?", "well zorp")] * 8 + [("blick?", "well")] * 4 + [("frum?", "well quell")] * 30
    pairs = [(f"{question} q{n}", f"{answer} a{n}") for n, (question, answer) in enumerate(pairs)]
    await brain.learn_all(
        Message(text, f"{n}{side}", answers=f"{n}q" if side == "a" else None)
        for n, pair in enumerate(pairs)
        for side, text in zip("qa", pair, strict=True)
    )
    first, second = await brain.associations("blick", 2)
    assert [(each.word, each.count) for each in (first, second)] == [("zorp", 8), ("well", 12)]
    # Twelve answers, in a brain of 84 lines. Four is added to what was seen and to what chance would give.
    assert first.bits == pytest.approx(math.log2((8 + 4) / (12 * 8 / 84 + 4)))
    assert second.bits == pytest.approx(math.log2((12 + 4) / (12 * 42 / 84 + 4)))


async def test_surprise_and_entropy_agree_with_counting_by_hand(brain):
    talk = small_talk(200)
    await brain.learn_all(talk)
    lines = [["", *message.text.split(), ""] for message in await stored(brain)]
    after_the = Counter(b for line in lines for a, b in pairwise(line) if a == "the")
    seen, tokens = after_the.total(), sum(len(line) - 1 for line in lines)
    alone = (sum(line.count("baker") for line in lines) + 0.5) / (tokens + 1)
    _, baker, unknown = await brain.surprise("the baker zzyzx")
    assert baker.bits == pytest.approx(-math.log2((after_the["baker"] + 4 * alone) / (seen + 4)))
    assert baker.entropy == pytest.approx(-sum(n / seen * math.log2(n / seen) for n in after_the.values()))
    assert unknown.bits > baker.bits + 8


async def test_keywords_are_the_surprising_words_stemmed_and_with_the_person_swapped(brain):
    await brain.learn_all([*small_talk(200), *chat("one walrus sings", channel="#zoo")])
    keywords = (await brain.reply("my friend and the walruses")).keywords
    assert keywords[0] == "walruses"
    assert "your" in keywords
    assert not {"my", "the"} & set(keywords)


@pytest.mark.parametrize("size", [0, 1100])
async def test_a_reply_is_explained_later_as_it_would_have_been_at_once(brain, size):
    await brain.learn_all(small_talk(size))
    listed = set()
    for text in ("how are you?", "do you like music?", *(each.text for each in small_talk(10))):
        full, bare = [await brain.reply(Prompt(text, seed=1, explained=each)) for each in (True, False)]
        assert (bare.keywords, bare.associations) == ((), ())
        later = await brain.explain(bare)
        assert (later.keywords, set(later.associations)) == (full.keywords, set(full.associations))
        listed.update(later.associations)
    assert listed


async def test_a_later_explanation_has_nothing_that_was_erased_or_blocked_meanwhile(brain):
    await brain.learn_all([*small_talk(1100), *exchanges(*[("any walrus news?", "tusks mostly")] * 3)])
    reply = await brain.reply(Prompt("walrus news?", seed=1, explained=False))
    assert "tusks" in (await brain.explain(reply)).associations
    assert (await brain.explain(reply, blocked=["news"])).keywords == ("walrus",)
    await brain.forget(Selection(text="tusks"))
    assert "tusks" not in (await brain.explain(reply)).associations
    await brain.forget(Selection(text="walrus"))
    assert "walrus" not in (await brain.explain(reply)).keywords


async def test_the_same_seed_and_brain_give_the_same_reply_also_after_a_restart(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        for message in small_talk(600):
            await brain.learn(message)
            await brain.flush()
        before = await replies(brain, "who found the kite?", 8)
    async with await Brain.open(tmp_path, write=False) as brain:
        assert await replies(brain, "who found the kite?", 8) == before
    assert len(set(before)) > 1
    assert all("kite" in text for text in before)


async def test_uses_a_word_taught_a_moment_ago(brain):
    await brain.learn_all(small_talk(1500))
    await brain.learn(Message("the mayor painted a zorblat in the rain last week", "x", "#lab", "cy", START + 9e4))
    said = await replies(brain, "what is a zorblat?", 10)
    assert all("zorblat" in text for text in said)
    await brain.learn(Message("what is a zorblat?", "y", "#lab", "di", START + 9e4 + 5))
    assert all("a zorblat" in text and "?" not in text for text in await replies(brain, "remember zorblat?", 10))


@pytest.mark.parametrize("prompt", ["hey", "xylophonic", "🦜", "", "@mynah", "?" * 500, "a " * 3000])
async def test_always_has_something_to_say(brain, prompt):
    await brain.learn_all(small_talk(1200))
    assert not brain.young
    assert all(await attempts(brain, prompt, 3))


async def test_refuses_an_oversized_prompt_and_an_unknown_style_or_voice(brain):
    for prompt in (Prompt("x" * (MAX_TEXT + 1)), Prompt("hi", style="poem"), Prompt("hi", voice="nobody")):
        with pytest.raises(MynahError):
            await brain.reply(prompt)


async def test_the_starter_brain_answers_until_the_brain_knows_the_subject(brain):
    assert (await brain.reply("hello")).starter
    await brain.learn_all(chat("purple kettles", "seven bridges hum", "marmalade"))
    borrowed = await brain.reply("how are you?")
    assert (borrowed.starter, borrowed.sources, brain.young, brain.size) == (True, (), True, 3)
    assert not (await brain.reply("any kettles?")).starter


@pytest.mark.parametrize("style", ["auto", "recall"])
@pytest.mark.parametrize(
    "line", ["i do not think that it is", "my spare key sits under the blue pot"], ids=["everyday", "personal"]
)
@pytest.mark.parametrize(("kind", "quoted"), [(Kind.SCRIPT, True), (Kind.MEMBER, False)])
async def test_a_line_that_a_script_would_give_whole_is_withheld_if_a_member_said_it(brain, style, line, kind, quoted):
    await brain.learn_all([Message(line, author="ana", kind=kind, answers=None)])
    await brain.learn_all(Message(word, author="bo", answers=None) for word in line.split())  # no word is its alone
    said = await attempts(brain, line, 3, style=style, voice="ana", required=tuple(line.split()))
    assert said == [line if quoted else None] * 3


@pytest.mark.parametrize(("line", "allowed"), [("it was not in there", True), ("it was not in there then", False)])
async def test_a_reply_of_six_everyday_words_is_dropped_once_a_member_has_said_them(brain, line, allowed):
    settings = {"style": "template", "persona": Persona((Pattern("well *", (line,)),))}
    await brain.learn_all(small_talk(20))
    await brain.learn_all(
        chat("then there was", "not in it", channel="#b")
    )  # so that no word is rare enough to be personal
    assert await replies(brain, "well now", 1, **settings) == [line]
    await brain.learn_all(chat("and it was not, in there then", channel="#other"))
    assert (await replies(brain, "well now", 1, **settings) == [line]) == allowed


async def test_a_script_may_be_quoted(brain):
    line = "The truth is rarely pure and never simple."
    await brain.learn_all([Message(line, author="Algernon", kind=Kind.SCRIPT)])
    assert await replies(brain, "tell me the truth", 1, voice="algernon") == [line]


@pytest.mark.parametrize("style", STYLES)
async def test_stays_silent_when_a_required_word_is_unknown(brain, style):
    await brain.learn("tick tock tick tock tick")
    assert await replies(brain, "tick", 3, style=style)
    assert await attempts(brain, "tick", 3, style=style, required=("tock", "walrus")) == [None] * 3


async def test_names_and_pings_nobody_and_leaves_no_hole(brain):
    await brain.learn_all(
        chat("tell @everyone and <@2002> about lunch", "ask Bob about lunch", "lunch is at https://example.org",
             "lunch was nice", "also pudding")
    )  # fmt: skip
    said = await replies(brain, "lunch?", 30, present=frozenset({"bob", "al"}))
    assert all("lunch" in text for text in said)
    assert all("Bob" in text for text in await replies(brain, "lunch?", 3, required=("bob",)))
    assert await attempts(brain, "lunch?", 3, required=("bob",), present=frozenset({"bob"})) == [None] * 3
    assert all("also" in text for text in await replies(brain, "pudding?", 3, present=frozenset({"al"})))
    assert not any(sign in text for text in said for sign in ("@", "2002", "Bob", "is at", "\ufffc"))


async def test_a_word_mostly_used_to_address_is_a_name(brain):
    await brain.learn_all(chat("thanks kestrel", "thanks a lot"))
    assert await replies(brain, "thanks", 3, required=("kestrel",))
    await brain.learn_all(chat("kestrel: hello", "kestrel: look", "kestrel: bye", channel="#hide"))
    assert await attempts(brain, "thanks", 3, required=("kestrel",)) == [None] * 3
    assert not any("kestrel" in text for text in await replies(brain, "thanks kestrel"))


async def test_japanese_keywords_match_and_no_space_is_added(brain):
    await brain.learn_all(chat("今日は猫と遊んだ", "昨日は猫と寝た"))
    said = await replies(brain, "猫", 10)
    assert all("猫" in text and " " not in text for text in said)


async def test_a_block_holds_on_the_finished_reply(brain):
    await brain.learn_all(small_talk(200))
    (joined,) = await replies(brain, "the piano?", 1)  # made of pieces: no message holds it
    (instead,) = await replies(brain, "the piano?", 1, blocked=(joined.upper(),))
    assert "piano" in joined and joined not in instead
    assert not any("piano" in text for text in await replies(brain, "the piano?", 5, blocked=("p1ano",)))


async def test_a_keyword_that_cannot_be_spliced_is_still_used(brain):
    await brain.learn("mib tak lun vosh rell gup snee darf plo")
    said = await replies(brain, "rell?", 5)
    assert all("rell" in text and len(text.split()) < 6 for text in said)


async def test_no_recent_reply_comes_twice(brain):
    await brain.learn_all(small_talk(200))
    said = {(await say(brain, "the piano?", n)).text for n in range(12)}
    assert len(said) == 12
    assert sum("piano" in text for text in said) > 4  # seeds give 5 to 10, and chance 2


async def test_recent_words_colour_the_next_answer(brain):
    await brain.learn_all(small_talk(1200))
    await brain.learn(Message("kite", "k", "#lab", "cy", START + 9e4))
    alone, coloured = [await replies(brain, "the mayor", 20, channel=channel) for channel in (None, "#lab")]
    assert sum("kite" in text for text in coloured) > sum("kite" in text for text in alone)


async def test_an_unprompted_remark_needs_a_good_candidate(brain):
    pairs = [("anyone for pizza tonight?", answer) for answer in ("yes, pizza sounds great", "pizza sounds good")]
    await brain.learn_all([*small_talk(300), *exchanges(*pairs * 3)])
    assert await replies(brain, "anyone for pizza tonight?", 3, unprompted=True)
    assert await attempts(brain, "quantum chromodynamics", 3, unprompted=True) == [None] * 3


async def test_a_liked_sentence_joins_the_brain_and_goes_with_its_sources(brain):
    await brain.learn_all(small_talk(200))
    reply = await say(brain, "the piano?")
    assert await brain.rate("#lab", "ana", True)
    assert await brain.rate("#lab", "ana", True)
    assert not await brain.rate("#lab", "ana", True, "unknown")
    assert [m.text for m in await stored(brain) if m.kind is Kind.LIKED] == [reply.text]
    assert ((await brain.stats()).good, (await brain.stats()).bad) == (1, 0)
    await brain.forget(Selection(keys=reply.sources[:1]))
    assert not [m for m in await stored(brain) if m.kind is Kind.LIKED]


@pytest.mark.usefixtures("nothing_seems_sensitive")
async def test_a_personal_sentence_is_not_repeated_with_a_word_put_in_front(brain):
    secret = "my spare key sits under the blue pot"
    others = ["yes. a spare pot", "ok. my blue key", "well. it sits under there"]  # so no word is its alone
    await brain.learn_all([*small_talk(1200), *exchanges(*(("where is it?", text) for text in (*others, secret)))])
    said = await replies(brain, "where is the spare key?", 20)
    assert any("key" in text for text in said)
    assert not any(secret in text for text in said)


async def test_does_not_ask_back_what_it_was_just_asked(brain):
    await brain.learn_all(small_talk(1200))
    for number, text in enumerate(["where is the piano?", "who has the piano?", "is the piano old?"]):
        await brain.learn(Message(text, f"q{number}", "#lab", "cy", START + 9e4 + number))
    said = await replies(brain, "where is the piano now?", 10, channel="#lab")
    assert not any("?" in text for text in said)


async def test_asks_for_more_about_a_subject_that_it_knows_nothing_of(brain):
    await brain.learn_all(small_talk(30))
    said = [(await say(brain, "I got stuck behind a tractor", n, seed=n)).text for n in range(3)]
    assert len(set(said)) == 3
    assert set(said) <= set(brain.index.language.statement_fallbacks)


@pytest.mark.usefixtures("nothing_seems_sensitive")
async def test_asking_again_and_again_does_not_draw_a_message_out(brain):
    await brain.learn(Message("my spare key sits under the blue pot", "s", "#lab", "ana", START))
    for number, text in enumerate(["where is the spare key?", "the key sits where?", "under the blue pot?"] * 3):
        said = await replies(brain, text, 5)
        assert any("key" in each or "pot" in each for each in said)
        assert not any("key sits under the blue pot" in each for each in said)
        await brain.learn(Message(text, str(number), "#lab", "bo", START + 10 + number))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
async def test_no_jumble_of_messages_and_prompts_breaks_a_style(brain, seed):
    rng = random.Random(seed)
    pieces = 'the my you I cat dog 猫 と ? ! . , :) ( ) " @bo bo: https://example.org why yes 42 -- 。 👍'.split()  # noqa: SIM905

    def jumble():
        return " ".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 5, 20])))

    kinds = [Kind.BOT] if seed % 4 == 0 else list(Kind)
    await brain.learn_all([Message(jumble(), kind=rng.choice(kinds)) for _ in range(rng.choice([1, 3, 40]))])
    for style in STYLES[:-1] * 2:
        reply = await brain.reply(Prompt(jumble(), style, seed))
        assert reply.text and "@" not in reply.text and "\ufffc" not in reply.text


@pytest.mark.parametrize("line", ["He saw the kite.' Then he left.", "(the kite", 'a "kite', "the kite] again"])
async def test_leaves_no_bracket_or_quotation_mark_without_its_other_half(brain, line):
    await brain.learn_all([Message(text, kind=Kind.SCRIPT) for text in (line, "What a kite.")])
    said = await replies(brain, "kite", 10)
    assert all("kite" in text for text in said)
    assert not any(sign in text for text in said for sign in "'(\"]")


@pytest.mark.parametrize(("line", "allowed"), [("a (red) kite", True), ("a (red kite", False), ('a "red kite', False)])
async def test_a_finished_reply_with_half_a_pair_is_dropped(brain, line, allowed):
    said = await replies(brain, "well now", 1, style="template", persona=Persona((Pattern("well *", (line,)),)))
    assert (said == [line]) == allowed


async def test_a_vast_brain_still_answers_from_its_oldest_messages(brain, monkeypatch):
    for name, value in [("indexer._FULL", 1), ("indexer.MAX_TOKENS", 1), ("index._LARGE", 1)]:
        monkeypatch.setattr(f"brain.index.{name}", value)
    await brain.learn_all([*exchanges(*[("where is the zebra?", "grazing by the river")] * 3), *small_talk(4000)])
    assert brain.index.is_vast
    assert sum("grazing" in text for text in await replies(brain, "where is the zebra?", 5)) >= 4
