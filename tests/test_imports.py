"""Imports point one way: the bot to the adapters and the brain, the adapters to the message type, the brain nowhere."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("brain", {"adapters", "bot", "discord", "irc"}), ("adapters", {"bot", "brain"}), ("bot", {"discord", "irc"})],
)
def test_imports_point_one_way(package, forbidden):
    found = [(path.name, name) for path in (ROOT / package).rglob("*.py") for name in imported(path)]
    assert found
    assert [
        (file, name)
        for file, name in found
        if name.split(".")[0] in forbidden and not f"{name}.".startswith("brain.message.")
    ] == []
