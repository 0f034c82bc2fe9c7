import random

import pytest

from brain.learn.identities import Ids


@pytest.mark.parametrize("remembered", [10, 20_000])
def test_the_latest_key_of_each_recent_id_is_found_and_old_ones_are_let_go(remembered):
    rng, ids, added = random.Random(1), Ids(remembered), []
    ids.add("first", 0)
    for key in range(1, 4 * remembered):
        added.append((str(rng.randrange(key, key + 3 * remembered)), key))
        ids.add(*added[-1])
    recent = dict(added[-remembered:])
    assert {each: ids.key(each) for each in recent} == recent
    assert ids.key("first") is None
