"""A game for any spaces, in which every decision shows in the return."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Tuple

SPACES = {
    "vector": (Box(-1, 1, (4,)), Discrete(3)),
    "branches": (Tuple([Box(-1, 1, (4,)), Box(-1, 1, (4,))]), MultiDiscrete([3, 2])),
    "continuous": (Dict(obs=Box(-1, 1, (4,))), Box(-1, 1, (2,))),
    "keys": (Dict(ball=Box(-1, 1, (2,)), me=Box(-1, 1, (2,))), Discrete(3)),
    "board": (Box(-1, 1, (4, 5, 2)), Discrete(3)),
    "picture": (Box(0, 255, (4, 5, 2), np.uint8), Discrete(3)),
}


class Echo(gymnasium.Env):
    """Shows noise, and pays a checksum of the actions."""

    def __init__(self, spaces):
        self.observation_space, self.action_space = SPACES[spaces]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self._noise(self.observation_space), {}

    def action_masks(self):
        space = self.action_space
        sizes = space.nvec if isinstance(space, MultiDiscrete) else [space.n]
        return np.concatenate([np.arange(size) != self.steps % 5 for size in sizes])

    def step(self, action):
        self.steps += 1
        numbers = np.ravel(action).astype(float)
        reward = float(numbers @ np.pi ** np.arange(numbers.size)) * self.steps**0.5
        return self._noise(self.observation_space), reward, self.steps == 20, False, {}

    def _noise(self, space):
        if isinstance(space, Tuple):
            return tuple(map(self._noise, space))
        if isinstance(space, Dict):
            return {key: self._noise(part) for key, part in space.items()}
        return self.np_random.uniform(space.low, space.high).astype(space.dtype)


class Unmasked(Echo):
    action_masks = None


def plain_return(spaces, decide):
    """On seed 1. `decide` takes the observation, and the game."""
    game, total, over = Echo(spaces), 0.0, False
    seen, _ = game.reset(seed=1)
    while not over:
        seen, reward, over, _, _ = game.step(decide(seen, game))
        total += reward
    return total
