"""What the report finds in a brain, and what it keeps to itself."""

import random
import re

import pytest

from bot.report.page import render
from brain.brain import Brain
from brain.inspection.findings import Fork
from brain.inspection.gather import gather
from brain.inspection.screen import Screen
from brain.message import Message
from brain.request import Selection
from brain.text.language import load_language
from brain.text.tokens import plain_words, tokenize
from tests.brain.talk import START, chat, exchanges
from tests.brain.upwrite.texts import COLOURS, sentences

CATCHPHRASE = "velvet walrus parade"


def leaves(tree):
    return [*leaves(tree.left), *leaves(tree.right)] if isinstance(tree, Fork) else [tree]


@pytest.fixture
async def brain(tmp_path):
    rng = random.Random(0)
    gossip = [re.sub(r"^\w+", rng.choice(["Zelda", "Quincy Adams", "nobody"]), line) for line in sentences(200, seed=1)]
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(
            chat(*sentences(1000), *gossip, *(f"{line} {CATCHPHRASE}" for line in sentences(30, seed=2)))
        )
        await brain.learn_all(
            exchanges(*((f"best editor for job {n}?", f"try vim with plugin {n}") for n in range(30)))
        )
        await brain.learn_all(
            [Message(CATCHPHRASE, author="zelda_"), Message("hello", author="17", name="Quincy Adams")]
        )
        yield brain


async def test_finds_growth_associations_phrases_classes_and_a_reply(brain):
    found = await gather(brain, ())
    assert found.growth[0][0] == START and found.growth[-1][1] == brain.size - 2
    assert found.vocabulary[-1][0] == brain.size
    assert "vim" in [each.word for each in found.associations["editor"]]
    assert "ice cream" in dict(found.phrases)
    assert any(set(COLOURS) <= set(leaves(tree)) for tree in found.classes)

    tokens = [token for piece in found.example.pieces for token in tokenize(piece.text)]
    assert len(found.example.pieces) > 1 and all(piece.source for piece in found.example.pieces)
    assert leaves(found.example.tree) == [each.word for each in found.example.surprise] == tokens


async def test_the_page_has_no_author_no_whole_message_and_nothing_blocked_or_forgotten(brain):
    structure = await brain.structure()
    assert {CATCHPHRASE, "quincy adams"} <= set(map(structure.spell_phrase, structure.phrases))
    assert {"zelda", "purple", "bicycle"} <= set(structure.classes.names)
    await brain.forget(Selection(text="bicycle"))

    found = await gather(brain, ("purple",))
    shown = re.sub(r"<style.*</style>|<script.*</script>|<[^>]*>", " ", render(found), flags=re.DOTALL)
    assert not {"zelda", "quincy", "adams", "ana", "bo", "purple", "bicycle"} & set(plain_words(shown))
    assert CATCHPHRASE not in shown and "yellow" in shown
    reply = " ".join(plain_words(" ".join(piece.text for piece in found.example.pieces)))
    async for page in brain.messages():
        assert not [message for message in page if f" {' '.join(plain_words(message.text))} " in f" {reply} "]


@pytest.mark.parametrize(
    ("author", "text", "allowed"),
    [
        ("irc.example.org/Ana!user@host", "ask ana's cat", False),
        ("irc.example.org/Ana!user@host", "the user", True),
        ("ana2", "Ana", False),
        ("ana", "ana_", False),
        ("小明", "问小明吧", False),
        ("al", "also", True),
        ("the", "the cat", True),
    ],
)
def test_a_name_is_hidden_in_its_usual_forms_and_ordinary_words_survive(author, text, allowed):
    screen = Screen([text], load_language("en"))
    screen.read([Message("hi", author=author)])
    assert screen.allows(text) is allowed
