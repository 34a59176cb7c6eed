import pytest
from scipy.stats import binom

from tests.stats import seatings
from tests.stats.simulations import COVERAGE, FALSE_ALARMS, POWER, rate

pytestmark = pytest.mark.slow
REPETITIONS = 300


@pytest.mark.parametrize("name", COVERAGE)
def test_intervals_cover_95_percent_to_within_simulation_error(name):
    assert rate(COVERAGE[name], REPETITIONS) >= binom.ppf(0.01, REPETITIONS, 0.95) / REPETITIONS


@pytest.mark.parametrize("name", FALSE_ALARMS)
def test_wrong_verdicts_come_at_most_5_percent_of_the_time(name):
    assert rate(FALSE_ALARMS[name], REPETITIONS) <= 0.05


@pytest.mark.parametrize("name", POWER)
def test_large_effects_are_found(name):
    assert rate(POWER[name], 100) >= 0.8


@pytest.mark.parametrize("name", seatings.COVERAGE)
def test_intervals_of_points_and_seatings_cover_too(name):
    least = binom.ppf(0.01, 40, 0.95) / 40
    assert min(seatings.rates(seatings.COVERAGE[name], 40).values()) >= least
