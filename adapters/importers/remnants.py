"""The last check on a format that was guessed: whether stamps or markup are left in what would be learned."""

import re
from collections import Counter
from collections.abc import Sequence

from adapters.importers.authors import NOTICE
from adapters.importers.plain import STAMP
from brain.message import MAX_TEXT, Message, MynahError

_SAMPLE = 100
_REMNANTS = {
    "stamp": ("start with a time or a date", STAMP),
    "heading": ("end with a time, as headings do", r"[^\n]{1,60}[ (\[]\d\d?:\d\d(?::\d\d)?(?:\s?[AP]M)?[)\]:]?$"),
    "name": ("start with a name in angle brackets", r"(?:\[[^\]]*\] ?)*<[^<>@#:\s][^<>\n]{0,64}>:? "),
    "tag": ("start with a tag in brackets", r"\[[^\]\n]{1,64}\]:? "),
    "quote": ("are quotations, which are not learned", r">+ "),
    "markup": (
        "hold markup",
        r"- (?:- |[^.!?…]*$)|"  # a list, but not a novel's dialogue
        r"[{\[]\s*\"|\"\w+\": |\w+=\S|[^\n]{0,200}</\w+>|[^\t\n]*\t[^\t\n]*\t|[^|\n]+\|[^|\n]+\|[^|]",
    ),
}
_REMNANT = re.compile("|".join(f"(?P<{name}>{pattern})" for name, (_, pattern) in _REMNANTS.items()))


def check_remnants(name: str, format: str, messages: Sequence[Message]) -> None:
    """Refuses a stretch of messages if many have the same kind of remnant, or would be skipped for their length."""
    notices = [each for each in messages if each.skip == NOTICE]
    if len(notices) >= max(20, 0.8 * len(messages)):
        raise MynahError(
            f"{name}: {len(notices):,} of {len(messages):,} messages in a row would be skipped. They are from the "
            f"bridge {notices[0].speaker[:40]!r}, and not like `<ana> text`, such as {notices[0].text[:120]!r}. "
            f"Convert the file to JSON Lines, or give --format {format} to skip them."
        )
    sample = [each for each in messages[:: len(messages) // _SAMPLE + 1] if not each.skip]
    kinds = [_kind(each.text) for each in sample]
    for kind, count in Counter(filter(None, kinds)).most_common(1):
        if count >= max(20, 0.3 * len(sample)) or count >= max(6, 0.8 * len(sample)):
            found = [each for each, its in zip(sample, kinds, strict=True) if its == kind]
            speaker, theirs = Counter(each.speaker for each in found).most_common(1)[0]
            remedy = f"If {speaker[:40]!r} is a bot, leave it out with --exclude. " * bool(
                speaker and theirs > count / 2
            )
            raise MynahError(
                f"{name}: read as {format}, {count / len(sample):.0%} of a stretch of its messages {kind}, "
                f"such as {found[0].text[:120]!r}. {remedy}"
                f"Convert the file to JSON Lines, or give --format {format} to take them as they are."
            )


def _kind(text: str) -> str:
    if len(text) > MAX_TEXT:
        return f"are over {MAX_TEXT:,} characters long, and would be skipped"
    found = _REMNANT.match(text)
    return _REMNANTS[found.lastgroup][0] if found and found.lastgroup else ""
