import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from brain.reply.rank.model import score, vote_weights

RELEASED_BRAIN = Path(__file__).parents[3] / "upgrade/0.1.0/data/brains/discord-1/brain.db"


def distance(votes):
    return float(np.linalg.norm(list(votes.values())))


def test_votes_move_the_ranking_towards_what_was_liked():
    features = {"long": np.array([0.0, 1.0])}
    liked, disliked = (vote_weights((voter, vote, {"long": 1.0}) for voter in range(5)) for vote in (True, False))
    gaps = [np.diff(score(features, votes))[0] for votes in (disliked, {}, liked)]
    assert gaps[0] < gaps[1] < gaps[2]


def test_one_person_cannot_outvote_a_few():
    zealot = [(1, True, {"long": 2.0})] * 1000
    others = [(voter, False, {"long": 2.0}) for voter in range(2, 6)]
    assert distance(vote_weights(zealot)) == distance(vote_weights(zealot[:10])) > 0
    assert vote_weights(zealot + others)["long"] < 0


def test_a_vote_that_the_first_release_stored_still_counts():
    with closing(sqlite3.connect(f"file:{RELEASED_BRAIN}?immutable=1", uri=True)) as database:
        ((voter, liked, features),) = database.execute("SELECT voter, liked, features FROM votes")
    shifted = vote_weights([(voter, bool(liked), json.loads(features))])
    assert sum(shift != 0 for shift in shifted.values()) >= 4
    assert len(json.loads(features).keys() & shifted.keys()) > len(shifted) / 2
