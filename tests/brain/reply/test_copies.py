import pytest

from brain.index.encoder import encode
from brain.index.terms import Terms
from brain.reply.context.copies import is_copy
from tests.brain.talk import chat


@pytest.mark.parametrize(
    ("reply", "copied"),
    [
        ("No. I don't think so ;)", True),
        ("that's a good idea, she said", True),
        ("i don't think so", False),  # five words
        ("well, I don't think so", False),
        ("今日は猫と遊", True),
    ],
)
async def test_a_copy_is_found_however_it_is_punctuated(brain, reply, copied):
    await brain.learn_all(chat("no i don`t  think so", "That ' s a good idea.She said so", "今日は猫と遊んだ"))
    assert is_copy(brain.index, Terms(encode([reply], brain.index.language), brain.index)) == copied
