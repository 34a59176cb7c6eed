import numpy as np
from hypothesis import given
from pytest import approx

from matchproof.stats.profile import profiles
from tests.stats.arenas import chances_of, columns, duel, quick, ragged_arenas, round_robin


def test_losing_every_game_scores_zero_on_all_six_and_winning_one():
    ladder = chances_of(np.tile([0.0, 100, 200, 300], (3, 1)))
    loser, _, winner = profiles(*round_robin(ladder, np.random.default_rng(0)), [0, 1, 3]).values()
    assert (tuple(loser.values()), tuple(winner.values())) == ((0,) * 6, (1,) * 6)


def test_each_dimension_averages_its_own_games():
    # Player 0's scores, [block][opponent] = (first seat, second seat). Player 3 is a baseline.
    own = [{1: (1, 0), 2: (0, 0), 3: (1, 1)}, {1: (1, 1), 2: (1, 0), 3: (1, 0.5)}]
    rows = [(block, 2, other, 1) for block in range(2) for other in (1, 3)]
    for block, opponents in enumerate(own):
        for other, (opening, reply) in opponents.items():
            rows += [(block, 0, other, opening), (block, other, 0, 1 - reply)]
    profile = profiles(*columns(4, rows), [0, 1, 2])[0]
    assert tuple(profile.values()) == approx((0.5, 0.875, 0.25, 0.25, 2.5 / 6, 0.5))


def test_a_dimension_without_opponents_is_none():
    assert tuple(profiles(*duel([(1, 0)]), [0])[0].values()) == (None, 0.5, None, 0.5, 0, 0.5)


@quick
@given(ragged_arenas())
def test_winning_more_never_lowers_a_dimension(matches):
    players, block, first, second, score = matches
    better = np.where(first == 0, 1, score)
    before, after = (
        profiles(players, block, first, second, each, [0, 1])[0] for each in (score, better)
    )
    for old, new in zip(tuple(before.values()), tuple(after.values()), strict=True):
        assert old is new is None or 0 <= old <= new <= 1
