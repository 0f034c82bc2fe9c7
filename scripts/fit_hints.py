"""Fit the model that finds requests for secrecy, and write brain/text/hints.json.

    python -m scripts.fit_hints teeworlds.jsonl.xz ubuntu.jsonl.xz daily-en.jsonl.xz daily-de.jsonl.xz

The examples in hint_examples.tsv.xz are model-written. Lines of the corpora, in Mynah's JSON Lines, count as no
requests.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

from brain.text.hints import WEIGHTS, parts
from brain.text.linear import best_score
from brain.text.requests import confides
from scripts.logistic import Example, Regression, bar_for, read_corpus, read_examples, report, save

EXAMPLES = Path(__file__).with_name("hint_examples.tsv.xz")
REGRESSION = Regression(parts, size=1 << 16, ridge=0.02)
MISTAKEN = 0.055  # the share of the examples that are no requests, half of them near misses, which may pass the bar
DRAWS = 4  # further samples of each corpus, of which only the hard negatives are kept


def sample(corpora: Sequence[Path], rng: Random) -> list[Example]:
    return [each for path in corpora for each in read_corpus(path, rng) if not confides(each.text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    rng, examples = Random(0), read_examples(EXAMPLES)
    corpora = parser.parse_args().corpora
    talk = sample(corpora, rng)
    first = REGRESSION.fit([*talk, *examples])
    further = dict.fromkeys(each for _ in range(DRAWS) for each in sample(corpora, rng))
    talk += [each for each in further if best_score(parts(each.text), first) > 0]
    scored = REGRESSION.held_out(examples, talk)
    report(scored, bar := bar_for(scored, MISTAKEN))
    save(WEIGHTS, bar, REGRESSION.fit([*talk, *examples]))


if __name__ == "__main__":
    main()
