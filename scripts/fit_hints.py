"""Fit the model that finds requests for secrecy, and write brain/text/hints.json.

    python -m scripts.fit_hints teeworlds.jsonl.xz ubuntu.jsonl.xz daily-en.jsonl.xz daily-de.jsonl.xz

The examples in hint_examples.tsv are model-written. Lines of the corpora, in Mynah's JSON Lines, count as no requests.
"""

import argparse
from pathlib import Path
from random import Random

from brain.text.hints import WEIGHTS, parts
from brain.text.utterances import confides
from scripts.logistic import Regression, bar_for, read_corpus, read_examples, report, save

EXAMPLES = Path(__file__).with_name("hint_examples.tsv")
REGRESSION = Regression(parts, size=1 << 15, ridge=0.002)
MISTAKEN = 0.08  # the share of the examples that are no requests, half of them near misses, which may pass the bar


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    rng, examples = Random(0), read_examples(EXAMPLES)
    talk = [each for path in parser.parse_args().corpora for each in read_corpus(path, rng) if not confides(each.text)]
    scored = REGRESSION.held_out(examples, talk)
    report(scored, bar := bar_for(scored, MISTAKEN))
    save(WEIGHTS, bar, REGRESSION.fit([*talk, *examples]))


if __name__ == "__main__":
    main()
