"""A small suite that is really played, and tables of scores."""

from functools import cache
from itertools import product

import tomli_w

from matchproof.games.drop7.rules import OBSERVATION_SIZE
from tests.support.networks import random_model
from tests.support.projects import Project

TASKS = ["evidence/four", "evidence/drop"]


def configure(project, **settings):
    settings = {"kind": "suite", "tasks": TASKS, **settings}
    return project.add("evidence/main/study.toml", tomli_w.dumps(settings))


@cache
def played_suite(session_folder):
    """Methods a and b, with two runs of two steps, on a two-seat game and a one-seat game."""
    project = Project(session_folder / "played-suite")
    games = {
        "four": (84, {"game": "connect_four", "opponents": 0}),
        "drop": (OBSERVATION_SIZE, {"game": "drop7", "cap": 60}),
    }
    for name, (inputs, settings) in games.items():
        players = []
        for at, (method, run, step) in enumerate(product("ab", "12", (100, 200))):
            path = f"models/{name}/{method}{run}-{step}.onnx"
            project.add(path, random_model(at, inputs, 7))
            players.append({"player": path, "method": method, "run": run, "step": step})
        settings |= {"players": players, "baselines": ["random"], "seeds": 4}
        project.add(f"evidence/{name}/study.toml", tomli_w.dumps(settings))
    low_and_high = {"study": TASKS[1], "low": 0, "high": 100_000}
    return configure(project, tasks=[TASKS[0], low_and_high]).run()


def score_table(arrays, tasks=None):
    """As CSV, from each method's runs × tasks."""
    lines = [
        f"{method},{tasks[task] if tasks else f'task {task + 1}'},{run + 1},{score!r}"
        for method, array in arrays.items()
        for run, row in enumerate(array)
        for task, score in enumerate(map(float, row))
    ]
    return "\n".join(["method,task,run,score", *lines, ""])
