from dataclasses import replace

import numpy as np
import pytest

from matchproof.games.volleyball import players, rules
from showcase.volleyball import court, gradients, kernels, recipes
from showcase.volleyball.network import Adam, Network, sigmoid


def numeric_slope(loss, values, nudge):
    slope = np.zeros(values.shape)
    for at in np.ndindex(values.shape):
        kept = values[at]
        values[at] = kept + nudge
        above = loss()
        values[at] = kept - nudge
        slope[at] = (above - loss()) / (2 * nudge)
        values[at] = kept
    return slope


def test_the_gradient_equals_finite_differences():
    rng = np.random.default_rng(1)
    network = Network(4).randomise(rng)
    seen, mix = rng.standard_normal((5, 12), np.float32), rng.standard_normal((5, 3), np.float32)
    wanted = numeric_slope(lambda: (network.forward(seen)[-1] * mix).sum(), network.weights, 3e-3)
    assert network.gradient(network.forward(seen), mix) == pytest.approx(wanted, abs=2e-3)


def test_the_ppo_slope_is_that_of_the_clipped_loss_with_its_entropy_bonus():
    rng = np.random.default_rng(2)
    logits, pressed = rng.normal(size=(40, 3)), rng.integers(2, size=(40, 3))
    before, gains = rng.uniform(0.05, 0.3, 40), rng.normal(size=40)

    def loss():
        down = 1 / (1 + np.exp(-logits))
        ratio = np.where(pressed, down, 1 - down).prod(axis=1) / before
        clipped = np.clip(ratio, 1 - gradients.CLIP, 1 + gradients.CLIP)
        entropy = -(down * np.log(down) + (1 - down) * np.log(1 - down)).sum(axis=1)
        return -(np.minimum(ratio * gains, clipped * gains) + gradients.ENTROPY * entropy).mean()

    slope = gradients.ppo_slope(logits, pressed, before, gains)
    assert slope == pytest.approx(numeric_slope(loss, logits, 1e-6), abs=1e-7)


def test_adams_first_step_moves_every_weight_by_the_rate():
    weights = np.zeros(2, np.float32)
    Adam(weights).descend(np.array([30, -0.01], np.float32), 0.1)
    assert weights == pytest.approx([-0.1, 0.1], rel=1e-4)


def test_an_advantage_stops_at_the_next_point():
    rewards, values = np.array([[0.0, 1.0, 0.0]]), np.array([[0.2, 0.4, 0.1, 0.6]])
    # Surprises are 0.5 × 0.4 − 0.2, 1 − 0.4 and 0.5 × 0.6 − 0.1.
    assert kernels.advantages(rewards, values, 0.5, 0.5)[0] == pytest.approx([0.15, 0.6, 0.2])


@pytest.mark.parametrize("width", [kernels.NARROW, kernels.WIDE])
def test_the_kernel_computes_the_same_network_as_numpy(width):
    rng = np.random.default_rng(3)
    network = Network(width)
    network.weights[:] = rng.normal(0, 0.5, network.weights.shape)
    seen, scratch = rng.standard_normal(12, np.float32), np.zeros(3 * kernels.WIDE, np.float32)
    kernels._forward(network.weights, seen, scratch, width)
    assert scratch[2 * kernels.WIDE :][:3] == pytest.approx(network.forward(seen)[-1], abs=2e-3)


@pytest.mark.exhaustive
def test_a_button_is_down_as_often_as_its_logit_says():
    network = Network(kernels.NARROW)
    network.layers[-1][1][:] = logits = np.array([-2, 0, 1], np.float32)
    stretch = court.Courts(20, 500, np.random.default_rng(4)).collect(
        network.weights, court.SCRIPTS
    )
    assert court.buttons(stretch.actions).mean(axis=0) == pytest.approx(sigmoid(logits), abs=0.02)


@pytest.mark.extended
def test_each_script_beats_the_one_before():
    for weaker, stronger in (court.SCRIPTS[:2], court.SCRIPTS[1:]):
        there = court.play(stronger, weaker, court.SELECTION_SEEDS, 30).margin
        back = court.play(weaker, stronger, court.SELECTION_SEEDS, 30).margin
        assert (there - back) / 60 > 1


def test_the_predictor_runs_to_where_the_ball_will_fall_and_the_chaser_to_where_it_is():
    seen = [1.2, 0.15, 0, 0, 0.6, 1.2, 1.5, 0, 1.2, 0.15, 0, 0]
    assert players.chaser(seen, b"", 0.5, []) == rules.FORWARD
    assert players.predictor(seen, b"", 0.5, []) == rules.BACKWARD


@pytest.mark.exhaustive
@pytest.mark.parametrize("recipe", recipes.RECIPES, ids=lambda recipe: recipe.name)
def test_a_recipe_depends_on_its_seed_alone(recipe):
    def last(seed):
        *_, (steps, weights) = recipe.learn(np.random.default_rng(seed), 30_000)
        assert steps >= 30_000
        return weights.tobytes()

    assert last(1) == last(1) != last(2)


@pytest.mark.exhaustive
def test_a_little_imitation_beats_an_untrained_network(monkeypatch):
    monkeypatch.setattr(recipes, "SELECTION_MATCHES", 2)
    imitation = next(recipe for recipe in recipes.RECIPES if recipe.name == "imitation")
    _, weights = recipes.train(replace(imitation, budget=500_000), run=1)
    untrained = Network(kernels.WIDE).randomise(np.random.default_rng(5)).weights
    assert court.play(weights, untrained, 1, 20).margin > 40
