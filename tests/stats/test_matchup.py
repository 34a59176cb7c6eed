import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom

from matchproof.errors import InputError
from matchproof.stats.estimate import Estimate
from matchproof.stats.matchup import Repetition, cycles, matchup, matchups, repetition
from matchproof.stats.tally import tally
from tests.stats.arenas import QUANTILES, duel, quick, round_robin


def decided(beats):
    """Matchups over ten blocks, where `beats[i][j]` is 1, 0 or, for a draw, ½."""
    players, block, first, second, _ = round_robin(
        np.tile(beats, (10, 1, 1)), np.random.default_rng(0)
    )
    return matchups(tally(players, block, first, second, np.array(beats)[first, second]), QUANTILES)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0, 0, 10), (1, 0.64558, 1)),
        ((0, 0, 10, 0, 0), (0.5, 0.33842, 0.66158)),
        ((1, 1, 4, 2, 2), (0.575, 0.33100, 0.77614)),
    ],
)
def test_worked_padded_intervals(counts, expected):
    result = matchup(np.repeat([0, 0.25, 0.5, 0.75, 1], counts), QUANTILES)
    assert tuple(vars(result.score).values()) == approx(expected, abs=5e-6)
    assert (result.pentanomial, result.pairs) == (counts, 10)


def test_exact_coverage_of_ten_decisive_pairs_is_at_least_95_percent():
    intervals = [matchup([1] * wins + [0] * (10 - wins), QUANTILES).score for wins in range(11)]
    for chance in np.linspace(0.005, 0.995, 199):
        covered = [each.low <= chance <= each.high for each in intervals]
        assert binom.pmf(range(11), 10, chance) @ covered >= 0.95


@quick
@given(st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=200))
def test_a_matchup_mirrors_from_the_other_side(scores):
    swapped, other = matchup(scores, QUANTILES).swapped(), matchup(1 - np.array(scores), QUANTILES)
    assert vars(swapped.score) == approx(vars(other.score))
    assert swapped.pentanomial == other.pentanomial


def test_both_seats_of_a_seed_make_one_pair():
    met = matchups(tally(*duel([(1, 0), (1, 0.5), (0, 0)])), QUANTILES)
    assert met[0, 1].pentanomial == (1, 0, 1, 1, 0)


def test_scores_between_quarters_have_no_pentanomial():
    assert matchup([1 / 3, 1], QUANTILES).pentanomial is None


@pytest.mark.parametrize("scores", [[], [0.5, float("nan")]])
def test_missing_scores_are_refused(scores):
    with pytest.raises(InputError):
        matchup(scores, QUANTILES)


def test_a_pairing_that_repeats_one_game_gets_no_interval():
    assert repetition([("a", "b")] * 10) == Repetition(2, repeats=True)
    assert repetition([("a", "b"), ("b", "a")]) == Repetition(2, repeats=False)
    assert repetition([("a", "a")]) == Repetition(1, repeats=False)
    assert matchups(tally(*duel([(1, 1)] * 10)), QUANTILES, [(1, 0)])[0, 1].score == Estimate(1)


def test_worked_rock_rock_paper_scissors_has_two_cycles():
    found = cycles(4, decided([[0.5, 0.5, 0, 1], [0.5, 0.5, 0, 1], [1, 1, 0.5, 0], [0, 0, 1, 0.5]]))
    assert (found.count, found.triples) == (2, ((0, 3, 2), (1, 3, 2)))


@quick
@given(st.integers(0, 10**6))
def test_cycles_number_a_third_of_the_trace_of_the_cube(seed):
    upper = np.triu(np.random.default_rng(seed).integers(-1, 2, (8, 8)), 1)
    beats = (upper - upper.T > 0).astype(int)
    found = cycles(8, decided((1 + upper - upper.T) / 2), limit=3)
    assert found.count == np.trace(beats @ beats @ beats) / 3
    assert len(found.triples) == min(3, found.count)
    assert all(beats[triple, np.roll(triple, -1)].all() for triple in found.triples)
