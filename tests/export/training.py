"""Tiny Stable-Baselines3 agents, and the library's own evaluation of them."""

import pytest

from tests.export import envs
from tests.export.support import entry_of, export_one, greedy_returns

sb3 = pytest.importorskip("stable_baselines3")
contrib = pytest.importorskip("sb3_contrib")
gymnasium = pytest.importorskip("gymnasium")
torch = pytest.importorskip("torch")
vec_env, evaluation = sb3.common.vec_env, pytest.importorskip("stable_baselines3.common.evaluation")

MARKS = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
OffPolicy = sb3.common.off_policy_algorithm.OffPolicyAlgorithm
SEEDS = [11, 12, 13]
CARTPOLE, PENDULUM = "gymnasium:CartPole-v1", "gymnasium:Pendulum-v1"
ON_POLICY = {"n_steps": 64, "learning_rate": 0.01}
OFF_POLICY = {"buffer_size": 200, "learning_starts": 16, "batch_size": 16, "learning_rate": 0.01}


def vectorised(game):
    name = game.partition(":")[2]
    own = game.startswith("envs.py")
    return vec_env.DummyVecEnv([getattr(envs, name) if own else lambda: gymnasium.make(name)])


def train(algorithm, env, policy="MlpPolicy", steps=64, layers=None, **settings):
    usual = OFF_POLICY if issubclass(algorithm, OffPolicy) else ON_POLICY
    if algorithm is contrib.ARS:
        usual = {"n_delta": 2, "zero_policy": False}
    layers = {"net_arch": [16], **(layers or {})}
    agent = algorithm(policy, env, seed=0, policy_kwargs=layers, **{**usual, **settings})
    agent.learn(steps).save("agent.zip")
    return agent


def library_returns(agent):
    env, returns = agent.get_env(), []
    if normaliser := agent.get_vec_normalize_env():
        normaliser.training = normaliser.norm_reward = False
    for seed in SEEDS:
        env.seed(seed)
        returns.append(evaluation.evaluate_policy(agent, env, n_eval_episodes=1)[0])
    return returns


def assert_plays_as_the_library(agent, game, **options):
    model = export_one("agent.zip", game=game, matches=2, **options)
    wanted = library_returns(agent)
    assert greedy_returns(model, game, SEEDS) == pytest.approx(wanted, rel=1e-4)
    assert entry_of(model)["batched"]
    return model
