"""The line of checkpoints. Each is the last weights of its run, picked by nothing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from showcase.battler.ppo import BATTLES, TRAINING_SEEDS, Course, new_network, train

WEIGHTS = Path("build/weights/battler")


@dataclass(frozen=True)
class Recipe:
    method: str
    about: str
    course: Course
    runs: tuple[int, ...]
    parent: "Recipe | None" = None
    """Training goes on from the parent's run of the same number."""

    def name(self, run: int) -> str:
        return f"{self.method}-run{run}" if len(self.runs) > 1 else self.method

    @property
    def battles(self) -> int:
        return self.course.rounds * BATTLES + (self.parent.battles if self.parent else 0)

    def path(self, run: int) -> Path:
        return WEIGHTS / f"{self.name(run)}.npz"


_SELF_PLAY = Recipe("gen3", "PPO against itself.", Course("self", 200, 3e-3, 0.01), (1, 2, 3))
RECIPES = (
    Recipe("gen1", "PPO against random play.", Course("random", 60, 3e-3, 0.01), (1,)),
    Recipe("gen2", "PPO against the planner.", Course("planner", 200, 3e-3, 0.01), (1,)),
    _SELF_PLAY,
    Recipe(
        "gen4",
        "gen3, after five times as much self-play again.",
        Course("self", 1000, 2e-3, 0.01),
        (1, 2, 3),
        _SELF_PLAY,
    ),
)


def train_run(recipe: Recipe, run: int) -> None:
    rng = np.random.default_rng([TRAINING_SEEDS + run, RECIPES.index(recipe)])
    network, decisions = new_network(rng), 0
    if recipe.parent:
        with np.load(recipe.parent.path(run)) as parent:
            network.weights[:], decisions = parent["weights"], int(parent["decisions"])
    decisions += train(network, recipe.course, rng)
    WEIGHTS.mkdir(parents=True, exist_ok=True)
    np.savez(recipe.path(run), weights=network.weights, decisions=decisions)
