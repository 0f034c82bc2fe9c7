"""Which lines a request for secrecy means, other than those just before and after it."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import distinct
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.subjects import MOST_LINES, Subject, stems_of
from brain.message import Kind, Mark, Message
from brain.text.language import Language
from brain.text.tokens import plain_words
from brain.text.utterances import Person, Utterance, confides, read

_QUOTABLE = 5000  # of everyone's told lines, the newest


def stating(lines: list[Message], language: Language) -> list[Message]:
    return [line for line in lines if line.to == Mark.TOLD or any(each.states for each in read(line.text, language))]


def looks_back(said: Sequence[Utterance], language: Language) -> bool:
    """Whether a request is about something earlier. It may bring its own news, or ask "can you keep a secret?"."""
    rest = [part for each in said for part in read(each.book.confiding.remove(each.text).strip(" ,:"), language)]
    if not said or any(each.states and each.is_plain for each in rest):
        return False
    points = any(not each.book.pronouns.isdisjoint(each.words) for each in said)
    offers = any(each.asks and each.person is Person.BOT and not each.content for each in rest)
    return points or not (offers or any(each.states and each.person is Person.TELLER for each in rest))


def own_lines_on(index: Index, subject: Subject, author: str) -> list[int]:
    """The keys of its author's lines on a request's subject, told or overheard. Other requests are not among them."""
    told, about = index.told
    told = told[about["author"] == name_hash(author)][-MOST_LINES:]
    # A told line would come back whole, so there one word of a short subject is enough.
    needed = min(subject.needed(told=True), max(1, len(subject.stems) - 1))
    told = told[subject.shared_with(index.lines(told)) >= needed]
    holding = [index.overheard.holding(np.array([stem], np.int64)) for stem in subject.stems]
    heard, shared = np.unique(np.concatenate([np.empty(0, np.intp), *holding]), return_counts=True)
    if len(heard := heard[shared >= subject.needed(told=False)]):
        heard = heard[(index.about(heard, "author") == name_hash(author)) & index.of_kind(heard, Kind.MEMBER)]
    lines = index.lines(distinct(np.append(told, heard[-MOST_LINES:])))
    return [key for at, key in enumerate(lines.about["key"].tolist()) if not confides(lines.text(at))]


def hearsay(index: Index, request: Message, subject: Subject) -> list[int]:
    """The keys of what others told on a subject that it names; or of its author, if that is on it or was repeated."""
    name = Subject(stems_of(plain_words(request.name or request.author)[:1], index.language))
    lines = _told(index)
    on_it = Subject(subject.stems - name.stems).shared_with(lines) > 0
    found = (name.shared_with(lines) > 0) & (on_it | np.isin(lines.about["key"], request.sources))
    if subject.named and not subject.personal:
        found |= subject.shared_with(lines) >= max(min(2, len(subject.stems)), subject.needed(told=True))
    return list(lines.about["key"][found & (lines.about["author"] != name_hash(request.author))].tolist())


def quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it replies to the bot's copy of. Little words, such as "I" and "you", may differ."""
    copy = set(plain_words(request.quoted)) - index.language.ignored - index.language.dialogue
    if not request.quotes_bot or len(copy) < 2:
        return []
    lines = _told(index)
    return [key for at, key in enumerate(lines.about["key"].tolist()) if copy.issubset(plain_words(lines.text(at)))]


def _told(index: Index) -> Lines:
    return index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
