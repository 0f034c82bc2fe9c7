import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.text import secrets
from brain.text.cleaning import SPAN_CUES, cut_spans
from brain.text.sieve import Sieve

SECRETS, SPANS = Sieve(secrets.SECRET_CUES), Sieve(SPAN_CUES)
many = settings(derandomize=True, max_examples=500, deadline=None, database=None)


def test_only_ascii_texts_with_no_cue_pass():
    texts = ["", "a PW", "up", "w", "the Password", "7", "café", "swords", "pw", "last"]
    assert Sieve(["pw", "password", "7"]).passing(texts) == {"", "up", "w", "last"}
    assert Sieve(["7"]).passing(["é"]) == set()


@pytest.mark.parametrize("look", [secrets._MAYBE_LABEL, secrets._MAYBE_S, secrets._MAYBE_SPELLED])
def test_whatever_a_quick_look_for_secrets_finds_has_a_cue(look):
    letters = "abcdefghijklmnopqrstuvwxyz /-:=[]()"
    endings = ["", *letters, *(a + b for a in letters for b in letters)]
    starts = {cue[:cut] for cue in secrets.SECRET_CUES for cut in range(len(cue))}
    found = [text for start in starts for end in endings if look.search(text := start + end)]
    assert found and not SECRETS.passing(found)


@many
@given(st.lists(st.sampled_from([*SPAN_CUES, *"ab:.<[]( \n", "www", "com", "magnet"]), max_size=6).map("".join))
def test_a_text_with_no_cue_has_no_span_to_cut(text):
    assert cut_spans(text) == text or not SPANS.passing([text])
