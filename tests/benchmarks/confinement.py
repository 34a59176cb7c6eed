"""What confinement costs agents that use NumPy, torch or onnxruntime, or that wrap GNU Go."""

import ctypes
import io
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
import psutil
import torch

from matchproof.studies import planner, runner
from tests.benchmarks.measuring import row
from tests.support.manual import example
from tests.support.networks import mlp
from tests.support.projects import Project

AGENT = """
from pathlib import Path
import numpy as np
{load}

def act(observation, action_mask):
    row = observation.reshape(1, -1)
    noise = np.random.gumbel(size=7)
    return np.where(action_mask, {logits}[0] + noise, -np.inf).argmax()
"""
AGENTS = {
    "NumPy": AGENT.format(
        load='w = dict(np.load(Path(__file__).with_name("weights.npz")))',
        logits='(np.tanh(row @ w["first"]) @ w["second"])',
    ),
    "torch": AGENT.format(
        load='import torch\nw = torch.load(Path(__file__).with_name("weights.pt"))',
        logits='(torch.tanh(torch.from_numpy(row) @ w["first"]) @ w["second"]).numpy()',
    ),
    "onnxruntime": AGENT.format(
        load="import onnxruntime\n"
        'model = onnxruntime.InferenceSession(Path(__file__).with_name("weights.onnx"))',
        logits="model.run(None, {model.get_inputs()[0].name: row})[0]",
    ),
}
SEEDS, ROUNDS = 200, 3


def network_project(root, source):
    chance = np.random.default_rng(1)
    shapes = {"first": (84, 512), "second": (512, 7)}
    weights = {name: chance.normal(0, 0.1, shapes[name]).astype("f") for name in shapes}
    np.savez(arrays := io.BytesIO(), **weights)
    torch.save({name: torch.tensor(weights[name]) for name in weights}, tensors := io.BytesIO())
    layers = [(one, np.zeros(one.shape[1])) for one in weights.values()]
    project = Project(root).add("class/a/agent.py", source).add("class/a/weights.onnx", mlp(layers))
    project.add("class/a/weights.npz", arrays.getvalue())
    return project.add("class/a/weights.pt", tensors.getvalue())


def processor_seconds():
    """Of this process and all that it started, alive or not."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(one.cpu_times()[:4]) for one in family)


def measure(name, project, player, **settings):
    seconds, matches = {True: [], False: []}, set()
    # The first round fills caches.
    for confined in (True, False) * (1 + ROUNDS):
        shutil.rmtree(project.root / "evidence", ignore_errors=True)
        players = [f"{player}confined={str(confined).lower()}", "random"]
        project.configure(cap=None, players=players, **settings)
        began = processor_seconds()
        project.run()
        seconds[confined].append(processor_seconds() - began)
        matches.add((project.study / "matches.jsonl").read_bytes())
        assert project.json("protocol.json")["players"][0]["code"]["trial"] == "repeats"
    assert len(matches) == 1 and b"forfeit" not in matches.pop()
    inside, outside = (np.median(seconds[confined][1:]) for confined in (True, False))
    detail = f"{inside:.1f} s and {outside:.1f} s, the same matches"
    row(f"`run`, confined beside free: {name}", inside / outside, "×", most=1.2, detail=detail)


def main(root):
    # PR_SET_CHILD_SUBREAPER: an agent whose worker is killed stays in the family, with its time.
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
    # Both ways must have the same luck.
    runner._Runner._unpublished_secret = lambda _: secret
    secret = planner.draw_secret()
    for name, source in AGENTS.items():
        project = network_project(root / name, source)
        measure(name, project, "class/*/agent.py:act:", game="connect_four", seeds=SEEDS)
    os.environ["PATH"] += f"{os.pathsep}/usr/games"
    if not shutil.which("gnugo"):
        print("gnugo is not installed.")
        return
    project = Project(root / "go").add("class/a/agent.py", example("guides/agents.md", "gnugo.py"))
    go = {"game": "pettingzoo:classic/go_v6", "arguments": {"board_size": 9}, "opening": 0}
    measure("GNU Go", project, "class/*/agent.py:GnuGo:level=1,", seeds=1, **go)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
