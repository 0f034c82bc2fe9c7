"""Whether a told line gives away a password or a code. It is repeated whole, so its dates and names must pass."""

import re

import numpy as np

from brain.index.encoder import encode
from brain.index.index import Index
from brain.reply.guards.codes import private_codes
from brain.reply.guards.labelled import near_lost_labels, surroundings
from brain.text.dictionary import is_made_up
from brain.text.labels import ENTRANCES, LOCKS
from brain.text.language import Language
from brain.text.lazy import lazily
from brain.text.numerals import BEFORE_AN_HOUR, spells_code
from brain.text.phrasebook import phrasebook_for
from brain.text.quantities import without_hours_and_sums, without_quantities
from brain.text.secrets import holds_secret, names_secret
from brain.text.tokens import fold, readings, tokenize, without_emphasis
from brain.text.whereabouts import says_when_or_where

_LONG_WORD = 10  # letters
_SHORT_CODE = lazily(re.compile, r"\d(?:(?:\W{0,2}|,? (?:and|und) )\d){2}")
_LONG_NUMBER = lazily(re.compile, r"\d{3}")
_YEAR_OR_LESS = lazily(re.compile, r"\b(?:1\d|20|\d)\d\d\b")
_MODEL_NUMBER = lazily(re.compile, r"(?<=[a-z] )[A-Z][A-Za-z]+ \d{3}\b(?![.,:/ -]+\d)")  # the Boeing 747
_DECIMAL_NUMBER = lazily(re.compile, r"(?:number is|nummer ist) \d+[.,]\d\d", re.IGNORECASE)
_SPELLED_OUT = lazily(
    re.compile,
    r"""(?<!\S)(?=(?:\w[ -]){0,9}\d\b)(?:\w[ -]){3,}\w\b   # 7 K 4 Q
      | \b(?:\d\ (?:and|then|und|dann)\ ){2,}\d\b | \b\d\d?,?\ (?:left|right),?\ \d
      | [〇零一二三四五六七八九]{4,}+(?!年)""",
    re.VERBOSE,
)
_SEQUENCE = lazily(re.compile, r"\b\d\d?,? (?:left|right|(?:and )?then|up|down)(?:,? (?:then|to))?,? \d", re.IGNORECASE)
_OF_QUANTITY = lazily(
    re.compile, r"^(?:when (?!you)|how (?!do|can|to)|wann |wie ?viel)|\b(?:year|jahr)\b[^,]*\d{4}", re.IGNORECASE
)
_NAME = lazily(
    re.compile, r"(?<!\S)(?:[A-ZÄÖÜ][^\W\dA-Z_]+|[A-Z]?[a-z]+[A-Z][a-z]+|[A-Z][a-z]+[A-Z]{2,3})(?=[.,!?:;']?(?:s?\s|$))"
)  # ThinkPad and OpenBSD too
_NUMERAL = r"""(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen
    |(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand)"""
_NUMBER_IN_WORDS = lazily(re.compile, rf"\b(?:{_NUMERAL}|double|triple)[ ,-]+{_NUMERAL}\b", re.VERBOSE | re.IGNORECASE)
_HOUR_IN_WORDS = lazily(re.compile, rf"\b{BEFORE_AN_HOUR}(?:[ -]{_NUMERAL}\b){{1,3}}", re.VERBOSE | re.IGNORECASE)
_BARE_NUMBER_IN_WORDS = lazily(
    re.compile, rf"\b(?:is|was)\ {_NUMERAL}\ (?:hundred|thousand)(?:[ ,-]+(?:{_NUMERAL}|and))+\W*$", re.VERBOSE | re.I
)
_TAKES_DIGITS = lazily(
    re.compile,
    r"opens with|öffnet (?:sich )?mit|social security|cash machine|(?:credit|debit|bank|atm) card"
    r"|\b(?:ssn|(?:the|an) atm|visa|mastercard|amex|passport)\b",
    re.IGNORECASE,
)
_PUBLIC_CODES = "dress zip post postal area country dialling source error exit status colour color discount promo"
_CODE = "".join(rf"(?<!{kind}\ )" for kind in _PUBLIC_CODES.split()) + r"\b(?:codes?|combination|combo|pin|digits)"
_LOCK = r"(?:(?:pad)?lock|lockbox|(?<=the\ )safe|keysafe|keypad)"
# It says what a code is or what gets one in, in whatever form. "The code is on GitHub" only says where.
_GIVES_CODE = lazily(
    re.compile,
    rf"""{_CODE}(?:\ (?:for|to|on|at)(?:\ [\w']+){{1,6}}?)?(?:,[\w ]{{1,20}},)?(?:\ (?:has|have|just|now|still))*
        (?:\ ?[:=]|'s\b|\ (?:is|are|was|ist|lautet|will\ be|been|changed|spells|equals|remains|(?:start|end)s\ with)\b)
        (?!\ (?:on|in|at|written|hosted|open)\b)
      | \b(?:is|was|as|set|changed)\ (?:the|our|my)\ (?:\w+\ ){{0,2}}{_CODE}(?:\W*$|\ (?:for|to)\b)
      | \b(?:unlock|disarm)(?:s|ed)?\ (?:\w+\ ){{0,3}}(?:with|using|by)\b
      | \b(?:log|sign)s?\ ?(?:in|on)\ (?:with|using)\b | \bto\ (?:(?:log|sign|get)\ ?in|unlock|disarm)\W*$
      | \b(?:encrypted|(?:file|folder|archive|zip|pdf|doc\w*|sheet|drive|account)s?\ \w+\ protected)\ with\b
      | \bmaiden\ name\b | \b(?:wallet|backup)\ seed\b | \bcard\ (?:\w+\ )?(?:ends|starts|expires)\b
      | \b{_LOCK}\ (?:is|are)\ (?!(?:on|in|at|by|under|behind|next|broken|open|locked|full|empty|new|old)\b)
      | \b(?:{_LOCK}|door|gate|alarm)\ (?:is\ set\ to|takes|(?:opens|(?:\w+\ ){{1,2}}off)\ with)\b
      | \b(?:opens|unlocks|disarms)\ the\ (?:\w+\ )?{_LOCK}\b | \w{{3}}(?<!dress)code\ (?:ist|lautet)\b""",
    re.VERBOSE | re.IGNORECASE,
)


