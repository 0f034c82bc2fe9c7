import pytest

from brain.reply.markov.paths import BREAK, Paths
from brain.reply.markov.spelling import spell
from tests.brain.reply.styles.scenes import prose, whole

# Positions 1 to 7, 9 to 14, and 16 to 21.
LINES = ("We all saw the old Gate fall", "they saw the old gate open", "Well, the old gate creaks")


@pytest.mark.parametrize(
    ("path", "text", "shared", "new", "sources"),
    [
        ([1, 2, 3, 4, 12, 13, 14], "We all saw the old Gate open", [4], True, 2),
        ([1, 2, 10, 11, 19, 6, 7], "We all saw the old Gate fall", [], False, 1),  # no jump changed a word
        ([16, 17, 4, 5, 6, 7], "Well, the old gate fall", [3], False, 2),  # its clause stands in the first line
        ([9, 10, BREAK, 18, 19, 20], "they saw. the old gate", [], False, 2),
    ],
)
async def test_a_path_knows_where_it_really_changes_message(brain, path, text, shared, new, sources):
    await brain.learn_all(prose(*LINES))
    paths = Paths.of(whole(brain), [path])
    assert spell(paths.near, paths[0]) == text
    assert (paths.joins.shared.tolist(), paths.new[0], len(paths.sources(0))) == (shared, new, sources)
