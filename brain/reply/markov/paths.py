"""From a path of positions in some lines to a Candidate that says honestly where its words came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from brain.index.arrays import Array, range_sums
from brain.reply.candidate import MAX_TOKENS, Candidate
from brain.reply.context.copies import COPY_WORDS
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.chain import sentence_edges
from brain.text.tokens import Trait, is_wide, plain_words

BREAK = 0
"""In a path: one sentence ends here and another begins. Position 0 is always a boundary."""
_FEW = 4
_CLOSERS = dict(zip("([{“„‘«（「『《【\"`'", ")]}”“’»）」』》】\"`'", strict=True))


class Paths:
    """Turns positions in a neighbourhood into candidates."""

    def __init__(self, scene: Scene, near: Neighbourhood) -> None:
        self.near = near
        self.lines = lines = near.lines
        self.first, self.last = sentence_edges(lines, scene.language)
        self.is_word = lines.traits & Trait.WORD.value > 0
        self.words: list[int] = lines.words.tolist()
        self._merits = np.array([*near.merits.values()])
        self._unpunctuated = lines.words[self.is_word | (lines.form == 0)].tobytes()

    @cached_property
    def sentences(self) -> Array:
        """The first position of each sentence."""
        return np.flatnonzero((self.first == np.arange(len(self.first))) & (self.lines.form > 0))

    def total(self, values: Array, starts: Array, lasts: Array) -> Array:
        """The sum of a value for each position over each of these stretches, both ends included."""
        return range_sums(values, starts, lasts + 1)

    def candidates(self, paths: Iterable[Sequence[int]], style: str, most: int) -> list[Candidate]:
        """The first few different ones that may be said."""
        found: list[Candidate] = []
        seen = set()
        for path in paths:
            wording = tuple(self.words[position] for position in path)
            loops = len(set(zip(wording, wording[1:], wording[2:], strict=False))) < len(wording) - 2
            if wording not in seen and not loops and (candidate := self.candidate(path, style)):
                found.append(candidate)
                if len(found) == most:
                    break
            seen.add(wording)
        return found

    def candidate(self, path: Sequence[int], style: str) -> Candidate | None:
        """None if it is too long, names someone, copies a member or would give a member's message away."""
        if not 0 < len(path) <= MAX_TOKENS or not self.near.sayable[path].all() or self._gives_away(path):
            return None
        runs, splices = self.trace(path)
        text = self._spell(path)
        if not splices and self.lines.by_member[path[0]] and len(plain_words(text)) >= COPY_WORDS:
            return None
        if self._is_quotation(path):  # it left one message for another that says the same
            splices.clear()
        lines, near = self.lines, self.near
        used = lines.line[[start for start, _ in runs]].tolist()
        size = sum(end - start for start, end in runs)
        shares = [(end - start) / size for start, end in runs]
        evidence = {
            **splices,
            **dict(zip(near.merits, (self._merits[:, used] @ shares).tolist(), strict=True)),
            "weakest_support": float(near.support[used].min()),
            "opens_message": float(self.words[path[0] - 1] == 0),
            "ends_message": float(self.words[path[-1] + 1] == 0),
            "first_sentence": float(self.words[self.first[max(runs, key=lambda run: run[1] - run[0])[0]] - 1] == 0),
            "main_share": max(shares),
            "unspliced": float(not splices),
        }
        return Candidate(text, style, tuple(dict.fromkeys(lines.about["key"][used].tolist())), evidence)

    def trace(self, path: Sequence[int]) -> tuple[list[tuple[int, int]], Counter[str]]:
        """The path as a few runs [start, end), and its splices. A jump that changed no word is no splice."""
        words = self.words
        runs = [(path[0], path[0] + 1)]
        splices: Counter[str] = Counter()
        for at, position in enumerate(path[1:], 1):
            start, end = runs[-1]
            if position == BREAK:
                continue
            if path[at - 1] != BREAK and words[end] == words[position]:
                runs[-1] = (start, end + 1)
                continue
            runs.append((position, position + 1))
            shared = 1
            while shared < min(at, 4) and words[position - shared - 1] == words[path[at - shared - 1]]:
                shared += 1
            before = self.lines.traits[path[at - 1]]
            if path[at - 1] == BREAK or before & Trait.STOP.value:
                splices["sentence_joins"] += 1
            else:
                splices["clause_joins" if before & Trait.PAUSE.value else f"splices_{shared}"] += 1
        return runs, splices

    def _is_quotation(self, path: Sequence[int]) -> bool:
        return self.lines.words[path][self.is_word[path]].tobytes() in self._unpunctuated

    def _gives_away(self, path: Sequence[int]) -> bool:
        """Whether it has six words in a row from a member, rare enough to be personal."""
        words, telling = self.words, self.near.telling[path]
        for at in np.flatnonzero(telling).tolist() if telling.sum() >= 1 else ():
            shift, low, high = path[at] - at, at, at + 1
            while low > 0 and words[path[low - 1]] == words[shift + low - 1] != 0:
                low -= 1
            while high < len(path) and words[path[high]] == words[shift + high] != 0:
                high += 1
            if telling[low:high].sum() >= 1 and len(plain_words(self.lines.spell(path[low:high]))) >= COPY_WORDS:
                return True
        return False

    def _spell(self, path: Sequence[int]) -> str:
        spell = self.lines.forms.spell
        tokens = [" " * (token & 1) + spell(token >> 1) for token in self.lines.tokens[path].tolist()]
        for at, position in enumerate(path):
            if position == BREAK:
                wide = is_wide(tokens[at - 1].strip())
                tokens[at] = ("。" if wide else ".") * bool(self.is_word[path[at - 1]]) + " " * (not wide)
        for at in _unmatched(tokens):
            between = at + 1 < len(path) and tokens[at + 1][:1].isalnum() and not is_wide(tokens[at + 1])
            tokens[at] = " " if between else tokens[at][:-1]
        text = " ".join("".join(tokens).split())
        # A clause that now opens the reply takes the capital that its sentence had.
        capital = self.first[path[0]] != path[0] and self.lines.traits[self.first[path[0]]] & Trait.CAPITAL.value
        return text[:1].upper() + text[1:] if capital else text


def without_quotations(candidates: list[Candidate]) -> list[Candidate]:
    """The new sentences alone, unless there are so few that the filters might leave none."""
    different = list({candidate.text: candidate for candidate in candidates}.values())
    new = [candidate for candidate in different if not candidate.evidence["unspliced"]]
    return new if len(new) >= _FEW else different


def _unmatched(tokens: list[str]) -> list[int]:
    """Brackets and quotation marks whose other half was left behind in its message."""
    waiting: list[int] = []
    alone = []
    for at, token in enumerate(tokens):
        sign = token.strip()
        if waiting and sign == _CLOSERS[tokens[waiting[-1]].strip()] and (sign not in _CLOSERS or token == sign):
            waiting.pop()
        elif sign in _CLOSERS and (sign != _CLOSERS[sign] or token != sign or at == 0):
            waiting.append(at)
        elif sign in _CLOSERS.values() and not (sign in "'’" and tokens[at - 1][-1:].isalnum()):  # the dogs' dinner
            alone.append(at)
    return alone + waiting
