"""Measures the UpWrite: word boundaries, classes, phrases, prediction, DownWrites, and the cost of a refresh.

python -m benchmarks.upwrite BOOK.txt [--chat CHAT.jsonl.xz] [--segment OTHER.txt]...
"""

import asyncio
import multiprocessing
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, islice
from pathlib import Path

import click
import numpy as np
import regex

from benchmarks.harness import read
from brain.brain import Brain
from brain.index.encoder import word_hash
from brain.request import Prompt
from brain.upwrite.agglutination import BREAK, agglutinate
from brain.upwrite.characters import number_characters
from brain.upwrite.downwrite import downwrite
from brain.upwrite.kneser_ney import held_out_bits
from brain.upwrite.predictor import train
from brain.upwrite.segmentation import segment
from brain.upwrite.structure import Structure

ALIKE = (("he", "she"), ("could", "would"), ("morning", "evening"), ("in", "on"))
PHRASES = ("sherlock holmes", "baker street")
SEGMENTED_LINES = 8000
PROMPTS = 300

_path = click.Path(exists=True, dir_okay=False)


@click.command(help=__doc__)
@click.argument("book", type=_path)
@click.option("--chat", type=_path, help="A large chat log, to time a refresh and the upwrite style on.")
@click.option("--segment", "others", type=_path, multiple=True, help="More texts with spaces, to find words in.")
def main(book: str, chat: str | None, others: tuple[str, ...]) -> None:
    for path in (book, *others):
        boundaries(Path(path).name, [message.text for message in islice(read(Path(path)), SEGMENTED_LINES)])
    sentences = [message.text for message in read(Path(book))]
    prediction(sentences)
    with tempfile.TemporaryDirectory() as folder:
        structure = asyncio.run(learn(Path(folder), "book", book))
        classes_and_phrases(structure)
        downwrites(structure, sentences[:: max(len(sentences) // PROMPTS, 1)])
        if chat:
            asyncio.run(learn(Path(folder), "chat", chat))
            # In a process with no other children, so that their peak memory is the refresh's.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                pool.submit(measure_chat, Path(folder)).result()


async def learn(data: Path, name: str, path: str) -> Structure:
    async with await Brain.open(data, name) as brain:
        await brain.learn_all(read(Path(path)))
        return await brain.structure()


def boundaries(name: str, texts: Sequence[str]) -> None:
    """F over the boundaries inside lines, which are lower-cased and stripped of everything but letters."""
    truth = [words for text in texts if (words := regex.findall(r"\p{L}+", regex.sub("['’]", "", text.lower())))]
    lines = ["".join(words) for words in truth]
    started = time.process_time()
    found = [line.split() for line in segment(lines)]
    seconds = time.process_time() - started

    text, alphabet = number_characters(lines)
    starts = np.arange(len(text))
    for _, _, kept in agglutinate(text, len(alphabet)):
        starts = starts[kept]
    pieces = np.split(np.array(alphabet)[text], starts[1:])
    greedy = [line.split() for line in " ".join(map("".join, pieces)).split("\n")[1:-1]]
    print(
        f"Boundaries in {name} ({len(text):,} characters): F {f_score(truth, found):.1f} in {seconds:.1f} s of CPU;"
        f" agglutination alone {f_score(truth, greedy):.1f}"
    )


def f_score(truth: list[list[str]], found: list[list[str]]) -> float:
    right, guessed = (
        {(number, end) for number, words in enumerate(lines) for end in accumulate(map(len, words[:-1]))}
        for lines in (truth, found)
    )
    return 200 * len(right & guessed) / max(len(right) + len(guessed), 1)


def prediction(sentences: Sequence[str]) -> None:
    text, alphabet = number_characters(sentences)
    cut = np.flatnonzero(text == BREAK)[len(sentences) * 9 // 10]
    learned, held_out = text[: cut + 1], text[cut:]
    predictor = train(learned, len(alphabet))
    plain = held_out_bits(learned, held_out, len(alphabet)) / (len(held_out) - 1)
    upwritten = predictor.bits(held_out) / (len(held_out) - 1)
    print(
        f"Bits per character on the last tenth: {upwritten:.2f} against a first-order model's {plain:.2f},"
        f" {1 - upwritten / plain:.0%} fewer; {len(predictor.levels)} levels,"
        f" {predictor.alphabet - predictor.base:,} merges kept and {predictor.undone:,} undone"
    )


def classes_and_phrases(structure: Structure) -> None:
    def place(wanted: str, ranked: list[str]) -> str:
        return str(ranked.index(wanted) + 1) if wanted in ranked else "none"

    classes = structure.classes
    for pair in ALIKE:
        for word, other in (pair, pair[::-1]):
            near = [classes.names[entry] for entry in classes.nearest(word_hash(word))[0]]
            print(f"Place of `{other}` among the nearest to `{word}`: {place(other, near)}")
    phrases = list(map(structure.spell_phrase, structure.phrases))
    for phrase in PHRASES:
        print(f"Place of `{phrase}` among {len(phrases):,} phrases: {place(phrase, phrases)}")


def downwrites(structure: Structure, sentences: Sequence[str]) -> None:
    rng = np.random.default_rng(0)
    pairs = [(text, other) for text in sentences for other in downwrite(structure, text, rng).values()]
    same = sum(np.array_equal(structure.upwrite(text), structure.upwrite(other)) for text, other in pairs)
    reworded = sum(text.split() != other.split() for text, other in pairs)
    print(f"DownWrites that UpWrite to the same sequence: {same:,} of {len(pairs):,}; {reworded:,} differ in wording")


def measure_chat(data: Path) -> None:
    asyncio.run(_refresh_and_reply(data))


async def _refresh_and_reply(data: Path) -> None:
    async with await Brain.open(data, "chat", write=False) as brain:
        tracemalloc.start()
        started = time.perf_counter()
        structure = await brain.structure()
        seconds, here = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"Refresh of {brain.size:,} messages: {seconds:.1f} s; peak {_worker_peak()} in the worker and"
            f" {here / 1e6:.0f} MB more in the bot; about {structure.memory / 1e6:.1f} MB stays"
        )

        prompts, times, answered = brain.index.lines(brain.index.spread(PROMPTS)), [], 0
        for seed in range(len(prompts)):
            started = time.process_time()
            answered += bool(await brain.reply(Prompt(prompts.text(seed), style="upwrite", seed=seed)))
            times.append(1000 * (time.process_time() - started))
        median, slow = np.percentile(times, [50, 99])
        print(f"Style upwrite: {answered} of {len(times)} answered; {median:.0f} ms of CPU, {slow:.0f} at the 99th")


def _worker_peak() -> str:
    if sys.platform == "win32":
        return "not measured"
    import resource

    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB"


if __name__ == "__main__":
    main()
