"""Cutting matches into jobs loses none, shares the load, and keeps players together."""

import math
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.engine.workers.tiles import cut_into_tiles

MATCHES = st.tuples(st.lists(st.integers(0, 9), min_size=1, max_size=4), st.floats(0.001, 1))


@settings(derandomize=True, deadline=None)
@given(st.lists(MATCHES, max_size=60))
def test_every_match_is_in_one_job_and_no_job_is_overloaded(matches):
    loads = [load for _, load in matches]
    jobs = cut_into_tiles([players for players, _ in matches], loads)
    assert sorted(index for job in jobs for index in job) == list(range(len(matches)))
    assert len(jobs) <= math.ceil(sum(loads))
    assert all(sum(loads[index] for index in job) <= 1 + max(loads) + 1e-6 for job in jobs)


def test_a_round_robin_in_many_jobs_calls_few_players_in_each():
    """In the order of the schedule, each of these jobs would seat nearly all 40 players. Its 49
    pairings need at least 11."""
    lineups = list(permutations(range(40), 2))
    jobs = cut_into_tiles(lineups, [16 / len(lineups)] * len(lineups))
    players = [len({player for index in job for player in lineups[index]}) for job in jobs]
    assert len(jobs) == 16
    assert sum(players) / 16 < 20
