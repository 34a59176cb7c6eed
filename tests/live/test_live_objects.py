"""Players and games that a program holds in memory."""

import pickle
import random
import subprocess
import sys
import tomllib

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import matchproof
from matchproof import InputError, compare_players
from matchproof.pages.tables import amount

SEEDS = range(1, 7)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cartpole():
    return gymnasium.make("CartPole-v1")


def lean(observation):
    return int(observation[2] > 0)


def plain_loop(env, act, seeds=SEEDS):
    """What a researcher would write: `act` takes the observation and its own last state."""
    scores = {}
    for seed in seeds:
        (observation, _), state, over, scores[seed] = env.reset(seed=seed), None, False, 0.0
        while not over:
            action, state = act(observation, state)
            observation, reward, ended, cut, _ = env.step(action)
            scores[seed] += float(reward)
            over = ended or cut
    return scores


def stateless(act):
    return lambda observation, _: (act(observation), None)


def trained(algorithm, env, policy="MlpPolicy"):
    off_policy = algorithm in (DQN, SAC)
    steps = {"learning_starts": 60} if off_policy else {"n_steps": 64, "n_epochs": 1}
    return algorithm(policy, env, **steps, policy_kwargs={"net_arch": [8]}, seed=0).learn(64)


def balancing_module():
    module = torch.nn.Sequential(torch.nn.Linear(4, 2, bias=False), torch.nn.Dropout(0.5))
    with torch.no_grad():
        module[0].weight[:] = torch.tensor([[0, 0, -9.0, -0.3], [0, 0, 9.0, 0.3]])
    return module


def as_the_module_plays(observation):
    return int(9 * observation[2] + 0.3 * observation[3] > 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "game", "normalised"),
    [
        (PPO, "CartPole-v1", False),
        (PPO, "Pendulum-v1", True),
        (DQN, "CartPole-v1", True),
        (SAC, "Pendulum-v1", False),
        (RecurrentPPO, "CartPole-v1", False),
    ],
)
def test_greedy_scores_equal_a_plain_loops(algorithm, game, normalised):
    training = VecNormalize(make_vec_env(game)) if normalised else make_vec_env(game)
    policy = "MlpLstmPolicy" if algorithm is RecurrentPPO else "MlpPolicy"
    model, env = trained(algorithm, training, policy), gymnasium.make(game)
    result = compare_players({"mine": model}, game=env, seeds=SEEDS[:3], mode="greedy")

    def act(observation, state):
        seen = training.normalize_obs(observation) if normalised else observation
        return model.predict(seen, state, deterministic=True)

    assert result.scores("mine") == pytest.approx(plain_loop(env, act, SEEDS[:3]), rel=1e-4)


def test_a_model_brings_its_own_stack_of_frames():
    model = trained(PPO, VecFrameStack(make_vec_env("CartPole-v1"), 3))

    def act(observation, frames):
        frames = np.concatenate([np.zeros(8) if frames is None else frames[4:], observation])
        return model.predict(frames, deterministic=True)[0], frames

    result = compare_players(model, game=cartpole, seeds=SEEDS, mode="greedy")
    assert result.scores("PPO") == plain_loop(cartpole(), act)


def test_a_model_that_was_loaded_without_its_normaliser_is_refused():
    trained(PPO, VecNormalize(make_vec_env("CartPole-v1"))).save("model.zip")
    with pytest.raises(InputError, match="trained with VecNormalize"):
        compare_players(PPO.load("model.zip"), game=cartpole())


def test_a_module_and_a_function_play_as_in_a_plain_loop():
    players = {"module": balancing_module(), "rule": lean}
    result = compare_players(players, game=cartpole(), seeds=30, mode="greedy")
    own, other = (
        plain_loop(cartpole(), stateless(act), range(1, 31)) for act in (as_the_module_plays, lean)
    )
    assert (result.scores("module"), result.scores("rule")) == (own, other)
    assert result.means["rule"].value == pytest.approx(np.mean([*other.values()]))
    lead = np.mean([*own.values()]) - np.mean([*other.values()])
    assert 0 < result.difference.low < result.difference.value < result.difference.high
    assert (result.difference.value, result.better) == (pytest.approx(lead), "module")


@pytest.mark.slow
@pytest.mark.parametrize("saved", [False, pytest.param(True, marks=pytest.mark.extended)])
def test_a_jax_function_plays_and_is_saved(saved):
    import jax.numpy as jnp

    weights = jnp.array([[0, 0, -9.0, -0.3], [0, 0, 9.0, 0.3]]).T
    players = {"jax": {"player": lambda batch: batch @ weights, "output": "q_values"}}
    result = compare_players(players, game=cartpole(), seeds=SEEDS)
    assert result.scores("jax") == plain_loop(cartpole(), stateless(as_the_module_plays))
    if saved:
        assert result.save("evidence/main")["replayed"][0]["differing"] == 0


