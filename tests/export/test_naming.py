from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.errors import InputError
from matchproof.export.destination import folder_name
from matchproof.export.naming import name_arrival, name_checkpoints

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


@pytest.mark.parametrize(
    ("folder", "method", "run"),
    [
        ("runs/ppo_seed0", "ppo", "0"),
        ("runs/ppo-run2", "ppo", "2"),
        ("runs/ppo/seed_1", "ppo", "1"),
        ("runs/PPO big Seed=12", "PPO big", "12"),
        ("runs/ppo_seed3_lr0.1", "ppo-lr0.1", "3"),
        ("runs/run4_seed3", "run4", "3"),
        ("runs/seed7/ppo", "ppo", "7"),
        ("runs/ppo_seed0/checkpoints", "ppo", "0"),
        ("runs/ppo_seed0/elsewhere/..", "ppo", "0"),
        ("runs/seed0", "rl_model", "0"),
        ("runs/PPO_1", "rl_model", "1"),
        ("runs/a", "rl_model", "1"),
        ("runs/rerun2", "rl_model", "1"),
        ("wandb/run-20240131_120000-abc", "rl_model", "1"),
        ("runs/run_2024-01-31", "rl_model", "1"),
        ("paper_run2/runs/a", "rl_model", "1"),
    ],
)
def test_a_folder_gives_the_method_and_run_only_where_it_plainly_names_a_run(folder, method, run):
    assert named(f"{folder}/rl_model_50_steps.zip") == {
        "rl_model_50_steps": {"method": method, "run": run, "step": 50}
    }


def on_disk(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return paths


@pytest.mark.parametrize(
    "methods",
    [
        {"small/ppo_seed0/m.zip": "small-ppo", "large/ppo_seed1/m.zip": "large-ppo"},
        {"ppo/fast/seed0/m.zip": "ppo-fast", "dqn/fast/seed0/m.zip": "dqn-fast"},
        {"runs/seed0/ppo.zip": "ppo", "runs/seed0/dqn.zip": "dqn"},
        {"maze/seed0/ppo.zip": "maze-ppo", "maze/seed0/dqn.zip": "maze-dqn"},
        {"x_seed0/a_5_steps.zip": "x-a", "x_seed0/b_9_steps.zip": "x-b"},
        {"runs/seed0/logs/net_5_steps.zip": "net", "runs/seed0/final_model.zip": "net"},
        {"ppo_seed0/final_model.zip": "ppo", "ppo_seed0/best_model.zip": "ppo-best"},
        {"ppo_seed0/policy.onnx": "ppo", "dqn_seed0/a.npz": None, "dqn_seed0/b.npz": None},
        {"a/rl_model_5_steps.zip": "rl_model", "a/final_model.zip": None},
    ],
)
def test_files_share_a_method_only_if_their_paths_say_so(methods):
    assert [one.get("method") for one in named(*on_disk(*methods)).values()] == [*methods.values()]


def test_a_home_folders_name_is_no_method(monkeypatch, project):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(project / "quill"))
    assert named("quill/seed0/net_5_steps.zip")["net_5_steps"]["method"] == "net"


def test_what_is_stated_overrides_its_part_of_the_folders_name():
    assert named("ppo_seed3/m.zip", method="mine") == {"m": {"method": "mine", "run": "3"}}
    assert named("ppo_seed3/m.zip", run="x") == {"m": {"method": "ppo", "run": "x"}}


def test_reading_folders_changes_no_name():
    paths = [f"ppo_seed{run}/rl_model_50_steps.zip" for run in (0, 1)]
    assert [*named(*paths)] == ["ppo_seed0-rl_model_50_steps", "ppo_seed1-rl_model_50_steps"]
    assert [*named(*paths, template="{method}-{step}")] == [
        "ppo_seed0-rl_model-50",
        "ppo_seed1-rl_model-50",
    ]


def test_a_network_in_memory_is_not_of_the_folder_that_the_program_stands_in(monkeypatch):
    Path("ppo_seed0").mkdir()
    monkeypatch.chdir("ppo_seed0")
    (naming,) = name_checkpoints([Path("new")], None, None, {}, in_memory=[Path("new")])
    assert naming.declared == {}


def test_a_pattern_may_leave_the_files_of_a_run_open():
    paths = [f"ppo_seed0/{stem}.zip" for stem in ("rl_model_50_steps", "final_model", "best_model")]
    assert named(*paths, pattern="{method}_seed{run}/*") == {
        "ppo-0-50": {"method": "ppo", "run": "0", "step": 50},
        "ppo-0-final_model": {"method": "ppo", "run": "0"},
        "ppo-0-best_model": {"method": "ppo-best", "run": "0"},
    }
    with pytest.raises(InputError, match=r"final_model.*give '\{method\}_seed\{run\}/\*'"):
        named(*paths, pattern="{method}_seed{run}/rl_model_{step}_steps.zip")


def test_a_pattern_that_skips_the_run_is_still_refused():
    with pytest.raises(InputError, match="would both be called"):
        named("ppo/seed0.zip", "ppo/seed1.zip", pattern="{method}/*")


@pytest.mark.parametrize(
    ("path", "present", "expected"),
    [
        ("ppo_seed0/rl_model_50_steps.zip", [], ("ppo", "0", 50)),
        ("ppo_seed0/final_model.zip", [], ("ppo", "0", 64)),
        ("ppo_seed0/best_model.zip", [], ("ppo-best", "0", 64)),
        ("small/ppo/seed0/final_model.zip", [], ("small-ppo", "0", 64)),
        (
            "ppo_seed0/rl_model_50_steps.zip",
            [{"method": "rl_model", "run": "ppo_seed0"}],
            ("rl_model", "ppo_seed0", 50),
        ),
    ],
)
def test_watch_reads_the_same_folders_but_splits_no_run_that_has_begun(path, present, expected):
    naming = name_arrival(Path(path), Path(path).parts[:-1], None, None, {}, None, 64, present)
    assert tuple(naming.declared[key] for key in ("method", "run", "step")) == expected