def is_near_label(index: Index, text: str, line: int, *, own: bool) -> bool:
    """Whether talk of a password or a code surrounds a told line, unless that only says when or where.

    A label that is no longer there keeps nobody from their `own` line.
    """
    if says_when_or_where(text):
        return False
    if not own and near_lost_labels(index, np.array([line]))[0]:
        return True
    lines = index.lines(surroundings(index, np.array([line]))[1])
    shown = np.flatnonzero(~np.isin(lines.about["row"], index.hidden_rows))
    return any(names_secret(lines.text(at)) for at in shown.tolist())


def gives_away(index: Index, text: str, topic: str = "", *, announced: bool = False) -> bool:
    """`topic` is the line that it goes on from. If it is `announced` for everyone, it may hold a small number."""
    whole = f"{topic} {text}".strip()
    if any(_speaks_of_secret(each, index.language) for each in readings(whole)):
        return True
    versions = {(text, whole), (without_emphasis(text), without_emphasis(whole))}
    return any(_holds_code(index, *each, announced) for each in versions)


def _speaks_of_secret(text: str, language: Language) -> bool:
    return bool(names_secret(text) or phrasebook_for(text, language).secret.search(text) or _GIVES_CODE.search(text))


def _holds_code(index: Index, text: str, whole: str, announced: bool) -> bool:
    words = {fold(token).removesuffix("'s") for token in tokenize(whole)}
    book = phrasebook_for(whole, index.language)
    if holds_secret(text) or spells_code(text) or _SPELLED_OUT.search(text):
        return True
    is_english = book.code == "en" and bool(words & book.minor)
    if is_english and _has_made_up_password(text, opens=bool(words & (LOCKS | ENTRANCES))):
        return True
    if words & (LOCKS | ENTRANCES) and _NUMBER_IN_WORDS.search(_HOUR_IN_WORDS.sub(" ", text)):
        return True
    if words & (LOCKS | ENTRANCES) and _SEQUENCE.search(text):
        return True
    if _DECIMAL_NUMBER.search(text) or (_BARE_NUMBER_IN_WORDS.search(text) and not _OF_QUANTITY.search(whole)):
        return True
    # Beside a lock only an hour or a sum is harmless. A number is a code however common it is, as a PIN may be a year.
    if words & LOCKS or _TAKES_DIGITS.search(whole):
        rest, number = without_hours_and_sums(text), _SHORT_CODE
    else:
        rest = text if book.capital_nouns or words & ENTRANCES else _MODEL_NUMBER.sub(" ", text)
        rest, number = _NAME.sub(" ", without_quantities(rest, book.minor)), _LONG_NUMBER
        rest = _YEAR_OR_LESS.sub(" ", rest) if announced or _OF_QUANTITY.search(whole) else rest
    return bool(number.search(rest) or private_codes(index, encode([rest], index.language), unheard=True).any())


def _has_made_up_password(text: str, *, opens: bool) -> bool:
    """Names and jargon are made up too, so it takes two signs of three: length, lower case, and talk of getting in."""
    likely = (each for each in tokenize(text)[1:] if (len(each) >= _LONG_WORD) + each.islower() + opens >= 2)
    return any(map(is_made_up, likely))
