"""The largest common pattern of two sentences, and the genes that it leaves (Vrajitoru 4.1)."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import TypeVar

from brain.message import MynahError
from brain.text.tokens import Trait, fold, spaced_tokens, traits

_Token = TypeVar("_Token")
_LONGEST = 200  # tokens in a sentence given to `crossover`
_MOST_GENES = 12  # that differ, which makes 4,094 children


def largest_common_pattern(a: Sequence[object], b: Sequence[object], sizes: Sequence[int]) -> list[tuple[int, int]]:
    """The places in `a` and `b` of their common subsequence with the most characters. `sizes` goes with `a`."""
    most = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in reversed(range(len(a))):
        word, size, row, below = a[i], sizes[i], most[i], most[i + 1]
        for j in reversed(range(len(b))):
            row[j] = size + below[j + 1] if size and word == b[j] else max(below[j], row[j + 1])
    pattern, i, j = [], 0, 0
    while most[i][j]:
        if sizes[i] and a[i] == b[j]:
            pattern.append((i, j))
            i, j = i + 1, j + 1
        elif most[i + 1][j] >= most[i][j + 1]:
            i += 1
        else:
            j += 1
    return pattern


def genes(a: list[_Token], b: list[_Token], pattern: Iterable[tuple[int, int]]) -> list[tuple[list[_Token], ...]]:
    """Both parents' versions of each gene. A gene brings the pattern's next word along, spelled to follow it."""
    cuts = [(0, 0), *((i + 1, j + 1) for i, j in pattern), (len(a), len(b))]
    return [(a[i:k], b[j:m]) for (i, j), (k, m) in pairwise(cuts)]


def crossover(a: str, b: str) -> tuple[list[str], list[str]]:
    """The largest common pattern of two sentences, and every new sentence that uniform crossover can make of them."""
    first, second = spaced_tokens(a), spaced_tokens(b)
    if not 0 < len(first) <= _LONGEST or not 0 < len(second) <= _LONGEST:
        raise MynahError(f"A sentence to cross is empty or too long. Give two of 1 to {_LONGEST} words and signs.")
    words = [[fold(token.strip()) for token in tokens] for tokens in (first, second)]
    sizes = [len(word) if traits(word) & Trait.WORD.value else 0 for word in words[0]]
    pattern = largest_common_pattern(words[0], words[1], sizes)
    shared = [words[0][i] for i, _ in pattern]
    if final_mark(words[0][-1]) != final_mark(words[1][-1]):
        return shared, []
    choices = [dict.fromkeys(map("".join, gene)) for gene in genes(first, second, pattern)]
    if sum(len(versions) > 1 for versions in choices) > _MOST_GENES:
        raise MynahError(f"These sentences differ in over {_MOST_GENES} places, too many to list. Try shorter ones.")
    parents = {"".join(tokens).strip() for tokens in (first, second)}
    children = dict.fromkeys("".join(chosen).strip() for chosen in product(*choices))
    return shared, [child for child in children if child not in parents]


def final_mark(token: str) -> str:
    """Chat leaves the full stop out, so a sentence with no mark counts as having one."""
    if traits(token) & Trait.ASKS.value:
        return "?"
    return "!" if token[-1] in "!！" else "."
