"""Python players as people write them: how they are called, and what chance they get."""

import gymnasium
import pytest

from matchproof import InputError
from matchproof.games.load import load_game
from matchproof.players.player import Player
from matchproof.players.random import RANDOM
from matchproof.studies.patterns import expand
from matchproof.studies.submissions import find_submissions
from tests.games.adapters.support import CONNECT_FOUR, HERE, column, play

BALANCE = """
import numpy as np

class Acts:
    def act(self, observation):
        assert observation.dtype == np.float32 and observation.shape == (4,)
        action = observation[2] + observation[3] > 0
        observation[:] = 0
        return action

class Predicts:
    def __init__(self, weight, name="", table=()):
        assert (name, table) in (("", ()), ("x", [1, {"a": True}]))
        self.weight, self.calls = weight, 0

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        assert state == ([self.calls] if self.calls else None)
        self.calls += 1
        return np.array(int(observation[2] + self.weight * observation[3] > 0)), [self.calls]

class Both:
    def __call__(self, observation, legal, luck):
        assert type(observation) is list
        return int(observation[2] + observation[3] > 0)

    def act(self, observation):
        return 0

class Module:
    def __call__(self, *arguments, **named):
        return self.forward(*arguments, **named)

    def forward(self, rows):
        raise NotImplementedError

    @staticmethod
    def act(state):
        return int(state[2] + state[3] > 0)

def plain(observation, weight):
    return int(observation[2] + weight * observation[3] > 0)

made = Acts()
"""

CHANCE = """
import random
import numpy as np

LOOSE, PLAIN = np.random.default_rng(), random.Random()

def pick(legal, number):
    columns = [column for column in range(7) if legal[column]]
    return columns[int(number * len(columns))]

def standard(observation, legal, luck): return pick(legal, random.random())
def legacy(observation, legal, luck): return pick(legal, np.random.rand())
def loose(observation, legal, luck): return pick(legal, (LOOSE.random() + PLAIN.random()) % 1)
def hashing(observation, legal, luck): return pick(legal, hash(str(observation)) % 7 / 7)

class Owner:
    def __init__(self):
        self.generators = np.random.default_rng(), random.Random()

    def act(self, observation, legal):
        return pick(legal, sum(one.random() for one in self.generators) % 1)
"""


def balanced(seed):
    env, actions, over = gymnasium.make("CartPole-v1"), [], False
    seen = env.reset(seed=seed)[0]
    while not over and len(actions) < 40:
        actions.append(int(seen[2] + seen[3] > 0))
        seen, _, over, _, _ = env.step(actions[-1])
    return bytes(actions)


def test_every_usual_form_of_agent_plays_as_in_a_plain_loop(project):
    project.add("bots.py", BALANCE)
    players = [
        *(f"bots.py:{name}" for name in ("Acts", "Both", "Module", "made", "plain:weight=1")),
        {
            "player": "bots.py:Predicts",
            "parameters": {"weight": 1, "name": "x", "table": [1, {"a": True}]},
        },
    ]
    records, outcomes = play("gymnasium:CartPole-v1", players, project.root, cap=40)
    assert len(records) == 12
    assert [one.logs[0] for one in outcomes] == [balanced(seed) for seed in column(records, "seed")]


def test_an_agent_gets_the_games_own_dictionary(project):
    project.add(
        "bots.py",
        "class Last:\n"
        "    def act(self, seen, action_mask):\n"
        "        assert seen['observation'].shape == (6, 7, 2)\n"
        "        assert seen['observation'].dtype == 'int8'\n"
        "        assert (seen['action_mask'] == action_mask).all()\n"
        "        return seen['action_mask'].nonzero()[0][-1]\n",
    )
    players = ["bots.py:Last", "bots.py:Last:name=twin"]
    _, outcomes = play(CONNECT_FOUR, players, project.root, cap=8, seeds=1)
    assert {log for one in outcomes for log in one.logs} == {bytes([6, 6, 6, 5])}


