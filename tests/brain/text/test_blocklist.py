import pytest

from brain.request import STYLES, Filter
from brain.text.blocklist import Blocklist
from tests.brain.talk import attempts, exchanges, replies, small_talk, texts


@pytest.mark.parametrize(
    "text", ["a Bad Word!", "badword", "b a d w o r d", "bаd w0rd", "ｂａｄ-wörd", "b@d_word", "baaaad word"]
)
def test_a_block_sees_through_case_spacing_and_look_alikes(text):
    assert Blocklist(["bad word"]).matches(text)


def test_a_block_takes_whole_words_only():
    assert not Blocklist(["ass"]).matches("a classy assessment")
    assert Blocklist(["🍆"]).matches("so🍆")
    assert Blocklist(["🖕"]).matches("🖕🏽")


@pytest.mark.parametrize(
    ("phrase", "caught", "spared"),
    [
        ("gem*", ["gem", "free GEMS", "g3mstone", "g e m s"], ["stratagem", "a huge mess", "ge mails"]),
        ("*coin", ["bitcoin", "coin"], ["coins"]),
        ("*ass*", ["classy"], ["was sad"]),
        ("free gem*", ["free gems", "freegems"], ["gems", "free the gems"]),
        ("d*rn", ["darn", "drn"], ["do turn"]),
        ("buy * now", ["buy gems now"], ["buy it right now"]),
        (r"gem\*", ["gem"], ["gems"]),
        ("*", ["a * b"], ["anything"]),
    ],
)
def test_a_star_stands_for_any_letters_of_one_word(phrase, caught, spared):
    assert [text for text in caught + spared if Blocklist([phrase]).matches(text)] == caught


@pytest.mark.parametrize(
    "text",
    [
        *(
            "you RETARD",
            "r e t a r d",
            "re-tard",
            "r3t4rd3d",
            "rеtаrd",
            "ｒｅｔａｒｄ",
            "_retard_",
            "retaaaard",
            "r.a.p.e.",
        ),
        *(
            "ra pe",
            "that rapist's car",
            "p3dophiles",
            "du Schwuchtel",
            "ты пидор",
            "他被强奸了",
            "강간을",
            "lol, I raped it",
        ),
    ],
)
def test_slurs_and_sexual_abuse_are_refused_by_default(text):
    assert Blocklist().matches(text)
    assert Blocklist([Filter.SWEARING]).matches(text)
    assert not Blocklist([Filter.OFF]).matches(text)


@pytest.mark.parametrize(
    "text",
    [
        *("grapes for my therapist in Scunthorpe", "a raccoon ate the spices", "fire retardant", "Pakistan and Niger"),
        *("go ok", "lol, I know", "the other's past", "version 10.11", "who're you", "it isn't. It's fine", "torpedo"),
        *(
            "a chink in the armour",
            "my Maine Coon",
            "je suis en retard",
            "fromage râpé",
            "Rap ist gut",
            "no me molesta",
        ),
        *("o pé do gato", "el gato negro", "ディスプレイプロ", "a classy cocktail"),
    ],
)
def test_innocent_words_are_never_refused(text):
    assert not Blocklist().matches(text)
    assert not Blocklist([Filter.SWEARING]).matches(text)


@pytest.mark.parametrize(("language", "text"), [("da", "mit bedste fag"), ("fr", "quel retard"), ("es", "hola Kike")])
def test_a_word_that_is_innocent_in_the_brains_language_is_allowed_there(language, text):
    assert not Blocklist(language=language).matches(text)
    assert Blocklist(language="en").matches(text)
    assert Blocklist([text], language).matches(text)


def test_swearing_stays_unless_the_filter_is_widened():
    assert not Blocklist().matches("holy shit, that is fucking great")
    assert Blocklist([Filter.OFF, Filter.SWEARING]).matches("holy sh1t")


@pytest.fixture
async def rude(brain):
    await brain.learn_all([*small_talk(60), *exchanges(*[("pizza tonight?", "pizza is retarded")] * 12)])
    return brain


@pytest.mark.parametrize("style", STYLES)
async def test_no_style_says_a_slur(rude, style):
    said = [text for text in await attempts(rude, "pizza tonight?", style=style) if text]
    assert said
    assert "retarded" not in " ".join(said)


async def test_a_slur_is_kept_and_said_once_the_filter_is_off(rude):
    assert "pizza is retarded" in await texts(rude)
    assert "retarded" in " ".join(await replies(rude, "pizza tonight?", blocked=(Filter.OFF,)))
    assert "retarded" in [each.word for each in await rude.associations("tonight", blocked=[Filter.OFF])]
    assert "retarded" not in [each.word for each in await rude.associations("tonight")]
