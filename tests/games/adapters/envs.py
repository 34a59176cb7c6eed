"""Small environments, each with one habit of real ones. Tests load them as envs.py:NAME."""

from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv


class Corridor(gymnasium.Env):
    """Action n pays n, and on step t the action t % 3 is illegal."""

    def __init__(self, mask=None, length=6):
        self.mask, self.length = mask, length
        self.action_space = spaces.Discrete(3)
        self.observation_space = spaces.Box(0, np.inf, (1,))
        if mask == "observation":
            parts = {"clock": self.observation_space, "action_mask": spaces.MultiBinary(3)}
            self.observation_space = spaces.Dict(parts)
        if mask == "method":
            self.action_masks = lambda: self.flags().astype(bool).tolist()

    def flags(self):
        return (np.arange(3) != self.clock % 3).astype(np.int8)

    def look(self):
        seen, info = np.float32([self.clock]), {"stats": {"coins": 10 * self.clock}}
        if self.mask == "observation":
            seen = {"clock": seen, "action_mask": self.flags()}
        return seen, info | ({"action_mask": self.flags()} if self.mask == "info" else {})

    def reset(self, *, seed=None, options=None):
        assert type(seed) is int
        super().reset(seed=seed)
        self.clock = options.pop("start") if options else 0
        return self.look()

    def step(self, action):
        assert type(action) is int
        assert self.mask is None or self.flags()[action]
        self.clock += 1
        seen, info = self.look()
        return seen, np.float32([action]), self.clock == self.length, False, info


class Tiring(Corridor):
    """Remembers earlier matches through a reset."""

    resets = 0

    def reset(self, *, seed=None, options=None):
        self.resets += 1
        self.length = 2 + self.resets
        return super().reset(seed=seed, options=options)


class Sparring(Corridor):
    def step(self, action):
        return super().step(int(self.action_space.sample()))


class Unseeded(Corridor):
    def step(self, action):
        seen, _, ended, cut, info = super().step(action)
        return seen, np.random.default_rng().random(), ended, cut, info


class Echo(gymnasium.Env):
    """Takes any spaces, and insists that an action is in its own."""

    def __init__(self, observations=None, actions=None):
        self.observation_space = eval(observations or "spaces.Discrete(2)")
        self.action_space = eval(actions or "spaces.Discrete(2)")

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        assert np.shape(action) == self.action_space.shape
        reward = np.ravel(action) @ 10.0 ** np.arange(np.size(action))
        return self.observation_space.sample(), reward, True, False, {}


class Painted(Corridor):
    metadata: ClassVar = {"render_modes": ["rgb_array", "ansi"]}

    def __init__(self, works=(), render_mode=None):
        super().__init__()
        self.works, self.render_mode = works, render_mode

    def step(self, action):
        assert self.render_mode is not None or not hasattr(self, "drawn")
        return super().step(action)

    def render(self):
        self.drawn = True
        if self.render_mode not in self.works:
            raise gymnasium.error.DependencyNotInstalled("pygame is not installed")
        if self.render_mode == "ansi":
            return f"at \x1b[41m{self.clock}\x1b[0m\nof six"
        frame = np.full((400, 600, 3), 255, np.uint8)
        frame[:, : 100 * self.clock] = (200, 30, 40)
        return frame


class Drawn(Painted):
    def scene(self):
        shapes = [{"kind": "circle", "x": self.clock, "y": 1, "radius": 1}]
        return {"width": 7, "height": 2, "shapes": shapes}


class Duel(ParallelEnv):
    """Three rounds in which the higher number scores a goal. Shaping pays for the number too."""

    def __init__(self, shaped=False, agents=2, lopsided=False):
        self.possible_agents = ["red", "blue", "green"][:agents]
        self.shaped, self.lopsided = shaped, lopsided

    def observation_space(self, agent):
        return spaces.Discrete(9)

    def action_space(self, agent):
        return spaces.Discrete(4 if self.lopsided and agent == "blue" else 3)

    def reset(self, seed=None, options=None):
        self.agents, self.round = list(self.possible_agents), 0
        self.goals = {a: (options or {}).get(a, {}).get("goals", 0) for a in self.agents}
        return dict.fromkeys(self.agents, 0), {agent: {} for agent in self.agents}

    def step(self, actions):
        self.round += 1
        edge = int(np.sign(actions["red"] - actions["blue"]))
        rewards = {"red": edge, "blue": -edge}
        for agent in self.agents:
            self.goals[agent] += rewards[agent] > 0
            rewards[agent] += self.shaped * 0.1 * (actions[agent] + (agent == "red"))
        seen, over = dict.fromkeys(self.agents, self.round), self.round == 3
        ended, cut = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, over)
        infos = {agent: {"goals": self.goals[agent]} for agent in self.agents}
        self.agents = [] if over else self.agents
        return seen, rewards, ended, cut, infos


class Relay(AECEnv):
    """The seed picks who starts. The starter leaves after one move; the other makes three."""

    possible_agents = (7, 3)
    metadata: ClassVar = {}

    def observation_space(self, agent):
        return spaces.Discrete(2)

    def action_space(self, agent):
        return spaces.Discrete(2)

    def observe(self, agent):
        return 0

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[seed % 2]
        self.moves_left = {a: 1 if a == self.agent_selection else 3 for a in self.agents}
        self.rewards, self._cumulative_rewards, self.terminations, self.truncations = (
            dict.fromkeys(self.agents, 0) for _ in range(4)
        )
        self.infos = {agent: {} for agent in self.agents}

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            self.agent_selection = self.agents[0] if self.agents else agent
            return
        self.moves_left[agent] -= 1
        self.rewards = {other: int(other == agent) for other in self.agents}
        self.terminations[agent] = not self.moves_left[agent]


class EpisodicLifeEnv(gymnasium.Wrapper):
    pass


def wrapped(wrapper):
    env = gymnasium.make("CartPole-v1")
    if wrapper == "ClipReward":
        return gymnasium.wrappers.ClipReward(env, -0.5, 0.5)
    return (globals().get(wrapper) or getattr(gymnasium.wrappers, wrapper))(env)


def masked_inside():
    return gymnasium.wrappers.RecordEpisodeStatistics(Corridor("method"))


_SHARED = Corridor()


def shared():
    return _SHARED


def vector():
    return gymnasium.make_vec("CartPole-v1", 2)


def goals(env, seat, total, info):
    return env.goals[env.possible_agents[seat]]


def two(observation, legal, luck):
    return 2


def zero(observation, legal, luck):
    return 0


def highest(observation, legal, luck):
    return max(action for action, allowed in enumerate(legal) if allowed)


class Coached(Corridor):
    def key_move(self):
        return 1 if self.clock < 4 else None

    def metrics(self):
        return {"clock": np.int64(self.clock)}


class Moody(Coached):
    """Does one thing of its own at the end of its length."""

    def __init__(self, habit, mask=None, length=6):
        super().__init__(mask, length)
        self.habit = habit

    def flags(self):
        return super().flags() * (self.habit != "stuck" or self.clock < self.length)

    def step(self, action):
        seen, reward, due, _, info = super().step(action)
        if due and self.habit == "raises":
            raise SystemExit("it has had enough")
        seen = np.zeros(2) if due and self.habit == "grows" else seen
        return seen, reward, due and self.habit == "ends", due and self.habit == "cut", info


class CoachedDuel(Duel):
    def key_move(self, agent):
        return 2 if agent == "blue" else None

    def metrics(self, agent):
        return {"goals": self.goals[agent]}
