"""Fit the model that finds requests for secrecy, and write brain/text/hints.json.

    python -m scripts.fit_hints teeworlds.jsonl.xz ubuntu.jsonl.xz daily-en.jsonl.xz daily-de.jsonl.xz

The examples in hint_examples.tsv are model-written. Lines of the corpora, in Mynah's JSON Lines, count as no requests.
"""

import argparse
import lzma
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np

from brain import jsonl
from brain.text.hints import BUCKETS, PADDING, WEIGHTS, Model, features, parts, score
from brain.text.utterances import confides

CREDIT = "Fitted on model-written examples, and on lines of the corpora that docs/quality.md credits."
EXAMPLES = Path(__file__).with_name("hint_examples.tsv")
SAMPLE = 5000  # lines of each corpus
CORPUS_WEIGHT = 0.3
RIDGE = 0.002
STEPS = 300
RATE = 0.4
FOLDS = 5
MISTAKEN = 0.08  # the share of the examples that are no requests, half of them near misses, which may pass the bar
UNIT = 4  # steps of a stored weight in one of the fitted


class Example(NamedTuple):
    text: str
    asks: bool
    language: str = ""
    weight: float = 1


def read_examples() -> list[Example]:
    rows = (line.split("\t") for line in EXAMPLES.read_text("utf-8").splitlines())
    return [Example(text, label == "yes", language) for language, label, text in rows]


def read_corpus(path: Path, rng: Random) -> list[Example]:
    with lzma.open(path) as lines:
        texts = [jsonl.load(line).text for line in rng.sample(list(lines), SAMPLE)]
    return [Example(text, False, weight=CORPUS_WEIGHT) for text in texts if not confides(text)]


def fit(examples: Sequence[Example]) -> list[int]:
    """Logistic regression, by Adam. No clause of a harmless line is a request, but one of a request may be harmless."""
    rows = [(features(words), each) for each in examples for words in islice(parts(each.text), each.asks or None)]
    row = np.repeat(np.arange(len(rows)), [len(found) for found, _ in rows])
    column = np.fromiter(chain.from_iterable(found for found, _ in rows), np.intp)
    value = (np.bincount(row)[row] + PADDING) ** -0.5
    asks, weight = np.array([(each.asks, each.weight) for _, each in rows]).T
    weights, mean, square = np.zeros((3, BUCKETS + 1))  # the last is the bias
    for step in range(1, STEPS + 1):
        errors = weight * (1 / (1 + np.exp(-np.bincount(row, weights[column] * value) - weights[-1])) - asks)
        slope = np.append(np.bincount(column, errors[row] * value, BUCKETS) + RIDGE * weights[:-1], errors.sum())
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return [round(each * UNIT) for each in weights[:-1].tolist()]


def held_out_scores(examples: Sequence[Example], talk: Sequence[Example]) -> list[float]:
    """Each example's, from a model that has not seen it."""
    models = [fit([*talk, *(each for at, each in enumerate(examples) if at % FOLDS != fold)]) for fold in range(FOLDS)]
    return [score(each.text, models[at % FOLDS]) for at, each in enumerate(examples)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    rng, examples = Random(0), read_examples()
    talk = [each for path in parser.parse_args().corpora for each in read_corpus(path, rng)]
    scored = list(zip(examples, held_out_scores(examples, talk), strict=True))
    bar = round(float(np.quantile([found for each, found in scored if not each.asks], 1 - MISTAKEN)), 1)
    print("Held out, taken for requests: language, of the requests, of the others")
    for language in dict.fromkeys(each.language for each in examples):
        taken = [(each.asks, found > bar) for each, found in scored if each.language == language]
        print(language, *(f"{np.mean([hit for asks, hit in taken if asks == kind]):.0%}" for kind in (True, False)))
    WEIGHTS.write_bytes(msgspec.json.encode(Model(CREDIT, bar, fit([*talk, *examples]))) + b"\n")


if __name__ == "__main__":
    main()
