"""Numbers that show what they are: a time, a date, a sum, a measure, a count. Any other may be a code."""

import re
from collections.abc import Container

from brain.text.lazy import lazily
from brain.text.numerals import BEFORE_AN_HOUR

_DAY, _MONTH = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])"
_YEAR = r"(?:1\d|20)\d\d"
_HOUR = r"\d\d?(?::[0-5]\d)?"
_UNIT = r"(?:[kcm]?m|[km]?g|[kmgt]i?b|ml|k|ms|min|fps|[kmg]?hz|[rb]pm|mph|[ghx]p|ft|kcal|percent)"
_SUM = r"[$€£]\d+(?:[.,]\d+)* | \b\d+(?:[.,]\d+)*(?:\ ?[€%]|\ (?:euro|dollar|pound)s?\b)"
_BEFORE_A_YEAR = r"""(?:in|since|from|until|till|by|of|around|before|after|spring|summer|autumn|fall|winter
    |(?:jan|feb)r?uary?|m[aä]r(?:ch|z)|april|ma[yi]|ju[nl][eyi]|august|o[ck]tober|(?:sept|nov|de[cz])ember|\d\d?(?:th)?,
    |back\ to|jahre?|seit|von|bis|um|wurden?|en|desde|depuis|em|nel|dal|sinds|din|i|w|в|у|с)"""
_BEFORE_A_SMALL_NUMBER = r"""(?:room|bus|route|highway|line|flight|page|chapter|episode|level|version|port|error
    |top|scored|up\ to|about|around|over|under|nearly|roughly|raum|zimmer|linie|seite|etwa|rund)"""
_HOUR_OR_SUM = lazily(
    re.compile,
    rf"\b{BEFORE_AN_HOUR}\ (?:\d\d?:[0-5]\d(?:\ ?[ap]m)?|\d\d?\ ?[ap]m)\b | {_SUM}",
    re.VERBOSE | re.IGNORECASE,
)
_QUANTITY = lazily(
    re.compile,
    rf"""\b(?<!\d[.,:/-])(?:
        \d\d?(?:[:.h]\d\d)?\s?(?:[ap]m|uhr) | (?:(?:[01]?\d|2[0-4])[:h][0-5]\d(?::[0-5]\d)?-?){{1,2}}
      | (?:{_DAY}[./-]{_MONTH}|{_MONTH}[./-]{_DAY})[./-](?:19|20)?\d\d | (?:19|20)\d\d[./-]{_MONTH}[./-]{_DAY}
      | \d{{1,3}}(?:[.,]\d{{3}})*[.,]\d{{1,3}} | \d\.\d\d?\.\d\d? | \d+(?:st|nd|rd|th|s|h|\ ?{_UNIT})
      | {_BEFORE_A_YEAR}\ {_YEAR}(?:(?:[/-]|\ (?:to|and|bis)\ )(?:{_YEAR}|\d\d))? | {_YEAR}[/-](?:19|20)?\d\d
      | {_BEFORE_A_SMALL_NUMBER}\ \d{{3}}
    )\b(?![.,:/-]\d) | \b{_HOUR}(?:[ap]m)?-{_HOUR}\s?(?:[ap]m|uhr)\b | {_YEAR}[年년] | {_SUM}""",
    re.VERBOSE | re.IGNORECASE,
)
_BEFORE_A_WORD = lazily(re.compile, r"(?<![\w.,:/-])(?<!\d )(\d{3,7})(?: |-(?=[a-z]{3}))(?=([^\W\d]{3,})\b)")
_ROUND = lazily(re.compile, rf"\d{{3}}|\d+00|{_YEAR}")
_PLURAL = lazily(re.compile, r"\w+s|people|children|men|women|feet|[A-ZÄÖÜ][a-zäöüß]+")  # or a German noun
_NOT_COUNTED = lazily(
    re.compile,
    r"""(?:work|open|unlock|get|let|start|stop|turn|disarm|clear|lift|reset|enter|type|follow)(?:s|e?d)?
      | plus|always|unless|thanks|twice|again|today|tonight|now|then|hash|star|backwards|instead|ein(?:geben|tippen)""",
    re.VERBOSE | re.IGNORECASE,
)


def without_quantities(text: str, minor: Container[str]) -> str:
    """`minor` are the language's little words, which nobody counts."""

    def uncounted(found: re.Match[str]) -> str:
        number, word = found.groups()
        is_noun = word.lower() not in minor and not _NOT_COUNTED.fullmatch(word)
        return " " if is_noun and (_ROUND.fullmatch(number) or _PLURAL.fullmatch(word)) else found[0]

    return _BEFORE_A_WORD.sub(uncounted, _QUANTITY.sub(" ", text))


def without_hours_and_sums(text: str) -> str:
    """Only the quantities that no code can pass for."""
    return _HOUR_OR_SUM.sub(" ", text)
