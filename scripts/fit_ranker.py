"""Fit the ranker's weights to rated candidates, and write them where the brain reads them.

    python -m scripts.fit_ranker [RATINGS.csv.xz]

The ratings come from `scripts.rate_candidates`. Those kept beside this script are model-labelled.
"""

import csv
import json
import lzma
from pathlib import Path

import click
import numpy as np

from brain.index.arrays import Array

_HERE = Path(__file__).parent
_CREDIT = (
    "Fitted by scripts/fit_ranker.py to model-labelled replies, drawn from #ubuntu (Kummerfeld et al. 2019, CC BY 4.0),"
    " the public #zig log, DailyDialog (Li et al. 2017) and XDailyDialog (Liu et al. 2023)."
)
_NOT_FEATURES = ("brain", "prompt", "correct", "good")
_UNRATED = (
    "fresh",
    "fragment",
    "context",
    "phrases",
    "stutters",
    "parrot",
    "misplaced_verdict",
)  # too rare on a sheet, or absent; `ranking.py` sets them
_RIDGE = 30
# Mostly it is candidates for one prompt that are compared. What is left lets a score mean the same for any prompt.
_WITHIN_PROMPT = 0.7


def fit(features: Array, worth: Array, prompts: Array) -> Array:
    """Ridge regression of each candidate's worth on its features, both taken relative to its prompt's mean."""

    def relative(values: Array) -> Array:
        values = values - values.mean(axis=0)
        means = np.stack([np.bincount(prompts, column) for column in values.T], axis=1)
        return values - _WITHIN_PROMPT * means[prompts] / np.bincount(prompts)[prompts, None]

    spread = features.std(axis=0) + 1e-3
    inputs = relative(features / spread)
    weights = np.linalg.solve(inputs.T @ inputs + _RIDGE * np.eye(len(spread)), inputs.T @ relative(worth[:, None]))
    return weights[:, 0] / spread


@click.command()
@click.argument("ratings", type=Path, default=_HERE / "ranker_ratings.csv.xz")
@click.option("--output", type=Path, default=_HERE.parent / "brain" / "reply" / "rank" / "weights.json")
def main(ratings: Path, output: Path) -> None:
    with lzma.open(ratings, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    names = [name for name in rows[0] if name not in (*_NOT_FEATURES, *_UNRATED)]
    features = np.array([[float(row[name]) for name in names] for row in rows])
    correct, good = (np.array([int(row[name]) for row in rows]) for name in ("correct", "good"))
    prompts = np.unique([row["prompt"] for row in rows], return_inverse=True)[1]
    worth = correct + (good > 0) + 1.4 * (good > 1)

    scores = np.zeros(len(rows))
    for fold in range(5):
        unseen = prompts % 5 == fold
        scores[unseen] = features[unseen] @ fit(features[~unseen], worth[~unseen], prompts[~unseen])
    order = np.lexsort((-scores, prompts))
    chosen = order[np.unique(prompts[order], return_index=True)[1]]
    for title, kept in (("any rated candidate", slice(None)), ("its choice, on unseen prompts", chosen)):
        shares = (correct[kept].mean(), (good[kept] > 0).mean(), (good[kept] > 1).mean())
        click.echo("{:30} correct {:.0%}  passes {:.0%}  apt {:.0%}".format(title, *shares))

    weights = dict(zip(names, fit(features, worth, prompts).round(3).tolist(), strict=True))
    output.write_text(json.dumps({"about": _CREDIT, "weights": weights}, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
