"""The sieve that spares parsing told lines lets every answer through."""

from pathlib import Path

import numpy as np
import pytest

from brain.message import Mark, Message
from brain.reply.told.facts import may_hold, meanings, read_facts
from brain.reply.told.questions import Question
from brain.text.utterances import read

FACTS = Path(__file__).parents[4] / "benchmarks" / "facts"
ODD = [
    ("The boathouse is by the lake.", "when does the boathouse open?"),
    ("It opens at nine.", "when does the pool finish?"),
    ("The pool shuts at ten.", "is the pool on Thursday?"),
    ("@omar plays the tuba.", "what instrument does omar play?"),
    ("Lena comes from Bali.", "where is Lena from?"),
]


@pytest.mark.parametrize(("language", "files"), [("en", "en*"), ("de", "de*"), ("en", "de*")])
async def test_every_line_with_an_answer_passes_and_most_others_do_not(brain, language, files):
    rows = [row.split("\t") for path in sorted(FACTS.glob(files)) for row in path.read_text("utf-8").splitlines()]
    await brain.set_language(language)
    for number, (told, *_) in enumerate([*rows, *ODD]):
        await brain.learn(Message(told, str(number), "#lab", f"member{number // 2 % 5}"), told=Mark.TOLD)
    await brain.flush(index=True)
    index = brain.index
    places, authors = np.arange(len(index.told[0])), index.told[1]["author"].tolist()
    facts = [(at, fact) for at in places for fact in read_facts(index, places[at : at + 1], True, authors[at])]
    answers, shares = 0, []
    for _, text, *_ in (*rows, *ODD):
        asked = read(text, index.language)[-1]
        question = Question(asked, meanings(asked.book, index.language), ["boathouse"])
        if question.terms:
            passed = question.may_answer(may_hold(index, places, question.stems))
            answering = [at for at, fact in facts if question.merit(fact)]
            assert passed[answering].all(), text
            answers += bool(answering)
            shares.append(passed.mean())
    assert answers > len(rows) / 2 and np.median(shares) < 0.2
