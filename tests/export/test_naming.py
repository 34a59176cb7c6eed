from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.errors import InputError
from matchproof.export.destination import folder_name
from matchproof.export.naming import name_checkpoints

PATTERN = "{method}/seed{run}/rl_model_{step}_steps.zip"


def named(*paths, pattern=None, template=None, **stated):
    namings = name_checkpoints([*map(Path, paths)], pattern, template, stated)
    return {naming.name: naming.declared for naming in namings}


def test_a_pattern_captures_method_run_and_step():
    assert named("../runs/ppo-big/seed2/rl_model_50000_steps.zip", pattern=PATTERN) == {
        "ppo-big-2-50000": {"method": "ppo-big", "run": "2", "step": 50000}
    }


@pytest.mark.parametrize(
    "pattern", ["../runs/{method}_{run}/*.zip", r"runs\{method}_{run}\best", "{method}_{run}/b*"]
)
def test_a_pattern_may_be_written_as_people_write_paths(pattern):
    assert named("../runs/a2c_7/best.zip", pattern=pattern) == {
        "a2c-7": {"method": "a2c", "run": "7"}
    }


def test_the_run_is_what_follows_the_last_separator():
    assert named("ppo_big_7.zip", pattern="{method}_{run}") == {
        "ppo_big-7": {"method": "ppo_big", "run": "7"}
    }


def test_files_of_one_name_are_told_apart_by_the_folders_that_differ():
    assert named("a/logs/rl_model_50_steps.zip", "b/logs/rl_model_50_steps.zip") == {
        "a-rl_model_50_steps": {"method": "a-rl_model", "run": "1", "step": 50},
        "b-rl_model_50_steps": {"method": "b-rl_model", "run": "1", "step": 50},
    }


def test_a_plain_file_declares_nothing():
    assert named("runs/my model (2).zip") == {"my-model-2": {}}


def test_a_stated_method_joins_what_the_pattern_captures():
    assert named("3/best.zip", pattern="{run}/best.zip", method="dqn") == {
        "dqn-3": {"method": "dqn", "run": "3"}
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"template": "same"}, "would both be called"),
        ({"template": "../{stem}"}, "cannot name a model's file"),
        ({"template": "nul"}, "cannot name a model's file"),
        ({"template": "{step}"}, "not known here"),
        ({"pattern": "{seed}.zip"}, "cannot capture {seed}"),
        ({"pattern": PATTERN}, "a.zip does not fit the pattern"),
    ],
)
def test_names_that_cannot_work_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        named("a.zip", "b.zip", **options)


@settings(derandomize=True, max_examples=50)
@given(st.sets(st.tuples(*[st.sampled_from("abc")] * 3), min_size=1))
def test_different_files_get_different_names(paths):
    assert len(named(*("/".join(parts) + ".zip" for parts in paths))) == len(paths)


@pytest.mark.parametrize(
    ("game", "folder"),
    [
        ("volleyball", "volleyball"),
        ("gymnasium:ALE/Pong-v5", "ALE-Pong-v5"),
        ("pettingzoo:pettingzoo.classic.tictactoe_v3", "tictactoe_v3"),
        ("games/maze.py:make", "maze"),
        ("games/maze.py:hard", "maze-hard"),
        ("nim.py", "nim"),
    ],
)
def test_a_games_folder_is_its_short_name(game, folder):
    assert folder_name(game) == folder
