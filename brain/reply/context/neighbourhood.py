"""The few hundred lines that a reply is made from, and what is known of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from brain.index import answer_svd
from brain.index.arrays import Array, among, copies, distinct, look_up, ranks, where
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms
from brain.message import Kind
from brain.reply.context.fairness import fair_shares
from brain.reply.context.keywords import on_list, topical_rarity
from brain.reply.context.retrieval import richest
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import Runs, private_runs
from brain.reply.guards.unsayable import unsayable
from brain.text.tokens import Trait

LATEST_LINES = 20
_RICH = 110
_STOCK = 100
_FEWEST_LINES = 300
_LIKE_THE_PROMPT = 0.3
_ANSWERS_ENOUGH = 50
_PHRASE_LINES = 8
_SHARES = np.array([1.0, 0.7, 0.4])  # of the three reasons to draw on a line


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """Some lines of an index, weighed for one prompt."""

    index: Index
    numbers: Array  # [line] in the index
    terms: Terms
    rarity: Array  # [term] from 0 for a stop word to 1 for a word in no other message
    projections: Array  # [2, term] along the kind of answer that such prompts get, and across it
    open: Array  # [position] False in the lines that this prompt gets no word from
    first: Array  # [position] the first position of its sentence. A boundary is a sentence of its own
    last: Array  # [position] the last
    question: Array  # [line] the place in `Scene.similar` of the message that it answered, or -1
    fit: Array  # [line] its cosine to the kind of answer that such prompts get
    weight: Array  # [line] how much to draw on it

    @property
    def lines(self) -> Lines:
        return self.terms.lines

    @cached_property
    def unsayable(self) -> Array:
        """For each position, whether its word is a name or a secret. Worked out only for lines that words come from."""
        return unsayable(self.index, self.terms)

    @cached_property
    def sayable(self) -> Array:
        return self.open & ~self.unsayable

    @cached_property
    def private(self) -> Runs:
        return private_runs(self.lines)

    @property
    def sentences(self) -> Array:
        """The first position of each sentence."""
        return where((self.first == np.arange(len(self.first))) & (self.lines.form > 0))


def find_neighbourhood(scene: Scene) -> Neighbourhood:
    """Answers to similar messages, everyday lines that fit the prompt, and lines with its words and phrases."""
    index, query = scene.index, scene.query
    parts = [
        scene.associations.answers.numbers,
        index.stock_answers(query.vector, _STOCK),
        richest(index, scene.target, _RICH, scene.voice),
        index.postings(query.keywords.topical, 20)[0],  # a rare keyword is never crowded out
        _with_phrases(scene),
    ]
    if scene.voice is not None:
        parts.append(scene.voice[:: -(-len(scene.voice) // _FEWEST_LINES)])
    elif (missing := _FEWEST_LINES - sum(map(len, parts))) > 0:
        parts.append(index.spread(missing))
    return around(scene, distinct(np.concatenate(parts)))


def around(scene: Scene, numbers: Array) -> Neighbourhood:
    """These sorted lines, less any that are the bot's own or in another voice, weighed for the prompt."""
    index, answers = scene.index, scene.associations.answers
    if scene.voice is not None:
        numbers = numbers[among(scene.voice, numbers)]
    numbers = numbers[~index.of_kind(numbers, Kind.BOT)]
    numbers = numbers[index.affordable(numbers)]
    terms = Terms(index.lines(numbers), index)
    lines, rarity = terms.lines, topical_rarity(index, terms)
    question = look_up(answers.numbers, answers.question + 1, numbers) - 1
    projections = index.svd.projections(scene.query.vector, terms.stems)
    fit = answer_svd.fit(*map(terms.total, projections))
    barred = np.append(_is_barred(scene, numbers, lines, question), False).take(lines.line) & (lines.form > 0)
    edges, weight = _sentence_edges(scene, lines), _weigh(scene, numbers, terms, rarity, fit)
    return Neighbourhood(index, numbers, terms, rarity, projections, ~barred, *edges, question, fit, weight)


