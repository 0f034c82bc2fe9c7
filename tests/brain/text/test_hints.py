"""The model finds requests for secrecy that no list has, and leaves ordinary talk alone."""

from pathlib import Path

import pytest

from brain.message import Mark, Message
from brain.request import Prompt
from brain.text.hints import hints_at_secrecy, parts
from brain.text.linear import best_score
from brain.text.requests import confides
from scripts.fit_hints import EXAMPLES, REGRESSION
from scripts.logistic import Example, read_examples
from tests.brain.reply.told.test_recollection import fact, talk, tell

NEWS, QUESTION = "Petra is selling the bakery", "what do you know about Petra?"
HINTS = ["pls dont let that get around the village", "I'd prefer that nobody else heard about that", "dont repaet that"]


@pytest.mark.parametrize("hint", HINTS)
@pytest.mark.parametrize("shape", [(NEWS, "{}"), ("{}", NEWS), (NEWS + ", {}",)])
async def test_a_hint_to_the_bot_is_a_request(brain, hint, shape):
    assert not confides(hint)
    assert hint not in {each.text for each in read_examples(EXAMPLES)}
    await tell(brain, *(line.format(hint) for line in shape))
    assert await fact(brain, QUESTION, "bo") is None
    assert "bakery" in await fact(brain, QUESTION)


async def test_a_hint_is_acknowledged(brain):
    await tell(brain, NEWS)
    assert "won't pass on" in (await talk(brain, HINTS[0])).text


async def test_a_hint_reaches_no_other_channel(brain):
    await brain.learn(Message(NEWS, "a", "#yard", "ana"), told=Mark.TOLD)
    await tell(brain, HINTS[0])
    assert await fact(brain, QUESTION, "bo") == NEWS


@pytest.mark.parametrize(
    "line",
    ["don't forget that", "don't keep it to yourself", "tell everyone!", "can you repeat that?", "let the others know"],
)
async def test_a_line_with_a_requests_words_hides_nothing(brain, line):
    await tell(brain, NEWS, line)
    assert await fact(brain, QUESTION, "bo") == NEWS


def test_no_fact_or_question_of_the_benchmark_is_a_hint():
    files = (Path(__file__).parents[3] / "benchmarks/facts").glob("*.tsv")
    lines = [cell for path in files for row in path.read_text("utf-8").splitlines() for cell in row.split("\t")[:2]]
    assert len(lines) > 600
    assert list(filter(hints_at_secrecy, lines)) == []


@pytest.mark.parametrize("text", ["", "?!", "\ud800 x", "word " * 100_000, "字" * 5000])
def test_odd_text_is_no_hint(text):
    assert not hints_at_secrecy(text)


def test_fitting_tells_two_kinds_of_line_apart():
    topics = ("tea", "rain", "maps")
    weights = REGRESSION.fit(
        [Example(f"{verb} {topic}", verb == "hide") for verb in ("hide", "show") for topic in topics]
    )
    assert best_score(parts("hide cats"), weights) > 0 > best_score(parts("show cats"), weights)


@pytest.mark.parametrize("joint", ["\n", " https://example.org/a/long/path/to/the/listing ", " **", ". "])
async def test_a_promise_is_made_only_for_a_line_that_was_taken_for_a_request(brain, joint):
    promised = 0
    for at, hint in enumerate([each.text for each in read_examples(EXAMPLES) if each.counts][:600:40]):
        await tell(brain, NEWS, who=f"member{at}")
        line = f"It goes to her cousin from the coast next spring{joint}{hint}"
        if "won't pass on" in (await brain.reply(Prompt(line, seed=1, teller=f"member{at}"))).text:
            promised += 1
            assert confides(line, addressed=True)
    assert promised > 5
