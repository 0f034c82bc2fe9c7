"""Plays and other scripts: one message a speech, each answering the one before it in its scene."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from adapters.importers.document import MAX_LINE, Document
from adapters.importers.prose import ABBREVIATIONS, BOOK_START, book_lines, unwrap
from brain.message import Kind, Message

WORD = r"[^\W\d_a-zа-яß-ÿ][\w'’-]{0,24}"
TITLE = rf"(?:(?i:{ABBREVIATIONS})\. )"
FURTHER_WORD = rf" (?:(?:and|&|of|de|von|the) )?{TITLE}?(?:{WORD}|#?\d+)"
NAME = rf"[_*]{{0,2}}(?P<name>(?:\d\w{{0,2}} )?{TITLE}?{WORD}(?:{FURTHER_WORD}){{0,3}})"
DIRECTION = r"(?: *(?:\[[^\]]*\]|\([^)]*\)))"
# The ways to name a speaker. A script keeps to one.
CUES = (
    re.compile(rf"{NAME}[_*]{{0,2}}{DIRECTION}? ?(?::[_*]{{0,2}}(?:\s+|$)|：)(?P<text>.*)"),
    re.compile(rf"{NAME}[_*]{{0,2}}(?:{DIRECTION}?\.[_*]{{0,2}}(?:\s+|$)| (?=[\[(]))(?P<text>.*)"),
    re.compile(rf"{NAME}[_*]{{0,2}}{DIRECTION}?[.:]?[_*]{{0,2}}(?P<text>)$"),
)
# A minor part, such as `Second porter:`, among names that stand alone.
MINOR_PART = re.compile(rf"(?P<name>{WORD}(?: [\w'’-]+){{0,2}}):(?P<text>)$")
HEADING = re.compile(
    r"[\W_]*+(?:(?:(?i:first|second|third|fourth|fifth|last) )?(?:ACT|SCENE|PROLOGUE|EPILOGUE|INDUCTION)\b"
    r"|(?:Act|Scene|Akt|Acte|Scène|Szene) (?:\d+|[IVX]+|One|Two|Three|Four|Five)\b|INT\.|EXT\."
    r"|(?:THE END|CURTAIN|TABLEAU|FINIS)\W*$|\w+ (?i:akt|aufzug|auftritt|szene)\.?$)"
)
CAST_LIST = re.compile(
    r"\W*(?:the )?(?:dramatis person|(?:persons|characters|cast|personen|personnages)\b.{0,20}$)", re.I
)
NOT_A_NAME = re.compile(
    rf"(?:{ABBREVIATIONS}|title|author|language|translator|time|place|setting|scene|note|contents|[IVX]+)$"
    r"|(?:chapter|part|book|enter|re-enter|exit|exeunt)\b",
    re.IGNORECASE,
)
MOVEMENT = re.compile(r"_?(?:Enter|Re-enter|Exit|Exeunt|ENTER|RE-ENTER|EXIT|EXEUNT)\b")
ASIDE = re.compile(r"\[[^\[\]]*(?:\]|$)|\(_[^()]*\)|_\([^()]*\)|(?:^|(?<=[.!?] ))\([^()]*\)\.?|\([A-Z][^()]*\)")


class Style:
    """How one script names its speakers, judged from its first lines."""

    def __init__(self, cue: re.Pattern[str], lines: list[str]) -> None:
        self.cue_pattern = cue
        starts = [line for before, line in zip(["", *lines], lines, strict=False) if line and not before]
        filled = [line for line in lines if line]
        at_starts, anywhere = self._names(starts), self._names(filled)
        # Without blank lines between speeches, any line may start one.
        self.tight = sum(n for n in anywhere.values() if n > 1) > 2 * at_starts.total() or len(starts) == 1
        names = anywhere if self.tight else at_starts
        self.cast = {name for name, count in names.items() if count > 1}
        self.speeches = sum(count for name, count in names.items() if count > 1 or name.isupper())
        self.shouted = sum(count for name, count in names.items() if name.isupper()) > names.total() * 0.8
        self.alone = sum(line.endswith(":") and bool(self._match(line)) for line in starts) * 2 > names.total()
        """Names stand on a line of their own, with a colon."""
        places = [line for line in (filled if self.tight else starts) if not _is_apparatus(line)]
        # In chat, too, some lines start with `Ana:` or `OK.`, so where every line counts most must be speeches,
        # unless the others are the short lines of verse or of wrapped speeches, among a few frequent names.
        few_names = names.total() > 4 * len(names) or (names.total() > 3 and all(map(str.isupper, names)))
        wrapped = few_names and max(map(len, filled)) < 100 and (cue is not CUES[1] or self.shouted)
        needed = 0.4 if not self.tight else 0.15 if wrapped else 0.6
        self.convincing = len(names) > 1 and self.speeches >= len(places) * needed

    def _names(self, lines: Iterable[str]) -> Counter[str]:
        return Counter(cue["name"] for cue in map(self._match, lines) if cue)

    def _match(self, line: str) -> re.Match[str] | None:
        cue = self.cue_pattern.match(line)
        return None if not cue or NOT_A_NAME.match(cue["name"]) or HEADING.match(line) else cue

    def cue(self, line: str, starts_paragraph: bool) -> re.Match[str] | None:
        if not (cue := self._match(line)):
            return None
        capitals = cue["name"].isupper() and len(cue["name"]) > 1
        known = cue["name"] in self.cast and not self.shouted
        if starts_paragraph:
            return cue if capitals or not self.shouted else None
        if self.cue_pattern is CUES[0]:
            return cue if capitals or (self.tight and not self.shouted) else None
        # A wrapped line may well start with a name and a full stop.
        return cue if self.tight and (capitals or known) else None


def style_of(document: Document) -> Style:
    lines = _first_lines(document)
    return max((Style(cue, lines) for cue in CUES), key=lambda style: (style.convincing, style.speeches))


def is_chat(document: Document, style: Style) -> bool:
    """Whether `Ana: text` shows no sign of a play. Plays may be quoted and chat may not, so in doubt it is chat."""
    lines = [line for line in _first_lines(document) if line]
    cues = [cue for line in lines if (cue := CUES[0].match(line))]
    if style.cue_pattern is not CUES[0] or sum(bool(cue["text"]) for cue in cues) * 2 < len(cues):
        return False
    # A message of several lines may go on with `Enter the code` or `Cast list`, and people sign with their initials.
    cast = {cue["name"].title() for cue in cues}
    front = takewhile(lambda line: not CUES[0].match(line) or NOT_A_NAME.match(line), lines)
    entrances = [line for line in lines if MOVEMENT.match(line) and any(name in line.title() for name in cast)]
    staged = len(entrances) + sum(bool(HEADING.match(line)) for line in lines) + any(map(CAST_LIST.match, front))
    shouted = style.shouted and any(len(cue["name"]) > 2 for cue in cues)
    return not (shouted or staged * 400 > len(lines) or any(map(BOOK_START.match, document.head_lines)))


def read_script(document: Document) -> Iterator[Message]:
    count = 0
    follows = False
    for speaker, lines in _speeches(document):
        if not speaker:
            follows = False
        elif text := _spoken(lines):
            count += 1
            answers = str(count - 1) if follows else None
            first = re.split(" (?:and|AND|&) ", speaker)[0]  # of two who speak together
            yield Message(text, str(count), author=first, answers=answers, kind=Kind.SCRIPT)
            follows = True
    if not count:
        raise document.misfit(1, document.head_lines[0], "a script, in which speeches look like `ANA: text`")


def _speeches(document: Document) -> Iterator[tuple[str, list[str]]]:
    """Each speaker with their lines. An empty speaker marks a change of scene."""
    style = style_of(document)
    front = _front_matter(document)
    speaker, size = "", 0
    lines: list[str] = []
    starts_paragraph, speaking, brackets = True, False, 0
    for number, line in enumerate(map(str.strip, book_lines(document))):
        if not line:
            starts_paragraph, brackets = True, 0
            continue
        free = starts_paragraph or style.tight
        heading = number < front or (free and HEADING.match(line))
        cue = None if heading or brackets > 0 else style.cue(line, starts_paragraph)
        if not (cue or heading or document.as_released) and starts_paragraph and style.alone:
            cue = None if NOT_A_NAME.match(line) else MINOR_PART.match(line)
        if cue and speaker and not any(lines) and cue["name"] not in style.cast:
            # A one-word answer under its speaker's name, unless the speaker had nothing to say.
            named = (starts_paragraph or style.tight) and (":" in line or line.isupper())
            cue = cue if named and not document.as_released else None
        if heading or cue:
            if speaker:
                yield speaker, lines
            if heading:
                yield "", []
            speaker, lines, size = (cue["name"], [cue["text"]], 0) if cue else ("", [], 0)
            speaking = bool(speaker)
            document.span = number + 1, number + 1
        else:
            if starts_paragraph:
                speaking = bool(speaker) and not _is_direction(line, style, said=any(lines))
            elif style.tight and MOVEMENT.match(line):
                speaking = False
            if speaking and size < MAX_LINE:
                lines.append(line)
                size += len(line)
                document.span = document.span[0], number + 1
        if not speaking:
            document.skipped["heading, front matter or stage direction"] += 1
        starts_paragraph = False
        # A direction that is never closed, as in `[Exit.`, must not swallow the speeches after it.
        brackets = 0 if style.tight else brackets + line.count("[") - line.count("]")
    if speaker:
        yield speaker, lines


def _front_matter(document: Document) -> int:
    """The number of lines up to the heading that ends a list of the cast, whose entries look like speeches."""
    listed = False
    for number, line in enumerate(_first_lines(document)[:500]):
        if listed and HEADING.match(line):
            return number
        listed = listed or bool(CAST_LIST.match(line))
    return 0


def _first_lines(document: Document) -> list[str]:
    head = Document(document.file, [document.head], document.read_jsonl)
    return [line.strip() for line in islice(book_lines(head), 4000)]


def _is_apparatus(line: str) -> bool:
    return line[0] in "[(*" or bool(HEADING.match(line) or MOVEMENT.match(line))


def _is_direction(line: str, style: Style, said: bool) -> bool:
    """Whether a paragraph that names no speaker is a stage direction, rather than more of the speech."""
    if not said:
        return bool(MOVEMENT.match(line))
    words = line.replace(",", " ").split() or [""]
    about_cast = any(" ".join(words[:n]).upper() in map(str.upper, style.cast) for n in (1, 2))
    return _is_apparatus(line) or line[0] == "_" or line.isupper() or about_cast or words[0] in ("He", "She", "They")


def _spoken(lines: list[str]) -> str:
    text = unwrap([ASIDE.sub(" ", " ".join(" ".join(lines).split()))])
    return re.sub(r"^[.:] | (?=[,;](?: |$))", "", text)
