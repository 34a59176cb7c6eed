import gymnasium
import pytest

from matchproof.games.adapters.guides import read_docs
from matchproof.games.builtin import builtin_names, load_builtin
from matchproof.games.guide import guide_of, read_guide
from tests.games.adapters.support import TIC_TAC_TOE, load


@pytest.mark.parametrize("name", builtin_names())
def test_every_built_in_game_has_a_goal_and_rules(name):
    game = load_builtin(name)
    assert guide_of(game)["rules"]
    assert guide_of(game)["goal"] != read_guide(game.entry, "")["goal"]


@pytest.mark.parametrize(
    ("name", "word", "last_action"),
    [
        ("gymnasium:CartPole-v1", "balance", "right"),
        ("gymnasium:FrozenLake-v1", "holes", "up"),
        ("gymnasium:Acrobot-v1", "swing", "joint"),
        (TIC_TAC_TOE, "winner", None),
        ("pettingzoo:classic/rps_v2", "win", "Scissors"),
    ],
)
def test_an_outside_games_guide_comes_from_its_docs(name, word, last_action):
    guide = guide_of(load(name))
    assert word in guide["goal"]
    assert not any(rule.endswith(":.") for rule in guide["rules"])
    assert not {*"#`|<"} & {*"".join(guide["rules"])}
    assert (guide["actions"][0][-1].split()[-1] if guide["actions"][0] else None) == last_action


def test_a_games_own_words_come_first_and_wrapped_actions_go_unnamed():
    env = gymnasium.wrappers.TransformAction(gymnasium.make("CartPole-v1"), lambda a: 1 - a, None)
    env.metadata = {"guide": "Stay up.\n\n  Lean to move. "}
    guide = read_docs(load("gymnasium:CartPole-v1").entry, env)
    assert guide == {"goal": "Stay up.", "rules": ["Lean to move."], "actions": []}


def test_a_paragraph_about_a_picture_does_not_repeat_the_rules():
    rules = guide_of(load("gymnasium:Acrobot-v1"))["rules"]
    assert sum("is actuated" in rule for rule in rules) == 1


def test_an_authors_initial_does_not_cut_a_rule_in_two():
    guide = guide_of(load("gymnasium:HalfCheetah-v5"))
    assert guide["rules"][0].startswith("The HalfCheetah is a 2-dimensional robot")
