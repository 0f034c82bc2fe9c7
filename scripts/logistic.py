"""Fits the linear models of brain/text/linear.py, from labelled examples and real talk."""

import lzma
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np

from brain import jsonl
from brain.text.linear import PADDING, Model, best_score, buckets

CREDIT = "Fitted on model-written examples, and on lines of the corpora that docs/quality.md credits."
SAMPLE = 5000  # lines of each corpus
CORPUS_WEIGHT = 0.3
STEPS = 300
RATE = 0.4
FOLDS = 5
UNIT = 4  # steps of a stored weight in one of the fitted


class Example(NamedTuple):
    text: str
    counts: bool
    language: str = ""
    weight: float = 1


def read_examples(path: Path) -> list[Example]:
    """Each row is a language, `yes` or `no`, and a line."""
    table = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    rows = (line.split("\t") for line in table.decode().splitlines())
    return [Example(text, label == "yes", language) for language, label, text in rows]


def read_corpus(path: Path, rng: Random) -> list[Example]:
    """A sample of its lines, as examples that do not count."""
    with lzma.open(path) as lines:
        return [Example(jsonl.load(line).text, False, weight=CORPUS_WEIGHT) for line in rng.sample(list(lines), SAMPLE)]


@dataclass(frozen=True)
class Regression:
    parts: Callable[[str], Iterable[list[str]]]
    """The features of a whole text, and then of its parts."""
    size: int
    ridge: float

    def fit(self, examples: Sequence[Example]) -> list[int]:
        """By Adam. No part of a harmless line counts, but one part of a line that counts may be harmless."""
        parts = ((part, each) for each in examples for part in islice(self.parts(each.text), each.counts or None))
        rows = [(buckets(part, self.size), each) for part, each in parts]
        row = np.repeat(np.arange(len(rows)), [len(found) for found, _ in rows])
        column = np.fromiter(chain.from_iterable(found for found, _ in rows), np.intp)
        value = (np.bincount(row)[row] + PADDING) ** -0.5
        counts, weight = np.array([(each.counts, each.weight) for _, each in rows]).T
        weights, mean, square = np.zeros((3, self.size + 1))  # the last is the bias
        for step in range(1, STEPS + 1):
            errors = weight * (1 / (1 + np.exp(-np.bincount(row, weights[column] * value) - weights[-1])) - counts)
            slope = np.bincount(column, errors[row] * value, self.size) + self.ridge * weights[:-1]
            slope = np.append(slope, errors.sum())
            mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
            weights -= RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        return [round(each * UNIT) for each in weights[:-1].tolist()]

    def held_out(self, examples: Sequence[Example], talk: Sequence[Example] = ()) -> list[tuple[Example, float]]:
        """Each example with its score from a model that has not seen it, and has seen all the `talk`."""
        folds = ((each for at, each in enumerate(examples) if at % FOLDS != fold) for fold in range(FOLDS))
        models = [self.fit([*talk, *fold]) for fold in folds]
        return [(each, best_score(self.parts(each.text), models[at % FOLDS])) for at, each in enumerate(examples)]


def bar_for(scored: Iterable[tuple[Example, float]], mistaken: float) -> float:
    """The score that this share of the harmless lines pass."""
    return round(float(np.quantile([found for each, found in scored if not each.counts], 1 - mistaken)), 1)


def report(scored: Sequence[tuple[Example, float]], bar: float) -> None:
    print(f"Held out, and above {bar}: language, of the lines that count, of the others")
    for language in dict.fromkeys(each.language for each, _ in scored):
        taken = [(each.counts, found > bar) for each, found in scored if each.language == language]
        print(language, *(f"{np.mean([hit for each, hit in taken if each == kind]):.0%}" for kind in (True, False)))


def save(path: Path, bar: float, weights: Sequence[int]) -> None:
    path.write_bytes(msgspec.json.encode(Model(CREDIT, bar, array("b", weights).tobytes())) + b"\n")
