"""Whom a line that was said to the bot may be repeated to, by its words alone."""

from collections.abc import Sequence

from brain.message import Mark
from brain.text.sensitivity import is_sensitive
from brain.text.utterances import MOST_SENTENCES, Utterance
from brain.text.whereabouts import shows_way_in


def mark_for(said: Sequence[Utterance], before: str = "") -> str:
    """The Mark of a line that was said to the bot, if it tells anything or is personal.

    `before` is the last `subject_mark`.
    """
    stating = [each for each in said if each.states]
    if is_personal(said):
        return Mark.PERSONAL
    if not stating or len(said) > MOST_SENTENCES:
        return ""
    return Mark.PERSONAL if stating[0].continues and before != Mark.TOLD else Mark.TOLD


def is_personal(said: Sequence[Utterance]) -> bool:
    """Whether a message with these sentences is for its teller alone."""
    states = any(each.states for each in said)
    if any(each.confides or (each.personal and (each.content or (each.asks and states))) for each in said):
        return True
    return states and seem_sensitive(said)


def seem_sensitive(said: Sequence[Utterance]) -> bool:
    """One by one, or together: "Tom has a shed. The word for it is marigold"."""
    if len(said) == 1:
        return said[0].sensitive
    first, texts = said[0], [each.text for each in said]
    if first.asks and first.is_open and said[1].continues:  # "who stole it?" "Paul" is "Paul stole it"
        stated = f"{texts[1].rstrip('.!')} {texts[0].partition(' ')[2].rstrip('?')}"
        if Utterance(stated, first.book).sensitive:
            return True
    return not first.announces and (is_sensitive("\n".join(texts)) or shows_way_in(" ".join(texts), first.book))


def subject_mark(said: Sequence[Utterance]) -> str:
    """The Mark for a line that goes on from this one with a pronoun. Empty if it sets no subject."""
    setting = [each for each in said if each.sets_subject]
    return (
        "" if not setting else Mark.PERSONAL if any(each.personal or each.sensitive for each in setting) else Mark.TOLD
    )
