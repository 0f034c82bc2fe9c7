"""The numpy index against plain Python."""

import random
from collections import Counter

import numpy as np
import pytest

from brain.brain import Brain
from brain.index.arrays import search
from brain.index.cache import read_segment, write_segment
from brain.index.encoder import Encoder, word_hash
from brain.index.index import Index
from brain.index.segment import build_segment
from brain.index.trigrams import ANY
from brain.storage.rows import Row
from brain.text.language import load_language
from tests.brain.talk import chat, counts, small_talk

WORDS = ["a", "B", "b", "c", "d", "e"]


def build(texts, cuts, hidden=None, folder=None):
    """With a folder, the segments are as read back from the cache."""
    language, segments = load_language("other"), []
    for low, high in zip([0, *cuts], [*cuts, len(texts)], strict=True):
        encoder = Encoder(language)
        encoder.add([Row(n + 1, n + 1, n // 2, 100, 0, "", "", "", "", texts[n]) for n in range(low, high)])
        segments.append(build_segment(encoder.finish(), low + 1, high))
    if folder:
        segments = [read_segment(folder, write_segment(folder, each, ""), "") for each in segments]
    return Index(language, segments, hidden)


@pytest.fixture(params=["built", "cached"])
def folder(request, tmp_path):
    return tmp_path if request.param == "cached" else None


@pytest.fixture(params=range(6))
def corpus(request, monkeypatch):
    if request.param % 2:  # as in a large segment
        monkeypatch.setattr("brain.index.trigrams._SPARSE_FROM", 0)
        monkeypatch.setattr("brain.index.trigrams._BLOCK", 7)
    rng = random.Random(request.param)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(1, 7))) for _ in range(60)]
    return texts, sorted(rng.sample(range(1, 60), request.param))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_counts_every_n_gram_however_the_lines_are_divided(corpus, order, folder):
    texts, cuts = corpus
    plain = Counter()
    for text in texts:
        words = [0, *map(word_hash, text.split()), *[0] * (order > 1)]
        plain.update(tuple(words[n : n + order]) for n in range(len(words) - order + 1))
    plain[(word_hash("unseen"),) * order] = 0
    assert build(texts, cuts, folder=folder).count(np.array(list(plain))).tolist() == list(plain.values())


def test_finds_lines_by_word_and_answers_by_question(corpus, folder):
    texts, cuts = corpus
    index = build(texts, cuts, folder=folder)
    stems = np.array([word_hash("b"), word_hash("e")])
    holding = [[n for n, text in enumerate(texts) if word in text.lower().split()] for word in "be"]
    assert index.frequency(stems).tolist() == [len(lines) for lines in holding]
    assert index.holding(stems).tolist() == sorted(set(holding[0]) & set(holding[1]))
    lines, owners = index.postings(stems, 7)
    assert [sorted(lines[owners == n]) for n in range(2)] == [each[-7:] for each in holding]
    assert sorted(index.answers(np.array([3, 20]))[0]) == [6, 7, 40, 41]


def test_gathers_lines_from_many_segments_with_their_spelling(corpus, folder):
    texts, cuts = corpus
    lines = build(texts, cuts, folder=folder).lines(np.arange(0, 60, 3))
    assert [lines.text(n) for n in range(len(lines))] == texts[::3]


def test_no_search_finds_a_hidden_line():
    index = build(["a b", "a c", "a d"], [1], hidden=np.array([2], np.uint32))
    stems = np.array([word_hash("a")])
    assert index.size == 2
    assert index.holding(stems).tolist() == sorted(index.postings(stems, 9)[0]) == index.spread(9).tolist() == [0, 2]


async def test_learning_one_at_a_time_gives_the_index_that_bulk_learning_does(tmp_path):
    messages = small_talk(400)
    async with await Brain.open(tmp_path, "live") as live, await Brain.open(tmp_path, "bulk") as bulk:
        for message in messages:
            await live.learn(message)
            await live.flush(index=True)
        await bulk.learn_all(messages)
        assert counts(live.index) == counts(bulk.index)
        assert live.index.size == bulk.index.size > 350
        assert len(live.index.segments) < 8


