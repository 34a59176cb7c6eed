import json
import os
import re
import threading
import time
from pathlib import Path

import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import matchproof
from matchproof import InputError
from matchproof.cli import output
from matchproof.export.naming import name_arrival
from matchproof.progress import progress
from tests.kinds.league.support import (
    bidder,
    bids,
    checkpoint,
    checkpoints,
    configure,
    leave,
    start,
)
from tests.support.projects import Project, command


def watch(project, where="runs/*", **options):
    patterns = str(project.root / where)
    return matchproof.watch_checkpoints(
        project.study, checkpoints=patterns, **{"once": True, "matches": 1, **options}
    )


def curve(folder, tag="league/elo"):
    return [(one.step, one.value) for one in EventAccumulator(str(folder)).Reload().Scalars(tag)]


@pytest.mark.parametrize(
    ("path", "folders", "trained", "expected"),
    [
        ("rl_model_2000_steps.zip", [], 2048, ("rl_model_2000_steps", "rl_model", "1", 2000)),
        ("a/ckpt-0090.npz", ["a"], None, ("a-ckpt-0090", "ckpt", "a", 90)),
        ("model_3.zip", [], 6144, ("model_3", "model", "1", 6144)),
        ("latest.zip", [], 512, ("latest-512", "latest", "1", 512)),
        ("ppo_seed12.zip", [], 64, ("ppo_seed12-64", "ppo_seed12", "1", 64)),
        ("500.pt", [], None, ("500", "model", "1", 500)),
    ],
)
def test_a_checkpoint_alone_gets_its_name_run_and_step(path, folders, trained, expected):
    naming = name_arrival(Path(path), folders, None, None, {}, None, trained)
    assert (naming.name, *naming.declared.values()) == expected


def test_checkpoints_are_rated_in_order_of_step_and_a_broken_one_is_skipped(project):
    for step in (1000, 90, 200):
        leave(project, f"runs/net-{step}.npz", checkpoint(step))
    leave(project, "runs/net-150.npz", checkpoint(0)[:200])
    leave(project, "runs/progress.csv", "step,loss")
    pattern, board = project.root / "runs/*", project.root / "board"
    options = ["--checkpoints", pattern, "--once", "--matches", 1, "--tensorboard", board]
    ended = command("watch", configure(project).study, *options)
    assert ended.status == 0
    assert re.findall(r"^(\S+)  step .* Elo ", ended.out, re.M) == ["net-90", "net-200", "net-1000"]
    assert re.findall(r"Skipped \S+/(\S+)\. ", ended.err) == ["net-150.npz"]
    rows = project.json("analysis.json")["checkpoints"]
    scores = [pytest.approx(row["baselines"][0]["score"]["value"]) for row in rows]
    assert curve(board, "league/score_against_random") == [
        *zip((90, 200, 1000), scores, strict=True)
    ]
    assert watch(project, tensorboard=board)["rated"] == []
    assert len(curve(board)) == 3


def test_a_trainer_may_overwrite_and_delete_its_checkpoints(project):
    configure(project)
    for seed in (1, 2, 2):
        leave(project, "runs/latest.npz", checkpoint(seed))
        watch(project)
    (project.root / "runs/latest.npz").unlink()
    assert watch(project)["rated"] == []
    assert checkpoints(project) == ["latest", "latest-2"]
    assert project.check().verdict == "verified"


def test_folders_are_runs_and_each_gets_its_curve_from_the_latest_fit(project):
    for run in "ab":
        for step in (1, 2, 3):
            leave(project, f"runs/{run}/nets/{step}.npz", checkpoint(ord(run) * step))
    board = project.root / "board"
    result = watch(configure(project, cap=400), "runs/*/nets/*.npz", tensorboard=board)
    assert [run["checkpoints"] for run in result["runs"]] in (
        [["a-1", "a-2", "a-3"], ["b-1", "b-2", "b-3"]],
        [["b-1", "b-2", "b-3"], ["a-1", "a-2", "a-3"]],
    )
    rows = {row["name"]: row["strength"] for row in result["checkpoints"]}
    for folder, run in zip([board, *board.glob("*/")], result["runs"], strict=True):
        for (_, shown), name in zip(curve(folder), run["checkpoints"], strict=True):
            value, *ends = rows[name].values()
            assert abs(shown - value) <= max(abs(end - value) for end in ends if end) / 4


@pytest.mark.slow
def test_a_half_written_file_is_waited_for_and_holds_its_place(project):
    whole = checkpoint(1)
    project.add("runs/net-1.npz", whole[:300])
    leave(project, "runs/net-2.npz", checkpoint(2))
    finishing = threading.Timer(3, project.add, ["runs/net-1.npz", whole])
    finishing.start()
    result = watch(configure(project))
    assert (result["rated"], result["skipped"]) == (["net-1", "net-2"], {})


