"""Keyword-constrained bidirectional generation (Hutchens 3.4): seed walks at target words, and keep the best."""

import numpy as np

from brain.index.arrays import Array, best, draw, firsts, locate
from brain.reply.candidate import MAX_TOKENS, Candidate, sources_of, spell_runs
from brain.reply.context.copies import COPY_WORDS
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.scene import Scene
from brain.reply.markov.walks import SPLICES, Walker, Walks
from brain.reply.rank import model
from brain.reply.rank.features import length_features, word_sizes
from brain.text.tokens import Trait

_WALKS = 2600
_KEPT = 44
_FRAGMENTS = 6
_UNSEEN_COST = 0.05  # the fluency that a splice inside a clause tends to lose
_SAMENESS_COST = 0.03


def propose(scene: Scene) -> list[Candidate]:
    seeds = _seeds(scene)
    if not len(seeds):
        return []
    walker = Walker(scene)
    walks = walker.walk(seeds)
    wordings = walks.total(scene.neighbourhood.lines.words).sum(axis=1)
    walks = walks.take(np.unique(wordings, return_index=True)[1])
    walks = walks.take(np.flatnonzero(_allowed(scene, walks)))
    spliced = _spell(scene, walks, walker) if len(walks.seeds) else []
    return spliced + _fragments(scene, seeds[:_FRAGMENTS], walker)


def _spell(scene: Scene, walks: Walks, walker: Walker) -> list[Candidate]:
    lines = scene.neighbourhood.lines
    longest = walks.starts[np.arange(len(walks.seeds)), (walks.ends - walks.starts).argmax(axis=1)]
    known = _evidence(scene, walks, walker.first)
    kept = _varied(_promise(scene, walks, known), walker.first[longest])
    walks, evidence = walks.take(kept), {name: values[kept].tolist() for name, values in known.items()}
    candidates = []
    for place, (starts, ends) in enumerate(zip(walks.starts.tolist(), walks.ends.tolist(), strict=True)):
        runs = [(start, end) for start, end in zip(starts, ends, strict=True) if end > start]
        sources = sources_of(lines, [start for start, _ in runs])
        its_evidence = {name: values[place] for name, values in evidence.items()}
        candidates.append(Candidate(spell_runs(lines, runs), "markov", sources, its_evidence))
    return candidates


def _fragments(scene: Scene, seeds: Array, walker: Walker) -> list[Candidate]:
    """The last resort where nothing can be spliced: walks that stop short of being a copy, at a word with a topic."""
    near = scene.neighbourhood
    lines = near.lines
    can_end = topical_rarity(scene.index, near.terms)[near.terms.at] > 0
    found = {}
    for seed in seeds.tolist():
        first, last = int(walker.first[seed]), int(walker.last[seed])
        start = max(first, seed - int(scene.rng.integers(COPY_WORDS - 1)))
        end = min(last, start + COPY_WORDS - 2)
        while end > seed and end < last and not can_end[end]:
            end -= 1
        if (
            near.sayable[start : end + 1].all()
            and lines.traits[start] & Trait.WORD.value
            and (end == last or can_end[end])
        ):
            evidence = near.evidence(int(lines.line[seed])) | {"fragment": 1.0, "opens_message": float(start == first)}
            found[start, end] = Candidate(
                lines.spell(range(start, end + 1)), "markov", sources_of(lines, [seed]), evidence
            )
    return list(found.values())


def _seeds(scene: Scene) -> Array:
    """Occurrences of keywords and associated words, drawn by the word's weight and the line's; else any word."""
    near = scene.neighbourhood
    lines = near.lines
    usable = near.sayable & (lines.traits & Trait.WORD.value > 0)
    if not usable.any():
        return np.empty(0, np.intp)
    wanted = scene.keywords.weights.of(near.terms.stems) + scene.associations.of(near.terms.stems) > 0
    target = (scene.target.of(near.terms.stems) * wanted)[near.terms.at] * usable
    weights = np.sqrt(target) if target.any() else 1.0 * usable
    weights *= 1 + 3 * scene.phrase_starts(lines)
    weights *= (near.weight / (np.bincount(lines.line, weights) + 0.1))[lines.line]
    fresh = np.isin(lines.stems, scene.fresh) & usable & ~lines.asks[lines.line]
    if fresh.any():
        weights = weights / weights.sum() + 3 * fresh / fresh.sum()
    return draw(weights, _WALKS, scene.rng)


