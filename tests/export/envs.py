"""Tiny Gymnasium games, one for each kind of space. The reward depends on every action."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Noise(gymnasium.Env):
    def __init__(self, observation_space, action_space):
        self.observation_space, self.action_space = observation_space, action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.steps = 0
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action), action
        self.steps += 1
        reward = float(np.ravel(action) @ np.arange(1, np.size(action) + 1)) * self.steps
        return self.observation_space.sample(), reward, self.steps == 8, False, {}


def box(low, high):
    return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))


def vector():
    return Noise(box([-1] * 3, [1] * 3), spaces.Discrete(3))


def category():
    return Noise(spaces.Discrete(5), spaces.MultiDiscrete([3, 2]))


def keyed():
    parts = {
        "goal": box([-1] * 3, [1] * 3),
        "own": box([2] * 3, [4] * 3),
        "turn": spaces.Discrete(4),
    }
    return Noise(spaces.Dict(parts), spaces.MultiBinary(3))


def image():
    return Noise(spaces.Box(0, 255, (36, 40, 3), np.uint8), spaces.Discrete(3))


def lopsided():
    """Ranges that are narrow and off centre, so that clipping and rescaling both show."""
    return Noise(box([-1] * 3, [1] * 3), box([-0.1, 2], [0.1, 5]))
