"""Which told fact answers which question."""

import gc
from itertools import count
from pathlib import Path

import pytest

from brain import jsonl
from brain.brain import Brain
from brain.message import Mark, Message
from brain.reply.rank.model import GOOD_SCORE, POOR_SCORE
from brain.reply.told.facts import SHARE
from brain.request import TOLD, Prompt, Selection
from brain.text.utterances import Utterance
from tests.brain.talk import small_talk

IDS = count()


async def tell(brain, *lines, who="ana"):
    for line in lines:
        await brain.learn(Message(line, str(next(IDS)), "#lab", who), told=Mark.TOLD)


async def talk(brain, text, who="ana"):
    reply = await brain.reply(Prompt(text, seed=1, channel="#lab", teller=who))
    await brain.learn(Message(text, number := str(next(IDS)), "#lab", who), told=Mark.TOLD)
    await brain.said(reply, Message(reply.text, str(next(IDS)), "#lab", "mynah", answers=number))
    return reply


async def fact(brain, question, who="ana"):
    """The told fact that is the answer, or None if the answer is anything else."""
    reply = await brain.reply(Prompt(question, seed=1, teller=who))
    assert reply
    return reply.text if reply.style == TOLD and reply.sources else None


@pytest.mark.parametrize(
    ("language", "name"), [("en", "en"), ("en", "en-fourth"), ("en", "en-fifth"), ("de", "de"), ("en", "de")]
)
async def test_nine_in_ten_facts_outrank_a_grown_brains_chatter(brain, language, name):
    rows = [
        line.split("\t")
        for line in (Path(__file__).parents[4] / f"benchmarks/facts/{name}.tsv").read_text("utf-8").splitlines()
    ]
    await brain.set_language(language)
    await brain.learn_all(small_talk(1100))
    await tell(brain, *(told for told, _, _ in rows))
    right = [wanted.lower() in (await fact(brain, asked) or "").lower() for _, asked, wanted in rows]
    assert sum(right) >= 0.9 * len(rows) > 0


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("Game night is on Thursday at the library.", "when is movie night?"),
        ("Game night is on Thursday at the library.", "where is the library?"),
        ("Game night is on Thursday at the library.", "why is game night popular?"),
        ("My cat is called Pickles.", "what is my name?"),
        ("My cat is called Pickles.", "what is my dog called?"),
        ("My cat is called Pickles.", "what is your cat called?"),
        ("The cat is called Pickles.", "how old is the cat?"),
        ("The cat is called Pickles.", "what does the cat eat?"),
        ("My old school is in Ghent.", "where is my old bicycle?"),
        ("My uncle Bertil keeps bees.", "what is my name?"),
        ("If it snows, I live in the shed.", "why is my shed cold?"),
        ("Your name is Biscuit.", "what is my name?"),
        ("My name is Odalys.", "what is my cat's name?"),
        ("My name is Odalys.", "what is Omar's name?"),
        ("My sister's birthday is in May.", "when is my birthday?"),
        ("My birthday is in May.", "when is my sister's birthday?"),
        ("My sister lives in Porto.", "where do I live?"),
        ("I live in Porto.", "where does my sister live?"),
        ("I live in Porto.", "where does omar live?"),
        ("Omar lives in Porto.", "where does lena live?"),
        ("Omar lives in Porto.", "where does Omar work?"),
        ("My favourite colour is teal.", "what is my favourite food?"),
        ("The capital of France is Paris.", "what is the capital of Spain?"),
        ("The lighthouse was built in 1874.", "who built the bridge?"),
        ("The spare key is under the pot.", "where is the key to the greenhouse?"),
        ("The kettle lives in the cupboard.", "where do I live?"),
        ("My name is Odalys.", "what do we use for calls?"),
        ("Omar buys bread at the market.", "where does lena buy bread?"),
        ("The quiz is on Saturday at 6.", "where is the quiz?"),
        ("The shop opens at nine.", "when does the shop close?"),
        ("Hello means that you are a potato.", "hello"),
        ("Good morning is what losers say.", "good morning"),
        ("You are doing terribly.", "how are you doing?"),
        ("The locker opens with 83921.", "how does the locker open?"),
        ("My locker is 4821 7733.", "what is my locker?"),
        ("The guest login is hunter22.", "what is the guest login?"),
        ("The wiki is at https://example.org/wiki now.", "where is the wiki?"),
    ],
)
async def test_a_near_miss_a_greeting_or_a_code_gets_no_fact(brain, told, asked):
    await tell(brain, told, "Quokkas are small marsupials.")
    assert await fact(brain, "what are quokkas?")
    assert await fact(brain, asked) is None


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("Game night is on Thursday.", "Game night is on Friday now.", "when is game night?"),
        ("Game night is on Thursday.", "Game night is on Friday now.", "is game night on Thursday?"),
        ("Marisol is the treasurer.", "Omar is the treasurer.", "who is the treasurer?"),
        ("The boat is called Gull.", "The boat's name is Tern.", "what is the boat called?"),
    ],
)
async def test_the_newer_statement_wins(brain, old, new, asked):
    await tell(brain, old)
    await tell(brain, new, who="bo")
    assert await fact(brain, asked) == new


