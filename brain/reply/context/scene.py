"""Everything that the generators and the ranker know about one prompt. Each part is worked out when first needed."""

from functools import cached_property

import numpy as np

from brain.index.arrays import Array, best, copies, distinct, locate, look_up
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.message import KINDS, Kind, MynahError
from brain.reply.context.copies import telling
from brain.reply.context.generalising import key_phrases, phrase_starts, synonyms
from brain.reply.context.keywords import Keywords, find_keywords, topical_rarity
from brain.reply.context.memory import Memory
from brain.reply.context.names import unsayable
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.noni import Answers, find_answers, mutual_information
from brain.reply.context.retrieval import Similar, find_similar, richest
from brain.request import Prompt
from brain.text.tokens import fold
from brain.upwrite.structure import Structure

_PROMPT_CHUNKS = 80
_SIMILAR = 500
_ANSWERS = 250
_RICH = 160
_STOCK = 120
_FEWEST_LINES = 300
_FRESH_USES = 10
_FRESH_LINES = 20
_TALK = 6  # lines before and after
_CONTEXT_SHARE = 0.2
_SHARPNESS = 4  # an answer counts by this power of its question's similarity


class Scene:
    """One prompt, and what the index says about it."""

    def __init__(
        self, index: Index, prompt: Prompt, memory: Memory, rng: np.random.Generator, structure: Structure | None = None
    ) -> None:
        """`prompt.text` is already clean. `structure` is what the UpWrite has found, for the styles that use it."""
        self.structure = structure
        self.index = index
        self.language = index.language
        self.prompt = prompt
        self.memory = memory
        self.rng = rng
        self.text = " ".join(prompt.text.split()[-_PROMPT_CHUNKS:])[-10 * _PROMPT_CHUNKS :]
        """The end of a long prompt stands for it, which bounds the work."""

    @cached_property
    def asked(self) -> Terms:
        return Terms(encode([self.text], self.language), self.index)

    @cached_property
    def keywords(self) -> Keywords:
        return find_keywords(self.index, " ".join((self.text, *self.prompt.required)))

    @cached_property
    def fresh(self) -> Array:
        """Stems of keywords that the brain was told of only just now. It has no answers to go by, so it uses them."""
        index, stems = self.index, self.keywords.topical
        found = []
        for stem in stems[index.frequency(stems) <= _FRESH_USES].tolist():
            numbers = index.holding(np.array([stem]))
            if len(numbers) and index.size - numbers[-1] <= max(_FRESH_LINES, index.size / 200):
                lines = index.lines(numbers)
                answers, _ = index.answers(lines.about["key"])
                answered = (index.about(np.sort(answers), "kind") != KINDS.index(Kind.BOT)).sum()
                if answered < 2 and (~lines.asks & (lines.about["kind"] != KINDS.index(Kind.BOT))).any():
                    found.append(stem)
        return np.array(found, np.int64)

    @cached_property
    def context(self) -> Weights:
        """The conversation's recent topical words, fading with age."""
        terms = Terms(encode(self.memory.texts[::-1], self.language), self.index)
        line, term = terms.bags
        values = (terms.idf * (topical_rarity(self.index, terms) > 0) * (terms.frequency > 0))[term] * 0.5**line
        kept = best(values, 6)
        return Weights.summed(terms.stems[term[kept]], _CONTEXT_SHARE * values[kept])

    @cached_property
    def similar(self) -> Similar:
        others = [self.context, synonyms(self.index, self.structure, self.asked)] if self.structure else [self.context]
        return find_similar(self.index, self.asked, others, _SIMILAR)

    @cached_property
    def phrases(self) -> list[range]:
        """Where the prompt has phrases that serve as keywords."""
        return key_phrases(self.index, self.structure, self.asked) if self.structure else []

    def phrase_starts(self, lines: Lines) -> Array:
        return phrase_starts(lines, self.asked.lines, self.phrases)

    @cached_property
    def answers(self) -> Answers:
        """The answers to similar messages. Their `question` is a place in `similar`."""
        order = best(self.similar.similarity, _SIMILAR)
        found = find_answers(self.index, self.similar.lines.about["key"][order], _ANSWERS)
        return Answers(found.numbers, found.terms, order[found.question], found.confidence)

    @cached_property
    def vector(self) -> Array:
        """The prompt in the low-rank factoring of the associations."""
        return self.index.factors.question_vector(self.asked.lines)

    @cached_property
    def answer_weights(self) -> Array:
        answers = self.answers
        weights = self.similar.similarity[answers.question] ** _SHARPNESS * answers.confidence
        return weights / np.sqrt(copies(answers.terms.lines.fingerprints))  # a flood counts for little

    @cached_property
    def associations(self) -> Weights:
        """Each answer word's share of the answers, times its mutual information with the prompt."""
        terms, weights = self.answers.terms, self.answer_weights
        if not weights.sum() > 0:
            return Weights(terms.stems, np.zeros(len(terms.stems)))
        # Scaled so that the weights add up to the number of answers that really count.
        weights = weights * weights.sum() / (weights**2).sum()
        bits, counts = mutual_information(terms, weights, self.index.size, smoothing=1.0)
        return Weights(terms.stems, counts / weights.sum() * np.maximum(bits, 0) * terms.is_word)

    @cached_property
    def target(self) -> Weights:
        """What to talk about: keywords, associations and a little of the context."""
        parts = [(self.keywords.weights, 0.7), (self.associations, 1.0), (self.context, 0.15)]
        return Weights.summed(
            np.concatenate([part.stems for part, _ in parts]),
            np.concatenate([share * part.values / part.values.max(initial=1e-9) for part, share in parts]),
        )

    @cached_property
    def voice(self) -> Array | None:
        """The numbers of the only lines that may be used, if the reply is in someone's voice."""
        if self.prompt.voice is None:
            return None
        for field in ("author", "speaker"):
            if len(lines := self.index.where(field, name_hash(self.prompt.voice))):
                return lines
        raise MynahError(f"This brain has no lines by {self.prompt.voice[:40]}. Check the name, or import them first.")

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        index, answers = self.index, self.answers
        parts = [answers.numbers, richest(index, self.target, _RICH, self.voice)]
        parts.append(index.stock_answers(self.vector, _STOCK))
        parts.append(index.postings(self.keywords.topical, 20)[0])  # a rare keyword is never crowded out
        if self.voice is not None:
            parts.append(self.voice[:: -(-len(self.voice) // _FEWEST_LINES)])
        elif (missing := _FEWEST_LINES - sum(map(len, parts))) > 0:
            parts.append(index.spread(missing))
        return self.around(distinct(np.concatenate(parts)))

    def around(self, numbers: Array) -> Neighbourhood:
        """The usable ones among these sorted lines, weighed for this prompt."""
        index, answers = self.index, self.answers
        numbers, terms = self._usable(numbers)
        question = look_up(answers.numbers, answers.question + 1, numbers) - 1
        fit = index.factors.fit(self.vector, terms.lines)
        repeated = copies(terms.lines.fingerprints)

        def of_question(values: Array) -> Array:
            return np.append(values, 0)[question]

        similar, asked = self.similar, self.asked.lines
        likeness = look_up(similar.numbers, similar.similarity, numbers)
        # Prompts are learned too, and nothing is more like a prompt than the last time that it was asked.
        just_said = (numbers >= index.size - _FRESH_LINES) & (self.prompt.channel is not None)
        parrot = np.where(terms.lines.asks, just_said | (likeness > 0.5), np.maximum(0.4 * just_said, likeness > 0.8))
        return Neighbourhood(
            terms,
            question,
            weight=self._weigh(terms, look_up(answers.numbers, self.answer_weights, numbers), fit, repeated)
            * (1 - 0.8 * parrot),
            sayable=~unsayable(index, terms)[terms.lines.form],
            telling=telling(index, terms) * terms.lines.by_member,
            support=of_question(similar.similarity),
            confidence=look_up(answers.numbers, answers.confidence, numbers),
            fit=fit,
            topic=self._topic(numbers),
            other_merits={
                "coverage": of_question(similar.coverage),
                "covered": of_question(similar.covered),
                "same_mood": of_question(np.where(similar.lines.asks == asked.asks[0], 1.0, -1.0)),
                "likeness": likeness,
                "parrot": parrot,
                "was_answer": terms.lines.about["confidence"] / 100,
                "stock_phrase": np.log(repeated),
            },
        )

    def associated_words(self, count: int) -> tuple[str, ...]:
        terms, values = self.answers.terms, self.associations.values.copy()
        values[terms.of_form[unsayable(self.index, terms)]] = 0
        return tuple(fold(terms.spell(term)) for term in best(values, count) if values[term] > 0)

    def _weigh(self, terms: Terms, as_answer: Array, fit: Array, repeated: Array) -> Array:
        """A mixture of three reasons to draw on a line, each for less if it has rare words that nobody asked about."""
        on_target = (terms.total(self.target.of(terms.stems)) / np.sqrt(np.diff(terms.lines.starts) + 2.0)) ** 3
        stray = terms.total(topical_rarity(self.index, terms) ** 2 * (self.keywords.weights.of(terms.stems) == 0))
        reasons = (
            as_answer * np.exp(2 * fit),
            on_target * np.exp(2 * fit) / repeated,
            fit.clip(0) ** 6 / repeated**0.5,
        )
        weights = np.full(len(fit), 1e-5)
        for reason, share in zip(reasons, (1.0, 0.4, 0.6), strict=True):
            part = reason * np.exp(-stray / 2)
            weights += share * part / (part.sum() + 1e-12)
        return weights

    def _topic(self, numbers: Array) -> Array:
        stems = self.keywords.topical[:4]
        lines, owners = self.index.postings(stems, 2000)
        weights = self.keywords.weights.of(stems)
        found = np.zeros(len(numbers))
        for place, weight in enumerate(weights):
            holding = np.sort(lines[owners == place])
            nearby = holding.searchsorted(numbers + _TALK) - holding.searchsorted(numbers - _TALK)
            found += weight / weights.sum() * nearby / (nearby + 1)
        return found

    def _usable(self, numbers: Array) -> tuple[Array, Terms]:
        """These sorted lines, less any that are the bot's own or in another voice."""
        if self.voice is not None:
            numbers = numbers[locate(self.voice, numbers) >= 0]
        numbers = numbers[self.index.about(numbers, "kind") != KINDS.index(Kind.BOT)]
        return numbers, Terms(self.index.lines(numbers), self.index)