def _is_barred(scene: Scene, numbers: Array, lines: Lines, question: Array) -> Array:
    """Lines that this prompt gets no word from, unless a voice or required words leave little to choose from."""
    index = scene.index
    # Prompts are learned too, and nothing is more like a prompt than the last time that it was asked.
    just_asked = lines.asks & (numbers >= index.size - LATEST_LINES) & lines.of_kind(Kind.MEMBER)
    answers_the_like = np.append(scene.similar.similarity, 0)[question] > 0
    foreign = index.languages.foreign(scene.query.terms.lines, lines) & ~answers_the_like
    flooded = among(scene.associations.answers.flooders, lines.people)
    # A line that is like the prompt, and was answered, is the asker's part. With answers enough, it is not needed.
    answers, similar = scene.associations.answers, scene.similar
    asked = similar.numbers[answers.question[similar.similarity[answers.question] >= _LIKE_THE_PROMPT]]
    askers = among(distinct(asked), numbers) & ~answers_the_like & (numbers < index.size - LATEST_LINES)
    askers &= len(answers.numbers) >= _ANSWERS_ENOUGH
    return (just_asked | askers | foreign | flooded) & (scene.voice is None and not scene.prompt.required)


def _with_phrases(scene: Scene) -> Array:
    """For each pair of the prompt's words that holds a keyword, a few short sentences that have it too."""
    prompt, topical = scene.query.keywords.lines, scene.query.keywords.topical
    words, keyword = prompt.words, among(distinct(topical), prompt.stems)
    at = where((keyword[:-1] | keyword[1:]) & (words[:-1] != 0) & (words[1:] != 0))
    found = scene.index.bulk.occurrences(words.take(at[:, None] + np.arange(2)), 500)
    shortest = (((found.before + found.after) << 32) - found.lines).argsort()
    return found.lines[shortest[ranks(found.gram[shortest]) < _PHRASE_LINES]]


def _weigh(scene: Scene, numbers: Array, terms: Terms, rarity: Array, fit: Array) -> Array:
    """A mixture of three reasons to draw on a line, each for less if it has rare words that nobody asked about."""
    lines, associations = terms.lines, scene.associations
    repeated = copies(lines.fingerprints)
    on_target = (terms.total(terms.weighed(scene.target)) / np.sqrt(lines.lengths + 2.0)) ** 3
    stray = terms.total(rarity**2 * ~terms.is_any_of(scene.query.keywords.weights.stems))
    answering, fitting = look_up(associations.answers.numbers, associations.weights, numbers), np.exp(2 * fit)
    reasons = np.array([answering * fitting, on_target * fitting / repeated, np.maximum(fit, 0) ** 6 / repeated**0.5])
    reasons *= np.exp(-stray / 2)
    reasons *= fair_shares(scene.index, lines, reasons)
    return 1e-5 + (_SHARES / (reasons.sum(axis=1) + 1e-12)) @ reasons


def _sentence_edges(scene: Scene, lines: Lines) -> tuple[Array, Array]:
    traits, boundary = lines.traits, lines.form == 0
    stops: Array = where(traits & Trait.STOP.value > 0)
    stops = stops[~on_list(scene.index.language, scene.index.language.abbreviations, lines.stems.take(stops - 1))]
    # A quotation mark or bracket that touches the stop still belongs to the sentence.
    closes = (traits[stops + 1] & Trait.PAIRED.value > 0) & (lines.tokens[stops + 1] & 1 == 0)
    last = boundary.copy()
    last[:-1] |= boundary[1:]
    last[stops + closes] = True
    ends = where(last)
    starts = np.concatenate(([0], ends[:-1] + 1))
    return starts.repeat(ends - starts + 1), ends.repeat(ends - starts + 1)
