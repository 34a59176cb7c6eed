import numpy as np
import pytest

from matchproof.pages.planning import seeds_to_settle, settling
from matchproof.stats.ranking import rank_scores
from tests.stats.arenas import QUANTILES


def test_two_players_need_what_the_textbook_gives():
    # At a deviation of 0.3, a gap of 0.02 takes (2.8016 × 0.3 / 0.02)² = 1,767 seeds.
    assert seeds_to_settle(0.02, 2.262 * 0.3 / 10**0.5, 10, 2) == 1800


def test_so_many_seeds_part_the_top_two_of_a_field_about_four_times_in_five():
    generator, means = np.random.default_rng(0), np.array([0.6, 0.57, 0.5, 0.5, 0.4, 0.3])
    reach = QUANTILES.studentized_range(0.95, 6, 9) * 0.08 / 10**0.5
    seeds = seeds_to_settle(0.03, reach, 10, 6)
    parted = [
        rank_scores("abcdef", generator.normal(means, 0.08, (seeds, 6)), 0.01, QUANTILES).places[0]
        for _ in range(200)
    ]
    assert np.mean([one["worst_rank"] == 1 for one in parted]) == pytest.approx(0.8, abs=0.1)


def test_nothing_is_planned_for_a_lead_that_is_clear_or_absent():
    assert settling("a", "b", 0.3, 0.2, 10) == settling("a", "b", 0.3, None, 10) == ""
    assert "are level" in settling("a", "b", 0, 0.2, 10)
