"""Where policies practise: whole matches for evolution, and stretches of play for gradients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchproof.engine.compiled.compiler import load_kernels
from matchproof.games.volleyball.rules import STATE_SIZE
from showcase.volleyball import kernels
from showcase.volleyball.network import Floats

CHASER, JUMPER, PREDICTOR = SCRIPTS = tuple(
    np.array([script], np.float32) for script in (kernels.CHASER, kernels.JUMPER, kernels.PREDICTOR)
)
# Studies use seeds below both of these.
SELECTION_SEEDS, TRAINING_SEEDS = 1_000_000, 2_000_000

Progress = Iterator[tuple[int, Floats]]
"""A recipe yields the game steps used so far and its present policy, until its budget is spent."""


@cache
def compiled() -> Any:
    return load_kernels(kernels, {})


class Played(NamedTuple):
    """Totals for the left player. `missed` sums its distance from each ball that it let fall."""

    margin: int
    steps: int
    missed: float


def play(left: Floats, right: Floats, first_seed: int, matches: int = 1) -> Played:
    return Played(*compiled().play(left, right, first_seed, matches))


def training_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(TRAINING_SEEDS, 2**31))


def buttons(actions: NDArray[np.int64]) -> Floats:
    return (actions.reshape(-1, 1) >> np.arange(kernels.OUTPUTS) & 1).astype(np.float32)


@dataclass(frozen=True)
class Stretch:
    """Courts × steps of play. `seen` has one step more, to value where play stopped."""

    seen: Floats
    actions: NDArray[np.int64]
    rewards: Floats


class Courts:
    """Matches side by side, each going on from where its last stretch stopped."""

    def __init__(self, count: int, length: int, rng: np.random.Generator) -> None:
        self._states, self._length, self._rng = np.zeros((count, STATE_SIZE)), length, rng

    def collect(self, learner: Floats, rivals: Sequence[Floats]) -> Stretch:
        count, length = len(self._states), self._length
        seen = np.empty((count, length + 1, kernels.INPUTS), np.float32)
        actions = np.empty((count, length), np.int64)
        rewards = np.empty((count, length), np.float32)
        for state, *rows in zip(self._states, seen, actions, rewards, strict=True):
            rival = rivals[int(self._rng.integers(len(rivals)))]
            compiled().collect(learner, rival, state, training_seed(self._rng), *rows)
        return Stretch(seen, actions, rewards)
