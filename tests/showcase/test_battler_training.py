import numpy as np
import pytest

from showcase.battler import ppo


def test_the_slope_is_the_derivative_of_the_loss():
    rng, count, entropy = np.random.default_rng(0), 40, 0.05
    outputs, rows = rng.normal(size=(count, 8)), np.arange(count)
    legal, actions = rng.random((count, 7)) < 0.7, rng.integers(7, size=count)
    legal[rows, actions] = True
    before, gains, values = rng.uniform(0.05, 0.5, count), *rng.normal(size=(2, count))

    def loss(outputs):
        odds = np.exp(outputs[:, :7]) * legal
        odds /= odds.sum(axis=1, keepdims=True)
        ratio = odds[rows, actions] / before
        clipped = np.minimum(ratio * gains, ratio.clip(0.8, 1.2) * gains)
        spread = -(odds * np.log(np.where(legal, odds, 1))).sum(axis=1)
        return np.mean(-clipped - entropy * spread + (outputs[:, 7] - values - gains) ** 2 / 2)

    nudges = 1e-6 * np.eye(outputs.size).reshape(-1, *outputs.shape)
    expected = [(loss(outputs + nudge) - loss(outputs - nudge)) / 2e-6 for nudge in nudges]
    played = ppo.Experience(None, legal, actions, before, gains, values)
    assert ppo.loss_slope(outputs, played, rows, entropy).ravel() == pytest.approx(
        expected, abs=1e-7
    )


@pytest.mark.exhaustive
def test_a_few_rounds_of_training_teach_it_to_attack():
    def share_of_attacks():
        return np.mean(ppo.collect(network, "planner", rng).actions < 4)

    rng = np.random.default_rng(0)
    network = ppo.new_network(rng)
    untrained = share_of_attacks()
    ppo.train(network, ppo.Course("random", 8, 3e-3, 0.01), rng)
    assert share_of_attacks() > untrained + 0.15
