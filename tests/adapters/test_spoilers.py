"""Text in its background's colour is not learned, from live IRC or from a log."""

import pytest

from adapters.irc.text import plain
from adapters.spoilers import with_spoilers
from brain.brain import Brain
from brain.request import Selection
from brain.text.cleaning import cut_spans
from brain.text.tokens import HOLE
from tests.adapters.importers.samples import read
from tests.brain.talk import texts

LOG = "[18:01:00] <\x0304ana\x03> it was \x0301,01Gregory\x03 all along\n[18:02:00] <bo> \x0304red\x03 herring\n"
UNCOLOURED = LOG.replace("\x0301,01", "")


@pytest.fixture
async def brain(tmp_path):
    async with await Brain.open(tmp_path / "data") as opened:
        yield opened


@pytest.mark.parametrize(
    ("sent", "learned"),
    [
        ("it was \x0301,01Gregory\x03!", "it was _!"),
        ("\x034,04red\x0f", "_"),
        ("try \x0301,014821 first\x03 then", "try _ then"),
        ("\x031,1Gre\x0301gory\x03 did", "_ did"),
        ("\x0304,01it was \x0301Gregory", "it was _"),
        ("\x0400ff00,00FF00Gregory\x04 did", "_ did"),
        ("make || \x031,1Gregory", "make | | _"),
        ("||he|| or \x031,1she || Gregory|\x03 did", "_ or _ did"),
        ("a\x031,1 \x02\x03b \x031,1Gregory", "a b _"),
        ("\x031,12on blue", "on blue"),
        ("\x0399,99as usual", "as usual"),
        ("make || exit", "make || exit"),
    ],
)
def test_text_in_its_backgrounds_colour_is_cut_out(sent, learned):
    assert cut_spans(plain(with_spoilers(sent))).replace(HOLE, "_") == learned


@pytest.mark.parametrize("earlier", ["", UNCOLOURED], ids=["new", "learned before"])
async def test_a_logs_spoiler_is_cut_out(brain, tmp_path, earlier):
    for log in filter(None, (earlier, LOG)):
        await brain.learn_all(read(tmp_path, log, "#lab/2024-03-09.log")[1])
    assert sorted(await texts(brain)) == [f"it was {HOLE} all along", "red herring"]


async def test_a_line_that_was_erased_with_its_spoiler_stays_out_when_its_log_has_moved(brain, tmp_path):
    await brain.learn_all(read(tmp_path, UNCOLOURED, "#lab/2024-03-09.log")[1])
    await brain.forget(Selection(author="ana"))
    await brain.learn_all(read(tmp_path, LOG, "#moved/2024-03-09.log")[1])
    assert set(await texts(brain)) == {"red herring"}