def test_a_bare_networks_output_is_not_guessed():
    with pytest.raises(InputError, match='mode="greedy"'):
        compare_players(balancing_module(), game=cartpole())
    squashed = torch.nn.Sequential(torch.nn.Linear(3, 1), torch.nn.Tanh())
    with pytest.raises(InputError, match="unit_action"):
        compare_players(squashed, game=gymnasium.make("Pendulum-v1"))


def test_live_players_meet_in_a_game_with_two_seats():
    def first_legal(observation, legal, luck):
        return legal.index(True)

    result = compare_players("centre", first_legal, "random", game="connect_four", seeds=4)
    row = result["matchups"][0]
    assert (result.players[1], row["wins"] + row["draws"] + row["losses"]) == ("first_legal", 8)
    assert result.win_rate.value == (row["wins"] + row["draws"] / 2) / 8
    assert result.difference.value == result.win_rate.value - 0.5


def test_the_users_objects_are_left_as_they_were():
    class Counting:
        calls = 0

        def act(self, observation):
            self.calls += 1
            return int(np.random.random() < 0.5) ^ int(torch.rand(1) < 0.5)

    training = VecNormalize(make_vec_env("CartPole-v1"))
    model, module, agent = trained(PPO, training), balancing_module(), Counting()
    model.policy.set_training_mode(True)
    env = wrappers.TransformObservation(cartpole(), np.float32, None)
    env.reset(seed=5)
    np.random.normal()

    def everything():
        weights = [one.tolist() for net in (model.policy, module) for one in net.parameters()]
        generators = random.getstate(), np.random.get_state(), torch.get_rng_state().tolist()
        modes = model.policy.training, module.training, training.training
        return pickle.dumps([weights, generators, modes, training.obs_rms, vars(env.unwrapped)])

    before = everything()
    first, again = (
        compare_players(model, module, agent, game=env, seeds=3, mode="sampled") for _ in range(2)
    )
    assert (everything(), agent.calls) == (before, 0)
    assert first.data == again.data


def with_strong_gravity():
    env = cartpole()
    env.unwrapped.gravity = 40.0
    return env


def mirrored():
    return wrappers.TransformObservation(cartpole(), np.negative, None)


def shortened():
    return wrappers.TimeLimit(Monitor(cartpole()), 30)


@pytest.mark.parametrize("make", [with_strong_gravity, mirrored, shortened])
def test_wrappers_and_changed_settings_are_kept(make):
    expected = plain_loop(make(), stateless(lean))
    assert expected != plain_loop(cartpole(), stateless(lean))
    env = make()
    for game in (env, make, lambda: env):
        assert compare_players(lean, game=game, seeds=SEEDS).scores("lean") == expected


def test_a_game_that_pickles_as_its_arguments_keeps_what_was_changed_since():
    class Counter(gymnasium.Env, gymnasium.utils.EzPickle):
        observation_space, action_space = (gymnasium.spaces.Discrete(2) for _ in range(2))

        def __init__(self):
            gymnasium.utils.EzPickle.__init__(self)
            self.rewards = [1.0]

        def reset(self, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 0, self.rewards[0], True, False, {}

    env = Counter()
    env.rewards[0] = 7.0
    assert compare_players("random", game=env, seeds=2).means["random"].value == 7


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: wrappers.NormalizeObservation(cartpole()), "NormalizeObservation"),
        (lambda: wrappers.ClipReward(cartpole(), 0, 0.5), "ClipReward"),
        (lambda: VecNormalize(make_vec_env("CartPole-v1")), "VecNormalize"),
        (lambda: Monitor(mirrored(), "log"), "Monitor"),
        (lambda: gymnasium.make("CartPole-v1", render_mode="human"), "human"),
    ],
)
def test_a_wrapper_that_cannot_be_kept_is_refused_by_name(make, named):
    env = make()
    with pytest.raises(InputError, match=named):
        compare_players("random", game=env, seeds=2)
    env.close()


@pytest.mark.parametrize("thing", [3, [lean], np.zeros(2), {1: lean}, {"a": None}, cartpole()])
def test_any_other_player_is_told_what_is_taken(thing):
    with pytest.raises(InputError, match="dictionary"):
        compare_players(thing, game="gymnasium:CartPole-v1")


@pytest.mark.parametrize("thing", [3, {}, lambda: 3, lean, gymnasium.make_vec("CartPole-v1", 2)])
def test_any_other_game_is_refused(thing):
    with pytest.raises(InputError):
        compare_players("random", game=thing)


GAME = """
import gymnasium, numpy
def make():
    env = gymnasium.make("CartPole-v1")
    return gymnasium.wrappers.TransformObservation(env, numpy.negative, None)
"""


