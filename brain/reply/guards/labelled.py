"""Words that may be secrets although they look like words: made-up ones, and those near a label or in a sensitive line.

A label is a word such as `password` or `diagnosis`. The index decides, so this holds whenever the lines were stored.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from brain.index.arrays import Array, among, distinct, numbered, pair_keys, where
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.lines import Forms, Lines
from brain.message import Kind, Mark
from brain.reply.guards.common_use import COMMON, EVERYDAY, is_uncommon
from brain.reply.guards.sensitive import are_sensitive
from brain.reply.word_lists import list_stems
from brain.text.dictionary import SHORTEST, is_made_up
from brain.text.labels import ADDRESSES, AFTER, BEFORE, CREDENTIAL_PAIRS, CREDENTIALS, DELICATE, LOCKS, OWN_AFTER, REACH
from brain.text.language import Language

_WORD_CROWD = 2 * COMMON  # members, too many to be passing a password on
_SHARE = 1 / 3  # of a member's uses. In a brain of one or two authors, most words are near a label now and then
_FEW_LINES = 6  # reading them is slow
_OWN = ("author", "person")
_ENGLISH = frozenset({"the", "you", "and", "it", "that", "what", "with", "have", "this"})
_ENGLISH_SHARE = 0.2  # uses of those for each line, in a brain that speaks English


class _Labels(NamedTuple):
    """Sorted stems, and the sorted `pair_keys` of the credentials that take two tokens."""

    credentials: Array
    others: Array
    pairs: Array
    harmless: Array  # never private themselves


def labelled_words(index: Index, lines: Lines, asked: frozenset[str] = frozenset()) -> Array:
    """Whether each position has an uncommon word that is made up or labelled, or one of such a pair of words.

    A word that is among those `asked` about is no news to the asker, so only a label keeps it in.
    """
    topical = _is_topical(index, lines.forms)
    rare, frequency = _rare(index, lines.forms, topical)
    # A passphrase may be made of common words.
    at = where(topical[lines.form[:-1]] & topical[lines.form[1:]])
    first, pair = numbered(pair_keys(lines.words)[at])
    news = np.array([not asked or lines.forms.spell(form).lower() not in asked for form in rare.tolist()], bool)
    pairs, made_up = lines.words[at[first, None] + np.arange(2)], _made_up(index, lines.forms, rare, frequency, news)
    private = _are_secret(index, lines.forms.stems[rare], pairs, made_up, news)
    found = among(rare[private[: len(rare)]], lines.form)
    found[at[private[len(rare) :][pair]][:, None] + np.arange(2)] = True
    return found


def labelled_forms(index: Index, forms: Forms) -> Array:
    """Those that are uncommon and labelled, each by itself."""
    rare, _ = _rare(index, forms, _is_topical(index, forms))
    return rare[_are_secret(index, forms.stems[rare], np.empty((0, 2), np.int64), [], np.ones(len(rare), bool))]


def is_english(index: Index) -> bool:
    """By its words, as many a brain in another language is left at English."""
    return bool(index.frequency(list_stems(index.language, _ENGLISH)).sum() >= _ENGLISH_SHARE * index.size)


def _is_topical(index: Index, forms: Forms) -> Array:
    return (forms.sizes > 0) & ~among(_labels(index.language).harmless, forms.stems)


def _rare(index: Index, forms: Forms, topical: Array) -> tuple[Array, Array]:
    """The topical forms that were heard, but not every day; and in how many lines."""
    frequency = index.frequency(forms.stems)
    rare = where(topical & (frequency > 0) & (frequency <= EVERYDAY))
    return rare, frequency[rare]


def _made_up(index: Index, forms: Forms, rare: Array, frequency: Array, news: Array) -> list[int]:
    """Places in `rare`. Where there are too few members to make a word common, repeating it does."""
    long = (forms.alphabetic[rare] >= SHORTEST) & ((frequency < COMMON) | index.has_bystanders)
    found = [place for place in where(long & news).tolist() if is_made_up(forms.spell(rare[place]))]
    return found if found and is_english(index) else []


def _are_secret(index: Index, stems: Array, pairs: Array, made_up: list[int], news: Array) -> Array:
    """For some stems and then some pairs of words: whether it is uncommon, and there is a reason to suspect it."""
    count = len(stems) + len(pairs)
    numbers, item = _uses(index, stems, pairs)
    if not len(numbers):
        return np.zeros(count, bool)
    users = item << 32 | index.people(numbers)
    few = (np.bincount(distinct(users) >> 32) < _WORD_CROWD)[item]
    if not few.any():
        return np.zeros(count, bool)
    numbers, item = numbers[few], item[few]
    suspect = _mostly_labelled(index, numbers, users[few], len(stems), len(pairs))
    suspect[made_up] = True
    unsure = (np.append(news, np.zeros(len(pairs), bool)) & ~suspect)[item]
    suspect[: len(stems)] |= _mostly_sensitive(index, stems, numbers[unsure], item[unsure])
    if not suspect.any():
        return suspect
    return is_uncommon(index, numbers[suspect[item]], item[suspect[item]], np.zeros(count, np.intp))


def _uses(index: Index, stems: Array, pairs: Array) -> tuple[Array, Array]:
    """The sorted lines that hold each. All of them, or newer uses could push the labelled one out."""
    numbers, item = index.postings(stems, EVERYDAY) if len(stems) else (stems, stems)
    if len(pairs):
        places = index.occurrences(pairs, EVERYDAY)
        numbers, item = np.append(numbers, places.lines), np.append(item, places.gram + len(stems))
    order = numbers.argsort()
    return numbers[order], item[order]


def _mostly_labelled(index: Index, numbers: Array, users: Array, words: int, pairs: int) -> Array:
    """For some words and then some pairs: whether anyone uses it mostly near labels.

    `numbers` are the sorted lines that hold them, and `users` has each one's item and author, side by side.
    """
    first, line = numbered(numbers)
    by_credential, by_any = (each[line] for each in _near_labels(index, numbers[first]))
    found, item = np.zeros(words + pairs, bool), users >> 32
    if (labelled := by_credential | (by_any & (item < words))).any():
        first, user = numbered(users)
        found[item[first[np.bincount(user, labelled) >= _SHARE * np.bincount(user)]]] = True
    return found


def _mostly_sensitive(index: Index, stems: Array, numbers: Array, item: Array) -> Array:
    """For each stem, given the sorted lines that hold some: whether at least half of its few lines are sensitive."""
    uses = np.bincount(item, minlength=len(stems))
    if not len(read := where(uses[item] <= _FEW_LINES)):
        return np.zeros(len(stems), bool)
    (first, line), sought = numbered(numbers[read]), distinct(stems[item[read]])
    lines = index.lines(chosen := numbers[read][first])
    found = are_sensitive(index, chosen, lines, among(sought, lines.stems))
    return 2 * np.bincount(item[read], found[line], len(stems)) >= np.maximum(uses, 1)


def surroundings(index: Index, uses: Array) -> tuple[Array, Array]:
    """[use, few] the lines whose labels reach each of these sorted lines; and all those, with the lines they answer."""
    last, steps = index.size + len(index.hidden_rows) - 1, np.arange(-AFTER, BEFORE + 1)
    nearby = distinct((uses[:, None] + np.arange(1 - REACH, REACH)).clip(0, last).ravel())
    asked = nearby[among(np.sort(index.about(uses, "question")), index.about(nearby, "key"))]
    channels = index.about(nearby, "channel").astype(np.int64)
    channels[(index.about(nearby, "to") == name_hash(Mark.REACTION)) | index.of_kind(nearby, Kind.BOT)] = -1
    around = np.hstack(
        [
            (uses[:, None] + steps).clip(0, last),
            _in_group(channels, nearby, uses, steps),
            # An author may change nick, and may share a `user@host`.
            *(_in_group(index.about(nearby, own), nearby, uses, np.arange(-OWN_AFTER, 0)) for own in _OWN),
        ]
    )
    return around, distinct(np.append(asked, around))


def near_lost_labels(index: Index, lines: Array) -> Array:
    """Whether each of these sorted lines stood near a label that is not in the index."""
    return among(index.guarded.near_labels, index.about(lines, "key"))


def _near_labels(index: Index, uses: Array) -> tuple[Array, Array]:
    """Whether each of these sorted lines is near a credential's label; and whether it has or answers any label."""
    labels, questions = _labels(index.language), index.about(uses, "question")
    around, read = surroundings(index, uses)
    lines = index.lines(read)  # personal ones too, which no search finds

    def with_any(is_label: Array) -> tuple[Array, Array]:
        places = distinct(lines.line[is_label])
        places = places[~among(index.hidden_rows, lines.about["row"][places])]
        return read[places], among(np.sort(lines.about["key"][places]), questions)

    is_credential = _is_credential(labels, lines)
    credentials, gives = with_any(is_credential)
    labelled, answers = with_any(is_credential | among(labels.others, lines.forms.stems)[lines.form])
    close = among(credentials, around.ravel()).reshape(around.shape).any(axis=1)
    return close | gives | near_lost_labels(index, uses), answers | among(labelled, uses)


