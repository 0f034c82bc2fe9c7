"""Whether a told line gives away a password or a code. It is repeated whole, so its dates and names must pass."""

import re

from brain.index.encoder import encode
from brain.index.index import Index
from brain.reply.guards.codes import private_codes
from brain.text.dictionary import is_made_up
from brain.text.labels import CREDENTIAL_PAIRS, CREDENTIALS, ENTRANCES, LOCKS
from brain.text.phrasebook import phrasebook_for
from brain.text.secrets import holds_secret, spells_digits
from brain.text.tokens import fold, tokenize

_LONG_WORD = 10  # letters
_DAY, _MONTH = r"(?:[0-2]?\d|3[01])", r"(?:0?\d|1[0-2])"
# Digits that are no code: a time, a date, a sum, an ordinal, a measure, a year, or a count of something.
_QUANTITY = re.compile(
    rf"""\b(?<!\d[.,:/-])(?:
        \d{{1,2}}(?:[:.h]\d\d)?\s?(?:[ap]m|uhr) | (?:(?:[01]?\d|2[0-4])[:h][0-5]\d(?::[0-5]\d)?-?){{1,2}}
      | (?:{_DAY}[./-]{_MONTH}|{_MONTH}[./-]{_DAY})[./-](?:19|20)?\d\d | (?:19|20)\d\d[./-]{_MONTH}[./-]{_DAY}
      | \d{{1,3}}(?:[.,]\d{{3}})*[.,]\d{{1,3}} | \d\.\d\d?\.\d\d?
      | \d+(?:st|nd|rd|th|s|[kcm]?m|k?g|[kmgt]b|ml|k|h|min|fps|hz)
      | (?<!is\ )(?:1\d|20)\d\d(?:[/-](?:19|20)?\d\d)? | \d{{4,7}}(?=\ (?!and\b)[^\W\d]{{3,}})
    )\b(?![.,:/-]\d) | \b\d{{1,2}}(?::\d\d)?(?:[ap]m)?-\d{{1,2}}(?::\d\d)?\s?(?:[ap]m|uhr)\b
    | [$€£]\d+(?:[.,]\d+)* | \b\d+(?:[.,]\d+)*[€%]""",
    re.VERBOSE | re.IGNORECASE,
)
_HOUR = re.compile(r"\b(?:at|by|until|from) \d\d?(?::[0-5]\d(?: ?[ap]m)?| ?[ap]m)\b", re.IGNORECASE)
_SHORT_CODE = re.compile(r"\d(?:\W{0,2}\d){2}")
_SMALL_NUMBER = re.compile(r"(?<![\w.,:/-])(?<!\d )\d{3}(?![\w:/-]|[., ]+\d)")
_LAST_NUMBER = re.compile(r"(?<!\bin )(?<![\w.,:/$€£-])\d{3,4}(?=\W*$|, | (?:and|then|now)\b)")
_NAME = re.compile(r"(?<!\S)(?:[A-ZÄÖÜ][^\W\dA-Z_]+|[A-Z]?[a-z]+[A-Z][a-z]+)(?=[.,!?:;']?(?:s?\s|$))")  # ThinkPad too


def gives_away(index: Index, text: str, topic: str = "") -> bool:
    """`topic` is the line that it goes on from."""
    whole = f"{topic} {text}".strip()
    words = {fold(token).removesuffix("'s") for token in tokenize(whole)}
    book = phrasebook_for(whole, index.language)
    if words & CREDENTIALS or any(pair in whole for pair in CREDENTIAL_PAIRS) or book.secret.search(whole):
        return True
    if holds_secret(text) or spells_digits(text):
        return True
    is_english = book.code == "en" and bool(words & book.minor)
    if is_english and _has_made_up_password(text, opens=bool(words & (LOCKS | ENTRANCES))):
        return True
    if words & ENTRANCES and _LAST_NUMBER.search(text):
        return True
    return _has_code(index, text, of_a_lock=bool(words & LOCKS) or "opens with" in whole)


def _has_made_up_password(text: str, *, opens: bool) -> bool:
    """Names and jargon are made up too, so it takes two signs of three: length, lower case, and talk of getting in."""
    likely = (each for each in tokenize(text)[1:] if (len(each) >= _LONG_WORD) + each.islower() + opens >= 2)
    return any(map(is_made_up, likely))


def _has_code(index: Index, text: str, *, of_a_lock: bool) -> bool:
    """Beside a lock only an hour is harmless. Elsewhere quantities, small numbers and names are too."""
    rest = _HOUR.sub(" ", text) if of_a_lock else _NAME.sub(" ", _SMALL_NUMBER.sub(" ", _QUANTITY.sub(" ", text)))
    if of_a_lock and _SHORT_CODE.search(rest):
        return True
    return bool(private_codes(index, encode([rest], index.language), unheard=True).any())
