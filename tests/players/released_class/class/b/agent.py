import random
import numpy as np

SHIFT = random.randrange(7)

class Agent:
    def __init__(self):
        self.own = np.random.default_rng()

    def act(self, observation, legal, luck):
        column = SHIFT + int(7 * luck) + np.random.randint(7) + self.own.integers(7)
        open_columns = np.flatnonzero(legal)
        return open_columns[(column + random.randrange(7)) % len(open_columns)]
