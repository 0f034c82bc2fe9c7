"""The person transformation: what the speaker calls "my cat", the listener calls "your cat"."""

from brain.text.language import Language
from brain.text.tokens import fold, spaced_tokens


def swap_person(text: str, language: Language, before: str = "") -> str:
    """`before` is the word that will precede the text, which decides between "I" and "me", and "am" and "are"."""
    tokens = spaced_tokens(text)
    words = [fold(before), *(fold(token.strip()) for token in tokens), "", ""]
    parts, at = [], 0
    while at < len(tokens):
        token = tokens[at].strip()
        space = " " * (token != tokens[at])
        previous, word, following = words[at : at + 3]
        is_object = previous in language.before_objects or (bool(previous) and not following[:1].isalnum())
        if at == 0 and (agreeing := _agreeing(previous, word, language)):
            token = agreeing
        elif f"{word} {following}" in language.swaps:
            token = language.swaps[f"{word} {following}"]
            at += 1
        elif is_object and word in language.object_swaps:
            token = language.object_swaps[word]
        elif not (previous[:1].isdigit() and word in language.ignored):  # as in "5 am"
            token = language.swaps.get(word, token)
        parts.append(space + token)
        at += 1
    return "".join(parts).strip()


def _agreeing(subject: str, verb: str, language: Language) -> str | None:
    """The verb of a pair such as "you are", when the subject has been swapped already."""
    for said, swapped in language.swaps.items():
        first, _, second = swapped.partition(" ")
        if second and said.endswith(f" {verb}") and fold(first) == subject:
            return second
    return None
