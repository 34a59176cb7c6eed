"""The tasks, as training sees them."""

from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np

from matchproof.engine.compiled.compiler import load_kernels
from matchproof.games.battler import players as battlers
from matchproof.games.battler import rules as battler
from matchproof.games.builtin import load_builtin
from matchproof.games.connect_four import rules as connect_four
from matchproof.games.drop7 import rules as drop7
from showcase.suite import kernels
from showcase.volleyball.court import TRAINING_SEEDS
from showcase.volleyball.network import Floats

_RULES = ("decides", "legal", "observe", "points", "reset", "step")


@dataclass(frozen=True)
class Task:
    game: str
    rules: ModuleType
    rival: Any = None
    """A script. Without one, any other seat plays at random."""
    scale: float = 1.0
    """Brings what is observed to about 1."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rules.ACTIONS), self.rules.OBSERVATION_SIZE + 1

    @cached_property
    def _kernels(self) -> Any:
        links = {name: getattr(self.rules, name) for name in _RULES}
        return load_kernels(kernels, links | ({"rival": self.rival} if self.rival else {}))

    @cached_property
    def _corpus(self) -> Any:
        return np.array([setup["values"] for setup in load_builtin(self.game).corpus()] or [[0]])

    def deal(self, rng: np.random.Generator, matches: int) -> tuple[Any, Any]:
        """Seeds that no study uses, and each match's setups."""
        setups = rng.choice(self._corpus, (matches, 2)).reshape(matches, -1)
        return rng.integers(TRAINING_SEEDS, 2**31, matches), setups

    def play(self, weights: Floats, deal: tuple[Any, Any], slopes: Any = None) -> tuple[Any, int]:
        rules = self.rules
        shape = rules.STATE_SIZE, len(rules.SEATS), getattr(rules, "OPENING", 0)
        slopes = np.zeros((0, *self.shape), np.float32) if slopes is None else slopes
        played: tuple[Any, int] = self._kernels.play(self.policy(weights), *deal, shape, slopes)
        return played

    def policy(self, weights: Floats) -> Floats:
        return (weights * self.scale).astype(np.float32)


TASKS = (
    Task("connect_four", connect_four),
    Task("battler", battler, battlers.brawler),
    Task("drop7", drop7, scale=1 / 8),
)
