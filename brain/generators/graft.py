"""Grafting: an answer that took up its question's subject is given the prompt's subject instead.

If "any help with samba?" got "what's wrong with samba?", then "any help with JRE?" gets "what's wrong with JRE?".
"""

import numpy as np

from brain.generators.candidate import Candidate, sources_of
from brain.generators.chain import BACKWARD, FORWARD, sentence_edges
from brain.index.arrays import Array, best, distinct, locate
from brain.reply.keywords import topical_rarity
from brain.reply.names import unsayable
from brain.reply.scene import Scene
from brain.text.tokens import is_wide

_SUBJECT_RARITY = 0.4
_LONGEST_SUBJECT = 2
_LONGEST_FRAME = 16
_SUBJECTS = 5
_FRAMES = 30
_NEIGHBOURS = 30
_KEPT = 16


def propose(scene: Scene) -> list[Candidate]:
    near, prompt = scene.neighbourhood, scene.asked.lines
    lines = near.lines
    begins, ends, rarity = _subjects(scene)
    slots, slot_ends = _slots(scene)
    if not len(begins) or not len(slots):
        return []

    first, last = (edge[slots] for edge in sentence_edges(lines, scene.language))
    line = lines.line[slots]
    off_subject = topical_rarity(scene.index, near.terms) ** 2 * (locate(scene.asked.stems, near.terms.stems) < 0)
    cost = off_subject[near.terms.at] + 9 * ~near.sayable
    stray = _sums(cost, first, last + 1) - _sums(cost, slots, slot_ends)
    merit = 2 * near.support[line] * near.confidence[line] ** 0.5 + 2 * near.fit[line] - stray
    frames = np.flatnonzero((last - first < _LONGEST_FRAME) & (last - first > slot_ends - slots + 1) & (stray < 0.8))
    frames = frames[best(merit[frames], _FRAMES)]
    if not len(frames):
        return []
    slots, slot_ends, first, last, line = (each[frames] for each in (slots, slot_ends, first, last, line))

    # [frame, subject]: is the new subject the same kind of word as the old, and has it been seen in such a place?
    old_first, old_last = lines.words[slots], lines.words[slot_ends - 1]
    new_first, new_last = prompt.words[begins], prompt.words[ends - 1]
    alike = _alike(scene, old_first, new_first, BACKWARD) * _alike(scene, old_last, new_last, FORWARD)
    seen = 0.5 * (_pair_counts(scene, lines.words[slots - 1][:, None], new_first) > 0)
    seen += 0.5 * (_pair_counts(scene, new_last, lines.words[slot_ends][:, None]) > 0)
    promise = merit[frames][:, None] + 2 * alike + 0.6 * seen + rarity

    candidates: dict[str, Candidate] = {}
    for place in best(promise.ravel(), _KEPT).tolist():
        frame, subject = divmod(place, len(begins))
        if alike[frame, subject] > 0.3:
            evidence = near.evidence(int(line[frame])) | {
                "opens_message": float(lines.form[first[frame] - 1] == 0),
                "ends_message": float(lines.form[last[frame] + 1] == 0),
                "first_sentence": float(lines.form[first[frame] - 1] == 0),
                "slots": 1.0,
                "slot_alike": float(alike[frame, subject]),
                "slot_seen": float(seen[frame, subject]),
            }
            before = lines.spell(range(first[frame], slots[frame]))
            after = lines.spell(range(slot_ends[frame], last[frame] + 1))
            filling = prompt.spell(range(begins[subject], ends[subject]))
            space = "" if is_wide(filling) else " "
            left, right = (space * int(lines.tokens[at[frame]] & 1) for at in (slots, slot_ends))
            text = f"{before}{left}{filling}{right}{after}".strip()
            candidates.setdefault(text, Candidate(text, "graft", sources_of(lines, [first[frame]]), evidence))
    return list(candidates.values())


def _subjects(scene: Scene) -> tuple[Array, Array, Array]:
    """The prompt's rarest words, two together where the brain knows them as a pair: [begin, end) and rarity."""
    asked = scene.asked
    lines = asked.lines
    rarity = topical_rarity(scene.index, asked)[asked.at] * ~unsayable(scene.index, asked)[lines.form]
    uses = asked.frequency[asked.at]
    together = _pair_counts(scene, lines.words[:-1], lines.words[1:]) >= 2 + np.minimum(uses[:-1], uses[1:]) / 20
    together &= (rarity[:-1] > 0) & (rarity[1:] > 0)
    ends = np.flatnonzero((rarity[:-1] > 0) & ~together) + 1
    begins = ends - 1 - together[ends - 2]
    rarity = np.maximum(rarity[begins], rarity[ends - 1])
    kept = best(rarity, _SUBJECTS)
    kept = kept[rarity[kept] >= _SUBJECT_RARITY]
    return begins[kept], ends[kept], rarity[kept]


def _alike(scene: Scene, old: Array, new: Array, side: int) -> Array:
    """[old, new]: how far two words have the same everyday words on one side, from 0 to 1."""
    answers, prompt = scene.answers.terms.lines, scene.asked.lines
    common = distinct(answers.forms.words[best(np.bincount(answers.form), _NEIGHBOURS)])
    words = np.concatenate([old, new])[:, None]
    counts = _pair_counts(scene, *((words, common) if side == FORWARD else (common, words))).astype(float)
    # The prompt is evidence too, and all that there is for a word that the brain has never met.
    counts += 1.0 * (words == prompt.words) @ (np.roll(prompt.words, -side)[:, None] == common)
    profiles = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 0.5))
    found: Array = profiles[: len(old)] @ profiles[len(old) :].T
    return found


def _slots(scene: Scene) -> tuple[Array, Array]:
    """Where answers repeat a subject of their question that the prompt lacks, as [begin, end)."""
    near, questions = scene.neighbourhood, scene.similar.lines
    lines, terms = near.lines, near.terms
    subject = (topical_rarity(scene.index, terms) >= _SUBJECT_RARITY) & (locate(scene.asked.stems, terms.stems) < 0)
    repeated = subject[terms.at] & (near.question[lines.line] >= 0)
    in_questions = np.sort(questions.stems + questions.line)  # a stem's hash plus its line is a key for the pair
    repeated[repeated] = locate(in_questions, (lines.stems + near.question[lines.line])[repeated]) >= 0
    changes = np.flatnonzero(np.diff(repeated, prepend=False, append=False))
    begins, ends = changes[::2], changes[1::2]
    # Half of a compound is no slot: what is left of it would clash with the new subject.
    whole = ~subject[terms.at[begins - 1]] & ~subject[terms.at[ends]] & (ends - begins <= _LONGEST_SUBJECT)
    return begins[whole], ends[whole]


def _sums(values: Array, begins: Array, ends: Array) -> Array:
    totals = np.append(0, values.cumsum())
    found: Array = totals[ends] - totals[begins]
    return found


def _pair_counts(scene: Scene, before: Array, after: Array) -> Array:
    pairs = np.stack(np.broadcast_arrays(before, after), axis=-1)
    return scene.index.count(pairs.reshape(-1, 2)).reshape(pairs.shape[:-1])
