"""The person transformation: what the speaker calls "my cat", the listener calls "your cat"."""

from brain.language import Language
from brain.text.tokens import fold, split_chunk


def swap_person(text: str, language: Language, before: str = "") -> str:
    """`before` is the word that will precede the text, which decides between "I" and "me"."""
    tokens = [(" " * (n == 0), token) for chunk in text.split() for n, token in enumerate(split_chunk(chunk))]
    words = [fold(before), *(fold(token) for _, token in tokens), "", ""]
    parts, at = [], 0
    while at < len(tokens):
        space, token = tokens[at]
        previous, word, following = words[at : at + 3]
        at += 1
        is_object = previous in language.before_objects or (bool(previous) and not following[:1].isalnum())
        if is_object and word in language.object_swaps:
            token = language.object_swaps[word]
        elif f"{word} {following}" in language.swaps:
            token = language.swaps[f"{word} {following}"]
            at += 1
        else:
            token = language.swaps.get(word, token)
        parts.append(space + token)
    return "".join(parts).strip()