@pytest.mark.parametrize("damage", [b"", b"x" * 5000, None])
async def test_a_damaged_or_missing_cache_is_rebuilt(tmp_path, damage):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(small_talk(2500))
        await brain.learn_all(chat("one more line", channel="#other"))
        before = counts(brain.index)
    (file,) = (tmp_path / "brains/default/cache").iterdir()
    file.unlink() if damage is None else file.write_bytes(damage + file.read_bytes()[len(damage) : -8])
    async with await Brain.open(tmp_path) as brain:
        assert counts(brain.index) == before


def test_the_bulk_leaves_out_the_small_newest_segments_and_hides_what_the_whole_does(monkeypatch):
    monkeypatch.setattr("brain.index.index._LARGE", 20)
    bulk = build(["a b", "a" + " c" * 20, "a d d d", "a e"], [1, 2, 3], np.array([1, 4], np.uint32)).bulk
    assert bulk.frequency(np.array([word_hash(word) for word in "bcde"])).tolist() == [1, 1, 1, 0]
    assert bulk.holding(np.array([word_hash("a")])).tolist() == [1, 2]


@pytest.mark.parametrize("order", [2, 3])
def test_finds_where_each_n_gram_occurs_however_the_lines_are_divided(corpus, order, folder):
    texts, cuts = corpus
    gram = ["b", "b", "c"][:order]
    lines = [text.lower().split() for text in texts] + [["x", ".", "a", *gram, "d", "e", "!", "y"]]
    plain = [
        (number, at, len(words) - at - order)
        for number, words in enumerate(lines[:-1])
        for at in range(len(words))
        if words[at : at + order] == gram
    ]
    index, grams = build([*texts, " ".join(lines[-1])], cuts, folder=folder), np.array([[*map(word_hash, gram)]])
    found = index.occurrences(grams, 100)
    assert sorted(zip(found.lines, found.before, found.after, strict=True)) == [*plain, (len(texts), 1, 2)]
    assert index.occurrences(grams, 1).lines.tolist() == [len(texts)] * (order == 3)


def test_one_search_for_pairs_and_triples_finds_what_two_would(corpus, folder):
    index, hashes = build(*corpus, folder=folder), np.array([0, *map(word_hash, "abcdex")])
    triples = np.random.default_rng(0).choice(hashes, (80, 3))
    pairs, mixed = triples[:40, :2], triples.copy()
    mixed[:40, 2] = ANY
    assert index.count(mixed).tolist() == [*index.count(pairs), *index.count(triples[40:])]
    first, second = index.occurrences(pairs, 9), index.occurrences(triples[40:], 2)
    apart = [*zip(*first, strict=True), *zip(*second._replace(gram=second.gram + 40), strict=True)]
    assert sorted(zip(*index.occurrences(mixed, np.repeat([9, 2], 40)), strict=True)) == sorted(apart)


@pytest.mark.parametrize("side", ["left", "right"])
def test_many_values_are_found_where_numpy_finds_them(side):
    ordered, values = np.random.default_rng(0).integers(700, size=(2, 2000))
    ordered.sort()
    assert search(ordered, values, side).tolist() == ordered.searchsorted(values, side).tolist()


def test_a_vast_brain_is_focused_on_its_newest_segments_and_the_one_that_knows_the_rare_word(monkeypatch):
    monkeypatch.setattr("brain.index.index._LARGE", 20)
    texts = [f"{word} a b c" for word in ("kite", "piano", "robot", "lamp") for _ in range(6)] + ["a"]
    index = build(texts, [6, 12, 18, 24], hidden=np.array([7], np.uint32))
    focused = index.focused(np.array([word_hash(word) for word in ("a", "piano")]))
    assert index.is_vast and not focused.is_vast
    lines = focused.lines(focused.spread(99))
    assert Counter(lines.text(n).split()[0] for n in range(len(lines))) == {"piano": 5, "lamp": 6, "a": 1}


def test_a_small_brain_is_drawn_on_whole_however_many_segments_it_has(corpus):
    index = build(*corpus)
    assert index.bulk is index and not index.is_vast
