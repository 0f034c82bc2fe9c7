import numpy as np

from brain.reply.markov.paths import Paths
from brain.reply.rank.features import foresee, measure
from tests.brain.reply.styles.scenes import given
from tests.brain.talk import exchanges, small_talk


async def test_a_whole_line_foretells_its_own_agreement_with_the_answers(brain):
    await brain.learn_all([*exchanges(*[("the piano broke", "try a rescue disk")] * 3), *small_talk(300)])
    scene, near = given(brain, "the piano broke")
    low, high = near.lines.starts[:-1].astype(int) + 1, near.lines.starts[1:].astype(int) - 1
    foreseen, measured = foresee(scene, near, low, high), measure(scene, Paths.of_stretches(near, low, high))
    pairs = high - low + 2
    for name in ("consensus", "associations"):
        assert np.allclose(foreseen[name] * (pairs + 1), measured[name] * pairs)
        assert near.lines.text(foreseen[name].argmax()) == "try a rescue disk"
