"""Who answers: a told fact; the brain; while it is young, the phrasebook and the starter brain; or a stock line."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brain.index.arrays import Array, distinct
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.keys import digest
from brain.message import Kind
from brain.reply.candidate import Candidate
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.query import Query, read_prompt
from brain.reply.context.retrieval import Similar, find_similar
from brain.reply.gestures import as_action, reaction
from brain.reply.guards.filters import Filters
from brain.reply.memory import Memory
from brain.reply.pipeline import compose, find_voice
from brain.reply.rank.model import GOOD_SCORE, POOR_SCORE
from brain.reply.styles.fallback import stock_lines
from brain.reply.styles.table import STOCK_ANSWERS, style_for
from brain.reply.turn import Turn, take_turn
from brain.request import Gesture, Prompt, Reply
from brain.text.tokens import fold, tokenize
from brain.upwrite.structure import Structure

GROWN = 1000
"""From this many messages on, the starter brain speaks only when the brain has nothing at all to say."""
_PRACTISED = 3  # answers to messages just like a piece of small talk, from which the brain's own may be better
_FAMILIAR = 0.45  # how like one of its lines a prompt must be for the starter brain to have a real answer
_JUST_LIKE = 0.75


def answer(
    index: Index, structure: Structure | None, prompt: Prompt, memory: Memory, votes: Mapping[str, float], seed: int
) -> Reply | None:
    seed ^= digest(prompt.text)  # or one seed for a file of prompts would toss every coin the same way
    index = _without_ignored(index, prompt.ignored) if prompt.ignored else index
    young, turn = index.size < GROWN, Turn()
    if (prompt.teller or young or len(index.told[0])) and prompt.voice is None and not prompt.required:
        turn = take_turn(index, prompt, memory, seed, young=young)
    reply = turn.reply if turn.final else None
    if _is_free(prompt) and len(index.told[0]):
        index = index.overheard  # a told fact comes back whole or not at all, unless a remix is asked for
    may_react = Gesture.REACTION in prompt.gestures and not (reply and reply.sources)
    if may_react and (prompt.unprompted or seed % 2):  # half of those who address it get words all the same
        reply = reaction(index, prompt, memory) or reply
    practised = _answers_to_like(index, prompt.text) if turn.small_talk and not reply else None
    if practised is not None and len(practised) < _PRACTISED:
        reply = turn.reply
    if not reply:
        reply = _from_styles(index, structure, replace(prompt, text=turn.text or prompt.text), memory, votes, seed)
        if turn.reply and not (reply and _is_better(reply, turn, practised, index, prompt)):
            reply = turn.reply
        elif reply and Gesture.ACTION in prompt.gestures:
            reply = as_action(index, reply)
    return reply and replace(reply, subject=turn.subject)


def _is_free(prompt: Prompt) -> bool:
    return prompt.style == "auto" and not prompt.required and prompt.voice is None


def _without_ignored(index: Index, ignored: frozenset[str]) -> Index:
    """The index less what these people told the bot."""
    about = index.told[1]
    rows = about["row"][np.isin(about["author"], [name_hash(each) for each in ignored])]
    return index.over(index.segments, np.union1d(index.hidden_rows, rows)) if len(rows) else index


def _is_better(reply: Reply, turn: Turn, practised: Array | None, index: Index, prompt: Prompt) -> bool:
    """Whether a style's reply is better than a line from the phrasebook."""
    if reply.pattern or not reply.sources:
        return bool(reply.pattern)
    if practised is not None:  # "it works" is a fine line, but no answer to "hello"
        return bool(np.isin(reply.sources, practised).any()) and reply.scores["total"] >= POOR_SCORE
    if turn.options and set(turn.options).isdisjoint(map(fold, tokenize(reply.text))):
        return False
    if index.size >= GROWN:  # people keep a grown brain for its own voice
        return reply.scores["total"] >= POOR_SCORE
    topic = read_prompt(index, prompt.text, (), ()).keywords.topical
    takes_up = turn.heard and np.isin(topic, encode([reply.text], index.language).stems).any()
    return bool(takes_up) or (reply.scores["total"] >= GOOD_SCORE and _knows(index, topic))


def _answers_to_like(index: Index, text: str) -> Array:
    """The keys of members' answers to messages just like this one."""
    if not index.usable:
        return np.empty(0, np.int64)
    similar = _similar(index, text)
    answers = distinct(index.answers(similar.lines.about["key"][similar.similarity >= _JUST_LIKE])[0])
    return index.lines(answers[~index.of_kind(answers, Kind.BOT)]).about["key"]


def _from_styles(
    index: Index, structure: Structure | None, prompt: Prompt, memory: Memory, votes: Mapping[str, float], seed: int
) -> Reply | None:
    style = style_for(index, prompt, find_voice(index, prompt.voice))
    own = compose(index, prompt, style, memory, seed, votes, structure) if index.usable else None
    score, young = own.scores["total"] if own else -math.inf, index.size < GROWN
    if not prompt.unprompted and (
        prompt.voice is not None or (own and own.pattern) or (score >= POOR_SCORE and not young)
    ):
        return own
    query = read_prompt(index, prompt.text, prompt.required, ())
    if prompt.unprompted:
        return own if score >= GOOD_SCORE and len(query.keywords.topical) else None
    knows = _knows(index, query.keywords.topical)
    is_lost = score < POOR_SCORE and not knows and topical_rarity(index, query.terms).any()
    asking = _ask_for_more(index, prompt, query, memory, seed) if is_lost and _is_free(prompt) else None
    if own and (knows or not young):
        return asking or own
    if not young and prompt.style not in ("auto", "markov"):
        return None

    from brain.reply.starter import starter_index  # a grown brain never pays for loading it

    starter = starter_index(index.language.code)
    if asking and _similar(starter, prompt.text).similarity.max(initial=0) < _FAMILIAR:
        return asking
    if index.usable:  # the brain has had the operator's patterns, and the starter brain cannot tell what they quote
        prompt = replace(prompt, persona=replace(prompt.persona, patterns=()))
    # The starter brain is too small to splice well, and its lines are nobody's own.
    borrowed = compose(starter, prompt, STOCK_ANSWERS if style.mixed else style, memory, seed, {})
    # The brain's own words need to be better by a margin that shrinks to nothing as it grows.
    if not borrowed or (own and score - borrowed.scores["total"] > math.log(GROWN / index.size) / 8):
        return own
    return replace(borrowed, sources=(), starter=True)


def _ask_for_more(index: Index, prompt: Prompt, query: Query, memory: Memory, seed: int) -> Reply | None:
    """A stock line such as "Tell me more.". It does not repeat the subject, which may be a forgotten word."""
    filters = Filters(index, prompt, [said.reply for said in memory.said])
    lines = [text for text in stock_lines(index, query) if filters.fault(Candidate(text)) is None]
    return Reply(str(np.random.default_rng(seed).choice(lines)), "template", scores={"total": 0}) if lines else None


def _similar(index: Index, text: str) -> Similar:
    return find_similar(index, read_prompt(index, text, (), ()).terms, [])


def _knows(index: Index, stems: Array) -> bool:
    """Whether the brain was told something of any of these. Having only been asked is not enough."""
    lines = index.lines(distinct(index.postings(stems, 20)[0]))
    told = ~lines.asks & ~lines.of_kind(Kind.BOT)
    return bool(told.any() or len(index.answers(lines.about["key"][lines.asks])[0]))
