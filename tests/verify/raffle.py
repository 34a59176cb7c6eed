"""An outside game for any number of seats that observes fractions, and so may drift."""

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

GAME = f"pettingzoo:{__name__}"


class Raffle(ParallelEnv):
    """Each seat names 0, 1 or 2, once, and scores that with much luck."""

    metadata = {"name": "Raffle"}  # noqa: RUF012

    def __init__(self, seats=2):
        self.possible_agents = [*"abcd"[:seats]]

    def observation_space(self, agent):
        return Box(0, 1, (2,))

    def action_space(self, agent):
        return Discrete(3)

    def reset(self, seed=None, options=None):
        self.agents, self._chance = [*self.possible_agents], np.random.default_rng(seed)
        return self._each(lambda _: np.float32(self._chance.random(2))), self._each(lambda _: {})

    def step(self, actions):
        rewards = self._each(lambda agent: actions[agent] + self._chance.normal())
        seen, ended = self._each(lambda _: np.zeros(2, np.float32)), self._each(lambda _: True)
        self.agents = []
        return seen, rewards, ended, self._each(lambda _: False), self._each(lambda _: {})

    def _each(self, value):
        return {agent: value(agent) for agent in self.possible_agents}


parallel_env = Raffle
