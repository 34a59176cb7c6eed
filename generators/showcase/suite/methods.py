"""The methods. Each has one setting for all tasks, which was not tuned."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np

from showcase.suite.tasks import Task
from showcase.volleyball.network import Adam, Floats

Learning = Iterator[tuple[int, Floats]]
"""After each update, for ever: the game steps that it took, and the policy."""
MATCHES, RATE = 128, 0.03
POPULATION, ELITE, NOISE = 32, 8, 0.3


def reinforce(task: Task, rng: np.random.Generator) -> Learning:
    """Williams (1992), with the batch's mean as the baseline."""
    weights = np.zeros(task.shape, np.float32)
    adam = Adam(weights)
    for _ in count():
        slopes = np.zeros((MATCHES, *task.shape), np.float32)
        results, steps = task.play(weights, task.deal(rng, MATCHES), slopes)
        adam.descend(-np.tensordot(_standard(results), slopes, 1), RATE)
        yield steps, weights


def evolution(task: Task, rng: np.random.Generator) -> Learning:
    """Mirrored evolution strategies (Salimans et al., 2017)."""
    weights = np.zeros(task.shape, np.float32)
    adam = Adam(weights)
    for _ in count():
        half = rng.standard_normal((POPULATION // 2, *task.shape), np.float32)
        noise = np.concatenate([half, -half])
        fitness, steps = _try(task, weights + NOISE * noise, rng)
        adam.descend(-np.tensordot(_standard(fitness), noise, 1), RATE)
        yield steps, weights


def cross_entropy(task: Task, rng: np.random.Generator) -> Learning:
    """The noisy cross-entropy method (Szita and Lőrincz, 2006)."""
    weights, spread = np.zeros(task.shape, np.float32), np.full(task.shape, NOISE)
    for _ in count():
        members = weights + spread * rng.standard_normal((POPULATION, *task.shape))
        fitness, steps = _try(task, members, rng)
        elite = members[np.argsort(-fitness, kind="stable")[:ELITE]]
        weights, spread = elite.mean(axis=0), np.sqrt(elite.var(axis=0) + (NOISE / 3) ** 2)
        yield steps, weights


def _try(task: Task, members: Any, rng: np.random.Generator) -> tuple[Any, int]:
    """Each member's mean result, on the same few seeds."""
    deal = task.deal(rng, MATCHES // POPULATION)
    played = [task.play(member, deal) for member in members]
    return np.array([one.mean() for one, _ in played]), sum(steps for _, steps in played)


def _standard(values: Any) -> Any:
    return ((values - values.mean()) / (values.std() + 1e-8)).astype(np.float32)


METHODS: dict[str, Callable[[Task, np.random.Generator], Learning]] = {
    "reinforce": reinforce,
    "evolution": evolution,
    "cross-entropy": cross_entropy,
}