@pytest.mark.exhaustive
def test_a_checkpoint_that_fails_only_in_the_league_costs_the_others_no_seed(project, monkeypatch):
    rules = bids(project, 1).root / "bids.py"
    crash = (
        "    if actions[0] == 7 and draw(chance, 9, 9) < 0.1:\n        state[0] = 1 // state[4]\n"
    )
    rules.write_text(rules.read_text().replace("    state[4] = 1\n", f"{crash}    state[4] = 1\n"))
    for step, number in enumerate((2, 7, 4)):
        leave(project, f"runs/net-{step}.onnx", bidder(number))
    configure(project, game="bids.py", cap=None, seeds=60, baselines=[])
    result = watch(project)
    assert (result["rated"], result["left_out"]) == (["net-0", "net-2"], [])
    assert "cannot be rated" in result["skipped"][str(project.root / "runs/net-1.onnx")]


def test_a_game_starts_a_league_where_there_is_none(project):
    leave(project, "runs/1.npz", checkpoint(1))
    with pytest.raises(InputError, match="add --game"):
        watch(project)
    assert watch(project, game="volleyball", cap=20)["rated"] == ["1"]
    assert project.json("protocol.json")["players"][1]["path"] == "models/main/1.onnx"


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"kind": "arena"}, {}, "is not a league"),
        ({"players": ["idle"]}, {}, "where new models go"),
        ({}, {"out": "elsewhere"}, "would not find models"),
        ({}, {"cap": 7}, "cap is not as"),
        ({}, {"serve": True}, "Leave one out"),
        ({}, {"pattern": "{step}.npz"}, "Every checkpoint was skipped"),
    ],
)
def test_bad_input_is_named(project, settings, options, message):
    leave(project, "runs/net.npz", checkpoint(1))
    with pytest.raises(InputError, match=message):
        watch(configure(project, **settings), **options)


def test_redirected_output_says_how_far_long_work_has_come(monkeypatch, capsys):
    monkeypatch.setattr(output, "FIRST_LINE_SECONDS", 0.05)
    with output.messages_on_stderr():
        progress("Checking", 0, 2)
        progress("Checking", 2, 2)
        progress("Playing", 1200, 4000)
        deadline, said = time.monotonic() + 20, ""
        while "\n" not in said and time.monotonic() < deadline:
            time.sleep(0.01)
            said += capsys.readouterr().err
    assert re.match(r"Playing: 1,200 of 4,000 \(30%\) after 0:00:\d\d\n", said)


@pytest.mark.extended
def test_a_watch_that_is_killed_again_and_again_loses_nothing(project, tmp_path):
    other = Project(tmp_path / "other")
    for one in (project, other):
        for step in range(20):
            leave(one, f"runs/net-{step}.npz", checkpoint(step))
        configure(one)
    options = ["--checkpoints", "runs", "--once", "--matches", "1", "--tensorboard", "board"]
    for kill in range(3):
        with start(project, *options) as process:
            process.stdout.readline()
            time.sleep(0.08 * kill)
            process.kill()
    with start(project, *options) as process:
        process.communicate()
    assert process.returncode == 0
    matchproof.export_models(
        other.root / "runs/*", out=other.root / "league", study=other.study, matches=1
    )
    assert project.records() == other.run().records()
    assert [step for step, _ in curve(project.root / "board")] == [*range(20)]
    assert project.check().verdict == "verified"


@pytest.mark.exhaustive
def test_tensorboard_finds_the_curve_of_a_stable_baselines3_run(project):
    from stable_baselines3 import PPO
    from stable_baselines3.common.callbacks import CheckpointCallback

    options = ["--checkpoints", "runs/*.zip", "--tensorboard", "board", "--format", "json"]
    with start(project, *options, "--game", "gymnasium:CartPole-v1", "--matches", "1") as process:
        try:
            saving = CheckpointCallback(1024, str(project.root / "runs"))
            PPO("MlpPolicy", "CartPole-v1", n_steps=512, seed=0).learn(3072, saving)
            deadline = time.monotonic() + 300
            while time.monotonic() < deadline and process.poll() is None:
                grown = (project.study / "states.jsonl").exists()
                if grown and len(curve(project.root / "board", "league/points")) == 3:
                    break
                time.sleep(0.5)
            assert psutil.Process(process.pid).nice() >= max(10, os.nice(0))
        finally:
            process.terminate()
        assert len(json.loads(process.communicate()[0])["rated"]) == 3
    assert process.returncode == 0
    means = [
        sum(one["points"][0] for one in project.records() if one["seats"] == [name]) / 100
        for name in checkpoints(project)
    ]
    expected = [*zip((1024, 2048, 3072), map(pytest.approx, means), strict=True)]
    assert curve(project.root / "board", "league/points") == expected
