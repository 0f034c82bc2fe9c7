"""Fit the model that finds sensitive lines, and write brain/text/sensitivity.json.

    python -m scripts.fit_sensitivity {teeworlds,ubuntu,daily-en,daily-de,zig,daily-zh}.jsonl.xz

The examples in sensitivity_examples.tsv.xz are model-written, and their names and passwords are made up. Lines of the
corpora, in Mynah's JSON Lines, count as harmless.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from brain.text.sensitivity import WEIGHTS, parts
from scripts.logistic import Example, Regression, bar_for, read_corpus, read_examples, report, save

EXAMPLES = Path(__file__).with_name("sensitivity_examples.tsv.xz")
REGRESSION = Regression(parts, size=1 << 18, ridge=0.03)
MISTAKEN = 0.1  # the share of the harmless examples, a third of them near misses, which may pass the bar
NAMES = """
    Tom John Mary Bob Sam Max Ana Anna Jack Jim Jane Mike Peter David Paul Bill Ben Dave Sarah Lucy Lisa Kate Mark Joe
    Amy Alice Susan Nancy Tim Tony Steven James Linda Emma Alex Chris Dan Wei Li Omar Priya Maria Jenny George Frank
    """.split()  # noqa: SIM905
_OPENING = re.compile(r"[A-Z][a-z]+(?='s | (?:is|was|has|had|got|\w+ed) )")


def renamed(examples: Sequence[Example], rng: Random) -> Iterator[Example]:
    """Copies of those that open with a name, with a common one. Only the corpora have those, so they seem harmless."""
    words = {word for each in examples if each.text[0].isupper() for word in each.text.split() if word.islower()}
    for each in examples:
        if (found := _OPENING.match(each.text)) and found[0].lower() not in words:
            yield each._replace(text=rng.choice(NAMES) + each.text[found.end() :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    rng, examples = Random(0), read_examples(EXAMPLES)
    talk = [each for path in parser.parse_args().corpora for each in read_corpus(path, rng)]
    scored = REGRESSION.held_out(examples, talk)
    report(scored, bar := bar_for(scored, MISTAKEN))
    save(WEIGHTS, bar, REGRESSION.fit([*talk, *examples, *renamed(examples, rng)]))


if __name__ == "__main__":
    main()
