import sqlite3

import pytest

from bot.runtime.versions import LOWEST_SQLITE, check_sqlite
from brain.message import MynahError
from tests.shell import ROOT, mynah  # noqa: F401


def test_an_old_sqlite_is_named_before_anything_is_stored(mynah, monkeypatch):  # noqa: F811
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    assert "SQLite 3.31.1, and Mynah needs 3.33.0" in mynah("import", "-", typed='{"text": "hello"}').refusal
    assert not mynah.data.exists()


def test_a_build_without_json_is_refused(monkeypatch):
    class WithoutJson(sqlite3.Connection):
        def execute(self, sql):
            return super().execute(sql.replace("json_each", "no_such_table"))

    monkeypatch.setattr(sqlite3, "connect", WithoutJson)
    with pytest.raises(MynahError, match="without the JSON functions"):
        check_sqlite()


def test_the_manual_states_the_lowest_sqlite():
    assert "SQLite {}.{} or later".format(*LOWEST_SQLITE) in (ROOT / "docs/deploy.md").read_text("utf-8")