def _allowed(scene: Scene, walks: Walks) -> Array:
    near = scene.neighbourhood
    lines = near.lines
    is_word = lines.traits & Trait.WORD.value > 0
    words = walks.total(is_word)
    member = lines.by_member[walks.starts] & (words > 0)
    copied = ~walks.splices.any(axis=1) & (words.sum(axis=1) >= COPY_WORDS) & member.any(axis=1)
    telling = (words >= COPY_WORDS) & (walks.total(near.telling) >= 1)  # whatever stands around it
    # A word that was just taught is to be used as it was taught, and not as it was asked about since.
    only_asked = np.isin(lines.stems, scene.fresh) & lines.asks[lines.line]
    fits = ((walks.ends - walks.starts).sum(axis=1) <= MAX_TOKENS) & ~walks.total(~near.sayable | only_asked).any(
        axis=1
    )
    return fits & ~copied & ~telling.any(axis=1)


def _quotes(scene: Scene, walks: Walks, first: Array) -> Array:
    """Whether a whole sentence of a member's, as long as a copy, stands in the walk beside something else."""
    lines = scene.neighbourhood.lines
    words = np.bincount(first, lines.traits & Trait.WORD.value > 0, len(first))[first]
    long = (words >= COPY_WORDS) & lines.by_member
    whole = (first[walks.starts] == walks.starts) & (first[walks.ends] == walks.ends) & (walks.ends > walks.starts)
    return (whole & long[walks.starts]).any(axis=1)


def _promise(scene: Scene, walks: Walks, evidence: dict[str, Array]) -> Array:
    """The ranker's score, as far as it can be told without spelling the walks out, to choose the few that are."""
    near = scene.neighbourhood
    lines, terms = near.lines, near.terms

    def total(of_term: Array) -> Array:
        return walks.total(of_term[terms.at]).sum(axis=1)

    words = np.maximum(walks.total(word_sizes(lines)).sum(axis=1), 1)
    topical = topical_rarity(scene.index, terms)
    unasked = locate(scene.asked.stems, terms.stems) < 0
    keywords = scene.keywords.weights
    associations = scene.associations.of(terms.stems) * unasked / (np.linalg.norm(scene.associations.values) + 1e-9)
    commonness = total(np.log(terms.frequency.clip(1, 3000)) * terms.is_word) / total(1.0 * terms.is_word)
    guesses = {
        **length_features(words),
        "fit": evidence["line_fit"],
        "familiarity": 0.6 * commonness,
        "said_before": np.maximum(evidence["unspliced"], words < 4),
        "sentences": sum(evidence[name] for name in ("opening_fillers", "closing_fillers", "sentence_joins")),
        "keywords": np.minimum(total(keywords.of(terms.stems)) / max(keywords.values.sum(), 1e-9), 1),
        "any_keyword": total(np.isin(terms.stems, scene.keywords.topical)) > 0,
        "top_keyword": total(np.isin(terms.stems, scene.keywords.topical[:1])) > 0,
        "fresh": total(np.isin(terms.stems, scene.fresh)) > 0,
        "associations": total(associations) / np.sqrt(words),
        "topical_associations": total(associations * topical),
        "context": np.minimum(total(scene.context.of(terms.stems)) / max(scene.context.values.sum(), 1e-9), 1),
        "stray": total(topical**2 * unasked),
        "specific": total(topical),
    }
    inner = sum(evidence[name] for name in SPLICES if name.startswith("splices"))
    return model.score(evidence | guesses, {}) - _UNSEEN_COST * inner


def _varied(promise: Array, sentences: Array) -> Array:
    """The best walks, but only a few from any one sentence."""
    walks = best(promise, 10 * _KEPT)
    order = sentences[walks].argsort(kind="stable")
    places = np.arange(len(walks))
    rank = np.empty(len(walks))
    rank[order] = places - np.maximum.accumulate(places * firsts(sentences[walks][order]))
    return walks[best(promise[walks] - _SAMENESS_COST * rank, _KEPT)]


def _evidence(scene: Scene, walks: Walks, first: Array) -> dict[str, Array]:
    near = scene.neighbourhood
    lines = near.lines
    sizes = walks.ends - walks.starts
    shares, used, line = sizes / sizes.sum(axis=1, keepdims=True), sizes > 0, lines.line[walks.starts]
    every = np.arange(len(sizes))
    start, end = walks.starts[every, used.argmax(axis=1)], walks.ends[every, -1 - used[:, ::-1].argmax(axis=1)]
    return {
        **dict(zip(SPLICES, walks.splices.T, strict=True)),
        **{name: (values[line] * shares).sum(axis=1) for name, values in near.merits.items()},
        "weakest_support": np.where(used, near.support[line], 1).min(axis=1),
        "weakest_fit": np.where(used, near.fit[line], 1).min(axis=1),
        "opens_message": 1.0 * (lines.form[start - 1] == 0),
        "ends_message": 1.0 * (lines.form[end] == 0),
        "first_sentence": (shares * (lines.form[first[walks.starts] - 1] == 0)).sum(axis=1),
        "main_share": shares.max(axis=1),
        "quotes": 1.0 * _quotes(scene, walks, first),
        "unspliced": 1.0 * ~walks.splices.any(axis=1),
    }
