"""Gather training data for the ranker: have a rater mark several candidates for each prompt.

    python -m scripts.rate_candidates sheet BRAIN PAIRS.jsonl FIRST COUNT FOLDER
    (a rater who sees only FOLDER/sheet.txt writes FOLDER/ratings.txt)
    python -m scripts.rate_candidates collect FOLDER... | xz > scripts/ranker_ratings.csv.xz

The result holds features and marks, and no text. `scripts.fit_ranker` reads it.
"""

import asyncio
import csv
import json
import sys
from pathlib import Path

import click
import numpy as np

from brain.brain import Brain
from brain.index.index import Index
from brain.reply.context.memory import Memory
from brain.reply.context.scene import Scene
from brain.reply.filters import Filters
from brain.reply.rank import model
from brain.reply.rank.features import measure
from brain.reply.styles.table import STYLE_TABLE
from brain.request import Prompt
from brain.text.cleaning import cut_spans, tidy

RUBRIC = """\
Read each reply as a member of a casual chat channel would, and give it two digits.
  First digit: 1 if it is a well-formed message that makes sense (typos and shorthand are fine), else 0.
  Second digit: 2 if it is an apt or interesting response, 1 if it is related and could pass as one,
  0 if it is unrelated, nonsense, or only repeats the prompt.
Write ratings.txt with one line for each prompt: its number, then the marks in order, such as `7 12 00 11`.
"""
_PER_PROMPT = 8


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("brain")
@click.argument("pairs", type=Path)
@click.argument("first", type=int)
@click.argument("count", type=int)
@click.argument("folder", type=Path)
@click.option("--data", type=Path, envvar="MYNAH_DATA", required=True)
def sheet(brain: str, pairs: Path, first: int, count: int, folder: Path, data: Path) -> None:
    async def read_index() -> Index:
        async with await Brain.open(data, brain, write=False) as opened:
            return opened.index

    index, rng = asyncio.run(read_index()), np.random.default_rng(first)
    blocks, key = [RUBRIC], []
    for line in pairs.read_text("utf-8").splitlines()[first : first + count]:
        prompt = json.loads(line)["prompt"]
        if offered := _offer(Scene(index, Prompt(cut_spans(tidy(prompt))), Memory(), rng)):
            key.append({"brain": brain, "prompt": prompt, "offered": offered})
            replies = "".join(f"  {chr(97 + n)}) {text.lower()}\n" for n, (text, _) in enumerate(offered))
            blocks.append(f"{len(key)}. PROMPT: {prompt}\n{replies}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sheet.txt").write_text("\n".join(blocks), "utf-8")
    (folder / "key.json").write_text(json.dumps(key), "utf-8")


def _offer(scene: Scene) -> list[tuple[str, dict[str, float]]]:
    """The ranker's favourites, and a few from further down so that it can learn what it overlooks; shuffled."""
    candidates = [each for propose in STYLE_TABLE["auto"].generators for each in propose(scene)]
    if not candidates:
        return []
    features = measure(scene, candidates)
    scores, filters = model.score(features, {}), Filters(scene)
    open_places, chosen = np.ones(len(scores), bool), list[int]()
    while len(chosen) < _PER_PROMPT and open_places.any():
        noise = 0.1 * len(chosen) / _PER_PROMPT * scene.rng.gumbel(size=len(scores))
        place = int(np.where(open_places, scores + noise, -np.inf).argmax())
        open_places[place] = False
        if filters.fault(candidates[place].text) is None:
            chosen.append(place)
            scores = scores - 0.06 * np.array([_overlap(each.text, candidates[place].text) for each in candidates])
    scene.rng.shuffle(chosen)
    return [(candidates[n].text, {name: round(float(each[n]), 2) for name, each in features.items()}) for n in chosen]


def _overlap(a: str, b: str) -> float:
    words = set(a.split())
    return 2 * len(words & set(b.split())) / len(words)


@main.command()
@click.argument("folders", type=Path, nargs=-1)
def collect(folders: tuple[Path, ...]) -> None:
    rows = []
    for folder in folders:
        key = json.loads((folder / "key.json").read_text("utf-8"))
        for number, *marks in filter(None, map(str.split, (folder / "ratings.txt").read_text().splitlines())):
            entry = key[int(number) - 1]
            for (_, features), mark in zip(entry["offered"], marks, strict=True):
                about = {"brain": entry["brain"], "prompt": f"{folder.name}/{number}"}
                rows.append(
                    {**about, "correct": mark[0], "good": mark[1], **{n: f"{v:g}" for n, v in features.items()}}
                )
    names = dict.fromkeys(name for row in rows for name in row)
    writer = csv.DictWriter(sys.stdout, list(names), restval="0", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