@pytest.mark.slow
def test_saving_says_what_must_be_in_a_file_and_reports_a_difference(tmp_path, caplog):
    result = compare_players(lean, game=mirrored(), seeds=SEEDS)
    with pytest.raises(InputError, match=r"TransformObservation.*put in a file"):
        result.save("evidence/main")
    with pytest.raises(InputError, match="not the game that was compared"):
        result.save("evidence/main", game="gymnasium:CartPole-v1")
    (tmp_path / "game.py").write_text(GAME)
    with pytest.raises(InputError, match=r"lean is Python code.*put in a file"):
        result.save("evidence/main", game="game.py:make")
    assert not (tmp_path / "evidence").exists()
    (tmp_path / "agents.py").write_text("def act(seen):\n    return int(seen[2] < 0)\n")
    saved = result.save("evidence/main", game="game.py:make", players={"lean": "agents.py:act"})
    (row,) = saved["replayed"]
    upright = np.mean([*plain_loop(cartpole(), stateless(lean)).values()])
    assert (row["differing"], row["saved"]) == (len(SEEDS), pytest.approx(upright))
    assert f"For lean, the score changed in {len(SEEDS)} of {len(SEEDS)} matches" in caplog.text
    assert f"{amount(row['compared'])} in the comparison, and is {amount(upright)}" in caplog.text
    with pytest.raises(InputError, match="exists"):
        result.save("evidence/main")


@pytest.mark.slow
def test_what_is_saved_is_what_was_compared_though_training_went_on(tmp_path):
    module, env = balancing_module(), gymnasium.make("CartPole-v1", sutton_barto_reward=True)
    result = compare_players(module, "random", game=Monitor(env), seeds=SEEDS, mode="sampled")
    torch.nn.init.zeros_(module[0].weight)
    for folder in ("evidence/main", "evidence/again"):
        assert [row["differing"] for row in result.save(folder)["replayed"]] == [0, 0]
    settings = tomllib.loads((tmp_path / "evidence/main/study.toml").read_text())
    assert settings["arguments"] == {"sutton_barto_reward": True}
    assert len([*tmp_path.glob("models/*/*.onnx")]) == 1


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_films_a_game_of_its_own(tmp_path):
    (tmp_path / "script.py").write_text(
        "import gymnasium, matchproof\n"
        "print('started')\n"
        "class Mirror(gymnasium.ObservationWrapper):\n"
        "    def observation(self, seen): return -seen\n"
        "env = Mirror(gymnasium.make('CartPole-v1'))\n"
        "env.unwrapped.gravity = 30.0\n"
        "result = matchproof.compare_players(lambda seen: 0, 'random', game=env, seeds=140)\n"
        "print(*(one['seats'][0] for one in result.video('pair.mp4', seed=3)['records']))\n"
    )
    printed = subprocess.check_output([sys.executable, "script.py"], text=True)
    assert printed.split() == ["started", "lambda", "random"]
    assert (tmp_path / "pair.mp4").stat().st_size > 1000


def test_gates_and_checks_take_live_objects():
    assert matchproof.check_game(mirrored(), matches=2)
    gate = matchproof.run_gate({"rule": lean}, game=mirrored(), seeds=3)
    assert [policy["name"] for policy in gate["policies"]] == ["rule"]


@pytest.mark.slow
def test_a_live_network_is_exported_for_a_promotion(tmp_path):
    candidate = {"new": balancing_module()}
    result = matchproof.promote_candidate(
        candidate, incumbent="random", game=cartpole(), seeds=30, mode="greedy", workers=1
    )
    assert result["verdict"] == "promote"
    assert (tmp_path / "models/CartPole-v1/new.onnx").is_file()


@pytest.mark.slow
def test_export_takes_a_network_and_an_environment():
    networks = {"mine": balancing_module()}
    result = matchproof.export_models(networks, game=cartpole(), output="q_values", matches=1)
    (row,) = result["models"]
    played = compare_players(row["path"], game="gymnasium:CartPole-v1", seeds=SEEDS)
    assert played.scores("mine") == plain_loop(cartpole(), stateless(as_the_module_plays))
    with pytest.raises(InputError, match="lean is no network"):
        matchproof.export_models(lean, game=cartpole())


@pytest.mark.slow
def test_what_was_imported_from_the_project_is_saved_under_its_file(tmp_path, monkeypatch):
    (tmp_path / "imported_rules.py").write_text(GAME + "def act(seen):\n    return 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    import imported_rules

    compare_players(imported_rules.act, game=imported_rules.make, seeds=2).save("evidence/main")
    settings = tomllib.loads((tmp_path / "evidence/main/study.toml").read_text())
    assert settings["game"] == "imported_rules.py:make"
    assert settings["players"] == [{"player": "imported_rules.py:act", "name": "act"}]
