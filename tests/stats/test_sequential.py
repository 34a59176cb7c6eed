import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from matchproof.errors import InputError
from matchproof.stats.sequential import BettingTest
from tests.stats.arenas import quick

pair_scores = st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=80)


def after(scores):
    test = BettingTest()
    for score in scores:
        test.observe(score)
    return test


def up(scores, mean):
    return np.mean([np.prod(1 + 0.8 / 2**power * (scores - mean) / mean) for power in range(6)])


def test_worked_wins_promote_at_the_eighth_pair():
    result = after([1] * 100).result()
    assert (result["verdict"], result["pairs"], result["up"]) == (
        "promote",
        8,
        approx(22.34946, abs=5e-6),
    )


def test_worked_draws_reject_at_the_fifty_fifth_pair():
    result = after([0.5] * 100).result()
    assert (result["verdict"], result["pairs"], result["down"]) == (
        "reject",
        55,
        approx(21.13435, abs=5e-6),
    )


def test_an_exhausted_budget_is_inconclusive():
    assert after([1] * 7).verdict == "inconclusive"
    assert after([]).result()["pairs"] == 0


def test_nothing_is_counted_after_the_verdict():
    assert after([1] * 8 + [0] * 100).result() == after([1] * 8).result()


@quick
@given(pair_scores)
def test_the_interval_ends_where_a_gambler_reaches_forty(scores):
    test = after(scores)
    seen, estimate = np.array(scores[: test.result()["pairs"]]), test.estimate()
    assert estimate["low"] <= estimate["value"] <= estimate["high"]
    assert estimate["value"] == approx(seen.mean())
    for values, bound in [(seen, estimate["low"]), (1 - seen, 1 - estimate["high"])]:
        assert up(values, bound) == approx(40) if values.any() else bound == 0


@pytest.mark.parametrize("levels", [(0.5, 0.505), (0.6, 0.5), (0, 0.5), (0.5, 1), (np.nan, 0.5)])
def test_levels_that_cannot_be_told_apart_are_refused(levels):
    with pytest.raises(InputError, match="Choose levels"):
        BettingTest(*levels)
