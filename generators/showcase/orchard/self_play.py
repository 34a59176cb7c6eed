"""A fox and a pair of hounds that share one network learn against each other, by PPO."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from matchproof.engine.compiled.compiler import load_kernels
from matchproof.games.orchard import rules
from showcase.battler.ppo import TRAINING_SEEDS, Experience, loss_slope, probabilities
from showcase.orchard import kernels
from showcase.volleyball.network import Adam, Network

ACTIONS = len(rules.ACTIONS)
SIDES = {"hounds": (0, 1), "fox": (2,)}
WIDTH, MATCHES, MINIBATCH, EPOCHS, ROUNDS = 48, 256, 1024, 2, 600
RATE, ENTROPY, DISCOUNT, TRACE = 2e-3, 0.02, 0.97, 0.85


@cache
def _compiled() -> Any:
    return load_kernels(kernels, {})


def train(run: int, rounds: int = ROUNDS) -> Iterator[dict[str, Network]]:
    """Gives the same two networks after every round."""
    rng = np.random.default_rng(run)
    networks = {
        side: Network(WIDTH, ACTIONS + 1, rules.OBSERVATION_SIZE).randomise(rng, 0.1)
        for side in SIDES
    }
    adams = {side: Adam(network.weights) for side, network in networks.items()}
    for done in range(rounds):
        left = 1 - done / rounds
        for side, played in collect(networks, rng).items():
            network, count = networks[side], len(played.actions)
            for _ in range(EPOCHS):
                for rows in np.array_split(rng.permutation(count), max(1, count // MINIBATCH)):
                    signals = network.forward(played.seen.take(rows, axis=0))
                    slope = loss_slope(signals[-1], played, rows, ENTROPY * left)
                    adams[side].descend(network.gradient(signals, slope), RATE * left)
        yield networks


def collect(networks: dict[str, Network], rng: np.random.Generator) -> dict[str, Experience]:
    seeds = rng.integers(TRAINING_SEEDS, 2**31, MATCHES)
    states, running, steps = _compiled().deal(seeds), np.arange(MATCHES), []
    seated = [networks[side] for side, seats in SIDES.items() for _ in seats]
    while len(running):
        seen, legal = _compiled().look(states, running)
        outputs = np.stack([network.forward(seen[seat])[-1] for seat, network in enumerate(seated)])
        odds = np.stack([*map(probabilities, outputs[..., :ACTIONS], legal)])
        ends = odds.cumsum(axis=2)
        chosen = (ends < rng.random((3, len(running), 1)) * ends[..., -1:]).sum(axis=2)
        likelihoods = np.take_along_axis(odds, chosen[..., None], axis=2)[..., 0]
        gained, goes_on = _compiled().advance(states, running, chosen.T.copy(), seeds)
        steps.append((running, gained, seen, legal, chosen, likelihoods, outputs[..., ACTIONS]))
        running = running[goes_on]
    ahead, rows = np.zeros((3, MATCHES), np.float32), []
    for running, gained, *seen_and_done, values in reversed(steps):
        gains = np.stack([-gained, -gained, gained]) + DISCOUNT * ahead[:, running] - values
        ahead[:, running] = values + TRACE * gains
        rows.append((*seen_and_done, gains, values))
    columns = [np.concatenate(column, axis=1) for column in zip(*rows, strict=True)]
    return {
        side: Experience(*(np.concatenate(column[[*seats]]) for column in columns))
        for side, seats in SIDES.items()
    }
