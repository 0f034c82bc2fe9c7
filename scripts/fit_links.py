"""Fit the model that decides who answers whom, and write brain/learn/links/weights.json.

    python -m scripts.fit_links ubuntu-train.links.jsonl.xz

The data is Mynah's JSON Lines with one more key, `gold`: the ids of other people's messages that a line answers.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np

from brain.learn.links import Conversation
from brain.learn.links.history import relate
from brain.learn.links.masks import Array
from brain.learn.links.network import UNIT, Cues, Model, Weights, chances
from brain.learn.links.pairs import STEP, candidates, describe, traits
from brain.learn.links.words import split
from scripts.link_lessons import Channel, foreign, nameless, quiet, read_channels, recast

CREDIT = (
    "Fitted on the reply annotations of Kummerfeld et al., A Large-Scale Corpus for Conversation Disentanglement "
    "(ACL 2019), github.com/jkkummerfeld/irc-disentanglement, CC BY 4.0."
)
CUE_WORDS = 300
UNITS = 64
EPOCHS = 8
BATCH = 512
RATE = 0.006
DECAY = 0.02
RIDGE = 50
CUE_SCALE = 6  # spreads a cue over about the range of the other features


class Examples(NamedTuple):
    """Every candidate pair of every annotated message, grouped by message."""

    features: Array  # (pairs, features), in units of 1 / STEP
    right: Array  # whether the pair is a true link
    counts: Array  # pairs for each message


def widely_used(lines: Channel) -> list[str]:
    """The words that the most people use, which leaves out names and one person's habits."""
    uses = {(word, message.author) for message, _ in lines for word in re.findall(r"\w+", message.text.lower())}
    users = Counter(word for word, _ in sorted(uses) if re.fullmatch("[a-z]{1,8}", word))
    return sorted(word for word, _ in users.most_common(CUE_WORDS))


def fit_cues(channels: Sequence[Channel]) -> dict[str, list[int]]:
    """Ridge regression from words to whether a message answers, is answered, carries on, or starts afresh."""
    lines = [line for channel in channels for line in channel if line.gold is not None]
    vocabulary = widely_used(lines)
    cues = Cues({word: [0, 0] for word in vocabulary})
    words = split([line.message.text for line in lines])
    size = len(vocabulary) + 1  # a last column collects all other words
    counts: Array = np.zeros((len(lines), 2, size), np.float32)
    np.add.at(counts[:, 0], (words.text, cues.find(words.key)), 1)
    counts[np.arange(len(lines)), 1, cues.find(words.first)] = 1
    counts[:, 1, -1] = 1  # the intercept
    counts = counts.reshape(len(lines), -1)

    answered = {question for line in lines for question in line.gold or ()}
    roles = []
    for channel in channels:
        for place, (message, gold) in enumerate(channel):
            if gold is not None:
                spoke = any(line.message.author == message.author for line in channel[max(0, place - 30) : place])
                roles.append((bool(gold), message.id in answered, not gold and spoke, not gold and not spoke))
    gram = (counts.T @ counts).astype(float) + RIDGE * np.eye(2 * size)
    weights = np.linalg.solve(gram, counts.T @ np.array(roles, np.float32)).reshape(2, size, -1)
    return {word: _units(CUE_SCALE * weights[:, place].ravel()).tolist() for place, word in enumerate(vocabulary)}


def examples(channel: Channel, cues: Cues) -> Examples:
    messages = [line.message for line in channel]
    batch = relate(None, [], messages)
    annotated = np.array([line.gold is not None for line in channel])
    pairs = describe(batch, traits(None, batch, cues.read(batch.words)), candidates(batch) * annotated)
    right = [
        messages[this - 1 - back].id in (channel[this].gold or ())
        for this, back in zip(pairs.message.tolist(), pairs.back.tolist(), strict=True)
    ]
    counts = np.bincount(pairs.message)
    return Examples((pairs.features.T * STEP).astype(np.uint8), np.array(right, bool), counts[counts > 0])


def gradients(network: list[Array], features: Array, right: Array, message: Array) -> list[Array]:
    """Of the negative log chance of a right answer: any true candidate, or "nothing" if none is true."""
    hidden, bias, output, offset = network
    active = np.maximum(features @ hidden + bias, 0)
    chance, _ = chances(active @ output + offset, message, message[-1] + 1)
    wanted = chance * right / (np.bincount(message, chance * right)[message] + 1e-30)
    error = (chance - wanted).astype(np.float32)
    inner = np.outer(error, output) * (active > 0)
    return [features.T @ inner, inner.sum(axis=0), error @ active, error.sum(keepdims=True)]


