"""Users' own rules, Python players and preprocessing, against the libraries' wrappers."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from matchproof.games.load import load_game
from tests.games.adapters.support import HERE, column, play
from tests.support.manual import example
from tests.support.networks import mlp, random_layers

SEEDS = [1, 2, 3]
MEAN, VARIANCE = np.array([0.01, -0.1, 0.02, 0.1]), np.array([0.01, 0.3, 0.002, 0.6])


def forward(layers, row):
    (first, first_bias), (last, last_bias) = layers
    return np.tanh(np.ravel(row) @ first + first_bias) @ last + last_bias


def ours(project, layers, game="gymnasium:CartPole-v1", settings=(), **declared):
    project.add("a.onnx", mlp(layers))
    player = {"player": "a.onnx", "mode": "greedy", **declared}
    return play(game, [player], project.root, seeds=SEEDS, **dict(settings))


def logs(outcomes):
    return [list(outcome.logs[0]) for outcome in outcomes]


def by_gymnasium(env, layers, seed):
    seen, actions, total, over = env.reset(seed=seed)[0], [], 0.0, False
    while not over:
        actions.append(int(forward(layers, seen).argmax()))
        seen, reward, ended, cut, _ = env.step(actions[-1])
        total, over = total + reward, ended or cut
    return actions, total


def by_sb3(env, layers, seed):
    env.seed(seed)
    seen, actions, over = env.reset(), [], [False]
    while not over[0]:
        actions.append(int(forward(layers, seen).argmax()))
        seen, _, over, _ = env.step(np.array(actions[-1:]))
    return actions


def sensitive(inputs, outputs=2, scale=3.0):
    """With no biases, so that every action turns on the inputs."""
    return [(weights, 0 * bias) for weights, bias in random_layers(5, (inputs, 9, outputs), scale)]


def frozen(env, mean, variance):
    env = VecNormalize(env, training=False, norm_reward=False, clip_obs=1.5)
    env.obs_rms.mean, env.obs_rms.var = mean, variance
    return env


@pytest.mark.parametrize(("theirs", "padding"), [("reset", "repeat"), ("zero", "zero")])
def test_frames_stack_as_gymnasiums_wrapper_does(project, theirs, padding):
    layers = sensitive(12)
    _, outcomes = ours(project, layers, frames=3, frame_padding=padding)
    env = wrappers.FrameStackObservation(gymnasium.make("CartPole-v1"), 3, padding_type=theirs)
    assert logs(outcomes) == [by_gymnasium(env, layers, seed)[0] for seed in SEEDS]


def test_channels_stack_as_sb3s_wrapper_does(project):
    project.add("envs.py", (HERE / "envs.py").read_text())
    project.add(
        "film.py",
        "from envs import Echo\n"
        "class Film(Echo):\n"
        "    clock = 0\n"
        "    def step(self, action):\n"
        "        self.clock += 1\n"
        "        return self.observation_space.sample(), 0.0, self.clock % 20 == 0, False, {}\n",
    )
    arguments, layers = {"observations": "spaces.Box(-1, 1, (2, 3, 2))"}, sensitive(36)
    settings = {"arguments": arguments}
    _, outcomes = ours(project, layers, "film.py:Film", settings, frames=3, frame_axis="last")
    env = VecFrameStack(DummyVecEnv([load_game("film.py:Film", project.root, **settings).make]), 3)
    assert logs(outcomes) == [by_sb3(env, layers, seed) for seed in SEEDS]


@pytest.mark.parametrize("order", ["alone", "before stacking", "after stacking"])
def test_observations_are_normalised_as_vecnormalize_does(project, order):
    env = DummyVecEnv([lambda: gymnasium.make("CartPole-v1")])
    mean, variance, frames = MEAN, VARIANCE, 1 if order == "alone" else 2
    if order == "after stacking":
        mean, variance = np.r_[MEAN, -MEAN], np.r_[VARIANCE, 2 * VARIANCE]
        env = frozen(VecFrameStack(env, frames), mean, variance)
    else:
        env = VecFrameStack(frozen(env, mean, variance), frames)
    layers = sensitive(4 * frames, scale=0.5)
    normalise = {"mean": mean.tolist(), "variance": variance.tolist(), "clip": 1.5}
    _, outcomes = ours(project, layers, frames=frames, frame_axis="last", normalise=normalise)
    assert logs(outcomes) == [by_sb3(env, layers, seed) for seed in SEEDS]
    assert logs(outcomes) != logs(ours(project, layers, frames=frames)[1])


def test_an_action_map_is_an_action_wrapper(project):
    torques, layers = [[-2.0], [0.3], [2.0]], sensitive(3, 3)
    records, _ = ours(project, layers, "gymnasium:Pendulum-v1", action_map=torques)
    choices, plain = gymnasium.spaces.Discrete(3), gymnasium.make("Pendulum-v1")
    env = wrappers.TransformAction(plain, lambda choice: np.float32(torques[choice]), choices)
    expected = [[pytest.approx(by_gymnasium(env, layers, seed)[1])] for seed in SEEDS]
    assert column(records, "points") == expected


def test_a_mapped_choice_is_legal_when_its_action_is():
    player = {"player": "envs.py:highest", "action_map": [2, 0, 1]}
    _, outcomes = play("envs.py:Corridor", [player], arguments={"mask": "info"})
    assert logs(outcomes)[0] == [1, 0, 1, 1, 0, 1]


@pytest.mark.slow
def test_a_mirrored_model_plays_a_built_in_game_through_its_map(project):
    layers = sensitive(84, 7, 0.3)
    (first, bias), (last, last_bias) = layers
    project.add("a.onnx", mlp(layers)).add(
        "b.onnx", mlp([(first, bias), (last[:, ::-1], last_bias)])
    )
    mirrored = {"player": "b.onnx", "action_map": [6, 5, 4, 3, 2, 1, 0]}
    plain, mapped = (
        play("connect_four", [one, "random"], project.root, mode="greedy", seeds=8)[0]
        for one in ("a.onnx", mirrored)
    )
    assert column(plain, "actions") == column(mapped, "actions")


def test_a_class_keeps_its_state_for_one_seat_of_one_match(project):
    project.add("bots.py", example("guides/players.md", "bots.py"))
    players = ["bots.py:Sweeper", "bots.py:Sweeper:name=twin"]
    _, outcomes = play("connect_four", players, project.root, opening=0, cap=6)
    assert {log for one in outcomes for log in one.logs} == {bytes([0, 1, 2])}


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("1 / 0", "error"),
        ("None", "error"),
        ("[0, 0]", "error"),
        ("7", "illegal"),
        ("0.5", "illegal"),
    ],
)
def test_a_python_player_that_fails_forfeits(project, answer, fault):
    project.add("bad.py", f"def bad(observation, legal, luck):\n    return {answer}\n")
    records, _ = play("connect_four", ["bad.py:bad", "random"], project.root, seeds=1)
    assert column(records, "forfeits") == [[fault, None], [None, fault]]


@pytest.mark.slow
def test_a_users_rules_file_gives_what_the_theory_of_nim_says(project):
    project.add("nim.py", example("guides/your-own-game.md", "nim.py"))
    project.add(
        "wise.py", "def wise(seen, legal, luck):\n    return max(int(seen[0]) % 4 - 1, 0)\n"
    )
    # The same strategy as a table of logits: a bump of tanh at each count of stones.
    edges = np.arange(21) + 0.5
    best = np.eye(3)[[max(stones % 4 - 1, 0) for stones in range(22)]]
    project.add(
        "wise.onnx",
        mlp(
            [
                (np.full((1, 21), 40), -40 * edges),
                (np.diff(best, axis=0) / 2, (best[0] + best[-1]) / 2),
            ]
        ),
    )
    found = {}
    for kind in ("wise.py:wise", "wise.onnx"):
        players = [{"player": kind, "name": name} for name in "ab"]
        project.configure(game="nim.py", cap=None, seeds=30, mode="greedy", players=players)
        found[kind] = project.run(overwrite=True).records()
        assert project.check(depth="full", trust_code=True).ok
    assert found["wise.py:wise"] == found["wise.onnx"]
    _, outcomes = play("nim.py", players, project.root, seeds=30, mode="greedy")
    heaps = [sum(action + 1 for log in one.logs for action in log) for one in outcomes]
    assert set(heaps) <= set(range(10, 21))
    assert column(found["wise.onnx"], "result") == [int(heap % 4 != 0) for heap in heaps]
    assert 0 in column(found["wise.onnx"], "result")
