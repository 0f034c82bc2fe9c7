"""The page in headless Chromium, in a frame as wide as a small phone."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from bot.report.page import render
from brain.inspection.findings import Example, Findings, Fork, Piece
from brain.request import Association, Stats, Surprise

MARKUP = "</script></title>\"'><img src=x onerror=alert(1)>&amp;<!--"
LONG = "pneumono" * 20
TREE = Fork(Fork(MARKUP, LONG, 0.3), "kite", 0.6, strong=False)
FINDINGS = Findings(
    MARKUP,
    Stats(*[1234] * 9, "en", 1),
    [(1.7e9, 1), (1.8e9, 1234)],
    [(0, 0), (1234, 500)],
    {f"word{n}": [Association("noodles", 1.0, 3)] for n in range(30)}
    | {"editor": [Association("Vim", 3.0, 9)], MARKUP: [Association(LONG, 1.0, 2)], LONG: [Association(MARKUP, 1, 2)]},
    [(MARKUP, 5), (LONG, 4)],
    [TREE],
    Example(MARKUP, [Piece(MARKUP, 1), Piece(LONG, None)], [Surprise(MARKUP, 3, 2), Surprise(LONG, 9, 2)], TREE),
)
PROBE = """
function probe(frame) {
  const view = frame.contentWindow, page = view.document, search = page.getElementById("search");
  const rowsFor = (text) => {
    search.value = text;
    search.dispatchEvent(new view.Event("input"));
    return [...page.querySelectorAll("tr")].filter((row) => row.offsetHeight).map((row) => row.cells[0].textContent);
  };
  const searches = Object.fromEntries(["", " VIM ", "edit", "zebra", "pneumono"].map((text) => [text, rowsFor(text)]));
  const style = view.getComputedStyle(page.body);
  document.getElementById("seen").textContent = JSON.stringify({
    searches,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    colours: [style.backgroundColor, style.color],
    words: [...page.querySelectorAll("bdi")].map((word) => word.textContent),
    scripts: page.scripts.length,
    outside: page.querySelectorAll("[src], [href]").length + view.performance.getEntriesByType("resource").length,
    branches: [...page.querySelectorAll(".tree path")].map((path) => path.getBoundingClientRect().width),
  });
}
"""


def look(folder, *flags):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not installed")
    frame = f'<iframe width=320 height=600 onload="probe(this)" srcdoc="{html.escape(render(FINDINGS))}"></iframe>'
    page = folder / "phone.html"
    page.write_text(f'<meta charset=utf-8><pre id="seen"></pre><script>{PROBE}</script>{frame}', "utf-8")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    command = [chromium, "--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet), *flags]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    command += [f"--user-data-dir={folder / 'profile'}", "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, check=True, encoding="utf-8", timeout=120).stdout
    return json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', shown)[1]))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return look(tmp_path_factory.mktemp("light"), "--blink-settings=preferredColorScheme=1")


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour))) / 3


def test_learned_text_stays_text_and_nothing_is_loaded(seen):
    assert seen["words"].count(MARKUP) == 9
    assert (seen["scripts"], seen["outside"]) == (1, 0)


def test_fits_a_phone_and_draws_its_trees(seen):
    assert seen["overflow"] == 0
    assert len(seen["branches"]) == 4 and min(seen["branches"]) > 20


def test_the_search_box_finds_questions_and_answers_in_any_case(seen):
    searches = seen["searches"]
    assert len(searches[""]) == 10
    assert (searches[" VIM "], searches["edit"], searches["zebra"]) == (["editor"], ["editor"], [])


def test_follows_light_and_dark_mode(seen, tmp_path):
    page, ink = map(brightness, seen["colours"])
    assert page > 200 and ink < 60
    page, ink = map(brightness, look(tmp_path, "--blink-settings=preferredColorScheme=0")["colours"])
    assert page < 60 and ink > 200
