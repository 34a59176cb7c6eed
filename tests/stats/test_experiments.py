import numpy as np
import pytest
from pytest import approx
from scipy import stats

from matchproof.errors import InputError
from matchproof.stats.archetypes import compare_columns
from matchproof.stats.estimate import mean_interval, unpaired_difference
from matchproof.stats.experiments import paired_difference, paired_gap, seeds_needed, two_by_two
from matchproof.stats.interval import below, interval
from matchproof.stats.promotion import decide
from tests.stats.arenas import QUANTILES


def gap_of(candidate, incumbent):
    return paired_gap(np.c_[candidate], np.c_[incumbent], 0.02, QUANTILES)


def test_worked_two_by_two():
    result = two_by_two(*([score] * 5 for score in (0.50, 0.60, 0.42, 0.54)), QUANTILES)
    assert [each["value"] for each in result.values()] == approx([0.11, -0.07, 0.02])


def test_the_interaction_is_padded_twice_as_far_as_the_effects():
    result = two_by_two(*[[0.5] * 100] * 4, QUANTILES)
    lows = [each["low"] for each in result.values()]
    assert lows == approx([-0.03816, -0.03816, -0.07632], abs=1e-5)


@pytest.mark.parametrize(
    ("seeds", "low", "passed"), [(100, -0.03816, False), (200, -0.01933, True)]
)
def test_worked_at_least_as_good(seeds, low, passed):
    result = gap_of(np.zeros(seeds), np.zeros(seeds))
    assert (result["difference"]["low"], result["at_least_as_good"]) == (
        approx(low, abs=5e-6),
        passed,
    )
    assert paired_difference(np.ones(seeds), np.ones(seeds), QUANTILES) == result["difference"]


def test_one_seed_never_shows_a_candidate_as_good():
    assert not gap_of([1], [0])["at_least_as_good"]


def test_precision_gives_the_errors_of_the_paired_and_unpaired_t_tests():
    candidate, incumbent = [1, 0.5, 0.25, 1], [0.75, 0.5, 0, 0.5]
    result = gap_of(candidate, incumbent)
    assert 0.25 / result["error"] == approx(stats.ttest_rel(candidate, incumbent).statistic)
    assert 0.25 / result["unpaired_error"] == approx(
        stats.ttest_ind(candidate, incumbent).statistic
    )
    assert gap_of([1], [0])["error"] is None


def test_worked_planning():
    assert seeds_needed(0.3, 0.02) == 1767
    assert seeds_needed(0, 0.02) == 2


@pytest.mark.parametrize("asked", [(0.3, 0), (-1, 0.1), (0.3, np.nan), (0.3, 1e-300)])
def test_an_impossible_plan_is_refused(asked):
    with pytest.raises(InputError, match="No number of seeds"):
        seeds_needed(*asked)


def test_worked_three_training_seeds():
    result = mean_interval([0.020, 0.036, 0.052], QUANTILES)
    assert (result["value"], result["high"]) == approx((0.036, 0.036 + 0.03975), abs=5e-6)


def test_unpaired_runs_match_scipys_welch_test():
    first, second = [0.61, 0.72, 0.55], [0.5, 0.52, 0.47, 0.51]
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    result = unpaired_difference(first, second, QUANTILES, version=1)
    assert (result["low"], result["high"]) == approx(tuple(expected), abs=1e-12)
    wider = unpaired_difference(first, second, QUANTILES)
    reaches = 4.302653 * stats.sem(first), 3.182446 * stats.sem(second)
    assert wider["high"] - wider["value"] == approx((reaches[0] ** 2 + reaches[1] ** 2) ** 0.5)


def test_one_run_or_identical_runs_give_no_interval():
    assert mean_interval([0.5], QUANTILES) == interval(0.5)
    assert unpaired_difference([1], [0.25, 0.75], QUANTILES) == interval(0.5)
    assert unpaired_difference([1, 1], [0.5, 0.5], QUANTILES) == interval(0.5)


def test_a_uniform_gap_is_no_blind_spot():
    result = compare_columns("ab", np.full((200, 6), 0.25), np.full((200, 6), 0.75), QUANTILES)
    assert result["blind_spots"] == []
    assert all(below(each, 0) for each in (result["overall"], *result["differences"]))


def test_a_blind_spot_is_tested_at_a_level_split_among_columns():
    first = np.tile([0.5, 0.5, 0.5, 0.25], (100, 1))
    result = compare_columns("ab", first, np.full((100, 4), 0.5), QUANTILES)
    padded = [-0.1875] * 100 + [-1.5, -1.5, 1.5, 1.5]
    expected = stats.t.interval(1 - 0.05 / 4, 99, np.mean(padded), stats.sem(padded, ddof=0))
    assert (result["excesses"][3]["low"], result["excesses"][3]["high"]) == approx(expected)
    assert result["blind_spots"] == [{"column": 3, "policy": "a"}]


def test_a_single_column_cannot_stand_out():
    assert (
        compare_columns("ab", np.ones((50, 1)), np.zeros((50, 1)), QUANTILES)["blind_spots"] == []
    )


BETTER = {"difference": interval(0.05, 0.03, 0.07), "at_least_as_good": True}
UNCLEAR = {"difference": interval(0, -0.05, 0.05), "at_least_as_good": False}
SLIGHTLY_WORSE = {"difference": interval(-0.01, -0.015, -0.005), "at_least_as_good": True}


@pytest.mark.parametrize(
    ("gate", "elo", "pilot", "verdict", "reasons"),
    [
        (True, interval(-14, -60, 32), BETTER, "promote", ()),
        (True, interval(700, 20, None), BETTER, "promote", ()),
        (False, interval(90, 50, 130), BETTER, "reject", ("gate failed",)),
        (True, interval(-10, -19, -1), BETTER, "reject", ("elo worse",)),
        (True, interval(-700, None, -20), UNCLEAR, "reject", ("elo worse",)),
        (True, interval(90, 50, 130), SLIGHTLY_WORSE, "reject", ("pilot worse",)),
        (True, interval(-15, -60, 30), BETTER, "inconclusive", ("elo too low",)),
        (True, interval(90, 50, 130), UNCLEAR, "inconclusive", ("pilot unproven",)),
    ],
)
def test_the_promotion_rule(gate, elo, pilot, verdict, reasons):
    assert decide(gate, elo, pilot) == (verdict, list(reasons))
