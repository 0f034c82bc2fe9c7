"""The SVD of question and answer words: against a plain version, and by what it lets a brain do."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from brain.brain import Brain
from brain.index import answer_svd
from brain.index.arrays import arrays_in
from brain.index.encoder import Encoder, encode, word_hash
from brain.index.index import Index
from brain.index.segment import build_segment
from brain.index.terms import Terms
from brain.message import Message
from brain.request import Selection
from brain.storage.rows import Row
from brain.text.language import load_language
from tests.brain.talk import replies

LANGUAGE = load_language("other")
TOPICS = range(6)
RANK, SMOOTHING, LONGEST = 32, 50, 25


def words(side, topic, count=8):
    """Invented words: a topic's questions use those of side "q", and its answers those of side "a"."""
    return [f"{side}{'bdfgkl'[topic]}o{letter}" for letter in "bdfgklmnprtvz"[:count]]


def topical_pairs(count, seed=0):
    """Questions, answers and confidences. Words may repeat in a line, and one answer in ten is off the topic."""
    rng, pairs = random.Random(seed), []
    for _ in range(count):
        asked = rng.choice(TOPICS)
        answered = asked if rng.random() < 0.9 else rng.choice(TOPICS)
        lines = (rng.choices(each, k=rng.randint(1, 4)) for each in (words("q", asked, 6), words("a", answered, 6)))
        pairs.append((*map(" ".join, lines), rng.choice([20, 60, 100])))
    return pairs


def segment(pairs, first=1, spare=None):
    rows = []
    for question, answer, confidence in pairs:
        key = first + len(rows)
        rows.append(Row(key, key, 0, 0, 0, "", "", "", "", question))
        rows.append(Row(key + 1, key + 1, key, confidence, 0, "", "", "", "", answer))
    encoder = Encoder(LANGUAGE)
    encoder.add(rows)
    return build_segment(encoder.finish(), first, first + len(rows) - 1, spare)


def question_vector(index, text):
    return index.svd.question_vector(encode([text], LANGUAGE))


def fits(index, question, answers):
    terms = Terms(encode(answers, LANGUAGE), index)
    return answer_svd.fit(*map(terms.total, index.svd.projections(question_vector(index, question), terms.stems)))


def stock_answers(index, question, count):
    lines = index.lines(np.sort(index.stock_answers(question_vector(index, question), count)))
    return [lines.text(n) for n in range(len(lines))]


def plain_fit(pairs, *, by_word=False):
    """Count in loops, take the exact SVD, and return the cosine of a question and an answer as a function.

    `by_word`: as if the words' ways across the question were at right angles to each other.
    """
    places = {word: n for n, word in enumerate(sorted({w for q, a, _ in pairs for w in f"{q} {a}".split()}))}
    counts = np.zeros((len(places), len(places)))
    for question, answer, confidence in pairs:
        asked, said = set(question.split()), set(answer.split())
        for a in asked:
            for b in said:
                counts[places[a], places[b]] += confidence / 100 / math.sqrt(len(asked) * len(said))
    rows, columns = np.sqrt(counts.sum(1) + SMOOTHING)[:, None], np.sqrt(counts.sum(0) + SMOOTHING)[:, None]
    left, strengths, right = np.linalg.svd(counts / rows / columns.T)
    asking, answering = ((side * strengths)[:, 1 : RANK + 1] for side in (left / rows, right.T / columns))

    def fit(question, answer):
        a = sum(asking[places[word]] for word in set(question.split()))
        a, vectors = a / np.linalg.norm(a), [answering[places[word]] for word in set(answer.split())]
        across = [vector - (a @ vector) * a for vector in (vectors if by_word else [sum(vectors)])]
        return a @ sum(vectors) / math.hypot(a @ sum(vectors), *map(np.linalg.norm, across))

    return fit


@pytest.fixture(scope="module")
def index():
    return Index(LANGUAGE, [segment(topical_pairs(3200))])


@pytest.mark.parametrize("count", [3000, 4500])  # the fewest that are used, and more than are counted in one step
def test_the_fit_of_an_answer_agrees_with_an_exact_svd_of_plain_counts(count):
    pairs = topical_pairs(count, seed=count)
    rambling = " ".join(words("a", 1, 5) * 6)
    assert len(rambling.split()) > LONGEST
    index = Index(LANGUAGE, [segment(pairs + [(words("q", 0)[0], rambling, 100)] * 50)])
    plain, answers = plain_fit(pairs, by_word=True), [answer for _, answer, _ in pairs[:40]]
    for question, _, _ in pairs[40:60]:
        assert fits(index, question, answers) == pytest.approx([plain(question, each) for each in answers], abs=1e-3)


def test_stock_answers_are_the_best_fitting_short_answers_each_once(index):
    pairs, question = topical_pairs(3200), words("q", 2)[0]
    plain = plain_fit(pairs)
    wordings = {frozenset(answer.split()): plain(question, answer) for _, answer, _ in pairs if " " in answer}
    found = [frozenset(text.split()) for text in stock_answers(index, question, 30)]
    assert len(set(found)) == 30
    assert set().union(*found) <= set(words("a", 2))
    best = sorted(wordings.values())[-30:]
    assert sorted(wordings[each] for each in found) == pytest.approx(best, abs=0.02)  # vectors are kept in 8 bits