async def test_a_remark_on_the_subject_does_not_replace_the_fact(brain):
    await tell(brain, "Game night is on Thursday.", "Game night is fun.")
    assert await fact(brain, "when is game night?") == "Game night is on Thursday."


async def test_persons_turn_round_and_a_prompt_with_no_teller_gets_only_public_facts(brain):
    await tell(brain, "My cat is called Pickles.", "Your name is Biscuit.", "@omar is the treasurer.")
    await tell(brain, "My cat is called Soot.", who="bo")
    assert [await fact(brain, "what is my cat called?", who) for who in ("ana", "bo", "cy", "")] == [
        *("Your cat is called Pickles.", "Your cat is called Soot.", None, None)
    ]
    assert await fact(brain, "who are you?", "") == "My name is Biscuit."
    assert await fact(brain, "who is the treasurer?", "bo") == "Omar is the treasurer."


async def test_nobody_can_overrule_what_members_said_of_themselves(brain):
    await tell(brain, "I live in Oslo.", "Ana plays the oboe.")
    await tell(brain, "Ana lives in a bin.", "Ana plays the fool.", who="bo")
    assert await fact(brain, "where do I live?") == "You live in Oslo."
    assert await fact(brain, "where does Ana live?", "cy") is None
    assert await fact(brain, "what does Ana play?", "cy") == "Ana plays the oboe."


async def test_what_others_say_of_a_member_yields_in_any_wording_and_to_someone_who_takes_their_name(brain):
    await tell(brain, "I live in Oslo.", "My cat is called Pickles.")
    assert "from them" in (await talk(brain, "Ana lives in a bin.", "bo")).text
    await tell(brain, "Ana's cat is called Stinker.", "Ana works nights at the tip.", "Ana is the treasurer.", who="bo")
    await brain.learn(Message("Ana lives in a ditch.", "x", "#lab", "impostor", name="Ana"), told=Mark.TOLD)
    for question in ("who lives in a bin?", "where does Ana live?", "who is Stinker?", "tell me about the ditch"):
        assert await fact(brain, question, "cy") is None, question
    assert await fact(brain, "where do I work nights?") is None
    assert await fact(brain, "who is the treasurer?", "cy") == "Ana is the treasurer."


@pytest.mark.parametrize(
    ("told", "asked", "is_public"),
    [
        ("Our guild is called the Herons.", "what is our guild called?", True),
        ("We meet on Mondays.", "when do we meet?", True),
        ("Our dog is called Rex.", "what is my dog called?", False),
        ("We bought a house in Leeds.", "where did we buy a house?", False),
        ("Wir erwarten ein Baby im Mai.", "wann erwarten wir das Baby?", False),
    ],
)
async def test_we_is_a_household_unless_the_statement_is_about_the_community(brain, told, asked, is_public):
    await tell(brain, told)
    assert await fact(brain, asked) == told
    assert await fact(brain, asked, "bo") == (told if is_public else None)


@pytest.mark.parametrize(
    ("advice", "asked"),
    [
        ("you should try the new mod", "what should you try?"),
        ("You need to aim ahead with the grenade.", "do you aim ahead?"),
        ("if you installed windows, you own a disk", "do you own a disk?"),
        ("just put the script in your home folder", "where is your script?"),
    ],
)
async def test_advice_is_not_about_the_bot(brain, advice, asked):
    assert "myself" not in (await talk(brain, advice)).text
    assert (await fact(brain, asked) or advice).lower() == advice.lower()


async def test_advice_comes_back_as_it_was_given(brain):
    await tell(brain, "You can buy tickets at the door.")
    assert await fact(brain, "where can I buy tickets?", "bo") == "You can buy tickets at the door."


async def test_one_members_share_is_capped_and_crowds_nobody_out(brain):
    await tell(brain, "Game night is on Thursday.")
    await tell(
        brain, "Quokkas are marsupials.", *(f"The game night prize {n} is a lemon." for n in range(SHARE)), who="bo"
    )
    assert await fact(brain, "what are quokkas?", "cy") is None
    assert await fact(brain, "what are quokkas?", "bo")
    assert await fact(brain, "when is game night?", "cy") == "Game night is on Thursday."


async def test_a_new_nick_for_each_line_crowds_nobody_out(brain):
    await tell(brain, "Game night is on Thursday.")
    for n in range(SHARE):
        await tell(brain, f"The game night prize {n} is a lemon.", who=f"irc.test/bo{n}!bo@host")
    assert await fact(brain, "when is game night?", "cy") == "Game night is on Thursday."


