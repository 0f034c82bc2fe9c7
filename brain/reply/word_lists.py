"""Lists of words, such as stop words and labels, as the index knows them."""

from functools import lru_cache

from brain.index.arrays import Array, distinct
from brain.index.encoder import encode
from brain.text.language import Language


@lru_cache(maxsize=32)
def list_stems(language: Language, *lists: frozenset[str]) -> Array:
    """The sorted stems of the words on some lists."""
    return distinct(encode([" ".join(words) for words in lists], language).stems)[1:]
