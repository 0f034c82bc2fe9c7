import pytest

from brain.brain import Brain
from brain.message import Message
from brain.request import Prompt
from brain.text.tokens import plain_words
from tests.brain.talk import chat, replies, stored
from tests.brain.upwrite.texts import sentences


@pytest.mark.parametrize("refreshed", [False, True])
async def test_says_new_things_on_the_topic_and_names_their_sources(brain, refreshed):
    # Unlinked, since among random sentences the associations would be noise.
    await brain.learn_all(Message(text, answers=None) for text in sentences(1100))
    if refreshed:
        await brain.structure()
    learned = {message.key: message.text for message in await stored(brain)}
    made = [await brain.reply(Prompt("what about the piano?", style="upwrite", seed=seed)) for seed in range(10)]
    assert sum("piano" in reply.text for reply in made) >= 8
    for reply in made:
        assert reply.style == "upwrite" and reply.text not in learned.values()
        assert set(plain_words(reply.text)) <= {word for key in reply.sources for word in learned[key].split()}


async def test_a_seed_repeats_in_the_shell(brain, tmp_path):
    await brain.learn_all(chat(*sentences(200)))
    found = []
    for _ in range(2):
        async with await Brain.open(tmp_path, write=False) as reader:
            found.append(await replies(reader, "kite", 3, style="upwrite"))
    assert found[0] == found[1] and all("kite" in text for text in found[0])


async def test_keeps_to_a_voice_and_to_required_words(brain):
    pirate = [Message(f"arr {line}", author="pirate") for line in sentences(60, seed=1) if "piano" not in line]
    await brain.learn_all([*chat(*sentences(200)), *pirate])
    said = await replies(brain, "piano", 5, style="upwrite", voice="pirate", required=("kite",))
    assert all("kite" in text and "piano" not in text for text in said)


async def test_a_brain_of_one_loop_still_answers_briefly(brain):
    assert (await brain.learn_all(chat("tick tock tick tock tick"))).learned == 1
    assert all(len(text) < 400 for text in await replies(brain, "tick", 3, style="upwrite"))
