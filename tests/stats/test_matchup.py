import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom

from matchproof.errors import InputError
from matchproof.stats.estimate import padded_interval
from matchproof.stats.matchup import cycles, pentanomial
from matchproof.studies.matchups import direct_matchups, facing
from tests.stats.arenas import QUANTILES, quick

QUARTERS = {0: (0, 0), 0.25: (0.5, 0), 0.5: (1, 0), 0.75: (0.5, 1), 1: (1, 1)}


def matchup(scores, order="ab", games=lambda seed, seats: f"{seed}{seats}"):
    """From a's score on each seed. `games` names what was played."""
    records = [
        {"seed": seed, "seats": [*seats], "points": [result, 1 - result], "result": result}
        | {"actions": games(seed, seats)}
        for seed, score in enumerate(scores)
        for seats, result in (("ab", QUARTERS[score][0]), ("ba", 1 - QUARTERS[score][1]))
    ]
    (found,) = direct_matchups([{"name": name} for name in order], records, QUANTILES)
    return found


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((0, 0, 0, 0, 10), (1, 0.64558, 1)),
        ((0, 0, 10, 0, 0), (0.5, 0.33842, 0.66158)),
        ((1, 1, 4, 2, 2), (0.575, 0.33100, 0.77614)),
    ],
)
def test_worked_padded_intervals(counts, expected):
    result = matchup(np.repeat([0, 0.25, 0.5, 0.75, 1], counts))
    assert tuple(result["score"].values()) == approx(expected, abs=5e-6)
    assert (result["pentanomial"], result["pairs"]) == ([*counts], 10)


def test_exact_coverage_of_ten_decisive_pairs_is_at_least_95_percent():
    intervals = [matchup([1] * wins + [0] * (10 - wins))["score"] for wins in range(11)]
    for chance in np.linspace(0.005, 0.995, 199):
        covered = [each["low"] <= chance <= each["high"] for each in intervals]
        assert binom.pmf(range(11), 10, chance) @ covered >= 0.95


@quick
@given(st.lists(st.sampled_from([0, 0.25, 0.5, 0.75, 1]), min_size=1, max_size=200))
def test_a_matchup_mirrors_from_the_other_side(scores):
    swapped, other = facing(matchup(scores), "b"), matchup(scores, order="ba")
    assert swapped == {**other, "score": approx(other["score"])}


def test_both_seats_of_a_seed_make_one_pair():
    met = matchup([0.5, 0.75, 0])
    assert (met["pentanomial"], met["wins"], met["draws"], met["losses"]) == (
        [1, 0, 1, 1, 0],
        2,
        1,
        3,
    )


def test_scores_between_quarters_have_no_pentanomial():
    assert pentanomial([1 / 3, 1]) is None


@pytest.mark.parametrize("scores", [[], [0.5, float("nan")]])
def test_missing_scores_are_refused(scores):
    with pytest.raises(InputError):
        padded_interval(scores, QUANTILES)


def test_a_pairing_that_repeats_one_game_gets_no_interval():
    def seen(seeds, games):
        met = matchup([1] * seeds, games=games)
        return met["distinct_games"], met["repeats"], met["score"]["low"] is None

    assert seen(10, lambda seed, seats: seats) == (2, True, True)
    assert seen(2, lambda seed, seats: seats[seed]) == (4, False, False)
    assert seen(1, lambda seed, seats: "") == (2, False, True)


def test_worked_rock_rock_paper_scissors_has_two_cycles():
    assert cycles(4, [(0, 3), (1, 3), (2, 0), (2, 1), (3, 2)]) == (2, [(0, 3, 2), (1, 3, 2)])


@quick
@given(st.integers(0, 10**6))
def test_cycles_number_a_third_of_the_trace_of_the_cube(seed):
    upper = np.triu(np.random.default_rng(seed).integers(-1, 2, (8, 8)), 1)
    beats = (upper - upper.T > 0).astype(int)
    count, triples = cycles(8, np.argwhere(beats), limit=3)
    assert count == np.trace(beats @ beats @ beats) / 3
    assert len(triples) == min(3, count)
    assert all(beats[triple, np.roll(triple, -1)].all() for triple in triples)
