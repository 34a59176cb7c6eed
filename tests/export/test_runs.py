"""Exports of whole training runs, and of checkpoints that the folder holds already."""

import json
import shutil
from pathlib import Path

import pytest

from matchproof import export_models, init_project, run_study, verify_study
from tests.export.support import export_one, save_layers

FOLDER = Path("models/volleyball")
WHOLE_RUNS = "{method}_seed{run}/*"


def places(folder=FOLDER):
    models = json.loads((folder / "manifest.json").read_text())["models"]
    return {
        name: (one.get("method"), one.get("run"), one.get("step")) for name, one in models.items()
    }


def export(*sources, **options):
    return export_models(*sources, **{"game": "volleyball", "matches": 1, **options})


def said(result):
    return " ".join(str(result).split())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """PPO overshoots its last callback, to 64. DQN ends on it, at 40."""
    sb3 = pytest.importorskip("stable_baselines3")
    runs = tmp_path_factory.mktemp("trained")
    for name, agent in {
        "ppo_seed0": sb3.PPO("MlpPolicy", "CartPole-v1", n_steps=64, seed=0),
        "dqn_seed1": sb3.DQN("MlpPolicy", "CartPole-v1", learning_starts=8, buffer_size=50, seed=1),
    }.items():
        agent.learn(40, callback=sb3.common.callbacks.CheckpointCallback(40, runs / name))
        agent.save(runs / name / "final_model")
    return runs


@pytest.mark.slow
def test_a_final_model_ends_its_run_at_the_step_that_it_records(trained):
    result = export(trained / "*/*.zip", game="gymnasium:CartPole-v1", out="out")
    assert places(Path("out")) == {
        "ppo_seed0-rl_model_40_steps": ("ppo", "0", 40),
        "ppo_seed0-final_model": ("ppo", "0", 64),
        "dqn_seed1-rl_model_40_steps": (None, None, 40),
        "dqn_seed1-final_model": ("dqn", "1", 40),
    }
    for words in (
        "Method Run Step",
        "final_model.onnx written ppo 0 64",
        "use --pattern",
        "dqn_seed1-rl_model_40_steps plays with no method or run",
    ):
        assert words in said(result)
    before = Path("out/manifest.json").read_bytes()
    again = export(trained / "*/*.zip", game="gymnasium:CartPole-v1", out="out")
    assert Path("out/manifest.json").read_bytes() == before
    assert "The manifest" not in said(again)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", [None, WHOLE_RUNS])
def test_a_step_that_the_manifest_has_filled_is_not_taken_over(trained, pattern):
    options = {"game": "gymnasium:CartPole-v1", "out": "out", "pattern": pattern}
    for stem in ("rl_model_40_steps", "final_model"):
        first = "{method}_seed{run}/*_{step}_steps" if pattern and "40" in stem else pattern
        export(trained / "dqn_seed1" / stem, **options | {"pattern": first})
    names = ("dqn-1-40", "dqn-1") if pattern else ("rl_model_40_steps", "final_model")
    assert places(Path("out")) == {names[0]: ("dqn", "1", 40), names[1]: (None, None, 40)}


@pytest.mark.slow
def test_a_suite_leaves_out_the_file_that_ties_with_a_final_model(trained):
    game = "gymnasium:CartPole-v1"
    init_project("paper", game=game, logs=trained, pattern=WHOLE_RUNS)
    (folder,) = Path("paper/models").iterdir()
    assert places(folder) == {
        "ppo-0-40": ("ppo", "0", 40),
        "ppo-0-final_model": ("ppo", "0", 64),
        "dqn-1-final_model": ("dqn", "1", 40),
    }
    assert len([*folder.glob("*.onnx")]) == 3


def test_a_file_with_no_step_stays_out_of_a_run_that_has_steps():
    other = export_one(save_layers("p.npz", seed=1), out="spare")
    save_layers("ga_seed0/net_5_steps.npz")
    shutil.copy(other.path, "ga_seed0/policy.onnx")
    export("ga_seed0/policy.onnx", "ga_seed0/net_5_steps.npz")
    assert places() == {"net_5_steps": ("ga", "0", 5), "policy": (None, None, None)}


@pytest.mark.slow
def test_what_the_manifest_says_changes_only_when_asked_and_the_evidence_holds():
    checkpoint = save_layers("ga_seed0/net_5_steps.npz")
    export(checkpoint, method="net", run=1)
    study = Path("evidence/main")
    study.mkdir()
    (study / "study.toml").write_text(
        'game = "volleyball"\nseeds = 1\nplayers = ["models/volleyball/*.onnx", "random"]'
    )
    run_study(study, workers=1)
    assert "that is kept. To take what the paths suggest, add --replace" in said(export(checkpoint))
    assert places() == {"net_5_steps": ("net", "1", 5)}
    assert "until you run it with --extend" in said(export(checkpoint, replace=True))
    assert places() == {"net_5_steps": ("ga", "0", 5)}
    assert verify_study(study)["verdict"] == "verified"
    run_study(study, extend=True, workers=1)
    assert json.loads((study / "protocol.json").read_text())["players"][0]["method"] == "ga"


@pytest.mark.parametrize("replace", [False, True])
def test_a_second_copy_is_written_and_reported_and_the_first_is_kept(caplog, replace):
    first = export_one(save_layers("ga_seed0/net_5_steps.npz"))
    assert (first.copy_of, caplog.text) == (None, "")
    result = export("ga_seed0/*", pattern="{method}_seed{run}/net_{step}_steps", replace=replace)
    assert result["models"][0]["copy_of"] == first.path
    assert "ga-0-5.onnx is a copy of net_5_steps.onnx" in said(result)
    assert "Move one file of each pair out" in said(result)
    assert "under another name" in caplog.text
    assert {path.stem for path in FOLDER.glob("*.onnx")} == {"ga-0-5", "net_5_steps"}


def test_copies_are_found_within_one_export_and_among_files_placed_by_hand():
    rows = export(save_layers("a.npz"), save_layers("b.npz"), save_layers("c.npz", seed=1))[
        "models"
    ]
    assert [row["copy_of"] for row in rows] == [None, str(FOLDER / "a.onnx"), None]
    (FOLDER / "c.onnx").rename(FOLDER / "by-hand.onnx")
    assert export_one("c.npz").copy_of == str(FOLDER / "by-hand.onnx")


def test_the_same_weights_with_other_settings_are_no_copy():
    save_layers("p.npz", (12, 2))
    first = export_one("p.npz", action_map=[[1, 0, 0], [0, 1, 1]])
    second = export_one("p.npz", name="q", action_map=[[0, 1, 0], [0, 1, 1]])
    assert (second.sha256, second.copy_of) == (first.sha256, None)