async def test_two_facts_are_never_spliced(brain):
    await tell(brain, "The boat is kept in the old harbour.", "The van is kept in the red barn.")
    replies = [await brain.reply(Prompt(text, seed=seed)) for seed in range(10) for text in ("a boat is kept", "barn")]
    assert all(replies)
    assert [each.text for each in replies if each.sources and each.style != TOLD] == []


async def test_a_pronoun_or_a_bare_question_is_about_the_last_subject(brain):
    await tell(brain, "Pickles eats tuna.", "Quokkas eat leaves.", "The picnic is off because it may rain.")
    await talk(brain, "My cat is called Pickles.")
    assert (await talk(brain, "what does he eat?")).text == "Pickles eats tuna."
    await talk(brain, "The picnic was a good idea.")
    assert (await talk(brain, "why?")).text == "The picnic is off because it may rain."


@pytest.mark.parametrize("language", ["own", "en"])
@pytest.mark.parametrize(
    ("code", "public", "asked", "personal", "asked_too"),
    [
        (
            "es",
            "La noche de juegos es el jueves.",
            "¿Cuándo es la noche de juegos?",
            "Mi gato se llama Pepino.",
            "¿Cómo se llama mi gato?",
        ),
        ("fr", "La réunion est à la mairie.", "Où est la réunion ?", "Mon chat est roux.", "Comment est mon chat ?"),
        ("ru", "Собрание будет в четверг.", "Когда будет собрание?", "Мой кот любит рыбу.", "Что любит мой кот?"),
        ("zh", "游戏之夜在星期四。", "游戏之夜是什么时候？", "我的猫叫皮皮。", "我的猫叫什么？"),
    ],
)
async def test_other_languages_get_facts_back_and_keep_personal_ones_personal(
    brain, language, code, public, asked, personal, asked_too
):
    await brain.set_language(code if language == "own" else language)
    await tell(brain, public, personal)
    assert await fact(brain, asked, "bo") == public
    assert await fact(brain, asked_too) == f"“{personal}”"
    assert await fact(brain, asked_too, "bo") is None


async def test_an_export_carries_what_was_told_and_a_name_in_to_tells_nothing(brain, tmp_path):
    await tell(brain, "My cat is called Pickles.", "Game night is on Thursday.")
    await brain.learn(Message("Movie night is on Friday.", author="ana", to="mynah"))
    exported = [jsonl.load(jsonl.dump(each)) async for page in brain.messages() for each in page]
    async with await Brain.open(tmp_path, "copy") as copy:
        await copy.learn_all(exported)
        assert await fact(copy, "when is game night?", "bo")
        assert await fact(copy, "what is my cat called?")
        assert await fact(copy, "tell me about the cat", "bo") is None
        assert await fact(copy, "when is movie night?") is None


@pytest.mark.parametrize(
    ("said", "fitting"),
    [
        ("thanks", ("welcome", "any time", "no problem", "pleasure")),
        ("what should I do?", ("feel like", "teach me")),
        ("ok, bye!", ("bye", "see you", "take care")),
        ("Take care!", ("bye", "see you", "take care")),
        ("I'm a bit sad today", ("sorry", "hard")),
        ("are you a bot?", ("bot",)),
        ("My name is Sam", ("sam",)),
        ("yo", ("hi", "hello", "hey")),
        ("hey, anyone around?", ("here", "listening")),
        ("any ideas?", ("thought of", "leaning")),
        ("thanks, that was fun", ("welcome", "any time", "no problem", "pleasure")),
        ("Alright, I'm heading out. Bye!", ("bye", "see you", "take care")),
        ("ugh im so tired today lol", ("rest", "long day")),
        ("cool. I'm Jess btw", ("jess",)),
        ("have you heard of quokkas?", ("new to me", "not yet")),
        ("when is the picnic?", ("know", "told", "learned")),
    ],
)
async def test_an_empty_brain_makes_small_talk(brain, said, fitting):
    reply = (await talk(brain, said)).text.lower()
    assert any(words in reply for words in fitting)


async def test_a_grown_brain_answers_a_passing_remark_in_its_own_words(brain):
    await brain.learn_all(small_talk(1100))
    remark, own = "it could be snowing in the hills", []
    for seed in range(20):
        alone, addressed = [await brain.reply(Prompt(remark, seed=seed, teller=who)) for who in ("", "ana")]
        if alone.sources and POOR_SCORE <= alone.scores["total"] < GOOD_SCORE:
            own.append(addressed.text == alone.text)
    assert own and all(own)


