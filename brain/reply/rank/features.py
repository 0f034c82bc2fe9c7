"""What the ranker sees of a path. Each feature is a share, a count or a ratio, and means the same in any brain."""

import numpy as np

from brain.index import answer_svd
from brain.index.arrays import Array, among, pair_keys, range_sums
from brain.index.terms import Weights
from brain.reply.context.keywords import on_list
from brain.reply.context.scene import Scene
from brain.reply.context.surprise import Predictions
from brain.reply.markov.paths import BREAK, Paths
from brain.reply.word_lists import list_stems
from brain.text.tokens import Trait

_USUAL_WORDS = 6


def measure(scene: Scene, paths: Paths) -> dict[str, Array]:
    """The features that are quick to work out, for every path."""
    return _joins(scene, paths) | _form(scene, paths) | _content(scene, paths)


def measure_fluency(scene: Scene, paths: Paths) -> dict[str, Array]:
    """The features that come from the whole brain's trigrams, and cost as much as all the rest."""
    lines = paths.lines
    model = Predictions(scene.index.bulk, lines, order=2, heard=True)
    line, lengths = lines.line[:-1], lines.lengths
    return {
        "fluency": np.bincount(line, np.log(model.chance / model.alone).clip(-3, 4)) / lengths,
        "familiarity": np.bincount(line, np.log(np.minimum(model.triples, 30))) / lengths,
    }


def _joins(scene: Scene, paths: Paths) -> dict[str, Array]:
    """How likely it is that the grammar broke where a path left one sentence for another."""
    near, joins, positions, language = paths.near, paths.joins, paths.positions, scene.index.language
    lines, opening = near.lines, paths.starts[joins.path] + 1
    left, right = positions[joins.at - 1], positions[joins.at]
    first, last = positions[paths.starts[:-1] + 1], positions[paths.starts[1:] - 1]

    def summed(values: Array) -> Array:
        return np.bincount(joins.path, values, len(paths))

    shared_idf = range_sums(near.terms.idf[near.terms.at[positions]], joins.at - joins.shared, joins.at)
    asks = lines.traits[near.last] & Trait.ASKS.value > 0
    # "What are you trying to do?" loses its sense without its "what", however smooth the join.
    wondering = (near.terms.stems * near.terms.is_any_of(list_stems(language, language.wondering)))[near.terms.at]
    expected = range_sums(wondering, near.first[right], right)
    return {
        "new": 1.0 * paths.new,
        "joins": summed(np.ones(len(left))),
        "short_context": summed(1 / np.maximum(joins.shared, 0.5)),
        "common_context": summed(np.exp(-2 * shared_idf / np.log(scene.index.size + 2))),
        "crossed_question": summed(
            (asks[left] | asks[right]) & (paths.lines.words[opening] != lines.words[near.first[right]])
        ),
        "lost_question_word": summed(expected != range_sums(wondering[positions], opening, joins.at)),
        "fragment": 1.0 * (near.first[first] != first)
        + ((near.last[last] != last) & (lines.traits[last + 1] & Trait.PAUSE.value == 0)),
    }


def _form(scene: Scene, paths: Paths) -> dict[str, Array]:
    lines, language = paths.lines, scene.index.language
    length = np.log(np.maximum(paths.total(lines.sizes), 1) / _USUAL_WORDS)
    openings = lines.stems[lines.starts[:-1] + 1]
    referring = paths.near.terms.is_any_of(list_stems(language, language.referring))[
        paths.near.terms.at[paths.positions]
    ]
    return {
        "short": np.maximum(-length, 0),
        "long": np.maximum(length, 0) * (np.bincount(paths.joins.path, minlength=len(paths)) > 0),  # a splice rambles
        "opener": 1.0 * among(list_stems(language, language.verdicts, language.fillers), openings),
        "refers_back": 1.0 * (paths.total(referring) > 0),
        "subordinate": 1.0 * on_list(language, language.subordinating, openings),
    }


def _content(scene: Scene, paths: Paths) -> dict[str, Array]:
    near, lines, query, associations = paths.near, paths.lines, scene.query, scene.associations
    terms, answers = near.terms.over(lines), associations.answers.terms
    inside = paths.positions != BREAK
    asked = terms.is_any_of(query.terms.stems)
    idf = terms.idf * terms.is_word / np.log(scene.index.size + 2)
    # A rare word that only its own source vouches for is where a reply drifts off the subject.
    vouched = terms.weighed(Weights(answers.stems, np.bincount(answers.bags[1], minlength=len(answers.stems))))
    lift = np.maximum(vouched - 1, 0) / (len(answers.lines) * terms.frequency / scene.index.size + 0.5)
    # Associated words count most in the pairs in which the answers had them.
    shares = np.append(associations.weights, 0)[answers.lines.line[:-1]] / (associations.weights.sum() + 1e-12)
    pairs = Weights.summed(pair_keys(answers.lines.stems), shares).of(pair_keys(lines.stems))
    steering, lengths = terms.weighed(associations.words)[terms.at], lines.lengths
    return {
        "keywords": np.sqrt(terms.total(terms.weighed(query.wanted) * near.rarity)),
        "associations": np.bincount(lines.line[:-1], np.sqrt(np.sqrt(pairs * (steering[:-1] + steering[1:]))))
        / lengths,
        "consensus": np.bincount(lines.line[:-1], np.sqrt(pairs)) / lengths,
        "fit": answer_svd.fit(*map(terms.total, near.projections)),
        "line_fit": paths.total(near.fit[near.lines.line[paths.positions]] * inside) / paths.total(inside),
        "stray": terms.total(near.rarity**2 * ~asked / (1 + lift / 2)),
        "echo": (terms.total(idf * asked) / (terms.total(idf) + 1e-6)) ** 3,
        "repeats": paths.total(idf[terms.at]) - terms.total(idf),
    }
