"""Ten tosses of a coin, with their chance kept in each of the ways that environments keep it."""

import random
import threading
from typing import ClassVar

import gymnasium
import numpy as np


class Coins(gymnasium.Env):
    metadata: ClassVar = {"perfect_information": True}
    observation_space = gymnasium.spaces.Box(0, 10, (2,))
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tosses = self.right = 0
        self.prepare(seed)
        return np.float32([0, 0]), {}

    def prepare(self, seed):
        pass

    def toss(self):
        return self.np_random.integers(2)

    def step(self, action):
        right = int(action == self.toss())
        self.tosses, self.right = self.tosses + 1, self.right + right
        return np.float32([self.tosses, self.right]), right, self.tosses == 10, False, {}


class Standard(Coins):
    def prepare(self, seed):
        self.kit = {"chance": random.Random(seed)}

    def toss(self):
        return self.kit["chance"].randrange(2)


class Legacy(Coins):
    def prepare(self, seed):
        self.chance = np.random.RandomState(seed)

    def toss(self):
        return self.chance.randint(2)


class Deck(Coins):
    def prepare(self, seed):
        self.deck = np.random.default_rng(seed).integers(2, size=10).tolist()

    def toss(self):
        return self.deck.pop()


class Reshuffled(Deck):
    def reseed(self, seed):
        self.prepare(seed)


class Closure(Coins):
    def prepare(self, seed):
        chance = random.Random(seed)
        self.toss = lambda: chance.randrange(2)


class Locked(Coins):
    def prepare(self, seed):
        self.lock = threading.Lock()


class Hidden(Coins):
    metadata: ClassVar = {"perfect_information": False}
