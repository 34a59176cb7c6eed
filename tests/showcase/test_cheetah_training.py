import gymnasium
import numpy as np
import pytest

from showcase.cheetah.methods import METHODS
from showcase.cheetah.track import GAME, HORIZON, SHAPE, Track


def test_training_scores_an_episode_as_the_environment_does():
    track, weights = Track(), np.random.default_rng(0).normal(0, 0.03, SHAPE)
    track.play(weights, 1)
    track.restandardise()
    matrix, bias = track.layer(weights)
    env, total = gymnasium.make(GAME), 0
    observation, _ = env.reset(seed=2)
    for _ in range(HORIZON):
        observation, reward, *_ = env.step((matrix @ observation + bias).clip(-1, 1))
        total += reward
    assert track.play(weights, 2) == pytest.approx(total)


class Bowl:
    """A task whose best policy is known."""

    best = np.full(SHAPE, 0.1)

    def play(self, weights, _seed):
        return -((weights - self.best) ** 2).sum()

    def restandardise(self):
        pass


@pytest.mark.parametrize("method", METHODS)
def test_each_method_climbs_to_a_known_optimum(method):
    updates = METHODS[method](Bowl(), np.random.default_rng(0))
    *_, weights = (next(updates) for _ in range(200))
    assert Bowl().play(weights, 0) > Bowl().play(np.zeros(SHAPE), 0) / 4
