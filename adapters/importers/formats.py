"""The table of formats, and how a file's format is recognised."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from adapters.importers import exporter, irc, package, pasted, plain, prose, script, telegram, whatsapp
from adapters.importers.bots import brn, chatterbot, cobe, database, markov_discord, markovify
from adapters.importers.csvstream import find_header
from adapters.importers.document import Document, NotALogError
from adapters.importers.files import File
from adapters.importers.jsonstream import first_in_head
from adapters.importers.layouts import LAYOUTS
from brain.message import Message

READERS: dict[str, Callable[[Document], Iterator[Message]]] = {
    "jsonl": plain.read_jsonl,
    "lines": plain.read_lines,
    "prose": prose.read_prose,
    "script": script.read_script,
    **{layout.name: partial(irc.read_irc, layout) for layout in LAYOUTS},
    "dce-json": exporter.read_json,
    "dce-csv": exporter.read_csv,
    "dce-txt": exporter.read_text,
    "discord-package-json": package.read_json,
    "discord-package-csv": package.read_csv,
    "markov-discord-json": markov_discord.read_training,
    "megahal-trn": plain.read_megahal,
}
RELEASED = frozenset(READERS)
"""The formats that release 0.1.0 knew."""
READERS |= {
    "named-lines": pasted.read_named,
    "discord-paste": pasted.read_discord,
    "three-line-records": pasted.read_records,
    "whatsapp": whatsapp.read_whatsapp,
    "telegram-json": telegram.read_telegram,
    "chatterbot-yaml": chatterbot.read_chatterbot,
    "markovify-json": markovify.read_markovify,
    "cobe-brain": cobe.read_cobe,
    "megahal-brn": brn.read_brn,
    "markov-discord-db": markov_discord.read_database,
}
FORMATS = tuple(READERS)
BINARY_FORMATS = ("cobe-brain", "megahal-brn", "markov-discord-db")
GROUPS_ONLY = ("whatsapp", "telegram-json")

# Control characters that are neither white space nor IRC's formatting.
BINARY = re.compile(r"[\x00\x05\x06\x0e\x10\x12-\x15\x17-\x19\x1c]+")
JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{|\[[\s\[{]|\]\s*$|"[^\n]*"\s*[,\]]))')
MARKUP = re.compile(r"\s*(?:<!doctype|<html|<\?xml|<svg|%PDF-|\{\\rtf)", re.IGNORECASE)
CLOCK_TIME = re.compile(r"(?<![\d:])\d\d?:\d\d(?!\d)")


def binary_format(file: File, start: bytes) -> str | None:
    """The format of another bot's brain that is not text, from its first bytes."""
    if start.startswith(brn.COOKIE[:-2]) and start[len(brn.COOKIE) : len(brn.COOKIE) + 1] < b"\t":
        return "megahal-brn"
    if not start.startswith(database.MAGIC):
        return None
    with database.opened(file) as connection:
        tables = database.tables(connection)
    if tables >= markov_discord.TABLES:
        return "markov-discord-db"
    if tables >= cobe.TABLES:
        return "cobe-brain"
    raise NotALogError(
        f"{file.name} is an SQLite database, but not of cobe 2 or 3 or of markov-discord 2. "
        "To copy a brain of Mynah's own, use mynah export."
    )


def check_text(document: Document) -> None:
    """Refuses what no format could read."""
    name, head = document.file.name, document.head
    if not head.strip():
        raise NotALogError(f"{name} is empty. There is nothing to learn from it.")
    if head[257:262] == "ustar":
        raise NotALogError(f"{name} is a tar archive. Unpack it, and import the folder.")
    if head.startswith("PK\3\4"):
        raise NotALogError(f"{name} is a zip archive in a pipe or in another archive. Import it as a file of its own.")
    text, runs = BINARY.subn("", head[:8000])
    if runs * 100 > len(text):
        raise NotALogError(f"{name} is binary, not text. If it is text after all, name its encoding with --encoding.")


