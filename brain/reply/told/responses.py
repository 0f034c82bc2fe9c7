"""Lines from the phrasebook: small talk, a response to a statement, and saying that something is not known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brain.index.index import Index
from brain.index.sequels import follows_secret
from brain.message import Mark, Message
from brain.reply.memory import Memory
from brain.reply.told.facts import Fact, find_facts, member_named
from brain.reply.told.recollection import is_overruled, may_repeat
from brain.request import TOLD, Prompt, Reply
from brain.text.labels import is_delicate
from brain.text.phrasebook import Exchange, Phrasebook
from brain.text.requests import subject_of
from brain.text.utterances import Person, Utterance

_CLAUSES = 6
_CLAUSE = re.compile(r"[^,.!?;:]+")


@dataclass(frozen=True)
class Responder:
    """Chooses among a phrasebook's lines for one prompt, the one that was said longest ago."""

    index: Index
    prompt: Prompt
    memory: Memory
    seed: int

    def small_talk(self, said: Utterance) -> Reply | None:
        return self._one_of(said.small_talk.answers(said.phrase.lower())) if said.small_talk else None

    def respond(self, said: Utterance, fact: Fact | None) -> tuple[Reply | None, bool]:
        """To a statement, and the fact in it if it is to be kept. With whether even a grown brain should say this."""
        book, style = said.book, TOLD if fact else "template"
        firm = fact is not None and (said.is_plain or fact.antecedent is not None)
        if fact and not may_repeat(self.index, self.prompt, fact):
            return self._one_of(book.lines.get("not_kept", ()), style, stock=True), firm
        if fact and firm and not fact.topic.personal and (fact.sensitive or self._follows_secret(fact)):
            return self._one_of(book.lines.get("sensitive", ()), style, stock=True), True
        is_grave = is_delicate(said.text) and (firm or said.person is Person.TELLER)  # "Nice!" would not do
        if fact and (is_grave or (firm and said.person is Person.NOBODY and book.intimate.search(fact.text))):
            return self._one_of(book.lines.get("delicate", ()), style, stock=True), True
        if fact and firm and (name := self._outcome(fact)):
            return self._one_of(book.lines.get(name, ()), style, stock=True), True
        if said.introduces:
            return self._one_of([line.format(said.name) for line in book.lines.get("met", ())], style), True
        shape = response_to(said)
        if shape and shape.always:
            return self._one_of(shape.answers(said.bare), style), True
        if not firm and (aside := aside_in(self.prompt.text, book)):
            return self.small_talk(aside), False
        if shape and not (firm and (said.insists or said.person is Person.NOBODY)):
            return self._one_of(shape.answers(said.bare), style), False
        name = "heard" if not firm else "noted_bot" if said.person is Person.BOT else "noted"
        return self._one_of(book.lines.get(name, ()), style, stock=True), firm

    def promise_secrecy(self, said: Utterance) -> Reply | None:
        """It says what the request covers. A brain that is empty and is not learning may not exist, to keep it."""
        subject, name = subject_of(self.prompt.text, self.index.language), "confided"
        if subject.stands and (self.prompt.kept or self.index.size):
            name = "confided_all" if subject.sweeping else "confided_subject"
        elif subject.named or subject.sweeping:
            name = "confided_once"
        return self._one_of(said.book.lines.get(name, ()), stock=True)

    def admit_ignorance(self, asked: Utterance) -> Reply | None:
        lines = next((each.says for each in asked.book.unknown if each.hears.fullmatch(asked.bare)), ())
        return self._one_of(lines, stock=True)

    def _follows_secret(self, fact: Fact) -> bool:
        line = Message(self.prompt.text, channel=self.prompt.channel or "", author=self.prompt.teller, to=Mark.TOLD)
        return follows_secret(self.index, line, fact.sentences)

    def _outcome(self, fact: Fact) -> str:
        """The name of the lines that say what becomes of a fact, if it is more than simply kept."""
        fact = replace(fact, member=member_named(self.index, fact.topic))
        if is_overruled(self.index, fact):
            return "hearsay"
        older = find_facts(self.index, fact.first.content, fact.author)
        return "corrected" if any(fact.replaces(old) and fact.terms != old.terms for old in older) else ""

    def _one_of(self, lines: Sequence[str], style: str = "template", *, stock: bool = False) -> Reply | None:
        last_said = {each.reply.text: at for at, each in enumerate(self.memory.said)}
        shuffled = [lines[at] for at in np.random.default_rng(self.seed).permutation(len(lines)).tolist()]
        for line in sorted(shuffled, key=lambda line: last_said.get(_capital(line), -1)):
            if may_repeat(self.index, self.prompt, line, stock=stock):
                return Reply(_capital(line), style, scores={"total": 0.0}, starter=True)
        return None


def response_to(said: Utterance) -> Exchange | None:
    return next((each for each in said.book.responses if each.hears.fullmatch(said.bare)), None)


def aside_in(text: str, book: Phrasebook) -> Utterance | None:
    """The last clause of a text that is small talk by itself."""
    clauses = (
        Utterance(book.lead_ins.after(each.strip()), book) for each in _CLAUSE.findall(text)[: -_CLAUSES - 1 : -1]
    )
    return next((each for each in clauses if each.small_talk and each.small_talk.clause), None)


def _capital(line: str) -> str:
    return line[:1].upper() + line[1:]
