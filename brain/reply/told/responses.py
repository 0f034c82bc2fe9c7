"""Lines from the phrasebook: small talk, a response to a statement, and saying that something is not known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.reply.memory import Memory
from brain.reply.told.facts import Fact, find_facts
from brain.reply.told.questions import Question
from brain.reply.told.recollection import may_repeat
from brain.request import TOLD, Prompt, Reply
from brain.text.utterances import Person, Utterance

_PLAIN_WORDS = 14  # a longer sentence is more often talk than a fact


@dataclass(frozen=True)
class Responder:
    """Chooses among a phrasebook's lines for one prompt, the one that was said longest ago."""

    index: Index
    prompt: Prompt
    memory: Memory
    seed: int

    def small_talk(self, said: Utterance) -> Reply | None:
        return self._one_of(said.small_talk.answers(said.bare.lower()), "template") if said.small_talk else None

    def acknowledge(self, fact: Fact) -> tuple[Reply | None, bool]:
        """With whether the statement is plainly meant to be remembered, as against a passing remark."""
        said, lines = fact.first, fact.first.book.lines
        if not self.prompt.kept:
            return self.nod(said), False
        firm = said.insists or (bool(said.subject or fact.types) and len(said.words) <= _PLAIN_WORDS)
        if not may_repeat(self.index, self.prompt, " ".join(each.text for each in fact.sentences), fact.author):
            return self._one_of(lines.get("not_kept", ())), firm
        for each in said.book.responses:
            if answers := each.answers(said.bare):
                return self._one_of(answers), True
        if said.continues:
            return self._one_of(lines.get("noted" if fact.types else "heard", ())), False
        older = find_facts(self.index, said.content, fact.author) if len(self.index.told[0]) else ()
        if any(fact.replaces(old) and fact.terms != old.terms for old in older):
            return self._one_of(lines.get("corrected", ())), True
        plain = said.person is Person.NOBODY or (said.person is Person.TELLER and bool(said.subject))
        return self._one_of(lines.get("noted" if plain else f"noted_{said.person.name.lower()}", ())), firm

    def admit_ignorance(self, question: Question) -> Reply | None:
        """It does not repeat the subject: someone who asks about a forgotten word must not see it come back."""
        asked, name = question.asked, "unknown"
        if question.type == "reason":
            name = "unknown_reason"
        elif asked.person is Person.TELLER:
            name = "unknown_teller" if question.is_personal else "unknown_advice"
        elif asked.person is Person.BOT:
            name = "unknown_bot"
        elif not (question.is_open or asked.request):
            name = "unknown_whether"
        return self._one_of(asked.book.lines.get(name, ()), "template")

    def nod(self, said: Utterance) -> Reply | None:
        return self._one_of(said.book.lines.get("heard", ()), "template")

    def _one_of(self, lines: Sequence[str], style: str = TOLD) -> Reply | None:
        last_said = {each.reply.text: at for at, each in enumerate(self.memory.said)}
        shuffled = [lines[at] for at in np.random.default_rng(self.seed).permutation(len(lines)).tolist()]
        for line in sorted(shuffled, key=lambda line: last_said.get(_capital(line), -1)):
            if may_repeat(self.index, self.prompt, line, name_hash(self.prompt.teller)):
                return Reply(_capital(line), style, scores={"total": 0.0}, starter=True)
        return None


def _capital(line: str) -> str:
    return line[:1].upper() + line[1:]
