"""Opens another program's SQLite file without changing it, and without running anything that it defines."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from adapters.importers.files import File, Unpacker, explained
from brain.message import MynahError

MAGIC = b"SQLite format 3\0"
_WAL = 2


@contextmanager
def opened(file: File) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        with explained(file.name):
            with file.open() as stream:
                header, path = stream.read(20), Path(file.path)
            if not (header.startswith(MAGIC) and path.is_file()):  # packed, or from a pipe
                path = Path(stack.enter_context(TemporaryDirectory())) / "copy"
                with file.open() as stream, path.open("wb") as copy:
                    copy.writelines(iter(partial(Unpacker(file.name, stream).read, 1 << 20), b""))
            # Even a reader makes files beside a database in WAL mode, unless they are there or it is told not to.
            alone = header[18:19] == bytes([_WAL]) and not Path(f"{path}-wal").exists()
        try:
            uri = f"{path.as_uri()}?mode=ro&immutable={int(alone)}"
            database = stack.enter_context(closing(sqlite3.connect(uri, uri=True, check_same_thread=False)))
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("PRAGMA cell_size_check = ON")
            yield database
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise MynahError(
                f"{file.name} is damaged, cut short or in use ({str(error)[:80]!r}). Stop its bot, and copy it again."
            ) from None


def tables(database: sqlite3.Connection) -> set[str]:
    """Those that only hold data. A view, a virtual table or a generated column would be run when read."""
    sql = """SELECT name FROM sqlite_schema AS s WHERE type = 'table' AND rootpage > 0
             AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(s.name) WHERE hidden)"""
    return {name for (name,) in database.execute(sql)}
