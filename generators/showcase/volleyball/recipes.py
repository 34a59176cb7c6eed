"""The recipes, their budgets, and how each run's published checkpoint is chosen."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from showcase.volleyball import court, evolution, gradients
from showcase.volleyball.court import Progress
from showcase.volleyball.kernels import NARROW, WIDE
from showcase.volleyball.network import Floats

RUNS = (1, 2, 3)
CHECKPOINTS, SELECTION_MATCHES = 10, 40


@dataclass(frozen=True)
class Recipe:
    name: str
    learn: Callable[[np.random.Generator, int], Progress]
    width: int
    budget: int
    """In steps of the game."""
    about: str


RECIPES = (
    Recipe("ppo-script", gradients.ppo_script, WIDE, 16_000_000, "PPO against a script."),
    Recipe("ppo-self", gradients.ppo_self, WIDE, 16_000_000, "PPO against itself."),
    Recipe(
        "ppo-league",
        gradients.ppo_league,
        WIDE,
        16_000_000,
        "PPO against its past selves and scripts.",
    ),
    Recipe("imitation", gradients.imitation, WIDE, 16_000_000, "Imitates the predictor script."),
    Recipe("genetic", evolution.genetic, NARROW, 220_000_000, "A genetic algorithm."),
    Recipe("evolution", evolution.strategies, NARROW, 220_000_000, "Evolution strategies."),
)


def train(recipe: Recipe, run: int) -> tuple[int, Floats]:
    """The step and weights of the best of a run's evenly spaced checkpoints."""
    rng = np.random.default_rng([zlib.crc32(recipe.name.encode()), run])
    kept: list[tuple[int, Floats]] = []
    for step, weights in recipe.learn(rng, recipe.budget):
        if step * CHECKPOINTS >= (len(kept) + 1) * recipe.budget:
            kept.append((step, weights.copy()))
    return kept[choose([weights for _, weights in kept])]


def choose(candidates: list[Floats]) -> int:
    """The candidate with the best point margin over the others and the scripts."""
    field = [*candidates, *court.SCRIPTS]
    margins = np.zeros(len(field))
    for left, right in combinations(range(len(field)), 2):
        # Both seatings of each seed, so that a lucky serve helps neither.
        for first, second in ((left, right), (right, left)):
            margin = court.play(
                field[first], field[second], court.SELECTION_SEEDS, SELECTION_MATCHES // 2
            ).margin
            margins[[first, second]] += margin, -margin
    return int(margins[: len(candidates)].argmax())
