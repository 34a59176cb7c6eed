import numpy as np
import pytest

from showcase.connect_four.network import PolicyAndValue
from showcase.connect_four.self_play import Examples, loss_gradient, mirrored
from tests.players.search import plain


def test_the_gradient_is_that_of_the_loss():
    rng, network = np.random.default_rng(0), PolicyAndValue()
    network.randomise(rng, 0.5)
    columns = rng.integers(2, size=(16, 84)), rng.dirichlet([1] * 7, 16), rng.uniform(-1, 1, 16)
    batch = Examples(*map(np.float32, columns))

    def loss(weights):
        network.weights[:] = weights
        logits, values = map(np.float64, network.judge(batch.seen, None))
        logs = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        return np.mean((values - batch.values) ** 2 - (batch.shares * logs).sum(1))

    start, slope = network.weights.copy(), loss_gradient(network, batch).copy()
    nudge = 1e-3 * slope / np.linalg.norm(slope)
    assert loss(start + nudge) - loss(start - nudge) == pytest.approx(2 * slope @ nudge, rel=0.02)


def test_a_mirrored_example_is_the_mirrored_game():
    seen, shares = np.float32([plain.observation((0, 1, 1))]), np.eye(7)[[2]]
    flipped = mirrored(Examples(seen, shares, np.ones(1)))
    assert flipped.seen[0].tolist() == plain.observation((6, 5, 5))
    assert flipped.shares.argmax() == 4
