from itertools import combinations

import numpy as np
import pytest

from brain.upwrite.agglomeration import hierarchy


def plain_hierarchy(distance):
    clusters, rows = {leaf: [leaf] for leaf in range(len(distance))}, []
    while len(clusters) > 1:
        pairs = combinations(clusters, 2)
        height, left, right = min((distance[np.ix_(clusters[a], clusters[b])].mean(), a, b) for a, b in pairs)
        clusters[len(distance) + len(rows)] = merged = clusters.pop(left) + clusters.pop(right)
        rows.append((left, right, height, len(merged)))
    return np.reshape(rows, (-1, 4))


@pytest.mark.parametrize("leaves", [0, 1, 2, 3, 10, 40])
def test_the_hierarchy_is_that_of_always_merging_the_two_nearest(leaves):
    half = np.random.default_rng(leaves).random((leaves, leaves), np.float32) / 2
    assert hierarchy(half + half.T) == pytest.approx(plain_hierarchy(1 - half - half.T), abs=1e-5)


@pytest.mark.parametrize("levels", [1, 2, 4])
def test_ties_still_give_one_tree_with_each_merge_above_its_parts(levels):
    drawn = np.random.default_rng(levels).integers(levels, size=(60, 60)) / 7
    tree = hierarchy(np.maximum(drawn, drawn.T).astype(np.float32))
    assert sorted(tree[:, :2].ravel()) == list(range(118)) and tree[-1, 3] == 60
    assert (tree[:, 1] < 60 + np.arange(59)).all() and (np.diff(tree[:, 2]) >= 0).all()
