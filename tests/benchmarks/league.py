"""What `watch` spends on a league's 10th checkpoint and on its 500th, from export to evidence."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import matchproof
from tests.benchmarks.measuring import cost, finish, row, use_one_core, warm_up, zoo_sized_arena
from tests.support.projects import REPOSITORY

SIZES = (10, 500)
AROUND = 2


def league_before(root, size):
    """It stops a few short of `size`. Those around it wait in `runs`, and one more in `later`."""
    players = [{"player": "league/*.onnx", "method": "net", "run": "1"}]
    project = zoo_sized_arena(root, size + AROUND + 1, 20)
    for number in range(1, size + AROUND + 2):
        folder = "league" if number < size - AROUND - 1 else "runs"
        folder = "later" if number > size + AROUND else folder
        net = root / f"nets/{number - 1}.onnx"
        project.add(f"{folder}/net_{number}_steps.onnx", net.read_bytes())
    project.configure(kind="league", seeds=20, cap=None, players=players)
    cost("run", project.study, "--workers", 1)
    return project


def rate_waiting(study):
    """In a process of its own, for the sake of its peak. The first also pays for starting up."""
    times = []
    matchproof.watch_checkpoints(
        study,
        checkpoints=Path(study).parents[1] / "runs",
        once=True,
        say=lambda _: times.append(time.process_time()),
    )
    print(json.dumps(np.diff(times).tolist()))


def measure(project):
    """The median CPU time of five around the size; the peak; and one by a command of its own."""
    command = [sys.executable, "-m", __spec__.name, project.study]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=REPOSITORY)
    seconds = json.loads(process.stdout.read())
    peak = finish((0, process)).megabytes
    alone = cost("watch", project.study, "--once", "--checkpoints", project.root / "later")
    return np.median(seconds), peak, alone.cpu


def main(root):
    use_one_core()
    warm_up(root)
    report(*[measure(league_before(root / str(size), size)) for size in SIZES])


def report(early, late):
    row("Rating the 10th checkpoint, volleyball on 20 seeds, CPU", early[0], "s", most=3)
    row("Rating the 500th", late[0], "s", most=3)
    row("The 500th beside the 10th", late[0] / early[0], "×", most=3)
    row("Peak memory with 500", late[1], "MB", most=500)
    detail = f"{late[2]:.1f} s and {early[2]:.1f} s"
    row("The same ratio for a whole `watch --once`", late[2] / early[2], "×", detail=detail)


if __name__ == "__main__":
    if sys.argv[1:]:
        rate_waiting(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as folder:
            main(Path(folder).resolve())
