"""Chat that was copied from a window or written out by a script: names and text, with few times or none."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from adapters.importers.discord import unnamed
from adapters.importers.document import MAX_LINE, Document
from adapters.importers.irc import channel_of
from brain.message import Message

NAMED = re.compile(
    r"(?P<name>[\w\[\]\\`^{|}][^\s:：,?!(]{0,31}(?: [^\s:：,?!(]{1,20}){0,2}) ?(?:\([^()]{1,30}\))?"
    r"(?::(?:\s+|$)|：)(?P<text>.*)"
)

CLOCK = r"\d\d?[:.]\d\d(?:\s?[AaPp]\.?[Mm]\.?)?"
# `ana — Today at 6:01 PM`, in any language. A badge puts the name, itself and the time on three lines.
_NO_DAY = r"(?:at|around|by|before|after|until|from|um|ab|à|às|a las) \d"  # `the meeting — at 6:30`
HEADING = re.compile(rf"(?P<name>.{{0,80}}?) ?— (?!{_NO_DAY})(?:[^\s—]+ ){{0,4}}{CLOCK}(?: \w{{1,3}})?")
BADGE = re.compile(r"(?:Verified )?(?:BOT|APP)|(?P<role>OP|Role icon, .*)")
FURNITURE = re.compile(
    rf"\[{CLOCK}\]|\[|\]|{CLOCK}|Image|GIF|NEW|\(edited\)|Attachment file type: .*|Click to see attachment"
    r"|(?:\w+day, )?[A-Z][a-z]+ \d\d?, \d{4}(?: (?:at )?\d\d?:\d\d(?:\s[AP]M)?)?|\d\d? [A-Z][a-z]+ \d{4}"
)
AROUND_TEXT = re.compile(rf"^\[{CLOCK}\] ?| ?\(edited\)$")

UNIX_TIME = re.compile(r"1\d{9}")


def is_named(document: Document) -> bool:
    """Most lines start with a name, and the names come again. In plain lines, `ana:` is now and then an address."""
    names = Counter(found["name"] for line in document.sample if (found := NAMED.match(line.strip())))
    lines = len(document.sample)
    return 1 < len(names) < names.total() and names.total() >= 0.7 * lines and not document.head.startswith("---")


def read_named(document: Document) -> Iterator[Message]:
    """`Ana: text`. A line with no name goes on from the one before."""
    author, first, last, size = "", 0, 0, 0
    lines: list[str] = []
    for number, line in enumerate(map(str.strip, document.lines()), 1):
        if found := NAMED.match(line):
            if any(lines):
                document.span = first, last
                yield Message(" ".join(lines).strip(), author=author)
            author, lines, first, last, size = found["name"], [found["text"]], number, number, 0
        elif line and not author:
            document.skipped["title or note"] += 1
        elif line:
            lines.append(line)
            last = number
            if (size := size + len(line)) > MAX_LINE:
                raise document.error(number, f"is in a message of over {MAX_LINE:,} characters", "Check --format.")
    if not author:
        raise document.misfit(1, document.head_lines[0], "chat in which lines look like `Ana: text`")
    if any(lines):
        document.span = first, last
        yield Message(" ".join(lines).strip(), author=author)


def is_discord(document: Document) -> bool:
    lines = [line for _, line in _joined(document.sample)]
    places = [place for place, line in enumerate(lines) if "—" in line and HEADING.fullmatch(line)]
    return bool(places) and len(places) * 25 >= len(lines) and (len(places) > 1 or places[0] == 0 < len(lines) - 1)


def read_discord(document: Document) -> Iterator[Message]:
    """One message on each line under a heading. `Today at` names no day, so the messages have no time."""
    author, bot = "", False
    names: set[str] = set()
    held: list[tuple[int, str]] = []  # the next line may show that these were a name and its badges

    def said() -> Iterator[Message]:
        for number, line in held:
            if text := "" if FURNITURE.fullmatch(line) else AROUND_TEXT.sub("", line):
                document.span = number, number
                yield Message(unnamed(text, names), author=author, skip="bot" if bot else "")
            else:
                document.skipped["heading"] += 1

    for number, line in _joined(document.lines()):
        if "—" in line and (heading := HEADING.fullmatch(line)):
            name, badges = heading["name"], [BADGE.fullmatch(text) for _, text in held[1:]]
            if not name and held:
                name, held = held[0][1], []
            yield from said()
            author, held = re.sub(r"\s*(?:BOT|APP)$", "", name), []
            bot = author != name or (not heading["name"] and any(each and not each["role"] for each in badges))
            names.add(author)
            document.skipped["heading"] += 1
        elif line:
            if not (0 < len(held) < 4 and BADGE.fullmatch(line)):
                yield from said()
                held = []
            held.append((number, line))
    yield from said()
    if not names:
        raise document.misfit(1, document.head_lines[0], "chat from Discord, with headings like `ana — Today at 18:01`")


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered lines. Some browsers copy a heading's dash as a line of its own, which goes with the time after it."""
    dash = ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if line == "—":
            dash = "— "
        else:
            yield number, dash + line if dash and HEADING.fullmatch(dash + line) else line
            dash = ""


def is_records(document: Document) -> bool:
    times = sum(bool(UNIX_TIME.fullmatch(line.strip())) for line in document.sample)
    return bool(UNIX_TIME.fullmatch(document.sample[0].strip())) and 0.3 <= times / len(document.sample) <= 0.5


def read_records(document: Document) -> Iterator[Message]:
    """A Unix time, a nick and the text, each on a line of its own."""
    channel = channel_of(document.file.plain_path, "")
    lines = enumerate(map(str.strip, document.lines()), 1)
    for number, time in lines:
        if not time:
            continue
        (_, nick), (_, text) = next(lines, (0, "")), next(lines, (0, ""))
        if not UNIX_TIME.fullmatch(time) or UNIX_TIME.fullmatch(nick):
            raise document.misfit(number, time, "records of a Unix time, a nick and a text")
        if text := text.removeprefix("\1ACTION ").rstrip("\1"):
            document.span = number + 2, number + 2
            yield Message(text, channel=channel, author=nick, time=float(time))
        else:
            document.skipped["no text"] += 1
