"""cobe's brain, version 2: a graph in SQLite whose nodes are n-grams of tokens. From cobe/brain.py."""

from collections.abc import Iterator

from adapters.importers.bots.counts import EDGE, sentence_case, unowned, walk
from adapters.importers.bots.database import opened, tables
from adapters.importers.document import Document
from brain.message import Message, MynahError

TABLES = {"info", "tokens", "nodes", "edges"}


def read_cobe(document: Document) -> Iterator[Message]:
    name = document.file.name
    with opened(document.file) as database:
        info = dict(database.execute("SELECT attribute, text FROM info")) if tables(database) >= TABLES else {}
        order = str(info.get("order"))
        if info.get("version") != "2" or order not in map(str, range(1, 21)):
            raise MynahError(f"{name} is not a brain of cobe 2 or 3. Import the logs that it was made from.")
        # Lines start and end in the node that holds nothing but the empty token.
        empty = " AND ".join(f"token{n}_id = (SELECT id FROM tokens WHERE text = '')" for n in range(int(order)))
        ends = dict.fromkeys((node for (node,) in database.execute(f"SELECT id FROM nodes WHERE {empty}")), EDGE)
        edges = database.execute(
            f"""SELECT prev_node, next_node, iif(has_space, ' ', '') || tokens.text, CAST(edges.count AS INTEGER)
                FROM edges JOIN nodes ON nodes.id = next_node JOIN tokens ON tokens.id = token{int(order) - 1}_id
                WHERE tokens.text NOT NULL AND edges.count NOT NULL ORDER BY edges.id"""
        )
        lines = walk(name, ((ends.get(a, a), ends.get(b, b), text, count) for a, b, text, count in edges))
        yield from unowned(map(sentence_case, lines) if info.get("tokenizer") == "MegaHAL" else lines)
