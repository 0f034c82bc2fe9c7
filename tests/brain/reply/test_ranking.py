import numpy as np

from brain.reply.rank.model import score, vote_weights


def distance(leaning):
    return float(np.linalg.norm(list(leaning.values())))


def test_votes_move_the_ranking_towards_what_was_liked():
    features = {"long": np.array([0.0, 1.0])}
    liked, disliked = (vote_weights((voter, vote, {"long": 1.0}) for voter in range(5)) for vote in (True, False))
    gaps = [np.diff(score(features, leaning))[0] for leaning in (disliked, {}, liked)]
    assert gaps[0] < gaps[1] < gaps[2]


def test_one_person_cannot_outvote_a_few():
    zealot = [(1, True, {"long": 2.0})] * 1000
    others = [(voter, False, {"long": 2.0}) for voter in range(2, 6)]
    assert distance(vote_weights(zealot)) == distance(vote_weights(zealot[:10])) > 0
    assert vote_weights(zealot + others)["long"] < 0
