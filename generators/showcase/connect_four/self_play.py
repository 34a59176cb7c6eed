"""AlphaZero's training loop (Silver and others, 2018), at the size of one core and ten minutes."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from matchproof.engine.compiled.compiler import load_kernels
from matchproof.games.builtin import load_builtin
from matchproof.games.connect_four.rules import CAP, COLUMNS, OPENING, ROWS
from matchproof.players.search.forest import Forest
from matchproof.players.search.task import Budget
from showcase.connect_four.network import PolicyAndValue
from showcase.volleyball.network import Adam, Floats

GENERATIONS, GAMES = 64, 1280
BUDGET = Budget(simulations=80, exploration=1.5, noise=0.25, alpha=1.0)
_SAMPLED_STEPS = 12
_WINDOW, _UPDATES, _BATCH = 12, 400, 512
_RATE, _DECAY = 2e-3, 1e-5


class Examples(NamedTuple):
    seen: Floats
    shares: Floats
    """Of the search's visits."""
    values: Floats
    """For the seat to move: half the game's result, and half the search's own value."""


def play_games(network: PolicyAndValue, games: int, rng: np.random.Generator) -> Examples:
    game = load_builtin("connect_four")
    forest = Forest(game, load_kernels, BUDGET, network.judge)
    boards = [game.start(0, ()) for _ in range(games)]
    steps = []
    for step in range(CAP):
        if not (live := [at for at, board in enumerate(boards) if board.deciding()]):
            break
        keys = rng.integers(2**32, size=len(live))
        visits, totals = forest.search([boards[at].state for at in live], keys, CAP - step)
        seen = np.array([[*boards[at].observe(step % 2)] for at in live], np.float32)
        rows, best = np.arange(len(live)), visits.argmax(1)
        steps.append((live, seen, visits, totals[rows, best] / visits[rows, best]))
        odds = np.ones(visits.shape) if step < OPENING else visits
        drawn = (odds / rng.exponential(size=odds.shape)).argmax(1)
        for at, column in zip(live, drawn if step < _SAMPLED_STEPS else best, strict=True):
            boards[at].step([int(column)] * 2)
    results = np.array([board.points() for board in boards]) @ [1.0, -1.0]
    values = [(results[one[0]] * (-1) ** step + one[3]) / 2 for step, one in enumerate(steps)]
    return Examples(
        np.concatenate([one[1] for one in steps]),
        np.concatenate([one[2] / BUDGET.simulations for one in steps], dtype=np.float32),
        np.concatenate(values, dtype=np.float32),
    )


def mirrored(examples: Examples) -> Examples:
    seen = examples.seen.reshape(-1, ROWS, COLUMNS, 2)[:, :, ::-1].reshape(examples.seen.shape)
    return Examples(seen, examples.shares[:, ::-1], examples.values)


def loss_gradient(network: PolicyAndValue, batch: Examples) -> Floats:
    """Of the mean cross-entropy of the policy plus the mean squared error of the value."""
    signals = network.forward(batch.seen)
    logits, value = signals[-1][:, :COLUMNS], np.tanh(signals[-1][:, COLUMNS])
    odds = np.exp(logits - logits.max(1, keepdims=True))
    slopes = odds / odds.sum(1, keepdims=True) - batch.shares
    slope = np.column_stack([slopes, 2 * (value - batch.values) * (1 - value * value)])
    return network.gradient(signals, slope / len(slope))


def train(
    network: PolicyAndValue,
    rng: np.random.Generator,
    generations: int = GENERATIONS,
    games: int = GAMES,
) -> Iterator[int]:
    """Changes the network in place. After each generation, gives the decisions played so far."""
    window: deque[Examples] = deque(maxlen=2 * _WINDOW)
    adam, decisions = Adam(network.weights), 0
    for generation in range(generations):
        played = play_games(network, games, rng)
        window += played, mirrored(played)
        rate = _RATE * min(1.0, 2 * (1 - generation / generations))
        for _ in range(_UPDATES):
            parts = [
                (one, rng.integers(len(one.seen), size=_BATCH // len(window))) for one in window
            ]
            picked = [[column[rows] for column in one] for one, rows in parts]
            batch = Examples(*map(np.concatenate, zip(*picked, strict=True)))
            adam.descend(loss_gradient(network, batch) + _DECAY * network.weights, rate)
        decisions += len(played.seen)
        yield decisions
