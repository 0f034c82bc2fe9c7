"""Which lines a request for secrecy means, other than those just before and after it."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import where
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.index.sequels import latest_in
from brain.index.subjects import MOST_LINES, Subject, words_of
from brain.message import Kind, Mark, Message
from brain.text.language import Language
from brain.text.phrasebook import phrasebook_for
from brain.text.tokens import plain_words
from brain.text.utterances import Person, confides, read

_QUOTABLE = 5000  # of everyone's told lines, the newest
_JUST_SAID = 3  # lines
_ECHO_SECONDS = 3600


def statements(lines: list[Message], language: Language) -> list[Message]:
    return [line for line in lines if line.to == Mark.TOLD or any(each.states for each in read(line.text, language))]


def looks_back(text: str, language: Language) -> bool:
    """Whether a request is about something earlier. It may bring its own news, or ask "can you keep a secret?"."""
    said = read(text, language)
    rest = [part for each in said for part in read(each.book.confiding.remove(each.text).strip(" ,:"), language)]
    if not said or any(each.states and each.is_plain for each in rest):
        return False
    points = any(not each.book.pronouns.isdisjoint(each.words) for each in said)
    offers = any(each.asks and each.person is Person.BOT and not each.content for each in rest)
    return points or not (offers or any(each.states and each.person is Person.TELLER for each in rest))


def told_on(index: Index, subject: Subject, author: str) -> list[int]:
    """The keys of its author's told lines on a request's subject, other than requests."""
    lines = index.lines(index.told_by(name_hash(author))[0][-MOST_LINES:])
    # A told line would come back whole, so one word of a short subject is enough.
    found = subject.shared_with(lines) >= min(subject.needed(told=True), max(1, len(subject.words) - 1))
    return [int(lines.about["key"][at]) for at in where(found).tolist() if not confides(lines.text(at))]


def overheard_on(index: Index, subject: Subject, author: str) -> list[int]:
    """The keys of their other lines on it."""
    holding = [index.overheard.holding(np.array([stem], np.int64)) for word in subject.words for stem in word]
    lines, shared = np.unique(np.concatenate([np.empty(0, np.intp), *holding]), return_counts=True)
    lines = lines[shared >= subject.needed(told=False)]
    own = lines[(index.about(lines, "author") == name_hash(author)) & index.of_kind(lines, Kind.MEMBER)]
    return list(index.about(own[-MOST_LINES:], "key").tolist())


def hearsay(index: Index, request: Message, subject: Subject) -> list[int]:
    """The keys of what others told on a subject that it names; or of its author, if that is on it or was just said."""
    name = Subject(words_of(plain_words(request.name or request.author)[:1], index.language))
    lines = _told(index)
    on_it = Subject(subject.words - name.words).shared_with(lines) > 0
    latest = index.about(latest_in(index, request.channel)[-_JUST_SAID:], "key")
    just_said = np.isin(lines.about["key"], [*request.sources, *latest])
    found = (name.shared_with(lines) > 0) & (on_it | just_said)
    if subject.named and not subject.personal:
        found |= subject.shared_with(lines) >= max(min(2, len(subject.words)), subject.needed(told=True))
    return list(lines.about["key"][found & (lines.about["author"] != name_hash(request.author))].tolist())


def just_told(request: Message, subject: Subject, latest: Sequence[Message], language: Language) -> list[int]:
    """Of its channel's `latest` lines, the keys of others' that it means by "what Ana said", or by a bare "that"."""
    if quoting := phrasebook_for(request.text, language).quoting.search(request.text):
        meant = [each for each in latest if each.speaker.casefold() == quoting[1].casefold()]
    elif subject.words or not confides(request.text) or any(each.author == request.author for each in latest):
        meant = []
    else:
        meant = list(latest[-1:]) if looks_back(request.text, language) else []
    return [each.key or 0 for each in meant if each.to == Mark.TOLD]


def echoes(index: Index, request: Message, covered: Sequence[Message], *, told: bool) -> list[int]:
    """The keys of the lines in which others have just said a covered one back: "Lisbon?!"."""
    recent = (each for each in covered if 0 < (request.time or 0) - (each.time or 0) <= _ECHO_SECONDS)
    secret = {word for each in recent for said in read(each.text, index.language) for word in said.content}
    lines, found = index.lines(latest_in(index, request.channel)), []
    wanted = has_mark(lines.about, Mark.TOLD) if told else ~has_mark(lines.about, *Mark)
    for at in where(wanted).tolist() if secret else ():
        words = [word for said in index.read(lines.text(at)) for word in said.content]
        if words and 2 * sum(word in secret for word in words) > len(words):
            found.append(int(lines.about["key"][at]))
    return found


def quoted_by(index: Index, request: Message) -> list[int]:
    """The told lines that it replies to the bot's copy of. Little words, such as "I" and "you", may differ."""
    copy = set(plain_words(request.quoted)) - index.language.ignored - index.language.dialogue
    if not request.quotes_bot or len(copy) < 2:
        return []
    lines = _told(index)
    return [key for at, key in enumerate(lines.about["key"].tolist()) if copy.issubset(plain_words(lines.text(at)))]


def _told(index: Index) -> Lines:
    return index.lines(index.marked(Mark.TOLD)[0][-_QUOTABLE:])
