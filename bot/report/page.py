"""Lays the findings out as one HTML page, whose policy lets it load nothing and run only its own script."""

from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from bot.report.drawing import dendrogram, line_chart, tag
from brain.inspection.findings import Example, Findings
from brain.request import Association

_FOLDER = Path(__file__).parent
_COLOURS = 4


def render(findings: Findings) -> str:
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}; base-uri 'none'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"What {findings.name} has learned"),
        tag("style", style),
    )
    sections = (_growth(findings), _associations(findings), _phrases(findings), _classes(findings), _reply(findings))
    footer = tag("footer", "Made by Mynah. This page shows no author and no whole message, and loads nothing.")
    body = tag("body", _header(findings), tag("main", *sections), footer, tag("script", script))
    return f"<!doctype html>\n{tostring(tag('html', head, body, lang='en'), encoding='unicode', method='html')}\n"


def _source(content: str) -> str:
    return f"'sha256-{b64encode(sha256(content.encode()).digest()).decode()}'"


def _section(name: str, title: str, about: str, content: list[Element], lack: str) -> Element:
    body = [tag("p", about, class_="about"), *content] if content else [tag("p", lack, class_="about")]
    return tag("section", tag("h2", title), *body, id=name)


def _header(findings: Findings) -> Element:
    stats = findings.stats
    words = findings.vocabulary[-1][1] if findings.vocabulary else 0
    figures = {"messages": stats.messages, "words": words, "answers": stats.links, "people": stats.authors}
    items = (
        tag("li", tag("b", f"{number:,}"), f" {noun}", class_="card") for noun, number in figures.items() if number
    )
    return tag(
        "header", tag("h1", "What ", tag("bdi", findings.name), " has learned"), tag("ul", *items, class_="figures")
    )


def _growth(findings: Findings) -> Element:
    charts = []
    if times := findings.growth:
        pattern = "%Y-%m-%d" if times[-1][0] - times[0][0] > 2 * 86400 else "%Y-%m-%d %H:%M UTC"
        charts.append(
            line_chart("Messages over time", times, lambda x: datetime.fromtimestamp(x, UTC).strftime(pattern))
        )
    if findings.vocabulary:
        charts.append(line_chart("Different words", findings.vocabulary, lambda x: f"{x:,} messages"))
    content = [tag("div", *charts, class_="wide")] if charts else []
    lack = "This brain is empty. Teach it with mynah chat or mynah import."
    return _section("growth", "Growth", "Counting only what it still remembers.", content, lack)


def _associations(findings: Findings) -> Element:
    def answer(each: Association) -> Element:
        return tag("li", tag("bdi", each.word), " ", tag("small", f"{each.bits:.1f}"), title=f"{each.count:,} answers")

    rows = [
        tag("tr", tag("th", tag("bdi", word), scope="row"), tag("td", tag("ul", *map(answer, found), class_="chips")))
        for word, found in findings.associations.items()
    ]
    content = [
        tag("input", type="search", id="search", placeholder="Search for a word", aria_label="Search for a word"),
        tag("table", tag("tbody", *rows), class_="card"),
        tag("p", id="matches", class_="about", role="status"),
    ]
    about = "When a question has the word on the left, its answers have those on the right. Each bit doubles the odds."
    return _section("associations", "What answers what", about, content if rows else [], "Too few answers so far.")


def _phrases(findings: Findings) -> Element:
    items = [tag("li", tag("bdi", phrase), " ", tag("small", f"{uses:,}")) for phrase, uses in findings.phrases]
    about = "Neighbours that belong together, best first, with how often each came up in a sample of the brain."
    content = [tag("ol", *items, class_="chips")] if items else []
    return _section("phrases", "Phrases", about, content, "No words have kept company often enough yet.")


def _classes(findings: Findings) -> Element:
    about = "Words that are used in the same places. The sooner two branches meet, the harder they are to tell apart."
    content = [tag("div", *map(dendrogram, findings.classes), class_="columns")] if findings.classes else []
    return _section("classes", "Word classes", about, content, "No words are used alike often enough yet.")


def _reply(findings: Findings) -> Element:
    content = _taken_apart(findings.example) if findings.example else []
    lack = "It has no reply yet that is new enough to show without quoting somebody."
    return _section("reply", "A reply, taken apart", "The brain made this sentence up.", content, lack)


def _taken_apart(example: Example) -> list[Element]:
    pieces = [
        tag(
            "li",
            tag("bdi", piece.text),
            tag("small", f"message {piece.source}" if piece.source else "made up"),
            class_=f"source-{(piece.source or 0) % _COLOURS}",
        )
        for piece in example.pieces
    ]
    most = max((each.bits for each in example.surprise), default=1)
    bars = [
        tag("li", tag("bdi", each.word), tag("meter", value=f"{each.bits:.1f}", max=f"{most:.1f}"), f"{each.bits:.1f}")
        for each in example.surprise
    ]
    by_surprise = tag(
        "div",
        tag("h3", "By surprise"),
        tag("p", "Bits for each word, given the one before.", class_="about"),
        tag("ul", *bars, class_="bars card"),
    )
    by_phrase = tag(
        "div",
        tag("h3", "By phrase"),
        tag("p", "Coloured branches are phrases that it knows.", class_="about"),
        dendrogram(example.tree),
    )
    return [
        tag("h3", "By source"),
        tag("p", "In answer to “", tag("bdi", example.prompt), "”:", class_="about"),
        tag("ul", *pieces, class_="pieces card"),
        tag("div", by_surprise, by_phrase, class_="wide"),
    ]
