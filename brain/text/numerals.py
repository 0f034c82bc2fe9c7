"""Numbers that are written in words, as a PIN or a phone number is read out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from brain.text.lazy import lazily

_UNITS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_GERMAN = "null eins zwei drei vier fünf sechs sieben acht neun".split()  # noqa: SIM905
_FIGURES = {
    **{name: str(value) for value, name in enumerate(_UNITS + _TEENS)},
    **{name: str(10 * value) for value, name in enumerate(_TENS, 2)},
    **{name: str(value) for value, name in enumerate(_GERMAN)},
    "oh": "0",
    "double": "0",
    "triple": "00",
    "hundred": "",
    "thousand": "",  # only how many digits matters
}
BEFORE_AN_HOUR = "(?:at|by|until|till|from|around|before|after)"
_NAME = f"(?:{'|'.join(_FIGURES)})\\b"
_RUN = lazily(
    re.compile,
    rf"\b(?P<when>(?:{BEFORE_AN_HOUR}|in|since) )?(?P<number>{_NAME}(?:(?:[ ,-]{{1,2}}|(?<=d) and ){_NAME})+)",
    re.IGNORECASE,
)
_SHORTEST = 3  # digits, read one by one
_PIN = 4  # digits, however they are grouped


def spelled_codes(text: str) -> Iterator[tuple[slice, str]]:
    """Where it spells a number that may be a code, and that number in figures. An hour or a year is none."""
    for run in _RUN.finditer(text):
        names = [name for name in re.findall(r"\w+", run["number"].lower()) if name in _FIGURES]
        # The eight of "forty eight" takes the place of its zero.
        figures = "".join(
            _FIGURES[name][: 1 if name in _TENS and after in _UNITS[1:] else None]
            for name, after in pairwise([*names, ""])
        )
        one_by_one = sum(len(_FIGURES[name]) == 1 or name == "triple" for name in names) >= _SHORTEST
        if one_by_one or len(figures) >= _PIN + bool(run["when"]):
            yield slice(*run.span("number")), figures


def spells_code(text: str) -> bool:
    return any(spelled_codes(text))


def with_codes_as(text: str, mask: str = "") -> str:
    """Each spelled code gives way to `mask`, or else to its figures."""
    for place, figures in reversed([*spelled_codes(text)]):
        text = text[: place.start] + (mask or figures) + text[place.stop :]
    return text