def test_words_that_are_used_alike_stand_in_for_each_other():
    asked, answer = words("q", 0)[0], words("a", 0)[0]
    pairs = [pair for pair in topical_pairs(3600) if not (asked in pair[0] and answer in pair[1])]
    own, *others = fits(Index(LANGUAGE, [segment(pairs)]), asked, [words("a", topic)[0] for topic in TOPICS])
    assert own > 0.7 and max(others) < 0.1


def test_an_unknown_word_fits_nothing_and_changes_nothing(index):
    asked, answer = words("q", 0)[0], words("a", 0)[0]
    known, diluted, unknown, empty = fits(index, f"{asked} xyzzy", [answer, f"xyzzy {answer}", "xyzzy", ""])
    assert known == pytest.approx(diluted) and known > 0.9
    assert (unknown, empty, stock_answers(index, "xyzzy", 5)) == (0, 0, [])


@pytest.mark.parametrize(("answerer", "counts"), [("net/bo!b@away", True), ("net/ana2!a@home", False)])
def test_an_answer_under_another_nick_is_an_answer_to_oneself(answerer, counts):
    rows = [Row(1, 1, 0, 0, 0, "net/ana!a@home", "", "", "", "tea?"), Row(2, 2, 1, 99, 0, answerer, "", "", "", "yes")]
    encoder = Encoder(LANGUAGE)
    encoder.add([*rows, Row(3, 3, 0, 0, 0, "net/cy!c@there", "", "", "", "hello")])
    assert len(answer_svd._pairs(encoder.finish())[0]) == counts


def test_too_few_answers_give_no_opinion():
    index = Index(LANGUAGE, [segment(topical_pairs(2999))])
    assert fits(index, words("q", 0)[0], words("a", 0, 2)).tolist() == [0, 0]
    assert stock_answers(index, words("q", 0)[0], 5) == []


def test_stock_answers_come_from_the_largest_segment_and_are_never_hidden_lines():
    segments = [segment(topical_pairs(10, seed=1)), segment(topical_pairs(3200), first=21)]
    index, asked = Index(LANGUAGE, segments), words("q", 3)[0]
    assert set(" ".join(stock_answers(index, asked, 10)).split()) <= set(words("a", 3))
    found = np.sort(index.stock_answers(question_vector(index, asked), 10))
    hiding = Index(LANGUAGE, segments, index.about(found[:4], "row"))
    assert len(found) == 10
    assert sorted(hiding.stock_answers(question_vector(hiding, asked), 10)) == found[4:].tolist()


def conversation(pairs):
    for n, (question, answer, _) in enumerate(pairs):
        yield Message(question, f"q{n}", "#lab", "ana", 3600.0 * n, answers=None)
        yield Message(answer, f"a{n}", "#lab", "bo", 3600.0 * n + 5, answers=f"q{n}")


async def test_a_reply_suits_a_question_whose_own_answers_never_held_its_words(tmp_path):
    lines = {words("q", topic)[0]: words("a", topic, 2) for topic in TOPICS}
    pairs = [
        (question, answer, confidence)
        for question, answer, confidence in topical_pairs(4200)
        if not (lines.keys() & question.split() and any(word in answer for line in lines.values() for word in line))
    ]
    voice = [Message(" ".join(line), author="cy", answers=None) for line in lines.values()]

    async def suitable(brain):
        said = {asked: await replies(brain, asked, 5, voice="cy") for asked in lines}
        return sum(text.startswith(" ".join(line)) for asked, line in lines.items() for text in said[asked])

    async with await Brain.open(tmp_path, language="other") as brain:
        await brain.learn_all([*conversation(pairs), *voice])
        for asked, line in lines.items():
            associated = {each.word for each in await brain.associations(asked)}
            assert associated and associated.isdisjoint(line)
        assert await suitable(brain) >= 24  # of 30, where chance gives 5
    async with await Brain.open(tmp_path, write=False) as reader:  # from the cache
        assert await suitable(reader) >= 24


async def test_a_forgotten_word_leaves_the_svd(tmp_path):
    word = words("q", 0)[0]
    async with await Brain.open(tmp_path, language="other") as brain:
        await brain.learn_all(conversation(topical_pairs(4000)))
        assert word_hash(word) in brain.index.svd.stems
        await brain.forget(Selection(text=word))
        assert word_hash(word) not in brain.index.svd.stems
        assert question_vector(brain.index, words("q", 0)[1]).any()


def test_a_spare_thread_builds_the_same_segment():
    pairs = topical_pairs(4000)
    with ThreadPoolExecutor(1) as spare:
        one, two = segment(pairs), segment(pairs, spare=spare)
    assert len(two.svd.stems)
    assert all(np.array_equal(*pair) for pair in zip(arrays_in(one), arrays_in(two), strict=True))
