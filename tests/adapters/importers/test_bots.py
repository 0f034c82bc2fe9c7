"""Other bots' brains. cobe 3.0.1 and markovify 0.9 wrote the files in `brains/`, from its `taught.txt`."""

import gzip
import json
import random
import re
import sqlite3
import struct
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from adapters.importers.bots.counts import EDGE, walk
from brain.message import Kind, MynahError
from tests.adapters.importers.samples import read, save, sources, texts, when

BRAINS = Path(__file__).parent / "brains"
TAUGHT = (BRAINS / "taught.txt").read_text("utf-8").splitlines()
COBE = gzip.decompress((BRAINS / "cobe.brain.gz").read_bytes())


def brn(long, order=5):
    """As `learn` and `save_model` in megahal.c do it."""
    words, trees = {b"<ERROR>": 0, b"<FIN>": 1}, (Counter(), Counter())
    for line in TAUGHT:
        symbols = [words.setdefault(word, len(words)) for word in re.findall(rb"[A-Z]+|[^A-Z]+", line.encode().upper())]
        for tree, run in zip(trees, ([*symbols, 1], [*symbols[::-1], 1]), strict=True):
            tree.update(
                tuple(run[a:b]) for a in range(len(run)) for b in range(a + 1, min(a + order + 1, len(run)) + 1)
            )

    def node(tree, path):
        children = sorted(each for each in tree if each[:-1] == path)
        head = struct.pack(f"<H{long}HH", (0, *path)[-1], sum(map(tree.get, children)), tree[path], len(children))
        return head + b"".join(node(tree, child) for child in children)

    dictionary = struct.pack(f"<{long}", len(words)) + b"".join(bytes([len(word)]) + word for word in words)
    return b"MegaHALv8" + bytes([order]) + b"".join(node(tree, ()) for tree in trees) + dictionary


def markov_discord(path, *rows):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            'CREATE TABLE "markov_input_data" ("id" integer PRIMARY KEY AUTOINCREMENT NOT NULL, '
            '"string" varchar NOT NULL, "tags" text, "custom" text, "markovId" text)'
        )
        database.executemany("INSERT INTO markov_input_data VALUES (NULL, ?, ?, NULL, ?)", rows)
    return path


FILES = {path.name: path.read_bytes() for path in BRAINS.glob("*.[jg]*")} | {
    "cobe.brain": COBE,
    "32.brn": brn("I"),
    "64.brn": brn("Q"),
}


def pairs(lines):
    return Counter(pair for line in lines for pair in pairwise(["", *line.lower().split(), ""]))


@pytest.mark.parametrize("name", FILES)
def test_a_brain_gives_back_its_word_pairs_with_no_author_and_no_links(tmp_path, name):
    _, messages = read(tmp_path, FILES[name], "anything")
    assert pairs(each.text for each in messages) == pairs(TAUGHT)
    assert {(each.author, each.answers, each.kind) for each in messages} == {("", None, Kind.MEMBER)}
    assert not any(each.text.isupper() for each in messages)
    assert read(tmp_path, FILES[name], "anything")[1] == messages
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("anything", FILES[name])]


@pytest.mark.parametrize("seed", range(20))
def test_a_walk_uses_every_count_up_loops_included(seed):
    rng = random.Random(seed)
    lines = ["".join(rng.choices("abc", k=rng.randint(1, 12))) for _ in range(rng.randint(1, 8))]

    def counted(lines):
        return Counter(pair for line in lines for pair in pairwise([EDGE, *line, EDGE]))

    assert counted(walk("chain", [(a, b, b or "", n) for (a, b), n in counted(lines).items()])) == counted(lines)


def test_counts_that_do_not_add_up_still_give_every_word(tmp_path):
    chain = [[["___BEGIN__"], {"a": 0.5}], [["a"], {"b": 2, "___END__": 1}], [["x"], {"y": 1}]]
    assert Counter(" ".join(texts(tmp_path, json.dumps(chain))).split()) == {"a": 1, "b": 2, "y": 1}


def test_absurd_counts_are_refused(tmp_path):
    with pytest.raises(MynahError, match="more than 30,000,000 tokens"):
        read(tmp_path, json.dumps([[["___BEGIN__"], {"a": 1e15}]]))


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("name", FILES)
def test_a_brain_that_is_cut_short_is_refused(tmp_path, name, share):
    with pytest.raises(MynahError, match=r"anything.*cut short"):
        read(tmp_path, FILES[name][: int(len(FILES[name]) * share)], "anything")


@pytest.mark.parametrize("name", ["cobe.brain", "32.brn", "64.brn", "markovify.json"])
def test_a_damaged_brain_gives_messages_or_a_clear_error(tmp_path, name):
    rng, outcomes = random.Random(name), Counter()
    filled = [at for at, byte in enumerate(FILES[name]) if byte and at > 20]
    for _ in range(60):
        data = bytearray(FILES[name])
        for at in rng.sample(filled, 3):
            data[at] = rng.randrange(256)
        try:
            outcomes["read"] += all(isinstance(text, str) for text in texts(tmp_path, bytes(data)))
        except MynahError as error:
            outcomes["refused"] += "log.txt" in str(error)
    assert outcomes.total() == 60


@pytest.mark.parametrize(
    "format", ["cobe-brain", "megahal-brn", "markov-discord-db", "markovify-json", "telegram-json", "whatsapp"]
)
@pytest.mark.parametrize("content", [b"some plain words\n", b'{"name": "settings"}', None], ids=["text", "json", "db"])
def test_a_foreign_file_is_refused_whatever_it_is_said_to_be(tmp_path, format, content):
    path = save(tmp_path, content or b"")
    if not content:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE recipes (name)")
    with pytest.raises(MynahError, match=r"log\.txt"):
        list(sources(path, format=format)[0].messages())


def test_a_view_in_place_of_a_table_is_never_run(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.execute("CREATE VIEW markov_input_data AS SELECT 1 id, 'made up' string, '' tags, '1' markovId")
    with pytest.raises(MynahError, match="SQLite database, but not of"):
        sources(tmp_path / "db")


def test_markov_discord_gives_ids_times_and_threads_in_order(tmp_path):
    first, second = 1216083374653440000, 1216083374653440001
    rows = [("then fire <@5>", f"{second},44,22,11", "11"), ("glaze first", f"{first},22,11", "11"), ("", "11", "11")]
    (source,) = sources(markov_discord(tmp_path / "db.sqlite3", *rows))
    messages = list(source.messages())
    assert [(each.text, each.id, each.channel, each.parent, each.server, each.discord) for each in messages] == [
        ("glaze first", str(first), "22", "", "11", True),
        ("then fire @someone", str(second), "44", "22", "11", True),
    ]
    assert when(messages[0]).startswith("2024-03-09")
    assert [path.name for path in tmp_path.iterdir()] == ["db.sqlite3"]


def test_two_servers_are_never_mixed(tmp_path):
    path = markov_discord(tmp_path / "db", ("ours", "1,22,11", "11"), ("theirs", "2,66,55", "55"))
    with pytest.raises(MynahError, match=r"'11'.*'55'.*--server"):
        list(sources(path)[0].messages())
    assert [each.text for each in sources(path, server="55")[0].messages()] == ["theirs"]


def test_chatterbot_gives_dialogues(tmp_path):
    _, messages = read(tmp_path, "categories:\n- pots\nconversations:\n- - Hot?\n  - yes\n- - 'Why: so?'\n  - 42\n")
    assert [(each.text, each.answers) for each in messages] == [
        *(("Hot?", None), ("yes", "1"), ("Why: so?", None), ("42", "3"))
    ]
