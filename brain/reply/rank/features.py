"""What the ranker sees. Each feature is a share, a count or a ratio, and means the same in any brain."""

from collections.abc import Sequence

import numpy as np

from brain.index.arrays import Array, locate, pair_keys
from brain.index.encoder import encode
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.reply.candidate import Candidate
from brain.reply.context.copies import COPY_WORDS
from brain.reply.context.generalising import plausible_triples
from brain.reply.context.keywords import on_list, topical_rarity
from brain.reply.context.noni import openings_after
from brain.reply.context.scene import Scene
from brain.reply.context.surprise import Predictions
from brain.text.tokens import Trait

EVIDENCE = (
    "support", "weakest_support", "line_fit", "weakest_fit", "coverage", "covered", "same_mood", "stock_phrase",
    "link_confidence", "likeness", "parrot", "topic", "was_answer",
    "opens_message", "ends_message", "first_sentence", "main_share", "unspliced",
    "opening_fillers", "closing_fillers",
    "sentence_joins", "clause_joins", "splices_1", "splices_2", "splices_3", "splices_4",
    "fragment", "quotes",
)  # fmt: skip
"""What a generator may tell of its candidate: how good its source lines are, and how it was put together."""


def measure(scene: Scene, candidates: Sequence[Candidate]) -> dict[str, Array]:
    """Each feature, for every candidate."""
    terms = Terms(encode([candidate.text for candidate in candidates], scene.language), scene.index)
    evidence = {name: np.array([each.evidence.get(name, 0.0) for each in candidates], float) for name in EVIDENCE}
    evidence["by_goal"] = np.array([each.style == "goal" for each in candidates], float)
    features = evidence | _form(scene, terms.lines) | _fluency(scene, terms.lines) | _content(scene, terms)
    return features | {"said_before": np.maximum(features["unspliced"], _said_before(scene, terms.lines))}


def word_sizes(lines: Lines) -> Array:
    """How much of a word each token is: nothing for punctuation, and less than one in a script without spaces."""
    return (lines.traits & Trait.WORD.value > 0) * np.where(lines.traits & Trait.WIDE.value, 0.6, 1.0)


def length_features(words: Array) -> dict[str, Array]:
    length = np.log(words / 8)
    return {"short": np.maximum(-length, 0), "long": np.maximum(length, 0), "curt": 1.0 * (words < COPY_WORDS)}


def _form(scene: Scene, lines: Lines) -> dict[str, Array]:
    def count(trait: Trait) -> Array:
        return np.bincount(lines.line, lines.traits & trait.value > 0, len(lines))

    plain = Trait.WORD | Trait.STOP | Trait.PAUSE
    asks = count(Trait.ASKS) > 0
    asked = scene.asked.lines.asks[0]
    return {
        **length_features(np.maximum(np.bincount(lines.line, word_sizes(lines)), 1)),
        "more_questions": np.maximum(count(Trait.ASKS) - 1, 0),
        "asks_back": 1.0 * asks * asked,
        "asks": 1.0 * asks * (not asked),
        "sentences": np.bincount(lines.line[:-1], (lines.traits[:-1] & Trait.STOP.value > 0) & (lines.form[1:] > 0)),
        "pauses": np.minimum(count(Trait.PAUSE), 3.0),
        "signs": np.minimum(np.bincount(lines.line, (lines.traits & plain.value == 0) & (lines.form > 0)), 4.0),
        "numbers": np.minimum(np.bincount(lines.line, _is_number(lines)[lines.form]), 2.0),
        **_opening(scene, lines),
    }


def _is_number(lines: Lines) -> Array:
    forms = lines.forms
    first = np.append(forms.letters, np.uint8(0))[forms.starts[:-1]]
    return (first >= ord("0")) & (first <= ord("9")) & (forms.keys != 0)


def _opening(scene: Scene, lines: Lines) -> dict[str, Array]:
    """How much more often than at large an answer opens so: after similar prompts, and after the same first word."""
    answers, weights, asked = scene.answers.terms.lines, scene.answer_weights, scene.asked.lines
    first, recent = lines.starts[:-1] + 1, scene.index.recent
    at_large = recent.count(np.stack([0 * first, lines.words[first]], axis=1)) / (recent.size + 1)
    after_similar = Weights.summed(answers.stems[answers.starts[:-1] + 1], weights / (weights.sum() + 1e-12))
    last_sentence = (
        np.flatnonzero((asked.traits[:-2] & Trait.STOP.value > 0) | (asked.form[:-2] == 0)).max(initial=0) + 1
    )
    after_first_word = openings_after(recent, int(asked.stems[last_sentence]))
    language = scene.language
    wonders = on_list(language, language.wondering, asked.stems[[last_sentence]])
    return {
        "misplaced_verdict": 1.0 * (wonders & on_list(language, language.verdicts, lines.stems[first])),
        "opening": np.log((after_similar.of(lines.stems[first]) + 0.02) / (at_large + 0.02)),
        "opening_by_first_word": np.log((after_first_word.of(lines.stems[first]) + 0.01) / (at_large + 0.01)),
        "usual_opening": np.log(at_large + 0.001) / 5,
    }


