"""Templates mined from answers that reuse a span of their question, where the paper chose them by hand.

"I want a boat" answered by "Why do you want a boat?" gives the pattern "i want *" and the template "Why do you want
*?". Mining is a query like any other: it looks only at pairs whose question is put like the prompt, and stores nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from brain.index.arrays import Array, best, copies, distinct, locate, pair_keys
from brain.index.encoder import encode
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.message import KINDS, Kind
from brain.reply.candidate import Candidate
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.noni import Answers, find_answers
from brain.reply.context.retrieval import richest
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS
from brain.text.person import swap_person
from brain.text.sentences import Words, sentences
from brain.text.tokens import Trait, plain_words, spaced_tokens

_QUESTIONS = 1500
_PAIRS = 60  # that are read closely
_LONGEST_LINE = 60  # tokens
_SENTENCES = 3  # of the prompt
_LONGEST_SPAN = 8  # words
_FEWEST_SHARED = 3  # words around a span, where opening the clause counts as one
_EACH = 2  # templates from one pair
_KEPT = 15


@dataclass(frozen=True)
class _Fork:
    lead: list[str]
    """The words that the question and the prompt share before they part."""
    theirs: tuple[int, int]
    ours: tuple[int, int]
    tail: list[str]
    """The words that both clauses end with."""
    opens: bool
    """The lead opens both clauses."""


@dataclass(frozen=True)
class _Mined:
    pattern: str
    before: str
    """With `after`, the template on either side of its wildcard."""
    after: str
    span: str
    """What the wildcard matches in the prompt."""
    fit: float
    """How closely the prompt follows the question, 0 to 1."""


def mine(scene: Scene, said: list[Words], least: float) -> list[Candidate]:
    questions, answers, pairs = _echoing_pairs(scene)
    lines = answers.terms.lines
    found: list[tuple[_Mined, Candidate]] = []
    for answer in pairs.tolist():
        question = int(answers.question[answer])
        texts = questions.text(question), lines.text(answer)
        sources = questions.about[question], lines.about[answer]
        private = any(KINDS[about["kind"]] == Kind.MEMBER for about in sources)
        for mined in islice(_templates(scene, said[:_SENTENCES], *texts), _EACH):
            text = (
                mined.before + swap_person(mined.span, scene.index.language, _last(mined.before)) + mined.after
            ).strip()
            own = len(plain_words(f"{mined.before} {mined.after}"))
            if not own or (private and own >= COPY_WORDS):  # a wildcard in the middle must not hide a quotation
                continue
            if _stands_in(plain_words(text), scene.query.text):  # it would only parrot the prompt
                continue
            keys = tuple(int(about["key"]) for about in reversed(sources))
            found.append(
                (
                    replace(mined, fit=mined.fit * answers.confidence[answer] ** 0.5),
                    Candidate(text, keys, mined.pattern),
                )
            )
    if not found:
        return []
    scores = _scores(scene, found)
    return [found[at][1] for at in best(scores, _KEPT) if scores[at] > least]


def _echoing_pairs(scene: Scene) -> tuple[Lines, Answers, Array]:
    """Questions, their answers, and the answers that repeat a topical word of a question worded like the prompt."""
    index, asked = scene.index, scene.query.terms
    # The wording is in the common words. The rare ones are what a wildcard will stand for.
    wording = richest(index, Weights(asked.stems, 1.0 * (asked.idf > 0)), _QUESTIONS)
    numbers = distinct(np.append(wording, scene.similar.numbers))
    numbers = numbers[index.affordable(numbers)]
    questions, answers = Terms(index.lines(numbers), index), find_answers(index, numbers, 0 * numbers, 2 * _QUESTIONS)
    topical = topical_rarity(index, questions) > 0
    line, term = questions.bags
    held = (line * len(topical) + term)[topical[term]]
    line, term = answers.terms.bags
    term = locate(questions.stems, answers.terms.stems)[term]
    echoes = distinct(line[(term >= 0) & (locate(held, answers.question[line] * len(topical) + term) >= 0)])

    lines, answering = questions.lines, answers.terms.lines
    usable = ~answering.of_kind(Kind.BOT) & (np.diff(answering.starts) <= _LONGEST_LINE)
    usable &= ~np.isin(answering.people, scene.associations.answers.flooders)
    if scene.voice is not None:
        usable &= locate(scene.voice, answers.numbers) >= 0
    shared = np.isin(pair_keys(lines.words), pair_keys(asked.lines.words))
    shared &= lines.traits[1:] & Trait.WORD.value > 0
    lengths = np.diff(lines.starts)
    alike = np.bincount(lines.line[:-1], shared, len(lines)) / np.sqrt(lengths) * (lengths <= _LONGEST_LINE)
    scores = (alike[answers.question] * answers.confidence * usable)[echoes]
    return lines, answers, echoes[[at for at in best(scores, _PAIRS) if scores[at] > 0]]


def _templates(scene: Scene, prompts: list[Words], question: str, answer: str) -> Iterator[_Mined]:
    """Where the prompt and the question run alike and then part, what differs is the wildcard."""
    language = scene.index.language
    common = language.ignored | language.dialogue
    replies: list[Words] = []
    for asked, prompt in product(sentences(question, language), prompts):
        for fork in _forks(asked, prompt):
            span = asked.words[slice(*fork.theirs)]
            if set(span) <= common:
                continue
            echo = Words(spaced_tokens(swap_person(asked.text(*fork.theirs), language, fork.lead[-1]))).words
            kept = len(fork.lead) + len(fork.tail)
            fit = kept / (kept + (1 if fork.opens else 2) + abs(len(span) - len(range(*fork.ours))) / 2)
            fit *= 1 if prompt is prompts[0] else 0.7
            # "I need *" takes both "to go" and "aspirin", but a template for the one does not suit the other.
            fit *= 1 if (span[0] in common) == (prompt.words[fork.ours[0]] in common) else 0.5
            pattern = " ".join((*([] if fork.opens else "*"), *fork.lead, "*", *fork.tail))
            replies = replies or sentences(answer, language)
            for reply in replies:
                if around := _around(reply, echo):
                    yield _Mined(pattern, *around, prompt.text(*fork.ours), fit)


def _forks(a: Words, b: Words) -> Iterator[_Fork]:
    """Each place where a clause of one and a clause of the other have a few words in common around a span."""
    for (first, end), (other_first, other_end) in product(a.clauses, b.clauses):
        for start, other in product(range(first, end), range(other_first, other_end)):
            if a.words[start] != b.words[other]:
                continue
            if start > first and other > other_first and a.words[start - 1] == b.words[other - 1]:
                continue  # the middle of a lead that began earlier
            room = min(end - start, other_end - other) - 1
            lead = tail = 0
            while lead < room and a.words[start + lead] == b.words[other + lead]:
                lead += 1
            while lead + tail < room and a.words[end - tail - 1] == b.words[other_end - tail - 1]:
                tail += 1
            opens = (start, other) == (first, other_first)
            longest = max(end - start, other_end - other) - lead - tail
            if lead and lead + tail + opens >= _FEWEST_SHARED and longest <= _LONGEST_SPAN:
                spans = (start + lead, end - tail), (other + lead, other_end - tail)
                yield _Fork(a.words[start : start + lead], *spans, a.words[end - tail : end], opens)


def _around(reply: Words, echo: list[str]) -> tuple[str, str] | None:
    """The reply on either side of these words."""
    for at in range(len(reply.words) - len(echo) + 1):
        if reply.words[at : at + len(echo)] == echo:
            first, last = reply.places[at], reply.places[at + len(echo) - 1]
            return "".join(reply.tokens[:first]) + " " * (reply.tokens[first][0] == " "), "".join(
                reply.tokens[last + 1 :]
            )
    return None


def _scores(scene: Scene, found: list[tuple[_Mined, Candidate]]) -> Array:
    """A good template follows the prompt closely, has no topic of its own, and takes the span without a jolt."""
    index, language = scene.index, scene.index.language
    frames = Terms(encode([f"{mined.before} {mined.after}" for mined, _ in found], language), index)
    foreign = (locate(scene.query.terms.stems, frames.stems) < 0) & (scene.query.recent.of(frames.stems) == 0)
    topic = frames.total(topical_rarity(index, frames) ** 2 * foreign)
    filled = encode([candidate.text for _, candidate in found], language)
    words = filled.words
    known = (index.count(words[:, None]) > 2) & (filled.traits & Trait.WORD.value > 0)
    jolts = (index.count(np.stack([words[:-1], words[1:]], axis=1)) == 0) & known[:-1] & known[1:]
    scores: Array = np.array([mined.fit for mined, _ in found])
    strange = (index.count(np.stack([words[:-2], words[1:-1], words[2:]], axis=1)) == 0) & known[1:-1] & known[2:]
    scores -= 0.6 * topic + 0.3 * np.bincount(filled.line[:-1], jolts, len(found))
    scores -= 0.04 * np.bincount(filled.line[1:-1], strange, len(found))
    scores += 0.1 * np.log(copies(frames.lines.fingerprints))  # several people answered so
    return scores + 0.03 * scene.rng.gumbel(size=len(found))


def _last(text: str) -> str:
    return "".join(spaced_tokens(text)[-1:]).strip()


def _stands_in(words: list[str], text: str) -> bool:
    return f" {' '.join(words)} " in f" {' '.join(plain_words(text))} "