def test_an_agent_numbers_actions_as_the_game_does(project):
    project.add("envs.py", (HERE / "envs.py").read_text())
    project.add("bots.py", "class Low:\n    def act(self, seen):\n        return -1\n")
    arguments = {"actions": "spaces.Discrete(3, start=-2)"}
    _, outcomes = play("envs.py:Echo", ["bots.py:Low"], project.root, arguments=arguments, cap=2)
    assert set(outcomes[0].logs[0]) == {1}


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (
            "class A:\n    def choose(self, board, turn=0): ...",
            r"It has choose\(board, turn=0\)\.\n.*act\(observation\)",
        ),
        ("class A:\n    def act(self, seen, reward): ...", r"It has act\(seen, reward\)"),
        ("class A:\n    def __init__(self, env): ...", r"without arguments: it takes \(env\)"),
        ("import sys\nsys.exit()", "bot.py failed as it loaded: SystemExit"),
        ("import os\nos._exit(0)", "failed as it loaded: it exited with the status 0"),
    ],
)
def test_an_agent_that_cannot_be_asked_is_refused_before_play(project, code, said):
    project.add("bot.py", code).configure(game="connect_four", players=["bot.py:A", "random"])
    with pytest.raises(InputError, match=said):
        project.run()


def test_only_a_python_player_takes_text_as_a_parameter(project):
    with pytest.raises(InputError, match="Give a number"):
        project.configure(game="drop7", players=["expectimax:depth=deep"]).run()


@pytest.mark.slow
def test_agents_that_draw_their_own_random_numbers_verify(project):
    names = ("standard", "legacy", "loose", "hashing", "Owner")
    players = [f"bots.py:{name}" for name in names]
    project.add("bots.py", CHANCE).configure(game="connect_four", opening=0, players=players).run()
    assert {one["code"]["trial"] for one in project.json("protocol.json")["players"]} == {"repeats"}
    assert len(set(column(project.records(), "actions"))) == 60
    assert not any("forfeits" in record for record in project.records())
    report = project.check(depth="full", trust_code=True)
    assert (report.findings, report.audited) == ([], 60)


@pytest.mark.exhaustive
def test_a_library_that_is_imported_in_the_middle_of_a_decision_is_seeded(project):
    project.add(
        "bot.py",
        "def late(observation, legal, luck):\n"
        "    import numpy, torch\n"
        "    weights = torch.tensor(legal) * torch.tensor(numpy.random.rand(7))\n"
        "    return torch.multinomial(weights, 1)\n",
    )
    project.configure(game="connect_four", players=["bot.py:late", "random"]).run()
    assert project.check(depth="full", trust_code=True).findings == []


@pytest.mark.parametrize("number", ["os.urandom(1)[0]", "next(CALLS) // 3"])
def test_an_agent_that_still_does_not_repeat_is_named_before_play(project, caplog, number):
    project.add(
        "bot.py",
        "import itertools, os\nCALLS = itertools.count()\n"
        "def wild(observation, legal, luck):\n"
        f"    return [at for at in range(7) if legal[at]][({number}) % sum(legal)]\n",
    )
    project.configure(game="connect_four", players=["bot.py:wild", "random"]).run()
    assert "wild cannot be audited" in caplog.text
    assert "differently twice" in caplog.text
    report = project.check(trust_code=True)
    assert (report.ok, report.depth_reached) == (True, "replay")


STUDENT = "def act(observation, legal):\n    return legal.index(True)\n"


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("class/*/agent.py", {"s2", "s10"}),
        ("./class/**/agent.py", {"s2", "s10", "late-s3"}),
        ("class/s2/*.py", {"agent"}),
        ("class/late/s3/old[1].py", {"act"}),
    ],
)
def test_a_pattern_enters_each_file_under_the_name_that_it_matched(project, pattern, names):
    for file in ("s2/agent", "s10/agent", "late/s3/agent", "late/s3/old[1]"):
        project.add(f"class/{file}.py", STUDENT)
    request = {"player": f"{pattern}:act", "entrant": True}
    handed_in = [
        one for one in find_submissions(project.root, {"players": [request]}) if one.is_handed_in
    ]
    assert {one.name for one in handed_in} == names
    expanded = expand(project.root, request)
    assert {one.get("name", "act") for one in expanded} == names
    assert all((project.root / one["player"].removesuffix(":act")).is_file() for one in expanded)


def test_an_error_names_the_line_and_how_to_open_a_file(project):
    project.add("class/s1/agent.py", "import reader\ndef act(observation): reader.read()")
    project.add("class/s1/reader.py", "import numpy\ndef read():\n    numpy.load('weights.npy')")
    records, outcomes = play("connect_four", ["class/*/agent.py:act", "random"], project.root)
    assert set(records[0]["seats"]) == {"s1", "random"}
    assert "(class/s1/reader.py, line 3). Open files by a path from" in outcomes[0].trouble


def test_a_player_that_thinks_must_say_how_its_outputs_are_read():
    class Thinks(Player):
        async def think(self, questions):
            return [[0]]

    with pytest.raises(TypeError, match="would play at random"):
        Thinks(RANDOM, load_game("connect_four", HERE).entry)
