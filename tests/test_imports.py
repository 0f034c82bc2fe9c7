"""The layout that docs/architecture.md describes: imports point one way, and names are easy to find."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("adapters", "bot", "brain")
SOURCES = sorted(path.relative_to(ROOT) for package in PACKAGES for path in (ROOT / package).rglob("*.py"))

# Each folder may import only those before it.
LAYERS = {
    "brain": ["text", "storage", "index", "learn", "upwrite", "reply", "inspection"],
    "bot": ["runtime", "config", "state", "privacy", "chat", "jobs", "commands", "admin", "report", "cli"],
}

# All that bot/ may import from brain/.
BRAIN_SURFACE = (
    *("brain.brain.Brain", "brain.lifecycle.IfBusy"),
    *("brain.message", "brain.request", "brain.jsonl", "brain.keys"),  # plain data
    "brain.inspection",  # views of a Brain, for the shell and the report
    *("brain.text", "brain.upwrite.segmentation", "brain.reply.styles.evolve"),  # functions of text alone
    *(
        "brain.storage.backend",
        "brain.storage.sql",
        "brain.storage.opening",
        "brain.storage.peers",
        "brain.storage.folder",
        "brain.storage.sqlite",
        "brain.storage.replica",
        "brain.storage.exporting",
        "brain.threads",
    ),  # the data folder, control.db, backups, the shared worker
)


def imported(path):
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [(path.with_suffix("").parts, tuple(name.split("."))) for path in SOURCES for name in imported(path)]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("brain", {"adapters", "bot", "discord", "irc"}), ("adapters", {"bot", "brain"}), ("bot", {"discord", "irc"})],
)
def test_imports_point_one_way(package, forbidden):
    found = [(module, name) for module, name in IMPORTS if module[0] == package]
    assert found
    assert [(module, name) for module, name in found if name[0] in forbidden and name[:2] != ("brain", "message")] == []


@pytest.mark.parametrize(("package", "layers"), LAYERS.items())
def test_a_folder_imports_only_those_below_it(package, layers):
    assert {path.parts[1] for path in SOURCES if path.parts[0] == package and len(path.parts) > 2} == set(layers)
    inside = [(module, name) for module, name in IMPORTS if module[0] == name[0] == package]
    between = [(module, name) for module, name in inside if module[1] in layers and name[1] in layers]
    assert between
    assert [(module, name) for module, name in between if layers.index(name[1]) > layers.index(module[1])] == []


def test_the_bot_uses_the_brain_through_its_surface():
    used = {".".join(name) for module, name in IMPORTS if module[0] == "bot" and name[0] == "brain"}
    assert "brain.brain.Brain" in used
    assert {name for name in used if not f"{name}.".startswith(tuple(f"{each}." for each in BRAIN_SURFACE))} == set()


def test_only_the_wiring_and_the_setup_name_a_platform():
    folders = {path.parent.name for path in SOURCES if path.name == "platform.py"}
    naming = {module for module, name in IMPORTS if module[0] == "bot" and name[0] == "adapters" and name[1] in folders}
    assert {"/".join(module[1:]) for module in naming} == {
        *("wiring", "config/load"),
        *("cli/init", "cli/talk"),  # the setup questions and `mynah chat`
    }


def test_no_two_neighbours_import_each_other_however_indirectly():
    needs = defaultdict(set)
    for module, name in IMPORTS:
        if fork := next((depth for depth, (a, b) in enumerate(zip(module, name, strict=False)) if a != b), 0):
            needs[module[: fork + 1]].add(name[: fork + 1])
    assert ("brain", "index") in needs["brain", "reply"]
    TopologicalSorter(needs).prepare()  # raises, and names the circle


@pytest.mark.parametrize("package", LAYERS)
def test_few_modules_lie_loose(package):
    assert len([path for path in SOURCES if path.parent.name == package and path.stem != "__init__"]) <= 8


def test_two_files_share_a_name_only_if_they_do_one_job_for_two_platforms():
    folders = defaultdict(list)
    for path in SOURCES:
        folders[path.stem].append(path.parts[0])
    shared = {name for name, found in folders.items() if len(found) > 1}
    assert shared <= {"__init__", "adapter", "commands", "doctor", "platform", "settings"}


@pytest.mark.parametrize("path", SOURCES, ids=str)
def test_every_module_and_larger_class_says_what_it_is(path):
    tree = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    larger = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and node.end_lineno - node.lineno >= 20]
    assert [getattr(node, "name", "the module") for node in (tree, *larger) if not ast.get_docstring(node)] == []
