"""Requests for secrecy in words that no list has, such as "keep schtum". `scripts/fit_hints.py` fits the model."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase

from brain.text.linear import best_score, load, spellings
from brain.text.tokens import fold

WEIGHTS = Path(__file__).with_name("hints.json")
_BREAK = re.compile(r"[.!?,;:()\n…\ufffc]+| [-–—/]+ | (?=but |so |just )")
_WORD = re.compile(r"\w+|[☀-➿\U0001f300-\U0001faff]")
_UNSAID = str.maketrans("", "", "'’*_~")
_EDGE = 300  # characters at each end of a long text
_LONGEST = 30  # words
_STEM = 5  # letters
_GAP = 4  # words within which two count as a pair, as the "don't" and "out" of "don't put that out there"
_NEGATION = re.compile(r"(?:do|did|does|ca|wo|is|was|should|must)nt|not?|never|nobody|stop|nicht|nie\w*|kein\w*")
_ROLES = {  # words that play one part in a request, so that an example with one of them teaches the rest
    "NOT": r"""(?:do|did|does|ca|wo|is|was|should|must|would|could|have|has|had|are|were|ai)nt|cannot|not?|never|stop
        |quit|avoid|refrain|nothing|none|nichts?|nie|niemals|keine?|pas|rien|não|non|niente|nada|niet|niks|geen|не""",
    "NOBODY": r"nobody|niemand\w*|keine[mrn]|nadie|personne|ninguém|nessuno|nikt|nikomu|никто|никому",
    "SAY": r"""(?:tell|say|repeat|mention|spread|leak|reveal|disclos|divulg|discuss|talk|speak|post|forward|circulat
        |distribut|broadcast|announc|blab|gossip|snitch|publish|publici|advertis|expos|relay|parrot|spill)\w*
        |(?:shar|quot|typ)(?:e|ed|ing)|pass(?:ed|ing)?|told|said|wrote
        |\w{0,6}(?:sag|erzähl|verrat|erwähn|plauder|tratsch|verbreit)\w*|weiter\w+|(?:teil|red)(?:en?)?|sprich""",
    "KNOW": r"""know\w*|knew|hear(?:s|d|ing)?|find(?:s|ing)?|found|learns?|see(?:s|ing)?|saw|read
        |wissen|weiss|erf[aä]hr\w*|mit(?:bekomm|krieg)\w*|hören|lesen""",
    "OTHERS": r"""(?:any|every|some)(?:one|body)|people|others?|else|them|soul|public|server|team|group|channel
        |jemand\w*|anderen?|allen?|jede[rm]|leuten?""",
    "SECRET": r"""(?:secre|privat|confiden|silen|discre|internal|embargo|geheim|vertraulich|diskret)\w*
        |quiet|hush|hidden|nda|classified|anonymous|intern|\w{0,6}schweig\w*""",
    "KEEP": r"keep\w*|kept|stays?|remains?|hold|treat|leave|(?:bleib|behalt|halt)\w*",
    "ERASE": r"""forget|delete|erase|wipe|remove|scrub|scratch|strike|purge|undo|unsend|withdraw|redact|discard|drop|bin
        |vergiss|vergessen|(?:retract|lösch|streich|entfern)\w*""",
    "STORE": r"""(?:sav|stor)(?:e|ed|ing)|log(?:s|ging)?|records?|memory|database|brain|gedächtnis
        |(?:remember|merk|\w{0,2}speicher)\w*""",
    "THAT": r"thats?|this|its?|das|es|davon|darüber",
    "I": r"i|im|ive|id|ich",
    "ME": r"me|mir|mich",
    "YOU": r"you|ya|youre|yourself|du|dich|dir",
    "OUT": r"out|a?round|outside|further|elsewhere|anywhere|raus\w*|rum\w*",
    "MUST": r"must|should|can|needs?|supposed|meant|want|rather|prefer|darf|dürfen|soll\w*|muss|will|möchte",
}
_RESPELLED = """
    dont tell keep that this anyone anybody nobody someone everyone people others secret private confidential quiet
    between yourself repeat share spread mention forget delete erase please should shouldnt know said about telling
    sharing internal embargo record never remember stays pretend nicht niemand niemandem keinem geheim vertraulich
    weitersagen erzählen erzähl verraten verrat vergiss behalt bleibt bitte sagen wissen"""
_NO_TYPOS = "quit quite sad other stay says bite dot ease keine soaring sparing"
_SHORTHAND = """
    u:you ur:your urself:yourself ppl:people pls:please plz:please any1:anyone no1:nobody noone:nobody nix:nichts"""
_DISTINCT = 7  # letters from which a word with a wrong or extra one is seldom another word


def hints_at_secrecy(text: str) -> bool:
    """For a line that was said to the bot. Of other talk, which is far more, it would take too much for a request."""
    model = load(WEIGHTS)
    return best_score(parts(text), model.weights) > model.bar


def parts(text: str) -> Iterator[list[str]]:
    """The features of the whole, and of each clause that has several words."""
    text = fold(text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}. {text[-_EDGE:]}").translate(_UNSAID)
    if 0 < len(whole := _WORD.findall(text)) <= _LONGEST:
        yield _features(whole)
    yield from (_features(words) for words in map(_WORD.findall, _BREAK.split(text)) if 1 < len(words) < len(whole))


def _features(words: Sequence[str]) -> list[str]:
    words = [_meanings().get(word, word) for word in words]
    found, denied = [*words, *map(" ".join, pairwise(("^", *words, "$")))], False
    for word in words:
        found.append(f"{'-' if denied else '+'}{word[:_STEM]}")  # "tell them" and "don't ever tell them"
        denied = denied or _NEGATION.fullmatch(word) is not None
    found += [f"{word}~{other}" for at, word in enumerate(words, 1) for other in words[at : at + _GAP]]
    return found + spellings(words) + _role_features(words)


def _role_features(words: Sequence[str]) -> list[str]:
    """Runs of roles, as the NOT SAY OTHERS of "never blab to people", and pairs of a role and a word near it."""
    mixed = [_role(word) or word for word in words]
    roles = ["^", *filter(_ROLES.__contains__, mixed), "$"]
    found = [f"{' '.join(roles[at : at + length])}%" for length in (1, 2, 3) for at in range(len(roles) + 1 - length)]
    found += map(" ".join, pairwise(("^", *mixed, "$")))
    return found + [f"{word}~{other}" for at, word in enumerate(mixed, 1) for other in mixed[at : at + _GAP - 1]]


@lru_cache(maxsize=4096)
def _role(word: str) -> str | None:
    found = _role_pattern().fullmatch(word)
    return found.lastgroup if found else None


@cache
def _role_pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()), re.VERBOSE)


@cache
def _meanings() -> dict[str, str]:
    """The word that a typo or a short form stands for."""
    meant = {typo: word for word in _RESPELLED.split() for typo in _typos(word)}
    meant |= {word: word for word in f"{_RESPELLED} {_NO_TYPOS}".split()}
    return meant | dict(each.split(":") for each in _SHORTHAND.split())


def _typos(word: str) -> Iterator[str]:
    """With one letter dropped, doubled or swapped with the one before, or in a long word wrong or extra."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield from (head + tail, head + 2 * letter + tail, head[:-1] + letter + head[-1] + tail)
        if len(word) >= _DISTINCT:
            yield from (head + other + rest for other in ascii_lowercase for rest in (tail, letter + tail))
