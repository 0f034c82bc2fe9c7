"""The told fact that answers a question, as the bot says it."""

from itertools import chain

from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.reply.memory import Memory
from brain.reply.told.discretion import is_secret, would_blurt
from brain.reply.told.facts import Fact, find_facts, likely_places, may_hold, read_facts, skim
from brain.reply.told.questions import Question
from brain.reply.told.secrecy import gives_away, is_near_label
from brain.request import TOLD, Prompt, Reply
from brain.text.blocklist import Blocklist
from brain.text.cleaning import cut_spans, is_command
from brain.text.tokens import HOLE
from brain.text.utterances import Person

_LONGEST = 400


def recall(index: Index, prompt: Prompt, question: Question, memory: Memory) -> Reply | None:
    if not len(index.told[0]):
        return None
    asker = name_hash(prompt.teller)
    facts = _facts_on(index, question, asker)
    answers = _answers(question, facts)
    said = {key for each in memory.said[-5:] for key in each.reply.sources}
    if question.asked.request:  # asked again, it tells something else
        answers.sort(key=lambda fact: (fact.key in said, fact.first.continues, not fact.first.is_plain))
    own = [fact for fact in facts[::-1] if fact.author == asker and "nearest" in fact.first.book.lines]
    for fact in chain(answers, (fact for fact in own if question.touches(fact) and _is_current(fact, facts))):
        is_orphan = fact.first.continues and not fact.antecedent  # what it goes on from is withheld or erased
        if fact.author != asker and (is_orphan or is_secret(index, fact)):
            continue
        if fact.author == asker and would_blurt(index, prompt.text, question, fact, is_answer=fact in answers):
            continue
        if may_repeat(index, prompt, fact) and not (
            is_overruled(index, fact) or is_near_label(index, fact.text, fact.line, own=fact.author == asker)
        ):
            text = _worded(fact, question, is_answer=fact in answers)
            keywords = tuple(question.found_in(fact.terms))
            subject = tuple(fact.topic.content)
            # If they told it twice, erasing or confiding the reply's sources must take both.
            twins = (each.key for each in facts if (each.author, each.text) == (fact.author, fact.text))
            sources = tuple(dict.fromkeys((fact.key, *twins)))
            return Reply(text, TOLD, keywords, scores={"total": 0.0}, sources=sources, subject=subject)
    return None


def may_repeat(index: Index, prompt: Prompt, said: Fact | str, *, stock: bool = False) -> bool:
    """The filters that hold for a told line too. Those on copies, repeats and names do not.

    A `stock` line is the phrasebook's, with no word of anybody else's, so it has nothing to give away.
    """
    text, before = (said, None) if isinstance(said, str) else (said.text, said.antecedent)
    if len(text) > _LONGEST or HOLE in text or is_command(text) or cut_spans(text) != text:
        return False
    blocked = Blocklist(prompt.blocked, index.language.code).matches(text)
    announced = isinstance(said, Fact) and said.first.announces
    return not (blocked or (not stock and gives_away(index, text, before.text if before else "", announced=announced)))


def _worded(fact: Fact, question: Question, *, is_answer: bool) -> str:
    """The fact by itself if it is sure to be the answer, and otherwise as the teller's own report."""
    said, text = fact.first, fact.text
    if said.introduces and fact.meanings.naming in fact.meanings.keys(question.terms):
        return said.book.lines["named"][0].format(said.name)
    if is_answer and (said.introduces or not said.name):
        return text
    return said.book.lines["nearest"][0].format(
        text[0].lower() + text[1:] if said.words[0] in said.book.minor else text
    )


def _facts_on(index: Index, question: Question, asker: int) -> list[Fact]:
    words = [*question.terms, *(question.earlier if question.refers else ())]
    spellings = [spelling for word in words for spelling in question.meanings.spellings(word)]
    if question.asked.person is Person.BOT and question.asked.implied:  # "you come from Bali" lacks "origin"
        spellings += question.asked.words
    places, by_words = likely_places(index, spellings, asker)
    book = question.asked.book
    if question.asked.person is Person.TELLER and question.meanings.keys(book.implies) & question.meanings.keys(words):
        implying = (fact for fact in find_facts(index, (), asker) if fact.first.implied)  # "I'm Sam" lacks "name"
        return [*read_facts(index, places, by_words, asker), *implying]
    if len(places) and question.terms and not question.is_personal:
        # Parsing is slow, and most questions have no answer. The other lines matter only by replacing one.
        possible = places[question.may_answer(may_hold(index, places, question.stems))]
        if not any(map(question.merit, skim(index, possible, by_words, asker))):
            return []
    return list(read_facts(index, places, by_words, asker))


def _answers(question: Question, facts: list[Fact]) -> list[Fact]:
    """The best first, and among equals the newest. A line that merely came after the question is the last resort."""
    rated = [
        (not fact.topic.asks, merit, fact.member == fact.author, not fact.first.continues, fact.line, fact)
        for fact in facts
        if (merit := question.merit(fact)) and _is_current(fact, facts)
    ]
    best = [each[-1] for each in sorted(rated, key=lambda each: each[:-1])][::-1]
    # Guesses at a name come last, and oldest first: people say who they are before they say how they feel.
    return sorted(best, key=lambda fact: (not fact.first.meets, fact.line + 1) if fact.first.name.islower() else (0, 0))


def _is_current(fact: Fact, facts: list[Fact]) -> bool:
    return not any(new.line > fact.line and new.replaces(fact) for new in facts)


def is_overruled(index: Index, fact: Fact) -> bool:
    """Whether it is about another member, who has told the bot something of their own on the same matter."""
    said = fact.first
    matter = [*fact.topic.subject[1:], *said.implied] or [fact.relation]
    if fact.member in (0, fact.author) or not all(matter):
        return False
    return any(
        own.author == fact.member
        and (own.topic.person is Person.TELLER or own.member == fact.member)
        and fact.meanings.keys(matter) <= own.terms
        for own in find_facts(index, (), fact.member)
    )
