"""MaskablePPO on PettingZoo's connect four, from training to audited evidence."""

import json
from pathlib import Path

import pytest

from matchproof.api.export import export_models
from matchproof.api.run import run_study
from matchproof.api.verify import verify_study

contrib = pytest.importorskip("sb3_contrib")
gymnasium = pytest.importorskip("gymnasium")
connect_four = pytest.importorskip("pettingzoo.classic.connect_four_v3")

GAME = "pettingzoo:pettingzoo.classic.connect_four_v3"


class BothSeats(gymnasium.Env):
    """One learner moves for whoever's turn it is. It sees the board, or the board and the mask."""

    def __init__(self, whole):
        self.game, self.whole = connect_four.env(), whole
        space = self.game.observation_space("player_0")
        self.observation_space = space if whole else space["observation"]
        self.action_space = self.game.action_space("player_0")

    def seen(self):
        observation = self.game.last()[0]
        return observation if self.whole else observation["observation"]

    def action_masks(self):
        return self.game.last()[0]["action_mask"]

    def reset(self, *, seed=None, options=None):
        self.game.reset(seed)
        return self.seen(), {}

    def step(self, action):
        mover = self.game.agent_selection
        self.game.step(int(action))
        return self.seen(), self.game.rewards[mover], self.game.terminations[mover], False, {}


def library_match(first, second):
    """The length and points of a greedy match, played by the libraries alone."""
    env, steps, over = BothSeats(False), 0, False
    env.reset()
    while not over:
        agent = (first, second)[steps % 2]
        env.whole = isinstance(agent.observation_space, gymnasium.spaces.Dict)
        action, _ = agent.predict(env.seen(), action_masks=env.action_masks(), deterministic=True)
        over, steps = env.step(action)[2], steps + 1
    return steps, [env.game.rewards[seat] for seat in env.game.possible_agents]


@pytest.mark.slow
def test_masked_policies_move_legally_and_as_the_library_moves_them():
    agents = {}
    for name, policy in (("board", "MlpPolicy"), ("whole", "MultiInputPolicy")):
        settings = {"n_steps": 64, "seed": 0, "policy_kwargs": {"net_arch": [16]}}
        agents[name] = contrib.MaskablePPO(policy, BothSeats(name == "whole"), **settings)
        agents[name].learn(128).save(f"runs/{name}.zip")
    Path("evidence/main").mkdir()
    Path("evidence/main/study.toml").write_text(
        f'game = "{GAME}"\nseeds = 1\nopening = 0\nmode = "greedy"\nbaselines = []\n'
        'players = ["models/connect_four_v3/*.onnx"]'
    )
    exported = export_models("runs/*.zip", matches=40)
    # A near-uniform policy without its mask overfills a column in many of so many matches.
    assert [model["forfeits"] for model in exported["models"]] == [0, 0]
    assert run_study("evidence/main", workers=1).ok
    lines = Path("evidence/main/matches.jsonl").read_text().splitlines()
    assert len(lines) == 2
    for record in map(json.loads, lines):
        wanted = library_match(*(agents[name] for name in record["seats"]))
        assert (record["steps"], record["points"]) == wanted
    assert verify_study("evidence/main", trust_game_code=True)["findings"] == []
