"""A game's own time limit is not a cap that cuts its scores short."""

import gymnasium
import pytest

from matchproof.games.time_limits import LIMITS, is_own_limit
from tests.support.projects import command


def test_the_limits_are_those_that_gymnasium_registers():
    assert {name: gymnasium.registry[name].max_episode_steps for name in LIMITS} == LIMITS


def test_atari_stops_after_108_000_frames():
    assert is_own_limit("ALE/Pong-v5", 27_000) and is_own_limit("PongNoFrameskip-v4", 108_000)
    assert not is_own_limit("PongNoFrameskip-v4", 27_000)


@pytest.mark.parametrize(("cap", "warned"), [(None, False), (50, True)])
def test_only_a_cap_of_the_authors_has_a_caveat(project, cap, warned):
    """Random play never reaches MountainCar's flag, so every game runs out of time."""
    game = "gymnasium:MountainCar-v0"
    project.configure(game=game, players=["random"], baselines=[], seeds=2, cap=cap).run()
    assert project.json("analysis.json")["endings"] == {"cap": 2}
    assert ("within the cap" in command("report", project.study).out) == warned
