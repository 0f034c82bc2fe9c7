"""Asks a brain for what the report shows."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from brain.brain import Brain
from brain.index.arrays import distinct
from brain.index.encoder import encode
from brain.index.index import Index
from brain.inspection.findings import Example, Findings, Piece
from brain.inspection.screen import Screen, length, shown
from brain.inspection.trees import class_trees, phrase_tree
from brain.reply.context.noni import unscreened_associations
from brain.request import Association, Prompt, Reply, Selection
from brain.text.tokens import Trait, fold, plain_words, tokenize, traits
from brain.upwrite.structure import Structure, discover

QUESTION_WORDS = 500
ANSWER_WORDS = 6
PHRASES = 60
CLASSES = 12
POINTS = 100
TRIES = 100
ENOUGH = 25
EXAMPLE_WORDS = (5, 18)


async def gather(brain: Brain, blocked: tuple[str, ...], prompt: str | None = None) -> Findings:
    index = brain.index
    structure = await asyncio.to_thread(discover, index, predictor=False)
    phrases = [(structure.spell_phrase(each), uses) for each, uses in list(structure.phrases.items())[: 5 * PHRASES]]
    associations = _associations(index, structure, blocked)
    topics = [prompt] if prompt else _topics([*associations, *(phrase for phrase, _ in phrases)], structure)
    replies = await _replies(brain, topics, blocked)

    words = [*structure.classes.names, *(each.word for found in associations.values() for each in found)]
    candidates = {*words, *dict(phrases), *(reply.text for _, reply in replies)}
    screen = Screen(shown(index, blocked, candidates), index.language)
    times: list[float] = []
    async for page in brain.messages():
        screen.read(page)
        times += [message.time for message in page if message.time is not None]

    allows = cache(screen.allows)  # the same answers come up under many words
    answers = {word: [each for each in found if allows(each.word)] for word, found in associations.items()}
    fit = [(topic, reply) for topic, reply in replies if screen.allows(reply.text) and (prompt or screen.allows(topic))]
    return Findings(
        brain.name,
        await brain.stats(),
        _growth(times),
        _vocabulary(index),
        {word: found[:ANSWER_WORDS] for word, found in answers.items() if found and screen.allows(word)},
        [(phrase, uses) for phrase, uses in phrases if screen.allows(phrase)][:PHRASES],
        class_trees(structure.classes, screen.allows, CLASSES),
        await _example(brain, structure, fit),
    )


def _associations(index: Index, structure: Structure, blocked: tuple[str, ...]) -> dict[str, list[Association]]:
    """The answers to the commonest words, strongest first."""
    classes = structure.classes
    stems: dict[int, str] = {}
    for entry in np.argsort(-classes.counts, kind="stable").tolist():
        if classes.names[entry] not in index.language.ignored and len(stems) < QUESTION_WORDS:
            stems.setdefault(classes.stems[entry], classes.names[entry])
    found = {word: list(islice(unscreened_associations(index, word), 4 * ANSWER_WORDS)) for word in stems.values()}
    public = shown(index, blocked, {*found, *(each.word for answers in found.values() for each in answers)})
    lines = encode([*map(fold, public)], index.language)
    stem_of = dict(zip(public, lines.stems[lines.starts[:-1] + 1].tolist(), strict=True))
    for stem, word in stems.items():
        answers = [each for each in found[word] if word in stem_of and each.word in stem_of][: 3 * ANSWER_WORDS]
        # That a word is answered by itself says nothing, and one answer alone is one person's.
        found[word] = [
            replace(each, word=fold(each.word)) for each in answers if stem_of[each.word] != stem and each.count > 1
        ]
    ranked = sorted(found, key=lambda word: -max((each.bits * np.log(each.count) for each in found[word]), default=0))
    return {word: found[word] for word in ranked if found[word]}


def _topics(best: list[str], structure: Structure) -> list[str]:
    return [*best, *structure.classes.names][:TRIES]


async def _replies(brain: Brain, topics: Sequence[str], blocked: tuple[str, ...]) -> list[tuple[str, Reply]]:
    """Replies of a length that suits the page, each made from more than one message."""
    found = []
    for seed in range(TRIES if topics else 0):
        topic = topics[seed % len(topics)]
        reply = await brain.reply(Prompt(topic, style=("auto", "markov")[seed % 2], seed=seed, blocked=blocked))
        if reply and len(reply.sources) > 1 and EXAMPLE_WORDS[0] <= length(plain_words(reply.text)) <= EXAMPLE_WORDS[1]:
            found.append((topic, reply))
            if len(found) == ENOUGH:
                break
    return found


async def _example(brain: Brain, structure: Structure, replies: list[tuple[str, Reply]]) -> Example | None:
    """The reply in fewest pieces, and with most phrases, that is neither part of one message nor holds a whole one."""
    found = []
    for topic, reply in replies:
        sources = [message.text async for page in brain.messages(Selection(keys=reply.sources)) for message in page]
        pieces = _pieces(reply.text, sources, brain.index)
        if len(pieces) > 1 and not any(plain_words(piece.text) in map(plain_words, sources) for piece in pieces):
            phrases = structure.phrases_in(encode([reply.text], brain.index.language).words)
            found.append((len(pieces) - min(len(phrases), 3), topic, reply.text, pieces))
    if not found:
        return None
    _, topic, text, pieces = min(found, key=lambda each: each[0])
    return Example(topic, pieces, await brain.surprise(text), phrase_tree(text, structure, brain.index))


def _pieces(text: str, sources: Sequence[str], index: Index) -> list[Piece]:
    """The text cut into the longest stretches that each stand in one source. Punctuation goes with the word before."""
    line = encode([text], index.language)
    places = np.flatnonzero(line.traits & Trait.WORD).tolist()
    words = [fold(line.spell([place])) for place in places]
    cuts = [1, *places[1:], len(line.tokens) - 1]
    held = [
        f" {' '.join(fold(token) for token in tokenize(source) if traits(token) & Trait.WORD)} " for source in sources
    ]
    pieces, start = [], 0
    numbers: dict[int, int] = {}
    while start < len(words):
        runs = ((end, f" {' '.join(words[start:end])} ") for end in range(len(words), start, -1))
        hits = ((end, at) for end, run in runs for at, source in enumerate(held) if run in source)
        end, at = next(hits, (start + 1, -1))
        number = numbers.setdefault(at, len(numbers) + 1) if at >= 0 else None
        pieces.append(Piece(line.spell(range(cuts[start], cuts[end])), number))
        start = end
    return pieces


def _growth(times: list[float]) -> list[tuple[float, int]]:
    if not times or min(times) == max(times):
        return []
    moments = np.linspace(min(times), max(times), POINTS)
    return list(zip(moments.tolist(), np.sort(times).searchsorted(moments, side="right").tolist(), strict=True))


def _vocabulary(index: Index) -> list[tuple[int, int]]:
    points, known = [(0, 0)], np.empty(0, np.int64)
    for lines in np.array_split(index.spread(index.size + len(index.hidden_rows)), POINTS):
        if len(lines):
            forms = index.lines(lines).forms
            known = distinct(np.append(known, forms.words[forms.traits & Trait.WORD > 0]))
            points.append((points[-1][0] + len(lines), len(known)))
    return points if index.size else []
