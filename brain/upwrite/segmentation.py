"""Words from characters alone.

Agglutination proposes the words. It is greedy, so it leaves early mistakes (`th|ere|is`) and lumps (`ofthe`).
The text is therefore parsed afresh into its cheapest words, with a bonus for those that stand free: after a
real word, and before it, the next character is suddenly hard to predict.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import regex

from brain.index.arrays import firsts
from brain.upwrite.agglutination import BREAK, Floats, Ints, agglutinate, pack, to_text

LONGEST_WORD = 20
PARSES = 3
INNER_SHARE = 0.3
BLOCK = 1_000_000
"""Characters learned from at once. A longer text goes in equal parts, so that memory is bounded."""
STRETCH = 200
"""A long line is parsed in stretches of this many of agglutination's words, side by side."""

# A letter keeps its accents and vowel signs. Anything else that is not white space stands alone.
_UNIT = regex.compile(r"\X")


def segment(lines: Sequence[str]) -> list[str]:
    """Each line with one space at each word boundary. Case is ignored, and spaces and punctuation end words."""
    whole = "\n".join(" ".join(line.split()) for line in lines)
    spaced = "".join(_segment_block(block) for block in _blocks(whole))
    return [" ".join(line.split()) for line in spaced.split("\n")] if lines else []


def _blocks(whole: str) -> Iterator[str]:
    parts = len(whole) // BLOCK + 1
    cuts = [len(whole) * part // parts for part in range(parts + 1)]
    # Cut at a line's end, where one is near.
    cuts = [max(cut, whole.find("\n", cut, cut + BLOCK // 10)) if cut else 0 for cut in cuts]
    return (whole[start:end] for start, end in pairwise(cuts))


def _segment_block(block: str) -> str:
    units = _UNIT.findall(block)
    ids: dict[str, int] = {}
    symbol = {
        unit: ids.setdefault(unit.lower(), len(ids) + 1) if unit[0].isalnum() else BREAK
        for unit in dict.fromkeys(units)
    }
    starts = word_starts(to_text([[symbol[unit] for unit in units]]))[1:] - 1
    return " ".join("".join(units[start:end]) for start, end in pairwise(starts.tolist()))


def word_starts(text: Ints) -> Ints:
    """Where each word of a text of characters begins. Each break counts as a word."""
    starts: Ints = np.arange(len(text))
    proposed = [np.empty((2, 0), np.int32)]  # the start and length of every join, even those later joined again
    for _, _, kept in agglutinate(text, int(text.max()) + 1):
        starts, new = starts[kept], np.flatnonzero(np.diff(kept) > 1)
        proposed.append(np.array([starts[new], starts[new + 1] - starts[new]], np.int32))
    fences = np.union1d(starts[::STRETCH], np.flatnonzero((text == BREAK) | (np.roll(text, 1) == BREAK)))
    joins = np.hstack(proposed)
    joins = joins[:, joins[1] <= LONGEST_WORD]
    lattice, freedom = _lattice(text, *joins)
    # A word that lives on only inside longer ones gets a small share of its uses, and one parse to prove itself.
    inner = INNER_SHARE * np.bincount(lattice[joins[1] - 1, joins[0]], minlength=len(freedom))
    for parse in range(PARSES):
        lengths = np.minimum(np.diff(starts, append=len(text)), len(lattice))
        counts = np.bincount(lattice[lengths - 1, starts], minlength=len(freedom)) + inner * (parse == 0)
        counts[lattice[0]] += 0.01  # so that every line has a parse
        counts[0] = 0
        with np.errstate(divide="ignore"):
            costs = -np.log2(counts / counts.sum()) - freedom
        starts = cheapest_parse(lattice, costs, fences)
    return starts


def _lattice(text: Ints, starts: Ints, lengths: Ints) -> tuple[Ints, Floats]:
    """The proposed word of each length at each place, or 0: shape (lengths, places). And how free each word stands."""
    lattice = np.zeros((lengths.max(initial=1), len(text)), np.int32)
    examples: list[Ints] = []
    after: list[Floats] = [np.zeros(1)]
    for length, (strings, rise) in enumerate(islice(_branching(text), len(lattice)), 1):
        places = starts[lengths == length] if length > 1 else np.arange(len(text))
        words, example = np.unique(strings[places], return_index=True)
        word_of = np.zeros(len(text), lattice.dtype)
        word_of[words] = sum(map(len, after)) + np.arange(len(words))
        lattice[length - 1] = word_of[strings]
        examples.append(places[example])
        after.append(rise[examples[-1]])
    backwards = enumerate(zip(examples, _branching(text[::-1]), strict=False), 1)
    before = [np.zeros(1), *(rise[len(text) - length - places] for length, (places, (_, rise)) in backwards)]
    return lattice, np.concatenate(before) + np.concatenate(after)


def _branching(text: Ints) -> Iterator[tuple[Ints, Floats]]:
    """For lengths 1, 2, 3...: an id for the string at each place, and how much its last character raises the
    entropy of the next, above what is usual at that length."""
    strings, shorter = _extend(np.zeros(len(text), np.int32), text)
    while True:
        text = np.append(text[1:], text[-1])  # which is a break
        longer, entropy = _extend(strings, text)
        rise = entropy - shorter
        # Each string that was seen twice or more counts once.
        counts = np.bincount(strings)
        usual = (np.bincount(strings, rise)[counts > 1] / counts[counts > 1]).sum() / max(int(np.sum(counts > 1)), 1)
        yield strings, rise - np.float32(usual)
        strings, shorter = longer, entropy


def _extend(strings: Ints, following: Ints) -> tuple[Ints, Floats]:
    """At each place: an id for the string with the character that follows it, and the entropy of that character."""
    keys = pack(strings, following)
    order = keys.argsort()
    keys.sort()
    new = firsts(keys)
    longer = np.empty(len(keys), np.int32)
    longer[order] = np.cumsum(new, dtype=np.int32) - 1
    del keys, order
    # Anything could have followed a break, so each one counts as a different character.
    outcomes = np.where(following == BREAK, 1, np.bincount(longer).astype(np.float32)[longer])
    totals = np.bincount(strings).astype(np.float32)[strings]
    return longer, np.bincount(strings, np.log2(totals / outcomes) / totals).astype(np.float32)[strings]


def cheapest_parse(lattice: Ints, costs: Floats, fences: Ints) -> Ints:
    """Viterbi: the starts of the cheapest words that cover the text and cross no fence. The first fence is at 0."""
    size = lattice.shape[1]
    ends = np.append(fences[1:], size)
    order = np.argsort(fences - ends, kind="stable")
    fences, ends = fences[order], ends[order]
    lengths = np.arange(1, len(lattice) + 1)[:, None]
    rest, chosen = np.zeros(size + len(lattice)), np.ones(size, np.int32)
    # All stretches step back from their ends together; the longest come first.
    for left, active in enumerate(np.searchsorted(fences - ends, -np.arange(ends[0] - fences[0])).tolist(), 1):
        places = ends[:active] - left
        totals = costs[lattice[:left, places]]
        totals[: left - 1] += rest[places + lengths[: left - 1]]
        chosen[places], rest[places] = totals.argmin(axis=0) + 1, totals.min(axis=0)

    begins = np.zeros(size, bool)
    while len(fences):
        begins[fences] = True
        fences = fences + chosen[fences]
        fences, ends = fences[fences < ends], ends[fences < ends]
    return np.flatnonzero(begins)
