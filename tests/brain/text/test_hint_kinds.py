"""Kinds of request that the model must find, and kinds of talk that resemble them, in words it was not fitted on."""

import pytest

from brain.text.hints import parts
from brain.text.requests import confides
from scripts.fit_hints import EXAMPLES
from scripts.logistic import read_examples

REQUESTS = {
    "typos": ["dont tel anyoen", "keep it secert", "keep taht privte", "das ist gehiem"],
    "workplace": ["NDA applies here", "embargoed until Thursday", "internal only, thanks", "bitte nur intern"],
    "retraction": ["I retract what I wrote", "wish I hadn't mentioned that"],
    "subject": ["don't discuss my loan with the others"],
}
HARMLESS = {
    "of oneself": ["I can't keep a secret haha", "my aunt could never keep a secret"],
    "spoilers": ["no spoilers please, I'm behind", "don't spoil the last episode"],
    "workplace": ["the embargo was lifted today", "what does an NDA cover"],
    "forgetfulness": ["did you forget what I told you yesterday?"],
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_is_found(kind):
    assert [line for line in REQUESTS[kind] if not confides(line, addressed=True)] == []


@pytest.mark.parametrize("kind", HARMLESS)
def test_a_near_miss_is_no_request(kind):
    assert [line for line in HARMLESS[kind] if confides(line, addressed=True)] == []


def test_none_of_these_lines_is_an_example():
    lines = {line for kind in (*REQUESTS.values(), *HARMLESS.values()) for line in kind}
    assert not lines & {each.text for each in read_examples(EXAMPLES)}


@pytest.mark.parametrize("typo", ["secrt", "secert", "seccret"])
def test_a_typo_reads_as_its_word(typo):
    assert list(parts(f"keep it {typo}")) == list(parts("keep it secret"))


def test_a_word_that_looks_like_a_typo_stays_itself():
    assert list(parts("it is quite")) != list(parts("it is quiet"))
