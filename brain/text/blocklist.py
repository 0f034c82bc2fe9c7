"""Blocked words and phrases, found whatever the case, the spacing or the look-alike letters."""

import unicodedata
from collections.abc import Iterable

import regex

from brain.text.tokens import plain_words

# Cyrillic and Greek letters, small capitals, digits and signs that pass for Latin letters.
_LOOK_ALIKES = str.maketrans(
    "авеёкмнорстухѕіјԁԛԝһӏαβεηικμνορτυχɑɡıłøđᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀᴛᴜᴠᴡʏᴢ013457@$l",
    "abeekmhopctyxsijdqwhiabenikuvoptuxagiiodabcdeghijkimnoprtuvwyzoieastasi",
)
_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\d])\p{M}+|\p{Cf}")


class Blocklist:
    """Some blocked phrases, prepared for matching."""

    def __init__(self, phrases: Iterable[str]) -> None:
        listed = list(phrases)
        self._skeletons = {"".join(words) for phrase in listed for words in _readings(phrase)} - {""}
        self._longest = max(map(len, self._skeletons), default=0)
        self._signs = [phrase.strip() for phrase in listed if phrase.strip() and not plain_words(phrase)]

    def __bool__(self) -> bool:
        return bool(self._skeletons or self._signs)

    def matches(self, text: str) -> bool:
        """Whether whole words of the text, run together, spell something blocked: `b a d` does, `badge` does not."""
        if any(sign in text for sign in self._signs):
            return True
        for words in _readings(text) if self._skeletons else ():
            for start in range(len(words)):
                joined = ""
                for word in words[start : start + self._longest]:
                    joined += word
                    if joined in self._skeletons:
                        return True
                    if len(joined) >= self._longest:
                        break
        return False


def _readings(text: str) -> list[list[str]]:
    """Its words, with `@` and `$` read both as letters and as punctuation."""
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("_", " ")
    variants = {bare, bare.replace("@", " ").replace("$", " ")}
    return [plain_words(variant.translate(_LOOK_ALIKES)) for variant in variants]