def _fluency(scene: Scene, lines: Lines) -> dict[str, Array]:
    model = Predictions(scene.index.recent, lines, order=2)
    line, lengths = lines.line[:-1], np.diff(lines.starts)
    inside = (lines.form[:-1] > 0) & (lines.traits[:-1] & Trait.STOP.value == 0)
    unseen = (model.triples == 0) & inside
    if scene.structure:
        at = np.flatnonzero(unseen)
        unseen[at] = ~plausible_triples(scene.index.recent, scene.structure, lines.words[at[:, None] + (-1, 0, 1)])
    return {
        "fluency": np.bincount(line, np.log(model.chance / model.alone).clip(-3, 4)) / lengths,
        "familiarity": np.bincount(line, np.log(model.triples.clip(1, 30))) / lengths,
        "unseen_pairs": np.minimum(np.bincount(line, (model.pairs == 0) & inside), 2.0),
        "unseen_triples": np.minimum(np.bincount(line, unseen), 4.0),
    }


def _said_before(scene: Scene, lines: Lines) -> Array:
    """Whether it is probably no new sentence, although spliced: it has few words, and they have all met before."""
    places = np.flatnonzero(lines.traits & Trait.WORD.value)
    line, words = lines.line[places], lines.words[places]
    count = np.bincount(line, minlength=len(lines))
    at = np.flatnonzero((line[:-2] == line[2:]) & (count[line[2:]] < COPY_WORDS))
    unseen = scene.index.recent.count(np.stack([words[at], words[at + 1], words[at + 2]], axis=1)) == 0
    return 1.0 * (count < COPY_WORDS) * (np.bincount(line[at], unseen, len(lines)) == 0)


def _content(scene: Scene, terms: Terms) -> dict[str, Array]:
    topical = topical_rarity(scene.index, terms)
    pointing = on_list(scene.language, scene.language.pointing, terms.stems)
    in_prompt = locate(scene.asked.stems, terms.stems) >= 0
    keywords = scene.keywords.weights
    associations = scene.associations.of(terms.stems)
    words = np.maximum(terms.total(1.0 * terms.is_word), 1)
    repeats = np.bincount(terms.lines.line, topical[terms.at], len(terms.lines)) - terms.total(topical)

    # A word that only its own source vouches for is where a reply drifts off the subject.
    _, term = scene.answers.terms.bags
    vouched = Weights(scene.answers.terms.stems, np.bincount(term, minlength=len(scene.answers.terms.stems)))
    lift = (vouched.of(terms.stems) - 1).clip(0) / (
        len(scene.answers.numbers) * terms.frequency / scene.index.size + 0.5
    )
    stray = topical**2 * ~in_prompt / (1 + lift / 2)
    strongest = np.zeros(len(terms.lines))
    np.maximum.at(strongest, terms.lines.line, stray[terms.at])
    said, asked = pair_keys(terms.lines.stems), pair_keys(scene.asked.lines.stems)
    shared_pairs = np.isin(said, asked) & (topical[terms.at[1:]] > 0)
    norm = np.sqrt((scene.associations.values**2).sum()) + 1e-9
    return {
        "fit": scene.index.factors.fit(scene.vector, terms.lines),
        "keywords": terms.total(keywords.of(terms.stems)) / max(keywords.values.sum(), 1e-9),
        "turned": terms.total(keywords.of(terms.stems) * (topical == 0) > 0),
        "any_keyword": 1.0 * (terms.total(1.0 * np.isin(terms.stems, scene.keywords.topical)) > 0),
        "associations": terms.total(associations * ~in_prompt) / norm / np.sqrt(words),
        "topical_associations": terms.total(associations * ~in_prompt * topical) / norm,
        "context": terms.total(scene.context.of(terms.stems)) / max(scene.context.values.sum(), 1e-9),
        "echo": terms.total(1.0 * in_prompt * terms.is_word) / words,
        "stray": terms.total(stray),
        "strongest_stray": strongest,
        "specific": terms.total(topical),
        "repeats": repeats,
        **_interjections(terms, topical),
        "pointing": np.minimum(terms.total(1.0 * pointing * ~in_prompt), 1),
        "fresh": np.minimum(terms.total(1.0 * np.isin(terms.stems, scene.fresh)), 1),
        "phrases": np.minimum(np.bincount(terms.lines.line, scene.phrase_starts(terms.lines)), 1.0),
        "top_keyword": terms.total(1.0 * np.isin(terms.stems, scene.keywords.topical[:1])),
        "shared_pairs": np.minimum(np.bincount(terms.lines.line[:-1], shared_pairs, len(terms.lines)), 3.0),
    }


def _interjections(terms: Terms, topical: Array) -> dict[str, Array]:
    """Clauses of a word or two with no topic. One is natural; "Yes. OK, well," is not, and nor is "No, no"."""
    lines = terms.lines
    breaks = (lines.traits & (Trait.STOP | Trait.PAUSE).value > 0) | (lines.form == 0)
    clause, line = breaks.cumsum() - 1, lines.line[breaks]
    words, rarity = np.bincount(clause, ~breaks), np.bincount(clause, topical[terms.at])
    brief = (words > 0) & (words <= 2) & (rarity < 0.5)
    openings = np.append(terms.at[1:], 0)[breaks]
    stutters = (openings[:-1] == openings[1:]) & (line[:-1] == line[1:]) & (brief[:-1] | brief[1:])
    return {
        "interjections": np.maximum(np.bincount(line, brief, len(lines)) - 1, 0),
        "stutters": 1.0 * np.bincount(line[:-1], stutters, len(lines)),
    }
