"""What Mynah needs of the system that no package manager checks for it."""

import sqlite3
from contextlib import closing

from brain.message import MynahError

LOWEST_SQLITE = (3, 33, 0)
"""The first with `sqlite_schema`. `iif`, `FILTER` and `VACUUM INTO` are older."""
_REMEDY = "Use a Python that brings its own SQLite, as those from uv, conda-forge and python.org do."


def check_sqlite() -> None:
    """Python uses the system's SQLite, and an old one would make every brain look damaged."""
    lowest = ".".join(map(str, LOWEST_SQLITE))
    if sqlite3.sqlite_version_info < LOWEST_SQLITE:
        raise MynahError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Mynah needs {lowest} or later. {_REMEDY}"
        )
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("SELECT value FROM json_each('[]')")
        except sqlite3.OperationalError:  # optional before 3.38
            raise MynahError(f"This Python's SQLite was built without the JSON functions. {_REMEDY}") from None
