"""WhatsApp's text export of a group, from Android or from an iPhone."""

import re
from collections.abc import Iterator
from contextlib import suppress

from adapters.importers.dates import Dates
from adapters.importers.document import MAX_LINE, Document
from brain.message import Message

_HALF = r"(?:[AaPp]\.?\s?[Mm]\.?|[^\x00-\x7f\s\d]{1,3})"
_WHEN = (
    r"(?P<date>\d{1,4}\u200f?[-/.] ?\d\d?\u200f?[-/.] ?\d{1,4})\.?[,،]?\s(?:(?:klo|à|um)\s)?"
    rf"(?P<clock>(?:{_HALF}\s?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?{_HALF})?)"
)
# iPhone: `[date, time] Ana: text`. Android: `date, time - Ana: text`. A line with no name is the app's own.
STAMP = re.compile(rf'[\u200e\u200f]*(?P<iphone>\[)?{_WHEN}(?(iphone)\] | [-–] )(?:(?P<name>[^:"“«]{{1,60}}): ?)?')
# An iPhone starts its own words with a direction mark, in any language. Android mostly uses angle brackets.
NOT_SAID = re.compile(
    r"[\u200e\u200f]*<[^\W\d][^<>]*>$|\u200e|null$|POLL:$"
    r"|location: https://|live location shared$"
    r"|(?:This message was deleted|You deleted this message|Waiting for this message)\.?$"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted$|.*\u200e\w+ omitted$"
    r"|(?:Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Mensagem apagada"
    r"|Eliminaste este mensaje|Ce message a été supprimé|Vous avez supprimé ce message)\.?$"
)
# Android names a file that was exported with the chat, and puts its caption on the next line.
ATTACHED = re.compile(
    r"\u200e?(?:[A-Z]{3,5}-\d{8}-WA\d+\.\w*|.{1,100}\.(?i:pdf|vcf|docx?|xlsx?|pptx?|zip|apk|jpe?g|png|mp[34]))"
    r" \([^()]+\)$|.{1,100}\.\w{2,5} \(file attached\)$"
)
TRAILER = re.compile(r"\s*(?:\u200e<[^<>]+>|<This message was edited>|<Diese Nachricht wurde bearbeitet\.?>)$")
GROUP = re.compile(r"created (?:this |the )?group|(?:added|removed) (?:you|\S)|joined using|Gruppe|grupo|groupe")
PHONE = re.compile(r"\+?[\d\s().\u2011-]{7,}")
MENTION = re.compile(r"@\u2068([^\u2069]*)\u2069|@\+?\d{7,}")
UNSEEN = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]|^~\s")


def is_whatsapp(document: Document) -> bool:
    stamps = [STAMP.match(line) for line in document.sample]
    found = [stamp for stamp in stamps if stamp]
    named = [stamp for stamp in found if stamp["name"] and stamp["name"][0] not in "<*-" and stamp[0].endswith(" ")]
    return any(stamps[:5]) and len(named) * 2 >= len(found) and len(found) * 10 >= len(stamps)


def is_private(document: Document) -> bool:
    """A group has a third speaker, or a line from the app about the group."""
    speakers = set()
    for line in document.head_lines:
        if stamp := STAMP.match(line):
            text = line[stamp.end() :]
            if stamp["name"] and not text.startswith("\u200e"):
                speakers.add(stamp["name"])
            elif GROUP.search(text):
                return False
    return len(speakers) < 3


def read_whatsapp(document: Document) -> Iterator[Message]:
    dates = Dates(_moment(stamp) for line in document.head_lines if (stamp := STAMP.match(line)))
    unnamed: dict[str, str] = {}
    for stamp, lines in _entries(document):
        if ATTACHED.match(lines[0]):
            lines[:] = [line for line in lines[1:] if line not in lines[0]]  # a document repeats its name
        if not stamp["name"] or not lines or NOT_SAID.match(TRAILER.sub("", lines[0]) or lines[0]):
            document.skipped["system message or media"] += 1
        elif not (text := MENTION.sub(_mention, TRAILER.sub("", "\n".join(lines).strip()))):
            document.skipped["no text"] += 1
        else:
            author = UNSEEN.sub("", stamp["name"]).strip()
            if PHONE.search(author):  # not in the exporter's contacts. A hash would be as good as the number
                author = unnamed.setdefault(author, f"unnamed-{len(unnamed) + 1}")
            time = None
            with suppress(ValueError):  # another calendar: the message is still good
                time = dates.seconds(_moment(stamp))
            # A later export may name its author differently, or show that the month comes first.
            logged = Message(text, id=" ".join(re.findall(r"\d+", stamp["date"] + " " + stamp["clock"])))
            yield Message(text, channel="whatsapp", author=author, time=time, as_logged=logged)


def _entries(document: Document) -> Iterator[tuple[re.Match[str], list[str]]]:
    stamp: re.Match[str] | None = None
    lines: list[str] = []
    size = 0
    for number, line in enumerate(document.lines(), 1):
        if found := STAMP.match(line):
            if stamp:
                yield stamp, lines
            stamp, lines, size, document.span = found, [line[found.end() :].rstrip()], 0, (number, number)
        elif stamp:
            lines.append(line.rstrip())
            document.span = document.span[0], number
            if (size := size + len(line) + 1) > MAX_LINE:
                raise document.error(number, f"is in a message of over {MAX_LINE:,} characters", "Check --format.")
    if not stamp:
        raise document.misfit(1, document.head_lines[0], "a WhatsApp export")
    yield stamp, lines


def _moment(stamp: re.Match[str]) -> str:
    clock = re.sub(r"(?<=\d)\.(?=\d)", ":", stamp["clock"])
    return " ".join(f"{stamp['date']} {clock}".split())


def _mention(found: re.Match[str]) -> str:
    name = found[1] or ""
    return "@" + ("_".join(re.findall(r"\w+", name)) if name and not PHONE.search(name) else "someone")
