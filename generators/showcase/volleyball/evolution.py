"""Recipes that need only the results of matches. They play sampled, as studies do."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from showcase.volleyball import court
from showcase.volleyball.court import Progress, play, training_seed
from showcase.volleyball.kernels import NARROW
from showcase.volleyball.network import Adam, Floats, Network

# Evolution is slow to grow weights, so each layer is searched on a scale that suits it.
GAINS = (1.0, 0.5, 10.0)
MISS_COST = 0.2
POPULATION, PARENTS, MUTATION, TRIALS = 64, 8, 0.05, 2
DIRECTIONS, NOISE, RATE = 32, 0.1, 0.03


def genetic(rng: np.random.Generator, budget: int) -> Progress:
    """Truncation selection with crossover of whole units, against a script and the champion."""
    scale, used = _scale(), 0
    members = [Network(NARROW).randomise(rng).weights * scale for _ in range(POPULATION)]
    while used < budget:
        fitness = np.zeros(POPULATION)
        for trial in range(TRIALS):
            earned, steps = _trial(members, (court.JUMPER, members[0])[trial % 2], rng)
            fitness, used = fitness + earned, used + steps
        parents = [members[index] for index in np.argsort(-fitness, kind="stable")[:PARENTS]]
        members = parents.copy()
        while len(members) < POPULATION:
            mother, father = (parents[index] for index in rng.choice(PARENTS, 2, replace=False))
            child = np.where(rng.random(len(scale)) < 0.5, mother, father)
            members.append(child + MUTATION * scale * rng.standard_normal(len(scale), np.float32))
        yield used, members[0]


def strategies(rng: np.random.Generator, budget: int) -> Progress:
    """Mirrored evolution strategies (Salimans et al., 2017), against a script and itself."""
    scale, centre = _scale(), Network(NARROW).randomise(rng).weights
    adam, used = Adam(centre), 0
    while used < budget:
        slope = np.zeros_like(centre)
        for row, direction in enumerate(rng.standard_normal((DIRECTIONS, len(centre)), np.float32)):
            twins = [(centre + offset * direction) * scale for offset in (NOISE, -NOISE)]
            fitness, steps = _trial(twins, (court.JUMPER, centre * scale)[row % 2], rng)
            slope -= float(fitness[0] - fitness[1]) * direction
            used += steps
        adam.descend(slope / np.linalg.norm(slope), RATE * max(1 - used / budget, 0.1))
        yield used, centre * scale


def _trial(
    members: Sequence[Floats], rival: Floats, rng: np.random.Generator
) -> tuple[NDArray[np.float64], int]:
    """Each member's fitness on one shared seed, and the steps that took.

    Margins alone say little until a policy can reach the ball, so near misses cost less.
    """
    seed = training_seed(rng)
    results = [play(member, rival, seed) for member in members]
    fitness = [result.margin - MISS_COST * result.missed for result in results]
    return np.array(fitness), sum(result.steps for result in results)


def _scale() -> Floats:
    scale = Network(NARROW)
    for (matrix, bias), gain in zip(scale.layers, GAINS, strict=True):
        matrix[:], bias[:] = gain, gain
    return scale.weights
