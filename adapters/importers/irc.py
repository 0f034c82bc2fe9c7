"""The one reader for every IRC log in the table of layouts."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath
from urllib.parse import unquote

from msgspec.structs import replace

from adapters.importers.clock import Clock
from adapters.importers.document import MAX_LINE, Document
from adapters.importers.layouts import CLOCK, LAYOUTS, MASK, NEVER, STARRED_EVENT, STARRED_NOTICE, Layout
from adapters.spoilers import with_spoilers
from brain.message import Message

FORMATTING = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04[0-9a-fA-F]{6}|\x1b\[[\d;]*m|[\x02\x0f\x11\x16\x1d-\x1f]")
MAX_MISFITS = 0.2
"""The share of a log's lines that may fit nothing, as crashes and pastes leave some."""

WITH_MASK = re.compile(r"([^\s!@]+)![^\s@]*@\S+")
REPLAYED = re.compile(rf"\[(?:[\d/.-]+ )?{CLOCK}\] (?P<text>.+)")
OTHER_SPEECH = re.compile(r"\s*(?:<[^<>]+>|\S+ ?[:>|] )")
SUFFIXES = re.compile(r"(?:\.(?:log|txt|weechatlog|\d{1,3}))+$", re.IGNORECASE)
DATE = re.compile(r"[-_.](?:(?:19|20)\d\d(?:[-_.]?\d\d){1,2}|\d\d[A-Za-z]{3}\d{4})(?!\d).*|\.(?:19|20)\d\d$")


class Grammar:
    """A layout, compiled."""

    def __init__(self, layout: Layout) -> None:
        self.stamp = re.compile(layout.stamp).match
        self.speech = re.compile(layout.speech).match
        self.action = re.compile(layout.action).match
        self.event = re.compile(layout.event).match
        self.banner = re.compile(layout.banner).match
        self.continuation = re.compile(layout.continuation).match


grammar_of = cache(Grammar)


def best_layout(document: Document) -> Layout | None:
    """The layout that explains the most of a document's first lines, if any explains enough."""
    lines = [line if line.isprintable() else FORMATTING.sub("", line) for line in document.sample]
    best, most, hopeless = None, 0.0, max(len(lines) * MAX_MISFITS, 3)
    for layout in LAYOUTS:
        grammar = grammar_of(layout)
        known = marked = unmarked = banners = misfits = 0
        for line in lines:
            if grammar.banner(line):
                banners += 1
            elif stamp := grammar.stamp(line):
                end = stamp.end()
                event = bool(grammar.event(line, end) or grammar.continuation(line, end))
                marked += event
                if event or grammar.speech(line, end) or grammar.action(line, end):
                    known += 1
                elif layout.stamp:
                    unmarked += 1
                else:
                    misfits += 1
            else:
                misfits += 1
            if misfits > hopeless:
                break
        # A stamp alone proves nothing: `[12:00] ana: hello` must be refused, not read as so many events.
        explained = known * 3 >= unmarked and (known or (banners > 1 and not misfits))
        tolerated = misfits <= max(len(lines) * MAX_MISFITS, min(known - 1, 3) if layout.stamp else 0)
        score = known + banners + marked / 2
        if explained and tolerated and score > most:
            best, most = layout, score
    return best


def first_misfit(document: Document) -> tuple[int, str]:
    """The first line that the nearest layout cannot explain, with its number."""
    lines = [(n, FORMATTING.sub("", line)) for n, line in enumerate(document.head_lines[:500], 1) if line.strip()]

    def misfits(grammar: Grammar) -> list[tuple[int, str]]:
        def fits(line: str) -> bool:
            stamp = grammar.stamp(line)
            kinds = (grammar.speech, grammar.action, grammar.event, grammar.continuation)
            return bool(grammar.banner(line) or (stamp and any(kind(line, stamp.end()) for kind in kinds)))

        return [(number, line) for number, line in lines if not fits(line)]

    fewest = min((misfits(grammar_of(layout)) for layout in LAYOUTS), key=len)
    return (fewest or lines or [(1, "")])[0]


