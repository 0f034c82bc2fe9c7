"""The answers that come before any style: a told fact, small talk, a response to a statement, or not knowing."""

from dataclasses import dataclass, replace

from brain.index.arrays import distinct, where
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.message import Kind
from brain.reply.guards.guessing import as_unheard
from brain.reply.memory import Memory
from brain.reply.told.facts import Fact, answers, facts_in, meanings
from brain.reply.told.questions import Question
from brain.reply.told.recollection import recall
from brain.reply.told.responses import Responder, aside_in, response_to
from brain.request import Prompt, Reply
from brain.text.requests import confides
from brain.text.utterances import Person, Utterance, read

_LAST_SENTENCES = 6
_SUBJECT_WORDS = 8
_BARE_TOPIC = 3  # words
_STALE = 3  # replies since a subject was last spoken of


@dataclass(frozen=True)
class Turn:
    """What a prompt calls for, before the styles have had a try."""

    reply: Reply | None = None
    final: bool = False
    """Otherwise a good answer of the brain's own is better."""
    heard: bool = False
    """The brain has overheard something on the subject. A grown one looks only if it would otherwise not answer."""
    small_talk: bool = False
    subject: tuple[str, ...] = ()
    text: str = ""
    """The prompt with the last subject in place of its pronoun, if it has one."""
    options: tuple[str, ...] = ()
    """The words of an either-or question, one of which an answer must have."""


def take_turn(index: Index, prompt: Prompt, memory: Memory, seed: int, *, young: bool) -> Turn:
    said = read(prompt.text[-800:], index.language)[-_LAST_SENTENCES:]
    if not said:
        return Turn()
    responder, chats = Responder(index, prompt, memory, seed), prompt.style == "auto" and not prompt.unprompted
    earlier = next((each.reply.subject for each in memory.said[: -_STALE - 1 : -1] if each.reply.subject), ())
    facts = facts_in(said, index.language, _open_question(memory, said[0]), author=name_hash(prompt.teller))
    last = next((each for each in reversed(said) if each.asks), said[-1])
    last = _asked_again(last, memory) or last
    chatting = last if last.asks or last.small_talk or last.is_plain else aside_in(last.text, last.book) or last
    stock = responder.small_talk(chatting) if chats and (young or prompt.teller) else None
    if not (last.asks or facts or stock) and chats and 0 < len(last.content) <= len(last.words) <= _BARE_TOPIC:
        last = replace(last, request=last.person is Person.NOBODY or last.words[0] in last.book.owning)
    question = Question(last, meanings(last.book, index.language), earlier)
    is_greeting = chatting.small_talk is not None and not chatting.small_talk.always
    has_told = any(each.first.is_plain for each in facts) or _has_told(index, prompt)
    pleads = any(each.confides for each in ([last] if last.asks else said))
    pleads = pleads or (has_told and confides(prompt.text, addressed=True))
    wants_fact = (last.asks or last.request) and not is_greeting and not pleads
    if wants_fact and (told := recall(index, prompt, question, memory)):
        return Turn(told, final=True, subject=told.subject)
    if chats and prompt.teller and pleads and (promise := responder.promise_secrecy(last)):
        return Turn(promise, final=True)
    if stock and (last.asks or not any(map(_weight, facts))):
        return Turn(stock, final=not is_greeting, small_talk=True)
    if not (chats and prompt.teller):
        return Turn()
    fact = max(reversed(facts), key=_weight, default=None)
    if last.is_echo and not said[-1].asks:  # the teller has moved on from it
        last = said[-1]
    if fact and not (last.asks and (question.terms or not fact.first.is_plain)):
        last = fact.first
    refers = bool(earlier) and (question.refers if last.asks else last.continues)
    subject = earlier if refers else tuple(last.content[:_SUBJECT_WORDS])
    if not last.asks:
        reply, final = responder.respond(last, fact if prompt.kept else None)
        heard = young and not fact and _has_heard(index, last.content)
        is_pointed = len(said) < 3 or last.insists or (fact is not None and _weight(fact) > 1)
        return Turn(reply, final and is_pointed, heard, subject=subject)
    word = _rarest(index, earlier) if refers else ""
    must_know, text = question.seeks_fact or (young and refers), word and _with_subject(last, word)
    heard = (young or must_know) and not question.is_personal and _has_heard(index, [*question.needed, word])
    final = question.is_personal or (must_know and not heard)
    options = tuple(last.content) if last.book.choices.search(last.text) else ()
    return Turn(responder.admit_ignorance(last), final, heard, subject=subject, text=text, options=options)


def _has_told(index: Index, prompt: Prompt) -> bool:
    """A mere hint at secrecy reaches only its own channel, so the teller's last told line must be there."""
    channels = index.told_by(name_hash(prompt.teller))[1]["channel"][-1:].tolist() if prompt.teller else []
    return any(prompt.channel is None or each == name_hash(prompt.channel) for each in channels)


def _weight(fact: Fact) -> int:
    """How much a statement calls for a response: an introduction most, then personal news, then any plain fact."""
    said, shape = fact.first, response_to(fact.first)
    return 3 if said.introduces else 2 if shape and shape.always else int(said.is_plain or bool(said.implied))


def _asked_again(said: Utterance, memory: Memory) -> Utterance | None:
    """The request that "another" or "what else?" repeats."""
    book = said.book
    if not book.again.fullmatch(said.phrase):
        return None
    before = (each for text in memory.texts[::-1] for each in read(text[-800:], book.language)[-1:])
    asked = next((each for each in before if not book.again.fullmatch(each.phrase)), None)
    return asked if asked and (asked.request or (asked.small_talk and asked.small_talk.repeats)) else None


def _open_question(memory: Memory, said: Utterance) -> Utterance | None:
    """The question that the bot has just failed to answer, if this line gives the answer."""
    if not (said.continues and memory.said and memory.texts and memory.said[-1].reply.starter):
        return None
    asked = read(memory.texts[-1][-800:], said.book.language)[-1:]
    return next((each for each in asked if each.asks and each.sets_subject and answers(said, each)), None)


def _has_heard(index: Index, words: list[str]) -> bool:
    """Whether one overheard line holds all the words, and states something or was answered. Numbers do not count."""
    wanted = encode([" ".join(word for word in words if not word.isdecimal())], index.language)
    stems = distinct(as_unheard(index, wanted).stems)[1:]
    if not len(stems):
        return False
    lines = index.lines(index.overheard.holding(stems)[-20:])
    members = ~lines.of_kind(Kind.BOT)
    if any(not any(each.asks for each in index.read(lines.text(at))) for at in where(members).tolist()):
        return True
    answers = distinct(index.overheard.answers(lines.about["key"][members])[0])
    return bool((~index.of_kind(answers, Kind.BOT)).any()) and index.members > 1


def _rarest(index: Index, words: tuple[str, ...]) -> str:
    """The word of a subject that says most, among those that the brain knows."""
    lines = encode(words, index.language)
    uses = index.frequency(lines.stems[lines.starts[:-1] + 1]).tolist()
    return min(zip(words, uses, strict=True), key=lambda each: (each[1] < 3, each[1]))[0]


def _with_subject(asked: Utterance, word: str) -> str:
    pronouns = asked.book.pronouns
    at = next((at for at, each in enumerate(asked.words) if each in pronouns and "'" not in each), len(asked.words))
    return " ".join((*asked.tokens[:at], word, *asked.tokens[at + 1 :])) + "?"
