"""The one tokenizer, for learning and for prompts. No token holds white space, so each chunk is split alone."""

import re
import unicodedata
from enum import IntFlag

import regex

from brain.text.lazy import lazily

HOLE = "\ufffc"
"""Stands where a link, an address, a code block, a spoiler or a quotation was cut out."""

WHOLE_WORD = 20

# Scripts written without spaces: each character is a token, and phrases do the work of words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}_]--[{_UNSPACED}]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|\p{{M}}|[\u200c\u200d](?={_LETTER}))*+"
# A dot joins `xorg.conf` and `2.6.24`, but not two sentences typed without a space.
_JOINER = r"['’/-]|\.(?!(?<=\p{L}\.)\p{Lu}\p{Ll}*(?![\w(]|\.\p{Ll}))|(?<=\p{Lu})\.(?=\p{Lu}\b)|(?<=\d)[,:](?=\d)"
_WORD = rf"{_RUN}(?:(?:{_JOINER}){_RUN})*+"
_EMOTICON = r"[:;=][-'^]?(?:\)+|\(+|[DPpOoSs3/\\|*\]\[])(?![\w/\\])|</?3+(?!\w)|\^[_.-]?\^|\\o/|-[_.]-|>[_.]<"
_STOPS = ".!?…。！？؟।"
_TOKEN = lazily(
    regex.compile,
    rf"""
      (?<!\w)[A-Za-z]:\\[\w\\.-]*\w                 # C:\Games
    | {_WORD}(?:\+\+|\#(?!\w))?                     # don't, apt-get, 20.04, c++
    | [{_UNSPACED}]\p{{M}}*
    | <a?:\w+:\d+> | (?<!\w):[A-Za-z_+][\w+-]*:     # custom emoji and short codes
    | (?<![\w.])(?:~|\.\.?)?(?:/\.?{_WORD})++/?     # /etc/fstab, ~/.bashrc
    | (?<![\w.!?)"'-])(?:--?|[.\#]){_WORD}          # --force, .deb, #channel
    | @{_WORD}
    | (?<![(\[])(?:{_EMOTICON})
    | [{_STOPS}]+ | -+
    | \X                                            # one sign, or one whole emoji sequence
    """,
    regex.VERBOSE | regex.VERSION1,
)
_SIMPLE = re.compile(
    r"""([("`*])?(\w+(?:['/-]\w+|\.[a-z]\w*)*+)([()"`*'])?([),:;]|[.?!]+)?"""
)  # a quick part of _TOKEN
_SIMPLE_WIDE = regex.compile("[一-龥ぁ-ゖァ-ヺ，、。！？]+")
_SIMPLE_WIDE_TOKEN = re.compile("[。！？]+|.")
_PLAIN_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}_]--[{_UNSPACED}]]+", regex.VERSION1)
_ASCII_WORD = re.compile(r"[a-z0-9]+")  # many times quicker
_ASCII_WORDS = re.sub(rb"\W", b" ", bytes(range(256))).lower()
_EMPHASIS = re.compile(r"[*_~|`]")  # Markdown's
_UNSPACED_LETTER = regex.compile(rf"[{_UNSPACED}]")
_WIDE = regex.compile(rf"[{_UNSPACED}\u3000-\u303f\uff00-\uffef]")
_PICTURE = regex.compile(rf"[\p{{So}}\p{{Extended_Pictographic}}]|<a?:\w|:\w+:|{_EMOTICON}")


class Trait(IntFlag):
    WORD = 1  # a word, a number or a picture: anything but punctuation
    STOP = 2  # ends a sentence
    PAUSE = 4  # ends a clause
    ASKS = 8  # a question mark
    WIDE = 16  # from a script written without spaces
    UNSAYABLE = 32  # a hole or a mention
    CAPITAL = 64
    PAIRED = 128  # a bracket or a quotation mark


_UNCAPITALISED, _CAPITALISED = Trait.WORD.value, (Trait.WORD | Trait.CAPITAL).value  # enums are slow


def split_chunk(chunk: str) -> list[str]:
    """The tokens of text that has no white space. Joined, they give it back."""
    if chunk.isascii():  # most chunks are a plain word, perhaps with a mark or two
        if chunk.isalnum():
            return [chunk]
        if simple := _SIMPLE.fullmatch(chunk):
            return [*filter(None, simple.groups())]
    elif _SIMPLE_WIDE.fullmatch(chunk):
        return _SIMPLE_WIDE_TOKEN.findall(chunk)
    return _TOKEN.findall(chunk)


def tokenize(text: str) -> list[str]:
    return [token for chunk in text.split() for token in split_chunk(chunk)]


def spaced_tokens(text: str) -> list[str]:
    """The tokens, each with the space before it if it has one, so that any of them can be joined again."""
    return [" " * (n == 0) + token for chunk in text.split() for n, token in enumerate(split_chunk(chunk))]


def fold(token: str) -> str:
    """The form in which tokens are matched."""
    return token.lower() if token.isascii() else unicodedata.normalize("NFC", token.casefold().replace("’", "'"))


def plain_words(text: str) -> list[str]:
    """Runs of letters alone, for rules that punctuation must not get around: copies, and forgetting by phrase."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _PLAIN_WORD.findall(fold(text))


def readings(text: str) -> set[str]:
    """As it stands, without emphasis, and with `is` for each `'s`: for rules that neither must get around."""
    plain = without_emphasis(text)
    return {text, plain, re.sub(r"(?<=\w)['’]s\b", " is", plain)}


def without_emphasis(text: str) -> str:
    return _EMPHASIS.sub("", text)


def is_wide(text: str) -> bool:
    return bool(_WIDE.match(text))


def pieces(token: str) -> list[str]:
    """The words in a token: `apt-get` and `my_name` have two, and `don't` has one."""
    bare = fold(token).replace("'", "").replace("_", " ")
    return (_ASCII_WORD if bare.isascii() else _PLAIN_WORD).findall(bare)


def shape(token: str) -> tuple[int, int, int]:
    """How many words a token counts as, in parts of WHOLE_WORD, and its numbers of digits and of letters."""
    if token.isascii() and token.isalpha():
        return WHOLE_WORD, 0, min(len(token), 255)
    if token.startswith("<") and token.endswith(">"):  # a custom emoji, whose id is no code
        return WHOLE_WORD, 0, 0
    size = WHOLE_WORD * min(len(pieces(token)), 12)
    if size and _UNSPACED_LETTER.match(token):  # a character of Thai and its neighbours is only a letter
        size = 5 if "\u0e00" <= token[0] <= "\u17ff" else 12
    return size, min(sum(map(str.isdecimal, token)), 255), min(sum(map(str.isalpha, token)), 255)


def traits(token: str) -> int:
    first = token[0]
    if first.isascii() and first.isalnum():
        return _CAPITALISED if first.isupper() else _UNCAPITALISED
    found = Trait.WIDE if is_wide(first) else Trait(0)
    if first == HOLE or (first == "@" and len(token) > 1):
        found |= Trait.UNSAYABLE
    elif not token.strip(_STOPS):
        found |= Trait.STOP | (Trait.ASKS if set(token) & set("?？؟") else 0)
    elif token in ",;，；、،" or token == "--":
        found |= Trait.PAUSE
    elif token in '()[]{}"`“”„«»（）「」『』《》【】':
        found |= Trait.PAIRED
    elif _PICTURE.match(token) or any(map(str.isalnum, token)):
        found |= Trait.WORD | (Trait.CAPITAL if first.isupper() else 0)
    return found.value
