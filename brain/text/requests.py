"""The wording of a request for secrecy: whether a line is one, and what it is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from brain.message import MAX_TEXT
from brain.text.cleaning import cut_spans
from brain.text.hints import hints_at_secrecy
from brain.text.language import Language, load_language
from brain.text.phrasebook import phrasebook_for, secrecy_requests
from brain.text.secrets import holds_secret
from brain.text.tokens import fold, tokenize, without_emphasis
from brain.text.utterances import Person, Utterance, read

_LINK = re.compile(r"discord(?:app)?\.com/channels/(\d+)/(\d+)/(\d+)")
_QUOTATION = re.compile(r"^>+ (.+)", re.MULTILINE)
_OPEN_END = re.compile(r"\b(about|regarding|über)\s*[:\n][\s*•-]*", re.IGNORECASE)
_BULLET = re.compile(r"\n\s*[*•-] ")
_TITLE = re.compile(r"\b(Dr|Prof|Mrs?|Ms|St|Mt|Ft|Jr|Sr|Hr|Fr)\.", re.IGNORECASE)
_AND = re.compile(r" (?:and|or|nor|und|oder) ")
_PIECE = re.compile(r"[^,.;!?]+")
_PHRASE_WORDS = 6
_GIST = 600  # characters
_GIST_PARTS = 3
_BETWEEN_WORDS = re.compile(r"(?<=\w) ?(?![🤫🤐])[☀-➿\U0001f300-\U0001faff]{1,4} ?(?=\w)")  # DO 👏 NOT


@dataclass(frozen=True)
class Subject:
    """The topical words of a request."""

    words: tuple[str, ...] = ()
    named: tuple[tuple[str, ...], ...] = ()
    """The same for each thing named, as in "about the party or the cake". The Tom of "don't tell Tom" is none."""
    personal: bool = False
    """As in "don't tell anyone about my job", which is nobody else's."""
    sweeping: bool = False
    """As in "everything I tell you is secret". It is about every told line."""
    stands: bool = False
    """It holds for its author's later lines too."""


def confides(text: str, *, addressed: bool = False) -> bool:
    """Whether it asks for secrecy in any language, as the rest of its line may be in another.

    If it is `addressed` to the bot, a hint is enough.
    """
    ends = text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]} {text[-MAX_TEXT:]}"
    plain = _undecorated(ends)
    return any(each.search(plain) for each in secrecy_requests()) or (addressed and hints_at_secrecy(cut_spans(ends)))


def _undecorated(text: str) -> str:
    """On one line, with no emphasis and no emoji between its words."""
    plain = " ".join(without_emphasis(text).replace("’", "'").split())
    return plain if plain.isascii() else _BETWEEN_WORDS.sub(" ", plain)


def announces(text: str) -> bool:
    """Whether it opens with "tell everyone:" or the like."""
    book = phrasebook_for(text, load_language("en"))
    return book.announcing.after(rest := book.lead_ins.after(text)) != rest


def subject_of(text: str, language: Language) -> Subject:
    """A mere hint at secrecy has one only if it names it, and never stands, as it may be no request at all."""
    joined, is_sure = _BULLET.sub(", ", _OPEN_END.sub(r"\1 ", _TITLE.sub(r"\1", _gist(text)))), confides(text)
    said = [each for line in joined.splitlines() for each in read(_undecorated(line), language)]
    named = list(_named(said, is_sure=is_sure))
    if things := tuple(filter(None, map(_naming_words, named))):
        words = tuple(dict.fromkeys(chain(*things)))
        personal = all(each.person is Person.TELLER for each in named)
        # Hashes of a standing request's words are stored, and a password's would give it away.
        return Subject(words, things, personal=personal, stands=is_sure and not holds_secret(text))
    if any(each.book.sweeping.search(each.text) for each in said):
        return Subject(sweeping=True, stands=True)
    return Subject(tuple(chain.from_iterable(map(_topics, said))) if is_sure else ())


