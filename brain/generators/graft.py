"""Grafting: an answer that took up its question's subject is given the prompt's subject instead.

If "any help with samba?" got "what's wrong with samba?", then "any help with JRE?" gets "what's wrong with JRE?".
"""

import numpy as np

from brain.generators.candidate import Candidate, sources_of
from brain.generators.chain import sentence_edges
from brain.index.arrays import Array, best, locate
from brain.index.lines import Lines
from brain.reply.keywords import topical_rarity
from brain.reply.names import unsayable
from brain.reply.scene import Scene
from brain.text.tokens import is_wide

_SUBJECT_RARITY = 0.38
_LONGEST_SUBJECT = 3
_LONGEST_FRAME = 16
_SUBJECTS = 4
_KEPT = 25


def propose(scene: Scene) -> list[Candidate]:
    asked, near = scene.asked, scene.neighbourhood
    lines = near.lines
    rarity = topical_rarity(scene.index, asked)[asked.at] * ~unsayable(scene.index, asked)[asked.lines.form]
    begins, ends = _runs(rarity >= _SUBJECT_RARITY)
    begins = np.maximum(begins, ends - _LONGEST_SUBJECT)  # the head of a compound comes last
    subjects = best(_sums(rarity, begins, ends) / np.sqrt(ends - begins), _SUBJECTS)
    begins, ends = begins[subjects], ends[subjects]
    slot_begins, slot_ends, in_question = _slots(scene)
    if not len(begins) or not len(slot_begins):
        return []

    first, last = (edge[slot_begins] for edge in sentence_edges(lines, scene.language))
    line = lines.line[slot_begins]
    off_subject = topical_rarity(scene.index, near.terms) ** 2 * (locate(asked.stems, near.terms.stems) < 0)
    cost = off_subject[near.terms.at] + 9 * ~near.sayable
    stray = _sums(cost, first, last + 1) - _sums(cost, slot_begins, slot_ends)
    framed = (last - first < _LONGEST_FRAME) & (last - first >= slot_ends - slot_begins + 1) & (stray < 1)

    # [slot, subject]: does the subject stand in the prompt as the old one stood in its question, and fit the frame?
    questions, prompt = scene.similar.lines, asked.lines
    aligned = 1.0 * (questions.stems[in_question - 1][:, None] == prompt.stems[begins - 1])
    after = np.minimum(in_question + slot_ends - slot_begins, len(questions.stems) - 1)
    aligned += 0.5 * (questions.stems[after][:, None] == prompt.stems[ends])
    seen = np.log1p(_pair_counts(scene, lines.words[slot_begins - 1][:, None], prompt.words[begins]))
    seen = np.minimum(seen, 1.5) * (slot_begins > first)[:, None]
    promise = (3 * near.support[line] * near.confidence[line] ** 0.5 - stray)[:, None] + 0.5 * aligned + 0.3 * seen
    promise += rarity[ends - 1]
    promise[~framed[:, None] | (aligned + seen == 0)] = -np.inf

    candidates = []
    for place in best(promise.ravel(), _KEPT).tolist():
        slot, subject = divmod(place, len(begins))
        if np.isfinite(promise[slot, subject]):
            frame = (first[slot], slot_begins[slot], slot_ends[slot], last[slot] + 1)
            evidence = near.evidence(int(line[slot])) | {
                "opens_message": float(lines.form[first[slot] - 1] == 0),
                "ends_message": float(lines.form[last[slot] + 1] == 0),
                "slots": 1.0,
                "slot_aligned": float(aligned[slot, subject]),
                "slot_seen": float(seen[slot, subject]),
            }
            text = _fill(lines, frame, prompt.spell(range(begins[subject], ends[subject])))
            candidates.append(Candidate(text, "graft", sources_of(lines, [first[slot]]), evidence))
    return candidates


def _slots(scene: Scene) -> tuple[Array, Array, Array]:
    """Where answers repeat a subject of their question that the prompt lacks; and where the question has it."""
    near, questions = scene.neighbourhood, scene.similar.lines
    lines, terms = near.lines, near.terms
    subject = (topical_rarity(scene.index, terms) >= _SUBJECT_RARITY) & (locate(scene.asked.stems, terms.stems) < 0)
    places = np.flatnonzero(subject[terms.at] & (near.question[lines.line] >= 0))
    keys = questions.stems + questions.line
    order = keys.argsort(kind="stable")
    found = locate(keys[order], lines.stems[places] + near.question[lines.line[places]])
    in_question = np.full(len(lines.tokens), -1)
    in_question[places] = np.where(found >= 0, order[found], -1)
    begins, ends = _runs(in_question >= 0)
    # Half of a compound is no slot: what is left of it would clash with the new subject.
    whole = ~subject[terms.at[begins - 1]] & ~subject[terms.at[ends]] & (ends - begins <= _LONGEST_SUBJECT)
    return begins[whole], ends[whole], in_question[begins[whole]]


def _runs(marked: Array) -> tuple[Array, Array]:
    changes = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return changes[::2], changes[1::2]


def _sums(values: Array, begins: Array, ends: Array) -> Array:
    totals = np.append(0, values.cumsum())
    found: Array = totals[ends] - totals[begins]
    return found


def _pair_counts(scene: Scene, before: Array, after: Array) -> Array:
    pairs = np.stack(np.broadcast_arrays(before, after), axis=-1)
    return scene.index.count(pairs.reshape(-1, 2)).reshape(pairs.shape[:-1])


def _fill(lines: Lines, frame: tuple[int, int, int, int], subject: str) -> str:
    start, slot, slot_end, end = frame
    before, after = lines.spell(range(start, slot)), lines.spell(range(slot_end, end))
    space = "" if is_wide(subject) else " "
    return (
        before + space * int(lines.tokens[slot] & 1) + subject + space * int(lines.tokens[slot_end] & 1) + after
    ).strip()