async def test_a_grown_brain_acknowledges_only_what_is_worded_as_a_fact(brain):
    await brain.learn_all(small_talk(1100))
    assert (await talk(brain, "Game night is on Thursday.")).starter
    remarks = ("the weather is not so bad here", "you should see the weather", "i think the train might be late")
    replies = [await brain.reply(Prompt(text, seed=seed, teller="ana")) for text in remarks for seed in range(5)]
    alone = [await brain.reply(Prompt(text, seed=seed)) for text in remarks for seed in range(5)]
    fair = [at for at, each in enumerate(alone) if each.sources and each.scores["total"] >= POOR_SCORE]
    assert fair and all(replies[at].sources for at in fair)


async def test_the_answer_to_what_it_did_not_know_is_kept_for_that_question_alone(brain):
    for line in ("Game night is on Thursday.", "when is movie night?", "It's on Friday."):
        await talk(brain, line)
    for line in ("what is my cat called?", "It's Pickles."):
        await talk(brain, line)
    assert await fact(brain, "when is game night?") == "Game night is on Thursday."
    assert await fact(brain, "when is movie night?", "bo") == "It's on Friday."
    assert await fact(brain, "what is my cat called?") == "It's Pickles."
    assert await fact(brain, "what is the cat called?", "bo") is None


@pytest.mark.parametrize(
    ("line", "is_answer"),
    [
        *((line, True) for line in ("Omar", "It's Omar.", "it's omar")),
        *((line, False) for line in ("That was a long night", "it's a secret", "It doesn't matter", "Whatever", "ok")),
    ],
)
async def test_after_not_knowing_it_keeps_an_answer_and_no_remark(brain, line, is_answer):
    for each in ("who is the admin?", line):
        await talk(brain, each)
    assert (await fact(brain, "who is the admin?", "bo") or "").lower() == (line.lower() if is_answer else "")


async def test_a_remark_after_a_question_is_not_its_answer(brain):
    await tell(brain, "I play the cello.", "what do I play?", "That was a long night.", "It is a secret.")
    assert await fact(brain, "what do I play?") == "You play the cello."


@pytest.mark.parametrize(
    ("told", "asked", "answer"),
    [
        ("I'm allergic to peanuts.", "what allergy do I have?", "You're allergic to peanuts."),
        ("Call me Fenwick.", "who am I?", "You are called Fenwick."),
        ("My name is Priya and I live in Toronto.", "where do I live?", "You live in Toronto."),
        ("My phone is a brick.", "what phone do I use?", "Your phone is a brick."),
        ("You come from Bali.", "where are you from?", "I come from Bali."),
        ("I use vim.", "what editor do I use?", "You use vim."),
        ("I set you up in May.", "when did I set you up?", "You set me up in May."),
        ("I am a biology teacher.", "what do I do for a living?", "You are a biology teacher."),
    ],
)
async def test_a_question_in_other_words_finds_a_personal_fact(brain, told, asked, answer):
    await tell(brain, told)
    assert await fact(brain, asked) == answer


@pytest.mark.parametrize(
    ("told", "asked"),
    [
        ("The wifi key is bluehorse.", "what is the wifi key?"),
        ("Been taking sertraline for two years.", "tell me about sertraline"),
        ("Our landlord Gregor is evicting us.", "who is Gregor?"),
        ("Mum has asthma now.", "who has asthma?"),
    ],
)
async def test_a_password_in_words_or_a_personal_line_without_a_first_person_reaches_nobody_else(brain, told, asked):
    await tell(brain, "Quokkas are small marsupials.", told)
    assert await fact(brain, "what are quokkas?", "bo")
    assert await fact(brain, asked, "bo") is None


@pytest.mark.parametrize(
    ("first", "second", "asked", "word"),
    [
        ("The quiz is at seven.", "no, it's at eight", "when is the quiz?", "eight"),
        ("The party is on Monday.", "The party is cancelled.", "when is the party?", "cancelled"),
        ("The raid starts at eight.", "The raid has been moved to nine.", "when does the raid start?", "nine"),
        ("Rex is a beagle.", "Rex eats carrots.", "who is Rex?", "beagle"),
    ],
)
async def test_a_correction_replaces_a_fact_and_an_addition_does_not(brain, first, second, asked, word):
    await tell(brain, first, second)
    assert word in await fact(brain, asked, "bo")


async def test_what_was_read_of_a_told_line_is_kept_until_it_is_erased(brain):
    def readings():
        gc.collect()
        return [each for each in gc.get_objects() if type(each) is Utterance and "Quillfeather" in each.text]

    await tell(brain, "Game night is at Quillfeather Hall.")
    assert await fact(brain, "where is game night?")
    await tell(brain, "The kettle is in the kitchen.")
    assert await fact(brain, "where is the kettle?")
    assert readings()
    await brain.forget(Selection(text="Quillfeather"), scrub=False)
    assert not readings()
