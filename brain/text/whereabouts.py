"""Statements of where something is: a key, a lock or a home."""

import re

from brain.text.lazy import lazily
from brain.text.phrasebook import Phrasebook
from brain.text.tokens import readings, without_emphasis

_WAY = r"(?:street|st|road|rd|avenue|ave|lane|drive|close)\b"
_HOUSE_NUMBER = r".{0,80}\b(?:number|no\.?|flat|apartment)\ \d"
_STREET = lazily(re.compile, rf"\b\d+[a-z]?,? (?:\w+ ){{1,2}}{_WAY}|\b{_WAY}(?:,? \d|{_HOUSE_NUMBER})", re.IGNORECASE)
_WHEREABOUTS = lazily(
    re.compile,
    r"""\b(?:spare|house|door|office|car)\ keys?\b | \bwhat\ (?:opens|unlocks|disarms)\ (?:the|our|my)\b
      | \bkeys?\b.{0,80}\b(?:under|underneath|behind|beneath|inside|hidden|taped)\b
      | \bwhere\b[^?.!]{0,30}\b(?:keys?|lives?\W+[^?]*\d+)\b | \bwo\b[^?.!]{0,30}schlüssel\b
      | \b(?:hides?|hid|keeps?|leaves?|left)\ (?:\w+\ ){1,2}keys?\b | \b(?:ersatz|haus|zweit|wohnungs)schlüssel\b
      | \b(?:lives|living|address\ is|house\ is|flat\ is)\b(?:\ (?:at\ |on\ |in\ )?\d|"""
    + f"{_HOUSE_NUMBER})",
    re.VERBOSE | re.IGNORECASE,
)
_NAMES_LOCK = lazily(
    re.compile,
    r"\b(?:padlock|lockbox|keysafe|keypad|(?:the|my|our) (?:safe|(?:\w+ )?lock)"
    r"(?! (?:zone|area|spot|space|mode|side|file|screen|icon))"
    r"|tresor|(?:zahlen|fahrrad|vorhänge)schloss)\b",
    re.IGNORECASE,
)
_WHEN_OR_WHERE = lazily(
    re.compile,
    r"(?:(?!(?:ones?|it|is|are)\b)[\w'-]+ )+(?:is|are|starts|opens|meets) (?:on|at|in)"
    r"(?: (?!with|and|as|is)\w+){1,6}\W*",
    re.IGNORECASE,
)


def shows_way_in(text: str, book: Phrasebook) -> bool:
    """Whether it says where a key is kept, more of a lock than where it is, or an address that is no venue's."""
    if _NAMES_LOCK.search(plain := without_emphasis(text)) and not says_when_or_where(plain):
        return True
    is_venue = book.communal.search(text)
    return any(_WHEREABOUTS.search(each) or (_STREET.search(each) and not is_venue) for each in readings(text))


def says_when_or_where(text: str) -> bool:
    """Whether it says no more than that: "Game night is on Thursday"."""
    return _WHEN_OR_WHERE.fullmatch(text) is not None
