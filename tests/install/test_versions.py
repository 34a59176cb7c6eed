"""The oldest libraries that pyproject.toml allows, and the newest Python."""

import json
import sys

import pytest

from tests.install.support import PROJECT, conda_python, empty_environment, run, uv
from tests.support.networks import random_model
from tests.support.projects import Project

pytestmark = pytest.mark.exhaustive

NEWEST_PYTHON = "python=3.14"
# The oldest torch is a download of several gigabytes.
EXTRAS = ("gymnasium", "pettingzoo", "cluster")


def publish_and_verify(home, python, wheel, *pins):
    env = empty_environment(home, python)
    uv("pip", "install", "--python", home / "venv", f"{wheel}[{','.join(EXTRAS)}]", *pins)
    project = Project(home / "study").add("a.onnx", random_model(1, 18, 9))
    run(
        "matchproof",
        "init",
        "study",
        "--game",
        "pettingzoo:classic/tictactoe_v3",
        cwd=home,
        env=env,
    )
    run("matchproof", "export", "a.onnx", cwd=project.root, env=env)
    Project(project.root, "own").configure(
        game="connect_four", cap=None, players=["mcts:simulations=5", "tactician"]
    )
    for words in ("run evidence/main --workers 2", "run evidence/own", "build"):
        run("matchproof", *words.split(), cwd=project.root, env=env)
    checking = "matchproof", "verify", "build/site", "--trust-game-code", "--format", "json"
    assert json.loads(run(*checking, cwd=project.root, env=env))["verdict"] == "verified"
    assert project.check(depth="full", trust_code=True).verdict == "verified"


def test_the_lowest_declared_versions_work(wheel, tmp_path):
    extras = (need for extra in EXTRAS for need in PROJECT["optional-dependencies"][extra])
    lowest = [need.replace(">=", "==") for need in (*PROJECT["dependencies"], *extras)]
    publish_and_verify(tmp_path, sys.executable, wheel, *lowest)


def test_the_newest_python_works(wheel, tmp_path):
    conda_python(tmp_path / "python", NEWEST_PYTHON)
    publish_and_verify(tmp_path, tmp_path / "python/bin/python", wheel)
