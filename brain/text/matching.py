"""What counts as the same word, for `forget`, `block` and the reply filter."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from brain.text.lazy import lazily
from brain.text.tokens import HOLE

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}\p{{Hangul}}\p{{Extended_Pictographic}}]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|\p{{M}})*+"
_OWN_RUN = rf"[{_UNSPACED}]\p{{M}}*+|\p{{Hangul}}++"  # these scripts attach to a Latin name without a space
_LETTER_RUN = lazily(regex.compile, f"{_RUN}|{_OWN_RUN}", regex.VERSION1)
_ASCII_RUN = re.compile("[a-z0-9]+")
_UNIT = lazily(
    regex.compile,
    rf"""
      (?P<picture>
          (?=[\p{{Extended_Pictographic}}\p{{Regional_Indicator}}{HOLE}]|[\d\#*]\u20e3)\X
        | (?: >?[:;=][-'^]?(?:\)+|\(+|[dpos/\\|*\]\[]|(?<!\d:)3) | </?3+ | \^[_.-]?\^ | -[_.]+- | >[_.]< )(?![\w/\\])
      )
    | (?P<word>
          [a-z](?:\+\+|\#)(?!\w)                    # c++ is not c
        | (?<=\p{{L}})'(?:[sdm]|ll|re|ve)\b         # Ana's holds Ana, but I'd holds no d
        | {_RUN}(?:_++{_RUN})*+(?:(?<=n)'t\b)?      # don't holds no Don
        | {_OWN_RUN}
      )
    | _++(?=\p{{L}}) | (?<=\p{{L}})_++              # Markdown's emphasis
    | (?P<sign>\S)
    """,
    regex.VERBOSE | regex.VERSION1,
)
_SHORT_CODE = regex.compile(r":[\w+-]+:")
_NOT_EMOJI = regex.compile(r"\P{Extended_Pictographic}+")
# Variation selectors, format characters other than those inside emoji, and the dot that İ leaves when it is folded.
_SILENT = regex.compile(
    r"\p{Variation_Selector}|[\p{Cf}--[\u200d\U000e0020-\U000e007f]]|\u200d(?!\p{Extended_Pictographic})|(?<=i)\u0307",
    regex.VERSION1,
)

_KOREAN_PARTICLES = lazily(
    regex.compile,
    "(?:님|씨|들|이(?=.))?"
    "(?:에게서?|한테서?|께서?|에서?|으?로|하고|처럼|보다|까지|부터|마저|조차|밖에|랑|와|과|의)?"
    "(?:[은는이가을를도만아야]|이?(?:야|다|나|라고|라는|라도|란)|이에요|예요|입니다|인데|였어요?|이었어요?)?",
)
_AFTER_VOWEL, _AFTER_CONSONANT = "는가를와야랑나다라란예였", "은이을과아으"
_PROCLITICS = regex.compile("ו?ש?[בלמכה]?|[وف]?(?:[بك]?ال|لل|[بلك])?")
_SHORTEST_HOST = 4  # letters: with fewer, a Hebrew or Arabic word and a particle too often spell another word


def canonical(text: str) -> str:
    """Text in one case and one compatibility form. Accents stay, and so do emoji such as ™."""
    if text.isascii():
        return text.lower()
    if not unicodedata.is_normalized("NFKC", text):
        text = _NOT_EMOJI.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", _SILENT.sub("", text.casefold())).replace("’", "'")


def letter_runs(text: str) -> list[str]:
    """The runs of letters and digits in canonical text."""
    return _ASCII_RUN.findall(text) if text.isascii() else _LETTER_RUN.findall(text)


def without_pictures(text: str) -> str:
    """Canonical text less its emoji and emoticons."""
    return " ".join(_UNIT.sub(lambda unit: " " if unit["picture"] else unit[0], text).split())


def without_particles(word: str) -> list[str]:
    """What the word may be once Korean particles are off its end, or Hebrew or Arabic ones off its start."""
    if "가" <= word[0] <= "힣":
        cuts = range(max(2, len(word) - 8), len(word))
        return [word[:cut] for cut in cuts if _KOREAN_PARTICLES.fullmatch(word, cut) and _agrees(word, cut)]
    if "א" <= word[0] <= "ي":
        cuts = range(1, min(4, len(word) - _SHORTEST_HOST) + 1)
        return [word[cut:] for cut in cuts if _PROCLITICS.fullmatch(word, 0, cut)]
    return []


def _agrees(word: str, cut: int) -> bool:
    """A Korean particle's form depends on whether the syllable before it ends in a consonant."""
    closed = (ord(word[cut - 1]) - ord("가")) % 28
    return word[cut] not in (_AFTER_VOWEL if closed else _AFTER_CONSONANT)


class Phrase:
    """Words to look for. Punctuation is passed over, unless it is what the phrase is made of, as in `D:` or `+1`."""

    def __init__(self, text: str) -> None:
        found = [(unit.lastgroup, unit[0]) for unit in _UNIT.finditer(canonical(text))]
        self.words = [unit for kind, unit in found if kind == "word"]
        self._kinds = {"word"} | {kind for kind, _ in found if kind == "picture"}
        slight = len(self.words) < 3 and all(len(word) == 1 and word.isascii() for word in self.words)
        if (slight and any(kind == "sign" for kind, _ in found)) or _SHORT_CODE.fullmatch(text):
            self._kinds = {"word", "picture", "sign"}
        self._text = text
        self._units = self._read(text)
        self._clue = max(self._units, key=len, default="").replace("ı", "i")

    @property
    def only_words(self) -> bool:
        """Whether its letters and digits alone say what it is."""
        return self._kinds == {"word"} and not any(word.endswith(("+", "#")) for word in self.words)

    def within(self, text: str) -> bool:
        return bool(self._places(text))

    def equals(self, text: str) -> bool:
        return (0, 0) in self._places(text)

    def _places(self, text: str) -> list[tuple[int, int]]:
        """For each match, how many units come before it and after it."""
        if not self._units or self._clue not in canonical(text).replace("ı", "i"):
            return []
        places = _find(self._units, self._read(text))
        if "ı" in text or "ı" in self._text:  # in Turkish, the capital of ı is I
            places += _find(self._read(self._text.replace("I", "ı")), self._read(text.replace("I", "ı")))
        return places

    def _read(self, text: str) -> list[str]:
        return [unit[0] for unit in _UNIT.finditer(canonical(text)) if unit.lastgroup in self._kinds]


def _find(wanted: Sequence[str], units: Sequence[str]) -> list[tuple[int, int]]:
    spare = len(units) - len(wanted)
    return [
        (start, spare - start)
        for start in range(spare + 1)
        if all(want == units[at] or want in without_particles(units[at]) for at, want in enumerate(wanted, start))
    ]
