import random

import pytest

from brain.index.encoder import encode
from tests.brain.talk import chat, replies, small_talk

GERMAN = [
    ["die katze", "meine tante", "unser lehrer", "ein matrose", "der bäcker", "dieser roboter"],
    ["mag", "malt", "verkauft", "sucht", "findet", "repariert"],
    ["das alte piano", "einen grünen drachen", "warmes brot", "ein kleines boot", "das rote fahrrad"],
    ["jeden morgen", "im regen", "am fluss", "nach dem essen", "ohne grund"],
]
WORDS = {word for part in GERMAN for phrase in part for word in phrase.split()} - {"piano"}


def german(count):
    rng = random.Random(1)
    return chat(*(" ".join(map(rng.choice, GERMAN)) for _ in range(count)), channel="#de")


@pytest.mark.parametrize(("english", "other"), [(2500, 300), (300, 2500), (600, 600)])
async def test_answers_in_the_language_of_the_prompt(brain, english, other):
    await brain.learn_all([*small_talk(english), *german(other)])
    for prompt, in_german in (("sucht die tante das piano?", True), ("who painted the old piano?", False)):
        assert {bool(WORDS & set(text.split())) for text in await replies(brain, prompt, 10)} == {in_german}
        sample = brain.index.sample(3000)
        foreign = brain.index.languages.foreign(encode([prompt], brain.index.language), sample)
        assert foreign.tolist() == [bool(WORDS & set(sample.text(n).split())) != in_german for n in range(len(sample))]


@pytest.mark.parametrize("other", [0, 50])
async def test_too_little_of_a_language_rules_nothing_out(brain, other):
    await brain.learn_all([*small_talk(1500), *german(other)])
    prompt = encode(["die katze mag das brot"], brain.index.language)
    assert not brain.index.languages.foreign(prompt, brain.index.sample(3000)).any()
    assert await replies(brain, "die katze mag das brot", 3)
