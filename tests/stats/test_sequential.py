import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from matchproof.errors import InputError
from matchproof.stats.sequential import BettingTest
from tests.stats.arenas import quick

pair_scores = st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=80)


def after(scores, test=None):
    test = test or BettingTest()
    test.extend(scores)
    return test.result()


def up(scores, mean):
    return np.mean([np.prod(1 + 0.8 / 2**power * (scores - mean) / mean) for power in range(6)])


def test_worked_wins_promote_at_the_eighth_pair():
    result = after([1] * 100)
    assert (result.verdict, result.pairs, result.up) == ("promote", 8, approx(22.34946, abs=5e-6))


def test_worked_draws_reject_at_the_fifty_fifth_pair():
    result = after([0.5] * 100)
    assert (result.verdict, result.pairs, result.down) == ("reject", 55, approx(21.13435, abs=5e-6))


def test_an_exhausted_budget_is_inconclusive():
    assert after([1] * 7).verdict == "inconclusive"
    assert (after([]).pairs, after([]).estimate) == (0, None)


def test_nothing_is_drawn_or_counted_after_the_verdict():
    test, scores = BettingTest(), iter([1] * 10)
    test.extend(scores)
    assert len(list(scores)) == 2
    assert (test.observe(0), test.result().pairs) == ("promote", 8)


@quick
@given(pair_scores)
def test_the_interval_ends_where_a_gambler_reaches_forty(scores):
    result = after(scores)
    seen, estimate = np.array(scores[: result.pairs]), result.estimate
    assert estimate.low <= estimate.value <= estimate.high
    assert estimate.value == approx(seen.mean())
    for values, bound in [(seen, estimate.low), (1 - seen, 1 - estimate.high)]:
        assert up(values, bound) == approx(40) if values.any() else bound == 0


@quick
@given(pair_scores)
def test_non_inferiority_is_the_same_test_on_rescaled_differences(scores):
    plain = after(scores, BettingTest(0.45, 0.5))
    result = after(2 * np.array(scores) - 1, BettingTest.at_least_as_good(0.1))
    assert (result.verdict, result.pairs) == (plain.verdict, plain.pairs)
    assert (result.up, result.down) == approx((plain.up, plain.down))
    assert result.estimate.low == approx(2 * plain.estimate.low - 1)


@pytest.mark.parametrize("levels", [(0.5, 0.505), (0.6, 0.5), (0, 0.5), (0.5, 1), (np.nan, 0.5)])
def test_levels_that_cannot_be_told_apart_are_refused(levels):
    with pytest.raises(InputError, match="Choose levels"):
        BettingTest(*levels)


def test_too_small_a_margin_is_refused():
    with pytest.raises(InputError, match="margin"):
        BettingTest.at_least_as_good(0.01)
