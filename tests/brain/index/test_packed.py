"""Packed columns, postings as gaps and the search for hashes, against plain arrays and plain Python."""

import random
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from brain.index import packed
from brain.index.cache import read_segment, write_segment
from brain.index.encoder import Encoder, word_hash
from brain.index.hashes import Hashes
from brain.index.index import Index
from brain.index.lines import gather
from brain.index.postings import Postings, as_gaps
from brain.index.segment import MAX_TOKENS, build_segment
from brain.storage.rows import Row
from brain.text.language import load_language

LANGUAGE = load_language("other")
EDGES = [0, 1, *((1 << bits) - less for bits in (8, 16, 17, 21) for less in (0, 1)), (1 << 32) - 1]
VALUES = st.lists(st.sampled_from(EDGES) | st.integers(0, 1 << 22), min_size=1, max_size=20)
MOST_LINES = MAX_TOKENS // 2


def assert_same(column, values):
    places = np.random.default_rng(0).integers(0, len(values), (2, 5))
    assert len(column) == len(values)
    assert np.asarray(column).tolist() == values.tolist()
    assert column.take(places).tolist() == column.take(places.astype(np.uint32)).tolist() == values[places].tolist()
    for chosen in (places[0], places[0, :0], values > values[0], slice(1, None), slice(None, -1), 0, -1):
        assert column[chosen].tolist() == values[chosen].tolist()
    assert (column == values[0]).tolist() == (~(column != values[0])).tolist() == (values == values[0]).tolist()


@pytest.mark.parametrize("pack", [packed.narrow, packed.tight, packed.coded, packed.counting, packed.halved])
@given(values=VALUES)
def test_a_column_reads_as_its_array(pack, values):
    assert_same(pack(np.array(values, np.uint32)), np.array(values, np.uint32))


@given(VALUES)
def test_rising_values_read_as_their_array_and_tell_their_steps(values):
    values = np.array(sorted(values), np.uint32)
    assert_same(column := packed.rising(values), values)
    assert packed.run_lengths(column, np.arange(len(values) - 1)).tolist() == np.diff(values).tolist()
    assert len(column.wraps) == values[-1] // 65536


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 12)), min_size=1, max_size=20))
def test_a_question_may_be_earlier_later_missing_or_none(pairs):
    keys, questions = np.array(pairs).T << 58
    assert_same(packed.repeats(questions, keys), questions)


@given(st.lists(st.sets(st.integers(0, 400) | st.integers(0, MOST_LINES - 1)), max_size=6), st.randoms())
@example([{0}, {MOST_LINES - 1}, set(), {0, 192, 385, 6529, 12674, 160130, 307587}], random.Random(0))
def test_gaps_give_the_newest_lines_of_any_terms(lists, rng):
    lists = [[], *map(sorted, lists)]
    counts = np.array([*map(len, lists)], np.uint32)
    entries = np.array([line for each in lists for line in each], np.uint32)
    plain = Postings(np.arange(len(lists)), counts, np.append(0, counts.cumsum()).astype(np.uint32), entries)
    terms = rng.choices(range(len(lists)), k=8)
    wanted = [rng.choice([len(lists[term]), rng.randint(0, len(lists[term]))]) for term in terms]
    newest = [line for term, count in zip(terms, wanted, strict=True) for line in lists[term][::-1][:count][::-1]]
    for postings in (plain, as_gaps(plain, MOST_LINES)):
        assert postings.newest(np.array(terms), np.array(wanted)).tolist() == newest


