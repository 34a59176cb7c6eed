"""HalfCheetah as training plays it: short episodes, on the environment's own model."""

from typing import Any

import gymnasium
import mujoco
import numpy as np
from numpy.typing import NDArray

GAME = "HalfCheetah-v5"
# A gait repeats within a second, so twenty seconds tell nearly as much as the game's fifty.
HORIZON = 400
SHAPE = (6, 17)
_CONTROL_COST = 0.1
Doubles = NDArray[np.float64]


class Track:
    """Plays episodes, and keeps the mean and spread of everything that they observed."""

    def __init__(self) -> None:
        self._env: Any = gymnasium.make(GAME).unwrapped
        self.steps = 0
        self._sums = np.zeros((2, SHAPE[1]))
        self._mean, self._spread = np.zeros(SHAPE[1]), np.ones(SHAPE[1])

    def layer(self, weights: Doubles) -> tuple[Doubles, Doubles]:
        """The matrix and bias that apply `weights` to standardised observations."""
        matrix = weights / self._spread
        return matrix, -matrix @ self._mean

    def restandardise(self) -> None:
        self._mean, squares = self._sums / self.steps
        self._spread = np.sqrt(squares - self._mean**2)

    def play(self, weights: Doubles, seed: int) -> float:
        """The episode's return. It steps MuJoCo directly, which takes half of `env.step`'s time."""
        env, (matrix, bias) = self._env, self.layer(weights)
        env.reset(seed=seed)
        model, data, skip = env.model, env.data, env.frame_skip
        place, speed, control = data.qpos, data.qvel, data.ctrl
        seen, actions = np.empty((HORIZON, SHAPE[1])), np.empty((HORIZON, SHAPE[0]))
        start = place[0]
        for observation, action in zip(seen, actions, strict=True):
            observation[:8], observation[8:] = place[1:], speed
            # MuJoCo clips the controls itself.
            control[:] = action[:] = matrix @ observation + bias
            mujoco.mj_step(model, data, skip)
        self.steps += HORIZON
        self._sums += seen.sum(axis=0), (seen**2).sum(axis=0)
        return float((place[0] - start) / env.dt - _CONTROL_COST * (actions.clip(-1, 1) ** 2).sum())