def has_credential(index: Index, lines: Lines) -> Array:
    """Whether each line has a label such as `password`."""
    return np.bincount(lines.line[_is_credential(_labels(index.language), lines)], minlength=len(lines)) > 0


def _is_credential(labels: _Labels, lines: Lines) -> Array:
    found: Array = among(labels.credentials, lines.forms.stems)[lines.form]
    found[:-1] |= among(labels.pairs, pair_keys(lines.words))
    return found


def _in_group(groups: Array, nearby: Array, uses: Array, steps: Array) -> Array:
    """[use, step] the line so many steps from it among the `nearby` ones of its group, or else the use itself."""
    grouped = groups.astype(np.int64) << 31 | nearby
    own = grouped[nearby.searchsorted(uses)]
    grouped.sort()
    away: Array = grouped.take(grouped.searchsorted(own)[:, None] + steps, mode="clip") - own[:, None]
    return uses[:, None] + away * (abs(away) < REACH)


@cache
def _labels(language: Language) -> _Labels:
    pairs = encode(CREDENTIAL_PAIRS, language)
    return _Labels(
        credentials=list_stems(language, CREDENTIALS),
        others=list_stems(language, LOCKS, ADDRESSES, DELICATE),
        pairs=distinct(pair_keys(pairs.words)[pairs.starts[:-1] + 1]),
        harmless=list_stems(language, CREDENTIALS, LOCKS, ADDRESSES, language.ignored, language.dialogue),
    )
