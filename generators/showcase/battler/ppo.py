"""PPO (Schulman et al., 2017) on whole battles. The only reward is the result."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from matchproof.engine.compiled.compiler import load_kernels
from matchproof.games.battler import rules
from matchproof.games.battler.setups import corpus
from showcase.battler import kernels
from showcase.battler.kernels import ACTIONS
from showcase.volleyball.network import Adam, Floats, Network

# Studies use seeds below this.
TRAINING_SEEDS = 1_000_000
WIDTH, BATTLES, MINIBATCH, EPOCHS = 64, 512, 1024, 2
CLIP, TRACE, VALUE_WEIGHT = 0.2, 0.7, 1.0

Rival = Literal["random", "planner", "self"]


@dataclass(frozen=True)
class Course:
    rival: Rival
    rounds: int
    """Each plays `BATTLES` battles, then learns from them."""
    rate: float
    entropy: float
    """Like the rate, it falls in a straight line to nothing."""


@dataclass(frozen=True)
class Experience:
    seen: Floats
    legal: NDArray[np.bool_]
    actions: NDArray[np.int64]
    likelihoods: Floats
    gains: Floats
    values: Floats


@cache
def _compiled() -> Any:
    return load_kernels(kernels, {})


def new_network(rng: np.random.Generator) -> Network:
    """Its outputs are a logit for each action, then the value of the position."""
    return Network(WIDTH, ACTIONS + 1, rules.OBSERVATION_SIZE).randomise(rng, 0.1)


def train(network: Network, course: Course, rng: np.random.Generator) -> int:
    """Changes the network in place, and returns the number of decisions that it learned from."""
    adam, decisions = Adam(network.weights), 0
    for done in range(course.rounds):
        left = 1 - done / course.rounds
        played = collect(network, course.rival, rng)
        count = len(played.actions)
        decisions += count
        for _ in range(EPOCHS):
            for rows in np.array_split(rng.permutation(count), count // MINIBATCH):
                signals = network.forward(played.seen.take(rows, axis=0))
                slope = loss_slope(signals[-1], played, rows, course.entropy * left)
                adam.descend(network.gradient(signals, slope), course.rate * left)
    return decisions


def collect(network: Network, rival: Rival, rng: np.random.Generator) -> Experience:
    """Plays a round. The learner has the first seat, and in self-play the second too."""
    teams = np.array([team["values"] for team in corpus()])
    seeds = rng.integers(TRAINING_SEEDS, 2**31, BATTLES)
    dealt = teams[rng.integers(len(teams), size=(BATTLES, 2))].reshape(BATTLES, -1)
    states, results, steps = _compiled().deal(seeds, dealt), np.zeros(BATTLES, np.float32), []
    while True:
        deciders, seen, legal, planned = _compiled().look(states)
        if not len(deciders):
            break
        outputs = network.forward(seen)[-1]
        learns = (deciders % 2 == 0) | (rival == "self")
        odds = probabilities(outputs[:, :ACTIONS] * learns[:, None], legal)
        running = odds.cumsum(axis=1)
        chosen = (running < rng.random((len(odds), 1)) * running[:, -1:]).sum(axis=1)
        if rival == "planner":
            chosen = np.where(learns, chosen, planned)
        actions = np.full(2 * BATTLES, -1)
        actions[deciders] = chosen
        _compiled().advance(states, actions.reshape(BATTLES, 2), seeds, results)
        likelihoods = odds[np.arange(len(odds)), chosen]
        columns = (deciders, seen, legal, chosen, likelihoods, outputs[:, ACTIONS])
        steps.append([column[learns] for column in columns])
    ahead, gains = np.outer(results, np.array([1, -1], np.float32)).ravel(), []
    for deciders, *_, values in reversed(steps):
        gains.append(ahead[deciders] - values)
        ahead[deciders] = values + TRACE * gains[-1]
    _, seen, legal, chosen, likelihoods, values = map(np.concatenate, zip(*steps, strict=True))
    return Experience(seen, legal, chosen, likelihoods, np.concatenate(gains[::-1]), values)


def probabilities(logits: Floats, legal: NDArray[np.bool_]) -> Floats:
    masked = np.where(legal, logits, np.float32(-1e9))
    weights = np.exp(masked - masked.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def loss_slope(
    outputs: Floats, played: Experience, rows: NDArray[np.int64], entropy: float
) -> Floats:
    """Of the mean of: clipped loss − entropy bonus + half the squared value error."""
    odds = probabilities(outputs[:, :-1], played.legal[rows])
    taken, gains = (np.arange(len(rows)), played.actions[rows]), played.gains[rows]
    ratio = odds[taken] / played.likelihoods[rows]
    pull = gains * ratio * (np.sign(gains) * (ratio - 1) < CLIP)
    logs = np.log(odds + 1e-12)
    surprise = logs - (odds * logs).sum(axis=1, keepdims=True)
    slope = np.empty_like(outputs)
    slope[:, :-1] = odds * (pull[:, None] + entropy * surprise)
    slope[taken] -= pull
    slope[:, -1] = VALUE_WEIGHT * (outputs[:, -1] - played.values[rows] - gains)
    return np.asarray(slope / len(rows))
