import json
from itertools import product

import pytest

from matchproof.games.drop7.rules import OBSERVATION_SIZE
from tests.support.networks import random_model
from tests.support.projects import Project, command

PATTERN = "{game}/{method}/seed{run}/model.onnx"


@pytest.mark.slow
def test_a_folder_of_runs_becomes_a_suite_that_runs_and_names_what_was_left_out(tmp_path):
    logs, made = Project(tmp_path / "logs"), Project(tmp_path / "paper")
    inputs = {"connect_four": 84, "drop7": OBSERVATION_SIZE}
    for at, (game, method, run) in enumerate(product(inputs, ("ppo", "dqn"), "12")):
        logs.add(f"{game}/{method}/seed{run}/model.onnx", random_model(at, inputs[game], 7))
    logs.add("drop7/dqn/seed3/model.onnx", b"damaged").add("stray.onnx", b"")
    started = command("init", made.root, "--from", logs.root, "--pattern", PATTERN)
    assert started.out.count("Left out:") == 2, started.err
    assert str(tmp_path) not in (made.study / "study.toml").read_text()
    for game in inputs:
        settings = made.root / "evidence" / game / "study.toml"
        lines = settings.read_text().replace("seeds = 30", "seeds = 2").splitlines()
        kept = ['baselines = ["random"]' if one.startswith("baselines") else one for one in lines]
        settings.write_text("\n".join(kept))
    suite = made.study / "study.toml"
    suite.write_text(suite.read_text().replace('"drop7" }', '"drop7", high = 1e6 }'))
    methods = json.loads((made.run().study / "analysis.json").read_text())["methods"]
    runs = {one["name"]: [len(task["runs"]) for task in one["tasks"]] for one in methods}
    assert runs == {"ppo": [2, 2], "dqn": [2, 2]}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--from", "absent"], "is no folder"),
        (["--from", "."], "holds no runs"),
        (["--from", ".", "--pattern", "{game}/x"], "where the method is"),
        (["--from", ".", "--pattern", "{method}/{gmae}"], "cannot capture {gmae}"),
        (["--pattern", PATTERN], "Name their folder with --from"),
    ],
)
def test_runs_that_cannot_be_found_leave_nothing_behind(tmp_path, monkeypatch, options, said):
    monkeypatch.chdir(tmp_path)
    refused = command("init", "paper", *options)
    assert (refused.status, said in refused.err) == (2, True), refused.err
    assert not list(tmp_path.iterdir())
