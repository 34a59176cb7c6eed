"""Outside games through the adapters, beside the loops that a user would otherwise write."""

import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import torch
from pettingzoo.classic import connect_four_v3
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import matchproof
from matchproof.players.model.runtime import open_session
from tests.benchmarks.measuring import cpu_seconds, in_turn, row, use_one_core
from tests.support.networks import mlp, random_layers


def cart_pole(root):
    model = PPO("MlpPolicy", "CartPole-v1", seed=1, n_steps=512).learn(4096)
    model.save(root / "ppo.zip")
    matchproof.export_models(root / "ppo.zip", game="gymnasium:CartPole-v1", out=root)
    ours, found = cpu_seconds(
        lambda: matchproof.compare_players(
            root / "ppo.onnx", game="gymnasium:CartPole-v1", seeds=1000, mode="greedy", workers=1
        )
    )
    env = Monitor(gymnasium.make("CartPole-v1"))
    theirs, (_, lengths) = cpu_seconds(
        lambda: evaluate_policy(model, env, 1000, return_episode_rewards=True)
    )
    speed, peer = 1000 * found["players"][0]["mean_steps"] / ours, sum(lengths) / theirs
    detail = f"{speed:,.0f} and {peer:,.0f} steps/s"
    row(
        "CartPole, 1,000 episodes, beside evaluate_policy",
        speed / peer,
        "×",
        least=5,
        detail=detail,
    )


def connect_four(root):
    paths = [root / "first.onnx", root / "second.onnx"]
    for seed, path in enumerate(paths):
        path.write_bytes(mlp(random_layers(seed, (84, 64, 64, 7), 0.1)))
    sessions, chance = (
        [open_session("", path.read_bytes()) for path in paths],
        np.random.default_rng(1),
    )

    def plain_loop():
        env = connect_four_v3.env()
        for match in range(2000):
            env.reset(seed=match // 2)
            for agent in env.agent_iter():
                seen, _, ended, cut, _ = env.last()
                if ended or cut:
                    break
                rows = {"x": seen["observation"].reshape(1, -1).astype(np.float32)}
                (logits,) = sessions[(int(agent[-1]) + match) % 2].run(None, rows)
                noisy = np.where(seen["action_mask"], logits[0] + chance.gumbel(size=7), -np.inf)
                env.step(int(noisy.argmax()))

    game = "pettingzoo:pettingzoo.classic.connect_four_v3"
    ours, theirs = in_turn(
        lambda: matchproof.compare_players(*paths, game=game, seeds=1000, workers=1), plain_loop
    )
    detail = f"{ours:.1f} s and {theirs:.1f} s"
    row(
        "PettingZoo's connect four, 2,000 matches, beside a plain loop",
        theirs / ours,
        "×",
        least=1.5,
        detail=detail,
    )


if __name__ == "__main__":
    use_one_core()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        cart_pole(Path(folder))
        connect_four(Path(folder))