def read_irc(layout: Layout, document: Document) -> Iterator[Message]:
    grammar, skipped = grammar_of(layout), document.skipped
    clock = Clock(document.file.plain_path)
    channel = channel_of(document.file.plain_path, layout.name)
    actions = Actions(layout)
    playback, clock_only = Playback(), "<hour>" in layout.stamp
    has_banners, continues = layout.banner != NEVER, layout.continuation != NEVER
    held: Message | None = None  # until the next line shows whether it goes on
    fitted = misfitted = unread = 0
    first_unread: tuple[int, str] | None = None
    misfit = (0, "")
    last_stamp, time, undated = "", None, False

    for number, logged in enumerate(document.lines(), 1):
        line = logged if logged.isprintable() else FORMATTING.sub("", logged)
        if not line or line.isspace():
            continue
        if has_banners and grammar.banner(line):
            clock.read_banner(line)
            skipped["banner"] += 1
            last_stamp = ""
            continue
        if (stamp := grammar.stamp(line)) and stamp[0] != last_stamp:
            try:
                last_stamp, time = stamp[0], clock.read(stamp.groupdict())
                undated = not clock.dated and clock_only
            except ValueError:
                stamp = None
        if not stamp:
            misfitted += 1
            misfit = misfit if misfit[0] else (number, line)
            skipped["line that does not fit the format"] += 1
            continue
        fitted += 1
        end = stamp.end()
        if held and continues and (more := grammar.continuation(line, end)):
            if len(held.text) < MAX_LINE // 10:  # far past what the brain takes, so the rest cannot matter
                held = replace(held, text=f"{held.text}\n{line[more.end() :].rstrip()}")
            continue
        if held:
            yield held
            held = None
        if not (said := grammar.speech(line, end) or actions.accept(grammar.action(line, end))):
            playback.running |= "Buffer Playback..." in line
            if OTHER_SPEECH.match(line, end) and not grammar.event(line, end):
                unread += 1
                first_unread = first_unread or (number, line)
            skipped["join, part or other event"] += 1
        elif text := (said["text"] or "").removeprefix("\1ACTION ").rstrip("\1").strip():
            actions.nicks.add(nick := said["nick"])
            held, document.span = Message(text, "", channel, nick, time, undated=undated), (number, number)
            if "!" in nick and (mask := WITH_MASK.fullmatch(nick)):
                actions.nicks.add(mask[1])
                held = replace(held, author=mask[1], as_logged=held)
            if line is not logged and (barred := _with_spoilers(logged, said)):
                held = replace(held, text=barred, as_logged=held.as_logged or held)
            if playback.running:
                held = playback.replayed(held)
            playback.recent.append(held)
        else:
            skipped["no text"] += 1

    if misfitted > max((fitted + misfitted) * MAX_MISFITS, 20) or (misfitted and not fitted):
        raise document.misfit(*misfit, f"the {layout.name} format, like {misfitted - 1:,} more")
    if first_unread and unread > max(fitted * MAX_MISFITS, 20):
        raise document.misfit(
            *first_unread, f"the {layout.name} format, like {unread - 1:,} more that look like speech"
        )
    if held:
        yield held


def _with_spoilers(logged: str, said: re.Match[str]) -> str:
    """The text that was `said`, if it has any. The colours that a client gave the time or the nick do not count."""
    start = said.start("text")
    for code in FORMATTING.finditer(logged):
        if code.start() >= start:
            break
        start += len(code[0])
    text = logged[start:].removeprefix("\1ACTION ").rstrip("\1")
    barred = with_spoilers(text)
    return "" if barred is text else FORMATTING.sub("", barred).strip()


class Playback:
    """The lines that a bouncer replays to a client that connects, each with its own time in front of the text."""

    def __init__(self) -> None:
        self.running = False
        self.recent: deque[Message] = deque(maxlen=5000)
        self._heard: set[tuple[str, str, int]] | None = None

    def replayed(self, message: Message) -> Message:
        found = REPLAYED.fullmatch(message.text)
        if not found:
            self.running, self._heard = False, None
            return message
        if self._heard is None:
            self._heard = {(each.author, each.text, int((each.time or 0) // 60 % 15)) for each in self.recent}
        hour, minute = int(found["hour"]), int(found["minute"])
        time = message.time
        if time is not None:  # the last time that the clock read so, give or take the two clocks' disagreement
            time += 300 - (time + 300 - hour * 3600 - minute * 60 - int(found["second"] or 0)) % 86400
        # The bouncer may be in another time zone, and those differ by quarters of an hour.
        again = (message.author, found["text"], minute % 15) in self._heard
        return replace(
            message,
            text=found["text"],
            time=time,
            skip="played back by a bouncer" if again else "",
            as_logged=message.as_logged or message,
        )


class Actions:
    """Tells `* ana waves` from `* ana has quit`."""

    def __init__(self, layout: Layout) -> None:
        self.nicks: set[str] = set()
        self._shares_star = layout.shares_star
        self._translated = False
        self._event = re.compile(STARRED_EVENT).match
        self._notice = re.compile(STARRED_NOTICE).match
        self._translated_join = re.compile(rf"{MASK} (?!has |Quit|was |invites )\w").match

    def accept(self, line: re.Match[str] | None) -> re.Match[str] | None:
        if not line:
            return None
        nick, text = line["nick"], (line["text"] or "").rstrip()
        if self._event(text):
            self.nicks.add(nick)
            # Events in another language cannot be told from actions, so from here on neither is learned.
            self._translated |= self._shares_star and bool(self._translated_join(text))
            return None
        if not self._shares_star:
            return line
        if self._translated or self._notice(line.string, line.start("nick")):
            return None
        # The client's own remarks start with a capitalised word, a bracketed nick or a server's name.
        remark = nick.istitle() or nick.isupper() or nick[0] == "[" or "." in nick or nick.isdecimal()
        return line if nick in self.nicks or not remark else None


def channel_of(path: PurePath, format: str) -> str:
    """The channel that a log's file or folder is named after, in lower case."""
    name = SUFFIXES.sub("", DATE.sub("", SUFFIXES.sub("", unquote(path.name))))
    if found := re.search(r"(?:^|(?<=[-_. ]))#\S+", name):
        # mIRC adds the network: #lab.Libera.log
        return (found[0].split(".")[0] if format == "mirc" else found[0]).lower()
    folders = (unquote(folder) for folder in reversed(path.parts[-5:-1]))
    return next((folder.lower() for folder in folders if folder.startswith("#")), "")