def recognise(document: Document) -> str:
    """The format of a document. Only text that looks like no log at all is taken for `lines`."""
    name, suffix = document.file.name, document.file.plain_path.suffix.lower()
    if MARKUP.match(document.head):
        raise NotALogError(f"{name} is a web page or a formatted document. Export it as JSON or plain text instead.")
    if JSON.match(document.head) or suffix in (".json", ".jsonl", ".ndjson"):
        return _json_format(document, suffix)
    if find_header(document, exporter.COLUMNS):
        return "dce-csv"
    if find_header(document, package.COLUMNS):
        return "discord-package-csv"
    if suffix == ".trn":
        return "megahal-trn"
    current = not document.as_released
    if current and whatsapp.is_whatsapp(document):
        return "whatsapp"
    if exporter.is_text(document):
        return "dce-txt"
    if layout := irc.best_layout(document):
        return layout.name
    if current and chatterbot.START.search(document.head):
        return "chatterbot-yaml"
    if current and pasted.is_records(document):
        return "three-line-records"
    if current and pasted.is_discord(document):
        return "discord-paste"
    if suffix in (".csv", ".tsv"):
        raise _not_a_log(document, "the header of a Discord export")
    if _has_times(document.sample):
        raise document.misfit(*irc.first_misfit(document), "any known log format")
    if (style := script.style_of(document)).convincing:
        return "named-lines" if current and script.is_chat(document, style) else "script"
    if current and pasted.is_named(document):
        return "named-lines"
    if prose.is_prose(document):
        return "prose"
    return "megahal-trn" if _has_comments(document.sample) else "lines"


def is_private(document: Document, format: str) -> bool:
    """Whether a file holds direct messages or a private thread."""
    if format in GROUPS_ONLY:
        return whatsapp.is_private(document) if format == "whatsapp" else telegram.is_private(document)
    if format.startswith("dce-"):
        return exporter.is_private(document, format)
    return format.startswith("discord-package") and package.is_private(document.file)


def _json_format(document: Document, suffix: str) -> str:
    if markovify.START.match(document.head):
        return "markovify-json"
    if telegram.is_telegram(document):
        return "telegram-json"
    if document.head.lstrip().startswith("["):
        first = first_in_head(document, "item")
        if isinstance(first, dict) and {"ID", "Timestamp"} <= first.keys():
            return "discord-package-json"
        if isinstance(first, dict) and "message" in first and len(first.keys() - {"attachments"}) <= 2:
            return "markov-discord-json"
        if "".join(document.head.split()) == "[]":
            raise NotALogError(f"{document.file.name} is an empty list. There is nothing to learn from it.")
    elif suffix in (".jsonl", ".ndjson") or first_in_head(document, "text") is not None:
        return "jsonl"
    elif re.search(r'"messages"\s*:\s*\[', document.head) and re.search(r'"(guild|author)"\s*:\s*\{', document.head):
        return "dce-json"
    elif re.match(r'\s*\{.*"text"', document.head):  # its reader will say what is wrong with the line
        return "jsonl"
    raise _not_a_log(document, 'a Discord export or JSON Lines (valid JSON, one object with a "text" on each line)')


def _not_a_log(document: Document, what: str) -> NotALogError:
    line = document.sample[0]
    return NotALogError(str(document.misfit(document.head_lines.index(line) + 1, line, what)))


def _has_times(lines: list[str]) -> bool:
    """Whether this is some other log, whose times and nicks would be learned as words."""
    leading = sum(bool(plain.STAMPED.match(line.strip())) for line in lines)
    anywhere = sum(bool(CLOCK_TIME.search(line)) for line in lines)
    return leading >= len(lines) * (0.2 if leading > 1 else 0.5) or anywhere >= max(len(lines) * 0.3, 3)


def _has_comments(lines: list[str]) -> bool:
    """MegaHAL's training files open with a comment. A line that starts with a #channel or a #tag is not one."""
    comments = [bool(re.match(r"#(\s|#*$)", line)) for line in lines]
    return comments[0] and sum(comments) > 1
