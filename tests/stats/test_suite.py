from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rliable import metrics
from scipy.stats import binom, sem, t

from matchproof.games.draws import draw_from
from matchproof.stats import suite
from matchproof.stats.native import NativeQuantiles
from tests.stats import suites


def resampler(resamples=50):
    return suite.Resampler(partial(draw_from, 1), resamples)


@given(st.integers(1, 12), st.integers(1, 11), st.integers(0, 2**32), st.booleans())
def test_point_estimates_equal_rliables(tasks, runs, seed, tied):
    first, second = np.random.default_rng(seed).lognormal(-0.5, 1, (2, runs, tasks))
    if tied:
        first, second = first.round(), second.round()
    own, levels = list(first.T), [0, 0.5, 1, 2]
    pairs = [
        (suite.interquartile_mean(own, resampler()).value, metrics.aggregate_iqm(first)),
        (suite.mean(own).value, metrics.aggregate_mean(first)),
        (suite.median(own, resampler()).value, metrics.aggregate_median(first)),
        (suite.optimality_gap(own).value, metrics.aggregate_optimality_gap(first)),
        (
            suite.improvement(own, list(second.T))["value"],
            metrics.probability_of_improvement(first, second),
        ),
    ]
    shares = [one["value"] for one in suite.profile(own, levels)]
    pairs += zip(shares, [np.mean(first > level) for level in levels], strict=True)
    assert all(abs(ours - theirs) < 1e-9 for ours, theirs in pairs), pairs


def test_a_task_with_more_runs_weighs_no_more():
    few, other = np.array([0.1, 0.2, 0.6, 0.9]), np.array([0.3, 0.4, 0.5, 1.5])
    even, uneven = [few, other], [np.tile(few, 3), other]
    for estimate in (suite.interquartile_mean, suite.median):
        assert estimate(uneven, resampler()).value == pytest.approx(
            estimate(even, resampler()).value
        )
    assert suite.mean(uneven).value == pytest.approx(4.5 / 8)


def test_the_mean_of_one_task_has_students_interval():
    runs = np.array([3.0, 5, 4, 9, 7])
    found = suite.mean([runs]).interval(NativeQuantiles())
    assert (found["low"], found["high"]) == pytest.approx(t.interval(0.95, 4, 5.6, sem(runs)))


@pytest.mark.parametrize("runs", [[[1.0], [2.0, 3.0]], [[1.0, 1.0], [2.0, 2.0]]])
def test_one_run_on_a_task_or_runs_that_all_agree_give_no_interval(runs):
    own = [*map(np.array, runs)]
    for estimate in (suite.mean(own), suite.interquartile_mean(own, resampler())):
        assert estimate.interval(NativeQuantiles())["low"] is None


@pytest.mark.slow
def test_with_three_runs_intervals_cover_and_the_percentile_bootstrap_does_not():
    studies = 300
    found = suites.coverage(suites.normal, 3, 3, studies, resamples=200)
    least = binom.ppf(0.005, studies, 0.95) / studies
    assert all(ours >= least for ours, _ in found.values()), found
    assert found["iqm"][1] < 0.87