def fit_network(data: Examples, epochs: int, rng: np.random.Generator) -> list[Array]:
    """AdamW, at a rate that falls to zero."""
    width = data.features.shape[1]
    mean = (data.features.mean(axis=0) / STEP).astype(np.float32)
    start = (rng.normal(0, width**-0.5, (width, UNITS)), np.zeros(UNITS), rng.normal(0, 0.1, UNITS), np.full(1, -2))
    network: list[Array] = [part.astype(np.float32) for part in start]
    speeds, sizes = [np.zeros_like(part) for part in network], [np.zeros_like(part) for part in network]
    firsts = np.cumsum(data.counts) - data.counts
    order = np.concatenate([rng.permutation(len(data.counts)) for _ in range(epochs)])
    for step, done in enumerate(range(0, len(order), BATCH), 1):
        chosen = order[done : done + BATCH]
        counts = data.counts[chosen]
        message = np.repeat(np.arange(len(chosen)), counts)
        rows = (firsts[chosen] - np.cumsum(counts) + counts)[message] + np.arange(len(message))
        features = data.features[rows].astype(np.float32) / STEP - mean
        rate = RATE * (1 - done / len(order))
        slopes = gradients(network, features, data.right[rows], message)
        for part, slope, speed, size in zip(network, slopes, speeds, sizes, strict=True):
            speed += 0.1 * (slope - speed)
            size += 0.01 * (slope * slope - size)
            part -= rate * (speed / (np.sqrt(size / (1 - 0.99**step)) + 1e-6) + DECAY * part)
    network[0] = _units(network[0]) / UNIT  # first, so that the bias makes up for the rounding
    network[1] = network[1] - mean @ network[0]
    return network


def _units(weights: Array) -> Array:
    return np.rint(weights * UNIT).astype(int)


def fit(channels: Sequence[Channel], seed: int, epochs: int = EPOCHS) -> Weights:
    cue_weights = fit_cues(channels)
    cues, rng = Cues(cue_weights), Random(seed)
    parts = [examples(lesson, cues) for channel in channels for lesson in recast(channel, rng) if lesson]
    data = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    hidden, bias, output, offset = map(_units, fit_network(data, epochs, np.random.default_rng(seed)))
    return Weights(CREDIT, hidden.T.tolist(), bias.tolist(), output.tolist(), int(offset[0]), cue_weights)


def judge(model: Model, channels: Sequence[Channel]) -> str:
    """Precision, recall and F, and how often the links in each band of confidence are right."""
    made, wanted = [], 0
    for channel in channels:
        links = Conversation(model).add([line.message for line in channel])
        for (question, confidence), (_, gold) in zip(links, channel, strict=True):
            wanted += bool(gold)
            if question and gold is not None:
                made.append((confidence, question.id in gold))
    sure, right = np.array(made).T
    bands = np.digitize(sure, (0.5, 0.7, 0.9))
    calibration = (f"{sure[bands == band].mean():.0%}: {right[bands == band].mean():.0%}" for band in np.unique(bands))
    return (
        f"precision {100 * right.mean():.1f} recall {100 * right.sum() / wanted:.1f} "
        f"F {200 * right.sum() / (len(made) + wanted):.1f}   right at confidence {', '.join(calibration)}"
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="annotated JSON Lines, plain or .xz")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "brain/learn/links/weights.json")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--hold-out", action="store_true", help="keep back every fifth channel, score on those, and write nothing"
    )
    options = parser.parse_args(arguments)

    channels = read_channels(options.data)
    if not options.hold_out:
        options.output.write_bytes(msgspec.json.encode(fit(channels, options.seed)) + b"\n")
        return
    model = Model(fit([channel for place, channel in enumerate(channels) if place % 5], options.seed))
    held, rng = channels[::5], Random(options.seed)
    for name, recasting in {
        "as it is": held,
        "no cue words": [foreign(channel, rng) for channel in held],
        "quiet": [quiet(channel, rng) for channel in held],
        "quiet, few names": [nameless(quiet(channel, rng), rng) for channel in held],
        "busy, few names": [nameless(channel, rng) for channel in held],
    }.items():
        print(f"{name:17} {judge(model, recasting)}")


if __name__ == "__main__":
    main()
