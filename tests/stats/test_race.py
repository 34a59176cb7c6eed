"""A race on arrays: its schedule, its bound, and how often it is right at what cost."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from matchproof.stats.race import Race, RaceField, RaceGoal, critical_t
from tests.stats import races
from tests.stats.races import ARENAS, ENDLESS, SOLOS, race_rates, round_robin_matches


@given(st.integers(2, 12), st.integers(0, 3), st.booleans(), st.data())
def test_a_contender_meets_each_opponent_once_and_no_two_on_one_seed(ranked, extra, rivals, data):
    field = RaceField(ranked, extra + (not rivals), rivals)
    running = data.draw(st.sets(st.integers(0, ranked - 1), min_size=1))
    met = [*zip(*field.meetings(np.isin(range(field.size), [*running])), strict=True)]
    assert 2 * len(met) == field.matches(len(running))
    for player in running:
        own = [(one + other - player, seed) for one, other, seed in met if player in (one, other)]
        expected = {*range(0 if rivals else ranked, field.size)} - {player}
        assert Counter(opponent for opponent, _ in own) == Counter(expected)
        assert len({seed for _, seed in own} & {*range(field.seeds)}) == len(expected)


@pytest.mark.parametrize(("seeds", "df", "alpha"), [(30, 29, 0.05), (78, 39, 0.001)])
def test_the_bound_is_where_a_mixture_of_noncentral_t_densities_reaches_its_level(seeds, df, alpha):
    t, prior = critical_t(seeds, df, alpha), stats.norm(scale=32**-0.5)

    def density(effect):
        return stats.nct.pdf(t, df, effect * math.sqrt(seeds)) * prior.pdf(effect)

    mixture, _ = integrate.quad(density, -0.6, 1.5)
    assert mixture / stats.t.pdf(t, df) == pytest.approx(1 / (2 * alpha), rel=1e-4)


def test_chance_passes_the_bound_rarely_though_it_is_looked_at_after_every_seed():
    values, counts = np.random.default_rng(0).normal(size=(1000, 1500)), np.arange(1, 1501)
    means = values.cumsum(axis=1) / counts
    squares = np.square(values).cumsum(axis=1) - counts * means**2
    t = means[:, 1:] / np.sqrt(squares[:, 1:] / (counts[1:] - 1) / counts[1:])
    bound = [critical_t(count, count - 1, 0.05) for count in counts[1:]]
    assert 0.01 < (t > bound).any(axis=1).mean() <= 0.05
    assert (t > stats.t.ppf(0.95, counts[1:] - 1)).any(axis=1).mean() > 0.3


@pytest.mark.parametrize("offset", [0, 1e9])
def test_one_seat_has_a_paired_bound_however_large_its_points(offset):
    points = np.random.default_rng(1).normal(size=(50, 2)) + np.linspace(0, 1, 50)[:, None]
    race = Race(RaceField(2, alone=True, lineups=1), RaceGoal(1, 1e-3, ENDLESS, ENDLESS, False))
    race.observe(offset + points[:20, :, None])
    assert race.most_ahead_of([1])[0] == math.inf
    race.observe(offset + points[20:, :, None])
    gaps = points[:, 0] - points[:, 1]
    error = math.sqrt((gaps.var(ddof=1) + 2 * np.ptp(points) ** 2 / 49) / 50)
    expected = gaps.mean() + critical_t(50, 49, 0.05) * error
    assert race.most_ahead_of([1])[0] == pytest.approx(expected, abs=1e-5)


def test_a_score_is_the_mean_over_opponents_whoever_has_left():
    # Player 0 always beats 1 and 2, who draw; the baseline beats only player 2.
    chances = np.array([[0, 1, 1, 1], [0, 0, 0.5, 1], [0, 0.5, 0, 0]])
    race = Race(field := RaceField(3, 1), RaceGoal(1, 0.02, ENDLESS, ENDLESS))
    while sweeps := race.next_sweeps():
        won = chances[field.meetings(race.contenders)[:2]]
        race.observe(np.tile(np.stack([won, 1 - won], axis=1), (sweeps, 1, 1)))
    assert (race.settled, race.leaders) == (True, [0])
    assert race.scores[:3] == pytest.approx([1, 1.5 / 3, 0.5 / 3])


@given(st.integers(60, 3000), st.integers(1, 4))
def test_a_race_stays_within_its_budget(budget, find):
    game, generator = races.Duels(np.zeros(6)), np.random.default_rng(budget)
    race, played = Race(game.field, RaceGoal(find, 0.02, budget, ENDLESS)), 0
    while sweeps := race.next_sweeps():
        results = game.play(generator, sweeps, game.field.meetings(race.contenders))
        played += 2 * results[..., 0].size
        race.observe(results)
    assert budget - 30 < played == race.matches <= budget


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("rising by 1,000 Elo", 1 / 3),
        ("levelling off at 800 Elo", 1 / 3),
        ("all equal", 1.5),
        ("all equal, but one ahead by the margin", 1.5),
    ],
)
def test_forty_players_take_only_a_share_of_a_round_robins_matches(name, share):
    wrong, matches = race_rates(*ARENAS[name], 40)
    assert wrong <= 0.05
    assert matches <= share * round_robin_matches(*ARENAS[name], 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "find"),
    [(races.just_ahead(2), 1), (races.just_ahead(8, 3), 3), *((one, 1) for one in SOLOS.values())],
)
def test_small_fields_and_skewed_points_are_picked_wrongly_in_at_most_5_percent(game, find):
    assert race_rates(game, find, 200)[0] <= 0.05
