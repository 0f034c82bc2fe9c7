import json
from random import Random

import msgspec
import numpy as np
import pytest

from brain.learn.links import Conversation
from brain.learn.links.network import Model, Weights
from scripts.fit_links import gradients, main
from tests.brain.learn.links.talk import talk


@pytest.fixture
def annotated(tmp_path):
    """Channels in which two people ask, and a third answers one of them by name."""
    rng, records = Random(0), []
    for channel in range(10):
        for round_ in range(25):
            first, second, helper = rng.sample(["ana", "bob", "cyd", "dee", "eve", "fay"], 3)
            asked = rng.randrange(2)
            lines = [(first, "which editor is best?"), (second, "what is for lunch?")]
            lines.append((helper, f"{lines[asked][0]}: the blue one"))
            start = len(records)
            for place, (author, text) in enumerate(lines):
                record = {"id": str(start + place), "channel": f"#{channel}", "author": author, "text": text}
                gold = [str(start + asked)] if place == 2 else []
                records.append(record | {"time": f"2024-03-09T18:{round_:02}:00Z", "gold": gold})
    path = tmp_path / "annotated.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_fitting_repeats_exactly_and_gives_a_model_that_links(annotated, tmp_path):
    outputs = [tmp_path / "one.json", tmp_path / "two.json"]
    for output in outputs:
        main([str(annotated), "--output", str(output)])
    assert outputs[0].read_bytes() == outputs[1].read_bytes()

    model = Model(msgspec.json.decode(outputs[0].read_bytes(), type=Weights))
    messages = talk("gus which editor is best?", "hal what is for lunch?", "ivy>gus the blue one")
    assert [question for question, _ in Conversation(model).add(messages)] == [None, None, messages[0]]


def test_holding_out_prints_scores_and_writes_nothing(annotated, tmp_path, capsys):
    main([str(annotated), "--hold-out", "--output", str(tmp_path / "weights.json")])
    assert "F 100.0" in capsys.readouterr().out.splitlines()[0]
    assert not (tmp_path / "weights.json").exists()


def test_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    network = [rng.normal(size=shape) for shape in ((3, 4), 4, 4, 1)]
    features, message = rng.normal(size=(6, 3)), np.array([0, 0, 0, 1, 1, 2])
    right = np.array([True, False, True, False, False, True])

    def loss():
        hidden, bias, output, offset = network
        odds = np.exp(np.maximum(features @ hidden + bias, 0) @ output + offset)
        wanted = [odds[0] + odds[2], 1, odds[5]]
        return -np.log(wanted / (1 + np.bincount(message, odds))).sum()

    for part, slope in zip(network, gradients(network, features, right, message), strict=True):
        for place in np.ndindex(part.shape):
            before = loss()
            part[place] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(slope[place], abs=1e-3)
