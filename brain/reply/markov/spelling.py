"""From a path to its text, with the spelling and spacing that its words had."""

from brain.index.arrays import Array
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.markov.paths import BREAK
from brain.text.brackets import unmatched
from brain.text.tokens import Trait, is_wide


def spell(near: Neighbourhood, path: Array) -> str:
    """A bracket, quotation mark or asterisk whose other half stayed behind in its message is left out."""
    lines = near.lines
    tokens = [" " * (token & 1) + lines.forms.spell(token >> 1) for token in lines.tokens[path].tolist()]
    for at, position in enumerate(path.tolist()):
        if position == BREAK:
            wide = is_wide(tokens[at - 1].strip())
            tokens[at] = ("。" if wide else ".") * bool(lines.is_word[path[at - 1]]) + " " * (not wide)
    for at in unmatched(tokens):
        between = at + 1 < len(path) and tokens[at + 1][:1].isalnum() and not is_wide(tokens[at + 1])
        tokens[at] = " " if between else tokens[at][:-1]
    text = " ".join("".join(tokens).split())
    # A clause that now opens the reply takes the capital that its sentence had.
    first = near.first[path[0]]
    return text[:1].upper() + text[1:] if first != path[0] and lines.traits[first] & Trait.CAPITAL.value else text
