"""A game of pictures, the size of Atari's. Tests copy this file into a project."""

from typing import ClassVar

import gymnasium
import numpy as np


class Catch(gymnasium.Env):
    metadata: ClassVar = {"render_fps": 30}
    observation_space = gymnasium.spaces.Box(0, 255, (4, 84, 84), np.uint8)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.ball, self.depth, self.bat = int(self.np_random.integers(84)), 0, 42
        return self.look(), {}

    def step(self, action):
        self.bat, self.depth = min(max(self.bat + int(action) - 1, 0), 83), self.depth + 1
        over = self.depth == 60
        return self.look(), -abs(self.bat - self.ball) * over, over, False, {}

    def look(self):
        frames = np.zeros((4, 84, 84), np.uint8)
        frames[:, self.depth, self.ball] = frames[:, 83, self.bat] = 255
        return frames


def make():
    return Catch()
