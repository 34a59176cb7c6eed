import numpy as np
import pytest
from pytest import approx
from scipy import stats

from matchproof.errors import InputError
from matchproof.stats.archetypes import compare_columns
from matchproof.stats.estimate import Estimate
from matchproof.stats.experiments import (
    NonInferiority,
    at_least_as_good,
    paired_difference,
    precision,
    seeds_needed,
    two_by_two,
)
from matchproof.stats.methods import method_score, paired_runs, unpaired_runs
from matchproof.stats.promotion import Ruling, decide
from tests.stats.arenas import QUANTILES


def test_worked_two_by_two():
    result = two_by_two(*([score] * 5 for score in (0.50, 0.60, 0.42, 0.54)), QUANTILES)
    assert [each.value for each in vars(result).values()] == approx([0.11, -0.07, 0.02])


def test_the_interaction_is_padded_twice_as_far_as_the_effects():
    result = two_by_two(*[[0.5] * 100] * 4, QUANTILES)
    lows = [each.low for each in vars(result).values()]
    assert lows == approx([-0.03816, -0.03816, -0.07632], abs=1e-5)


@pytest.mark.parametrize(
    ("seeds", "low", "passed"), [(100, -0.03816, False), (200, -0.01933, True)]
)
def test_worked_at_least_as_good(seeds, low, passed):
    result = at_least_as_good(np.zeros(seeds), QUANTILES)
    assert (result.difference.low, result.passed) == (approx(low, abs=5e-6), passed)
    assert paired_difference(np.ones(seeds), np.ones(seeds), QUANTILES) == result.difference


def test_one_seed_never_shows_a_candidate_as_good():
    assert not at_least_as_good([1], QUANTILES).passed


def test_precision_gives_the_errors_of_the_paired_and_unpaired_t_tests():
    candidate, incumbent = [1, 0.5, 0.25, 1], [0.75, 0.5, 0, 0.5]
    result = precision(candidate, incumbent)
    assert 0.25 / result.paired == approx(stats.ttest_rel(candidate, incumbent).statistic)
    assert 0.25 / result.unpaired == approx(stats.ttest_ind(candidate, incumbent).statistic)
    assert precision([1], [0]) is None


def test_worked_planning():
    assert seeds_needed(0.3, 0.02) == 1767
    assert seeds_needed(0, 0.02) == 2


@pytest.mark.parametrize("asked", [(0.3, 0), (-1, 0.1), (0.3, np.nan), (0.3, 1e-300)])
def test_an_impossible_plan_is_refused(asked):
    with pytest.raises(InputError, match="No number of seeds"):
        seeds_needed(*asked)


def test_worked_three_training_seeds():
    result = paired_runs([0.520, 0.636, 0.452], [0.5, 0.6, 0.4], QUANTILES)
    assert result.runs == approx((0.020, 0.036, 0.052))
    assert (result.mean.value, result.mean.high) == approx((0.036, 0.036 + 0.03975), abs=5e-6)


def test_unpaired_runs_match_scipys_welch_test():
    first, second = [0.61, 0.72, 0.55], [0.5, 0.52, 0.47, 0.51]
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    result = unpaired_runs(first, second, QUANTILES)
    assert (result.low, result.high) == approx(tuple(expected), abs=1e-12)


def test_one_run_or_identical_runs_give_no_interval():
    assert method_score([0.5], QUANTILES).mean == Estimate(0.5)
    assert unpaired_runs([1], [0.25, 0.75], QUANTILES) == Estimate(0.5)
    assert unpaired_runs([1, 1], [0.5, 0.5], QUANTILES) == Estimate(0.5)


def test_a_uniform_gap_is_no_blind_spot():
    result = compare_columns(np.full((200, 6), 0.25), np.full((200, 6), 0.75), QUANTILES)
    assert result.blind_spots == ()
    assert all(each.below(0) for each in (result.overall, *result.differences))


def test_a_blind_spot_is_tested_at_a_level_split_among_columns():
    first = np.tile([0.5, 0.5, 0.5, 0.25], (100, 1))
    result = compare_columns(first, np.full((100, 4), 0.5), QUANTILES)
    padded = [-0.1875] * 100 + [-1.5, -1.5, 1.5, 1.5]
    expected = stats.t.interval(1 - 0.05 / 4, 99, np.mean(padded), stats.sem(padded, ddof=0))
    assert (result.excesses[3].low, result.excesses[3].high) == approx(expected)
    assert result.blind_spots == (3,)


def test_a_single_column_cannot_stand_out():
    assert compare_columns(np.ones((50, 1)), np.zeros((50, 1)), QUANTILES).blind_spots == ()


BETTER = NonInferiority(Estimate(0.05, 0.03, 0.07), 0.02, passed=True)
UNCLEAR = NonInferiority(Estimate(0, -0.05, 0.05), 0.02, passed=False)
SLIGHTLY_WORSE = NonInferiority(Estimate(-0.01, -0.015, -0.005), 0.02, passed=True)


@pytest.mark.parametrize(
    ("gate", "elo", "pilot", "verdict", "reasons"),
    [
        (True, Estimate(-14, -60, 32), BETTER, "promote", ()),
        (True, Estimate(700, 20, None), BETTER, "promote", ()),
        (False, Estimate(90, 50, 130), BETTER, "reject", ("gate failed",)),
        (False, None, None, "reject", ("gate failed",)),
        (True, Estimate(-10, -19, -1), BETTER, "reject", ("elo worse",)),
        (True, Estimate(-700, None, -20), None, "reject", ("elo worse",)),
        (True, Estimate(90, 50, 130), SLIGHTLY_WORSE, "reject", ("pilot worse",)),
        (True, Estimate(-15, -60, 30), BETTER, "inconclusive", ("elo too low",)),
        (True, Estimate(90, 50, 130), UNCLEAR, "inconclusive", ("pilot unproven",)),
        (True, None, None, "inconclusive", ("elo missing", "pilot missing")),
    ],
)
def test_the_promotion_rule(gate, elo, pilot, verdict, reasons):
    assert decide(gate, elo, pilot) == Ruling(verdict, reasons)
