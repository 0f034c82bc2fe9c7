"""Other members' lines that pass on a secret, or only say it back."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.index.sequels import latest_in
from brain.index.subjects import shared_with, words_needed, words_of
from brain.keys import digest
from brain.learn.meant import everyones_told
from brain.message import MAX_TEXT, Mark, Message
from brain.text.language import Language
from brain.text.phrasebook import phrasebook_for
from brain.text.requests import Subject, confides, looks_back
from brain.text.tokens import plain_words
from brain.text.utterances import LAST_CLAUSE, Utterance, read

_JUST_SAID = 3  # lines
_ECHO_SECONDS = 3600


def hearsay(index: Index, request: Message, subject: Subject, saved: Lines) -> list[int]:
    """The keys of what others told on a subject that it names; or of its author, if that is on it or was just said."""
    name = words_of(plain_words(request.name or request.author)[:1], index.language)
    words, keys = words_of(subject.words, index.language), []
    named = subject.named if confides(request.text) and not subject.personal else ()
    things = [words_of(each, index.language) for each in named]
    latest = index.about(latest_in(index, request.channel)[-_JUST_SAID:], "key")
    for lines in (saved, everyones_told(index)):
        just_said = np.isin(lines.about["key"], [*request.sources, *latest])
        found = (shared_with(name, lines) > 0) & ((shared_with(words - name, lines) > 0) | just_said)
        for thing in things:
            found |= shared_with(thing, lines) >= min(len(thing), words_needed(thing))
        keys += lines.about["key"][found & (lines.about["author"] != name_hash(request.author))].tolist()
    return keys


def just_told(request: Message, subject: Subject, latest: Sequence[Message], language: Language) -> list[int]:
    """Of its channel's `latest` lines, the keys of others' that it means by "what Ana said", or by a bare "that"."""
    if quoting := phrasebook_for(request.text, language).quoting.search(request.text):
        meant = [each for each in latest if each.speaker.casefold() == quoting[1].casefold()]
    elif subject.words or not confides(request.text) or any(each.author == request.author for each in latest):
        meant = []
    else:
        meant = list(latest[-1:]) if looks_back(request.text, language) else []
    return [each.key or 0 for each in meant if each.to == Mark.TOLD]


def secret_words(request: Message, covered: Sequence[Message], language: Language) -> set[int]:
    """Hashes of the topical words in those of the lines that it covers which were said lately."""
    recent = (each for each in covered if 0 < (request.time or 0) - (each.time or 0) <= _ECHO_SECONDS)
    return {digest(word) for each in recent for said in read(each.text, language) for word in said.content}


def is_echo(said: Sequence[Utterance], secret: Container[int]) -> bool:
    """Whether a line does little but say such words back: "Lisbon?! wow"."""
    words = [word for each in said for word in each.content if not each.book.chatter.fullmatch(word)]
    return 2 * sum(digest(word) in secret for word in words) > len(words)


def echoes(index: Index, channel: str, secret: set[int], covered: Sequence[Message]) -> tuple[list[int], list[int]]:
    """The keys of the overheard and of the told ones among a channel's latest lines."""
    lines = index.lines(latest_in(index, channel))
    found = np.array([bool(secret) and is_echo(index.read(lines.text(at)), secret) for at in range(len(lines))], bool)
    found &= ~np.isin(keys := lines.about["key"], [each.key or 0 for each in covered])
    return keys[found & ~has_mark(lines.about, *Mark)].tolist(), keys[found & has_mark(lines.about, Mark.TOLD)].tolist()


def says_back(text: str, earlier: str, language: Language) -> bool:
    """Whether it states nothing that the earlier line did not, but for a closing ", great" or the like.

    Little words count too, as a "not" makes a correction of it.
    """
    known = {word for each in read(earlier, language) for word in each.words} if earlier else set()
    stated = [each for each in read(text[:MAX_TEXT], language) if each.states] if known else []
    return bool(stated) and all(known.issuperset(_less_remark(each).words) and not each.announces for each in stated)


def _less_remark(said: Utterance) -> Utterance:
    if not (split := LAST_CLAUSE.fullmatch(said.text)):
        return said
    is_remark = all(map(said.book.chatter.fullmatch, replace(said, text=split[2]).content))
    return replace(said, text=split[1]) if is_remark else said