@pytest.mark.parametrize(("kind", "bits"), [(np.int64, 63), (np.uint32, 32), (np.int64, 9)])
@pytest.mark.parametrize("count", [1, 200, 5000])
def test_finds_hashes_however_they_are_spread(kind, bits, count):
    rng = random.Random(count)
    ordered = sorted({*(rng.getrandbits(bits) for _ in range(count)), *range(5, count // 3)})
    asked = [*rng.choices(ordered, k=count), *(rng.getrandbits(bits) for _ in range(count)), 0, np.iinfo(kind).max]
    places = {value: place for place, value in enumerate(ordered)}
    held, found = Hashes(np.array(ordered, kind)).find(np.array(asked, kind))
    assert held.tolist() == [each in places for each in asked]
    assert found.tolist() == [places.get(each, 0) for each in asked]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Its rows, and a segment of them as built and as cached: with more lines and tokens than 16 bits can number."""
    rng, rows, folder = random.Random(0), [], tmp_path_factory.mktemp("cache")
    for n in range(1, 70_000):
        words = [f"w{int(rng.paretovariate(0.3))}" for _ in range(rng.choice([1, 2, 3, 80 if n % 99 == 0 else 6]))]
        text = " ".join(rng.choice([word] * 30 + [".", word.upper()]) for word in [*words, *[f"only{n}"] * (n % 2)])
        question = rng.choice([0, n - 1, n // 2, n + 5, 1 << 40])
        author, channel = f"a{n % 300}", f"#{n % 3}"
        rows.append(Row(n + n // 900, n, question, n % 101, n % 2, author, author[:3], "", channel, text))
    encoder = Encoder(LANGUAGE)
    encoder.add(rows)
    built = build_segment(encoder.finish(), 1, rows[-1].row)
    return rows, built, read_segment(folder, write_segment(folder, built, ""), "")


def test_a_cached_segment_is_smaller_and_holds_the_same_lines(large):
    rows, built, cached = large
    lines = gather([(cached.lines, np.arange(len(rows)))])
    assert lines.about.tobytes() == built.lines.about.tobytes()
    for name in ("tokens", "starts", "words", "stems"):
        assert np.array_equal(getattr(lines, name), getattr(built.lines, name))
    assert [lines.text(n) for n in range(0, len(rows), 97)] == [row.text for row in rows[::97]]
    assert cached.memory < 0.7 * built.memory


def test_a_cached_segment_finds_what_plain_python_does(large):
    rows, _, cached = large
    index, lines = Index(LANGUAGE, [cached]), [row.text.lower().split() for row in rows]
    holding, answering, grams = defaultdict(set), defaultdict(list), Counter()
    for number, words in enumerate(lines):
        answering[rows[number].question].append(number)
        grams.update(pairwise(words))
        grams.update(zip(words, words[1:], words[2:], strict=False))
        for word in words:
            holding[word].add(number)
    for words in lines[::997]:
        stems = np.array([*map(word_hash, words)])
        assert index.holding(stems).tolist() == sorted(set.intersection(*map(holding.get, words)))
        found, owners = index.postings(stems[:2], 50)
        assert found[owners == 0].tolist() == sorted(holding[words[0]])[-50:]
    keys = [*range(1, 70_010, 501), 1 << 40, 1 << 41]
    found, asked = index.answers(np.array(keys))
    assert [found[asked == n].tolist() for n in range(len(keys))] == [answering[key] for key in keys]
    for order in (2, 3):
        some = [gram for gram in grams if len(gram) == order][::41]
        some += [gram[::-1] for gram in some]
        counts = index.count(np.array([[*map(word_hash, gram)] for gram in some]))
        assert counts.tolist() == [grams[gram] for gram in some]


def test_an_occurrence_knows_its_distance_from_the_ends_of_its_sentence(large):
    rows, _, cached = large
    index = Index(LANGUAGE, [cached])
    for number in [0, *range(98, 9000, 99), len(rows) - 1]:
        words = rows[number].text.lower().split()
        stops = [-1, *(at for at, word in enumerate(words) if word == "."), len(words)]
        for at in range(0, len(words) - 2, 7):
            found = index.occurrences(np.array([[*map(word_hash, words[at : at + 3])]]), len(rows))
            before = max(0, at - max(stop for stop in stops if stop <= at) - 1)
            after = min(stop for stop in stops if stop > at) - at - 1
            plain = number, min(before, 31), min(after, 31) - 2
            assert plain in zip(found.lines.tolist(), found.before.tolist(), found.after.tolist(), strict=True)