def _gist(text: str) -> str:
    """Of a long text, the parts with requests. Parsing all of it would keep the event loop waiting."""
    if len(text) <= _GIST:
        return text
    plain, reach = text.replace("’", "'"), _GIST // _GIST_PARTS
    starts = [match.start() for each in secrecy_requests() for match in each.find_all(plain)]
    return "\n".join(text[max(0, start - reach // 2) : start + reach] for start in starts[-_GIST_PARTS:])


def _named(said: list[Utterance], *, is_sure: bool) -> Iterator[Utterance]:
    """What its requests name. A list goes on past a comma, to the end of its sentence."""
    for sentence in said:
        book, is_open = sentence.book, False
        for piece in _PIECE.findall(sentence.text) if sentence.confides or not is_sure else ():
            if naming := book.naming.search(piece):
                is_open, piece = not piece[naming.end() :].strip(), naming[naming.lastindex or 0]
            elif not (is_open := is_open and _is_phrase(Utterance(book.lead_ins.after(piece.strip()), book))):
                continue
            yield from (Utterance(each, book) for each in _AND.split(piece))


def _naming_words(said: Utterance) -> tuple[str, ...]:
    """Will and May are little words, unless nothing else is named."""
    names = [word for token, word in zip(said.tokens, said.words, strict=True) if token.istitle() and len(token) > 2]
    return tuple([word for word in said.content if word not in said.book.light] or names[:1])


def _is_phrase(said: Utterance) -> bool:
    """As against a remark, or a sentence of its own."""
    book, words = said.book, said.words
    is_clause = not (book.copulas | book.auxiliaries).isdisjoint(words)
    is_remark = said.small_talk or book.pressing.search(said.text)
    return len(words) <= _PHRASE_WORDS and not (is_clause or is_remark or said.confides)


def continued(before: str, text: str) -> str:
    """The request that two messages make together, if the second ends it or adds to its subject: "or the cake"."""
    if len(before) + len(text) > _GIST:
        return ""
    language, before = load_language("en"), before.rstrip(" .!")
    if not confides(before):
        return whole if confides(whole := f"{before} {text}") else ""
    is_sentence = any(each.is_plain or each.asks for each in read(text, language))
    if is_sentence or not phrasebook_for(text, language).adding.search(text):
        return ""
    known = {*subject_of(before, language).words}
    wholes = ((each, subject_of(each, language)) for each in (f"{before}, {text}", f"{before} {text}"))
    return next((whole for whole, subject in wholes if subject.named and {*subject.words} - known), "")


def links_in(text: str) -> list[tuple[str, str, str]]:
    """The server, the channel and the id of each Discord message that it links to."""
    return _LINK.findall(text)


def quotation_in(text: str) -> str:
    return " ".join(_QUOTATION.findall(text))


def points(text: str) -> bool:
    """Whether it has a "that" or the like. "Wrong channel" is about its author's own words alone."""
    return not phrasebook_for(text, load_language("en")).pronouns.isdisjoint(
        map(fold, tokenize(text.replace("’", "'")))
    )


def looks_back(text: str, language: Language) -> bool:
    """Whether a request is about something earlier. It may bring its own news, or ask "can you keep a secret?"."""
    said = read(text, language)
    rest = [part for each in said for part in read(each.book.confiding.remove(each.text).strip(" ,:"), language)]
    if not said or any(each.states and each.is_plain for each in rest):
        return False
    offers = any(each.asks and each.person is Person.BOT and not each.content for each in rest)
    return points(text) or not (offers or any(each.states and each.person is Person.TELLER for each in rest))


def _topics(said: Utterance) -> Iterator[str]:
    """The words that say what it is about. The Friday of "not until Friday" does not."""
    times = said.book.types.get("time")
    return (word for word in said.content if not (word in said.book.light or (times and times.shows.fullmatch(word))))
