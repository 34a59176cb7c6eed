import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchproof.stats.estimate import padded_interval, points_interval
from matchproof.stats.league import amounts, could_show, shares
from tests.stats.arenas import QUANTILES
from tests.stats.leagues import RUNS, Simulated, rates, with_a_fall

VARIED = np.zeros(1, dtype=bool)


@given(st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=30))
def test_columns_get_the_intervals_that_single_samples_do(scores):
    column = np.array(scores, dtype=float)[:, None]
    for many, one in ((shares, padded_interval), (amounts, points_interval)):
        (found,) = many(column, VARIED).intervals(QUANTILES)
        assert found == pytest.approx(one(scores, QUANTILES))


def test_a_gap_that_never_varies_is_clear_only_on_enough_seeds():
    def clear(seeds):
        return amounts(np.full((seeds, 1), -7.0), VARIED, gaps=True).clearly_below(0, 1, QUANTILES)

    assert (clear(3), clear(20)) == (False, True)


def test_twenty_seeds_can_show_a_loss_in_the_largest_league_and_ten_cannot_in_a_small_one():
    assert could_show(20, 9000, QUANTILES)
    assert not could_show(10, 100, QUANTILES)


@pytest.mark.slow
@pytest.mark.parametrize("run", ["rising by 2,000 Elo", "rising by 1 Elo in all"])
def test_a_ladder_of_100_is_covered_and_raises_no_alarm(run):
    covered, alarmed, best = rates(RUNS[run](), 20)
    assert (covered >= 0.94, alarmed <= 0.05, best >= 0.95) == (True, True, True)


def test_a_deep_fall_is_laid_to_the_checkpoint_that_fell():
    rows = Simulated(with_a_fall(700)).rows(np.random.default_rng(0))
    assert [row["name"] for row in rows if row["loses_to"]] == ["71"]
    assert not rows[70]["could_be_best"]
